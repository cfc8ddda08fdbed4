package board

import (
	"cmp"
	"context"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
)

// The reasons that a subtask is cancelled with. [cancelledWithParent] finds them in the history, so they must stay as they are.
const (
	parentEnded       = "Its parent task ended."
	parentIsCancelled = "Its parent task is being cancelled."
)

// Cancel asks for tasks to be cancelled.
type Cancel struct {
	// Tasks holds up to 100. Those that have already ended are left as they are.
	Tasks  []string
	Reason string
	// Force cancels claimed tasks at once, and their claimed subtasks too. Only people can.
	Force bool
}

// CancelTasks cancels unclaimed tasks at once, and asks the holders of claimed ones to stop.
// The same goes for their open subtasks.
func (b *Board) CancelTasks(ctx context.Context, a Actor, c Cancel) ([]Card, error) {
	return inTxResult(ctx, b, a, store.Write|store.OpenToSubmitters, func(tx *tx) ([]Card, error) {
		if err := refusal.CheckLength("reason", c.Reason, refusal.MaxLine); err != nil {
			return nil, err
		}
		tasks, err := tx.findTasks(c.Tasks)
		if err != nil {
			return nil, err
		}
		if err := sliceutil.ForEach(tasks, tx.mayCancel); err != nil {
			return nil, err
		}
		cancel := tx.cancel
		if c.Force {
			if err := tx.Me.MustBePerson("force a cancel"); err != nil {
				return nil, err
			}
			cancel = tx.forceCancel
		}
		// Parents go first, or a group would complete when its last open subtask was cancelled.
		downwards := slices.SortedStableFunc(slices.Values(tasks), func(a, b *task) int { return cmp.Compare(a.depth, b.depth) })
		if err := sliceutil.ForEach(downwards, func(t *task) error { return cancel(t, c.Reason) }); err != nil {
			return nil, err
		}
		return sliceutil.Map(tasks, tx.showCard)
	})
}

// cancel ends an unclaimed task at once. For a claimed one it records the request, withdraws the task's questions and
// cancels its subtasks. The task stays open, so that its holder can stop cleanly.
func (tx *tx) cancel(t *task, reason string) error {
	switch {
	case t.status.Ended():
		return nil
	case t.claim == nil:
		return tx.cancelNow(t, reason)
	case t.cancelRequested:
		return nil
	}
	t.cancelRequested, t.cancelReason = true, reason
	if err := tx.record(t, store.Event{Kind: EventCancelRequested, Note: reason}); err != nil {
		return err
	}
	if err := tx.withdrawAll(t, "Cancelling the task was requested."); err != nil {
		return err
	}
	if err := tx.save(t); err != nil {
		return err
	}
	return tx.cancelSubtasks(t, parentIsCancelled)
}

func (tx *tx) cancelSubtasks(t *task, reason string) error {
	return tx.begin(t.project, stepwise.Change{Kind: stepwise.Cancel, TaskID: t.id, Text: reason})
}

// cancelSome is a step of [stepwise.Cancel]. A subtask that it has yet to reach can still be claimed, and is then asked to stop.
// After a forced cancel, [tx.forceSome] then ends it.
func (tx *tx) cancelSome(c *stepwise.Change) (done bool, _ error) {
	return tx.forSome(func(s *task) error {
		c.DoneID = s.id
		if err := tx.cancel(s, c.Text); err != nil {
			return err
		}
		return tx.catchUpWithArchiving(s)
	}, `SELECT id FROM tasks WHERE parent_id = $1 AND id > $2 AND status`+isOpen+` ORDER BY id`, c.TaskID, int64(c.DoneID))
}

// cancelNow ends a task as cancelled. If cancelling was already requested with a reason, that reason is the summary,
// and the new one only goes into the history.
func (tx *tx) cancelNow(t *task, reason string) error {
	summary := cmp.Or(t.cancelReason, reason)
	if reason != "" && reason != summary {
		if err := tx.record(t, store.Event{Kind: EventCancelRequested, Note: reason}); err != nil {
			return err
		}
	}
	return tx.end(t, Outcome{Status: Cancelled, Summary: summary})
}

// forceCancel ends a task and all its open descendants, claimed or not.
func (tx *tx) forceCancel(t *task, reason string) error {
	summary := cmp.Or(t.cancelReason, reason)
	if !t.status.Ended() {
		if err := tx.cancelNow(t, reason); err != nil {
			return err
		}
	}
	return tx.begin(t.project, stepwise.Change{Kind: stepwise.Force, TaskID: t.id, Text: summary})
}

// forceSome is a step of [stepwise.Force].
func (tx *tx) forceSome(c *stepwise.Change) (done bool, _ error) {
	return tx.forSome(func(s *task) error {
		c.DoneID = s.id
		summary := s.cancelReason
		switch {
		case s.status.Ended(): // with its parent, earlier in this step
			return nil
		case s.claim == nil && !s.cancelRequested:
			summary = parentEnded
		case summary == "" || summary == parentEnded || summary == parentIsCancelled: // the person's reason says more
			summary = c.Text
		}
		if err := tx.end(s, Outcome{Status: Cancelled, Summary: summary}); err != nil {
			return err
		}
		return tx.catchUpWithArchiving(s)
	}, `SELECT t.id FROM lineage l CROSS JOIN tasks t WHERE l.ancestor_id = $1 AND l.task_id > $2 AND t.id = l.task_id AND `+taskIsOpen+`
		ORDER BY l.task_id`, c.TaskID, int64(c.DoneID))
}
