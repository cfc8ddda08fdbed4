package store

import "docket/board/internal/refusal"

// ProjectState says whether a project is in use.
type ProjectState string

// The states of a project. Nobody sees one that is deleting or deleted.
const (
	ProjectActive ProjectState = "active"
	// ProjectArchived can be read, and not changed.
	ProjectArchived ProjectState = "archived"
	// ProjectDeleting has rows that are still to be erased.
	ProjectDeleting ProjectState = "deleting"
	// ProjectDeleted is an empty row that holds a deleted project's decisions.
	ProjectDeleted ProjectState = "deleted"
)

// SQL conditions on a project p.
const (
	ProjectExists   = `p.state IN ('active', 'archived')`
	ProjectIsActive = `p.state = 'active'`
)

// DeletedKeyMark starts the suffix that frees a deleted project's key. No key that people choose has it.
const DeletedKeyMark = "~"

// ErrArchived matches the refusal of anything that an archived project cannot do.
var ErrArchived = refusal.Conflict.Errorf("The project is archived.")

// IsActive reports whether the project is neither archived nor deleted.
func (p *ProjectRow) IsActive() bool { return p.State == ProjectActive }

// IsDeleted reports whether the project's deletion has begun.
func (p *ProjectRow) IsDeleted() bool { return p.State == ProjectDeleting || p.State == ProjectDeleted }

// MustBeActive refuses a project that is archived. The caller must be known to see it.
func (p *ProjectRow) MustBeActive() error {
	if p.IsActive() {
		return nil
	}
	return refusal.Conflict.Errorf("The project %s is archived, so nothing in it can change. An admin can bring it back in its settings.", p.Key).
		Matching(ErrArchived)
}

// GuardArchived is what makes an archived project read-only. It refuses an operation that was opened as a write, and is called
// wherever one looks up the project, task, comment or question that it names. [Tx.AppendEvent] also refuses, which covers an
// operation that reaches the project in another way. So an operation needs no check of its own.
func (tx *Tx) GuardArchived(p *ProjectRow) error {
	if !tx.guard.lookups {
		return nil
	}
	return p.MustBeActive()
}

// archiveGuard says what a transaction is refused in an archived project. Work that no actor asked for is refused nothing.
type archiveGuard struct{ lookups, events bool }

func (tx *Tx) guardEvent(p *ProjectRow, kind EventKind) error {
	// Reading an answer or a message leaves a receipt, and reading goes on.
	if !tx.guard.events || kind == EventCollected || kind == EventSeen {
		return nil
	}
	return p.MustBeActive()
}

// AllowArchived lets the rest of an operation change archived projects. It is for what must not wait until a project is brought
// back, such as taking away somebody's access.
func (tx *Tx) AllowArchived() { tx.guard = archiveGuard{} }

// DespiteArchive is [Tx.AllowArchived] for one step.
func (tx *Tx) DespiteArchive(step func() error) error {
	defer func(g archiveGuard) { tx.guard = g }(tx.guard)
	tx.AllowArchived()
	return step()
}
