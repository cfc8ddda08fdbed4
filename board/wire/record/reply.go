package record

import (
	"strings"

	"docket/board"
)

// Reply is any tool's reply. Each tool sets its own fields.
type Reply struct {
	// Next is first so that a model reads it even if its client shortens the rest.
	Next string `json:"next,omitempty"`
	// Messages is set by [Maker.WithMail].
	Messages []*Comment `json:"messages,omitempty"`
	Ended    *bool      `json:"ended,omitempty"`
	// SubtaskCounts is set by a wait for one group.
	SubtaskCounts board.Counts `json:"subtask_counts,omitempty"`
	// CancelRequested and ClaimLost tell the holder of a claim to stop, in a reply that may not include its task.
	CancelRequested bool `json:"cancel_requested,omitempty"`
	ClaimLost       bool `json:"claim_lost,omitempty"`

	ClaimID  string    `json:"claim_id,omitempty"`
	Token    string    `json:"token,omitempty"`
	Question *Question `json:"question,omitempty"`
	Task     *Task     `json:"task,omitempty"`
	Tasks    []Row     `json:"tasks,omitzero"`
	Comment  *Comment  `json:"comment,omitempty"`

	PassedOver []PassedOver `json:"passed_over,omitempty"`

	Attachment *Attachment `json:"attachment,omitempty"`
	*Overview
	// Text is a piece of a long text that has no field of its own.
	Text       string `json:"text,omitempty"`
	NextCursor string `json:"next_cursor,omitempty"`
	Cut        []Cut  `json:"cut,omitempty"`
}

// addNext adds a sentence to Next.
func (r *Reply) addNext(sentence string) {
	r.Next = strings.TrimSpace(r.Next + " " + sentence)
}

// MustStop reports whether the caller holds a task whose cancellation was requested.
func MustStop(c board.Card) bool { return c.CancelRequested && c.Claim != nil && c.Claim.ID != "" }
