package decision

import (
	"slices"
	"strings"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Text is what was decided on, and what the decider wrote. Its JSON is part of the export.
type Text struct {
	Prompt string `json:"prompt,omitempty"`
	// Details is a review's summary, and Proposed its result. For an approval, Proposed is the exact action as it was asked.
	Details  string `json:"details,omitempty"`
	Proposed string `json:"exact_action,omitempty"`
	// Edited is set if the text was changed and then approved.
	Edited *string `json:"edited_action,omitempty"`
	// Note is the decider's, or the reason for withdrawing.
	Note  string `json:"note,omitempty"`
	Files []File `json:"files,omitempty"`
}

// File is an attachment that was shown with a question. Its content is not kept here.
type File struct {
	Name   string `json:"name,omitempty"`
	SHA256 string `json:"sha256"`
}

// Approved is the text that was approved, or empty if none was.
func (d Decision) Approved() string { return d.approved(d.State) }

func (t Text) approved(state State) string {
	switch {
	case state != Accepted:
		return ""
	case t.Edited != nil:
		return *t.Edited
	}
	return t.Proposed
}

func (d Decision) hash() string { return d.Hash(d.State) }

// Hash is the SHA-256 of a list of SHA-256s, one to a line: of the five texts, and then of the files in sorted order.
// Auditors recompute it by the recipe in docs/reference/decisions.md, so it must never change.
func (t Text) Hash(state State) string {
	var texts, files []string
	for _, text := range []string{t.Prompt, t.Details, t.Proposed, t.approved(state), t.Note} {
		texts = append(texts, textutil.Hash(text))
	}
	for _, f := range t.Files {
		files = append(files, f.SHA256)
	}
	slices.Sort(files)
	return textutil.Hash(strings.Join(slices.Concat(texts, files), "\n") + "\n")
}

// blanked is what blanking leaves: the hashes of the files, without which nobody could check a copy against the hash.
func (t Text) blanked() (left Text) {
	for _, f := range t.Files {
		left.Files = append(left.Files, File{SHA256: f.SHA256})
	}
	return left
}

func (t Text) isBlank() bool {
	return t.Prompt == "" && t.Details == "" && t.Proposed == "" && t.Edited == nil && t.Note == "" &&
		!slices.ContainsFunc(t.Files, func(f File) bool { return f.Name != "" })
}

// textRow names the table and row that hold the text. The two tables' columns have the same names.
func (d Decision) textRow() (table string, id store.RowID) {
	if d.TaskDeleted() || d.IsBlanked() {
		return "decisions", d.id
	}
	return "questions", d.QuestionID
}

func (d Decision) readText(tx *store.Tx) (t Text, err error) {
	table, id := d.textRow()
	err = tx.Row(`SELECT prompt, details, exact_action, CASE WHEN state = 'accepted' THEN edited END, note FROM `+table+` WHERE id = $1`, id).
		Scan(&t.Prompt, &t.Details, &t.Proposed, &t.Edited, &t.Note)
	if err != nil {
		return t, err
	}
	if table == "decisions" {
		err = tx.Row(`SELECT files FROM decisions WHERE id = $1`, id).Scan(store.JSON(&t.Files))
		return t, err
	}
	t.Files, err = sqldb.All(tx.SQL, func(r sqldb.Row) (f File, err error) {
		err = r.Scan(&f.Name, &f.SHA256)
		return f, err
	}, `SELECT f.name, f.sha256 FROM review_attachments r JOIN attachments f ON f.id = r.attachment_id
		WHERE r.question_id = $1 ORDER BY r.attachment_id`, id)
	return t, err
}

// storeText puts a text, and the decision's hash, in the decision's own row.
func (d Decision) storeText(tx *store.Tx, t Text) error {
	return tx.Exec(`UPDATE decisions SET sha256 = $2, prompt = $3, details = $4, exact_action = $5, edited = $6, note = $7, files = $8 WHERE id = $1`,
		d.id, d.SHA256, t.Prompt, t.Details, t.Proposed, t.Edited, t.Note, store.JSON(&t.Files))
}
