package decision

import (
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// Record stores the decision of an approval or a review that has just ended. note is its [Text.Note].
func Record(tx *store.Tx, questionID store.RowID, state State, note string, agreed Agreement) error {
	text, err := questionText(tx, questionID, note)
	if err != nil {
		return err
	}
	id, err := tx.QueryID(`INSERT INTO decisions (public_id, origin, project_id, question_id, kind, state, permission, imported,
			asked_by, asked_at, ended_by, ended_at, task_key, task_title, sha256, approvals_needed, passkey, note)
		SELECT q.public_id, q.public_id, p.id, q.id, q.kind, q.state, q.permission, q.imported,
			q.asked_by, q.asked_at, q.ended_by, q.ended_at, replace(p.key, '`+store.DeletedKeyMark+`' || p.id, '') || '-' || t.number,
			t.title, $1, $2, $3, $4
		FROM questions q JOIN tasks t ON t.id = q.task_id JOIN projects p ON p.id = t.project_id WHERE q.id = $5 RETURNING id`,
		text.Hash(state), agreed.ApprovalsNeeded, agreed.Passkey, note, questionID)
	if err != nil {
		return err
	}
	return agreed.storeApprovals(tx, id)
}

func (agreed Agreement) storeApprovals(tx *store.Tx, id store.RowID) error {
	for position, a := range agreed.Approvals {
		err := tx.Exec(`INSERT INTO decision_approvals (decision_id, position, person_id, at, passkey) VALUES ($1, $2, $3, $4, $5)`,
			id, position, a.By.ID, store.InstantOf(a.At), a.Passkey)
		if err != nil {
			return err
		}
	}
	return nil
}

// KeepOfTree makes the decisions of a task and its subtasks stand alone, so that those tasks can be deleted.
func KeepOfTree(tx *store.Tx, rootID store.RowID) error {
	ids, err := tx.QueryIDs(`SELECT d.id FROM lineage l CROSS JOIN questions q CROSS JOIN decisions d
		WHERE l.ancestor_id = $1 AND q.task_id = l.task_id AND d.question_id = q.id`, rootID)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(ids, func(id store.RowID) error { return keep(tx, id) })
}

// keep makes a decision stand without its question.
func keep(tx *store.Tx, id store.RowID) error {
	d, err := load(tx, id)
	if err != nil || d.QuestionID == 0 {
		return err
	}
	if err := d.storeText(tx, d.Text); err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE question_changes SET question_id = NULL, decision_id = $2 WHERE question_id = $1`, d.QuestionID, id); err != nil {
		return err
	}
	return tx.Exec(`UPDATE decisions SET question_id = NULL WHERE id = $1`, id)
}

// MoveNext makes one decision of a project that is being deleted stand alone, and gives it to the row that keeps them. It reports
// whether there was one.
func MoveNext(tx *store.Tx, projectID, keeperID store.RowID) (bool, error) {
	id, err := tx.QueryID(`SELECT id FROM decisions WHERE project_id = $1 LIMIT 1`, projectID)
	if err != nil || id == 0 {
		return false, err
	}
	if err := keep(tx, id); err != nil {
		return false, err
	}
	if err := tx.Exec(`UPDATE question_changes SET project_id = $2 WHERE decision_id = $1`, id, keeperID); err != nil {
		return false, err
	}
	return true, tx.Exec(`UPDATE decisions SET project_id = $2 WHERE id = $1`, id, keeperID)
}

// Blank erases what this package holds of a decision's text, in the caller's name. The caller checks their right to,
// erases the question's text and its copies, and calls [StampChanges].
func Blank(tx *store.Tx, d Decision) error {
	if err := d.storeText(tx, d.blanked()); err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE decisions SET task_title = '', blanked_by = $2, blanked_at = $3 WHERE id = $1`, d.id, tx.Me.ID, tx.Now); err != nil {
		return err
	}
	return tx.Exec(`UPDATE question_changes SET changed_at = 0 WHERE question_id = $1 OR decision_id = $2`, d.QuestionID, d.id)
}

// IsBlanked reports whether a question's decision has been blanked.
func IsBlanked(tx *store.Tx, questionID store.RowID) (bool, error) {
	return tx.Exists(`SELECT 1 FROM decisions WHERE question_id = $1 AND blanked_at IS NOT NULL`, questionID)
}
