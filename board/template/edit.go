package template

import (
	"context"
	"reflect"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/schedule"
)

// propTemplate is the field of the events about templates. Before and After hold the name, and one is empty for a template that
// was added or removed.
const propTemplate store.Property = "template"

// Change is an edit of a template.
type Change struct {
	// Version, unless it is zero, is the one that was edited. The edit is refused if there is a newer one.
	Version int
	Name    string
	// Steps replaces all the steps, unless it is nil.
	Steps []Step
}

// Update edits a template. Only people can. An edit that changes nothing keeps the version.
func (s *Service) Update(ctx context.Context, a store.Actor, project, name string, c Change) (Template, error) {
	return store.InTxResult(ctx, s.store, a, store.Write, func(tx *store.Tx) (Template, error) {
		p, old, err := findToEdit(tx, project, name)
		if err != nil {
			return Template{}, err
		}
		if err := old.MustBeVersion(c.Version); err != nil {
			return Template{}, err
		}
		t := old
		t.Name = c.Name
		if c.Steps != nil {
			t.Steps = c.Steps
		}
		if err := s.check(tx, p, &t); err != nil {
			return Template{}, err
		}
		sameSteps := slices.EqualFunc(t.Steps, old.Steps, sameStep)
		if sameSteps && t.Name == old.Name {
			return old, nil
		}
		err = tx.Exec(`UPDATE templates SET name = $2, name_key = $3, title = $4, inputs = $5, version = version + 1, updated_by = $6, updated_at = $7
			WHERE id = $1`, t.RowID, t.Name, textutil.NameKey(t.Name), t.Title, store.JSON(&t.Inputs), tx.Me.ID, tx.Now)
		if err != nil {
			return Template{}, err
		}
		if !sameSteps {
			if err := replaceSteps(tx, t); err != nil {
				return Template{}, err
			}
			if err := schedule.PauseOthers(tx, t.RowID); err != nil {
				return Template{}, err
			}
		}
		if err := record(tx, p, old.Name, t.Name); err != nil {
			return Template{}, err
		}
		if t, err = Load(tx, t.RowID); err != nil {
			return Template{}, err
		}
		return t, t.refuseNewlyGone(old)
	})
}

// refuseNewlyGone refuses an edit that brings in an assignee who cannot work, such as a viewer, since the template would no longer
// start. Those whom old had already may stay, so that its steps can be mended one at a time.
func (t Template) refuseNewlyGone(old Template) error {
	for i, s := range t.Steps {
		if s.AssigneeGone && !slices.ContainsFunc(old.Steps, func(o Step) bool { return o.AssigneeID() == s.AssigneeID() }) {
			return InStep(i, refusal.Invalid.Errorf("%s cannot work in %s, so the template would not start. Assign somebody else.", s.Assignee.Name, t.Project))
		}
	}
	return nil
}

func sameStep(a, b Step) bool {
	stored := func(s Step) Step {
		s.Assignee, s.AssigneeGone = &store.Who{ID: s.AssigneeID()}, false
		s.BlockedBy, s.Labels, s.Checklist = append([]int{}, s.BlockedBy...), append([]string{}, s.Labels...), append([]string{}, s.Checklist...)
		return s
	}
	return reflect.DeepEqual(stored(a), stored(b))
}

func replaceSteps(tx *store.Tx, t Template) error {
	if err := tx.Exec(`DELETE FROM template_steps WHERE template_id = $1`, t.RowID); err != nil {
		return err
	}
	return insertSteps(tx, t)
}

