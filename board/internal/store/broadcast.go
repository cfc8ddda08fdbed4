package store

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

// broadcaster passes wake-ups to the other nodes on PostgreSQL. Losing one only delays a wait until its next poll.
type broadcaster struct {
	node string
	due  chan struct{} // nil on SQLite

	mu      sync.Mutex
	pending map[wake.Topic]bool
}

// Broadcast exchanges wake-ups with the other nodes on PostgreSQL until ctx ends. Call it before the first write.
func (s *Store) Broadcast(ctx context.Context, running *sync.WaitGroup) {
	b := &s.broadcaster
	b.node, b.due, b.pending = textutil.NewID(), make(chan struct{}, 1), map[wake.Topic]bool{}
	running.Go(func() {
		// Send once more after ctx has ended, since a command closes the board as soon as it has written.
		for last := false; !last; {
			select {
			case <-b.due:
			case <-ctx.Done():
				last = true
			}
			if payload := b.take(); payload != "" {
				soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
				_ = s.DB.Hint(soon, payload)
				cancel()
			}
		}
	})
	if s.Serving {
		running.Go(func() {
			s.DB.Listen(ctx, func(payload string) {
				if node, names, _ := strings.Cut(payload, " "); node != b.node {
					s.Waits.Wake(topicsIn(names))
				}
			})
		})
	}
}

func (b *broadcaster) add(topics map[wake.Topic]bool) {
	if b.due == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.Copy(b.pending, topics)
	wake.Signal(b.due)
}

// take empties the pending topics into a payload: this node's id and then the topics, with spaces between. If they do not fit,
// the payload is only the id. If there are none, it is "".
func (b *broadcaster) take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.pending) == 0 {
		return ""
	}
	defer clear(b.pending)
	payload := []byte(b.node)
	for t := range b.pending {
		payload = strconv.AppendInt(append(payload, ' '), int64(t), 10)
		if len(payload) > sqldb.MaxHint {
			return b.node
		}
	}
	return string(payload)
}

// topicsIn parses the topics of a payload. If there are none, there were too many to list, so it returns the topic that every
// wait watches.
func topicsIn(names string) map[wake.Topic]bool {
	topics := map[wake.Topic]bool{}
	for name := range strings.FieldsSeq(names) {
		if t, err := strconv.ParseInt(name, 10, 64); err == nil {
			topics[wake.Topic(t)] = true
		}
	}
	if len(topics) == 0 {
		topics[wake.AccessChanged] = true
	}
	return topics
}
