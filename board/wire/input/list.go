package input

import "docket/board"

// ListTasks filters and pages tasks.
type ListTasks struct {
	Project        string       `arg:"project"`
	Status         board.Status `arg:"status"`
	Column         string       `arg:"column"`
	Ready          *bool        `arg:"ready" doc:"Can be claimed now"`
	Assignee       string       `arg:"assignee" doc:"A name, me or owner" api:"A name, an email address, me or owner"`
	CreatedBy      string       `arg:"created_by" api:"A name, an email address, me or owner"`
	Label          string       `arg:"label"`
	Parent         string       `arg:"parent"`
	Query          string       `arg:"query" doc:"Words to search for"`
	IncludeResults bool         `arg:"include_results"`
	Limit          int          `arg:"limit" doc:"Default 25, at most 100"`
	Cursor         string       `arg:"cursor" doc:"The last reply's next_cursor"`
}

// TaskFilter is the same in the board's terms.
func (a ListTasks) TaskFilter() board.TaskFilter {
	return board.TaskFilter{
		Project: a.Project, Status: a.Status, Column: a.Column, Ready: a.Ready, Assignee: a.Assignee, CreatedBy: a.CreatedBy,
		Label: a.Label, Parent: a.Parent, Query: a.Query, IncludeResults: a.IncludeResults,
		Paging: board.Paging{Limit: a.Limit, Cursor: a.Cursor},
	}
}
