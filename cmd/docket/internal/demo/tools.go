package demo

import (
	"docket/board"
	"docket/board/form"
)

// The arguments and replies of the tools, as far as the script uses them.

type createTask struct {
	Title       string         `json:"title"`
	Description string         `json:"description"`
	Priority    board.Priority `json:"priority,omitempty"`
	Labels      []label        `json:"labels,omitempty"`
	Assignee    string         `json:"assignee,omitempty"`
	Ref         string         `json:"ref,omitempty"`
	BlockedBy   []string       `json:"blocked_by,omitempty"`
	Subtasks    []createTask   `json:"subtasks,omitempty"`
}

type claimTask struct {
	Label   label `json:"label"`
	Timeout int   `json:"timeout_seconds"`
}

type updateTask struct {
	ClaimID       string `json:"claim_id"`
	StatusMessage string `json:"status_message"`
	Progress      int    `json:"progress,omitempty"`
}

type askHuman struct {
	Task        string             `json:"task"`
	RequestID   string             `json:"request_id"`
	Kind        board.QuestionKind `json:"kind"`
	Prompt      string             `json:"prompt"`
	Details     string             `json:"details"`
	Options     []string           `json:"options,omitempty"`
	Fields      []form.Field       `json:"fields,omitempty"`
	ExactAction string             `json:"exact_action,omitempty"`
	Editable    bool               `json:"editable,omitempty"`
	Wait        bool               `json:"wait"`
}

type finishTask struct {
	ClaimID string       `json:"claim_id"`
	Outcome board.Status `json:"outcome"`
	Summary string       `json:"summary"`
	Result  string       `json:"result,omitempty"`
}

type waitForTasks struct {
	Tasks   []string `json:"tasks"`
	ClaimID string   `json:"claim_id,omitempty"`
}

type cancelTask struct {
	Tasks []string `json:"tasks"`
}

type addComment struct {
	ClaimID string `json:"claim_id"`
	Body    string `json:"body"`
}

type message struct {
	Body string `json:"body"`
}

type reply struct {
	Messages        []message `json:"messages"`
	Ended           bool      `json:"ended"`
	ClaimID         string    `json:"claim_id"`
	CancelRequested bool      `json:"cancel_requested"`
	ClaimLost       bool      `json:"claim_lost"`
	Task            task      `json:"task"`
	Tasks           []task    `json:"tasks"`
	Question        question  `json:"question"`
}

type task struct {
	Key             string       `json:"key"`
	Title           string       `json:"title"`
	Status          board.Status `json:"status"`
	CancelRequested bool         `json:"cancel_requested"`
	Attempt         int          `json:"attempt"`
	Parent          string       `json:"parent"`
	Subtasks        []task       `json:"subtasks"`
	ParentTitle     string       `json:"parent_title"`
	BlockedBy       []task       `json:"blocked_by"`
	Result          string       `json:"result"`
}

type question struct {
	State  board.QuestionState `json:"state"`
	Answer struct {
		Note        string                `json:"note"`
		Value       string                `json:"value"`
		Values      map[string]form.Value `json:"values"`
		ExactAction string                `json:"exact_action"`
		Edited      bool                  `json:"edited"`
	} `json:"answer"`
}