// Remove deletes a template with its schedules. The tasks that it started stay. Only people can.
func (s *Service) Remove(ctx context.Context, a store.Actor, project, name string) error {
	return s.store.InTx(ctx, a, store.Write, func(tx *store.Tx) error {
		p, t, err := findToEdit(tx, project, name)
		if err != nil {
			return err
		}
		if err := schedule.RemoveAll(tx, t.RowID); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM templates WHERE id = $1`, t.RowID); err != nil {
			return err
		}
		return record(tx, p, t.Name, "")
	})
}

func findToEdit(tx *store.Tx, project, name string) (*store.ProjectRow, Template, error) {
	p, err := tx.FindProject(project)
	if err != nil {
		return nil, Template{}, err
	}
	t, err := Find(tx, p, name)
	if err != nil {
		return nil, t, err
	}
	return p, t, tx.Me.MustBePerson("change a template")
}

// Add stores a new template for the caller, who must be a person, and records the event.
func (s *Service) Add(tx *store.Tx, p *store.ProjectRow, name string, steps []Step) (Template, error) {
	if err := tx.Me.MustBePerson("add a template"); err != nil {
		return Template{}, err
	}
	t, err := s.Insert(tx, p, name, steps)
	if err != nil {
		return t, err
	}
	return t, record(tx, p, "", t.Name)
}

// Insert checks and stores a new template, with no access check and no event.
func (s *Service) Insert(tx *store.Tx, p *store.ProjectRow, name string, steps []Step) (Template, error) {
	t := Template{Summary{Name: name}, steps}
	if err := s.check(tx, p, &t); err != nil {
		return Template{}, err
	}
	others, err := tx.Count(`SELECT count(*) FROM templates WHERE project_id = $1`, p.ID)
	if err != nil {
		return Template{}, err
	}
	if err := refusal.CheckCount("templates in one project", others+1, MaxInProject); err != nil {
		return Template{}, err
	}
	t.RowID, err = tx.QueryID(`INSERT INTO templates (public_id, project_id, name, name_key, version, title, inputs, updated_by, updated_at)
		VALUES ($1, $2, $3, $4, 1, $5, $6, $7, $8) RETURNING id`,
		textutil.NewID(), p.ID, t.Name, textutil.NameKey(t.Name), t.Title, store.JSON(&t.Inputs), tx.Me.ID, tx.Now)
	if err != nil {
		return Template{}, err
	}
	if err := insertSteps(tx, t); err != nil {
		return Template{}, err
	}
	return Load(tx, t.RowID)
}

// Check refuses what [Service.Insert] would refuse of a name and steps. It writes nothing.
func (s *Service) Check(tx *store.Tx, p *store.ProjectRow, name string, steps []Step) error {
	return s.check(tx, p, &Template{Summary{Name: name}, steps})
}

// check refuses a template that cannot be stored. It tidies the name and a copy of the steps, and works out the title and inputs.
func (s *Service) check(tx *store.Tx, p *store.ProjectRow, t *Template) error {
	if err := refusal.CheckLine("template's name", &t.Name, refusal.MaxName); err != nil {
		return err
	}
	taken, err := tx.Exists(`SELECT 1 FROM templates WHERE project_id = $1 AND name_key = $2 AND id <> $3`, p.ID, textutil.NameKey(t.Name), int64(t.RowID))
	if err != nil {
		return err
	}
	if taken {
		return refusal.Conflict.Errorf("%s already has a template %s. Choose another name, or remove that one first.", p.Key, textutil.Quote(t.Name))
	}
	if err := checkShape(t.Steps); err != nil {
		return err
	}
	t.Steps = slices.Clone(t.Steps)
	t.Steps[0].Parent = 0
	for i, step := range t.Steps {
		t.Steps[i].BlockedBy = sliceutil.Unique(slices.Sorted(slices.Values(step.BlockedBy)))
	}
	if err := s.checkSteps(tx, p, t.Steps); err != nil {
		return err
	}
	t.Title = t.Steps[0].Title
	t.Inputs, err = inputsOf(t.Steps)
	return err
}

func insertSteps(tx *store.Tx, t Template) error {
	for i, s := range t.Steps {
		err := tx.Exec(`INSERT INTO template_steps (template_id, position, assignee_id, step) VALUES ($1, $2, $3, $4)`,
			t.RowID, i, s.AssigneeID(), store.JSON(&s))
		if err != nil {
			return err
		}
	}
	return nil
}

func record(tx *store.Tx, p *store.ProjectRow, before, after string) error {
	return tx.AppendEvent(p, 0, store.Event{Kind: store.EventConfigured, Field: propTemplate, Before: before, After: after})
}
