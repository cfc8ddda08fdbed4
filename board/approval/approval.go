// Package approval stores a policy's named approvers, and the approvals that each question has been given.
package approval

import (
	"time"

	"docket/board/internal/store"
)

// Approval is one person's agreement to a question's present text.
type Approval struct {
	By   store.Who `json:"By"`
	At   time.Time `json:"At"`
	Note string    `json:"Note,omitzero"`
	// Passkey is set if they confirmed it with a passkey.
	Passkey bool `json:"Passkey,omitzero"`
}

// Edit is an approver's change to the text of a question that is still open. It is no answer: others have yet to approve it.
type Edit struct {
	By   store.Who `json:"By"`
	Text string    `json:"Text"`
}
