package taskview

import (
	"slices"

	"docket/board"
	"docket/web/internal/views"
)

// line is one entry of the activity: an event, or a run of one assistant's reports of status and progress, or of its uses of
// standing permissions.
type line struct {
	// events has the newest first.
	events []board.Event
	// cursor is where the history goes on after the line.
	cursor string
}

func isReport(e board.Event) bool {
	return e.Kind == board.EventChanged && (e.Field == board.PropStatusMessage || e.Field == board.PropProgress)
}

func isUse(e board.Event) bool { return e.Kind == board.EventPermissionUsed }

func folds(e board.Event) bool { return isReport(e) || isUse(e) }

// lineFor finds the line into which an event folds, or returns -1. An assistant's reports and uses alternate, so one may pass
// a line of the other kind.
func lineFor(lines []line, e board.Event) int {
	for n := len(lines) - 1; n >= 0 && folds(e) && folds(lines[n].events[0]) && sameAuthor(e, lines[n].events[0]); n-- {
		if lines[n].events[0].Kind == e.Kind {
			return n
		}
	}
	return -1
}

func sameAuthor(a, b board.Event) bool {
	return a.By != nil && b.By != nil && a.By.Address() == b.By.Address()
}

// linesOf folds a page of history into lines, newest first.
func linesOf(history board.Page[board.Event]) (lines []line) {
	for i, e := range history.Items {
		if e.Kind == board.EventSeen {
			continue // a message shows its own receipt
		}
		if n := lineFor(lines, e); n >= 0 {
			lines[n].events = append(lines[n].events, e)
			lines[len(lines)-1].cursor = history.Cursors[i]
		} else {
			lines = append(lines, line{[]board.Event{e}, history.Cursors[i]})
		}
	}
	return lines
}

// FillsLines reports whether a page of history makes n lines, the last of which cannot go on in the next page.
func FillsLines(history board.Page[board.Event], n int) bool {
	lines := linesOf(history)
	return len(lines) > n || len(lines) == n && !folds(lines[n-1].events[0])
}

// CutToLines ends a page of history after n lines, if it has more.
func CutToLines(history board.Page[board.Event], n int) board.Page[board.Event] {
	lines := linesOf(history)
	if len(lines) <= n {
		return history
	}
	end := slices.Index(history.Cursors, lines[n-1].cursor) + 1
	return board.Page[board.Event]{Items: history.Items[:end], Cursors: history.Cursors[:end], Next: lines[n-1].cursor}
}

// updates splits a run of reports into the calls that made them, newest first. One call can set both status and progress.
func (l line) updates() (updates [][]board.Event) {
	for _, e := range l.events {
		if n := len(updates) - 1; n >= 0 && len(updates[n]) == 1 && updates[n][0].At.Equal(e.At) && updates[n][0].Field != e.Field {
			updates[n] = append(updates[n], e)
		} else {
			updates = append(updates, []board.Event{e})
		}
	}
	return updates
}

// reportSentence gives the latest status and progress of some reports, which have the newest first.
func reportSentence(reports []board.Event) string {
	latest := func(field board.Property) string {
		if i := slices.IndexFunc(reports, func(e board.Event) bool { return e.Field == field }); i >= 0 {
			return reports[i].After
		}
		return ""
	}
	status, progress := latest(board.PropStatusMessage), latest(board.PropProgress)
	if status != "" && progress != "" {
		return "reported " + views.Quoted(status) + " at " + progress
	}
	return eventSentence(reports[0])
}
