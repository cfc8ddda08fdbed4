package stream

import (
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// pipes is a listener whose connections have no buffer, so that a client which does not read blocks the first write.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return new(net.TCPAddr) }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if c, ok := <-p; ok {
		return c, nil
	}
	return nil, net.ErrClosed
}

func TestAClientThatDoesNotReadTheLastMessageIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &http.Server{Handler: Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			Of(r.Context()).Ending()
			_ = Of(r.Context()).Send([]byte("{}"))
		}))}
		defer server.Close()
		port := make(pipes)
		go func() { _ = server.Serve(port) }()
		client, served := net.Pipe()
		port <- served
		if _, err := io.WriteString(client, "GET / HTTP/1.1\r\nHost: docket\r\nConnection: close\r\n\r\n"); err != nil {
			t.Fatal(err)
		}
		time.Sleep(writeTimeout + time.Second)
		if got, _ := io.ReadAll(client); len(got) > 0 {
			t.Errorf("the server still had %q for it", got)
		}
	})
}
