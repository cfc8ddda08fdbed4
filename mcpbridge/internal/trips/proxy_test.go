package trips_test

import (
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// proxy stands between a board and PostgreSQL, and notes each round trip as the statements that it carried.
type proxy struct {
	address  string
	notified chan struct{} // gets a value for each trip that wakes other nodes

	mu    sync.Mutex
	trips []string
}

func newProxy(t *testing.T, database string) *proxy {
	config, err := pgconn.ParseConfig(database)
	must(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password), Host: listener.Addr().String(),
		Path: config.Database, RawQuery: "sslmode=disable",
	}
	p := &proxy{address: address.String(), notified: make(chan struct{}, 1000)}
	network, server := pgconn.NetworkAddress(config.Host, config.Port)
	go func() {
		for {
			from, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer from.Close()
				to, err := new(net.Dialer).DialContext(t.Context(), network, server)
				if err != nil {
					return
				}
				defer to.Close()
				go func() { _, _ = io.Copy(from, to) }()
				p.pass(from, to)
			}()
		}
	}()
	return p
}

// pass forwards a client's messages. The client waits for a reply after a Query and after a Sync, so each of those ends a trip.
func (p *proxy) pass(from, to net.Conn) {
	backend := pgproto3.NewBackend(from, io.Discard)
	prepared := map[string]string{}
	var statements []string
	for m, err := backend.ReceiveStartupMessage(); err == nil; m, err = backend.Receive() {
		switch m := m.(type) {
		case *pgproto3.Parse:
			prepared[m.Name] = m.Query
		case *pgproto3.Bind:
			statements = append(statements, prepared[m.PreparedStatement])
		case *pgproto3.Query:
			p.note([]string{m.String})
		case *pgproto3.Sync:
			p.note(statements)
			statements = nil
		}
		data, err := m.Encode(nil)
		if err == nil {
			_, err = to.Write(data)
		}
		if err != nil {
			return
		}
	}
}

func (p *proxy) note(statements []string) {
	for i, s := range statements {
		statements[i] = strings.Join(strings.Fields(s), " ")
	}
	trip := strings.Join(statements, "\n      + ")
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trips = append(p.trips, trip)
	if strings.Contains(trip, "pg_notify") {
		p.notified <- struct{}{}
	}
}

// take returns the trips since it was last called.
func (p *proxy) take() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	trips := p.trips
	p.trips = nil
	return trips
}
