package store

import (
	"strconv"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/textutil"
	"docket/board/policy"
	"docket/board/usage"
	"docket/board/zone"
)

// InProject is the SQL condition that the person o can see the project p: it is not private, or they are an admin or a member.
// Nobody sees a deleted one.
const InProject = `(` + ProjectExists + ` AND (NOT p.private OR o.role = 'admin'
	OR EXISTS (SELECT 1 FROM members m WHERE m.project_id = p.id AND m.person_id = o.id)))`

// ProjectRow is a project as it is stored, without its columns.
type ProjectRow struct {
	ID           RowID
	Key, Name    string
	State        ProjectState
	ArchivedAt   Instant
	Instructions string
	Private      bool
	NeedsReview  bool
	Lease        time.Duration
	TimeZone     zone.Name
	Budget       usage.USD // for a month, or zero
	Policy       policy.Policy
	LastEvent    int64 // the number of its latest event
	LastNumber   int64 // the number in its latest task's key
}

// Project loads a project with no access check. In a write it locks the project first, and that one lock makes
// task numbers, cycle checks and the order of events safe on either database.
func (tx *Tx) Project(id RowID) (*ProjectRow, error) {
	if p, ok := tx.projects[id]; ok {
		return p, nil
	}
	if tx.Writing {
		if err := tx.Lock(int64(id)); err != nil {
			return nil, err
		}
	}
	p, err := tx.readProject(id)
	if err != nil {
		return nil, err
	}
	tx.projects[id] = &p
	return &p, nil
}

// ProjectAhead rehearses [Tx.Project] without its lock. See [sqldb.Tx.Ahead].
func (tx *Tx) ProjectAhead(id RowID) {
	if tx.projects[id] == nil {
		_, _ = tx.readProject(id)
	}
}

func (tx *Tx) readProject(id RowID) (ProjectRow, error) {
	return sqldb.One(tx.SQL, scanProject,
		`SELECT id, key, name, instructions, private, needs_review, lease_ms, time_zone, budget, last_event, last_number,
			approvals_needed, approvals_not_own, approvals_need_passkey, state, archived_at FROM projects WHERE id = $1`, id)
}

func scanProject(r sqldb.Row) (p ProjectRow, err error) {
	var leaseMS int64
	err = r.Scan(&p.ID, &p.Key, &p.Name, &p.Instructions, &p.Private, &p.NeedsReview, &leaseMS, &p.TimeZone, &p.Budget, &p.LastEvent, &p.LastNumber,
		&p.Policy.Needed, &p.Policy.NotOwn, &p.Policy.Passkey, &p.State, &p.ArchivedAt)
	p.Key, _, _ = strings.Cut(p.Key, DeletedKeyMark)
	p.Lease = Milliseconds(leaseMS)
	return p, err
}

// FindProject finds a project that the caller sees, by its key in any letter case. Without a key it returns the only one.
func (tx *Tx) FindProject(key string) (*ProjectRow, error) {
	if key == "" {
		return tx.onlyProject()
	}
	missing := refusal.NotFound.Errorf("There is no project %s.", textutil.Quote(key))
	id, err := tx.QueryID(`SELECT id FROM projects WHERE key = $1`, strings.ToUpper(textutil.NameKey(key)))
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return nil, missing
	}
	p, err := tx.Project(id)
	if err != nil {
		return nil, err
	}
	seen, err := tx.SeesProject(p)
	if err != nil {
		return nil, err
	}
	if !seen {
		return nil, missing
	}
	return p, tx.GuardArchived(p)
}

func (tx *Tx) onlyProject() (*ProjectRow, error) {
	ids, err := tx.CurrentProjectIDs()
	if err != nil {
		return nil, err
	}
	all, err := sliceutil.Map(ids, tx.Project)
	switch {
	case err != nil:
		return nil, err
	case len(all) == 1:
		return all[0], tx.GuardArchived(all[0])
	case len(all) == 0:
		return nil, refusal.NotFound.Errorf("There is no project yet. An admin can add one.")
	}
	var keys []string
	for _, p := range all {
		keys = append(keys, p.Key)
	}
	return nil, refusal.Invalid.Errorf("Say which project: %s.", textutil.Join(keys))
}

// FindProjectAsAdmin is [Tx.FindProject] for a change of settings. It looks for the project before it checks the role,
// so that an outsider is not told that the project exists.
func (tx *Tx) FindProjectAsAdmin(key string) (*ProjectRow, error) {
	p, err := tx.FindProject(key)
	if err != nil {
		return nil, err
	}
	return p, tx.Me.MustBeAdmin("change a project's settings")
}

// Narrow confines the caller to a project or a task for the rest of the transaction. It refuses one that the caller cannot
// see.
func (tx *Tx) Narrow(s Scope) error {
	if s.Project != "" {
		p, err := tx.FindProject(s.Project)
		if err != nil {
			return err
		}
		tx.Me.ProjectID = p.ID
	}
	if s.Task != "" {
		taskID, projectID, err := tx.Hooks.FindTask(s.Task)
		if err != nil {
			return err
		}
		tx.Me.ProjectID, tx.Me.TaskID = projectID, taskID
	}
	return nil
}

// IsInProject reports whether a person can see a project, by the rule in [InProject].
func (tx *Tx) IsInProject(p *ProjectRow, personID RowID) (bool, error) {
	if !p.Private {
		return !p.IsDeleted(), nil
	}
	return tx.Exists(`SELECT 1 FROM projects p, actors o WHERE p.id = $1 AND o.id = $2 AND `+InProject, p.ID, personID)
}

// SeesProject reports whether the caller can see a project. A token's scope counts as well as its owner's access.
func (tx *Tx) SeesProject(p *ProjectRow) (bool, error) {
	if p.IsDeleted() || tx.Me.Kind == AnonymousActor || tx.Me.ProjectID != 0 && tx.Me.ProjectID != p.ID {
		return false, nil
	}
	if tx.Me.Kind == OperatorActor {
		return true, nil
	}
	return tx.IsInProject(p, tx.Me.PersonID)
}

// VisibleProjectIDs lists the projects that the caller can see, oldest first. It includes archived ones.
func (tx *Tx) VisibleProjectIDs() ([]RowID, error) { return tx.projectIDs(ProjectExists) }

// CurrentProjectIDs is [Tx.VisibleProjectIDs] for a call that names no project, and so leaves out the archived ones. A caller that
// is limited to one project has named it.
func (tx *Tx) CurrentProjectIDs() ([]RowID, error) {
	if tx.Me.ProjectID != 0 {
		return tx.VisibleProjectIDs()
	}
	return tx.projectIDs(ProjectIsActive)
}

func (tx *Tx) projectIDs(state string) ([]RowID, error) {
	if tx.Me.Kind == OperatorActor {
		return tx.QueryIDs(`SELECT p.id FROM projects p WHERE ` + state + ` ORDER BY p.id`)
	}
	var w sqldb.Where
	w.And(state)
	w.And(`o.id = ?`, tx.Me.PersonID)
	w.And(InProject)
	if tx.Me.ProjectID != 0 {
		w.And(`p.id = ?`, tx.Me.ProjectID)
	}
	return tx.QueryIDs(`SELECT p.id FROM projects p, actors o`+w.String()+`ORDER BY p.id`, w.Args...)
}

// TaskKey returns the key by which people know a task, such as WEB-12.
func TaskKey(project string, number int64) string {
	return project + "-" + strconv.FormatInt(number, 10)
}
