package inboxview

import (
	"fmt"

	"docket/board"
	"docket/board/policy"
	"docket/web/internal/views"
)

// ShownField names the checkbox that says which edit of the text the person has read.
const ShownField = "shown"

func isGoverned(q board.Question) bool { return q.ApprovalsNeeded > 0 }

// leftToOthers reports whether the reader has approved a question that is still open, and has no more to do.
func leftToOthers(q board.Question) bool {
	return q.State == board.Unanswered && q.Agreed && !q.MayConfirm
}

// isSettledForReader reports whether the question has ended, or the reader has done their part.
func isSettledForReader(q board.Question) bool { return q.State != board.Unanswered || leftToOthers(q) }

// Tally gives "1 of 2" for an open question that several people must approve, and otherwise nothing.
func Tally(q board.Question) string {
	return views.If(q.State == board.Unanswered, views.Tally(len(q.Approvals), q.ApprovalsNeeded), "")
}

// readerVerdict is the word in the inbox's bar for a question that is settled for the reader.
func readerVerdict(q board.Question) string {
	if leftToOthers(q) {
		return "You agreed: " + Tally(q)
	}
	return Verdict(q)
}

// maxAwaited is how many people a question names as awaited. A policy that names nobody awaits the whole team.
const maxAwaited = 8

// awaitedWords says who could give the approvals that an open question lacks.
func awaitedWords(q board.Question) string {
	lacking := q.ApprovalsNeeded - len(q.Approvals)
	switch {
	case lacking <= 0:
		return "The policy has changed, and is now met. It takes one more press of Approve to decide."
	case len(q.Awaited) > maxAwaited:
		return fmt.Sprintf("Waiting for any %d of %d people.", lacking, len(q.Awaited))
	}
	return "Waiting for " + views.SomeOf(lacking, q.Awaited) + "."
}

// editWarning tells an approver, who may think that theirs is the last word, that an edit needs the others again.
func editWarning(q board.Question) string {
	if q.ApprovalsNeeded < 2 {
		return ""
	}
	return fmt.Sprintf("An edit starts the count again: yours will be the first of %d approvals.", q.ApprovalsNeeded)
}

// mayApprove is false for an approver who can only decline.
func (c questionCard) mayApprove() bool { return c.item.Excluded == "" }

func (c questionCard) lacksPasskey() bool { return c.item.Excluded == policy.NoPasskey }

// textWord is what the question calls the text that it decides.
func (c questionCard) textWord() string {
	return views.If(c.item.Kind == board.Review, "result", "action")
}

// WhyStranded says why nobody can settle a question.
func WhyStranded(q board.Question) string {
	switch {
	case q.PolicyUnmeetable:
		return "Too few people are left who can approve this under the project’s policy."
	case isGoverned(q):
		return "It was asked of " + views.JoinNames(q.To) + ", of whom too few can approve."
	}
	return views.JoinNames(q.To) + " can no longer answer this."
}

// ReaddressLabel names the choice of whom to ask. Under a policy, those who can still approve stay.
func ReaddressLabel(q board.Question) string {
	return views.If(isGoverned(q), "Also ask", "Ask instead")
}

// showsApprovals is false once a single approval has ended the question, since its outcome then says it all.
func (c questionCard) showsApprovals() bool {
	q := c.item.Question
	return isGoverned(q) && (q.State == board.Unanswered || len(q.Approvals) > views.If(q.State == board.Accepted, 1, 0))
}

func (c questionCard) approvalsHeading() string {
	q := c.item.Question
	if q.State == board.Unanswered || q.State == board.Accepted {
		return fmt.Sprintf("%d of %s", len(q.Approvals), views.Plural(q.ApprovalsNeeded, "approval"))
	}
	return "Agreed before it ended"
}
