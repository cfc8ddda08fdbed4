package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/wake"
)

// Mode says what a transaction may do.
type Mode int

const (
	// Read works on a snapshot. If the operation calls [Tx.MustWrite], it starts again as a write.
	Read Mode = iota
	// Write changes the board, so viewers and read-only tokens are refused.
	Write
	// WriteOwn is a write that viewers and the signed-out may make too, such as changing one's own password or signing in. The
	// operation makes its own access checks.
	WriteOwn
)

// OpenToSubmitters is added to an operation's mode, as in Read|OpenToSubmitters, to admit a submit-only token. Every other
// operation refuses one. Add it only where the reply and the refusals tell of nothing but the caller's own tasks.
const OpenToSubmitters Mode = 1 << 8

// Identifying is added to [Read] for an operation that tells only who the caller is. On PostgreSQL that takes one round trip.
// Deadlines matter to it only for a claim's token, which ends with its claim.
const Identifying Mode = 1 << 10

// LongRead is a [Read] whose work grows with the board, such as an export. Only a few run at once, on connections of their own,
// so that they hold up no other call. One more waits for a minute, and is then refused. Do not start one inside another.
const LongRead Mode = 1 << 9

// SQL is the database's part of a [Tx].
type SQL = sqldb.Tx

// Tx is one transaction. It caches the projects and the [Who]s that it loads.
type Tx struct {
	*SQL
	Hooks   Hooks
	Writing bool
	Now     Instant
	// Me is who is acting. It is the zero Caller in a step that the board takes by itself.
	Me Caller
	// Cause is the id of the caller who started the operation. Unlike Me, it stays set during [Tx.AsBoard].
	Cause RowID

	guard    archiveGuard
	projects map[RowID]*ProjectRow
	whos     map[RowID]*Who
	topics   map[wake.Topic]bool
}

var (
	// ErrDeadlineDue says that a claim or a question has run out. [Store.InTx] then settles it and starts the operation again.
	ErrDeadlineDue = errors.New("a deadline must be settled first")
	errNeedsWrite  = errors.New("this read has something to write")
	errSubmitOnly  = refusal.Forbidden.Errorf("This token is submit-only. It can make tasks, and follow, comment on and cancel those, but nothing else.")
)

// settleTimeout is how long a read waits for deadlines to be settled. Without a limit, an import would hold up reads too.
const settleTimeout = 2 * time.Second

// InTx runs fn in a transaction, as one operation of an actor. Any error that it returns is a [refusal.Error]. fn may run more
// than once, so it must change nothing but the database.
func (s *Store) InTx(ctx context.Context, a Actor, mode Mode, fn func(*Tx) error) error {
	open := mode&OpenToSubmitters != 0
	identifying := mode&Identifying != 0
	mode &^= OpenToSubmitters | Identifying
	opening := func(tx *Tx) {
		s.readOpeningAhead(ctx, tx, a)
		if identifying {
			tx.EndAhead()
		}
	}
	txMode := mode // a read becomes a write if it finds something to record
	mode &^= LongRead
	if mode != Read {
		// A write counts as queued across all its attempts. Otherwise a claim could lapse while the operation
		// that renews it is busy settling other deadlines.
		leave := s.Uptime.Enqueue()
		defer leave()
	}
	for settledInTime := true; ; {
		err := s.transact(ctx, txMode, opening, func(tx *Tx) error {
			me, err := tx.identify(a)
			if (tx.Writing || settledInTime) && (!identifying || me.ClaimID != "") {
				err = cmp.Or(tx.Hooks.CheckDeadlines(), err)
			}
			if err != nil {
				return err
			}
			return tx.runOperation(ctx, me, mode, open, fn)
		})
		switch {
		case errors.Is(err, sqldb.ErrEnded):
			identifying, err = false, nil
		case errors.Is(err, errNeedsWrite):
			txMode, err = Write, nil
		case !errors.Is(err, ErrDeadlineDue):
			return refusal.Wrap(err)
		// Deadlines are settled in a transaction of their own, which stays committed even if the operation is then refused.
		case txMode == Read || txMode == LongRead:
			settledInTime, err = s.SingleFlight(ctx, "deadlines", settleTimeout, s.SettleDeadlines)
		default:
			err = s.SettleDeadlines(ctx)
		}
		if err != nil {
			return refusal.Wrap(err)
		}
	}
}

