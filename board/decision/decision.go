// Package decision keeps the audit record: every approval and review that has ended, even after its task is deleted.
//
// Package board calls [Record] in the transaction that ends a question, and [KeepOfTree] before it deletes tasks. A text is
// stored once: in the question while that exists, and here afterwards. An admin can [Blank] it, which leaves who, when and its hash.
//
// The package also lists questions of every kind by when they last changed (changes.go), since that list must hold the
// decisions of deleted tasks too.
package decision

import (
	"context"
	"time"

	"docket/board/approval"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Kind is the kind of a question, as package board names it.
type Kind string

// The kinds of question that are decisions.
const (
	Approval Kind = "approval"
	Review   Kind = "review"
)

// State is the state of a question, as package board names it.
type State string

// The ways in which a question ends.
const (
	Accepted  State = "accepted"
	Declined  State = "declined"
	Expired   State = "expired"
	Withdrawn State = "withdrawn"
)

var (
	kinds  = []Kind{Approval, Review}
	states = []State{Accepted, Declined, Expired, Withdrawn}
)

// Decision is an approval or a review that has ended.
type Decision struct {
	// ID is its question's.
	ID string
	// Origin is the id that it had where it was made. It differs from ID if an import had to give it another.
	Origin string
	// Project is the project's key, or for a deleted one such as "WEB (deleted)", since another project may have the key by now.
	Project        string
	ProjectDeleted bool
	// Task is the task's key, and TaskTitle its title when the question ended.
	Task, TaskTitle string
	Kind            Kind
	State           State
	// Permission marks a permission prompt, which no policy governs.
	Permission bool
	// Imported is set if a file says that it happened. It did not happen on this board.
	Imported bool
	// AskedBy is nil for the board itself, and DecidedBy for a question that expired or was withdrawn.
	AskedBy, DecidedBy *store.Who
	AskedAt, EndedAt   time.Time
	Agreement
	// Text has only the hashes of its files once it is blanked.
	Text
	// SHA256 is the hash of the text. Blanking leaves it as it was.
	SHA256 string
	// BlankedAt is zero unless it was blanked. BlankedBy is nil if the command line did that.
	BlankedAt time.Time
	BlankedBy *store.Who

	// QuestionID is its question's row, or zero if the task was deleted.
	QuestionID    store.RowID
	id, projectID store.RowID
}

// Agreement is who agreed to a question under a policy.
type Agreement struct {
	// ApprovalsNeeded is zero if no policy governed it.
	ApprovalsNeeded int
	// Approvals are those that counted, oldest first. Their notes are in [Text.Note].
	Approvals []approval.Approval
	// Passkey is set if it was accepted, and every approval was confirmed with a passkey.
	Passkey bool
}

// IsBlanked reports whether an admin has blanked its text.
func (d Decision) IsBlanked() bool { return !d.BlankedAt.IsZero() }

// TaskDeleted reports whether it has outlived its task.
func (d Decision) TaskDeleted() bool { return d.QuestionID == 0 || d.ProjectDeleted }

// AllApprovals is Approvals, or where no policy governed the question, the one approval that accepted it. Those of an imported
// decision have no passkey marks, since a file cannot prove them.
func (d Decision) AllApprovals() (all []approval.Approval) {
	if len(d.Approvals) == 0 && d.State == Accepted && d.DecidedBy != nil {
		return []approval.Approval{{By: *d.DecidedBy, At: d.EndedAt}}
	}
	for _, a := range d.Approvals {
		a.Passkey = a.Passkey && !d.Imported
		all = append(all, a)
	}
	return all
}

// Service reads decisions.
type Service struct{ store *store.Store }

// New returns the service for a store.
func New(s *store.Store) *Service { return &Service{s} }

// Get returns one decision, by its question's id.
func (svc *Service) Get(ctx context.Context, a store.Actor, id string) (Decision, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (Decision, error) { return Find(tx, id) })
}

// Find finds a decision that the caller sees. In a write it locks the decision's project.
func Find(tx *store.Tx, publicID string) (Decision, error) {
	w, err := inScope(tx, "", "d")
	if err != nil {
		return Decision{}, err
	}
	w.And(`d.public_id = ?`, textutil.NameKey(publicID))
	id, err := tx.QueryID(`SELECT d.id FROM decisions d`+w.String(), w.Args...)
	if err != nil {
		return Decision{}, err
	}
	if id == 0 {
		return Decision{}, refusal.NotFound.Errorf("There is no decision %s.", textutil.Quote(publicID))
	}
	return load(tx, id)
}

// OfQuestion returns a question's decision, or nil if it has none. It makes no access check.
func OfQuestion(tx *store.Tx, questionID store.RowID) (*Decision, error) {
	return first(tx, `SELECT id FROM decisions WHERE question_id = $1`, questionID)
}

