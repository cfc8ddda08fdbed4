package board

import (
	"context"
	"time"

	"docket/board/delegation"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

const (
	// maxFollow is the longest that a blocking send or a stream lasts.
	maxFollow = 24 * time.Hour
	// cancelPatience is how long a cancel waits for the task's holder to stop.
	cancelPatience = 5 * time.Second
)

// DelegateAndWait is [Board.Delegate], and then waits until the task has ended or has a question for the actor. After 24 hours, or
// when the board drains, it returns the task as it stands. Giving up leaves the task as it is.
func (b *Board) DelegateAndWait(ctx context.Context, a Actor, s delegation.Send, parts delegation.Parts) (delegation.View, error) {
	// The slot comes first, so that a refusal has changed nothing.
	slot := b.store.Slot(a, wake.WaitSlot)
	if err := slot.Take(); err != nil {
		return delegation.View{}, err
	}
	defer slot.Release()
	v, err := b.Delegate(ctx, a, s, parts)
	if err != nil || isSendersTurn(v.Status) {
		return v, err
	}
	return b.awaitDelegation(ctx, a, v.ID, parts, time.Now().Add(maxFollow), isSendersTurn)
}

// DelegateAndFollow is [Board.DelegateAndWait] as a stream. It calls send with the task, and again whenever its status changes,
// until send returns false.
func (b *Board) DelegateAndFollow(ctx context.Context, a Actor, s delegation.Send, parts delegation.Parts, send func(delegation.View) bool) error {
	first := func() (delegation.View, error) { return b.Delegate(ctx, a, s, parts) }
	return b.streamDelegation(ctx, a, first, func(v delegation.View) bool { return send(v) && !isSendersTurn(v.Status) })
}

// FollowDelegation calls send with an open task that the actor sent, and again whenever its status changes, until it has ended.
func (b *Board) FollowDelegation(ctx context.Context, a Actor, id string, send func(delegation.View) bool) error {
	first := func() (delegation.View, error) {
		return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (delegation.View, error) {
			d, err := tx.findDelegated(id)
			if err != nil {
				return delegation.View{}, err
			}
			if err := d.mustBeOpen("Get the task to see its artifacts."); err != nil {
				return delegation.View{}, err
			}
			return tx.deliverDelegation(d, delegation.Parts{History: delegation.MaxHistory})
		})
	}
	return b.streamDelegation(ctx, a, first, func(v delegation.View) bool { return send(v) && !v.Status.State.Ended() })
}

// CancelDelegation cancels a task that the actor sent. A holder is only asked to stop, and is given a few seconds to do so
// before the task is returned as it stands.
func (b *Board) CancelDelegation(ctx context.Context, a Actor, id string) (delegation.View, error) {
	parts := delegation.Parts{History: delegation.MaxHistory, Artifacts: true}
	v, err := inTxResult(ctx, b, a, store.Write|store.OpenToSubmitters, func(tx *tx) (delegation.View, error) {
		d, err := tx.findDelegated(id)
		if err != nil {
			return delegation.View{}, err
		}
		if err := d.mustBeOpen("There is nothing to cancel."); err != nil {
			return delegation.View{}, err
		}
		if err := tx.cancel(d.task, ""); err != nil {
			return delegation.View{}, err
		}
		return tx.deliverChanged(d, parts)
	})
	if err != nil || v.Status.State.Ended() {
		return v, err
	}
	slot := b.store.Slot(a, wake.WaitSlot)
	defer slot.Release()
	if hasRoom := slot.Take() == nil; !hasRoom { // the cancel stands all the same
		return v, nil
	}
	return b.awaitDelegation(ctx, a, id, parts, time.Now().Add(cancelPatience), func(s delegation.Status) bool { return s.State.Ended() })
}

func isSendersTurn(s delegation.Status) bool { return s.State.Ended() || s.Question != nil }

// streamDelegation holds one slot throughout. It calls send between waits, so that a slow reader holds up no other wait's check.
func (b *Board) streamDelegation(ctx context.Context, a Actor, first func() (delegation.View, error), send func(delegation.View) bool) error {
	slot := b.store.Slot(a, wake.StreamSlot)
	if err := slot.Take(); err != nil {
		return err
	}
	defer slot.Release()
	deadline := time.Now().Add(maxFollow)
	v, err := first()
	for err == nil && send(v) {
		sent := v.Status
		v, err = b.awaitDelegation(ctx, a, v.ID, delegation.Parts{Artifacts: true}, deadline, func(s delegation.Status) bool { return !s.Same(sent) })
		if err == nil && v.Status.Same(sent) { // the time is up, or the board is draining
			break
		}
	}
	return err
}

// awaitDelegation returns a task once its status is done, or as it stands when the wait ends. The caller holds a slot.
// Each check is an operation, and so checks access again.
func (b *Board) awaitDelegation(ctx context.Context, a Actor, id string, parts delegation.Parts, deadline time.Time,
	done func(delegation.Status) bool,
) (delegation.View, error) {
	var v *delegation.View
	err := b.store.Waits.HoldUntil(ctx, nil, deadline, func(watch func(...wake.Topic)) (_ bool, _ time.Duration, err error) {
		v, err = inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (*delegation.View, error) {
			d, err := tx.findDelegated(id)
			if err != nil {
				return nil, err
			}
			watch(append(store.AccessTopics(a), wake.Task(d.TaskID))...)
			status, err := tx.delegationStatus(d)
			if err != nil {
				return nil, err
			}
			if !done(status) {
				return nil, d.task.project.MustBeActive()
			}
			shown, err := tx.deliverDelegation(d, parts)
			return &shown, err
		})
		return v != nil, 0, err
	})
	switch {
	case err != nil:
		return delegation.View{}, err
	case v == nil:
		return b.Delegation(ctx, a, id, parts)
	}
	return *v, nil
}
