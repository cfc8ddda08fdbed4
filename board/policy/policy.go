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