// InTxResult is [Store.InTx] for an operation with a result.
func InTxResult[T any](ctx context.Context, s *Store, a Actor, mode Mode, fn func(*Tx) (T, error)) (T, error) {
	var result, none T
	err := s.InTx(ctx, a, mode, func(tx *Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

// runOperation checks that the caller may write if mode is [Write], and runs fn between its hooks.
func (tx *Tx) runOperation(ctx context.Context, me Caller, mode Mode, openToSubmitters bool, fn func(*Tx) error) error {
	if me.SubmitOnly && !openToSubmitters {
		return errSubmitOnly
	}
	tx.Me, tx.Cause = me, me.ID
	tx.guard = archiveGuard{lookups: mode != Read, events: true}
	if mode == Write {
		if err := me.MustBeAbleToWrite(); err != nil {
			return err
		}
	}
	if err := tx.Hooks.BeforeOperation(ctx, mode); err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		return err
	}
	tx.AllowArchived() // what follows is the board's own work
	if mode == Read {
		return nil
	}
	return tx.Hooks.AfterChange(ctx)
}

// Transact is the bare transaction beneath [Store.InTx], for work that no actor asked for, such as a sweep. It has no caller,
// settles no deadlines, and returns fn's error as it is.
func (s *Store) Transact(ctx context.Context, mode Mode, fn func(*Tx) error) error {
	return s.transact(ctx, mode, func(*Tx) {}, fn)
}

// transact is [Store.Transact] that on PostgreSQL calls opening first, to add to the first round trip.
func (s *Store) transact(ctx context.Context, mode Mode, opening func(*Tx), fn func(*Tx) error) error {
	run := s.DB.Write
	var tx *Tx
	leave := s.Uptime.Enqueue()
	defer leave()
	if mode == Read {
		run = s.DB.Read
	}
	if mode == LongRead {
		leave() // waiting for its turn is not downtime
		run, mode = s.readLong, Read
	}
	err := run(ctx, func(inner *sqldb.Tx) (err error) {
		tx = &Tx{
			SQL: inner, Writing: mode != Read,
			projects: map[RowID]*ProjectRow{}, whos: map[RowID]*Who{}, topics: map[wake.Topic]bool{},
		}
		tx.Hooks = s.NewHooks(tx)
		if inner.Postgres() {
			opening(tx)
		}
		tx.Now, err = s.Clock.nowIn(inner)
		if err != nil {
			return err
		}
		if mode == Read {
			leave() // a running read blocks no write, so a slow one is not downtime
		}
		if err := fn(tx); err != nil {
			return err
		}
		return tx.Hooks.BeforeCommit()
	})
	if err != nil {
		if ctx.Err() == nil && sqldb.Down(err) {
			s.Uptime.RecordOutage()
		}
		return err
	}
	tx.Hooks.AfterCommit(ctx)
	if len(tx.topics) > 0 {
		s.Waits.Wake(tx.topics)
		s.broadcaster.add(tx.topics)
	}
	return nil
}

// Wake makes the waits that watch a topic check again, once the transaction has committed.
func (tx *Tx) Wake(t wake.Topic) { tx.topics[t] = true }

// MustWrite returns an error if the transaction is a [Read]. Call it before writing, and return that error: [Store.InTx] then
// runs the operation again as a write.
func (tx *Tx) MustWrite() error {
	if !tx.Writing {
		return errNeedsWrite
	}
	return nil
}

// AsBoard runs step with no caller, so that history credits its changes to the board itself. It is for automatic consequences,
// such as handing back the claims of a revoked assistant.
func (tx *Tx) AsBoard(step func() error) error {
	defer func(me Caller) { tx.Me = me }(tx.Me)
	tx.Me = Caller{}
	return step()
}

// AsToken runs step with the token of this hash as the caller, to learn what that token sees. It skips step if the token no
// longer works.
func (tx *Tx) AsToken(hash string, step func() error) error {
	me, err := tx.identify(ForStoredToken(hash))
	if errors.Is(err, refusal.ErrCredential) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func(me Caller) { tx.Me = me }(tx.Me)
	tx.Me = me
	return step()
}
