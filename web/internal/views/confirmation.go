package views

import (
	"fmt"
	"slices"

	"docket/board"
	"docket/board/account"
)

// Confirmation is the page that asks before something is lost.
type Confirmation struct {
	title, effect string
	// button is empty if the thing cannot be done, and effect then says why.
	button       string
	action, back string
	// field and value repeat what the form before this page sent.
	field, value string
}

// AskToRevoke comes before an assistant loses its tokens.
func AskToRevoke(assistant board.Who) Confirmation {
	return Confirmation{
		title:  "Revoke " + nameWithOwner(assistant) + "?",
		effect: "All its tokens stop working at once, the tasks that it holds are handed back, and its open questions are withdrawn. Its history stays.",
		button: "Revoke", action: withQuery("/connect/revoke", "assistant", assistant.Name), back: "/assistants",
	}
}

// AskToRevokeInvitation comes before an invitation ends.
func AskToRevokeInvitation(i account.Invitation) Confirmation {
	return Confirmation{
		title: "Revoke the invitation for " + i.Email + "?", effect: "Its link stops working at once. You can invite them again.",
		button: "Revoke", action: withQuery("/people/revoke-invitation", "email", i.Email), back: "/people",
	}
}

// AskToRevokeReset comes before a reset link ends.
func AskToRevokeReset(p account.Person) Confirmation {
	return Confirmation{
		title: "Revoke the reset link for " + p.Name + "?", effect: "The link stops working at once. Their password stays as it is.",
		button: "Revoke", action: withQuery("/people/revoke-reset", "email", p.Email), back: ManagePath(p.Email),
	}
}

// AskToDisable comes before a person is shut out.
func AskToDisable(p account.Person) Confirmation {
	return Confirmation{
		title: "Disable " + p.Name + "?",
		effect: "They are signed out everywhere and cannot sign in. Their assistants stop at once, and the tasks that those hold " +
			"become ready again. Their history stays, and an admin can enable them again.",
		button: "Disable", action: withQuery("/people/disable", "email", p.Email), back: ManagePath(p.Email),
	}
}

// AskToDemote comes before a change of role, and reports whether the person would lose anything by it.
func AskToDemote(p account.Person, role board.Role) (Confirmation, bool) {
	var effect string
	if p.Role == board.Admin && (role == board.Member || role == board.Viewer) {
		effect = "They stop managing people and projects, and lose the private projects that they are not a member of. " +
			"The invitations and reset links that they made stop working. "
	}
	if p.Role != board.Viewer && role == board.Viewer {
		effect += "They and their assistants can only read, and the tasks that those hold become ready again."
	}
	return Confirmation{
		title: fmt.Sprintf("Make %s a %s?", p.Name, role), effect: effect, field: "role", value: string(role),
		button: "Change role", action: withQuery("/people/role", "email", p.Email), back: ManagePath(p.Email),
	}, effect != ""
}

// AskToSignOut comes before one of a person's own sign-ins ends.
func AskToSignOut(b account.Browser) Confirmation {
	return Confirmation{
		title: "Sign out " + browserName(b.UserAgent) + "?", effect: "Whoever uses it has to sign in again.",
		button: "Sign out that browser", action: withQuery("/account/sign-out", "browser", b.ID), back: "/account",
	}
}

// AskToSignOutOthers comes before all of a person's other sign-ins end.
func AskToSignOutOthers() Confirmation {
	return Confirmation{
		title: "Sign out all other browsers?", effect: "This one stays signed in, and your assistants keep working.",
		button: "Sign out the others", action: "/account/sign-out-others", back: "/account",
	}
}

// AskToMakePrivate names those who would lose the project.
func AskToMakePrivate(p board.Project, people []account.ProjectPerson) Confirmation {
	var outsiders []board.Who
	for _, person := range people {
		if person.Membership == account.NoMembership && person.Role != board.Admin {
			outsiders = append(outsiders, person.Who)
		}
	}
	effect := "Only admins and its members will see it. Nobody who is on the team now loses it."
	if len(outsiders) > 0 {
		effect = "Only admins and its members will see it. These people lose it at once, and the tasks that their assistants hold " +
			"here become ready again: " + names(outsiders) + "."
	}
	back := AccessSection.Path(p.Key)
	return Confirmation{title: "Make " + p.Name + " private?", effect: effect, button: "Make private", action: back + "/private", back: back}
}

