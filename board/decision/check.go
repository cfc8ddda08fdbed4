package decision

import (
	"context"

	"docket/board/internal/store"
)

// SQL conditions that are true of a task t whose questions' records are wrong.
const (
	DisagreeWithQuestions = `EXISTS (SELECT 1 FROM questions q LEFT JOIN decisions d ON d.question_id = q.id WHERE q.task_id = t.id
		AND CASE WHEN q.kind IN ('approval', 'review') AND q.state <> 'open'
			THEN d.id IS NULL OR d.public_id <> q.public_id OR d.project_id <> t.project_id OR d.kind <> q.kind OR d.state <> q.state
				OR d.blanked_at IS NOT NULL AND (q.details <> '' OR q.exact_action <> '' OR q.note <> '' OR q.edited IS NOT NULL)
			ELSE d.id IS NOT NULL END)`
	ChangesAreWrong = `EXISTS (SELECT 1 FROM questions q WHERE q.task_id = t.id AND NOT EXISTS (SELECT 1 FROM question_changes c
		WHERE c.question_id = q.id AND c.project_id = t.project_id AND c.kind = q.kind AND c.state = q.state))`
)

// KeptAreUnlisted is an SQL condition that is true of a project p in which a deleted task's decision would not be listed.
const KeptAreUnlisted = `EXISTS (SELECT 1 FROM decisions d WHERE d.project_id = p.id AND d.question_id IS NULL
	AND NOT EXISTS (SELECT 1 FROM question_changes c WHERE c.decision_id = d.id AND c.project_id = p.id AND c.kind = d.kind AND c.state = d.state))`

// Damaged returns the ids of a project's decisions whose text does not match their hash, or is there although they were blanked.
func Damaged(ctx context.Context, tx *store.Tx, projectID store.RowID) (damaged []string, _ error) {
	ids, err := tx.QueryIDs(`SELECT id FROM decisions WHERE project_id = $1 ORDER BY ended_at, id`, projectID)
	if err != nil {
		return nil, err
	}
	err = walk(ctx, tx, ids, func(d Decision) error {
		if d.IsBlanked() && d.hasText() || !d.IsBlanked() && d.SHA256 != d.hash() {
			damaged = append(damaged, d.ID)
		}
		return nil
	})
	return damaged, err
}