// first loads the decision whose row a query finds, or returns nil.
func first(tx *store.Tx, query string, args ...any) (*Decision, error) {
	id, err := tx.QueryID(query, args...)
	if err != nil || id == 0 {
		return nil, err
	}
	d, err := load(tx, id)
	return &d, err
}

// inScope starts a condition that keeps to what the caller sees, in one project or for "" in all. table is the alias of one that has
// a project_id and a question_id. A deleted task is beneath no other, so a task's token does not see its decisions.
func inScope(tx *store.Tx, project, table string) (*sqldb.Where, error) {
	projects, err := projectsInScope(tx, project)
	if err != nil {
		return nil, err
	}
	w := new(sqldb.Where)
	if tx.Me.TaskID == 0 {
		sqldb.In(w, table+".project_id", projects)
		return w, nil
	}
	sqldb.In(w, tx.Unindexed(table+".project_id"), projects)
	w.And(table+`.question_id IN (SELECT q.id FROM lineage l CROSS JOIN questions q WHERE l.ancestor_id = ? AND q.task_id = l.task_id)`, tx.Me.TaskID)
	return w, nil
}

func projectsInScope(tx *store.Tx, key string) ([]store.RowID, error) {
	if key == "" || key == DeletedProjects {
		deleted, err := deletedProjects(tx)
		if err != nil || key == DeletedProjects {
			return deleted, err
		}
		visible, err := tx.VisibleProjectIDs()
		return append(visible, deleted...), err
	}
	p, err := tx.FindProject(key)
	if err != nil {
		return nil, err
	}
	return []store.RowID{p.ID}, nil
}

// DeletedProjects stands for a key in a [Filter], to list the decisions of all deleted projects.
const DeletedProjects = "(deleted)"

// deletedProjects lists the deleted projects whose decisions the caller sees. Only admins do, and not their assistants.
func deletedProjects(tx *store.Tx) ([]store.RowID, error) {
	if tx.Me.IsAssistant() || tx.Me.Role != store.Admin || tx.Me.ProjectID != 0 {
		return nil, nil
	}
	return tx.QueryIDs(`SELECT p.id FROM projects p WHERE NOT ` + store.ProjectExists)
}

// load reads a decision with its whole text.
func load(tx *store.Tx, id store.RowID) (Decision, error) {
	d, err := loadWithoutText(tx, id)
	if err != nil {
		return d, err
	}
	d.Text, err = d.readText(tx)
	if d.SHA256 == "" { // it is older than the table
		d.SHA256 = d.hash()
	}
	return d, err
}

func loadWithoutText(tx *store.Tx, id store.RowID) (Decision, error) {
	d := Decision{id: id}
	var askedBy, decidedBy, blankedBy store.RowID
	err := tx.Row(`SELECT public_id, origin, project_id, question_id, task_key, task_title, kind, state, permission, imported,
			asked_by, asked_at, ended_by, ended_at, approvals_needed, passkey, sha256, blanked_by, blanked_at FROM decisions WHERE id = $1`, id).Scan(
		&d.ID, &d.Origin, &d.projectID, &d.QuestionID, &d.Task, &d.TaskTitle, &d.Kind, &d.State, &d.Permission, &d.Imported,
		&askedBy, store.ScanTime(&d.AskedAt), &decidedBy, store.ScanTime(&d.EndedAt), &d.ApprovalsNeeded, &d.Passkey, &d.SHA256,
		&blankedBy, store.ScanTime(&d.BlankedAt))
	if err != nil {
		return d, err
	}
	p, err := tx.Project(d.projectID)
	if err != nil {
		return d, err
	}
	whos, err := sliceutil.Map([]store.RowID{askedBy, decidedBy, blankedBy}, tx.Who)
	if err != nil {
		return d, err
	}
	d.Project, d.AskedBy, d.DecidedBy, d.BlankedBy = p.Key, whos[0], whos[1], whos[2]
	if p.IsDeleted() {
		d.Project, d.ProjectDeleted = p.Key+" "+DeletedProjects, true
	}
	d.Approvals, err = approvalsOf(tx, id)
	return d, err
}

func approvalsOf(tx *store.Tx, id store.RowID) ([]approval.Approval, error) {
	all, err := sqldb.All(tx.SQL, func(r sqldb.Row) (a approval.Approval, err error) {
		err = r.Scan(&a.By.ID, store.ScanTime(&a.At), &a.Passkey)
		return a, err
	}, `SELECT person_id, at, passkey FROM decision_approvals WHERE decision_id = $1 ORDER BY position`, id)
	if err != nil {
		return nil, err
	}
	for i, a := range all {
		by, err := tx.Who(a.By.ID)
		if err != nil {
			return nil, err
		}
		all[i].By = *by
	}
	return all, nil
}
