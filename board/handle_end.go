package board

import (
	"context"
	"maps"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// endsWaits reports whether an event of this kind can end a wait on its task.
func endsWaits(k EventKind) bool {
	return k == EventEnded || k == EventSettled || k == EventCancelRequested || k == EventReleased
}

// endHandles ends the handles whose waits this transaction ended. It comes last, when every cascade is done.
func (tx *tx) endHandles() error {
	return sliceutil.ForEach(slices.Sorted(maps.Keys(tx.waitsMayEnd)), func(taskID store.RowID) error {
		open, err := tx.handlesOn(taskID, `h.status = 'working'`)
		if err != nil {
			return err
		}
		return sliceutil.ForEach(open, func(h *handle) error {
			switch {
			case !h.over():
				return nil
			case h.cancelRequested && h.tasks[0].status == Cancelled:
				return tx.endHandle(h, Cancelled)
			default:
				return tx.endHandle(h, Completed)
			}
		})
	})
}

func (tx *tx) endHandle(h *handle, status Status) (err error) {
	var reply *HandleReply
	if status == Completed {
		reply, err = tx.replyOf(h)
	}
	if err != nil {
		return err
	}
	if err := tx.prolong(h); err != nil {
		return err
	}
	tx.Wake(wake.Task(h.tasks[0].id))
	return tx.Exec(`UPDATE handles SET status = $2, ended_at = $3, reply = $4 WHERE id = $1`, h.id, status, tx.Now, store.JSON(&reply))
}

const cancelledByHandle = "The assistant that asked for it cancelled its request."

// CancelHandle ends a wait. For an [AskHandle] it withdraws the question. For a [CreateHandle] it asks to cancel the task,
// and the handle ends when the task does: as completed, if the work was done first. An ended handle is left as it is.
func (b *Board) CancelHandle(ctx context.Context, a Actor, id string) error {
	return b.inTx(ctx, a, store.WriteOwn, func(tx *tx) error {
		h, err := tx.findHandle(id)
		if err != nil || h.status != Working {
			return err
		}
		return tx.cancelHandle(h)
	})
}

func (tx *tx) cancelHandle(h *handle) error {
	if h.kind == WaitHandle {
		return tx.endHandle(h, Cancelled)
	}
	if err := tx.Me.MustBeAbleToWrite(); err != nil {
		return err
	}
	if h.kind == AskHandle {
		if err := tx.withdraw(h.question, h.tasks[0], cancelledByHandle); err != nil {
			return err
		}
		return tx.endHandle(h, Cancelled)
	}
	if err := tx.Exec(`UPDATE handles SET cancel_requested = TRUE WHERE id = $1`, h.id); err != nil {
		return err
	}
	return tx.cancel(h.tasks[0], cancelledByHandle)
}

func (tx *tx) eraseHandles(t *task) error {
	return tx.Exec(`DELETE FROM handles WHERE id IN (SELECT handle_id FROM handle_tasks WHERE task_id = $1)`, t.id)
}
