package mcpbridge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/board"
	"docket/board/wire/record"
)

// This file words a reply's `next` field, which tells the model what to do now. It is in the reply because some clients show a model
// nothing but tool descriptions and replies.

func nextForCancelRequest(key string) string {
	return "Cancelling " + key + " was requested. Stop, and call finish_task with outcome cancelled, or completed if the work was already done."
}

// withCancelRequest tells the holder of a claim if its task is to be cancelled, in a reply that does not include the task.
func withCancelRequest(r record.Reply, s board.Standing) record.Reply {
	if s.MustStop {
		r.CancelRequested, r.Next = true, nextForCancelRequest(s.Task)
	}
	return r
}

// nextForTask says to stop or to wait for an answer, or returns "" if neither applies.
func (b *bridge) nextForTask(t board.Task) string {
	switch q := t.Asking; {
	case record.MustStop(t.Card):
		return nextForCancelRequest(t.Key)
	case q != nil:
		if i := slices.IndexFunc(t.Questions, func(open board.Question) bool { return open.ID == q.ID }); i >= 0 {
			return b.nextForQuestion(t.Questions[i])
		}
		return b.waitingFor(q.ID, q.Kind)
	default:
		return ""
	}
}

func (b *bridge) waitingFor(id string, kind board.QuestionKind) string {
	what := "Waiting for a person to answer"
	if kind == board.Review {
		what = "Not done yet: waiting for review"
	}
	return fmt.Sprintf("%s at %s. Call wait with question %s, now or later; the answer is kept.", what, record.QuestionURL(b.site, id), id)
}

func (b *bridge) nextForQuestion(q board.Question) string {
	switch accepted := q.State == board.Accepted; {
	case q.State == board.Unanswered && q.ApprovalsNeeded > 0:
		return approvalsSoFar(q) + " " + b.waitingFor(q.ID, q.Kind)
	case q.State == board.Unanswered:
		return b.waitingFor(q.ID, q.Kind)
	case accepted && q.Answer.Imported && (q.Kind == board.Approval || q.ApprovalsNeeded > 0):
		return "Not approved: an imported file says that it was, but nobody approved it on this board. Ask again."
	case accepted && q.Blanked && q.Kind == board.Approval:
		return "Not approved: an admin has blanked the text that was approved. Ask again."
	case q.Spent:
		return "Not approved any more: that was for an attempt that failed. Check whether it was done then, and ask again before you do it."
	case q.Kind == board.Review && accepted:
		return "The review was accepted, so the task is completed."
	case q.Kind == board.Review && q.State == board.Declined:
		return "The work was sent back. Read the note; claim the task again to rework it, unless it is in a backlog column, where it waits for a person."
	case accepted && q.Answer.Edited:
		return "Approved with edits. Do answer.exact_action, not what you proposed."
	case accepted:
		return ""
	case q.Kind == board.Approval:
		return fmt.Sprintf("Not approved: the question was %s. Do not take the action.", endedAs(q.State))
	default:
		return fmt.Sprintf("There is no answer: the question was %s.", endedAs(q.State))
	}
}

// approvalsSoFar keeps a model from taking some of a policy's approvals for the answer.
func approvalsSoFar(q board.Question) string {
	text := fmt.Sprintf("Not approved yet: %d of the %d needed have agreed", len(q.Approvals), q.ApprovalsNeeded)
	switch {
	case q.Stranded:
		return text + ", and too few people may approve. An admin has to mend that."
	case len(q.Approvals) >= q.ApprovalsNeeded:
		return text + ", but one of them must confirm since the rules changed."
	}
	return text + ", and more approvals are awaited."
}

func endedAs(state board.QuestionState) string {
	if state == board.Expired {
		return "left until it expired"
	}
	return string(state)
}

func nextForBoard(o board.Overview) string {
	if o.SubmitOnly {
		return "This token is submit-only. Hand work to the team with create_task, and follow it with wait. list_tasks gives the tasks that you made."
	}
	for _, held := range o.Claims {
		if record.MustStop(held.Card) {
			return nextForCancelRequest(held.Key)
		}
	}
	for _, q := range o.Questions {
		if q.State != board.Unanswered {
			return "Question " + q.ID + " has ended. Collect it with wait, and act on it."
		}
	}
	return ""
}

func (b *bridge) nextForClaim(c board.Claimed) string {
	const work = "Do the work, then call finish_task with this claim_id. If you need a decision, call ask_human."
	switch {
	case c.ClaimID == "":
		return nextForNoClaim(c.PassedOver)
	case c.Ended:
		return "The claim that this request_id made has ended. To claim again, use a new request_id."
	case c.ManySiblings:
		return cmp.Or(b.nextForTask(c.Task), work+" Many more steps of "+c.Task.Parent+
			" are ready. If they are small, take them in one claim_task with parent "+c.Task.Parent+" and count 100, and finish all in one finish_task with items.")
	default:
		return cmp.Or(b.nextForTask(c.Task), work)
	}
}

func nextForNoClaim(passed board.PassedOver) string {
	switch {
	case len(passed.AtLimit) > 0:
		return "Nothing was claimed: " + strings.Join(passed.AtLimit[:min(len(passed.AtLimit), 10)], ", ") + " is at its work-in-progress limit. Try again later."
	case len(passed.SpentBudgets) > 0:
		return "Nothing was claimed. " + passed.SpentBudgets[0].Reason()
	default:
		return "No task is ready. Try again later, or give timeout_seconds to wait for one."
	}
}

func nextForCancel(cards []board.Card) (next string) {
	for _, card := range cards {
		if record.MustStop(card) {
			return nextForCancelRequest(card.Key)
		}
		if !card.Status.Ended() {
			next = "Tasks with cancel_requested end when their holders stop. Call wait to see that."
		}
	}
	return next
}
