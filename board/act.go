package board

import "context"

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
