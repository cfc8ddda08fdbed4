package board

import (
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// outreachesItsMaker is an SQL condition: the token k was made for a claim, by a token that no longer reaches the claimed task.
const outreachesItsMaker = `EXISTS (SELECT 1 FROM tokens maker WHERE maker.hash = k.parent_hash AND maker.task_id IS NOT NULL
	AND NOT EXISTS (SELECT 1 FROM lineage WHERE ancestor_id = maker.task_id AND task_id = k.task_id))`

// releaseOutOfReach ends the claims and withdraws the questions in a moved tree whose assistants reached it only through an ancestor
// that it has left. An assistant is refused in place of that, since it may not end another's claim.
func (tx *tx) releaseOutOfReach(m reparenting) error {
	var assistants []store.RowID
	for _, a := range m.left {
		ids, err := tx.QueryIDs(`SELECT assistant_id FROM tokens WHERE task_id = $1`, a.id)
		if err != nil {
			return err
		}
		assistants = append(assistants, ids...)
	}
	if len(assistants) == 0 {
		return nil
	}
	// These come first, since a claim's own token would count below as a way to reach its task.
	held, err := tx.tasksFrom(`SELECT k.task_id FROM lineage l CROSS JOIN tokens k
		WHERE l.ancestor_id = $1 AND k.task_id = l.task_id AND `+outreachesItsMaker+` ORDER BY k.task_id`, m.task.id)
	if err != nil {
		return err
	}
	if err := tx.releaseMoved(m, held); err != nil {
		return err
	}
	slices.Sort(assistants)
	return sliceutil.ForEach(slices.Compact(assistants), func(id store.RowID) error { return tx.releaseOutOfReachOf(m, id) })
}

func (tx *tx) releaseOutOfReachOf(m reparenting, assistant store.RowID) error {
	const inTree = ` AND t.id IN (SELECT task_id FROM lineage WHERE ancestor_id = $3)`
	held, err := tx.tasksFrom(`SELECT t.id FROM claims c JOIN tasks t ON t.id = c.task_id
		WHERE c.assistant_id = $1 AND c.ending = '' AND NOT `+canWorkOnTask+inTree+` ORDER BY t.id`, assistant, tx.Now, m.task.id)
	if err != nil {
		return err
	}
	if err := tx.releaseMoved(m, held); err != nil {
		return err
	}
	asked, err := tx.QueryIDs(`SELECT q.id FROM questions q JOIN tasks t ON t.id = q.task_id
		WHERE q.asked_by = $1 AND q.state = 'open' AND q.kind <> 'review' AND NOT `+canWorkOnTask+inTree, assistant, tx.Now, m.task.id)
	if err != nil {
		return err
	}
	return tx.forOpenQuestions(asked, func(q *question, t *task) error {
		if tx.Me.IsAssistant() {
			return Conflict.Errorf("The assistant that asked question %s on %s could not reach it there. Wait for the answer, or ask a person to move %s.",
				q.publicID, t.key(), m.task.key())
		}
		q.state, q.note = Withdrawn, "The task was moved out of the scope of the assistant that asked."
		return tx.settle(q, t)
	})
}

func (tx *tx) releaseMoved(m reparenting, held []*task) error {
	if len(held) > 0 && tx.Me.IsAssistant() {
		return Conflict.Errorf("The assistant that holds %s could not reach it there. Wait until it has ended, or ask a person to move %s.",
			held[0].key(), m.task.key())
	}
	return tx.releaseRevoked(held)
}
