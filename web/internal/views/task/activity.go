package taskview

import (
	"strings"

	"docket/board"
	"docket/board/tasklink"
	"docket/web/internal/views"
	inboxview "docket/web/internal/views/inbox"
)

// eventSentence says what an event did, after the name of who did it.
func eventSentence(e board.Event) string {
	switch e.Kind {
	case board.EventCreated:
		return "created the task"
	case board.EventChanged:
		return changeSentence(e)
	case board.EventCommented:
		return views.If(len(e.Comment.Receipts) > 0, "sent a message", "commented")
	case board.EventSchedule:
		return "had a schedule start this from the template " + views.Quoted(e.After)
	case board.EventSeen:
		return "saw a message"
	case board.EventAttached:
		return "attached " + views.Quoted(e.After)
	case board.EventDetached:
		return "removed the file " + views.Quoted(e.Before)
	case board.EventClaimed:
		return "claimed the task" + views.If(e.Note == "", "", " as "+views.Quoted(e.Note))
	case board.EventReleased:
		return releaseSentence(e)
	case board.EventAsked:
		return views.If(views.IsPermission(*e.Question), "asked for permission", askedWords[e.Question.Kind])
	case board.EventAgreed:
		return views.If(e.Field == board.PropExactAction, "edited the text and agreed to it", "agreed") + " (" + views.Isolate(e.After) + ")"
	case board.EventSettled:
		return settledSentence(*e.Question)
	case board.EventCollected:
		return views.If(e.Question.Answer != nil, "collected the answer", "saw that the question had ended")
	case board.EventCancelRequested:
		return "asked for the task to be cancelled"
	case board.EventEnded:
		return endedWords[board.Status(e.After)]
	case board.EventReopened:
		return "reopened the task"
	case board.EventRetried:
		return "failed, so the task is tried again (retry " + views.Isolate(e.After) + ")"
	case board.EventDeleted:
		return "deleted " + e.Before
	default:
		return "changed the task"
	}
}

var askedWords = map[board.QuestionKind]string{
	board.Approval: "asked for approval", board.Review: "submitted the work for review",
	board.Choice: "asked for a choice", board.Text: "asked a question", board.Form: "asked for a form to be filled in",
}

var endedWords = map[board.Status]string{
	board.Completed: "completed the task", board.Failed: "ended the task as failed", board.Cancelled: "cancelled the task",
}

func settledSentence(q board.Question) string {
	switch {
	case q.State == board.Expired:
		return "closed a question that had expired"
	case q.State == board.Withdrawn:
		return "withdrew a question"
	case q.Answer.RelayedBy != nil:
		return "relayed an answer from " + views.Isolate(q.Answer.By.Name)
	case q.Answer.StandingPermission != "":
		return "approved, and made a standing permission"
	default:
		return strings.ToLower(inboxview.Verdict(q))
	}
}

func releaseSentence(e board.Event) string {
	switch board.ClaimEnding(e.After) {
	case board.HandedBack:
		return "handed the task back"
	case board.Lapsed:
		return "ended the claim of " + views.Isolate(e.Before) + ", which had lapsed"
	case board.Revoked:
		return "ended the claim of " + views.Isolate(e.Before) + ", which lost its access"
	case board.TakenBack:
		return "took the task back from " + views.Isolate(e.Before)
	default:
		return "ended the claim of " + views.Isolate(e.Before)
	}
}

func changeSentence(e board.Event) string {
	either := func(added, removed string) string { return views.If(e.After != "", added, removed) }
	switched := func(on, off string) string { return views.If(e.After == "true", on, off) }
	switch e.Field {
	case board.PropTitle:
		return "renamed the task from " + views.Quoted(e.Before) + " to " + views.Quoted(e.After)
	case board.PropDescription:
		return either("edited the description", "removed the description")
	case board.PropColumn:
		return "moved the task from " + views.Isolate(e.Before) + " to " + views.Isolate(e.After)
	case board.PropPlace:
		return "moved the task within " + views.Isolate(e.After)
	case board.PropPriority:
		return "set the priority to " + views.PriorityWords[board.Priority(e.After)]
	case board.PropAssignee:
		return either("assigned the task to "+views.Isolate(e.After), "unassigned "+views.Isolate(e.Before))
	case board.PropDue:
		return either("set the due date to "+e.After, "removed the due date")
	case board.PropNeedsReview:
		return switched("turned review on", "turned review off")
	case board.PropGroup:
		return switched("made the task end with its subtasks", "made the task stop ending with its subtasks")
	case board.PropRetries:
		return either("set the retries to "+views.Isolate(e.After), "removed the task’s own retries")
	case board.PropResultSchema:
		return either(views.If(e.Before == "", "added a result schema", "changed the result schema"), "removed the result schema")
	case board.PropLabels:
		return either("added the label "+views.Quoted(e.After), "removed the label "+views.Quoted(e.Before))
	case board.PropBlockedBy:
		return either("marked the task as blocked by "+e.After, "removed the blocker "+e.Before)
	case tasklink.PropLinks, tasklink.PropState, tasklink.PropChecks, tasklink.PropMerge:
		return linkSentence(e)
	case board.PropParent, board.PropStepOrder, board.PropSent:
		return treeSentence(e)
	case board.PropSubtasks:
		return either("added the subtask "+e.After, "removed the subtask "+e.Before)
	case board.PropChecklist:
		return either("added "+views.Quoted(e.After)+" to the checklist", "removed "+views.Quoted(e.Before)+" from the checklist")
	case board.PropChecked:
		return either("ticked "+views.Quoted(e.After), "unticked "+views.Quoted(e.Before))
	case board.PropStatusMessage:
		return either("reported "+views.Quoted(e.After), "cleared the status message")
	case board.PropProgress:
		return either("set progress to "+e.After, "cleared the progress")
	case board.PropAskedOf:
		return "passed a question from " + views.Isolate(e.Before) + " to " + views.Isolate(e.After)
	case board.PropDismissed:
		return "dismissed the task from the list of what is stuck"
	case board.PropArchived:
		return switched("archived the task", "put the task back on the board")
	default:
		return "changed the task"
	}
}
