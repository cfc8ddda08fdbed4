package sqldb

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// MaxHint is the size of the largest payload, in bytes.
const MaxHint = 7900

const listen = "LISTEN docket"

// quietLimit is how long [DB.Listen] waits in silence before it tests its connection, and then for the reply.
const quietLimit = 5 * time.Second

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
	conn, err := pgconn.ConnectConfig(ctx, db.postgres.config.Config.Copy())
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
	pooled, err := behindPooler(ctx, conn)
	if err != nil {
		return
	}
	// A pooler takes a session back when PostgreSQL replies to a Sync. With a Flush instead, the session stays this connection's,
	// and the pooler closes it when this one closes.
	end, statements := pgproto3.FrontendMessage(&pgproto3.Sync{}), sessionSettings()
	if pooled {
		end, statements = &pgproto3.Flush{}, db.postgres.localSettings()
	}
	server := conn.Frontend()
	for statement := range strings.SplitSeq("BEGIN;"+statements+lockSchemaVersion(db.version)+listen+";COMMIT", ";") {
		server.Send(&pgproto3.Parse{Query: statement})
		server.Send(&pgproto3.Bind{})
		server.Send(&pgproto3.Execute{})
	}
	for {
		server.Send(end)
		if server.Flush() != nil || !receiveUntilQuiet(ctx, conn, receive) {
			return
		}
		server.Send(&pgproto3.Close{ObjectType: 'P'}) // it gets a reply, and starts no transaction
	}
}

// receiveUntilQuiet passes hints on, and reports whether the connection has shown that it works.
func receiveUntilQuiet(ctx context.Context, conn *pgconn.PgConn, receive func(payload string)) (works bool) {
	for {
		soon, cancel := context.WithTimeout(ctx, quietLimit)
		message, err := conn.ReceiveMessage(soon)
		cancel()
		if err != nil {
			return works && pgconn.Timeout(err) && ctx.Err() == nil
		}
		works = true
		switch m := message.(type) {
		case *pgproto3.ErrorResponse:
			return false
		case *pgproto3.NotificationResponse:
			receive(m.Payload)
		case *pgproto3.CommandComplete:
			if string(m.CommandTag) == "COMMIT" {
				receive("")
			}
		}
	}
}
