// Package approval stores a policy's named approvers, and the approvals that each question has been given.
//
// Whether an approval counts is worked out afresh, by [policy.Case], for as long as its question is open. When the question ends,
// those that do not count are marked void, so the rest stay as they were at that moment.
package approval

import (
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Approval is one person's agreement to a question's present text.
type Approval struct {
	By   store.Who `json:"By"`
	At   time.Time `json:"At"`
	Note string    `json:"Note,omitzero"`
	// Passkey is set if they confirmed it with a passkey.
	Passkey bool `json:"Passkey,omitzero"`
}

// Edit is an approver's change to the text of a question that is still open. It is no answer: others have yet to approve it.
type Edit struct {
	By   store.Who `json:"By"`
	Text string    `json:"Text"`
}

// Row is a stored approval, which may not count.
type Row struct {
	Approval
	// Void is set if an edit or the person's later approval replaced it, or it did not count when the question ended.
	Void bool
	// Imported is set if only a file says that it was given.
	Imported bool
}

// Rows are all the approvals of one question, oldest first.
type Rows []Row

// Of loads a question's approvals.
func Of(tx *store.Tx, questionID store.RowID) (Rows, error) {
	rows, err := sqldb.All(tx.SQL, func(r sqldb.Row) (a Row, err error) {
		err = r.Scan(&a.By.ID, store.ScanTime(&a.At), &a.Note, &a.Passkey, &a.Void, &a.Imported)
		return a, err
	}, `SELECT person_id, at, note, passkey, void, imported FROM approvals WHERE question_id = $1 ORDER BY id`, questionID)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(rows, func(a Row) (_ Row, err error) {
		a.By, err = whoIs(tx, a.By.ID)
		return a, err
	})
}

// Insert stores an approval as it is given.
func Insert(tx *store.Tx, questionID store.RowID, a Row) error {
	return tx.Exec(`INSERT INTO approvals (question_id, person_id, at, note, passkey, void, imported) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		questionID, a.By.ID, store.InstantOf(a.At), a.Note, a.Passkey, a.Void, a.Imported)
}

// Valid leaves out the void and the imported. For a question that has ended, the rest are those that counted.
func (rows Rows) Valid() (valid []Approval) {
	for _, a := range rows {
		if !a.Void && !a.Imported {
			valid = append(valid, a.Approval)
		}
	}
	return valid
}

// Notes joins the approvers' notes to that of whoever ended the question, each after its author's name. If nobody else wrote
// one, it is just that note.
func (rows Rows) Notes(endedBy store.Who, note string) string {
	var notes []string
	for i, a := range rows {
		endedIt := i == len(rows)-1 && a.By.ID == endedBy.ID && a.Note == note
		switch {
		case a.Note == "" || endedIt:
		case a.Void:
			notes = append(notes, a.By.Name+", with an approval that no longer counts: "+a.Note)
		default:
			notes = append(notes, a.By.Name+", approving: "+a.Note)
		}
	}
	if len(notes) == 0 {
		return note
	}
	if note != "" {
		// It comes first, since it may be the reason for a decline and a long text is cut at its end.
		notes = append([]string{endedBy.Name + ": " + note}, notes...)
	}
	return strings.Join(notes, "\n\n")
}

// DropEdit is for a question that ends with its edit unapproved. Its record has the text as it was asked, which nobody approved,
// so the approvals become void. The edit goes into its author's note.
func DropEdit(tx *store.Tx, questionID, editor store.RowID, text string) error {
	var id store.RowID
	var note string
	err := tx.Row(`SELECT id, note FROM approvals WHERE question_id = $1 AND person_id = $2 ORDER BY id DESC LIMIT 1`, questionID, editor).Scan(&id, &note)
	if err != nil {
		return err
	}
	note = strings.TrimLeft(note+"\n\nEdited to this, which was not approved:\n"+text, "\n")
	note = strings.ToValidUTF8(note[:min(len(note), refusal.MaxBody)], "")
	if err := tx.Exec(`UPDATE approvals SET note = $2 WHERE id = $1`, id, note); err != nil {
		return err
	}
	return tx.Exec(`UPDATE approvals SET void = TRUE WHERE question_id = $1`, questionID)
}

// BlankNotes erases the notes of a question's approvals.
func BlankNotes(tx *store.Tx, questionID store.RowID) error {
	return tx.Exec(`UPDATE approvals SET note = '' WHERE question_id = $1`, questionID)
}
