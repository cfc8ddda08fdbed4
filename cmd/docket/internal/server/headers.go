package server

import (
	"container/list"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxHeaders fits a sign-in's address with a long page to return to, which is escaped twice.
	maxHeaders = 128 << 10
	// maxUnfinished is how many bytes of unfinished headers all connections may hold. Parsed, many short lines take 20 times that.
	maxUnfinished = 8 << 20
	// maxHello fits the message with which any usual client opens TLS.
	maxHello = 4 << 10
	// headerTime is how long a request's headers may take.
	headerTime = 10 * time.Second
	// These are about the most that net/http reads beyond the end of a request, without and with TLS.
	plainReadAhead, secureReadAhead = 4 << 10, 32 << 10
)

// unfinishedHeaders limits the bytes that have come on connections with no request running, which no handler sees.
// Past the limit it closes the connection whose bytes have waited longest. A client that sends its headers promptly is never that one.
type unfinishedHeaders struct {
	mu    sync.Mutex
	byAge list.List // of *meteredConn, oldest first
	total int
}

// meteredListener counts what its connections receive. It goes below TLS, since net/http needs a [tls.Conn] for HTTP/2.
type meteredListener struct {
	net.Listener
	headers *unfinishedHeaders
}

func (l meteredListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &meteredConn{TCPConn: tcp, headers: l.headers}, err
	}
	return conn, err
}

type meteredConn struct {
	*net.TCPConn
	headers *unfinishedHeaders
	// uncounted is set while a request runs, and once the connection is closed.
	uncounted atomic.Bool
	// readAhead is how much of the next request may have come uncounted with the last. It is charged if the server has to wait for
	// more of the headers, which it shows by reading under their deadline.
	readAhead atomic.Int64
	inHeaders atomic.Bool

	// These are guarded by headers.mu.
	place *list.Element
	size  int
}

func (c *meteredConn) SetReadDeadline(deadline time.Time) error {
	c.inHeaders.Store(!deadline.IsZero() && time.Until(deadline) <= headerTime)
	return c.TCPConn.SetReadDeadline(deadline)
}

func (c *meteredConn) Read(p []byte) (int, error) {
	if c.inHeaders.Load() && c.readAhead.Load() > 0 {
		c.headers.add(c, int(c.readAhead.Swap(0)))
	}
	n, err := c.TCPConn.Read(p)
	if n > 0 && !c.uncounted.Load() {
		c.headers.add(c, n)
	}
	return n, err
}

func (u *unfinishedHeaders) add(c *meteredConn, size int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if c.uncounted.Load() {
		return
	}
	if c.place == nil {
		c.place = u.byAge.PushBack(c)
	}
	c.size, u.total = c.size+size, u.total+size
	for u.total > maxUnfinished {
		oldest := u.byAge.Front().Value.(*meteredConn)
		oldest.uncounted.Store(true)
		u.forget(oldest)
		go oldest.Close() // Close waits for a read that is under way
	}
}

func (u *unfinishedHeaders) forget(c *meteredConn) {
	if c.place != nil {
		u.byAge.Remove(c.place)
		u.total -= c.size
		c.place, c.size = nil, 0
	}
}

// track is an [http.Server.ConnState].
func (u *unfinishedHeaders) track(conn net.Conn, state http.ConnState) {
	readAhead := int64(plainReadAhead)
	if secure, ok := conn.(*tls.Conn); ok {
		conn, readAhead = secure.NetConn(), secureReadAhead
	}
	if state != http.StateIdle {
		readAhead = 0
	}
	if c, ok := conn.(*meteredConn); ok {
		u.mu.Lock()
		defer u.mu.Unlock()
		c.uncounted.Store(!isIdle(state))
		c.readAhead.Store(readAhead)
		u.forget(c)
	}
}

// forgetHello is a [tls.Config.GetConfigForClient] that changes no setting. Without it, the handshakes of thousands of clients
// that reconnect together would pass the limit.
func (u *unfinishedHeaders) forgetHello(hello *tls.ClientHelloInfo) (unchanged *tls.Config, _ error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if c, ok := hello.Conn.(*meteredConn); ok && c.size <= maxHello {
		u.forget(c)
	}
	return unchanged, nil
}
