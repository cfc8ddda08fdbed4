package overviewview

import (
	"slices"
	"strings"

	"docket/board"
	"docket/web/internal/views"
)

// ShownParam is the query parameter in which an open overview remembers its stuck rows, in order.
const ShownParam = "shown"

// StuckID identifies a row of what is stuck, and is all that the page remembers of it.
type StuckID struct {
	Task   string
	Reason board.StuckReason
	// Cause is the key of the blocker for which the row was first listed, if any.
	Cause string
}

// IDOf identifies the row of a stuck task.
func IDOf(s board.Stuck) StuckID {
	id := StuckID{Task: s.Key, Reason: s.Reason}
	if s.Blocker != nil {
		id.Cause = s.Blocker.Key
	}
	return id
}

// Matches ignores the cause, since a task that is left with another failed blocker keeps its row.
func (id StuckID) Matches(s board.Stuck) bool { return id.Task == s.Key && id.Reason == s.Reason }

// String gives "WEB-1.failed" or "WEB-2.blocked.WEB-1".
func (id StuckID) String() string {
	return strings.TrimSuffix(id.Task+"."+string(id.Reason)+"."+id.Cause, ".")
}

func (id StuckID) element() string { return "stuck-" + id.Task + "-" + string(id.Reason) }

// ParseShown reads the value of [ShownParam]. It skips repeats, and whatever names no reason.
func ParseShown(text string) (ids []StuckID) {
	seen := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		task, rest, _ := strings.Cut(word, ".")
		reason, cause, _ := strings.Cut(rest, ".")
		id := StuckID{task, board.StuckReason(reason), cause}
		if stuckIcons[id.Reason] != "" && !seen[id.element()] {
			seen[id.element()] = true
			ids = append(ids, id)
		}
	}
	return ids
}

// StuckRow is a task that is stuck, or that was while the page was open.
type StuckRow struct {
	board.Stuck
	ID StuckID
	// Receipt is set once the task is no longer stuck. If the task is deleted or out of sight, the row has nothing else.
	Receipt string
}

// stuckGroup is a row, with the rows of the tasks that its failure holds up.
type stuckGroup struct {
	StuckRow
	held []StuckRow
}

func (g stuckGroup) rows() []StuckRow { return append([]StuckRow{g.StuckRow}, g.held...) }

// groupStuck puts each blocked task beneath its failed blocker. A group stands where the first of its rows did.
func groupStuck(rows []StuckRow) (groups []stuckGroup) {
	for _, row := range rows {
		head := row
		cause := slices.IndexFunc(rows, func(r StuckRow) bool { return r.ID.Reason == board.StuckFailed && r.ID.Task == row.ID.Cause })
		isHeld := cause >= 0 && row.ID.Reason == board.StuckBlocked
		if isHeld {
			head = rows[cause]
		}
		at := slices.IndexFunc(groups, func(g stuckGroup) bool { return g.ID == head.ID })
		if at < 0 {
			at, groups = len(groups), append(groups, stuckGroup{StuckRow: head})
		}
		if isHeld {
			groups[at].held = append(groups[at].held, row)
		}
	}
	return groups
}

// stuckShown is how many groups that are still stuck come before the fold, and heldShown how many rows beneath one cause.
const (
	stuckShown = 8
	heldShown  = 3
)

// stuckGroups splits the list at its fold. Receipts do not count, so that they never hide what still needs somebody.
func (p Overview) stuckGroups() (shown, more []stuckGroup) {
	groups, stuck := groupStuck(p.StuckRows), 0
	for i, g := range groups {
		if stuck == stuckShown {
			return groups[:i], groups[i:]
		}
		if slices.ContainsFunc(g.rows(), func(r StuckRow) bool { return r.Receipt == "" }) {
			stuck++
		}
	}
	return groups, nil
}

func (p Overview) hasReceipts() bool {
	return slices.ContainsFunc(p.StuckRows, func(r StuckRow) bool { return r.Receipt != "" })
}

// keptAddress leads to the page with its stuck rows in their present places.
func (p Overview) keptAddress() string {
	var ids []string
	for _, row := range p.StuckRows {
		ids = append(ids, row.ID.String())
	}
	return p.Address.With(ShownParam, strings.Join(ids, " ")).String()
}

// addressOf leads back to a row, which by then may have its receipt.
func (p Overview) addressOf(s board.Stuck) string { return p.keptAddress() + "#" + IDOf(s).element() }

func (p Overview) stuckCount() string { return atLeast(p.Stuck.Count, p.Stuck.Capped) }

var stuckIcons = map[board.StuckReason]views.IconName{
	board.StuckFailed: views.IconName(board.Failed), board.StuckBlocked: views.IconBlocked, board.StuckOverdue: views.IconCalendar,
	board.StuckLapsed: views.IconAlert, board.StuckAssigneeAbsent: views.IconAlert, board.StuckUnanswerable: views.IconPeople,
}
