package web

import (
	"net/url"
	"strconv"
	"strings"

	"docket/board"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

func (s *site) showTask(v visit) error { return s.showTaskPage(v, false) }

func (s *site) showTaskPage(v visit, editing bool) (err error) {
	page := taskview.Task{Editing: editing, Cursor: v.paging().Cursor, Shown: strings.Fields(v.QueryParam("shown")), Draft: v.draft}
	page.Attempt = v.QueryParam(taskview.AttemptParam)
	page.Task, err = s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	if len(page.Task.Subtasks) > 0 {
		page.Plan, err = s.board.Plan(v.ctx, v.me, page.Task.Key)
		if err != nil {
			return err
		}
	}
	if taskview.HasResultsTable(page.Task) {
		page.Results, err = s.loadResults(v, page.Task.Key)
		if err != nil {
			return err
		}
	}
	if asking := page.Task.Asking; asking != nil && asking.Kind == board.Review {
		review, err := s.board.InboxItem(v.ctx, v.me, asking.ID)
		if err != nil {
			return err
		}
		page.Unseen = map[string][]board.Comment{asking.ID: review.Unseen}
	}
	page.MentionedIn, err = s.board.References.MentionedIn(v.ctx, v.me, page.Task.Key)
	if err != nil {
		return err
	}
	page.Watchers, err = s.board.Watches.Watchers(v.ctx, v.me, page.Task.Key)
	if err != nil {
		return err
	}
	page.Runs, err = s.loadRuns(v, page.Task.Key)
	if err != nil {
		return err
	}
	page.History, err = s.loadActivity(v, page.Task.Key)
	if err != nil {
		return err
	}
	page.Choices, err = s.loadChoices(v, page.Task.Project)
	if err != nil {
		return err
	}
	return s.show(v, page.Task.Project, page)
}

func (s *site) loadResults(v visit, task string) (r taskview.Results, err error) {
	r.Status, r.Cursor = board.Status(v.QueryParam(taskview.StatusParam)), v.QueryParam(taskview.ResultsAfterParam)
	r.Page, err = s.board.StepResults(v.ctx, v.me, task, r.Status, board.Paging{Limit: taskview.ResultRows, Cursor: r.Cursor})
	return r, err
}

// An assistant's reports fold into few lines, so a page of activity may take more events than it has lines.
// It reads up to extraReads more pages of extraEvents each.
const (
	extraReads  = 3
	extraEvents = 100
)

// loadActivity reads a task's history until that fills a page of lines.
func (s *site) loadActivity(v visit, task string) (board.Page[board.Event], error) {
	history, err := s.board.History(v.ctx, v.me, task, v.paging())
	if err != nil {
		return history, err
	}
	for range extraReads {
		if history.Next == "" || taskview.FillsLines(history, pageSize) {
			break
		}
		earlier, err := s.board.History(v.ctx, v.me, task, board.Paging{Limit: extraEvents, Cursor: history.Next})
		if err != nil {
			return history, err
		}
		history.Items = append(history.Items, earlier.Items...)
		history.Cursors = append(history.Cursors, earlier.Cursors...)
		history.Next = earlier.Next
	}
	return taskview.CutToLines(history, pageSize), nil
}

func (s *site) loadChoices(v visit, project string) (c views.Choices, err error) {
	c.People, err = s.board.People(v.ctx, v.me, project)
	if err != nil {
		return c, err
	}
	c.Colours, err = s.board.LabelColours(v.ctx, v.me, project)
	if err != nil {
		return c, err
	}
	c.Labels, err = s.board.Labels(v.ctx, v.me, project)
	return c, err
}

func (s *site) addComment(v visit) error {
	comment, _, err := s.board.AddComment(v.ctx, v.me, board.NewComment{Task: v.Param("task"), Body: v.form.Get("body"), To: v.form.Get("to")})
	if err != nil {
		return s.showTask(v.refused(err))
	}
	return v.goTo(views.TaskPath(comment.Task) + "#comment")
}

func (s *site) updateTask(v visit) error {
	change := fieldChange(v.form)
	change.Check, change.Uncheck = v.form["check"], v.form["uncheck"]
	change.AddChecklist, change.RemoveChecklist = v.form["add_checklist"], v.form["remove_checklist"]
	change.AddBlockedBy, change.RemoveBlockedBy = v.form["add_blocker"], v.form["remove_blocker"]
	change.AddLinks, change.RemoveLinks = v.form["add_link"], v.form["remove_link"]
	for _, title := range v.form["add_subtask"] {
		change.AddSubtasks = append(change.AddSubtasks, board.NewSubtask{Title: title})
	}
	retries, err := typedRetries(v.form)
	if err != nil {
		return s.showTask(v.refused(err))
	}
	if change.Retries = retries; retries == nil && v.form.Has("retries") {
		change.Clear = append(change.Clear, board.PropRetries)
	}
	if len(change.RemoveLabels)+len(change.RemoveChecklist) > 0 {
		v = v.undoable()
	}
	return s.update(v, change, s.showTask)
}

// typedRetries is nil if the form chooses no number.
func typedRetries(form url.Values) (*int, error) {
	if form.Get("retries") == "" {
		return nil, nil
	}
	n, err := strconv.Atoi(form.Get("retries"))
	if err != nil {
		return nil, board.Invalid.Errorf("Retries is a number from 0 to %d.", board.MaxRetries)
	}
	return &n, nil
}

// fieldChange clears a field that is sent empty.
func fieldChange(form url.Values) board.TaskChange {
	c := board.TaskChange{
		Priority: board.Priority(form.Get("priority")), Assignee: form.Get("assignee"), Due: form.Get("due"),
		Parent:    strings.TrimSpace(form.Get("parent")),
		AddLabels: typedLabels(form.Get("add_label")), RemoveLabels: form["remove_label"],
	}
	for _, p := range []board.Property{board.PropAssignee, board.PropDue, board.PropParent} {
		if form.Has(string(p)) && form.Get(string(p)) == "" {
			c.Clear = append(c.Clear, p)
		}
	}
	if form.Has("needs_review") {
		c.NeedsReview = new(form.Get("needs_review") != "")
	}
	return c
}

// update leads to the task's page, or back to the form if the change is refused.
func (s *site) update(v visit, change board.TaskChange, showForm handler) error {
	change.Task = v.Param("task")
	task, err := s.board.UpdateTask(v.ctx, v.me, change)
	if err != nil {
		return showForm(v.refused(err))
	}
	return s.goToWithUndo(v, views.TaskPath(task.Key))
}
