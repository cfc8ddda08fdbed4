package inflight

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFullPoolStillHasTheSpareOfEachCaller(t *testing.T) {
	t.Parallel()
	p := newBudget().strangers.requests
	at := func(i int) caller { return strangerAt(fmt.Sprintf("192.0.2.%d:1", i)) }
	for i := range 4 {
		if err := p.take(at(i), 256); err != nil {
			t.Fatal(err)
		}
	}
	if err := p.take(at(9), 4); err != nil {
		t.Errorf("a newcomer was refused: %v", err)
	}
	if err := p.take(at(9), 1); !errors.Is(err, errServerFull) {
		t.Errorf("its fifth request got %v", err)
	}
	for i := range 4 {
		p.giveBack(at(i), 256)
	}
	if p.giveBack(at(9), 4); p.total != 0 || len(p.held) != 0 {
		t.Errorf("%d are still held, by %v", p.total, p.held)
	}
}

func TestAnIPv6NetworkIsOneStranger(t *testing.T) {
	t.Parallel()
	if strangerAt("[2001:db8::1]:1") != strangerAt("[2001:db8::2]:2") || strangerAt("[2001:db8::1]:1") == strangerAt("[2001:db8:1::1]:1") {
		t.Error("addresses are not grouped by their /64")
	}
}

func TestABodyOfUnknownLengthIsChargedAsItComes(t *testing.T) {
	t.Parallel()
	h := Guard(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if Refusal(err, nil) == nil || len(body) < 8<<20 || len(body) > 8<<20+maxSmall {
			t.Errorf("read %d bytes, and then got %v", len(body), err)
		}
	}))
	for range 2 { // the first gives everything back
		h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", io.MultiReader(strings.NewReader(strings.Repeat("a", 9<<20)))))
	}
}

// pipeListener hands a server one connection, which works on synctest's clock.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipeListener) Close() error   { close(l); return nil }
func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// failureOf sends a request to a guarded handler, reads nothing, and returns the handler's error and how long it took.
func failureOf(t *testing.T, request string, h func(http.ResponseWriter, *http.Request) error) (time.Duration, error) {
	client, conn := net.Pipe()
	defer client.Close()
	l, result, began := make(pipeListener, 1), make(chan error), time.Now()
	l <- conn
	server := &http.Server{ReadHeaderTimeout: time.Second, Handler: Guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { result <- h(w, r) }))}
	go func() { _ = server.Serve(l) }()
	defer func() { _ = server.Close(); <-time.After(time.Hour) }() // for the connection to end
	if _, err := io.WriteString(client, request); err != nil {
		t.Fatal(err)
	}
	err := <-result
	return time.Since(began), err
}

func TestDeadlines(t *testing.T) {
	t.Parallel()
	const post = "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n"
	synctest.Test(t, func(t *testing.T) {
		took, err := failureOf(t, post+"a", func(_ http.ResponseWriter, r *http.Request) error {
			_, err := io.ReadAll(r.Body)
			return err
		})
		if took != maxSilence || !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("a stalled body ended after %v with %v", took, err)
		}
		took, err = failureOf(t, post+"ab", func(w http.ResponseWriter, _ *http.Request) error {
			_, err := w.Write(make([]byte, 1<<20))
			return err
		})
		if took != MaxPieceTime || !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("an unread reply ended after %v with %v", took, err)
		}
		_, err = failureOf(t, post+"ab", func(_ http.ResponseWriter, r *http.Request) error {
			_, _ = io.ReadAll(r.Body)
			Discard(r, 1)
			<-time.After(time.Hour)
			return r.Context().Err()
		})
		if err != nil {
			t.Errorf("a held call ended with %v", err)
		}
	})
}
