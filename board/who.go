package board

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"docket/board/internal/sqldb"
)

// Who names a person or an assistant. Where a *Who says who did something, nil means the board itself.
type Who struct {
	Name string `json:"Name"`
	// Email is a person's address.
	Email string `json:"Email"`
	// Owner is the name of the person who owns an assistant.
	Owner string `json:"Owner"`
	// LastCall is when an assistant last called, to the minute.
	LastCall time.Time `json:"LastCall"`
	// StandIn is set for somebody whom only an import names. They have no account and no Email.
	StandIn bool `json:"StandIn"`

	id, personID rowID
}

// IsAssistant tells an assistant from a person.
func (w Who) IsAssistant() bool { return w.Owner != "" }

// assistantSuffix follows an assistant's name in its address. No account's name can hold an @.
const assistantSuffix = "@assistant"

// Address names them and nobody else, where a name may be shared: a person's email address, or for an assistant
// NAME@assistant. A stand-in has only a name.
func (w Who) Address() string {
	if w.IsAssistant() {
		return w.Name + assistantSuffix
	}
	return cmp.Or(w.Email, w.Name)
}

const whoQuery = `SELECT a.id, o.id, a.name, COALESCE(a.email, ''), CASE WHEN a.id = o.id THEN '' ELSE o.name END, a.last_call_at,
		a.stand_in_email IS NOT NULL
	FROM actors a JOIN actors o ON o.id = COALESCE(a.owner_id, a.id)`

func scanWho(r sqldb.Row) (Who, error) {
	var w Who
	var lastCall instant
	err := r.Scan(&w.id, &w.personID, &w.Name, &w.Email, &w.Owner, &lastCall, &w.StandIn)
	w.LastCall = lastCall.time()
	return w, err
}

// who returns nil for the zero id.
func (tx *tx) who(id rowID) (*Who, error) {
	if w, ok := tx.whos[id]; ok || id == 0 {
		return w, nil
	}
	w, err := sqldb.One(tx.Tx, scanWho, whoQuery+` WHERE a.id = $1`, id)
	if err != nil {
		return nil, err
	}
	tx.whos[id] = &w
	return &w, nil
}

func (tx *tx) nameOf(id rowID) (string, error) {
	w, err := tx.who(id)
	if w == nil {
		return "", err
	}
	return w.Name, nil
}

// inProjects starts a condition for whoQuery that keeps to those who can see one of the projects.
func inProjects(projectIDs ...rowID) *sqldb.Where {
	var projects sqldb.Where
	sqldb.In(&projects, "p.id", projectIDs)
	projects.And(`a.stand_in_email IS NOT NULL OR ` + admits)
	projects.And(`a.owner_id IS NULL
		OR EXISTS (SELECT 1 FROM tokens k WHERE k.assistant_id = a.id AND COALESCE(k.project_id, p.id) = p.id)
		OR EXISTS (SELECT 1 FROM tasks t WHERE t.project_id = p.id AND t.assignee_id = a.id)
		OR EXISTS (SELECT 1 FROM tasks t WHERE t.project_id = p.id AND t.created_by = a.id)`)
	w := &sqldb.Where{Args: projects.Args}
	w.And(`EXISTS (SELECT 1 FROM projects p` + projects.String() + `)`)
	return w
}

// isActive keeps whoQuery to those who can still act.
const isActive = `a.disabled_at IS NULL AND o.disabled_at IS NULL`

// findWho reads "me", "owner", a name or a [Who.Address], among those that w allows. A name that several have is refused.
func (tx *tx) findWho(name string, w *sqldb.Where) (Who, error) {
	switch key := nameKey(name); {
	case key == "me":
		w.And(`a.id = ?`, tx.me.id)
	case key == "owner":
		w.And(`a.id = ?`, tx.me.personID)
	case strings.HasSuffix(key, assistantSuffix):
		w.And(`a.email = ? OR a.name_key = ? AND a.id <> o.id`, emailKey(name), strings.TrimSuffix(key, assistantSuffix))
	case strings.Contains(key, "@"):
		w.And(`a.email = ? OR a.name_key = ?`, emailKey(name), key) // only a stand-in has an @ in its name
	default:
		w.And(`a.name_key = ?`, key)
	}
	found, err := sqldb.All(tx.Tx, scanWho, whoQuery+w.String()+`ORDER BY a.id`, w.Args...)
	if err != nil {
		return Who{}, err
	}
	if slices.ContainsFunc(found, func(w Who) bool { return !w.StandIn }) {
		found = slices.DeleteFunc(found, func(w Who) bool { return w.StandIn })
	}
	if len(found) == 0 {
		return Who{}, refuse(NotFound, "Nobody here is called %s. Give a name or an email address from the project's people.", quote(name))
	}
	// Stand-ins have no addresses to tell them apart by, and can be given nothing new.
	if len(found) == 1 || found[0].StandIn {
		return found[0], nil
	}
	var addresses []string
	for _, who := range found {
		addresses = append(addresses, who.Address())
	}
	return Who{}, refuse(Invalid, "Several people or assistants are called %s. Give one of these instead: %s.", quote(name), join(addresses))
}

// findActive finds somebody who can be given work or a question in the project.
func (tx *tx) findActive(name string, p *project) (Who, error) {
	w := inProjects(p.id)
	w.And(isActive)
	return tx.findWho(name, w)
}

// Askable lists the people who can be asked a question in a project, which viewers and assistants cannot.
func (b *Board) Askable(ctx context.Context, a Actor, project string) ([]Who, error) {
	return read(ctx, b, a, func(tx *tx) ([]Who, error) {
		p, err := tx.findProject(project)
		if err != nil {
			return nil, err
		}
		return tx.answerers(p)
	})
}
