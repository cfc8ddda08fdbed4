package policy

import "slices"

// Case is one open question under a policy, with the people as they are now. ID identifies a person.
// Nothing is remembered of earlier policies or rights, so a change to either applies at once.
type Case[ID comparable] struct {
	Policy
	// Members are those who can answer questions in the project.
	Members []ID
	// Named are the policy's approvers, and Asked those to whom the question is narrowed. An empty list excludes nobody.
	Named, Asked []ID
	// Own are those whose request or work it is.
	Own []ID
	// Given are the approvals of the present text, whether or not they count.
	Given []Given[ID]
}

// Given is one person's approval.
type Given[ID comparable] struct {
	By      ID
	Passkey bool
}

// Excludes says why a person cannot approve. It never gives [NoPasskey], since they can add one.
func (c Case[ID]) Excludes(person ID) Exclusion {
	switch {
	case !slices.Contains(c.Members, person):
		return NoAccess
	case len(c.Named) > 0 && !slices.Contains(c.Named, person):
		return NotApprover
	case c.NotOwn && slices.Contains(c.Own, person):
		return OwnRequest
	case len(c.Asked) > 0 && !slices.Contains(c.Asked, person):
		return NotAsked
	}
	return ""
}

// Eligible lists those who may approve, in the order of Members.
func (c Case[ID]) Eligible() []ID {
	return slices.DeleteFunc(slices.Clone(c.Members), func(person ID) bool { return c.Excludes(person) != "" })
}

// Agreed reports whether a person has given an approval that counts.
func (c Case[ID]) Agreed(person ID) bool {
	counts := func(g Given[ID]) bool { return g.By == person && (g.Passkey || !c.Passkey) }
	return c.IsSet() && c.Excludes(person) == "" && slices.ContainsFunc(c.Given, counts)
}

// Awaited lists those who may approve and have not.
func (c Case[ID]) Awaited() []ID { return slices.DeleteFunc(c.Eligible(), c.Agreed) }

// Count is how many people have agreed.
func (c Case[ID]) Count() int { return len(c.Eligible()) - len(c.Awaited()) }

// Met reports whether enough people have agreed.
func (c Case[ID]) Met() bool { return c.IsSet() && c.Count() >= c.Needed }

// CanBeMet reports whether enough people may approve.
func (c Case[ID]) CanBeMet() bool { return len(c.Eligible()) >= c.Needed }

// ToAct lists those whose approval would move the question on. Loosening a policy can leave it met while the question is still
// open, and then those who have agreed can end it by confirming.
func (c Case[ID]) ToAct() []ID {
	if c.Met() {
		return c.Eligible()
	}
	return c.Awaited()
}

// Unnarrowed returns the case as it would be if the question named nobody.
func (c Case[ID]) Unnarrowed() Case[ID] {
	c.Asked = nil
	return c
}

// CanBeMetForSomeAsker reports whether any member could ask a question that enough others may approve.
func (c Case[ID]) CanBeMetForSomeAsker() bool {
	return slices.ContainsFunc(c.Members, func(asker ID) bool {
		c.Own = []ID{asker}
		return c.CanBeMet()
	})
}
