package board

import (
	"cmp"
	"fmt"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// NewSubtask is one step of a plan.
type NewSubtask struct {
	// Ref is a name by which its siblings in the same call can be blocked by it.
	Ref         string   `json:"Ref"`
	Title       string   `json:"Title"`
	Description string   `json:"Description"`
	Labels      []string `json:"Labels"`
	Assignee    string   `json:"Assignee"`
	Priority    Priority `json:"Priority"`
	NeedsReview bool     `json:"NeedsReview"`
	// BlockedBy holds siblings' refs, or other tasks.
	BlockedBy    []string `json:"BlockedBy"`
	Checklist    []string `json:"Checklist,omitzero"`
	Due          string   `json:"Due,omitzero"`
	Retries      *int     `json:"Retries,omitzero"`
	ResultSchema string   `json:"ResultSchema,omitzero"`
}

// Counts is a number of tasks by status.
type Counts map[Status]int

// Total is the number in all.
func (c Counts) Total() int {
	return c.open() + c[Completed] + c[Failed] + c[Cancelled]
}

func (c Counts) open() int { return c[Working] + c[InputRequired] }

// subtaskOf checks that parent can take a subtask, and returns a new one that is not stored yet.
func (tx *tx) subtaskOf(parent *task) (*task, error) {
	if err := tx.mustAcceptAdditions(parent); err != nil {
		return nil, err
	}
	if parent.depth >= maxDepth {
		return nil, TooLarge.Errorf("Subtasks go at most %d levels deep, and %s is already there. Put it under a task higher up.", maxDepth, parent.key())
	}
	last, err := tx.lastStepRank(parent.id)
	return &task{project: parent.project, parentID: parent.id, depth: parent.depth + 1, stepRank: last}, err
}

// addSubtasks stores some subtasks and the blockers between them. The caller must check for cycles and refresh the subtasks.
func (tx *tx) addSubtasks(parent *task, plan []NewSubtask, home *column) ([]*task, error) {
	if err := refusal.CheckCount("subtasks in one call", len(plan), maxSubtasksAtOnce); err != nil {
		return nil, err
	}
	var made []*task
	byRef := map[string]*task{}
	for i, s := range plan {
		t, err := tx.addSubtask(parent, s, home)
		if err != nil {
			return nil, inSubtask(i, err)
		}
		if ref := textutil.NameKey(t.ref); byRef[ref] != nil {
			return nil, Invalid.Errorf("Two subtasks have the ref %s. Give each its own.", textutil.Quote(t.ref))
		} else if ref != "" {
			byRef[ref] = t
		}
		made = append(made, t)
	}
	for i, s := range plan {
		if err := tx.linkBlockers(made[i], s.BlockedBy, byRef); err != nil {
			return nil, inSubtask(i, err)
		}
	}
	return made, nil
}

func (tx *tx) addSubtask(parent *task, s NewSubtask, home *column) (*task, error) {
	n := NewTask{
		Title: s.Title, Description: s.Description, Labels: s.Labels, Assignee: s.Assignee,
		Priority: s.Priority, NeedsReview: s.NeedsReview, BlockedBy: s.BlockedBy,
		Checklist: s.Checklist, Due: s.Due, Retries: s.Retries, ResultSchema: s.ResultSchema,
	}
	if err := cmp.Or(n.check(), refusal.CheckLength("ref", s.Ref, refusal.MaxName)); err != nil {
		return nil, err
	}
	t, err := tx.subtaskOf(parent)
	if err != nil {
		return nil, err
	}
	t.home, t.ref = home, textutil.OneLine(s.Ref)
	if err := tx.insertTask(t, n); err != nil {
		return nil, err
	}
	return t, tx.mentionInNewTask(t, tx.mentionsFrom(n.Description), n.Description)
}

// inSubtask adds to an error which subtask it is about, as in "Subtask 3: ...".
func inSubtask(index int, err error) error {
	e := *ErrorOf(err)
	e.Message = fmt.Sprintf("Subtask %d: %s", index+1, e.Message)
	return &e
}

// subtasksChanged refreshes a parent after it gained or lost a subtask, or one of them ended or was reopened. It ends a
// group whose work is done. It does nothing if id is zero.
func (tx *tx) subtasksChanged(id store.RowID) error {
	if id == 0 {
		return nil
	}
	parent, err := tx.task(id)
	if err != nil {
		return err
	}
	if err := tx.refresh(parent); err != nil {
		return err
	}
	if !parent.group || parent.status.Ended() {
		return nil
	}
	return tx.AsBoard(func() error { return tx.endGroupIfDone(parent) })
}

func (tx *tx) subtaskCounts(t *task) (Counts, error) {
	c := Card{SubtaskCounts: Counts{}}
	return c.SubtaskCounts, tx.fillSubtaskCounts(cardSet{t.id: &c})
}

func (tx *tx) fillSubtaskCounts(d cardSet) error {
	return d.fill(tx, anyCard, func(r sqldb.Row) error {
		var id store.RowID
		var s Status
		var n int
		if err := r.Scan(&id, &s, &n); err != nil {
			return err
		}
		d[id].SubtaskCounts[s] = n
		return nil
	}, `t.status, count(*)`, `tasks t WHERE t.parent_id = s.value GROUP BY s.value, t.status`)
}

func (tx *tx) hasOpenSubtasks(t *task) (bool, error) {
	return tx.Exists(`SELECT 1 FROM tasks WHERE parent_id = $1 AND status`+isOpen, t.id)
}
