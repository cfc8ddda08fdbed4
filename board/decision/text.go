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
	// Note is what the deciders wrote, or the reason for withdrawing.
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

// hasText reports whether it holds anything that blanking erases.
func (d Decision) hasText() bool {
	return d.TaskTitle != "" || d.Prompt != "" || d.Details != "" || d.Proposed != "" || d.Edited != nil || d.Note != "" ||
		slices.ContainsFunc(d.Files, func(f File) bool { return f.Name != "" })
}

// hasOwnText reports whether the text is in the decision's row, and not in its question's.
func (d Decision) hasOwnText() bool { return d.QuestionID == 0 || d.IsBlanked() }

func (d Decision) readText(tx *store.Tx) (t Text, err error) {
	err = tx.Row(`SELECT prompt, details, exact_action, edited, note, files FROM decisions WHERE id = $1`, d.id).
		Scan(&t.Prompt, &t.Details, &t.Proposed, &t.Edited, &t.Note, store.JSON(&t.Files))
	if err != nil || d.hasOwnText() {
		return t, err
	}
	return questionText(tx, d.QuestionID, t.Note)
}

// questionText reads the text of a question that has ended. The note is given, since a question's own lacks its other approvers'.
func questionText(tx *store.Tx, id store.RowID, note string) (Text, error) {
	t := Text{Note: note}
	err := tx.Row(`SELECT prompt, details, exact_action, CASE WHEN state = 'accepted' THEN edited END FROM questions WHERE id = $1`, id).
		Scan(&t.Prompt, &t.Details, &t.Proposed, &t.Edited)
	if err != nil {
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
