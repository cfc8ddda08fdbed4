package board

import (
	"context"
	"errors"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// probePatience lets a probe that gives up after 2 seconds still hear the reason.
const probePatience = 1500 * time.Millisecond

var errNoAnswer = errors.New("the database did not answer in time")

// Ping reports within 2 seconds whether the database answers.
func (b *Board) Ping(ctx context.Context) error {
	return b.probe(ctx, "ping", func(tx *tx) error {
		_, err := sqldb.Value[bool](tx.SQL, `SELECT EXISTS (SELECT 1 FROM projects)`)
		return err
	})
}

// PingWrite reports within 2 seconds whether the database takes writes.
func (b *Board) PingWrite(ctx context.Context) error {
	return b.shareProbe(ctx, "write probe", b.store.DB.Writable)
}

func (b *Board) probe(ctx context.Context, name string, fn func(*tx) error) error {
	return b.shareProbe(ctx, name, func(ctx context.Context) error { return b.transact(ctx, store.Read, fn) })
}

// shareProbe runs one probe for all its callers, who can give up on it. A statement cannot be cancelled,
// so probes of a database that hangs would otherwise take one connection after another.
func (b *Board) shareProbe(ctx context.Context, name string, probe func(context.Context) error) error {
	ended, err := b.store.Share(ctx, name, probePatience, probe)
	if !ended && err == nil {
		err = errNoAnswer
	}
	return refusal.Wrap(err)
}
