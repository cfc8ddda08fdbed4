package board

import (
	"context"
	"slices"
	"time"

	"docket/board/approval"
	"docket/board/internal/ledger"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/usage"
	"docket/board/zone"
)

// Project is one board.
type Project struct {
	Key  string
	Name string
	// ArchivedAt is zero unless the project is archived.
	ArchivedAt time.Time
	// Instructions are the team's words to its assistants.
	Instructions string
	// Private keeps the project to its members and the admins.
	Private bool
	// NeedsReview sends whatever an assistant completes to review.
	NeedsReview bool
	// Lease is a claim's period, unless the claimer asks for another.
	Lease time.Duration
	// TimeZone gives the days of assistants, imports, insights and what is stuck. Pages show each person their own.
	TimeZone zone.Name
	// Budget is zero if the project has none, and for a token that reaches only one task, since it sums up the others too.
	Budget usage.Budget
	// Policy says who decides its approvals and reviews.
	Policy approval.Policy
	// Columns are in the order shown: the project's own, then the four fixed ones.
	Columns []Column
}

// project is a project's row with its columns.
type project struct {
	*store.ProjectRow
	columns []*column
}

// IsArchived reports whether the project is archived, and so read-only.
func (p Project) IsArchived() bool { return !p.ArchivedAt.IsZero() }

// Projects lists the projects that the actor sees, oldest first. It leaves out an archived one, unless the actor is limited to it.
func (b *Board) Projects(ctx context.Context, a Actor) ([]Project, error) {
	return b.listProjects(ctx, a, (*tx).findProjects)
}

// AllProjects is [Board.Projects] with the archived ones.
func (b *Board) AllProjects(ctx context.Context, a Actor) ([]Project, error) {
	return b.listProjects(ctx, a, (*tx).findProjectsWithArchived)
}

// ArchivedProjects lists the archived projects that the actor sees, oldest first.
func (b *Board) ArchivedProjects(ctx context.Context, a Actor) ([]Project, error) {
	all, err := b.AllProjects(ctx, a)
	return slices.DeleteFunc(all, func(p Project) bool { return !p.IsArchived() }), err
}

func (b *Board) listProjects(ctx context.Context, a Actor, find func(*tx, string) ([]*project, error)) ([]Project, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) ([]Project, error) {
		all, err := find(tx, "")
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(all, tx.showProject)
	})
}

// project loads a project with no access check. In a write transaction, loading it also locks it.
func (tx *tx) project(id store.RowID) (*project, error) {
	if p, ok := tx.projects[id]; ok {
		return p, nil
	}
	tx.projectAhead(id)
	row, err := tx.Project(id)
	if err != nil {
		return nil, err
	}
	p := &project{ProjectRow: row}
	if err := tx.loadColumns(p); err != nil {
		return nil, err
	}
	tx.projects[id] = p
	return p, nil
}

// findProject finds a project that the caller sees. Without a key it returns the only one.
func (tx *tx) findProject(key string) (*project, error) {
	row, err := tx.FindProject(key)
	if err != nil {
		return nil, err
	}
	return tx.project(row.ID)
}

// findProjects returns the named project, or without a key those of [store.Tx.CurrentProjectIDs].
func (tx *tx) findProjects(key string) ([]*project, error) {
	if key != "" {
		p, err := tx.findProject(key)
		return []*project{p}, err
	}
	ids, err := tx.CurrentProjectIDs()
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(ids, tx.project)
}

// findProjectsWithArchived returns the named project, or without a key every one that the caller sees.
func (tx *tx) findProjectsWithArchived(key string) ([]*project, error) {
	if key != "" {
		return tx.findProjects(key)
	}
	ids, err := tx.VisibleProjectIDs()
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(ids, tx.project)
}

func idsOf(projects []*project) []store.RowID {
	ids := make([]store.RowID, len(projects))
	for i, p := range projects {
		ids[i] = p.ID
	}
	return ids
}

// zonesOf groups projects by the zone in which the caller counts their days: a person's own, and for anybody else each
// project's. It returns at least one zone.
func (tx *tx) zonesOf(projects []*project) map[zone.Name][]store.RowID {
	if tx.Me.Kind == store.PersonActor || len(projects) == 0 {
		return map[zone.Name][]store.RowID{tx.Me.TimeZone: idsOf(projects)}
	}
	zones := map[zone.Name][]store.RowID{}
	for _, p := range projects {
		zones[p.TimeZone] = append(zones[p.TimeZone], p.ID)
	}
	return zones
}

func (tx *tx) showProject(p *project) (Project, error) {
	if tx.Me.SubmitOnly {
		return Project{Key: p.Key, Name: p.Name, ArchivedAt: p.ArchivedAt.Time(), Lease: p.Lease, TimeZone: p.TimeZone}, nil
	}
	columns, err := tx.showColumns(p)
	if err != nil {
		return Project{}, err
	}
	shown := Project{
		Key: p.Key, Name: p.Name, ArchivedAt: p.ArchivedAt.Time(), Instructions: p.Instructions, Private: p.Private,
		NeedsReview: p.NeedsReview, Lease: p.Lease, TimeZone: p.TimeZone, Columns: columns,
	}
	shown.Policy, err = approval.PolicyOf(tx.Tx, p.ProjectRow)
	if err != nil {
		return Project{}, err
	}
	if tx.Me.TaskID == 0 {
		shown.Budget, err = ledger.BudgetOf(tx.Tx, p.ProjectRow)
	}
	return shown, err
}
