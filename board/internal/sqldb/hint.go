package sqldb

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// MaxHint is the size of the largest payload, in bytes.
const MaxHint = 7900

const listen = "LISTEN docket"

// Hint tells PostgreSQL's listeners something. It is apart from any write, since NOTIFY in a transaction makes commits take turns.
func (db *DB) Hint(ctx context.Context, payload string) error {
	return db.readers.transact(ctx, "BEGIN; SET LOCAL synchronous_commit = off", func(t *Tx) error {
		return t.Exec(`SELECT pg_notify('docket', $1)`, payload)
	})
}

// Listen hears PostgreSQL's hints until ctx ends. After each new connection it hears "", since some may have been missed.
func (db *DB) Listen(ctx context.Context, hear func(payload string)) {
	for ctx.Err() == nil {
		db.listenOnce(ctx, hear)
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// listenOnce keeps its errors to itself, since every other use of the database reports them.
// It gives up its connection if reads and writes can get none, since waits can do without hints.
func (db *DB) listenOnce(ctx context.Context, hear func(payload string)) {
	conn, err := pgx.ConnectConfig(ctx, db.postgres.config)
	if err != nil {
		return
	}
	defer conn.Close(context.WithoutCancel(ctx))
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-db.writer.conns.starved:
			stop()
		case <-ctx.Done():
		}
	}()
	if _, err := conn.Exec(ctx, announce(db.version)+listen); err != nil {
		return
	}
	for hear(""); ; {
		n, err := conn.WaitForNotification(ctx)
		if err != nil {
			return
		}
		hear(n.Payload)
	}
}
