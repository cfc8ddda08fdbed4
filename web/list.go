package web

import (
	"net/url"
	"slices"

	"docket/board"
	"docket/board/savedview"
	"docket/web/internal/views"
	boardview "docket/web/internal/views/board"
)

// listSize is the length of a page of the list. It is also the most tasks that the board changes at once.
const listSize = 100

func (v visit) listAddress() views.Address {
	return views.NewAddress(views.ProjectPath(v.project())+"/list", v.QueryParams())
}

func (s *site) showList(v visit) (err error) {
	address, saved, broken, err := s.openView(v, v.listAddress(), savedview.List)
	if err != nil {
		return err
	}
	if broken {
		return s.show(v, saved.Project, boardview.BrokenView{SavedView: saved, Page: savedview.List, Address: address})
	}
	page := boardview.List{Address: address, Saved: saved}
	page.Choices, err = s.loadChoices(v, v.project())
	if err != nil {
		return err
	}
	filter := v.filter(address)
	filter.Archived, filter.Paging = address.Get("archived") != "", board.Paging{Limit: listSize, Cursor: v.QueryParam("after")}
	filter.Sort, filter.Reversed = boardview.ListOrder(page.Address)
	// A step has its own priority, due date and time of change, so those orders rank every task, as a filter tests every task.
	page.IsTree = filter.KeepsAll() && !boardview.ShowsSubtasks(page.Address) && (filter.Sort == board.ByKey || filter.Sort == board.ByColumn)
	filter.TopLevel, filter.IncludeOutlines = page.IsTree, true
	page.Found, err = s.board.ListTasks(v.ctx, v.me, filter)
	if err != nil {
		v = v.refused(err)
	}
	if page.IsTree {
		page.Unfolded, err = s.loadUnfolded(v, page.Found.Items, boardview.UnfoldedKeys(page.Address))
		if err != nil {
			return err
		}
	}
	if len(page.Found.Items) == 0 {
		page.AllArchived, err = s.hasArchived(v)
		if err != nil {
			return err
		}
	}
	page.Draft = v.draft
	return s.show(v, v.project(), page)
}

// loadUnfolded reads the first subtasks of the rows that have these keys, at any depth.
func (s *site) loadUnfolded(v visit, rows []board.Card, keys []string) (map[string][]board.Card, error) {
	unfolded := map[string][]board.Card{}
	for queue := slices.Clone(rows); len(queue) > 0; queue = queue[1:] {
		key := queue[0].Key
		if !slices.Contains(keys, key) {
			continue
		}
		subtasks, err := s.board.ListTasks(v.ctx, v.me, board.TaskFilter{
			Project: v.project(), Parent: key, IncludeOutlines: true, Paging: board.Paging{Limit: pageSize},
		})
		if err != nil {
			return nil, err
		}
		unfolded[key], queue = subtasks.Items, append(queue, subtasks.Items...)
	}
	return unfolded, nil
}

var errNoneSelected = &board.Error{Code: board.Invalid, Message: "Select some tasks first."}

func (s *site) bulkAction(v visit) (err error) {
	if _, err := s.loadChoices(v, v.project()); err != nil {
		return err
	}
	tasks, act := v.form["task"], boardview.BulkAction(v.form.Get("act"))
	seen, err := v.seenRows()
	if err != nil {
		return err
	}
	// A bulk edit of labels, priorities, assignees or dates suits a task in any state, so only the rest check what was seen.
	if act != boardview.ChangeAll || v.form.Get("column") != "" {
		v.ctx = board.WithSeen(v.ctx, seen...)
	}
	switch {
	case len(tasks) == 0:
		err = errNoneSelected
	case act == boardview.CancelAll && !v.form.Has("confirmed") && !v.me.ReadOnly():
		return s.show(v, v.project(), boardview.CancelMany{Tasks: tasks, Seen: seen, Address: v.listAddress()})
	case act == boardview.CancelAll:
		_, err = s.board.CancelTasks(v.ctx, v.me, board.Cancel{Tasks: tasks})
	case act == boardview.ReopenAll:
		err = s.board.ReopenTasks(v.ctx, v.me, tasks)
	case act == boardview.ArchiveAll:
		v = v.undoable()
		err = s.board.ArchiveTasks(v.ctx, v.me, tasks)
	case act == boardview.ChangeAll:
		err = s.board.UpdateTasks(v.ctx, v.me, tasks, bulkChange(v.form))
	default:
		err = errBrokenForm
	}
	if err != nil {
		return s.showList(v.refused(err))
	}
	return s.goToWithUndo(v, v.listAddress().String())
}

// bulkChange reads the bulk edit form, in which an empty field means no change.
func bulkChange(form url.Values) board.TaskChange {
	c := board.TaskChange{
		Column: form.Get("column"), Priority: board.Priority(form.Get("priority")), Assignee: form.Get("assignee"), Due: form.Get("due"),
		AddLabels: typedLabels(form.Get("add_label")), RemoveLabels: typedLabels(form.Get("remove_label")),
	}
	if c.Assignee == views.Nobody {
		c.Assignee, c.Clear = "", []board.Property{board.PropAssignee}
	}
	return c
}
