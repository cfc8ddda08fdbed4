// Package decisionview draws the audit record: the list of decisions, one decision, and the prompt before blanking it.
package decisionview

import (
	"strings"

	"docket/board"
	"docket/board/decision"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

var (
	filterNames = []string{"project", "kind", "outcome", "permissions", "decided_by", "asked_by", "from", "to"}

	kindWords    = map[decision.Kind]string{decision.Approval: "Approval", decision.Review: "Review"}
	outcomeWords = map[decision.State]string{
		decision.Accepted: "Approved", decision.Declined: "Declined", decision.Expired: "Expired", decision.Withdrawn: "Withdrawn",
	}
	permissionWords = map[decision.Permissions]string{
		decision.WithoutPermissions: "No permission prompts", decision.OnlyPermissions: "Only permission prompts",
	}
)

// lineBreaks keeps two commands from reading as one in a row of the list.
var lineBreaks = strings.NewReplacer("\r\n", " ↵ ", "\r", " ↵ ", "\n", " ↵ ")

func kindOf(d decision.Decision) string {
	return views.If(d.Permission, "Permission prompt", kindWords[d.Kind])
}

func headingOf(d decision.Decision) string {
	return views.If(d.IsBlanked(), "Blanked decision", d.Prompt)
}

func iconOf(d decision.Decision) views.IconName {
	switch d.State {
	case decision.Accepted:
		return views.IconName(board.Completed)
	case decision.Declined:
		return views.IconName(board.Failed)
	default:
		return views.IconName(board.Cancelled)
	}
}

// deciders are all who approved a decision that was accepted, or whoever declined it.
func deciders(d decision.Decision) (people []board.Who) {
	if d.State == decision.Declined {
		return []board.Who{*d.DecidedBy}
	}
	if d.State == decision.Accepted {
		for _, a := range d.AllApprovals() {
			people = append(people, a.By)
		}
	}
	return people
}

func blankPath(d decision.Decision) string { return views.DecisionPath(d.ID) + "/blank" }

func projectOptions(f frame.Frame) (options []views.Option) {
	for _, p := range f.ActiveProjects() {
		options = append(options, views.Option{Value: p.Key, Label: p.Name})
	}
	for _, p := range f.ArchivedProjects() {
		options = append(options, views.Option{Value: p.Key, Label: p.Name + " (archived)"})
	}
	if f.IsAdmin() {
		options = append(options, views.Option{Value: decision.DeletedProjects, Label: "Deleted projects"})
	}
	return options
}

func peopleOptions(people []board.Who) []views.Option {
	return views.Choices{People: people}.PeopleOptions()
}
