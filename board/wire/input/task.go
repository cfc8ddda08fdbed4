package input

import (
	"docket/board"
	"docket/board/template"
	"docket/board/wire/record"
)

// Subtask is a [board.NewSubtask] as an argument.
type Subtask struct {
	Ref          string         `arg:"ref" api:"A name for its siblings to use"`
	Title        string         `arg:"title,required"`
	Description  string         `arg:"description"`
	Labels       []string       `arg:"labels" api:"Commas also separate labels."`
	Assignee     string         `arg:"assignee" api:"A name, an email address, me or owner"`
	Priority     board.Priority `arg:"priority"`
	NeedsReview  bool           `arg:"needs_review"`
	BlockedBy    []string       `arg:"blocked_by" doc:"Siblings' refs, or tasks"`
	Checklist    []string       `arg:"checklist"`
	Due          string         `arg:"due" format:"date"`
	Retries      *int           `arg:"retries" max:"5"`
	ResultSchema string         `arg:"result_schema,json"`
}

func plan(subtasks []Subtask) []board.NewSubtask {
	return record.Each(subtasks, func(s Subtask) board.NewSubtask { return board.NewSubtask(s) })
}

// Input is a [template.Input] as an argument.
type Input struct {
	Name  string `arg:"name,required"`
	Value string `arg:"value,required"`
}

func templateInputs(given []Input) (inputs []template.Input) {
	for _, in := range given {
		inputs = append(inputs, template.Input(in))
	}
	return inputs // nil if there are none, so that a request's fingerprint leaves them out
}

// CreateTask describes a task, or a whole plan.
type CreateTask struct {
	Title            string         `arg:"title" unless:"template" doc:"Required, unless template is given"`
	Project          string         `arg:"project" api:"Default: the only one in scope"`
	Description      string         `arg:"description" doc:"Markdown"`
	Column           string         `arg:"column" doc:"Default: the ready one" api:"Default: the first ready one"`
	Priority         board.Priority `arg:"priority"`
	Labels           []string       `arg:"labels" api:"Commas also separate labels."`
	Assignee         string         `arg:"assignee" doc:"A name, me or owner" api:"A name, an email address, me or owner"`
	Due              string         `arg:"due" doc:"YYYY-MM-DD" format:"date"`
	Parent           string         `arg:"parent"`
	BlockedBy        []string       `arg:"blocked_by" doc:"Tasks to complete first"`
	Checklist        []string       `arg:"checklist"`
	Links            []string       `arg:"links" doc:"URLs" api:"At most 50 http or https addresses"`
	NeedsReview      bool           `arg:"needs_review" doc:"A person must accept the result"`
	Retries          *int           `arg:"retries" doc:"0 to 5 more tries after a failure; steps inherit it" max:"5"`
	ResultSchema     string         `arg:"result_schema,json" doc:"JSON Schema that the result must match; steps inherit it"`
	Subtasks         []Subtask      `arg:"subtasks" doc:"At most 500" api:"At most 500, made whole or not at all"`
	EndsWithSubtasks *bool          `arg:"ends_with_subtasks" doc:"Never claimed; ends when they have. Default with subtasks" api:"Never claimed; ends when they have. The default with subtasks."`
	Template         string         `arg:"template" doc:"Starts one of the templates that get_board lists. Other arguments then replace its top task's" api:"The name or id of a template to start. The other fields then replace its top task's, and subtasks and ends_with_subtasks are refused."`
	Inputs           []Input        `arg:"inputs" doc:"A value for each of the template's inputs"`
	RequestID        string         `arg:"request_id" doc:"Any unique text; makes a retry safe"`
}

// NewTask converts the arguments for the board.
func (a CreateTask) NewTask() board.NewTask {
	return board.NewTask{
		Project: a.Project, Title: a.Title, Description: a.Description, Column: a.Column, Priority: a.Priority,
		Labels: a.Labels, Assignee: a.Assignee, Due: a.Due, Parent: a.Parent, BlockedBy: a.BlockedBy, Checklist: a.Checklist,
		NeedsReview: a.NeedsReview, Subtasks: plan(a.Subtasks), EndsWithSubtasks: a.EndsWithSubtasks, RequestID: a.RequestID,
		Links: a.Links, Retries: a.Retries, ResultSchema: a.ResultSchema,
		Template: a.Template, Inputs: templateInputs(a.Inputs),
	}
}

// clearable names a field to empty.
type clearable string

func (clearable) Values() []string { return board.ClearableFields() }

