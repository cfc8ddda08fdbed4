package board

import (
	"context"
	"strings"
	"time"

	"docket/board/internal/sqldb"
)

// Project is one board.
type Project struct {
	Key  string
	Name string
	// Instructions are the team's words to its assistants.
	Instructions string
	// Private keeps the project to its members and the admins.
	Private bool
	// NeedsReview sends whatever an assistant completes to review.
	NeedsReview bool
	// Lease is a claim's period, unless the claimer asks for another.
	Lease time.Duration
	// Columns are in the order shown: the project's own, then the four fixed ones.
	Columns []Column
}

type project struct {
	id           rowID
	key, name    string
	instructions string
	private      bool
	needsReview  bool
	lease        time.Duration
	lastEvent    int64
	lastNumber   int64
	columns      []*column
}

// project loads a project and, in a write, locks it first. That one lock makes keys, cycle checks
// and the order of events safe on any database.
func (tx *tx) project(id rowID) (*project, error) {
	if p, ok := tx.projects[id]; ok {
		return p, nil
	}
	if tx.writing {
		if err := tx.Lock(int64(id)); err != nil {
			return nil, err
		}
	}
	p, err := sqldb.One(tx.Tx, scanProject,
		`SELECT id, key, name, instructions, private, needs_review, lease_ms, last_event, last_number FROM projects WHERE id = $1`, id)
	if err != nil {
		return nil, err
	}
	if err := tx.loadColumns(&p); err != nil {
		return nil, err
	}
	tx.projects[id] = &p
	return &p, nil
}

func scanProject(r sqldb.Row) (p project, err error) {
	var leaseMS int64
	err = r.Scan(&p.id, &p.key, &p.name, &p.instructions, &p.private, &p.needsReview, &leaseMS, &p.lastEvent, &p.lastNumber)
	p.lease = milliseconds(leaseMS)
	return p, err
}

// findProject reads a key in any case. Without one it gives the only project that the caller sees.
func (tx *tx) findProject(key string) (*project, error) {
	if key == "" {
		return tx.onlyProject()
	}
	missing := refuse(NotFound, "There is no project %s.", quote(key))
	id, err := tx.id(`SELECT id FROM projects WHERE key = $1`, strings.ToUpper(nameKey(key)))
	if id == 0 {
		return nil, firstError(err, missing)
	}
	p, err := tx.project(id)
	if err != nil {
		return nil, err
	}
	if ok, err := tx.seesProject(p); !ok {
		return nil, firstError(err, missing)
	}
	return p, nil
}

func (tx *tx) onlyProject() (*project, error) {
	all, err := tx.findProjects("")
	switch {
	case err != nil:
		return nil, err
	case len(all) == 1:
		return all[0], nil
	case len(all) == 0:
		return nil, refuse(NotFound, "There is no project yet. An admin can add one.")
	}
	var keys []string
	for _, p := range all {
		keys = append(keys, p.key)
	}
	return nil, refuse(Invalid, "Say which project: %s.", join(keys))
}

// findProjects gives the named project, or without a key every one that the caller sees.
func (tx *tx) findProjects(key string) ([]*project, error) {
	if key != "" {
		p, err := tx.findProject(key)
		return []*project{p}, err
	}
	ids, err := tx.visibleProjectIDs()
	if err != nil {
		return nil, err
	}
	return each(ids, tx.project)
}

func idsOf(projects []*project) []rowID {
	ids := make([]rowID, len(projects))
	for i, p := range projects {
		ids[i] = p.id
	}
	return ids
}

func (tx *tx) showProject(p *project) (Project, error) {
	columns, err := tx.showColumns(p)
	return Project{
		Key: p.key, Name: p.name, Instructions: p.instructions, Private: p.private,
		NeedsReview: p.needsReview, Lease: p.lease, Columns: columns,
	}, err
}

// Projects lists the projects that the actor sees, oldest first.
func (b *Board) Projects(ctx context.Context, a Actor) ([]Project, error) {
	return read(ctx, b, a, func(tx *tx) ([]Project, error) {
		all, err := tx.findProjects("")
		if err != nil {
			return nil, err
		}
		return each(all, tx.showProject)
	})
}

// People lists the people and assistants who can be given work in a project.
func (b *Board) People(ctx context.Context, a Actor, project string) ([]Who, error) {
	return read(ctx, b, a, func(tx *tx) ([]Who, error) {
		p, err := tx.findProject(project)
		if err != nil {
			return nil, err
		}
		return tx.people(p.id)
	})
}

func (tx *tx) people(projectIDs ...rowID) ([]Who, error) {
	w := inProjects(projectIDs...)
	w.And(isActive)
	return sqldb.All(tx.Tx, scanWho, whoQuery+w.String()+`ORDER BY o.id, a.id`, w.Args...)
}
