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

// broadcaster passes wake-ups to the other nodes on PostgreSQL. One that is lost only leaves a wait to its poll.
type broadcaster struct {
	node string
	due  chan struct{} // nil on SQLite

	mu      sync.Mutex
	pending map[wake.Topic]bool
}

func (h *broadcaster) add(topics map[wake.Topic]bool) {
	if h.due == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.Copy(h.pending, topics)
	wake.Signal(h.due)
}

// take gives all that has come since the last one as a payload, or "".
func (h *broadcaster) take() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.pending) == 0 {
		return ""
	}
	defer clear(h.pending)
	payload := []byte(h.node)
	for t := range h.pending {
		payload = strconv.AppendInt(append(payload, ' '), int64(t), 10)
		if len(payload) > sqldb.MaxHint {
			return h.node
		}
	}
	return string(payload)
}

// topicsIn wakes every wait for a payload that names no topic.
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

// Broadcast exchanges wake-ups with the other nodes on PostgreSQL until ctx ends. Call it before the first write.
func (s *Store) Broadcast(ctx context.Context, running *sync.WaitGroup) {
	h := &s.broadcaster
	h.node, h.due, h.pending = textutil.NewID(), make(chan struct{}, 1), map[wake.Topic]bool{}
	running.Go(func() {
		// Once more after the end, since a command closes the board as soon as it has written.
		for last := false; !last; {
			select {
			case <-h.due:
			case <-ctx.Done():
				last = true
			}
			if payload := h.take(); payload != "" {
				soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
				_ = s.DB.Hint(soon, payload)
				cancel()
			}
		}
	})
	if s.Serving {
		running.Go(func() {
			s.DB.Listen(ctx, func(payload string) {
				if node, names, _ := strings.Cut(payload, " "); node != h.node {
					s.Waits.Wake(topicsIn(names))
				}
			})
		})
	}
}
