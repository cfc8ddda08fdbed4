package board

import (
	"context"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

const (
	// maxOutlineSteps is the most subtasks that an [Outline] lists. A task with more is a batch.
	maxOutlineSteps = 12
	maxCurrentSteps = 3
	maxGraphSteps   = 40
)

// StepState is where a subtask stands. It tells apart the kinds of [Working], and is otherwise the subtask's status.
type StepState string

// The states.
const (
	StepBacklog    StepState = "backlog"
	StepBlocked    StepState = "blocked"
	StepWaiting    StepState = "waiting" // in a ready column, until its own subtasks have ended
	StepReady      StepState = "ready"
	StepWorking              = StepState(Working)
	StepNeedsInput           = StepState(InputRequired)
	StepCompleted            = StepState(Completed)
	StepFailed               = StepState(Failed)
	StepCancelled            = StepState(Cancelled)
)

// Step is a subtask, as its parent shows it.
type Step struct {
	Key, Title string
	State      StepState
	// Who holds it, or else is assigned to it. It is nil once the step has ended.
	Who           *Who
	StatusMessage string
}

// Outline is a task's place in its tree.
type Outline struct {
	// ParentTitle is empty if the actor does not see the parent.
	ParentTitle string
	// Steps holds the subtasks, in their order. Of a batch it holds only the first few that are under way. It is empty for an
	// ended batch, and for an ended task whose subtasks all completed, since [Card.SubtaskCounts] says as much.
	Steps []Step
	// Counts is empty in the same two cases. In a batch, a step in a ready column counts as ready unless it is blocked.
	Counts map[StepState]int
}

// Plan is a task's subtasks and what blocks them.
type Plan struct {
	// Counts is as in [Outline], for an ended task too.
	Counts map[StepState]int
	// Nodes holds the subtasks, and then their blockers from elsewhere that the actor sees. It is empty if there are more than 40.
	Nodes []PlanNode
}

// PlanNode is a task in a [Plan].
type PlanNode struct {
	Step
	// Outside is set for a blocker that is not one of the subtasks.
	Outside bool
	// After holds its blockers, as indexes of Nodes.
	After []int
}

// IsBatch reports whether the task has too many subtasks to show each one.
func (c Card) IsBatch() bool { return c.SubtaskCounts.Total() > maxOutlineSteps }

// Plan returns a task's subtasks as a graph.
func (b *Board) Plan(ctx context.Context, a Actor, ref string) (Plan, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (p Plan, _ error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return p, err
		}
		p.Counts, err = tx.countSteps(t)
		if err != nil {
			return p, err
		}
		steps, err := tx.tasksFrom(`SELECT id FROM tasks WHERE parent_id = $1 ORDER BY `+stepOrder+` LIMIT $2`, t.id, maxGraphSteps+1)
		if err != nil {
			return p, err
		}
		if len(steps) > maxGraphSteps {
			return p, nil
		}
		p.Nodes, err = tx.planNodes(steps)
		return p, err
	})
}

func (tx *tx) planNodes(steps []*task) ([]PlanNode, error) {
	tasks, after := slices.Clone(steps), map[*task][]int{}
	for _, step := range steps {
		blockers, err := tx.tasksFrom(`SELECT blocker_id FROM blockers WHERE task_id = $1 ORDER BY blocker_id`, step.id)
		if err != nil {
			return nil, err
		}
		for _, blocker := range blockers {
			seen, err := tx.inTaskScope(blocker.id)
			if err != nil {
				return nil, err
			}
			if !seen {
				continue
			}
			if !slices.Contains(tasks, blocker) {
				tasks = append(tasks, blocker)
			}
			after[step] = append(after[step], slices.Index(tasks, blocker))
		}
		if len(tasks) > maxGraphSteps {
			return nil, nil
		}
	}
	return sliceutil.Map(tasks, func(t *task) (PlanNode, error) {
		step, err := tx.showStep(t)
		return PlanNode{Step: step, Outside: !slices.Contains(steps, t), After: after[t]}, err
	})
}

