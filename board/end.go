package board

import (
	"cmp"

	"docket/board/internal/store"
)

// end writes a task's outcome, and does all that follows from it. Every route to a final status comes through here.
func (tx *tx) end(t *task, o Outcome) error {
	if o.Status == Cancelled {
		o.Summary = cmp.Or(o.Summary, t.cancelReason)
	}
	if err := tx.withdrawAll(t, "The task ended."); err != nil {
		return err
	}
	if err := tx.endClaim(t, overtaken); err != nil {
		return err
	}
	err := tx.Exec(`INSERT INTO outcomes (task_id, attempt, status, actor_id, at, summary, result, counted_in, ready_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		t.id, t.attempt, o.Status, tx.Me.ID, tx.Now, o.Summary, o.Result, t.countedIn(), t.readyAt)
	if err != nil {
		return err
	}
	if err := tx.record(t, store.Event{Kind: EventEnded, Before: string(t.status), After: string(o.Status), Note: o.Summary}); err != nil {
		return err
	}
	t.status, t.archived = o.Status, t.questionOnly
	t.cancelRequested, t.cancelReason, t.statusMessage, t.progress, t.lapses = false, "", "", nil, 0
	t.rank = -t.project.lastPlace() // the latest to end comes first
	if err := tx.save(t); err != nil {
		return err
	}
	if err := tx.cancelSubtasks(t, "Its parent task ended."); err != nil {
		return err
	}
	if o.Status == Completed {
		if err := tx.refreshDependents(t); err != nil {
			return err
		}
	}
	if err := tx.markUnread(t); err != nil {
		return err
	}
	return tx.subtasksChanged(t.parentID)
}
