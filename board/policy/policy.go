// Package policy holds the rules of deciding: who must approve a question, and what a standing permission covers. It has no SQL.
package policy

// Policy is a project's rule for who decides its approvals and reviews. The zero Policy is none.
type Policy struct {
	// Needed is how many people must agree.
	Needed int
	// NotOwn excludes whoever asked, and the owner of the assistant that did.
	NotOwn bool
	// Passkey makes each approver confirm with a passkey.
	Passkey bool
}

// IsSet reports whether the project has a policy.
func (p Policy) IsSet() bool { return p.Needed > 0 }

// MaxNeeded is the most approvals that a policy can ask for.
const MaxNeeded = 10

// Exclusion says why a person cannot approve a question. It is empty if they can.
type Exclusion string

// The reasons why a person cannot approve.
const (
	// NoAccess is for a viewer, and for somebody who is disabled or outside the project.
	NoAccess Exclusion = "no_access"
	// NotApprover is for somebody whom the policy does not name.
	NotApprover Exclusion = "not_approver"
	// OwnRequest is for whoever asked or did the work, and for the owner of the assistant that did.
	OwnRequest Exclusion = "own_request"
	// NotAsked is for somebody whom the question leaves out, by naming others.
	NotAsked Exclusion = "not_asked"
	// NoPasskey is for an approver who must first add a passkey. They can decline without one.
	NoPasskey Exclusion = "no_passkey"
)

// Message explains the exclusion to the person whom it excludes.
func (e Exclusion) Message() string {
	switch e {
	case NoAccess:
		return "Only the project's members and the admins can decide this."
	case NotApprover:
		return "This project's policy does not name you as an approver."
	case OwnRequest:
		return "This came from you or your assistant, so the project's policy leaves it to others."
	case NotAsked:
		return "This question is for somebody else."
	case NoPasskey:
		return "This project's policy needs a passkey to approve. Add one in your settings."
	}
	return ""
}

// Stricter returns the least policy that asks for everything that p or other does.
func (p Policy) Stricter(other Policy) Policy {
	return Policy{Needed: max(p.Needed, other.Needed), NotOwn: p.NotOwn || other.NotOwn, Passkey: p.Passkey || other.Passkey}
}
