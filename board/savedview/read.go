package savedview

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// errMissing is the same for a view that never was, for somebody else's personal one, and for one of a hidden project.
var errMissing = refusal.NotFound.Errorf("There is no such view. It may have been removed, or made personal.")

// visible starts a condition that keeps the views v that the caller sees in these projects. An assistant sees only shared
// ones, and a token for one task none.
func visible(tx *store.Tx, projectIDs ...store.RowID) *sqldb.Where {
	w := new(sqldb.Where)
	if tx.Me.TaskID != 0 {
		projectIDs = nil
	}
	sqldb.In(w, "v.project_id", projectIDs)
	w.And(`v.shared OR v.owner_id = ?`, tx.Me.ID)
	return w
}

// Links lists the views that the caller sees in every active project: their personal ones by name, and then the shared ones.
func (s *Service) Links(ctx context.Context, a store.Actor) ([]Link, error) {
	return store.InTxResult(ctx, s.store, a, store.Read, func(tx *store.Tx) ([]Link, error) {
		projects, err := tx.CurrentProjectIDs()
		if err != nil {
			return nil, err
		}
		w := visible(tx, projects...)
		return sqldb.All(tx.SQL, func(r sqldb.Row) (l Link, _ error) {
			var settings Settings
			err := r.Scan(&l.ID, &l.Project, &l.Name, &l.Shared, store.JSON(&settings))
			l.Layout = settings.Layout
			return l, err
		}, `SELECT v.public_id, p.key, v.name, v.shared, v.settings FROM saved_views v JOIN projects p ON p.id = v.project_id`+
			w.String()+`ORDER BY v.shared, v.name_key, v.id`, w.Args...)
	})
}

// Shared lists a project's shared views, by name.
func (s *Service) Shared(ctx context.Context, a store.Actor, project string) ([]View, error) {
	return store.InTxResult(ctx, s.store, a, store.Read, func(tx *store.Tx) ([]View, error) {
		p, err := tx.FindProject(project)
		if err != nil {
			return nil, err
		}
		return s.SharedIn(tx, p)
	})
}

// SharedIn is [Service.Shared] for a project that the caller is known to see.
func (s *Service) SharedIn(tx *store.Tx, p *store.ProjectRow) ([]View, error) {
	w := visible(tx, p.ID)
	w.And(`v.shared`)
	ids, err := tx.QueryIDs(`SELECT v.id FROM saved_views v`+w.String()+`ORDER BY v.name_key`, w.Args...)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(ids, func(id store.RowID) (View, error) { return s.load(tx, p, id) })
}

// Get returns a view by its ID.
func (s *Service) Get(ctx context.Context, a store.Actor, id string) (View, error) {
	return store.InTxResult(ctx, s.store, a, store.Read, func(tx *store.Tx) (View, error) {
		_, v, err := s.find(tx, id)
		return v, err
	})
}

func (s *Service) find(tx *store.Tx, publicID string) (*store.ProjectRow, View, error) {
	projects, err := tx.VisibleProjectIDs()
	if err != nil {
		return nil, View{}, err
	}
	w := visible(tx, projects...)
	w.And(`v.public_id = ?`, textutil.NameKey(publicID))
	var id, projectID store.RowID
	err = tx.Row(`SELECT v.id, v.project_id FROM saved_views v`+w.String(), w.Args...).Scan(&id, &projectID)
	if sqldb.Missing(err) {
		return nil, View{}, errMissing
	}
	if err != nil {
		return nil, View{}, err
	}
	p, err := tx.Project(projectID)
	if err != nil {
		return nil, View{}, err
	}
	if err := tx.GuardArchived(p); err != nil {
		return nil, View{}, err
	}
	v, err := s.load(tx, p, id)
	return p, v, err
}

func (s *Service) load(tx *store.Tx, p *store.ProjectRow, id store.RowID) (View, error) {
	v := View{Link: Link{Project: p.Key}, id: id}
	var label string
	var hasLabel bool
	err := tx.Row(`SELECT v.public_id, v.name, v.shared, v.settings, v.label, v.owner_id, v.assignee_id, v.parent_id,
			EXISTS (SELECT 1 FROM labels l WHERE l.name_key = v.label_key AND l.project_id = v.project_id)
		FROM saved_views v WHERE v.id = $1`, id).
		Scan(&v.ID, &v.Name, &v.Shared, store.JSON(&v.Settings), &label, &v.Rows.Owner, &v.Rows.Assignee, &v.Rows.Parent, &hasLabel)
	if err != nil {
		return v, err
	}
	v.Layout, v.Settings.Label = v.Settings.Layout, label
	v.Own = v.Rows.Owner != 0 && v.Rows.Owner == tx.Me.ID
	v.MayChange = p.IsActive() && mayChange(tx.Me, v) == nil
	if label != "" && !hasLabel {
		v.Gone = append(v.Gone, LabelGone)
	}
	if v.Settings.Parent != "" && v.Rows.Parent == 0 {
		v.Gone = append(v.Gone, ParentGone)
	}
	if err := s.loadAssignee(tx, p, &v); err != nil {
		return v, err
	}
	v.Owner, err = tx.Who(v.Rows.Owner)
	return v, err
}

// loadAssignee gives the view its assignee's present address. They are gone unless a filter by that address finds them, and
// not a namesake.
func (s *Service) loadAssignee(tx *store.Tx, p *store.ProjectRow, v *View) error {
	who, err := tx.Who(v.Rows.Assignee)
	if who == nil {
		return err
	}
	v.Settings.Assignee = who.Address()
	found, err := s.rules.FindWho(tx, p, v.Settings.Assignee)
	if err != nil && refusal.Of(err).Code != refusal.NotFound && refusal.Of(err).Code != refusal.Invalid {
		return err
	}
	if found.ID != who.ID {
		v.Gone = append(v.Gone, AssigneeGone)
	}
	return nil
}
