package web

import (
	"strings"

	"docket/board"
	"docket/web/internal/views"
)

// pageSize is the length of a column, and of every other list that is read a page at a time.
const pageSize = 30

func (v visit) paging() board.Paging {
	return board.Paging{Limit: pageSize, Cursor: v.QueryParam("after")}
}

func (v visit) project() string { return strings.ToUpper(v.Param("project")) }

func (v visit) filter() board.TaskFilter {
	f := board.TaskFilter{
		Project: v.project(), Query: strings.TrimSpace(v.QueryParam("q")), Assignee: v.QueryParam("assignee"), Label: v.QueryParam("label"),
		Priority: board.Priority(v.QueryParam("priority")), Status: board.Status(v.QueryParam("status")),
		Due: board.DueFilter(v.QueryParam("due")), Blocked: v.QueryParam("blocked") != "",
	}
	if f.Assignee == views.Nobody {
		f.Assignee, f.Unassigned = "", true
	}
	if v.QueryParam("ready") != "" {
		f.Ready = new(true)
	}
	return f
}

// flash is the message of the form that redirected here, if any.
func (v visit) flash() views.Flash { return views.Flash(v.QueryParam("done")) }
