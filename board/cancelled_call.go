package board

import (
	"context"
	"fmt"
	"time"

	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const (
	// earlyCancelWindow is how long before its call a cancel may arrive. An older cancel is taken to be for an earlier
	// call of the same name.
	earlyCancelWindow = 30 * time.Second
	// cancelRetention is how long a cancel is stored. A waiting call checks for one far more often than that.
	cancelRetention = time.Hour
)

// ErrCancelled is the refusal of an operation whose call was cancelled, and the cause of that call's context.
var ErrCancelled = &Error{Code: Conflict, Message: "This call was cancelled by its client."}

type namedCallKey struct{}

// namedCall is what [Board.BeginCall] puts in a context, so that each transaction can check whether its call was cancelled.
type namedCall struct {
	hash   string
	began  store.Instant
	cancel context.CancelCauseFunc
}

// BeginCall returns the context for a call that [Board.CancelCall] can end from any node. The name must be unique among
// the assistant's calls. Call cancel when the call is over.
func (b *Board) BeginCall(ctx context.Context, a Actor, name string) (_ context.Context, cancel context.CancelCauseFunc) {
	ctx, cancel = context.WithCancelCause(ctx)
	return context.WithValue(ctx, namedCallKey{}, namedCall{callHash(a, name), store.InstantOf(b.Now()), cancel}), cancel
}

// CancelCall makes the actor's call of that name do nothing more, even if it has not arrived yet.
// What the call has already done stands, since clients also cancel calls whose reply they have used. But the cancel may have crossed
// a reply that has only just left, which the client then ignores, so that reply's messages are unseen again.
func (b *Board) CancelCall(ctx context.Context, a Actor, name string) error {
	return b.inTx(ctx, a, store.WriteOwn|store.OpenToSubmitters, func(tx *tx) error {
		if err := tx.ExecLoose(`DELETE FROM cancelled_calls WHERE at <= $1`, tx.Now.Add(-cancelRetention)); err != nil {
			return err
		}
		err := tx.ExecLoose(markLost+` WHERE call_hash = $1 AND losses < $2 AND seen_at > $3`, callHash(a, name), maxLosses, tx.Now.Add(-sendTimeout))
		if err != nil {
			return err
		}
		return tx.ExecLoose(`INSERT INTO cancelled_calls (hash, at) VALUES ($1, $2)
			ON CONFLICT (hash) DO UPDATE SET at = excluded.at`, callHash(a, name), tx.Now)
	})
}

// mustNotBeCancelled stops an operation whose caller has hung up or cancelled, perhaps while it waited for the lock.
func (tx *tx) mustNotBeCancelled(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	call, named := ctx.Value(namedCallKey{}).(namedCall)
	if !named {
		return nil
	}
	cancelled, err := tx.Exists(`SELECT 1 FROM cancelled_calls WHERE hash = $1 AND at > $2`, call.hash, call.began.Add(-earlyCancelWindow))
	if err != nil {
		return err
	}
	if !cancelled {
		return nil
	}
	call.cancel(ErrCancelled)
	return ErrCancelled
}

func callHash(a Actor, name string) string { return textutil.Hash(fmt.Sprint(a.Who().ID, " ", name)) }
