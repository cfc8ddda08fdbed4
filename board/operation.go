package board

import (
	"context"
	"errors"

	"docket/board/internal/refusal"
)

// read runs fn on a snapshot. If fn calls mustWrite, it runs again as a write.
func read[T any](ctx context.Context, b *Board, a Actor, fn func(*tx) (T, error)) (T, error) {
	return operate(ctx, b, a, false, fn)
}

// write runs fn for an actor who is allowed to change things.
func write[T any](ctx context.Context, b *Board, a Actor, fn func(*tx) (T, error)) (T, error) {
	return operate(ctx, b, a, true, func(tx *tx) (result T, err error) {
		if err := tx.me.mayWrite(); err != nil {
			return result, err
		}
		if err := tx.mustBeAsSeen(ctx); err != nil {
			return result, err
		}
		return fn(tx)
	})
}

// change is write for operations without a result.
func change(ctx context.Context, b *Board, a Actor, fn func(*tx) error) error {
	_, err := write(ctx, b, a, withoutResult(fn))
	return err
}

func operate[T any](ctx context.Context, b *Board, a Actor, writing bool, fn func(*tx) (T, error)) (T, error) {
	if writing {
		// It keeps its place between attempts, so that a claim does not lapse while its renewal settles other deadlines.
		defer b.uptime.enqueue()()
	}
	changing := writing // and not a read that has something to note
	for patient := true; ; {
		var result, none T
		err := b.transact(ctx, writing, func(tx *tx) (err error) {
			if writing || patient {
				if err := tx.checkDeadlines(); err != nil {
					return err
				}
			}
			tx.me, err = tx.identify(a)
			if err != nil {
				return err
			}
			tx.cause = tx.me.id
			if err := tx.mustBeWanted(ctx); err != nil {
				return err
			}
			result, err = fn(tx)
			if err != nil || !changing {
				return err
			}
			return tx.recordSubmission(ctx)
		})
		switch {
		case err == nil:
			return result, nil
		case errors.Is(err, errNeedsWrite):
			writing = true
		case errors.Is(err, errDeadlineDue):
			// Settled apart, so that it stands even if the operation is then refused.
			if writing {
				err = b.settleDeadlines(ctx)
			} else {
				patient, err = b.chores.do(ctx, settling, settlingPatience, b.settleDeadlines)
			}
			if err != nil {
				return none, refusal.Wrap(err)
			}
		default:
			return none, refusal.Wrap(err)
		}
	}
}

// inspect is read for operations without a result.
func inspect(ctx context.Context, b *Board, a Actor, fn func(*tx) error) error {
	_, err := read(ctx, b, a, withoutResult(fn))
	return err
}

// changeOwn is change for what is the actor's own, which even a viewer or a read-only token may change.
func changeOwn(ctx context.Context, b *Board, a Actor, fn func(*tx) error) error {
	_, err := operate(ctx, b, a, true, withoutResult(fn))
	return err
}

func withoutResult(fn func(*tx) error) func(*tx) (struct{}, error) {
	return func(tx *tx) (struct{}, error) { return struct{}{}, fn(tx) }
}

// actAsPerson runs an operation on one task that no assistant may.
func (b *Board) actAsPerson(ctx context.Context, a Actor, ref, act string, fn func(*tx, *task) error) (Task, error) {
	return write(ctx, b, a, func(tx *tx) (Task, error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return Task{}, err
		}
		if err := tx.me.mustBePerson(act); err != nil {
			return Task{}, err
		}
		if err := fn(tx, t); err != nil {
			return Task{}, err
		}
		return tx.showTask(t)
	})
}
