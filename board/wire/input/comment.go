package input

import "docket/board"

// AddComment describes a comment.
type AddComment struct {
	Body      string `arg:"body,required" doc:"Markdown"`
	Task      string `arg:"task"`
	ClaimID   string `arg:"claim_id" api:"Renews this claim."`
	RequestID string `arg:"request_id"`
}

// NewComment is the same in the board's terms.
func (a AddComment) NewComment() board.NewComment {
	return board.NewComment{Task: a.Task, Body: a.Body, ClaimID: a.ClaimID, RequestID: a.RequestID}
}
