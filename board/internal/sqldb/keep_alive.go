package sqldb

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// PostgreSQL ends a write that sends nothing for 5 seconds, to free the locks of a node that is frozen or cut off.
// A write that is only busy between two statements must not look like that, so its connection is pinged meanwhile.
const (
	// pingAfter is how long a write's connection may be unused.
	pingAfter = 2 * time.Second
	// pingFor is how long the pings go on, so that a write that hangs loses its locks in the end.
	pingFor = 10 * time.Minute
)

// keepAlive pings whenever the connection has been unused for a while, until stop is called.
func (c *conn) keepAlive(ctx context.Context) (stop func()) {
	var mu sync.Mutex
	var timer *time.Timer
	began, stopped := time.Now(), false
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(pingAfter, func() {
		mu.Lock()
		defer mu.Unlock()
		if stopped || time.Since(began) > pingFor {
			return
		}
		if err := c.pingIfUnused(ctx); err != nil {
			// The failure may have aborted the transaction, whose COMMIT would then roll back without an error.
			c.socket.giveUp(err)
			return
		}
		timer.Reset(pingAfter - c.socket.unusedFor())
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
	}
}

func (c *conn) pingIfUnused(ctx context.Context) error {
	return c.withDriver(func(conn *pgx.Conn) error {
		if c.socket.unusedFor() < pingAfter {
			return nil
		}
		return conn.Ping(ctx)
	})
}
