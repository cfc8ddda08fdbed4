package board

import (
	"context"

	"docket/board/delegation"
	"docket/board/internal/store"
	"docket/board/notify"
)

// SetCallback has the changes of a task that the actor sent pushed to an address. It returns the callback with its id.
func (b *Board) SetCallback(ctx context.Context, a Actor, id string, c notify.Callback) (notify.Callback, error) {
	return inTxResult(ctx, b, a, store.Write|store.OpenToSubmitters, func(tx *tx) (notify.Callback, error) {
		d, err := tx.findDelegated(id)
		if err != nil {
			return c, err
		}
		return tx.setCallback(d, c)
	})
}

// setCallback also queues the present state of a task that has started, so that no change is missed while a callback is added.
func (tx *tx) setCallback(d delegated, c notify.Callback) (notify.Callback, error) {
	c, err := notify.SetCallback(tx.Tx, d.TaskID, c, progressOf(delegation.Status{State: delegation.Submitted}))
	if err != nil {
		return c, err
	}
	return c, tx.queueCallbacks([]store.RowID{d.TaskID})
}

// Callbacks lists those that the actor's token has for a task, by id.
func (b *Board) Callbacks(ctx context.Context, a Actor, id string) ([]notify.Callback, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) ([]notify.Callback, error) {
		d, err := tx.findDelegated(id)
		if err != nil {
			return nil, err
		}
		return notify.Callbacks(tx.Tx, d.TaskID)
	})
}

// RemoveCallback removes one of [Board.Callbacks]. Removing it again is no error.
func (b *Board) RemoveCallback(ctx context.Context, a Actor, id, callback string) error {
	return b.inTx(ctx, a, store.WriteOwn|store.OpenToSubmitters, func(tx *tx) error {
		tx.AllowArchived() // the callback is the caller's own
		d, err := tx.findDelegated(id)
		if err != nil {
			return err
		}
		return notify.RemoveCallback(tx.Tx, d.TaskID, callback)
	})
}

// queueCallbacks queues a push for each callback of these delegations whose token sees a new state.
func (tx *tx) queueCallbacks(taskIDs []store.RowID) error {
	return notify.QueueCallbacks(tx.Tx, taskIDs, func(taskID store.RowID) (p notify.Progress, visible bool, _ error) {
		d, err := tx.delegated(taskID)
		if err != nil {
			return p, false, err
		}
		if visible, err := tx.sees(d.task); !visible {
			return p, false, err
		}
		status, err := tx.delegationStatus(d)
		return progressOf(status), true, err
	})
}

func progressOf(s delegation.Status) notify.Progress {
	p := notify.Progress{State: string(s.State), Ended: s.State.Ended()}
	if s.Question != nil {
		p.Question = s.Question.ID
	}
	return p
}

// ViewForCall returns the task of a push as its token sees it now, without its history. current reports whether the task still
// stands as it did when the push was queued. A question in it does not count as sent until [Board.CallDelivered].
func (b *Board) ViewForCall(ctx context.Context, c notify.Call) (v delegation.View, current bool, err error) {
	v, err = inTxResult(ctx, b, c.Actor, store.Read|store.OpenToSubmitters, func(tx *tx) (delegation.View, error) {
		d, err := tx.findDelegated(c.Task)
		if err != nil {
			return delegation.View{}, err
		}
		v, err := tx.showDelegation(d, delegation.Parts{})
		if err == nil && c.Progress.Ended {
			v.Artifacts, err = tx.artifacts(d, delegation.MaxPushedContent)
		}
		return v, err
	})
	return v, progressOf(v.Status) == c.Progress, err
}

// CallDelivered records that the question in a push, if it had one, has been sent.
func (b *Board) CallDelivered(ctx context.Context, c notify.Call) error {
	if c.Progress.Question == "" {
		return nil
	}
	return b.inTx(ctx, c.Actor, store.Read|store.OpenToSubmitters, func(tx *tx) error {
		d, err := tx.findDelegated(c.Task)
		if err != nil {
			return err
		}
		return delegation.MarkSent(tx.Tx, d.TaskID, c.Progress.Question)
	})
}

// noteSendingQuestion counts a question as sent while a push is taking it to the caller, who may answer before acknowledging it.
func (tx *tx) noteSendingQuestion(d delegated, question string) error {
	if sending, err := notify.IsSendingQuestion(tx.Tx, d.TaskID, question); !sending {
		return err
	}
	return delegation.MarkSent(tx.Tx, d.TaskID, question)
}
