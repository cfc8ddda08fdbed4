package template

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// CheckSteps checks each step as the task that it will become, tidies its texts, and looks up assignees that have no ID.
// Package board has those rules.
type CheckSteps func(*store.Tx, *store.ProjectRow, []Step) error

// Service lists, edits and removes templates.
type Service struct {
	store      *store.Store
	checkSteps CheckSteps
}

// New returns the service of a store.
func New(s *store.Store, check CheckSteps) *Service { return &Service{s, check} }

// List returns a project's templates, by name. A token for one task sees none.
func (s *Service) List(ctx context.Context, a store.Actor, project string) ([]Summary, error) {
	return store.InTxResult(ctx, s.store, a, store.Read|store.OpenToSubmitters, func(tx *store.Tx) ([]Summary, error) {
		p, err := tx.FindProject(project)
		if err != nil {
			return nil, err
		}
		return In(tx, p)
	})
}

// Get returns a template by its name, in any letter case, or its ID.
func (s *Service) Get(ctx context.Context, a store.Actor, project, name string) (Template, error) {
	return store.InTxResult(ctx, s.store, a, store.Read, func(tx *store.Tx) (Template, error) {
		p, err := tx.FindProject(project)
		if err != nil {
			return Template{}, err
		}
		return Find(tx, p, name)
	})
}

// canWork is the SQL condition that the actor a, whose owner is o, can work in the project p. An import's stand-in is not active,
// nor is an assistant whose last token was revoked.
const canWork = store.IsActive + ` AND o.role <> 'viewer' AND ` + store.InProject

// assigneeGone is the SQL condition that the step s, of a template of the project p, has an assignee who cannot work there.
const assigneeGone = `(s.assignee_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM actors a JOIN actors o ON o.id = COALESCE(a.owner_id, a.id)
	WHERE a.id = s.assignee_id AND ` + canWork + `))`

// In lists the templates that the caller sees in a project, by name.
func In(tx *store.Tx, p *store.ProjectRow) ([]Summary, error) {
	if tx.Me.TaskID != 0 {
		return nil, nil
	}
	all, err := summaries(tx, `t.project_id = $1`, p.ID)
	if tx.Me.SubmitOnly {
		for i := range all {
			all[i].UpdatedBy = nil
		}
	}
	return all, err
}

// Signature is what a caller must know to start a template.
type Signature struct {
	Name   string
	Inputs []string
}

// Signatures is like [In], and reads no steps, since an overview asks for it in every project.
func Signatures(tx *store.Tx, p *store.ProjectRow) ([]Signature, error) {
	if tx.Me.TaskID != 0 {
		return nil, nil
	}
	return sqldb.All(tx.SQL, func(r sqldb.Row) (u Signature, err error) {
		err = r.Scan(&u.Name, store.JSON(&u.Inputs))
		return u, err
	}, `SELECT name, inputs FROM templates WHERE project_id = $1 ORDER BY name_key`, p.ID)
}

func summaries(tx *store.Tx, condition string, id store.RowID) ([]Summary, error) {
	var editors []store.RowID
	all, err := sqldb.All(tx.SQL, func(r sqldb.Row) (t Summary, _ error) {
		var by store.RowID
		err := r.Scan(&t.RowID, &t.ID, &t.Project, &t.Name, &t.Version, &t.Title, store.JSON(&t.Inputs), &by, store.ScanTime(&t.UpdatedAt),
			&t.Tasks, &t.AssigneeGone)
		editors = append(editors, by)
		return t, err
	}, `SELECT t.id, t.public_id, p.key, t.name, t.version, t.title, t.inputs, t.updated_by, t.updated_at,
			(SELECT count(*) FROM template_steps s WHERE s.template_id = t.id),
			EXISTS (SELECT 1 FROM template_steps s WHERE s.template_id = t.id AND `+assigneeGone+`)
		FROM templates t JOIN projects p ON p.id = t.project_id WHERE `+condition+` ORDER BY t.name_key`, id)
	if err != nil {
		return nil, err
	}
	for i := range all {
		all[i].UpdatedBy, err = tx.Who(editors[i])
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Find finds a template that the caller sees, by its name or ID. The refusal lists those that there are.
func Find(tx *store.Tx, p *store.ProjectRow, name string) (Template, error) {
	if tx.Me.TaskID != 0 {
		return Template{}, refusal.NotFound.Errorf("There is no template %s here: a token for one task sees none.", textutil.Quote(name))
	}
	id, err := tx.QueryID(`SELECT id FROM templates WHERE project_id = $1 AND (name_key = $2 OR public_id = $2) ORDER BY public_id = $2 DESC LIMIT 1`,
		p.ID, textutil.NameKey(name))
	if err != nil {
		return Template{}, err
	}
	if id != 0 {
		return Load(tx, id)
	}
	names, err := sqldb.Values[string](tx.SQL, `SELECT name FROM templates WHERE project_id = $1 ORDER BY name_key`, p.ID)
	if err != nil {
		return Template{}, err
	}
	if len(names) == 0 {
		return Template{}, refusal.NotFound.Errorf("%s has no template %s, nor any other. A person can save a task as one.", p.Key, textutil.Quote(name))
	}
	return Template{}, refusal.NotFound.Errorf("%s has no template %s. Its templates are: %s.", p.Key, textutil.Quote(name), textutil.QuoteAll(names))
}

// Load reads a template with no access check.
func Load(tx *store.Tx, id store.RowID) (t Template, _ error) {
	found, err := summaries(tx, `t.id = $1`, id)
	if err != nil {
		return t, err
	}
	if len(found) == 0 {
		return t, refusal.NotFound.Errorf("The template has been removed.")
	}
	t.Summary = found[0]
	var assignees []store.RowID
	t.Steps, err = sqldb.All(tx.SQL, func(r sqldb.Row) (s Step, _ error) {
		var assignee store.RowID
		err := r.Scan(store.JSON(&s), &assignee, &s.AssigneeGone)
		assignees = append(assignees, assignee)
		return s, err
	}, `SELECT s.step, s.assignee_id, `+assigneeGone+` FROM template_steps s JOIN templates t ON t.id = s.template_id
		JOIN projects p ON p.id = t.project_id WHERE s.template_id = $1 ORDER BY s.position`, id)
	if err != nil {
		return t, err
	}
	for i := range t.Steps {
		t.Steps[i].Assignee, err = tx.Who(assignees[i])
		if err != nil {
			return t, err
		}
	}
	return t, nil
}

// MustBeVersion refuses a template that has been edited since the caller saw it. Zero stands for any version.
func (t Template) MustBeVersion(version int) error {
	if version != 0 && version != t.Version {
		return refusal.Conflict.Errorf("Somebody has edited the template %s meanwhile, and it is now at version %d. Look at it again.",
			textutil.Quote(t.Name), t.Version)
	}
	return nil
}

// MustHaveAssignees refuses a template that has a step whose assignee has gone.
func (t Template) MustHaveAssignees() error {
	for _, s := range t.Steps {
		if s.AssigneeGone {
			return refusal.Conflict.Errorf("The template %s assigns %s to %s, who can no longer work in %s. A person must edit the template to assign it to somebody else.",
				textutil.Quote(t.Name), textutil.Quote(s.Title), s.Assignee.Name, t.Project)
		}
	}
	return nil
}
