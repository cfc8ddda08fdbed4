package board

import (
	"context"
	"strings"
	"time"

	"docket/board/internal/ledger"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/usage"
)

// ProjectName is what a link to a project shows. A list of them takes one query, however long it is.
type ProjectName struct {
	Key, Name string
	Private   bool
	// ArchivedAt is zero unless the project is archived.
	ArchivedAt time.Time
}

// ProjectSearch chooses among the projects that an actor sees.
type ProjectSearch struct {
	// Archived asks for the archived projects in place of the others.
	Archived bool
	// Text is part of a name or a key.
	Text string
	// After is the key of the project at which an earlier list ended.
	After string
	// Limit is zero for all.
	Limit int
}

// ProjectByKey returns one project that the actor sees.
func (b *Board) ProjectByKey(ctx context.Context, a Actor, key string) (Project, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Project, error) {
		p, err := tx.findProject(key)
		if err != nil {
			return Project{}, err
		}
		return tx.showProject(p)
	})
}

// ProjectNames lists projects, oldest first.
func (b *Board) ProjectNames(ctx context.Context, a Actor, s ProjectSearch) ([]ProjectName, error) {
	if err := refusal.CheckLength("search", s.Text+s.After, maxQuery); err != nil {
		return nil, err
	}
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]ProjectName, error) {
		from, w := tx.SeenProjects()
		if s.Archived {
			w.And(`p.state = ?`, store.ProjectArchived)
		} else {
			w.And(store.ProjectIsActive)
		}
		if s.After != "" {
			last, err := tx.FindProject(s.After)
			if err != nil {
				return nil, err
			}
			w.And(`p.id > ?`, last.ID)
		}
		query := `SELECT p.key, p.name, p.private, p.archived_at FROM ` + from + w.String() + `ORDER BY p.id`
		if s.Text == "" && s.Limit > 0 {
			query += w.Bind(` LIMIT ?`, s.Limit)
		}
		// The text is matched here, since SQLite knows the letter cases of ASCII only.
		var found []ProjectName
		text := strings.ToLower(s.Text)
		err := tx.Rows(func(r sqldb.Row) error {
			var p ProjectName
			var archivedAt store.Instant
			err := r.Scan(&p.Key, &p.Name, &p.Private, &archivedAt)
			if p.ArchivedAt = archivedAt.Time(); (s.Limit == 0 || len(found) < s.Limit) && strings.Contains(strings.ToLower(p.Key+" "+p.Name), text) {
				found = append(found, p)
			}
			return err
		}, query, w.Args...)
		return found, err
	})
}

// Budgets lists the budgets of the active projects that have one, for a person.
func (b *Board) Budgets(ctx context.Context, a Actor) ([]usage.Budget, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]usage.Budget, error) {
		if err := tx.Me.MustBePerson("list budgets"); err != nil {
			return nil, err
		}
		from, w := tx.SeenProjects()
		w.And(store.ProjectIsActive + ` AND p.budget > 0`)
		rows, err := store.LoadAll(tx.Tx, tx.Project, `SELECT p.id FROM `+from+w.String()+`ORDER BY p.id`, w.Args...)
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(rows, func(p *store.ProjectRow) (usage.Budget, error) { return ledger.BudgetOf(tx.Tx, p) })
	})
}

// findProjectIDs is [tx.findProjects] for a read that needs only their ids.
func (tx *tx) findProjectIDs(key string) ([]store.RowID, error) {
	if key == "" {
		return tx.CurrentProjectIDs()
	}
	p, err := tx.FindProject(key)
	if err != nil {
		return nil, err
	}
	return []store.RowID{p.ID}, nil
}

// projectsByID is [tx.project] for many. A read loads them in two queries. A write takes them one by one, since it locks each.
func (tx *tx) projectsByID(ids []store.RowID) ([]*project, error) {
	if tx.Writing || len(ids) < 2 {
		return sliceutil.Map(ids, tx.project)
	}
	if err := tx.LoadProjects(ids); err != nil {
		return nil, err
	}
	columns, set := map[store.RowID][]*column{}, sqldb.SetOf(tx.SQL, ids)
	err := tx.Rows(func(r sqldb.Row) error {
		var projectID store.RowID
		c := new(column)
		err := r.Scan(&projectID, &c.id, &c.Name, &c.Status, &c.Stage, &c.Limit, &c.Count, &c.subtasks, &c.groups)
		columns[projectID] = append(columns[projectID], c)
		return err
	}, `SELECT c.project_id, c.id, c.name, c.status, c.stage, c.wip_limit, c.task_count, c.subtask_count, c.group_count
		FROM `+set.From+` CROSS JOIN columns c WHERE c.project_id = s.value ORDER BY c.position`, set.Arg)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(ids, func(id store.RowID) (*project, error) {
		row, err := tx.Project(id)
		if err == nil && tx.projects[id] == nil {
			tx.projects[id] = &project{ProjectRow: row, columns: columns[id]}
		}
		return tx.projects[id], err
	})
}
