package board

import (
	"fmt"
	"maps"
	"slices"

	"docket/board/delegation"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

// trackDelegations brings up to date the open delegations of the changed tasks and their ancestors. It runs just before the commit,
// so that a sender never sees a state which the transaction only passed through.
func (tx *tx) trackDelegations() error {
	if len(tx.changed) == 0 {
		return nil
	}
	ids, err := delegation.OpenAbove(tx.Tx, slices.Collect(maps.Keys(tx.changed)))
	if err != nil {
		return err
	}
	clear(tx.changed)
	return sliceutil.ForEach(ids, tx.trackDelegation)
}

func (tx *tx) trackDelegation(taskID store.RowID) error {
	d, err := tx.delegated(taskID)
	if err != nil {
		return err
	}
	t, was := d.task, d.Row
	tx.Wake(wake.Task(t.id))
	questions, err := tx.QueryIDs(openBeneath+` ORDER BY q.id`, t.id)
	if err != nil {
		return err
	}
	d.State, err = tx.delegationState(d)
	if err != nil {
		return err
	}
	d.Attempt, d.StatusHash = t.attempt, textutil.Hash(fmt.Sprintln(questions, t.cancelRequested, t.statusMessage))
	if d.Row == was {
		return nil
	}
	d.ChangedAt = tx.Now
	if d.State.Ended() {
		if err := tx.keepArtifacts(d); err != nil {
			return err
		}
	}
	return d.Update(tx.Tx)
}

// delegationState works out the state of a delegation that was open. It never goes back to submitted.
func (tx *tx) delegationState(d delegated) (delegation.State, error) {
	if d.task.status.Ended() {
		return delegation.State(d.task.status), nil
	}
	if d.State == delegation.Working {
		return d.State, nil
	}
	started, err := tx.Exists(`SELECT 1 FROM lineage l CROSS JOIN tasks t CROSS JOIN columns c
		WHERE l.ancestor_id = $1 AND t.id = l.task_id AND c.id = t.home_column_id
			AND (t.status <> 'working' OR t.attempt > 1 OR c.stage = $2 OR EXISTS (SELECT 1 FROM claims WHERE task_id = t.id))`, d.TaskID, ActiveStage)
	if started {
		return delegation.Working, err
	}
	return delegation.Submitted, err
}
