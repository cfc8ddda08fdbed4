package board

import (
	"context"
	"slices"
	"strings"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// inProjects starts a condition for whoQuery that keeps to those who can see one of the projects.
func inProjects(projectIDs ...store.RowID) *sqldb.Where {
	var projects sqldb.Where
	sqldb.In(&projects, "p.id", projectIDs)
	projects.And(`a.stand_in_email IS NOT NULL OR ` + store.InProject)
	projects.And(`a.owner_id IS NULL
		OR EXISTS (SELECT 1 FROM tokens k WHERE k.assistant_id = a.id AND COALESCE(k.project_id, p.id) = p.id)
		OR EXISTS (SELECT 1 FROM tasks t WHERE t.project_id = p.id AND t.assignee_id = a.id)
		OR EXISTS (SELECT 1 FROM tasks t WHERE t.project_id = p.id AND t.created_by = a.id)`)
	w := &sqldb.Where{Args: projects.Args}
	w.And(`EXISTS (SELECT 1 FROM projects p` + projects.String() + `)`)
	return w
}

// findWho reads "me", "owner", a name or a [Who.Address], among those that w allows. A name that several have is refused.
func (tx *tx) findWho(name string, w *sqldb.Where) (Who, error) {
	switch key := textutil.NameKey(name); {
	case key == "me":
		w.And(`a.id = ?`, tx.Me.ID)
	case key == "owner":
		w.And(`a.id = ?`, tx.Me.PersonID)
	case strings.HasSuffix(key, store.AssistantSuffix):
		w.And(`a.email = ? OR a.name_key = ? AND a.id <> o.id`, textutil.EmailKey(name), strings.TrimSuffix(key, store.AssistantSuffix))
	case strings.Contains(key, "@"):
		w.And(`a.email = ? OR a.name_key = ?`, textutil.EmailKey(name), key) // only a stand-in has an @ in its name
	default:
		w.And(`a.name_key = ?`, key)
	}
	found, err := sqldb.All(tx.SQL, store.ScanWho, store.WhoQuery+w.String()+`ORDER BY a.id`, w.Args...)
	if err != nil {
		return Who{}, err
	}
	if slices.ContainsFunc(found, func(w Who) bool { return !w.StandIn }) {
		found = slices.DeleteFunc(found, func(w Who) bool { return w.StandIn })
	}
	if len(found) == 0 {
		return Who{}, NotFound.Errorf("Nobody here is called %s. Give a name or an email address from the project's people.", textutil.Quote(name))
	}
	// Stand-ins have no addresses to tell them apart by, and can be given nothing new.
	if len(found) == 1 || found[0].StandIn {
		return found[0], nil
	}
	var addresses []string
	for _, who := range found {
		addresses = append(addresses, who.Address())
	}
	return Who{}, Invalid.Errorf("Several people or assistants are called %s. Give one of these instead: %s.", textutil.Quote(name), textutil.Join(addresses))
}

// findActive finds somebody who can be given work or a question in the project.
func (tx *tx) findActive(name string, p *project) (Who, error) {
	w := inProjects(p.ID)
	w.And(store.IsActive)
	return tx.findWho(name, w)
}

// Askable lists the people who can be asked a question in a project, which viewers and assistants cannot.
func (b *Board) Askable(ctx context.Context, a Actor, project string) ([]Who, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]Who, error) {
		p, err := tx.findProject(project)
		if err != nil {
			return nil, err
		}
		return tx.answerers(p)
	})
}
