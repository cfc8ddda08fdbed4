package board

import (
	"cmp"
	"fmt"
	"slices"

	"docket/board/internal/ledger"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/usage"
)

// A task that is handed back becomes ready again by itself, so a worker could run it for ever. After this many runs
// without a person doing anything on the task or its subtasks, the board asks one whether to go on.
const (
	maxUnansweredRuns = 3 // each had a question that expired or was withdrawn
	maxSubtaskRuns    = 6 // each added a subtask
	maxRuns           = 100
)

// unattendedRuns counts the claims on a task since a person last acted on it.
type unattendedRuns struct {
	all, unanswered, withSubtasks int
}

// passedOver says why projects were left out when the next task was chosen.
type passedOver struct {
	atLimit      []string // the columns whose work-in-progress limit kept a ready task from being chosen
	spentBudgets []usage.Budget
}

// chooseUnlessRunaway is choose, except that it skips a task that has been run too often without a person, and asks one
// whether to go on. A task that n names is never skipped.
func (tx *tx) chooseUnlessRunaway(n NewClaim) (t *task, passed passedOver, err error) {
	for {
		t, passed, err = tx.choose(n)
		if t == nil || n.Task != "" {
			return t, passed, err
		}
		runs, err := tx.unattendedRuns(t)
		if err != nil {
			return nil, passed, err
		}
		reason := runs.reasonToAsk()
		if reason == "" {
			return t, passed, nil
		}
		if err := tx.askToGoOn(t, runs.all, reason); err != nil {
			return nil, passed, err
		}
	}
}

// choose returns the task that n names, or else the next ready one, or nil if none is ready.
func (tx *tx) choose(n NewClaim) (t *task, passed passedOver, err error) {
	if n.Task != "" {
		t, err = tx.findTask(n.Task)
		return t, passed, err
	}
	projects, err := tx.findProjects(n.Project)
	if err != nil {
		return nil, passed, err
	}
	var candidates []*task
	for _, p := range projects {
		budget, err := ledger.BudgetOf(tx.Tx, p.ProjectRow)
		if err != nil {
			return nil, passed, err
		}
		t, err := tx.nextReady(p, n)
		switch active := p.firstColumn(ActiveStage); {
		case err != nil:
			return nil, passed, err
		case budget.IsSpent():
			budget.Spent = 0 // a token for one task may not see it
			passed.spentBudgets = append(passed.spentBudgets, budget)
		case t == nil:
		case active.full():
			passed.atLimit = append(passed.atLimit, p.Key+" "+active.Name)
		default:
			candidates = append(candidates, t)
		}
	}
	if len(candidates) == 0 {
		return nil, passed, nil
	}
	// Ranks in different projects cannot be compared, so at equal priority the older task goes first.
	return slices.MinFunc(candidates, func(a, b *task) int {
		return cmp.Or(cmp.Compare(a.priority.order(), b.priority.order()), cmp.Compare(a.id, b.id))
	}), passed, nil
}

// nextReady returns the first ready task in a project that matches n and is assigned to the caller or to nobody. It
// returns nil if there is none.
func (tx *tx) nextReady(p *project, n NewClaim) (*task, error) {
	w := tx.someTasksOf([]store.RowID{p.ID}, n.Parent != "")
	w.And(`t.ready`)
	if n.Label != "" {
		label := labelFilter(n.Label, p.ID)
		common, err := tx.isCommon(label)
		if err != nil {
			return nil, err
		}
		label.addTo(w, common)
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
		w.And(inSubtree+` AND t.id <> ?`, parent.id, parent.id)
	}
	// The caller's tasks and unassigned ones are queried separately, so that each query reads only the first row of an index.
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
