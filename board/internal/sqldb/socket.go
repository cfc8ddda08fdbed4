package sqldb

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

const (
	// silenceLimit is how long PostgreSQL may leave a statement unanswered. It is longer than the wait for a lock.
	silenceLimit = 15 * time.Second
	// longSilenceLimit is the same for a long read or a bulk write.
	longSilenceLimit = 10 * time.Minute
	// abandonGrace lets a quick read end by itself after its caller has left, which saves opening a new connection.
	abandonGrace = 250 * time.Millisecond
)

var errSilent = errors.New("PostgreSQL has stopped answering")

// socket is a connection to PostgreSQL that closes itself if the server falls silent, as when it is paused or the network
// drops packets. pgx then asks the server to cancel the statement. Unlike a deadline, this never ends long work that makes progress.
type socket struct {
	net.Conn

	mu      sync.Mutex
	limit   time.Duration // of silence; zero is for ever
	waiting int           // reads and writes that have not returned
	usedAt  time.Time
	timer   *time.Timer
	loan    int   // counts the ends of [socket.endWith], so that a late timer cannot close the next caller's connection
	cause   error // why it closed itself
}

func newSocket(c net.Conn) *socket {
	s := &socket{Conn: c, limit: silenceLimit}
	s.timer = time.AfterFunc(silenceLimit, func() { s.giveUp(errSilent) })
	s.timer.Stop()
	return s
}

func (s *socket) Read(p []byte) (int, error)  { return s.await(s.Conn.Read, p) }
func (s *socket) Write(p []byte) (int, error) { return s.await(s.Conn.Write, p) }

func (s *socket) await(transfer func([]byte) (int, error), p []byte) (int, error) {
	s.progress(+1)
	n, err := transfer(p)
	s.progress(-1)
	if err != nil && s.closedBy() != nil {
		err = &net.OpError{Op: "await", Net: "PostgreSQL", Err: s.closedBy()}
	}
	return n, err
}

// progress counts the transfers that wait, since a COPY reads and writes at once.
func (s *socket) progress(waiting int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting, s.usedAt = s.waiting+waiting, time.Now()
	s.restartLimit()
}

// restartLimit is called with s.mu held.
func (s *socket) restartLimit() {
	if s.waiting > 0 && s.limit > 0 {
		s.timer.Reset(s.limit)
	} else {
		s.timer.Stop()
	}
}

func (s *socket) allowSilence(limit time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limit = limit
	s.restartLimit()
}

func (s *socket) unusedFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.usedAt)
}

// endWith closes the socket soon after ctx ends, unless stop has been called by then.
func (s *socket) endWith(ctx context.Context) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	loan := s.loan
	unwatch := context.AfterFunc(ctx, func() {
		time.AfterFunc(abandonGrace, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.loan == loan {
				s.closeFor(ctx.Err())
			}
		})
	})
	return func() {
		unwatch()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.loan++
	}
}

func (s *socket) giveUp(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeFor(cause)
}

// closeFor is called with s.mu held.
func (s *socket) closeFor(cause error) {
	if s.cause == nil {
		s.cause = cause
		_ = s.Close()
	}
}

// closedBy returns why the socket closed itself, or nil if it has not.
func (s *socket) closedBy() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cause
}
