package board

import (
	"cmp"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// choose returns no task if none is ready.
func (tx *tx) choose(n NewClaim) (t *task, atLimit []string, err error) {
	if n.Task != "" {
		t, err = tx.findTask(n.Task)
		return t, nil, err
	}
	projects, err := tx.findProjects(n.Project)
	if err != nil {
		return nil, nil, err
	}
	var candidates []*task
	for _, p := range projects {
		t, err := tx.nextReady(p, n)
		switch active := p.first(ActiveStage); {
		case err != nil:
			return nil, nil, err
		case t == nil:
		case active.full():
			atLimit = append(atLimit, p.Key+" "+active.Name)
		default:
			candidates = append(candidates, t)
		}
	}
	if len(candidates) == 0 {
		return nil, atLimit, nil
	}
	// Places in different projects cannot be compared, so there the older task goes first.
	return slices.MinFunc(candidates, func(a, b *task) int {
		return cmp.Or(cmp.Compare(a.priority.order(), b.priority.order()), cmp.Compare(a.id, b.id))
	}), nil, nil
}

func (tx *tx) nextReady(p *project, n NewClaim) (*task, error) {
	w := tx.someTasksOf([]store.RowID{p.ID}, n.Parent != "")
	w.And(`t.ready`)
	if n.Label != "" {
		label := labelTrait(n.Label, p.ID)
		common, err := tx.isCommon(label)
		if err != nil {
			return nil, err
		}
		label.keep(w, common)
	}
	for _, ref := range n.Skip {
		id, err := tx.taskID(ref)
		if err != nil {
			return nil, err
		}
		w.And(`t.id <> ?`, int64(id))
	}
	if n.Parent != "" {
		parent, err := tx.findTask(n.Parent)
		if err != nil {
			return nil, err
		}
		w.And(beneath+` AND t.id <> ?`, parent.id, parent.id)
	}
	// Apart, each is the first row of an index.
	mine := w.Clone()
	mine.And(`t.assignee_id = ?`, tx.Me.ID)
	w.And(`t.assignee_id IS NULL`)
	var firsts []*task
	for _, w := range []*sqldb.Where{mine, w} {
		first, err := tx.tasksFrom(`SELECT t.id FROM tasks t`+w.String()+`ORDER BY `+textutil.Join(claimOrder)+` LIMIT 1`, w.Args...)
		if err != nil {
			return nil, err
		}
		firsts = append(firsts, first...)
	}
	if len(firsts) == 0 {
		return nil, nil
	}
	return slices.MinFunc(firsts, func(a, b *task) int {
		return cmp.Or(cmp.Compare(a.priority.order(), b.priority.order()), cmp.Compare(a.rank, b.rank), cmp.Compare(a.id, b.id))
	}), nil
}