// AskToOpen comes before a private project is shown to the team.
func AskToOpen(p board.Project) Confirmation {
	back := AccessSection.Path(p.Key)
	return Confirmation{
		title:  "Open " + p.Name + " to the whole team?",
		effect: "Everybody on the team, and their assistants, will see all its tasks, comments and history.",
		button: "Open to the team", action: back + "/open", back: back,
	}
}

// AskToRemoveMember comes before a person loses their place in a project.
func AskToRemoveMember(p board.Project, person account.Person) Confirmation {
	effect := "They get no new reviews here. They still see the project, " + pick(p.Private, "as every admin does.", "since it is open.")
	if p.Private && person.Role != board.Admin {
		effect = "They and their assistants lose the project at once, and the tasks that those hold here become ready again."
	}
	back := AccessSection.Path(p.Key)
	return Confirmation{
		title: "Remove " + person.Name + " from " + p.Name + "?", effect: effect,
		button: "Remove", action: withQuery(back+"/remove", "email", person.Email), back: back,
	}
}

// heirOf is the column that would take c's tasks.
func heirOf(p board.Project, c board.Column) (board.Column, bool) {
	i := slices.IndexFunc(p.Columns, func(other board.Column) bool { return other.Stage == c.Stage && other.Name != c.Name })
	return p.Columns[max(i, 0)], i >= 0
}

// AskToRemoveColumn says where a column's tasks would go.
func AskToRemoveColumn(p board.Project, c board.Column) Confirmation {
	back := ColumnsSection.Path(p.Key)
	heir, ok := heirOf(p, c)
	if !ok {
		return Confirmation{title: quoted(c.Name) + " must stay", effect: "A project keeps one column of each stage. Add another first.", back: back}
	}
	return Confirmation{
		title:  "Remove the column " + quoted(c.Name) + "?",
		effect: fmt.Sprintf("It holds %s. Its tasks, and those that would return to it, move to %s.", plural(c.Count, "task"), quoted(heir.Name)),
		button: "Remove column", action: withQuery(back+"/remove", "column", c.Name), back: back,
	}
}

// AskToMergeLabels comes when a label is given the name of another.
func AskToMergeLabels(project string, l board.LabelUse, into string) Confirmation {
	action := withQuery(LabelsSection.Path(project)+"/rename", "label", l.Name)
	return Confirmation{
		title: "Merge " + quoted(l.Name) + " into " + quoted(into) + "?",
		effect: fmt.Sprintf("There is already a label %s. It replaces %s on %s. This cannot be undone.",
			quoted(into), quoted(l.Name), plural(l.Tasks, "task")),
		button: "Merge labels", field: "name", value: into, action: action, back: action,
	}
}

// AskToDeleteLabel comes before a label is taken off every task.
func AskToDeleteLabel(project string, l board.LabelUse) Confirmation {
	back := LabelsSection.Path(project)
	return Confirmation{
		title: "Delete the label " + quoted(l.Name) + "?", effect: "It is taken off " + plural(l.Tasks, "task") + ". This cannot be undone.",
		button: "Delete label", action: withQuery(back+"/delete", "label", l.Name), back: back,
	}
}

// AskToUnlink comes before an account loses its identity at the provider.
func AskToUnlink(p account.Person) Confirmation {
	return Confirmation{
		title: "Unlink " + p.Name + " from single sign-on?",
		effect: "They are signed out everywhere. Whoever next signs in with " + p.Email + ", verified by the provider, gets this account. " +
			"To keep somebody out, disable them instead.",
		button: "Unlink", action: withQuery("/people/unlink", "email", p.Email), back: ManagePath(p.Email),
	}
}
