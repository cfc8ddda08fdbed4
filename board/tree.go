package board

import (
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/template"
)

// tree is a task and its descendants, read as steps from which [tx.makeTree] makes new tasks. Duplicates and templates are both
// made that way.
type tree struct {
	steps []template.Step
	// day is the one from which the steps' due dates count: that on which the top task was made.
	day time.Time
	// tasks holds the task that each step was read from.
	tasks []*task
	// outside holds, for each step, the blockers that are not among the steps.
	outside [][]*task
	// questionOnly holds the descendants that were left out because they only carry a question.
	questionOnly []*task
}

// parentsFirst selects task $1 and its descendants, level by level and in their order. Ids would not do, since a task can be
// moved beneath a newer one.
const parentsFirst = `SELECT t.id FROM lineage l CROSS JOIN tasks t WHERE l.ancestor_id = $1 AND t.id = l.task_id ORDER BY t.depth, ` + stepOrder

// loadTree loads a task and then its descendants, parents first. It refuses more than 500 of those, and calls them what.
func (tx *tx) loadTree(top *task, what string) ([]*task, error) {
	ids, err := tx.QueryIDs(parentsFirst, top.id)
	if err != nil {
		return nil, err
	}
	if err := refusal.CheckCount(what, len(ids)-1, maxSubtasksAtOnce); err != nil {
		return nil, err
	}
	return tx.tasksByID(ids)
}

// readTree reads a task and its descendants. It stops with [template.ErrTooLarge] once their texts are over maxBytes.
func (tx *tx) readTree(top *task, maxBytes int) (tree, error) {
	r := tree{day: top.project.TimeZone.Day(top.createdAt.Time())}
	if err := top.mustNotBeQuestionOnly(); err != nil {
		return r, err
	}
	all, err := tx.loadTree(top, "subtasks to copy")
	if err != nil {
		return r, err
	}
	indexOf := map[store.RowID]int{}
	for _, t := range all {
		if t.questionOnly {
			r.questionOnly = append(r.questionOnly, t)
			continue
		}
		indexOf[t.id], r.tasks = len(r.tasks), append(r.tasks, t)
	}
	r.outside = make([][]*task, len(r.tasks))
	for i, t := range r.tasks {
		s, err := tx.readStep(t, r.day)
		if err != nil {
			return r, err
		}
		if maxBytes -= s.Size(); maxBytes < 0 {
			return r, template.ErrTooLarge
		}
		if i > 0 {
			s.Parent, s.Ref = indexOf[t.parentID], t.ref
		}
		blockers, err := tx.tasksFrom(`SELECT blocker_id FROM blockers WHERE task_id = $1 ORDER BY blocker_id`, t.id)
		if err != nil {
			return r, err
		}
		for _, blocker := range blockers {
			if index, inside := indexOf[blocker.id]; inside {
				s.BlockedBy = append(s.BlockedBy, index)
			} else {
				r.outside[i] = append(r.outside[i], blocker)
			}
		}
		r.steps = append(r.steps, s)
	}
	return r, nil
}

// readStep reads one task, without its parent, ref and blockers.
func (tx *tx) readStep(t *task, day time.Time) (s template.Step, err error) {
	s = template.Step{Title: t.title, Priority: string(t.priority), NeedsReview: t.needsReview, Group: t.group, Retries: t.retries}
	s.DueInDays = daysUntil(t.due, day)
	s.Assignee, err = tx.Who(t.assigneeID)
	if err != nil {
		return s, err
	}
	s.Description, err = tx.description(t.id)
	if err != nil {
		return s, err
	}
	s.ResultSchema, err = tx.ownResultSchema(t)
	if err != nil {
		return s, err
	}
	s.Labels, err = tx.labels(t)
	if err != nil {
		return s, err
	}
	items, err := tx.checklist(t)
	for _, item := range items {
		s.Checklist = append(s.Checklist, item.Text)
	}
	return s, err
}

// daysUntil counts the days from day to a due date. It returns nil if there is no date.
func daysUntil(due string, day time.Time) *int {
	date, err := time.Parse(time.DateOnly, due)
	if err != nil {
		return nil
	}
	return new(int((date.Unix() - day.Unix()) / (24 * 60 * 60))) // a Duration holds only 292 years
}

// newTaskOf gives a step's own fields, apart from its assignee.
func newTaskOf(s template.Step, day time.Time) NewTask {
	n := NewTask{
		Title: s.Title, Description: s.Description, Priority: Priority(s.Priority), Labels: s.Labels, Checklist: s.Checklist,
		NeedsReview: s.NeedsReview, Retries: s.Retries, ResultSchema: s.ResultSchema,
	}
	if s.DueInDays != nil {
		n.Due = day.AddDate(0, 0, *s.DueInDays).Format(time.DateOnly)
	}
	return n
}

// makeTree stores a task for each step, and the blockers between them. top becomes the first: it has its project, parent and
// column, and is not stored yet. The others go to the column home. The caller must refresh the tasks.
func (tx *tx) makeTree(top *task, home *column, steps []template.Step, day time.Time) (made []*task, err error) {
	for i, s := range steps {
		t := top
		if i > 0 {
			t, err = tx.subtaskOf(made[s.Parent])
			if err != nil {
				return nil, err
			}
			t.home, t.ref = home, s.Ref
		}
		t.group, t.assigneeID = s.Group, s.AssigneeID()
		if err := tx.insertTask(t, newTaskOf(s, day)); err != nil {
			return nil, err
		}
		made = append(made, t)
	}
	for i, s := range steps {
		for _, blocker := range s.BlockedBy {
			// Only people write steps. So even if an assistant starts them, it cannot take a step out from behind a review.
			if _, err := tx.storeLink(made[i], made[blocker], true); err != nil {
				return nil, err
			}
		}
	}
	return made, nil
}
