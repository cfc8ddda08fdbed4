package overviewview

import (
	"slices"
	"time"

	"docket/board"
	"docket/web/internal/views"
)

// Receipts for a row of which nothing more exact is known.
const (
	NoLongerStuck = "No longer stuck"
	NoLongerHere  = "This task is no longer here"
)

// Receipt says why a row has left the list of what is stuck, whoever acted and from whichever page.
// It is empty if the task and its history, newest first, show no reason.
func Receipt(id StuckID, t board.Task, history []board.Event, now time.Time) string {
	if words := mended(id, t, now); words != "" {
		return words
	}
	for _, e := range history {
		switch {
		case e.Field == board.PropDismissed && e.After == string(id.Reason):
			return "Dismissed"
		case e.Field == board.PropAssignee && id.Reason == board.StuckAssigneeAbsent:
			return assignedTo(t)
		case e.Kind == board.EventEnded, e.Kind == board.EventReleased:
			return "" // anything earlier is about an earlier time that it was stuck
		}
	}
	return ""
}

// mended says what in the task's present state removes the row's reason, if anything does.
func mended(id StuckID, t board.Task, now time.Time) string {
	if id.Reason == board.StuckFailed {
		return views.If(t.Status != board.Failed, "Retried", views.If(t.Archived, "Archived", ""))
	}
	if t.Status.Ended() {
		return views.StatusWords[t.Status]
	}
	switch id.Reason {
	case board.StuckBlocked:
		return unblocked(t, id.Cause)
	case board.StuckLapsed, board.StuckAssigneeAbsent:
		return taken(t, id.Reason)
	case board.StuckOverdue:
		return rescheduled(t, now)
	default:
		return readdressed(t)
	}
}

func unblocked(t board.Task, cause string) string {
	i := slices.IndexFunc(t.BlockedBy, func(b board.Blocker) bool { return b.Key == cause })
	switch {
	case i < 0:
		return "Blocker removed"
	case t.BlockedBy[i].Status == board.Completed:
		return cause + " is done"
	case !t.BlockedBy[i].Status.Ended():
		return "Waits for the retry"
	}
	return ""
}

func taken(t board.Task, reason board.StuckReason) string {
	switch {
	case t.Claim != nil:
		return "Claimed by " + t.Claim.Holder.Name
	case t.Assignee != nil && !t.Assignee.IsAssistant(), t.Assignee == nil && reason == board.StuckAssigneeAbsent:
		return assignedTo(t)
	}
	return ""
}

func assignedTo(t board.Task) string {
	if t.Assignee == nil {
		return "Unassigned"
	}
	return "Assigned to " + t.Assignee.Name
}

func rescheduled(t board.Task, now time.Time) string {
	switch {
	case t.Due == "":
		return "Due date removed"
	case t.Due >= now.UTC().Format(time.DateOnly):
		return "Now due " + views.DueDate(t.Due, now)
	}
	return ""
}

func readdressed(t board.Task) string {
	open := slices.DeleteFunc(slices.Clone(t.Questions), func(q board.Question) bool { return q.State != board.Unanswered })
	switch {
	case slices.ContainsFunc(open, func(q board.Question) bool { return q.Stranded }):
		return ""
	case len(open) == 1 && len(open[0].To) > 0:
		return "Now asked of " + views.JoinNames(open[0].To)
	}
	return NoLongerStuck
}
