package client

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"

	"docket/board/wire"
)

// maxLost is how many lost replies are remembered, which is as many as the server takes in one request.
const maxLost = 100

// lostReplies holds the ids of the requests that got no reply, until the server has been told. It then repeats the messages
// that it had put in those replies.
type lostReplies struct {
	mu  sync.Mutex
	ids []string
}

// track names a request, and has it report the replies that were lost so far. Call done when it has ended.
func (l *lostReplies) track(h http.Header) (done func(sent, answered bool)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	id, reported := rand.Text(), slices.Clone(l.ids)
	h.Set(wire.CallHeader, id)
	if len(reported) > 0 {
		h.Set(wire.LostHeader, strings.Join(reported, " "))
	}
	return func(sent, answered bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if answered {
			l.ids = slices.DeleteFunc(l.ids, func(id string) bool { return slices.Contains(reported, id) })
		} else if sent && len(l.ids) < maxLost { // in an outage, only the first few can have arrived
			l.ids = append(l.ids, id)
		}
	}
}