// UpdateTask holds only what is to change.
type UpdateTask struct {
	Task            string         `arg:"task"`
	ClaimID         string         `arg:"claim_id" doc:"Needed to move or report on a claimed task"`
	Version         int            `arg:"version" doc:"As last read; needed to replace a description"`
	Title           string         `arg:"title"`
	Description     string         `arg:"description"`
	Column          string         `arg:"column"`
	Parent          string         `arg:"parent" doc:"Moves it, with its subtasks, under this task"`
	Before          string         `arg:"before" doc:"A sibling, or a task in its column, to place it above"`
	Priority        board.Priority `arg:"priority"`
	Assignee        string         `arg:"assignee" api:"A name, an email address, me or owner"`
	Due             string         `arg:"due" format:"date"`
	NeedsReview     *bool          `arg:"needs_review" api:"A token can turn it on, never off."`
	Retries         *int           `arg:"retries" max:"5" api:"0 to 5. A task's own token can only lower it."`
	AddLabels       []string       `arg:"add_labels" api:"Commas also separate labels."`
	RemoveLabels    []string       `arg:"remove_labels" api:"Commas also separate labels."`
	AddBlockedBy    []string       `arg:"add_blocked_by"`
	RemoveBlockedBy []string       `arg:"remove_blocked_by"`
	AddLinks        []string       `arg:"add_links" api:"http or https addresses. A task has at most 50."`
	RemoveLinks     []string       `arg:"remove_links"`
	AddSubtasks     []Subtask      `arg:"add_subtasks"`
	AddChecklist    []string       `arg:"add_checklist"`
	Check           []string       `arg:"check" doc:"Items' text, or numbers from 1"`
	Uncheck         []string       `arg:"uncheck"`
	StatusMessage   string         `arg:"status_message" doc:"What you are doing now"`
	Progress        *int           `arg:"progress" doc:"0 to 100" max:"100"`
	Clear           []clearable    `arg:"clear"`
}

// TaskChange converts the arguments for the board.
func (a UpdateTask) TaskChange() board.TaskChange {
	return board.TaskChange{
		Task: a.Task, ClaimID: a.ClaimID, Version: a.Version, Title: a.Title, Description: a.Description, Column: a.Column,
		Priority: a.Priority, Assignee: a.Assignee, Due: a.Due, NeedsReview: a.NeedsReview,
		StatusMessage: a.StatusMessage, Progress: a.Progress, Retries: a.Retries,
		Clear:     record.Each(a.Clear, func(f clearable) board.Property { return board.Property(f) }),
		AddLabels: a.AddLabels, RemoveLabels: a.RemoveLabels, AddBlockedBy: a.AddBlockedBy, RemoveBlockedBy: a.RemoveBlockedBy,
		AddSubtasks: plan(a.AddSubtasks), AddChecklist: a.AddChecklist, Check: a.Check, Uncheck: a.Uncheck,
		AddLinks: a.AddLinks, RemoveLinks: a.RemoveLinks, Parent: a.Parent, Before: a.Before,
	}
}

// order names a way to sort a list.
type order board.Sort

func (order) Values() []string {
	return []string{string(board.ByUpdate), string(board.ByDue), string(board.ByPriority)}
}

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
	UpdatedSince   string       `arg:"updated_since" doc:"A time, or a span such as 24h" api:"A time, a day, or a span such as 24h or 7d"`
	Sort           order        `arg:"sort" doc:"Latest, soonest or highest first" api:"The latest, soonest or highest first. The default with updated_since is updated."`
	IncludeResults bool         `arg:"include_results"`
	Limit          int          `arg:"limit" doc:"Default 25, at most 100"`
	Cursor         string       `arg:"cursor" doc:"The last reply's next_cursor"`
}

// TaskFilter converts the arguments for the board.
func (a ListTasks) TaskFilter() board.TaskFilter {
	sort := board.Sort(a.Sort)
	if sort == "" && a.UpdatedSince != "" {
		sort = board.ByUpdate
	}
	return board.TaskFilter{
		Project: a.Project, Status: a.Status, Column: a.Column, Ready: a.Ready, Assignee: a.Assignee, CreatedBy: a.CreatedBy,
		Label: a.Label, Parent: a.Parent, Query: a.Query, IncludeResults: a.IncludeResults,
		UpdatedSince: a.UpdatedSince, Sort: sort, Reversed: sort == board.ByUpdate,
		Paging: board.Paging{Limit: a.Limit, Cursor: a.Cursor},
	}
}

// AddComment describes a comment.
type AddComment struct {
	Body      string `arg:"body,required" doc:"Markdown"`
	Task      string `arg:"task"`
	ClaimID   string `arg:"claim_id" api:"Renews this claim."`
	RequestID string `arg:"request_id"`
}

// NewComment converts the arguments for the board.
func (a AddComment) NewComment() board.NewComment {
	return board.NewComment{Task: a.Task, Body: a.Body, ClaimID: a.ClaimID, RequestID: a.RequestID}
}