// fillOutlines sets [Card.Outline]. The cards must have their SubtaskCounts, and their parents must be loaded.
func (tx *tx) fillOutlines(d cardSet) error {
	for id, c := range d {
		t := tx.tasks[id]
		if t.parentID != 0 && t.id != tx.Me.TaskID {
			c.Outline.ParentTitle = tx.tasks[t.parentID].title
		}
		total := c.SubtaskCounts.Total()
		if total == 0 || t.status.Ended() && (c.IsBatch() || c.SubtaskCounts[Completed] == total) {
			continue
		}
		fill := tx.outlineSteps
		if c.IsBatch() {
			fill = tx.outlineBatch
		}
		if err := fill(&c.Outline, t); err != nil {
			return err
		}
	}
	return nil
}

func (tx *tx) outlineSteps(o *Outline, t *task) error {
	steps, err := tx.tasksFrom(`SELECT id FROM tasks WHERE parent_id = $1 ORDER BY `+stepOrder, t.id)
	if err != nil {
		return err
	}
	o.Counts = map[StepState]int{}
	for _, step := range steps {
		o.Counts[step.stepState()]++
	}
	o.Steps, err = sliceutil.Map(steps, tx.showStep)
	return err
}

func (tx *tx) outlineBatch(o *Outline, t *task) (err error) {
	o.Counts, err = tx.countSteps(t)
	if err != nil {
		return err
	}
	var current []*task
	for _, c := range t.project.columns {
		if c.Stage != ActiveStage {
			continue
		}
		// The order is the index's own, so that SQLite seeks these steps instead of passing all the others.
		steps, err := tx.tasksFrom(`SELECT id FROM tasks WHERE parent_id = $1 AND status = 'working' AND home_column_id = $2 AND blocked = FALSE
			ORDER BY blocked, id LIMIT $3`, t.id, c.id, maxCurrentSteps-len(current))
		if err != nil {
			return err
		}
		current = append(current, steps...)
	}
	o.Steps, err = sliceutil.Map(current, tx.showStep)
	return err
}

// countSteps counts a task's subtasks by state, from an index alone.
func (tx *tx) countSteps(t *task) (map[StepState]int, error) {
	counts := map[StepState]int{}
	err := tx.Rows(func(r sqldb.Row) error {
		var status Status
		var home store.RowID
		var blocked bool
		var n int
		if err := r.Scan(&status, &home, &blocked, &n); err != nil {
			return err
		}
		counts[stateOf(status, t.project.columnByID(home).Stage, blocked)] += n
		return nil
	}, `SELECT status, home_column_id, blocked, count(*) FROM tasks WHERE parent_id = $1 GROUP BY status, home_column_id, blocked`, t.id)
	return counts, err
}

func (tx *tx) showStep(t *task) (s Step, err error) {
	s = Step{Key: t.key(), Title: t.title, State: t.stepState()}
	if t.status.Ended() {
		return s, nil
	}
	who := t.assigneeID
	if t.claim != nil {
		who = t.claim.assistantID
	}
	s.StatusMessage = t.statusMessage
	s.Who, err = tx.Who(who)
	return s, err
}

func (t *task) stepState() StepState {
	state := stateOf(t.status, t.home.Stage, t.blocked)
	switch {
	case t.claim != nil && (state == StepReady || state == StepBacklog):
		return StepWorking
	case state == StepReady && !t.ready:
		return StepWaiting
	}
	return state
}

func stateOf(status Status, stage Stage, blocked bool) StepState {
	switch {
	case status != Working:
		return StepState(status)
	case blocked:
		return StepBlocked
	case stage == BacklogStage:
		return StepBacklog
	case stage == ReadyStage:
		return StepReady
	}
	return StepWorking
}
