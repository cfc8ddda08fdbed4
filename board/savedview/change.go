package savedview

import (
	"cmp"
	"context"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// propView is the field of the events about shared views. Before and After hold the name, and one is empty for a view that
// has become shared or has ceased to be. Personal views have no events.
const propView store.Property = "view"

// NewView is a view to save.
type NewView struct {
	Project, Name string
	Shared        bool
	Settings      Settings
}

// Add saves a view for the caller. A viewer can save only personal ones.
func (s *Service) Add(ctx context.Context, a store.Actor, n NewView) (View, error) {
	return store.InTxResult(ctx, s.store, a, store.WriteOwn, func(tx *store.Tx) (View, error) {
		p, err := tx.FindProject(n.Project)
		if err != nil {
			return View{}, err
		}
		v := View{Link: Link{Name: n.Name, Shared: n.Shared}, Own: true, Rows: Rows{Owner: tx.Me.ID}}
		if err := mayChange(tx.Me, v); err != nil {
			return View{}, err
		}
		if err := s.setSettings(tx, p, &v, n.Settings); err != nil {
			return View{}, err
		}
		id, err := s.Insert(tx, p, v)
		if err != nil {
			return View{}, err
		}
		if v, err = s.load(tx, p, id); err != nil {
			return View{}, err
		}
		return v, record(tx, p, View{}, v)
	})
}

// Insert checks and stores a new view, with no access check and no event.
func (s *Service) Insert(tx *store.Tx, p *store.ProjectRow, v View) (store.RowID, error) {
	if err := s.Check(&v); err != nil {
		return 0, err
	}
	if err := mustFit(tx, p, v); err != nil {
		return 0, err
	}
	return tx.QueryID(`INSERT INTO saved_views (name, name_key, shared, settings, label, label_key, assignee_id, parent_id, public_id, project_id, owner_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING id`, append(v.values(), textutil.NewID(), p.ID, v.Rows.Owner)...)
}

// values returns the columns that a change can alter. The label and the assignee are not repeated in the JSON, where they
// would go out of date.
func (v View) values() []any {
	rest := v.Settings
	rest.Label = ""
	if v.Rows.Assignee != 0 {
		rest.Assignee = ""
	}
	label := v.Settings.Label
	return []any{v.Name, textutil.NameKey(v.Name), v.Shared, store.JSON(&rest), label, textutil.NameKey(label), v.Rows.Assignee, v.Rows.Parent}
}

// Change is an edit of a view. A nil field stays as it is.
type Change struct {
	Name     *string
	Shared   *bool
	Settings *Settings
}

// Update renames a view, shares it or makes it personal, or replaces its settings.
func (s *Service) Update(ctx context.Context, a store.Actor, id string, c Change) (View, error) {
	return store.InTxResult(ctx, s.store, a, store.WriteOwn, func(tx *store.Tx) (View, error) {
		p, old, err := s.find(tx, id)
		if err != nil {
			return View{}, err
		}
		v := old
		v.Name, v.Shared = *cmp.Or(c.Name, &old.Name), *cmp.Or(c.Shared, &old.Shared)
		if err := cmp.Or(mayChange(tx.Me, old), mayChange(tx.Me, v)); err != nil {
			return View{}, err
		}
		if c.Settings != nil {
			if err := s.setSettings(tx, p, &v, *c.Settings); err != nil {
				return View{}, err
			}
		}
		if err := s.Check(&v); err != nil {
			return View{}, err
		}
		if err := mustFit(tx, p, v); err != nil {
			return View{}, err
		}
		err = tx.Exec(`UPDATE saved_views SET name = $1, name_key = $2, shared = $3, settings = $4, label = $5, label_key = $6,
			assignee_id = $7, parent_id = $8 WHERE id = $9`, append(v.values(), v.id)...)
		if err != nil {
			return View{}, err
		}
		if v, err = s.load(tx, p, v.id); err != nil {
			return View{}, err
		}
		return v, record(tx, p, old, v)
	})
}

// Remove deletes a view.
func (s *Service) Remove(ctx context.Context, a store.Actor, id string) error {
	return s.store.InTx(ctx, a, store.WriteOwn, func(tx *store.Tx) error {
		p, v, err := s.find(tx, id)
		if err != nil {
			return err
		}
		if err := mayChange(tx.Me, v); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM saved_views WHERE id = $1`, v.id); err != nil {
			return err
		}
		return record(tx, p, v, View{})
	})
}

// FollowLabel makes a project's views follow a label that was renamed, or merged into another. A view keeps the name of a
// deleted label, and works again if that comes back.
func FollowLabel(tx *store.Tx, projectID store.RowID, from, to string) error {
	if to == "" {
		return nil
	}
	return tx.Exec(`UPDATE saved_views SET label = $3, label_key = $4 WHERE project_id = $1 AND label_key = $2`,
		projectID, textutil.NameKey(from), to, textutil.NameKey(to))
}

// mayChange refuses a caller who may not change a view that is like v, nor make one so.
func mayChange(me store.Caller, v View) error {
	switch {
	case me.Kind != store.PersonActor:
		return refusal.Forbidden.Errorf("Only a person who is signed in can save or change a view.")
	case !v.Shared && !v.Own:
		return refusal.Forbidden.Errorf("Only whoever saved a view can make it personal. You can remove it instead.")
	case v.Shared && me.Role == store.Viewer:
		return refusal.Forbidden.Errorf("Viewers can keep only personal views. An admin can make you a member.")
	case !v.Own && me.Role != store.Admin:
		return refusal.Forbidden.Errorf("Only whoever saved a shared view, or an admin, can change it. You can save a copy of your own.")
	}
	return nil
}

// Check refuses a view's name or settings, whatever its project holds, and tidies them.
func (s *Service) Check(v *View) error {
	set := &v.Settings
	if set.Layout == Board {
		set.Sort, set.Archived = "", false
	} else {
		set.Group = ""
	}
	if set.Unassigned && set.Assignee != "" {
		return refusal.Invalid.Errorf("A view cannot keep both the tasks of an assignee and those that have none.")
	}
	return cmp.Or(
		refusal.CheckLine("view's name", &v.Name, refusal.MaxName),
		refusal.CheckOneOf("layout", set.Layout, Board, List),
		refusal.CheckLength("filter by words", set.Query, refusal.MaxLine),
		refusal.CheckLength("label", set.Label, refusal.MaxName),
		refusal.CheckLength("parent", set.Parent, refusal.MaxName),
		s.rules.Check(*set),
	)
}

// setSettings finds the label, the assignee and the parent that a person's settings name. All must be of the view's own project,
// or a shared view could tell of another.
func (s *Service) setSettings(tx *store.Tx, p *store.ProjectRow, v *View, set Settings) (err error) {
	v.Rows.Assignee, v.Rows.Parent = 0, 0
	switch textutil.NameKey(set.Assignee) {
	case "":
		set.Assignee = ""
	case Me, "owner":
		set.Assignee = Me
	default:
		who, err := s.rules.FindWho(tx, p, set.Assignee)
		if err != nil {
			return err
		}
		v.Rows.Assignee = who.ID
	}
	if asked := set.Label; asked != "" {
		set.Label, err = sqldb.Value[string](tx.SQL, `SELECT name FROM labels WHERE name_key = $1 AND project_id = $2`, textutil.NameKey(asked), p.ID)
		if sqldb.Missing(err) {
			return refusal.NotFound.Errorf("%s has no label %s. Somebody may have just renamed or deleted it.", p.Key, textutil.Quote(asked))
		}
		if err != nil {
			return err
		}
	}
	if set.Parent != "" {
		v.Rows.Parent, set.Parent, err = findParent(tx, p, set.Parent)
	}
	v.Settings = set
	return err
}

// findParent returns the row and the key of one of the project's tasks.
func findParent(tx *store.Tx, p *store.ProjectRow, ref string) (store.RowID, string, error) {
	id, projectID, err := tx.Hooks.FindTask(ref)
	if err != nil {
		return 0, "", err
	}
	if projectID != p.ID {
		return 0, "", refusal.Invalid.Errorf("%s is not a task of %s, so no task there is under it.", textutil.Quote(ref), p.Key)
	}
	number, err := sqldb.Value[int64](tx.SQL, `SELECT number FROM tasks WHERE id = $1`, id)
	return id, store.TaskKey(p.Key, number), err
}

// mustFit refuses a view whose name is taken, or that would be one too many, among the project's shared views or among its
// owner's personal ones.
func mustFit(tx *store.Tx, p *store.ProjectRow, v View) error {
	others, err := sqldb.Values[string](tx.SQL, `SELECT name_key FROM saved_views
		WHERE project_id = $1 AND shared = $2 AND (shared OR owner_id = $3) AND id <> $4`, p.ID, v.Shared, v.Rows.Owner, int64(v.id))
	if err != nil {
		return err
	}
	kind, limit := "personal view", MaxPersonal
	if v.Shared {
		kind, limit = "shared view", MaxShared
	}
	if slices.Contains(others, textutil.NameKey(v.Name)) {
		return refusal.Conflict.Errorf("There is already a %s %s in %s. Choose another name, or update that one.", kind, textutil.Quote(v.Name), p.Key)
	}
	return refusal.CheckCount(kind+"s in one project", len(others)+1, limit)
}

func record(tx *store.Tx, p *store.ProjectRow, before, after View) error {
	e := store.Event{Kind: store.EventConfigured, Field: propView}
	if before.Shared {
		e.Before = before.Name
	}
	if after.Shared {
		e.After = after.Name
	}
	if e.Before == e.After && (e.After == "" || before.Settings == after.Settings) {
		return nil
	}
	return tx.AppendEvent(p, 0, e)
}

// SharedNames returns the names that a project's shared views have, and those that went when one was removed, renamed or made
// personal. Each is a [textutil.NameKey].
func SharedNames(tx *store.Tx, projectID store.RowID) (present, former []string, err error) {
	present, err = sqldb.Values[string](tx.SQL, `SELECT name_key FROM saved_views WHERE project_id = $1 AND shared`, projectID)
	if err != nil {
		return nil, nil, err
	}
	former, err = sqldb.Values[string](tx.SQL, `SELECT DISTINCT old_value FROM events
		WHERE project_id = $1 AND kind = $2 AND field = $3 AND old_value <> new_value`, projectID, store.EventConfigured, propView)
	for i, name := range former {
		former[i] = textutil.NameKey(name)
	}
	return present, former, err
}
