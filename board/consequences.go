package board

// The functions in this file predict what an admin's change would do, so that a page can say so before it is confirmed.

// ColumnAfterRemoving is the column that takes a column's tasks if [Board.RemoveColumn] removes it: the first other
// one of its stage. Without such a column, the removal is refused.
func (p Project) ColumnAfterRemoving(removed Column) (Column, bool) {
	for _, c := range p.Columns {
		if c.Stage == removed.Stage && c.Name != removed.Name {
			return c, true
		}
	}
	return Column{}, false
}

// RoleLoss is what a person loses when their role changes.
type RoleLoss struct {
	// Administration covers managing people and projects, the private projects that they are not a member of,
	// and the invitations and reset links that they made.
	Administration bool
	// Writing covers their assistants too, whose claims are handed back.
	Writing bool
}

// Any reports whether anything is lost.
func (l RoleLoss) Any() bool { return l.Administration || l.Writing }

// LostByRoleChange says what a person would lose by going from one role to another.
func LostByRoleChange(from, to Role) RoleLoss {
	return RoleLoss{
		Administration: from == Admin && (to == Member || to == Viewer),
		Writing:        from != Viewer && to == Viewer,
	}
}

// SeesPrivateProject reports whether a person with this role, and this membership of a project, sees it while it is private.
func SeesPrivateProject(role Role, m Membership) bool {
	return role == Admin || m != NoMembership
}
