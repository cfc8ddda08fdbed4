package decision

import (
	"time"

	"docket/board/internal/store"
)

// A program that polls for changed questions asks for those since the last that it saw. It would miss one if a change could
// commit with an earlier time than one that is already visible, and a transaction's own time allows that: on PostgreSQL two
// projects' writes commit in either order, a clock can be set back, and an import brings old dates. So a change gets its time
// last, from one row that only goes up and that stays locked until the commit.

// ChangeFilter says which questions to list. Its zero fields match all.
type ChangeFilter struct {
	Project string
	Kind    Kind
	State   State
	// Since keeps those that changed at that time or later.
	Since time.Time
	store.Paging
}

// Change is when a question was last asked, ended, blanked or imported.
type Change struct {
	// QuestionID is zero if the task was deleted.
	QuestionID store.RowID
	// Decision is set for an approval or a review that has ended.
	Decision *Decision
	At       time.Time
}

// NoteChange notes that a question was asked or has ended. The caller calls [StampChanges] before it commits.
func NoteChange(tx *store.Tx, questionID store.RowID) error {
	return tx.Exec(`INSERT INTO question_changes (project_id, question_id, kind, state, changed_at)
		SELECT project_id, id, kind, state, 0 FROM questions WHERE id = $1
		ON CONFLICT (question_id) DO UPDATE SET state = excluded.state, changed_at = 0`, questionID)
}

// StampChanges gives the transaction's changes their time. It comes last, since other transactions that change a question
// wait from here until the commit.
func StampChanges(tx *store.Tx) error {
	if err := tx.Exec(`UPDATE question_clock SET at = CASE WHEN at < $1 THEN $1 ELSE at + 1 END`, tx.Now); err != nil {
		return err
	}
	return tx.Exec(`UPDATE question_changes SET changed_at = (SELECT at FROM question_clock) WHERE changed_at = 0`)
}

// Changes lists the questions that the caller sees, the one that changed longest ago first. show makes each item.
func Changes[T any](tx *store.Tx, f ChangeFilter, show func(Change) (T, error)) (store.Page[T], error) {
	w, err := inScope(tx, f.Project, "c")
	if err != nil {
		return store.Page[T]{}, err
	}
	w.And(`c.project_id NOT IN (SELECT p.id FROM projects p WHERE NOT ` + store.ProjectExists + `)`)
	if f.Kind != "" {
		w.And(`c.kind = ?`, f.Kind)
	}
	if f.State != "" {
		w.And(`c.state = ?`, f.State)
	}
	if !f.Since.IsZero() {
		w.And(`c.changed_at >= ?`, f.Since.UnixMilli())
	}
	listing := store.Listing{From: "question_changes c", Order: []string{"c.changed_at", "c.id"}}
	return store.PageOf(tx, listing, w, f.Paging, func(id store.RowID) (item T, err error) {
		var c Change
		var decisionID store.RowID
		err = tx.Row(`SELECT question_id, COALESCE(decision_id, (SELECT id FROM decisions WHERE question_id = c.question_id)), changed_at
			FROM question_changes c WHERE id = $1`, id).Scan(&c.QuestionID, &decisionID, store.ScanTime(&c.At))
		if err != nil {
			return item, err
		}
		if decisionID != 0 {
			d, err := load(tx, decisionID)
			if err != nil {
				return item, err
			}
			c.Decision = &d
		}
		return show(c)
	})
}
