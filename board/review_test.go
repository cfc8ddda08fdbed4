package board_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
)

// submitted makes a task whose result, "draft", is under review.
func (w *world) submitted() (key, review string) {
	w.t.Helper()
	key, claim := w.claimed(board.NewTask{NeedsReview: true})
	return key, w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed, Summary: "Written", Result: "draft"}).Review.ID
}

func TestAcceptingAReviewCompletesWithTheResultOrItsEdit(t *testing.T) {
	w := newWorld(t)
	for want, edit := range map[string]*string{"draft": nil, "final": new("final")} {
		key, review := w.submitted()
		w.is(key, board.InputRequired, "Needs input")
		equal(t, w.get(key).Claim, nil)
		w.answer(w.ben, board.NewAnswer{Question: review, ExactAction: edit}).must(t)
		o := w.get(key).Outcome
		same(t, []string{string(o.Status), o.Summary, o.Result}, "completed", "Written", want)
	}
}

func TestNoRouteSkipsAReview(t *testing.T) {
	w := newWorld(t)
	key, review := w.submitted()
	w.unchanged(func() {
		try(w.FinishTask(ctx, w.bot, board.Finish{Task: key, Status: board.Completed, Confirmed: true})).refused(t, board.Forbidden)
		try(w.FinishTask(ctx, w.bot, board.Finish{Task: key, Status: board.Failed})).refused(t, board.Forbidden)
		try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, Column: "Done"})).refused(t, board.Forbidden)
		try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, NeedsReview: new(false)})).refused(t, board.Forbidden)
		try(w.WithdrawQuestion(ctx, w.bot, review, "")).refused(t, board.Forbidden)
		try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: key})).refused(t, board.Forbidden)
		try(w.Ask(ctx, w.bot, choice(key))).refused(t, board.Forbidden)
		try(w.CreateTask(ctx, w.bot, board.NewTask{Title: "More", Parent: key})).refused(t, board.Forbidden)
	})
	w.comment(w.bot, board.NewComment{Task: key, Body: "Never mind"}).must(t)
	equal(t, try(w.CancelTasks(ctx, w.bot, board.Cancel{Tasks: []string{key}})).must(t)[0].Status, board.Cancelled)
}

func TestAnAssistantTurnsReviewOnButNeverOff(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	w.update(w.bot, board.TaskChange{Task: key, NeedsReview: new(true)})
	try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, NeedsReview: new(false)})).refused(t, board.Forbidden)
	equal(t, w.update(w.ben, board.TaskChange{Task: key, NeedsReview: new(false)}).NeedsReview, false)
}

func TestWorkThatIsSentBackIsReadyWithItsSubmission(t *testing.T) {
	w := newWorld(t)
	key, review := w.submitted()
	w.answer(w.ana, board.NewAnswer{Question: review, Decline: true}).refused(t, board.Invalid, "note")
	w.decline(review, "Too short")
	equal(t, w.get(key).StatusMessage, "Sent back: Too short")
	q := try(w.ClaimTask(ctx, w.rival, board.NewClaim{})).must(t).Task.Questions[0]
	same(t, []string{q.ExactAction, q.Answer.Note}, "draft", "Too short")
}

func TestDecliningCancelsIfThatWasRequested(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{NeedsReview: true})
	w.cancel(key)
	done := board.Finish{ClaimID: claim, Status: board.Completed}
	review := w.finish(w.bot, done).Review.ID
	equal(t, w.finish(w.bot, done).Review.ID, review)
	w.decline(review, "No")
	w.is(key, board.Cancelled, "Cancelled")
}

func TestAProjectsReviewGoesToItsReviewersAndPassesOverGroups(t *testing.T) {
	w := newWorld(t)
	ok(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{NeedsReview: new(true)}))
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.ReviewerMembership))
	group, first, second := w.group(board.NewTask{})
	w.end(first, board.Completed)
	review := w.finish(w.bot, board.Finish{Task: second, Status: board.Completed}).Review.ID
	w.answer(w.ana, board.NewAnswer{Question: review}).refused(t, board.Forbidden)
	w.answer(w.ben, board.NewAnswer{Question: review}).must(t)
	w.is(group, board.Completed, "Done")
	equal(t, w.finish(w.bot, board.Finish{Task: w.add(), Status: board.Failed}).Task.Status, board.Failed)
}

func TestAGroupWhoseReviewIsDeclinedBecomesAnOrdinaryTask(t *testing.T) {
	w := newWorld(t)
	group, first, second := w.group(board.NewTask{NeedsReview: true})
	w.end(first, board.Completed)
	w.end(second, board.Completed)
	equal(t, w.get(group).Asking.Kind, board.Review)
	w.decline(w.get(group).Asking.ID, "Tie it together")
	same(t, w.drain(w.bot, board.NewClaim{}), group)
}

func TestAPersonWhoCompletesPastAReviewKeepsTheSubmittedWork(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{NeedsReview: true})
	w.finish(w.bot, board.Finish{Task: key, Status: board.Completed, Summary: "Drafted", Result: "The draft"})
	w.end(key, board.Completed)
	o := w.get(key).Outcome
	equal(t, [2]string{o.Summary, o.Result}, [2]string{"Drafted", "The draft"})
}

func TestAGroupsReviewIsForWhoeverPlannedIt(t *testing.T) {
	w := newWorld(t)
	group := w.create(board.NewTask{NeedsReview: true, Subtasks: []board.NewSubtask{{Title: "Step"}}})
	w.finish(w.rival, board.Finish{Task: "WEB-2", Status: board.Completed})
	same(t, w.inbox(w.ana, board.ForMe), w.get(group).Asking.ID)
}

func TestOnlyAReviewerOrAnAdminCompletesPastAReview(t *testing.T) {
	w := newWorld(t)
	cat := w.Person("Cat", board.Member)
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", cat.Email, account.ReviewerMembership))
	key := w.create(board.NewTask{NeedsReview: true})
	w.finish(w.rival, board.Finish{Task: key, Status: board.Completed})
	try(w.FinishTask(ctx, w.ben, board.Finish{Task: key, Status: board.Completed, Confirmed: true})).refused(t, board.Forbidden, "reviewers")
	try(w.MoveTask(ctx, cat.Actor, board.Move{Task: key, Column: "Done"})).refused(t, board.Conflict, "without its review")
	w.finish(cat.Actor, board.Finish{Task: key, Status: board.Completed, Confirmed: true})
}
