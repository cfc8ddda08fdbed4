package approval

import (
	"docket/board/internal/store"
	"docket/board/policy"
)

// Policy is a project's policy with the people whom it names.
type Policy struct {
	policy.Policy
	// Approvers are in order of name, and include any who have since lost access. If there are none, any member may approve.
	Approvers []store.Who
}

// NewPolicy describes a policy that replaces a project's. One that needs no approvals removes it.
type NewPolicy struct {
	policy.Policy
	// Approvers are people's emails or names.
	Approvers []string
}

// Candidate is a person whom a policy could name, or does.
type Candidate struct {
	store.Who
	Email string
	// Named is set if the present policy names them.
	Named bool
	// CanDecide is false for a named approver who has become a viewer, been disabled or left the project.
	CanDecide  bool
	HasPasskey bool
}
