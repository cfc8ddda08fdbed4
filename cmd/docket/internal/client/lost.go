package client

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"docket/board/wire"
)

const (
	// maxLost is how many lost replies are remembered, which is as many as the server takes in one request.
	maxLost = 100
	// lostFor is longer than the server holds a wait, which can take a message after its connection has broken.
	lostFor = 10 * time.Minute
)

// lostReplies remembers the requests that got no reply. Later requests name them, and the server then repeats the messages
// that it put in those replies.
type lostReplies struct {
	mu   sync.Mutex
	lost []*lostReply
}

type lostReply struct {
	id string
	at time.Time
	// reported is set once the server has answered a request that named it, and settled if that was sent after lostFor.
	reported, settled bool
}

// Disown reports the response with this [Message.CallID] as lost, because its reader will ignore it.
func (c *Client) Disown(callID string) {
	c.lost.mu.Lock()
	defer c.lost.mu.Unlock()
	c.lost.add(callID)
}

// track names a request, and has it report the replies that were lost. Call done when it has ended.
func (l *lostReplies) track(h http.Header) (done func(sent, answered bool)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lost = slices.DeleteFunc(l.lost, func(r *lostReply) bool { return r.settled })
	id, began, named := rand.Text(), time.Now(), slices.Clone(l.lost)
	h.Set(wire.CallHeader, id)
	var ids []string
	for _, r := range named {
		ids = append(ids, r.id)
	}
	if len(ids) > 0 {
		h.Set(wire.LostHeader, strings.Join(ids, " "))
	}
	return func(sent, answered bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if answered {
			for _, r := range named {
				r.reported, r.settled = true, r.settled || began.Sub(r.at) > lostFor
			}
		} else if sent {
			l.add(id)
		}
	}
}

// add makes room by forgetting the oldest that was reported. If none was, the server is away, and only the first few can have reached it.
func (l *lostReplies) add(id string) {
	if len(l.lost) == maxLost {
		i := slices.IndexFunc(l.lost, func(r *lostReply) bool { return r.reported })
		if i < 0 {
			return
		}
		l.lost = slices.Delete(l.lost, i, i+1)
	}
	l.lost = append(l.lost, &lostReply{id: id, at: time.Now()})
}
