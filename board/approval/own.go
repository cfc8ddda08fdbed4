package approval

import "docket/board/internal/store"

// own lists the people whose request or work the question is. Work stays that of the assistant that did it last, whoever submits it.
// Earlier assistants are left out: in a team of two, work that changed hands could otherwise never be accepted.
func (q Question) own(tx *store.Tx) ([]store.RowID, error) {
	asker, err := whoIs(tx, q.AskedBy)
	own := []store.RowID{q.Owner, asker.PersonID}
	if err != nil || !q.Review {
		return own, err
	}
	// A person, a merge or a group adds nothing to the work, which may all have been done in subtasks.
	withSubtasks := !asker.IsAssistant()
	// The history is read, and not the claims, since an assistant can finish without one and an export holds none that has ended.
	worker, err := tx.QueryID(`SELECT a.owner_id FROM lineage l CROSS JOIN events e CROSS JOIN actors a
		WHERE l.ancestor_id = $1 AND (l.task_id = $1 OR $2) AND e.task_id = l.task_id AND a.id = e.actor_id AND a.owner_id <> a.id
		AND (e.kind = 'claimed' OR e.kind = 'ended' AND e.new_value = 'completed'
			OR e.kind = 'asked' AND e.subject_id <> $3 AND EXISTS (SELECT 1 FROM questions WHERE id = e.subject_id AND kind = 'review'))
		ORDER BY e.at DESC, e.id DESC LIMIT 1`, q.TaskID, withSubtasks, q.ID)
	return append(own, worker), err
}
