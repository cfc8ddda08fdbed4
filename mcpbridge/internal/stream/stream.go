// Package stream lets a long call write server-sent events to the same response as the SDK.
//
// [Handler] wraps the response in a [Stream], which allows one write at a time. The SDK writes
// each of its events in a single write, so events never interleave.
package stream

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// KeepAlive is how often a quiet stream sends something. Proxies commonly drop one that is silent for 60 seconds.
const KeepAlive = 15 * time.Second

// writeTimeout is how long a client can leave a write unread before it is dropped.
const writeTimeout = 30 * time.Second

// Stream is a response that several goroutines can write.
type Stream struct {
	http.ResponseWriter
	// Request ends when the client hangs up. The SDK passes that on only in some protocols and settings.
	Request context.Context
	mu      sync.Mutex
	closed  bool
	ending  atomic.Bool
	muted   atomic.Bool
}

type key struct{}

// Handler gives each request a [Stream], unless it has one.
func Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if Of(r.Context()) != nil {
			next.ServeHTTP(w, r)
			return
		}
		s := &Stream{ResponseWriter: w, Request: r.Context()}
		defer s.close()
		next.ServeHTTP(s, r.WithContext(context.WithValue(r.Context(), key{}, s)))
	})
}

// Of returns the request's stream, or nil outside [Handler].
func Of(ctx context.Context) *Stream {
	s, _ := ctx.Value(key{}).(*Stream)
	return s
}

// close makes later writes fail. An MCP handler can outlive its HTTP handler, and must not use the response after that.
func (s *Stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	// This deadline covers net/http's final flush. net/http clears it afterwards.
	_ = http.NewResponseController(s.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
}

var errClosed = errors.New("the response has ended")

func (s *Stream) withWriteLock(step func(*http.ResponseController) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	c := http.NewResponseController(s.ResponseWriter)
	// Not every writer supports deadlines. Write anyway.
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout))
	defer func() { _ = c.SetWriteDeadline(time.Time{}) }()
	return step(c)
}

func (s *Stream) Write(p []byte) (n int, err error) {
	if s.muted.Load() {
		return len(p), nil
	}
	err = s.withWriteLock(func(*http.ResponseController) (err error) {
		n, err = s.ResponseWriter.Write(p)
		return err
	})
	return n, err
}

// FlushError is what [http.ResponseController] calls.
func (s *Stream) FlushError() error {
	if s.ending.Load() {
		return nil
	}
	return s.withWriteLock((*http.ResponseController).Flush)
}

// Ending says that the next message is the last, and turns flushing off. The message then
// leaves with the end of the response, in one packet and not two.
func (s *Stream) Ending() { s.ending.Store(true) }

// Mute drops whatever is written from now on.
func (s *Stream) Mute() { s.muted.Store(true) }

// Flush is for callers that ask for an [http.Flusher].
func (s *Stream) Flush() { _ = s.FlushError() }

// Send writes one JSON-RPC message, which must be on one line.
func (s *Stream) Send(message []byte) error {
	return s.push("event: message\ndata: " + string(message) + "\n\n")
}

// Comment writes an empty event-stream comment, to show that the stream is alive. Clients
// and proxies give up soonest on a response that has not begun.
func (s *Stream) Comment() error { return s.push(":\n\n") }

func (s *Stream) push(event string) error {
	if _, err := s.Write([]byte(event)); err != nil {
		return err
	}
	return s.FlushError()
}
