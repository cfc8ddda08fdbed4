package sqldb

import (
	"database/sql"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

// After a slow write, pgx can leave a read waiting on a connection that has had its whole answer.
func TestSilenceCountsOnlyWhileAConnectionIsLent(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		s := newSocket(near)
		p := newPool(&connections{idle: []*conn{{Conn: new(sql.Conn), postgres: true, socket: s}}}, 1)
		lend := func(fn func()) {
			if err := p.use(t.Context(), func(*Tx) error { fn(); return nil }); err != nil {
				t.Fatal(err)
			}
		}
		read := make(chan error, 1)
		lend(func() {
			go func() {
				_, err := s.Read(make([]byte, 1))
				read <- err
			}()
			synctest.Wait()
		})
		time.Sleep(time.Hour) // of the bubble's clock
		if err := s.closedBy(); err != nil {
			t.Fatalf("an idle connection was closed: %v", err)
		}

		c := p.conns.idle[0]
		lend(func() {
			if err := <-read; !errors.Is(err, errSilent) {
				t.Errorf("an unanswered read gave %v", err)
			}
			c.Conn = nil // there is no driver's connection to close
		})
	})
}
