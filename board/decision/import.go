package decision

import (
	"cmp"
	"regexp"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/policy"
)

// maxParts limits a file's lists of attachments and approvals, far above what a question can have.
const maxParts = 10_000

var (
	hashPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
	keyPattern  = regexp.MustCompile(`^[A-Z][A-Z0-9]{0,30}-[0-9]{1,15}$`)
)

// OfDeletedTasks returns a project's decisions that have outlived their tasks, oldest first. It makes no access check.
func OfDeletedTasks(tx *store.Tx, projectID store.RowID) ([]Decision, error) {
	return store.LoadAll(tx, func(id store.RowID) (Decision, error) { return load(tx, id) },
		`SELECT id FROM decisions WHERE project_id = $1 AND question_id IS NULL ORDER BY ended_at, public_id`, projectID)
}

// WithOrigin returns the project's decision that an import would recognise by an origin, or nil.
func WithOrigin(tx *store.Tx, projectID store.RowID, origin string) (*Decision, error) {
	return first(tx, `SELECT id FROM decisions WHERE origin = $1 AND project_id = $2 ORDER BY id LIMIT 1`, origin, projectID)
}

// HasID reports whether some decision has an id, in any project.
func HasID(tx *store.Tx, id string) (bool, error) {
	return tx.Exists(`SELECT 1 FROM decisions WHERE public_id = $1`, id)
}

// CheckImported applies to a decision from a file the limits that one made here has. It does not look at the people.
func (d Decision) CheckImported() error {
	switch {
	case d.Task != "" && !keyPattern.MatchString(d.Task):
		return refusal.Invalid.Errorf("%s is not a task's key.", textutil.Quote(d.Task))
	case d.IsBlanked() && d.hasText():
		return refusal.Invalid.Errorf("A decision is marked as blanked, and has text.")
	case d.IsBlanked() && !hashPattern.MatchString(d.SHA256):
		return refusal.Invalid.Errorf("%s is not a SHA-256.", textutil.Quote(d.SHA256))
	case d.ApprovalsNeeded < 0 || d.ApprovalsNeeded > policy.MaxNeeded:
		return refusal.Invalid.Errorf("No policy needs %d approvals.", d.ApprovalsNeeded)
	case d.Edited != nil && d.State != Accepted:
		return refusal.Invalid.Errorf("Only a decision that was accepted has an edit.")
	}
	return cmp.Or(
		refusal.CheckOneOf("decision's kind", d.Kind, kinds...),
		refusal.CheckOneOf("decision's state", d.State, states...),
		refusal.CheckLength("decision's id", d.Origin, refusal.MaxName),
		refusal.CheckLength("title", d.TaskTitle, refusal.MaxLine),
		refusal.CheckLength("prompt", d.Prompt, refusal.MaxLine),
		refusal.CheckSize("text of the details", d.Details, refusal.MaxBody),
		refusal.CheckSize("exact action", d.Proposed, refusal.MaxResult),
		refusal.CheckSize("edited action", *cmp.Or(d.Edited, new("")), refusal.MaxResult),
		refusal.CheckText("note", d.Note),
		refusal.CheckCount("files of one decision", len(d.Files), maxParts),
		sliceutil.ForEach(d.Files, func(f File) error {
			return cmp.Or(refusal.CheckLength("file's name", f.Name, refusal.MaxLine), refusal.CheckLength("hash", f.SHA256, 64))
		}),
		refusal.CheckCount("approvals of one decision", len(d.Approvals), maxParts),
	)
}

// Import stores a decision from a file. It is marked as imported, and unless it is blanked gets the hash of
// the text that it has. Of its people, only the IDs are read. The caller calls [StampChanges].
func Import(tx *store.Tx, projectID store.RowID, d Decision) (err error) {
	var blankedAt store.Instant
	switch {
	case d.IsBlanked():
		blankedAt = store.InstantOf(d.BlankedAt)
	case d.TaskDeleted():
		d.SHA256 = d.hash()
	default:
		d.Text, err = questionText(tx, d.QuestionID, d.Note)
		if err != nil {
			return err
		}
		d.SHA256 = d.hash()
	}
	d.id, err = tx.QueryID(`INSERT INTO decisions (public_id, origin, project_id, question_id, kind, state, permission, imported,
			asked_by, asked_at, ended_by, ended_at, task_key, task_title, sha256, approvals_needed, blanked_by, blanked_at, note)
		VALUES ($1, $2, $3, $4, $5, $6, $7, TRUE, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18) RETURNING id`,
		d.ID, d.Origin, projectID, d.QuestionID, d.Kind, d.State, d.Permission, d.AskedBy.ID, store.InstantOf(d.AskedAt),
		d.DecidedBy.ID, store.InstantOf(d.EndedAt), d.Task, d.TaskTitle, d.SHA256, d.ApprovalsNeeded, d.BlankedBy.ID, blankedAt, d.Note)
	if err != nil {
		return err
	}
	if err := d.storeApprovals(tx, d.id); err != nil {
		return err
	}
	if d.hasOwnText() {
		if err := d.storeText(tx, d.Text); err != nil {
			return err
		}
	}
	if !d.TaskDeleted() {
		return nil
	}
	return tx.Exec(`INSERT INTO question_changes (project_id, decision_id, kind, state, changed_at) VALUES ($1, $2, $3, $4, 0)`,
		projectID, d.id, d.Kind, d.State)
}

// Rejoin gives a deleted task's decision its question back, when an import restores that with the same id and text.
// The decision stays as it was recorded.
func Rejoin(tx *store.Tx, d Decision, questionID store.RowID, taskKey string) error {
	if err := tx.Exec(`DELETE FROM question_changes WHERE decision_id = $1`, d.id); err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE decisions SET question_id = $2, task_key = $3 WHERE id = $1`, d.id, questionID, taskKey); err != nil {
		return err
	}
	if d.IsBlanked() {
		return nil
	}
	return d.storeText(tx, Text{Note: d.Note})
}
