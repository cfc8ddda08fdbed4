package server

import (
	"container/list"
	"net"
	"net/http"
	"sync"
)

// maxIdle is how many connections may have no request running, besides one for each wait that the server allows.
const maxIdle = 2000

func isIdle(state http.ConnState) bool { return state == http.StateNew || state == http.StateIdle }

// idleConnections limits the connections that have no request running, which includes those whose headers are still arriving.
// Past the limit it closes the one that has waited longest. Refusing new ones instead would let a stranger shut everybody out.
type idleConnections struct {
	limit int

	mu     sync.Mutex
	byAge  list.List // of net.Conn, oldest first
	places map[net.Conn]*list.Element
}

func newIdleConnections(limit int) *idleConnections {
	return &idleConnections{limit: limit, places: map[net.Conn]*list.Element{}}
}

// track is an [http.Server.ConnState].
func (c *idleConnections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forget(conn)
	if !isIdle(state) {
		return
	}
	c.places[conn] = c.byAge.PushBack(conn)
	if c.byAge.Len() > c.limit {
		oldest := c.byAge.Front().Value.(net.Conn)
		c.forget(oldest)
		go oldest.Close() // closing TLS writes to the client, which may not be reading
	}
}

func (c *idleConnections) forget(conn net.Conn) {
	if place, ok := c.places[conn]; ok {
		c.byAge.Remove(place)
		delete(c.places, conn)
	}
}
