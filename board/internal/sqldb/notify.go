package sqldb

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// MaxHint is the size of the largest payload, in bytes.
const MaxHint = 7900

const listen = "LISTEN docket"

// Hint sends a payload to every node's [DB.Listen], with PostgreSQL's NOTIFY. It has a transaction of its own,
// since transactions that notify commit one at a time, which would slow writes.
func (db *DB) Hint(ctx context.Context, payload string) error {
	return db.readers.transact(ctx, "BEGIN; SET LOCAL synchronous_commit = off", func(t *Tx) error {
		return t.Exec(`SELECT pg_notify('docket', $1)`, payload)
	})
}

// Listen calls receive with each hint until ctx ends. It passes "" each time it connects, since hints may have been missed.
func (db *DB) Listen(ctx context.Context, receive func(payload string)) {
	for ctx.Err() == nil {
		db.listenOnce(ctx, receive)
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// listenOnce listens on one connection until that fails. It drops the error, which any other use of the database will report.
// It also stops if reads and writes can get no connection: they need one more, since waits fall back on polling.
func (db *DB) listenOnce(ctx context.Context, receive func(payload string)) {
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
	if _, err := conn.Exec(ctx, lockSchemaVersion(db.version)+listen); err != nil {
		return
	}
	receive("")
	for {
		n, err := conn.WaitForNotification(ctx)
		if err != nil {
			return
		}
		receive(n.Payload)
	}
}
