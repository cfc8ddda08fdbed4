package overviewview

import (
	"cmp"
	"slices"
	"time"

	"docket/board"
	"docket/web/internal/views"
)

// NoLongerHere is the receipt of a task that was deleted, or is out of the person's sight.
const NoLongerHere = "This task is no longer here"

// Receipt says why a row has left the list of what is stuck, whoever acted and from whichever page. in is the task's column.
func Receipt(id StuckID, state board.StuckState, t board.Task, in board.Column, now time.Time) string {
	if state == board.StuckDismissed {
		return "Dismissed"
	}
	return cmp.Or(mended(id, t, in, now), "No longer stuck")
}

// mended words how a task that is no longer stuck now stands, if there is more to say than that.
func mended(id StuckID, t board.Task, in board.Column, now time.Time) string {
	if id.Reason == board.StuckFailed {
		return views.If(t.Status != board.Failed, retried(t, in), views.If(t.Archived, "Archived", ""))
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

// retried says so if nobody will take the task yet, as when it is a step of a paused group.
func retried(t board.Task, in board.Column) string {
	switch {
	case in.Stage == board.BacklogStage:
		return "Retried, but waits in " + views.Isolate(in.Name)
	case t.Blocked && t.Status == board.Working:
		return "Retried, but is blocked"
	}
	return "Retried"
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
		return "Claimed by " + views.Isolate(t.Claim.Holder.Name)
	case t.Assignee != nil && !t.Assignee.IsAssistant(), reason == board.StuckAssigneeAbsent:
		return assignedTo(t)
	}
	return ""
}

func assignedTo(t board.Task) string {
	if t.Assignee == nil {
		return "Unassigned"
	}
	return "Assigned to " + views.Isolate(t.Assignee.Name)
}

func rescheduled(t board.Task, now time.Time) string {
	if t.Due == "" {
		return "Due date removed"
	}
	return "Now due " + views.DueDate(t.Due, now)
}

func readdressed(t board.Task) string {
	open := slices.DeleteFunc(slices.Clone(t.Questions), func(q board.Question) bool { return q.State != board.Unanswered })
	if len(open) == 1 && len(open[0].To) > 0 {
		return "Now asked of " + views.JoinNames(open[0].To)
	}
	return ""
}
