package board

import (
	"cmp"
	"fmt"
	"slices"

	"docket/board/internal/ledger"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// A task that is handed back becomes ready again by itself, so a worker could run it for ever. After this many runs
// without a person doing anything on the task or its subtasks, the board asks one whether to go on.
const (
	maxUnansweredRuns = 3 // each had a question that expired or was withdrawn
	maxSubtaskRuns    = 6 // each added a subtask
	maxRuns           = 100
)

const (
	// largeTree and maxPlaces are where [tx.placesToLook] changes from one plan to the other.
	largeTree = 200
	maxPlaces = 20
	// manySiblings is how many ready steps make a batch claim worth suggesting.
	manySiblings = 5
)

// unattendedRuns counts the claims on a task since a person last acted on it.
type unattendedRuns struct {
	all, unanswered, withSubtasks int
}

// chooseUnlessRunaway is choose, except that it skips a task that has been run too often without a person, and asks one
// whether to go on. A task that n names is never skipped.
func (tx *tx) chooseUnlessRunaway(n NewClaim, count int) (chosen []*task, passed PassedOver, err error) {
	for {
		chosen, passed, err = tx.choose(n, count)
		if err != nil || n.Task != "" {
			return chosen, passed, err
		}
		asked := false
		for _, t := range chosen {
			runs, err := tx.unattendedRuns(t)
			if err != nil {
				return nil, passed, err
			}
			if reason := runs.reasonToAsk(); reason != "" {
				if err := tx.askToGoOn(t, runs.all, reason); err != nil {
					return nil, passed, err
				}
				asked = true
			}
		}
		if !asked {
			return chosen, passed, nil
		}
	}
}

// choose returns the task that n names, or else up to count ready ones, in the order in which single claims would get them.
func (tx *tx) choose(n NewClaim, count int) (chosen []*task, passed PassedOver, err error) {
	if n.Task != "" {
		t, err := tx.findTask(n.Task)
		return []*task{t}, passed, err
	}
	projects, err := tx.findProjects(n.Project)
	if err != nil {
		return nil, passed, err
	}
	var queues [][]*task
	for _, p := range projects {
		if err := p.MustBeActive(); err != nil { // the caller named it, and would otherwise wait for ever
			return nil, passed, err
		}
		budget, err := ledger.BudgetOf(tx.Tx, p.ProjectRow)
		if err != nil {
			return nil, passed, err
		}
		ready, err := tx.nextReady(p, n, count)
		switch active := p.firstColumn(ActiveStage); {
		case err != nil:
			return nil, passed, err
		case budget.IsSpent():
			budget.Spent = 0 // a token for one task may not see it
			passed.SpentBudgets = append(passed.SpentBudgets, budget)
		case len(ready) > active.room():
			passed.AtLimit = append(passed.AtLimit, p.Key+" "+active.Name)
			queues = append(queues, ready[:active.room()])
		default:
			queues = append(queues, ready)
		}
	}
	return interleave(queues, count), passed, nil
}

// interleave takes up to count tasks from the fronts of several projects' queues. Ranks in different projects cannot be
// compared, so at equal priority the older task goes first.
func interleave(queues [][]*task, count int) (taken []*task) {
	for len(taken) < count {
		queues = slices.DeleteFunc(queues, func(q []*task) bool { return len(q) == 0 })
		if len(queues) == 0 {
			break
		}
		slices.SortFunc(queues, func(a, b []*task) int {
			return cmp.Or(cmp.Compare(a[0].priority.order(), b[0].priority.order()), cmp.Compare(a[0].id, b[0].id))
		})
		taken, queues[0] = append(taken, queues[0][0]), queues[0][1:]
	}
	return taken
}

// nextReady returns the first count ready tasks in a project that match n and are assigned to the caller or to nobody.
func (tx *tx) nextReady(p *project, n NewClaim, count int) ([]*task, error) {
	places, err := tx.placesToLook(p, n.Parent)
	if err != nil {
		return nil, err
	}
	if err := tx.addClaimFilters(places, p, n); err != nil {
		return nil, err
	}
	var ready []*task
	for _, w := range places {
		// The caller's tasks and unassigned ones are queried separately, so that each query reads only the first rows of an index.
		mine := w.Clone()
		mine.And(`t.assignee_id = ?`, tx.Me.ID)
		w.And(`t.assignee_id IS NULL`)
		firstOf := func(w *sqldb.Where) ([]*task, error) {
			return tx.tasksFrom(fmt.Sprintf(`SELECT t.id FROM tasks t%sORDER BY %s LIMIT %d`, w, textutil.Join(claimOrder), count), w.Args...)
		}
		tx.Ahead(func() { _, _ = firstOf(w) })
		for _, w := range []*sqldb.Where{mine, w} {
			first, err := firstOf(w)
			if err != nil {
				return nil, err
			}
			ready = append(ready, first...)
		}
	}
	slices.SortFunc(ready, func(a, b *task) int {
		return cmp.Or(cmp.Compare(a.priority.order(), b.priority.order()), cmp.Compare(a.rank, b.rank), cmp.Compare(a.id, b.id))
	})
	return ready[:min(len(ready), count)], nil
}

// addClaimFilters narrows each condition to the ready tasks that have n's label and are not to be skipped.
func (tx *tx) addClaimFilters(conditions []*sqldb.Where, p *project, n NewClaim) (err error) {
	label, common := labelFilter(n.Label, p.ID), false
	if n.Label != "" {
		common, err = tx.isCommon(label)
		if err != nil {
			return err
		}
	}
	skipped, err := sliceutil.Map(n.Skip, tx.taskID)
	if err != nil {
		return err
	}
	for _, w := range conditions {
		w.And(`t.ready`)
		if n.Label != "" {
			label.addTo(w, common)
		}
		for _, id := range skipped {
			w.And(`t.id <> ?`, int64(id))
		}
	}
	return nil
}

// placesToLook returns conditions that together cover a project's ready tasks in the caller's scope, and beneath parent if that is
// given. Mostly there is one. But sorting a large tree for each claim would make working through it quadratic, so such a
// tree gets a condition for each parent in it that has ready subtasks, and those come in order from an index.
func (tx *tx) placesToLook(p *project, parent string) ([]*sqldb.Where, error) {
	whole := tx.someTasksOf([]store.RowID{p.ID}, parent != "")
	if parent == "" && tx.Me.TaskID == 0 {
		return []*sqldb.Where{whole}, nil
	}
	root, err := tx.findTask(parent)
	if err != nil {
		return nil, err
	}
	if parent != "" {
		whole.And(inSubtree+` AND t.id <> ?`, root.id, root.id)
	}
	large, err := tx.HasMore(`FROM lineage WHERE ancestor_id = $1`, []any{root.id}, largeTree)
	if err != nil || !large || parent == "" && root.ready {
		return []*sqldb.Where{whole}, err
	}
	// The recursion hops through the index from one parent to the next.
	parents, err := tx.QueryIDs(`WITH RECURSIVE p (id) AS (
			SELECT min(parent_id) FROM tasks WHERE project_id = $1 AND ready AND parent_id IS NOT NULL
			UNION ALL SELECT (SELECT min(parent_id) FROM tasks WHERE project_id = $1 AND ready AND parent_id > p.id) FROM p WHERE id IS NOT NULL)
		SELECT id FROM p WHERE EXISTS (SELECT 1 FROM lineage WHERE ancestor_id = $2 AND task_id = p.id) LIMIT $3`, p.ID, root.id, maxPlaces+1)
	if err != nil || len(parents) > maxPlaces {
		return []*sqldb.Where{whole}, err
	}
	var places []*sqldb.Where
	for _, id := range parents {
		w := new(sqldb.Where)
		w.And(`t.project_id = ? AND t.parent_id = ?`, p.ID, id)
		places = append(places, w)
	}
	return places, nil
}

// hasManyReadySiblings reports whether the caller could claim at least [manySiblings] more subtasks of t's parent.
func (tx *tx) hasManyReadySiblings(t *task) (bool, error) {
	if t.parentID == 0 || t.id == tx.Me.TaskID {
		return false, nil
	}
	const ready = `FROM tasks WHERE project_id = $1 AND parent_id = $2 AND ready AND assignee_id`
	return tx.HasMore(ready+` IS NULL UNION ALL SELECT 1 `+ready+` = $3`, []any{t.project.ID, t.parentID, tx.Me.ID}, manySiblings-1)
}

func (tx *tx) unattendedRuns(t *task) (runs unattendedRuns, err error) {
	// Most tasks are claimed once, and their history need not be read.
	many, err := tx.HasMore(`FROM claims WHERE task_id = $1`, []any{t.id}, maxUnansweredRuns-1)
	if err != nil {
		return runs, err
	}
	if !many {
		return runs, nil
	}
	// An answer that an assistant relayed is a person's act too.
	since, err := tx.QueryID(`SELECT COALESCE(max(e.id), 0) FROM lineage l JOIN events e ON e.task_id = l.task_id JOIN actors a ON a.id = e.actor_id
		WHERE l.ancestor_id = $1 AND (a.owner_id IS NULL OR e.kind = 'settled' AND e.new_value IN ('accepted', 'declined'))`, t.id)
	if err != nil {
		return runs, err
	}
	kinds, err := sqldb.Values[EventKind](tx.SQL, `SELECT e.kind FROM lineage l JOIN events e ON e.task_id = l.task_id
		WHERE l.ancestor_id = $1 AND e.id > $2 AND (e.kind IN ('created', 'settled') OR e.kind = 'claimed' AND e.task_id = $1)
		ORDER BY e.id`, t.id, int64(since))
	if err != nil {
		return runs, err
	}
	var seen map[EventKind]bool // what has happened since the latest claim
	for _, kind := range kinds {
		switch {
		case kind == EventClaimed:
			runs.all++
			seen = map[EventKind]bool{}
		case seen == nil || seen[kind]:
			continue
		case kind == EventSettled:
			runs.unanswered++
		case kind == EventCreated:
			runs.withSubtasks++
		}
		seen[kind] = true
	}
	return runs, nil
}

// reasonToAsk tells a person which limit the runs have reached. It is empty if they have reached none.
func (r unattendedRuns) reasonToAsk() string {
	switch {
	case r.unanswered >= maxUnansweredRuns:
		return "Its assistant keeps asking questions that expire or are withdrawn before anybody answers."
	case r.withSubtasks >= maxSubtaskRuns:
		return "Its assistant keeps adding subtasks and handing it back."
	case r.all >= maxRuns:
		return "Its assistant keeps handing it back."
	}
	return ""
}

// askToGoOn pauses a task with an approval for the owner of the assistant that held it last. [tx.applyRetryAnswer] handles
// the answer.
func (tx *tx) askToGoOn(t *task, runs int, reason string) error {
	if err := tx.MustWrite(); err != nil {
		return err
	}
	owner, err := tx.QueryID(`SELECT a.owner_id FROM claims c JOIN actors a ON a.id = c.assistant_id
		WHERE c.task_id = $1 ORDER BY c.created_at DESC LIMIT 1`, t.id)
	if err != nil {
		return err
	}
	return tx.AsBoard(func() error {
		return tx.insertQuestion(t, &question{
			kind: Approval, ownerID: owner,
			prompt:  fmt.Sprintf("This task has been run %d times without finishing. Go on?", runs),
			details: reason + " Approving lets it be tried again; declining fails it.",
		})
	})
}
