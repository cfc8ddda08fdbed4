package boardview

import (
	"docket/board"
	"docket/board/savedview"
	"docket/web/internal/views"
)

// An address has one of two parameters for a saved view. With [views.ViewParam] the page shows the view as it is stored now,
// whatever the other filters say, so a bookmark or an open page follows its changes. With fromParam the page shows the
// address's own filters, and offers to store those in the view.
const fromParam = "from"

// SavedView is the saved view that a board or a list was opened from, if any.
type SavedView struct {
	savedview.View
	// Changed is set if the page's settings are not the view's.
	Changed bool
}

// ViewID is the saved view that an address names, if any. exact is set if the page must show it as it is stored.
func ViewID(a views.Address) (id string, exact bool) {
	if id := a.Get(views.ViewParam); id != "" {
		return id, true
	}
	return a.Get(fromParam), false
}

// editable is the address from which links that change a page's settings start.
func editable(a views.Address) views.Address {
	id, _ := ViewID(a)
	return a.With(views.ViewParam, "").With(fromParam, id)
}

// SettingsOf reads from an address what a saved view keeps.
func SettingsOf(a views.Address, layout savedview.Layout) savedview.Settings {
	s := savedview.Settings{
		Layout: layout, Query: a.Get("q"), Assignee: a.Get("assignee"), Label: a.Get("label"), Parent: a.Get("parent"),
		Priority: a.Get("priority"), Status: a.Get("status"), Due: a.Get("due"),
		Ready: a.Get("ready") != "", Blocked: a.Get("blocked") != "", Subtasks: ShowsSubtasks(a),
	}
	if s.Assignee == views.Nobody {
		s.Assignee, s.Unassigned = "", true
	}
	if layout == savedview.List {
		s.Archived, s.Sort = a.Get("archived") != "", a.Get("sort")
	} else {
		s.Group = a.Get(groupParam)
	}
	return s
}

// WithSettings is the inverse of [SettingsOf]. It keeps the address's other parameters, such as how far a column is scrolled.
func WithSettings(a views.Address, s savedview.Settings) views.Address {
	yes := func(on bool) string { return views.If(on, "yes", "") }
	for name, value := range map[string]string{
		"q": s.Query, "assignee": views.If(s.Unassigned, views.Nobody, s.Assignee), "label": s.Label, "parent": s.Parent,
		"priority": s.Priority, "status": s.Status, "due": s.Due, "ready": yes(s.Ready), "blocked": yes(s.Blocked),
		subtasksParam: yes(s.Subtasks), "archived": yes(s.Archived), "sort": s.Sort, groupParam: s.Group,
	} {
		a = a.With(name, value)
	}
	return a
}

// SettingsAt is the address of a form that stores these settings.
func SettingsAt(path string, s savedview.Settings) string {
	return WithSettings(views.NewAddress(path, nil), s).With("layout", views.If(s.Layout == savedview.List, string(s.Layout), "")).String()
}

// PageOf is the address of the board or the list that has these settings.
func PageOf(project string, s savedview.Settings) views.Address {
	return WithSettings(views.NewAddress(views.LayoutPath(project, s.Layout), nil), s)
}

// withoutGone is the address of a view without the filters whose subjects are gone.
func withoutGone(v savedview.View) string {
	a := PageOf(v.Project, v.Settings).With(fromParam, v.ID)
	for _, filter := range v.Gone {
		a = a.With(string(filter), "")
	}
	return a.String()
}

func goneWords(filter savedview.Gone, s savedview.Settings) string {
	switch filter {
	case savedview.LabelGone:
		return "It keeps the tasks with the label " + views.Quoted(s.Label) + ", which was deleted."
	case savedview.ParentGone:
		return "It keeps the subtasks of " + s.Parent + ", which was deleted."
	default:
		return "It keeps the tasks of " + views.Isolate(s.Assignee) + ", who is not in this project."
	}
}

// describe lists a view's settings in words.
func describe(s savedview.Settings) (words []string) {
	add := func(applies bool, text string) {
		if applies {
			words = append(words, text)
		}
	}
	by, reversed := ListOrder(PageOf("", s))
	add(true, views.If(s.Layout == savedview.List, "List", "Board"))
	add(s.Group != "", "Grouped by "+s.Group)
	add(s.Sort != "", "Sorted by "+string(by)+views.If(reversed, ", descending", ""))
	add(s.Query != "", views.Quoted(s.Query))
	add(s.Assignee != "", "Assigned to "+views.If(s.Assignee == savedview.Me, "whoever reads it", views.Isolate(s.Assignee)))
	add(s.Unassigned, "Assigned to nobody")
	add(s.Label != "", "Label "+views.Quoted(s.Label))
	add(s.Parent != "", "In "+s.Parent)
	add(s.Priority != "", views.PriorityWords[board.Priority(s.Priority)]+" priority")
	add(s.Status != "", views.StatusWords[board.Status(s.Status)])
	add(s.Due != "", dueWords[board.DueFilter(s.Due)])
	add(s.Ready, "Ready")
	add(s.Blocked, "Blocked")
	add(s.Archived, "Archived")
	add(s.Subtasks, "All subtasks")
	return words
}
