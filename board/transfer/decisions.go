package transfer

import (
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"docket/board"
	"docket/board/approval"
	"docket/board/decision"
	"docket/board/transfer/internal/table"
)

// decisionColumn is a column of the decisions' spreadsheet. isText is set if people or assistants wrote its cells.
type decisionColumn struct {
	heading string
	isText  bool
	cell    func(decision.Decision) string
}

var decisionColumns = []decisionColumn{
	{"Ended (UTC)", false, func(d decision.Decision) string { return utcTime(d.EndedAt) }},
	{"Project", true, func(d decision.Decision) string { return d.Project }},
	{"Task", true, func(d decision.Decision) string { return d.Task }},
	{"Task title", true, func(d decision.Decision) string { return d.TaskTitle }},
	{"Kind", false, func(d decision.Decision) string { return string(d.Kind) }},
	{"Permission prompt", false, func(d decision.Decision) string { return yesOrEmpty(d.Permission) }},
	{"Outcome", false, func(d decision.Decision) string { return string(d.State) }},
	{"Imported", false, func(d decision.Decision) string { return yesOrEmpty(d.Imported) }},
	{"Asked by", true, func(d decision.Decision) string { return nameOr(d.AskedBy, "Docket") }},
	{"Assistant of", true, assistantOf},
	{"Asked (UTC)", false, func(d decision.Decision) string { return utcTime(d.AskedAt) }},
	{"Decided by", true, func(d decision.Decision) string { return nameOr(d.DecidedBy, "") }},
	{"Approvals needed", false, approvalsNeeded},
	{"Approvals", true, func(d decision.Decision) string { return lines(d.AllApprovals(), approvalLine) }},
	{"Passkey", false, func(d decision.Decision) string { return yesOrEmpty(d.Passkey) }},
	{"Prompt", true, func(d decision.Decision) string { return d.Prompt }},
	{"Details", true, func(d decision.Decision) string { return d.Details }},
	{"Proposed", true, func(d decision.Decision) string { return d.Proposed }},
	{"Approved", true, decision.Decision.Approved},
	{"Note", true, func(d decision.Decision) string { return d.Note }},
	{"Files", true, func(d decision.Decision) string { return lines(d.Files, fileLine) }},
	{"Task deleted", false, func(d decision.Decision) string { return yesOrEmpty(d.TaskDeleted()) }},
	{"Blanked by", true, blankedBy},
	{"Blanked (UTC)", false, func(d decision.Decision) string { return utcTime(d.BlankedAt) }},
	{"ID", true, func(d decision.Decision) string { return d.ID }},
	{"SHA-256", true, func(d decision.Decision) string { return d.SHA256 }},
}

// WriteDecisions writes the decisions that match a filter as a spreadsheet that Excel opens, newest first. It holds one at a time.
func WriteDecisions(ctx context.Context, w io.Writer, b *board.Board, a board.Actor, f decision.Filter) error {
	var headings []string
	for _, c := range decisionColumns {
		headings = append(headings, c.heading)
	}
	return b.Decisions.Export(ctx, a, f, func(walk decision.Walk) error {
		return table.WriteRows(w, headings, func(visit func([]table.Cell) error) error {
			return walk(func(d decision.Decision) error { return visit(decisionRow(d)) })
		})
	})
}

func decisionRow(d decision.Decision) (row []table.Cell) {
	for _, c := range decisionColumns {
		row = append(row, table.Cell{Text: c.cell(d), IsText: c.isText})
	}
	return row
}

func utcTime(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.DateTime)
}

func yesOrEmpty(yes bool) string {
	if yes {
		return "yes"
	}
	return ""
}

// nameOr gives a person's address too, since people choose their own names.
func nameOr(w *board.Who, nobody string) string {
	switch {
	case w == nil:
		return nobody
	case w.Email == "":
		return w.Name
	}
	return w.Name + " <" + w.Email + ">"
}

func assistantOf(d decision.Decision) string {
	if d.AskedBy == nil {
		return ""
	}
	return d.AskedBy.Owner
}

func blankedBy(d decision.Decision) string {
	if !d.IsBlanked() {
		return ""
	}
	return nameOr(d.BlankedBy, "The command line")
}

func approvalsNeeded(d decision.Decision) string {
	if d.ApprovalsNeeded == 0 {
		return ""
	}
	return strconv.Itoa(d.ApprovalsNeeded)
}

func lines[T any](items []T, line func(T) string) string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = line(item)
	}
	return strings.Join(all, "\n")
}

func approvalLine(a approval.Approval) string {
	line := nameOr(&a.By, "") + ", " + utcTime(a.At)
	if a.Passkey {
		line += ", passkey"
	}
	return line
}

// fileLine is what sha256sum prints.
func fileLine(f decision.File) string { return strings.TrimSpace(f.SHA256 + "  " + f.Name) }
