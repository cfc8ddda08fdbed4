package board

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"docket/board/account"
	"docket/board/internal/ledger"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/usage"
)

const (
	maxClaimsShown = 5
	maxWorkLine    = 200 // characters
)

// Assistant is an assistant that has a token, with what it holds.
type Assistant struct {
	Who
	// OwnerRole and OwnerDisabled limit every one of its tokens.
	OwnerRole     Role
	OwnerDisabled bool
	Tokens        []account.Token
	// Claims holds the first five tasks that it has claimed, and ClaimCount their number.
	Claims     []Card
	ClaimCount int
	// Usage covers the projects that the caller sees.
	Usage usage.Totals
}

// Work is a task that an assistant holds. Its Claim says which assistant.
type Work struct {
	Card
	ParentTitle string
	// Since is when it was claimed.
	Since time.Time
	// Line is the task's status message, or else the start of the holder's latest comment since it claimed the task.
	Line string
}

// WorkList is a page of the claims that are held, the oldest first.
type WorkList struct {
	Page[Work]
	Count int
}

// Working lists every assistant's claims in the actor's scope, or in one project of it.
func (b *Board) Working(ctx context.Context, a Actor, project string, p Paging) (WorkList, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (list WorkList, err error) {
		projectIDs, err := tx.findProjectIDs(project)
		if err != nil {
			return list, err
		}
		// Starting from the actors makes SQLite use the index of held claims.
		listing := store.Listing{From: "actors a CROSS JOIN claims c", Order: []string{"c.created_at", "c.task_id"}}
		w := tx.ofTasks("c.task_id", projectIDs)
		w.And(`c.assistant_id = a.id AND c.ending = ''`)
		list.Count, err = tx.Count(`SELECT count(*) FROM `+listing.From+w.String(), w.Args...)
		if err != nil || list.Count == 0 {
			return list, err
		}
		list.Page, err = store.PageOfAll(tx.Tx, listing, w, p, func(ids []store.RowID) ([]Work, error) {
			cards, err := tx.cardsByID(ids)
			if err != nil {
				return nil, err
			}
			return sliceutil.Map(ids, func(id store.RowID) (Work, error) { return tx.showWork(tx.tasks[id], *cards[id]) })
		})
		return list, err
	})
}

func (tx *tx) showWork(t *task, card Card) (Work, error) {
	w := Work{Card: card}
	var comment string
	err := tx.Row(`SELECT c.created_at, COALESCE((SELECT substr(m.body, 1, $2) FROM comments m
			WHERE m.task_id = c.task_id AND m.author_id = c.assistant_id AND m.at >= c.created_at ORDER BY m.id DESC LIMIT 1), '')
		FROM claims c WHERE c.id = $1`, t.claim.id, maxWorkLine).Scan(store.ScanTime(&w.Since), &comment)
	if err != nil {
		return w, err
	}
	w.Line = cmp.Or(t.statusMessage, textutil.OneLine(comment))
	w.ParentTitle, err = tx.visibleParentTitle(t)
	return w, err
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

// People lists the people and assistants who can be given work in a project.
func (b *Board) People(ctx context.Context, a Actor, project string) ([]Who, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]Who, error) {
		p, err := tx.findProject(project)
		if err != nil {
			return nil, err
		}
		return tx.people(p.ID)
	})
}

func (tx *tx) people(projectIDs ...store.RowID) ([]Who, error) {
	w := inProjects(projectIDs...)
	w.And(store.IsActive + ` AND NOT a.submit_only`)
	return sqldb.All(tx.SQL, store.ScanWho, store.WhoQuery+w.String()+`ORDER BY o.id, a.id`, w.Args...)
}

// Assistants lists the caller's own assistants, or for an admin everybody's, oldest first.
func (b *Board) Assistants(ctx context.Context, a Actor) ([]Assistant, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]Assistant, error) {
		tokens, err := account.ListTokens(tx.Tx)
		if err != nil {
			return nil, err
		}
		projectIDs, err := tx.VisibleProjectIDs()
		if err != nil {
			return nil, err
		}
		totals, err := ledger.ByAssistant(tx.Tx, projectIDs...)
		if err != nil {
			return nil, err
		}
		var groups [][]account.Token
		for i, token := range tokens {
			if i == 0 || token.Assistant.ID != tokens[i-1].Assistant.ID {
				groups = append(groups, nil)
			}
			groups[len(groups)-1] = append(groups[len(groups)-1], token)
		}
		return sliceutil.Map(groups, func(tokens []account.Token) (Assistant, error) {
			s, err := tx.showAssistant(tokens, projectIDs)
			s.Usage = totals[s.ID]
			return s, err
		})
	})
}

func (tx *tx) showAssistant(tokens []account.Token, projectIDs []store.RowID) (Assistant, error) {
	owner, err := account.FindPerson(tx.Tx, tokens[0].OwnerEmail)
	if err != nil {
		return Assistant{}, err
	}
	s := Assistant{Who: tokens[0].Assistant, OwnerRole: owner.Role, OwnerDisabled: owner.Disabled, Tokens: tokens}
	ids, err := tx.claimedBy(s.ID, projectIDs)
	if err != nil {
		return s, err
	}
	tasks, err := sliceutil.Map(ids[:min(len(ids), maxClaimsShown)], tx.task)
	if err != nil {
		return s, err
	}
	s.ClaimCount = len(ids)
	s.Claims, err = sliceutil.Map(tasks, tx.showCard)
	return s, err
}

// claimedBy lists the tasks in the caller's scope that an assistant holds, oldest claim first.
func (tx *tx) claimedBy(assistantID store.RowID, projectIDs []store.RowID) ([]store.RowID, error) {
	w := tx.ofTasks("c.task_id", projectIDs)
	w.And(`c.assistant_id = ? AND c.ending = ''`, assistantID)
	return tx.QueryIDs(`SELECT c.task_id FROM claims c`+w.String()+`ORDER BY c.created_at, c.task_id`, w.Args...)
}

// findActive finds somebody who can be given work or a question in the project.
func (tx *tx) findActive(name string, p *project) (Who, error) {
	w := inProjects(p.ID)
	w.And(store.IsActive)
	who, err := tx.findWho(name, w)
	if err != nil {
		return who, err
	}
	outside, err := tx.isSubmitter(who.ID)
	if outside {
		return Who{}, Invalid.Errorf("%s is an outside agent with a submit-only token, so it can be given no work. Choose somebody else.", who.Name)
	}
	return who, err
}

// findWho finds a person or an assistant among those that match w. name is "me", "owner", a name or a [Who.Address]. A name
// that several have is refused.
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
	// Of several stand-ins (placeholders for imported people), take the first: they have no addresses to choose by, and get no new work.
	if len(found) == 1 || found[0].StandIn {
		return found[0], nil
	}
	var addresses []string
	for _, who := range found {
		addresses = append(addresses, who.Address())
	}
	return Who{}, Invalid.Errorf("Several people or assistants are called %s. Give one of these instead: %s.",
		textutil.Quote(name), textutil.Join(addresses))
}

// inProjects starts a condition for [store.WhoQuery] that keeps the people who can see one of the projects, their assistants
// that have a token or a task there, and stand-ins.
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
