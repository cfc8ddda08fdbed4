package board

import (
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// canWorkOnTask says that assistant $1 has a token that can change the task t at the time $2.
const canWorkOnTask = `EXISTS (SELECT 1 FROM tokens k WHERE k.assistant_id = $1 AND NOT k.read_only AND (k.expires_at IS NULL OR k.expires_at > $2)
	AND COALESCE(k.project_id, t.project_id) = t.project_id
	AND (k.task_id IS NULL OR k.task_id IN (SELECT ancestor_id FROM lineage WHERE task_id = t.id)))`

// giveUpUnreachableWork ends the claims and questions of an assistant that none of its remaining tokens could act on.
func (tx *tx) giveUpUnreachableWork(assistant store.RowID) error {
	asked, err := tx.QueryIDs(`SELECT q.id FROM questions q JOIN tasks t ON t.id = q.task_id
		WHERE q.asked_by = $1 AND q.state = 'open' AND q.kind <> 'review' AND NOT `+canWorkOnTask, assistant, tx.Now)
	if err != nil {
		return err
	}
	err = tx.forOpenQuestions(asked, func(q *question, t *task) error {
		q.state, q.note = Withdrawn, "The assistant that asked no longer has a token for this task."
		return tx.settle(q, t)
	})
	if err != nil {
		return err
	}
	held, err := tx.tasksFrom(`SELECT t.id FROM claims c JOIN tasks t ON t.id = c.task_id
		WHERE c.assistant_id = $1 AND c.ending = '' AND NOT `+canWorkOnTask+` ORDER BY t.project_id, t.id`, assistant, tx.Now)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(held, func(t *task) error {
		if t.claim == nil { // releasing its parent has just cancelled it
			return nil
		}
		return tx.release(t, Revoked, "")
	})
}
