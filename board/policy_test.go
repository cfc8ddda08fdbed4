package board_test

import (
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	approvals "docket/board/approval"
	"docket/board/boardtest"
	"docket/board/notify"
	"docket/board/policy"
)

// committee is a world with two more members, Cy and Di. It is checked when its test ends.
type committee struct {
	*world
	cy, di board.Actor
}

func newCommittee(t *testing.T, p policy.Policy, approvers ...string) committee {
	t.Helper()
	w := newWorld(t)
	c := committee{w, w.Person("Cy", board.Member).Actor, w.Person("Di", board.Member).Actor}
	c.govern(p, approvers...)
	t.Cleanup(w.sound)
	return c
}

var twoApprovals = policy.Policy{Needed: 2}

func (w *world) govern(p policy.Policy, approvers ...string) {
	w.t.Helper()
	ok(w.t, w.SetPolicy(ctx, board.Operator(), "WEB", approvals.NewPolicy{Policy: p, Approvers: approvers}))
}

// deploy asks, as Ana's bot, for an editable approval.
func (w *world) deploy(to ...string) string {
	w.t.Helper()
	return w.ask(board.NewQuestion{Task: w.add(), Kind: board.Approval, Prompt: "Deploy?", ExactAction: "deploy", Editable: true, To: to})
}

func (w *world) agree(a board.Actor, id string) reply[board.Question] {
	return w.answer(a, board.NewAnswer{Question: id})
}

// stands wants a question to be as described, as in "open, agreed Ben, awaits Cy Di".
func (w *world) stands(id, want string) {
	w.t.Helper()
	q := w.question(id)
	got := string(q.State)
	if len(q.Approvals) > 0 {
		got += ", agreed " + strings.Join(pluck(q.Approvals, func(a approvals.Approval) string { return a.By.Name }), " ")
	}
	if len(q.Awaited) > 0 {
		got += ", awaits " + strings.Join(pluck(q.Awaited, nameOfWho), " ")
	}
	equal(w.t, got, want)
}

func nameOfWho(who board.Who) string { return who.Name }

func (w *world) changePerson(email string, c account.PersonChange) {
	w.t.Helper()
	ok(w.t, w.Accounts.UpdatePerson(ctx, board.Operator(), email, c))
}

func TestAPolicyNeedsEnoughOfItsApprovers(t *testing.T) {
	c := newCommittee(t, twoApprovals, "Ben", "cy@example.com", "Di")
	id := c.deploy()
	c.agree(c.ana, id).refused(t, board.Forbidden, "does not name you")
	c.agree(c.rival, id).refused(t, board.Forbidden, "no token can")
	equal(t, c.question(id).Excluded, policy.NotApprover)
	equal(t, c.question(id).MayAnswer, false)

	q := c.answer(c.ben, board.NewAnswer{Question: id, Note: "After lunch"}).must(t)
	same(t, []bool{q.Agreed, q.MayConfirm, q.Answer == nil}, true, false, true)
	c.agree(c.ben, id).refused(t, board.Conflict, "already approved", "1 more approval")
	c.stands(id, "open, agreed Ben, awaits Cy Di")
	c.is(q.Task, board.InputRequired, "Needs input")
	equal(t, try(c.Wait(ctx, c.bot, board.Wait{Question: id})).must(t).Ended, false)

	q = c.answer(c.di, board.NewAnswer{Question: id, Note: "Watch the logs"}).must(t)
	c.stands(id, "accepted, agreed Ben Di")
	equal(t, q.Answer.Note, "Di: Watch the logs\n\nBen, approving: After lunch")
	equal(t, q.Answer.Passkey, false)
	same(t, pluck(c.history(c.ana, q.Task)[:3], func(e board.Event) string { return string(e.Kind) + " " + e.After }),
		"settled accepted", "agreed 2 of 2", "agreed 1 of 2")

	c.changePerson("ben@example.com", account.PersonChange{Disabled: new(true)})
	c.govern(policy.Policy{Needed: 1}, "Cy")
	c.stands(id, "accepted, agreed Ben Di")
	equal(t, c.question(id).ApprovalsNeeded, 2)
}

func TestOneDeclineEndsAQuestionUnderAPolicy(t *testing.T) {
	c := newCommittee(t, policy.Policy{Needed: 3}, "Ben", "Cy", "Di")
	id := c.deploy()
	c.answer(c.ana, board.NewAnswer{Question: id, Decline: true, Note: "No"}).refused(t, board.Forbidden)
	c.answer(c.ben, board.NewAnswer{Question: id, ExactAction: new("deploy --canary"), Note: "Slowly"}).must(t)
	// Cy's page is from before the edit, and he changed nothing on it.
	q := c.answer(c.cy, board.NewAnswer{Question: id, Decline: true, Note: "Not today", ExactAction: new("deploy")}).must(t)
	equal(t, *q.Answer, board.Answer{By: q.Answer.By, At: q.EndedAt, Note: "Cy: Not today\n\n" +
		"Ben, with an approval that no longer counts: Slowly\n\nEdited to this, which was not approved:\ndeploy --canary"})
	// The decision has the text as it was asked, which Ben never approved.
	equal(t, len(c.decision(id).Approvals), 0)
	equal(t, c.decision(id).Note, q.Answer.Note)
	equal(t, q.State, board.Declined)
	c.agree(c.di, id).refused(t, board.Conflict, "Cy has already declined")
}

func TestAnEditVoidsEarlierApprovals(t *testing.T) {
	c := newCommittee(t, twoApprovals)
	id := c.deploy()
	c.answer(c.ben, board.NewAnswer{Question: id, Note: "Fine"}).must(t)
	q := c.answer(c.cy, board.NewAnswer{Question: id, ExactAction: new("deploy --canary")}).must(t)
	c.stands(id, "open, agreed Cy, awaits Ana Ben Di")
	same(t, []string{q.ExactAction, q.PresentText(), q.Edit.By.Name}, "deploy", "deploy --canary", "Cy")
	same(t, c.inbox(c.ben, board.ForMe), id)

	c.unchanged(func() {
		for _, text := range []*string{nil, new("deploy"), new("deploy --force")} {
			c.answer(c.di, board.NewAnswer{Question: id, ExactAction: text}).refused(t, board.Conflict, "has been edited")
		}
	})
	back := c.answer(c.di, board.NewAnswer{Question: id, Shown: q.TextID, ExactAction: new("deploy")}).must(t)
	equal(t, back.Edit.Text, "deploy")
	c.stands(id, "open, agreed Di, awaits Ana Ben Cy")
	c.answer(c.cy, board.NewAnswer{Question: id, Shown: q.TextID}).refused(t, board.Conflict, "has been edited")

	q = c.answer(c.di, board.NewAnswer{Question: id, ExactAction: new("deploy\n--slow")}).must(t)
	q = c.answer(c.ben, board.NewAnswer{Question: id, Shown: q.TextID, ExactAction: new("deploy\r\n--slow")}).must(t)
	c.stands(id, "accepted, agreed Di Ben")
	same(t, []string{q.Answer.ExactAction, q.Answer.Note}, "deploy\n--slow", "Ben, with an approval that no longer counts: Fine")
	equal(t, q.Answer.Edited, true)
}

func TestAnEditThatExpiresIsNoAnswer(t *testing.T) {
	c := newCommittee(t, twoApprovals)
	id := c.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?", ExactAction: "deploy", Editable: true, ExpiresIn: time.Hour})
	shown := c.answer(c.ben, board.NewAnswer{Question: id, ExactAction: new("other")}).must(t).TextID
	c.Clock.Advance(time.Hour)
	c.answer(c.cy, board.NewAnswer{Question: id, Shown: shown}).refused(t, board.Conflict, "expired")
	q := c.question(id)
	same(t, []string{string(q.State), q.PresentText(), c.get(q.Task).Outcome.Result}, "expired", "deploy", "")
	c.stands(id, "expired")
	contains(t, c.decision(id).Note, "Ben", "not approved:\nother")
	same(t, c.inbox(c.cy, board.ForMe))
}

func TestThePresentPolicyDecidesAndLooseningApprovesNothing(t *testing.T) {
	c := newCommittee(t, policy.Policy{})
	id := c.deploy()
	c.govern(twoApprovals)
	c.agree(c.ana, id).must(t)
	c.govern(policy.Policy{Needed: 2, NotOwn: true})
	c.agree(c.ben, id).must(t)
	c.stands(id, "open, agreed Ben, awaits Cy Di")
	c.changePerson("ben@example.com", account.PersonChange{Role: board.Viewer})
	c.agree(c.cy, id).must(t)
	c.stands(id, "open, agreed Cy, awaits Di")
	same(t, c.inbox(c.cy, board.ForMe))

	c.govern(policy.Policy{Needed: 1, NotOwn: true})
	c.stands(id, "open, agreed Cy, awaits Di")
	same(t, c.inbox(c.cy, board.ForMe), id)
	equal(t, try(c.Question(ctx, c.cy, id)).must(t).MayConfirm, true)
	c.agree(c.cy, id).must(t)
	c.stands(id, "accepted, agreed Cy")
	c.changePerson("ben@example.com", account.PersonChange{Role: board.Member})
	c.stands(id, "accepted, agreed Cy")
}

func TestRemovingAPolicyLeavesAnOrdinaryQuestionWithItsEdit(t *testing.T) {
	c := newCommittee(t, twoApprovals, "Ben", "Cy")
	id := c.deploy()
	shown := c.answer(c.ben, board.NewAnswer{Question: id, ExactAction: new("other")}).must(t).TextID
	c.govern(policy.Policy{})
	c.stands(id, "open")
	same(t, c.inbox(c.ana, board.ForMe), id)
	same(t, c.inbox(c.cy, board.ForMe))
	c.agree(c.di, id).refused(t, board.Conflict, "has been edited")
	q := c.answer(c.di, board.NewAnswer{Question: id, Shown: shown}).must(t)
	c.stands(id, "accepted")
	equal(t, q.Answer.ExactAction, "other")
	equal(t, q.ApprovalsNeeded, 0)
}

func TestToNarrowsAPolicyAndNeverWidensIt(t *testing.T) {
	c := newCommittee(t, policy.Policy{Needed: 1, NotOwn: true}, "Ana", "Ben", "Cy")
	c.unchanged(func() {
		for _, to := range []string{"Di", "owner"} {
			n := approval("")
			n.To = []string{to}
			try(c.Ask(ctx, c.bot, n)).refused(t, board.Invalid, "may approve this are: Ben, Cy.")
		}
	})
	id := c.deploy("Cy", "Di")
	c.stands(id, "open, awaits Cy")
	c.agree(c.di, id).refused(t, board.Forbidden, "does not name you")
	c.agree(c.ben, id).refused(t, board.Forbidden, "somebody else")
	same(t, c.inbox(c.di, board.ForMe))
}

func TestNobodyApprovesTheirOwn(t *testing.T) {
	c := newCommittee(t, policy.Policy{Needed: 1, NotOwn: true})
	_, review := c.submitted()
	group := c.create(board.NewTask{NeedsReview: true, Subtasks: []board.NewSubtask{{Title: "Step"}}})
	c.finish(c.ben, board.Finish{Task: c.get(group).Subtasks[0].Key, Status: board.Completed})
	byHand := c.finish(c.ana, board.Finish{Task: c.create(board.NewTask{NeedsReview: true}), Status: board.Completed}).Review.ID
	asked := try(c.Ask(ctx, c.ana, approval(""))).must(t).Question.ID
	for _, id := range []string{c.deploy(), asked, review, c.get(group).Asking.ID, byHand} {
		c.agree(c.ana, id).refused(t, board.Forbidden, "came from you")
		c.stands(id, "open, awaits Ben Cy Di")
	}
	same(t, c.inbox(c.ana, board.ForMe))
	same(t, c.inbox(c.ana, board.ForAnyone))
}

func TestWorkStaysItsOwnersWhoeverSubmitsIt(t *testing.T) {
	c := newCommittee(t, policy.Policy{Needed: 1, NotOwn: true})
	plan := func(steps ...board.NewSubtask) board.Task {
		return try(c.CreateTask(ctx, c.ben, board.NewTask{Project: "WEB", Title: "Work", NeedsReview: true, Subtasks: steps})).must(t)
	}
	complete := func(a board.Actor, key string) *board.Question {
		return c.finish(a, board.Finish{Task: key, Status: board.Completed}).Review
	}
	handedBack := func() string {
		key := plan().Key
		c.finish(c.bot, board.Finish{ClaimID: c.claim(c.bot, key), HandBack: true})
		return key
	}
	sentBack := plan().Key
	c.answer(c.cy, board.NewAnswer{Question: complete(c.bot, sentBack).ID, Decline: true, Note: "No"}).must(t)
	reopened := c.add()
	complete(c.bot, reopened)
	c.reopen(reopened)
	c.update(c.ana, board.TaskChange{Task: reopened, NeedsReview: new(true)})
	group := plan(board.NewSubtask{Title: "Step"})
	complete(c.bot, group.Subtasks[0].Key)

	reviews := []string{
		complete(c.ben, handedBack()).ID, complete(c.rival, handedBack()).ID, complete(c.ben, sentBack).ID, complete(c.ben, reopened).ID,
		c.get(group.Key).Asking.ID,
	}
	for _, id := range reviews {
		c.stands(id, "open, awaits Cy Di")
		c.agree(c.ana, id).refused(t, board.Forbidden, "came from you")
	}
	same(t, c.inbox(c.ana, board.ForMe))
	try(importExport(c.Board.Board, exported(t, c.Board.Board, "WEB"), board.Import{Project: "COPY"})).must(t)
	equal(t, len(c.inbox(c.cy, board.ForMe)), 2*len(reviews))
	same(t, c.inbox(c.ana, board.ForMe))

	takenOver := c.finish(c.rival, board.Finish{ClaimID: c.claim(c.rival, handedBack()), Status: board.Completed}).Review.ID
	same(t, c.inbox(c.ana, board.ForMe), takenOver)
	ok(t, c.DeleteTask(ctx, c.ana, group.Subtasks[0].Key))
	same(t, c.inbox(c.ana, board.ForMe), reviews[4], takenOver)
}

func TestEveryApproverFindsAQuestionAmongThoseTheyAnswered(t *testing.T) {
	c := newCommittee(t, twoApprovals)
	id := c.deploy()
	c.agree(c.ben, id).must(t)
	c.agree(c.cy, id).must(t)
	same(t, c.inbox(c.ben, board.Answered), id)
	same(t, c.inbox(c.cy, board.Answered), id)
	same(t, c.inbox(c.di, board.Answered))
	c.Clock.Advance(24 * time.Hour)
	same(t, c.inbox(c.ben, board.Answered))
}

func TestAFileCannotPassAReviewOffAsAPermissionPrompt(t *testing.T) {
	c := newCommittee(t, twoApprovals)
	c.submitted()
	file := exported(t, c.Board.Board, "WEB")
	forged := strings.Replace(file, `"kind":"review"`, `"kind":"review","permission":true`, 1)
	equal(t, forged == file, false)
	try(importExport(c.Board.Board, forged, board.Import{Project: "COPY"})).refused(t, board.Invalid, "permission prompt")
}

func TestAMergeGoesToThePolicysReview(t *testing.T) {
	c := newConnected(t)
	c.govern(policy.Policy{Needed: 1, NotOwn: true})
	key := c.create(board.NewTask{NeedsReview: true})
	c.finish(c.rival, board.Finish{ClaimID: c.claim(c.rival, key), HandBack: true})
	contains(t, c.send("Faster", "Closes WEB-1", pullMerged), "went to review")
	c.stands(c.get(key).Asking.ID, "open, awaits Ana")
	contains(t, c.send("Again", "Closes WEB-1", pullNumber(3), pullMerged), "is under review")
}

func TestAPolicyLeavesPermissionPromptsAndOtherQuestionsAlone(t *testing.T) {
	c := newCommittee(t, policy.Policy{Needed: 2, NotOwn: true}, "Ben", "Cy")
	key, _ := c.claimed(board.NewTask{})
	id, ended := c.prompting(ctx, permission(key, ""))
	c.agree(c.ben, id).refused(t, board.Forbidden)
	c.approve(id)
	q := ended().must(t)
	equal(t, q.State, board.Accepted)
	equal(t, q.ApprovalsNeeded, 0)
	equal(t, c.answer(c.di, board.NewAnswer{Question: c.ask(choice(key)), Value: "Red"}).must(t).State, board.Accepted)
}

func TestNobodyPassesOverAPolicysReview(t *testing.T) {
	c := newCommittee(t, twoApprovals)
	parent := c.add()
	key, claim := c.claimed(board.NewTask{Parent: parent, NeedsReview: true})
	complete := func(key string) reply[board.Finished] {
		return try(c.FinishTask(ctx, c.ana, board.Finish{Task: key, Status: board.Completed, Confirmed: true}))
	}
	complete(key).refused(t, board.Forbidden, "Take it back")
	review := c.finish(c.bot, board.Finish{ClaimID: claim, Status: board.Completed, Result: "draft"}).Review.ID
	c.agree(c.ben, review).must(t)
	off := board.TaskChange{Task: key, NeedsReview: new(false)}
	c.unchanged(func() {
		complete(key).refused(t, board.Forbidden, "under review")
		complete(parent).refused(t, board.Forbidden, "subtask that needs review")
		try(c.MoveTask(ctx, c.ana, board.Move{Task: key, Column: "Done"})).refused(t, board.Forbidden, "under review")
		try(c.UpdateTask(ctx, c.ana, off)).refused(t, board.Forbidden, "remove the policy first")
		refused(t, c.UpdateTasks(ctx, c.ana, []string{key}, off), board.Forbidden, "remove the policy first")
	})

	c.cancel(key)
	try(c.UpdateTask(ctx, c.ana, off)).refused(t, board.Forbidden)
	c.reopen(key)
	for _, key := range []string{try(c.Duplicate(ctx, c.ana, key)).must(t).Key, key} {
		try(c.MoveTask(ctx, c.ana, board.Move{Task: key, Column: "Done"})).must(t)
		review = c.get(key).Asking.ID
		c.stands(review, "open, awaits Ana Ben Cy Di")
	}
	shown := c.answer(c.ben, board.NewAnswer{Question: review, ExactAction: new("final")}).must(t).TextID
	c.is(key, board.InputRequired, "Needs input")
	c.answer(c.cy, board.NewAnswer{Question: review, Shown: shown}).must(t)
	equal(t, c.get(key).Outcome.Result, "final")
	equal(t, complete(parent).must(t).Task.Status, board.Completed)
}

func TestAProjectsReviewStaysOnUnderAPolicy(t *testing.T) {
	c := newCommittee(t, policy.Policy{Needed: 1})
	ok(t, c.UpdateProject(ctx, c.ana, "WEB", board.ProjectChange{NeedsReview: new(true)}))
	refused(t, c.UpdateProject(ctx, c.ana, "WEB", board.ProjectChange{NeedsReview: new(false)}), board.Forbidden, "remove the policy first")

	key := c.add()
	step := c.under(key)
	try(c.SetGroup(ctx, c.ana, key, true)).must(t)
	try(c.FinishTask(ctx, c.ana, board.Finish{Task: key, Status: board.Completed, Confirmed: true})).refused(t, board.Forbidden, "its subtasks first")
	c.approve(c.finish(c.ben, board.Finish{Task: step, Status: board.Completed}).Review.ID)
	equal(t, c.get(key).Asking.Kind, board.Review)

	command, f := c.deferred()
	c.finish(command, f)
	f.Worker = true
	equal(t, c.finish(c.bot, f).Review.ApprovalsNeeded, 1)
}

func TestApproversComeBeforeReviewersAndAdminsStandInForNeither(t *testing.T) {
	c := newCommittee(t, policy.Policy{Needed: 1}, "Cy")
	ok(t, c.Accounts.SetMembership(ctx, c.ana, "WEB", "ben@example.com", account.ReviewerMembership))
	key, review := c.submitted()
	c.stands(review, "open, awaits Cy")
	same(t, c.question(review).To)
	refused(t, c.SetPolicy(ctx, c.ana, "WEB", approvals.NewPolicy{Policy: twoApprovals}), board.Invalid, "reviewers of WEB", ": Ben.")
	c.govern(policy.Policy{Needed: 1})
	c.stands(review, "open, awaits Ben")

	c.changePerson("ben@example.com", account.PersonChange{Disabled: new(true)})
	c.stuck(c.ana, key+" unanswerable")
	c.agree(c.ana, review).refused(t, board.Forbidden)
	try(c.Readdress(ctx, c.ana, review, []string{"Ana"})).refused(t, board.Conflict, "Change the policy")
	c.govern(policy.Policy{})
	c.stuck(c.ana)
	c.approve(review)
}

func TestAQuestionWithTooFewApproversIsStuckUntilThatIsMended(t *testing.T) {
	c := newCommittee(t, policy.Policy{Needed: 3, NotOwn: true})
	open := c.deploy()
	c.changePerson("di@example.com", account.PersonChange{Disabled: new(true)})
	c.stuck(c.ana, "WEB-1 unanswerable")
	same(t, c.inbox(c.ana, board.ForMe), open)
	same(t, try(c.InboxItem(ctx, c.ana, open)).must(t).Answerers)
	c.Person("Ed", board.Member)
	c.stuck(c.ana)
	c.stands(open, "open, awaits Ben Cy Ed")

	c.govern(twoApprovals, "Ben", "Cy", "Ed")
	named := c.deploy("Ben", "Cy")
	c.agree(c.ben, named).must(t)
	try(c.Readdress(ctx, c.ana, named, []string{"Ed"})).refused(t, board.Conflict, "Ben, Cy")
	c.changePerson("cy@example.com", account.PersonChange{Role: board.Viewer})
	c.stuck(c.ana, "WEB-2 unanswerable")
	same(t, pluck(try(c.InboxItem(ctx, c.ana, named)).must(t).Answerers, nameOfWho), "Ed")
	try(c.Readdress(ctx, c.ana, named, []string{"Ana"})).refused(t, board.Invalid, "Ben, Ed")
	try(c.Readdress(ctx, c.ana, named, []string{"Ed"})).must(t)
	c.stands(named, "open, agreed Ben, awaits Ed")
	c.stuck(c.ana)
}

func TestOnlyThoseAwaitedAreToldAndReminded(t *testing.T) {
	w := newListeners(t)
	ok(t, w.SetReminderTime(ctx, w.ana, "WEB", time.Hour))
	w.govern(policy.Policy{Needed: 2, NotOwn: true})
	id := w.deploy()
	w.told("ben asked", "cy asked", "slack asked")
	equal(t, try(w.Overview(ctx, w.rival, "")).must(t).WaitingOnOwnerCount, 1)
	equal(t, try(w.Overview(ctx, w.bot, "")).must(t).WaitingOnOwnerCount, 0)
	w.agree(w.ben, id).must(t)
	equal(t, try(w.Overview(ctx, w.rival, "")).must(t).WaitingOnOwnerCount, 0)
	w.Clock.Advance(time.Hour)
	w.told("cy reminder")
	w.Clock.Advance(time.Hour)
	w.told("cy escalated", "slack escalated")

	w.govern(policy.Policy{Needed: 3})
	w.told("ana asked")
	w.answer(w.ana, board.NewAnswer{Question: id, ExactAction: new("other")}).must(t)
	w.told("ben asked")
	w.changePerson("cy@example.com", account.PersonChange{Disabled: new(true)})
	w.told("ana stuck", "slack stuck")
}

func TestAWebhookTellsAnApprovalFromTheAnswer(t *testing.T) {
	c := newCommittee(t, twoApprovals)
	id := c.deploy()
	try(c.Notifications.AddChannel(ctx, c.ana, notify.NewChannel{Kind: notify.WebhookChannel, Project: "WEB", Address: "https://example.com/"})).must(t)
	sent := func() (events []string) {
		for all := c.take(); len(all) > 0; all = c.take() {
			if n := all[0].Notices[0]; n.Question == id {
				events = append(events, strings.Join([]string{n.By, string(n.Event), n.After}, " "))
			}
			ok(t, c.Notifications.ReportDelivery(ctx, all[0], notify.Report{}))
		}
		return events
	}
	c.agree(c.ben, id).must(t)
	same(t, sent(), "Ben agreed 1 of 2")
	c.agree(c.cy, id).must(t)
	same(t, sent(), "Cy agreed 2 of 2", "Cy settled accepted")
}

func TestOnlyAnAdminSetsAPolicyAndOnlyOneThatCanBeMet(t *testing.T) {
	c := newCommittee(t, policy.Policy{})
	c.Person("Vi", board.Viewer)
	set := func(a board.Actor, p policy.Policy, approvers ...string) error {
		return c.SetPolicy(ctx, a, "WEB", approvals.NewPolicy{Policy: p, Approvers: approvers})
	}
	c.unchanged(func() {
		refused(t, set(c.ben, twoApprovals), board.Forbidden)
		refused(t, set(c.bot, twoApprovals), board.Forbidden)
		try(c.PolicyCandidates(ctx, c.ben, "WEB")).refused(t, board.Forbidden)
		refused(t, set(c.ana, policy.Policy{Needed: -1}), board.Invalid, "from 1 to 10")
		refused(t, set(c.ana, policy.Policy{Needed: 5}), board.Invalid, "Ana, Ben, Cy, Di.")
		refused(t, set(c.ana, policy.Policy{Needed: 4, NotOwn: true}), board.Invalid, "other than the asker")
		refused(t, set(c.ana, twoApprovals, "Ben", "ben@example.com"), board.Invalid, "are: Ben.")
		refused(t, set(c.ana, twoApprovals, "Ben", "Vi"), board.Invalid, "a viewer")
		refused(t, set(c.ana, twoApprovals, "Ben", "bot"), board.Invalid, "an assistant")
		refused(t, set(c.ana, twoApprovals, "Ben", ""), board.NotFound)
	})
	ok(t, set(c.ana, policy.Policy{Needed: 2, NotOwn: true}, "Di", "Cy", "Ben"))
	const said = "2 approvals from ben@example.com, cy@example.com, di@example.com, never of one's own request"
	equal(t, try(c.Projects(ctx, c.bot)).must(t)[0].Policy.String(), said)
	equal(t, try(c.Accounts.Changes(ctx, c.ana, board.Paging{})).must(t).Items[0].What, "set the policy of WEB to "+said)
	contains(t, exported(t, c.Board.Board, "WEB"), `"field":"policy","before":"none","after":"2 approvals from`)

	c.changePerson("di@example.com", account.PersonChange{Disabled: new(true)})
	ok(t, set(c.ana, policy.Policy{Needed: 1}, "Ben", "di@example.com"))
	same(t, pluck(try(c.PolicyCandidates(ctx, c.ana, "WEB")).must(t), func(p approvals.Candidate) [2]bool { return [2]bool{p.Named, p.CanDecide} }),
		[2]bool{false, true}, [2]bool{true, true}, [2]bool{false, true}, [2]bool{true, false})
}

func TestAPasskeyConfirmsOneQuestionAndItsText(t *testing.T) {
	c := newCommittee(t, twoApprovals)
	keyOf := func(a board.Actor) *boardtest.Authenticator { return c.Passkey(boardtest.Person{Actor: a}) }
	id, other := c.deploy(), c.deploy()
	c.agree(c.ben, id).must(t)
	strict := func(a board.Actor) error {
		return c.SetPolicy(ctx, a, "WEB", approvals.NewPolicy{Policy: policy.Policy{Needed: 2, Passkey: true}})
	}
	refused(t, strict(c.ana), board.Forbidden, "You have none yet")
	anas, bens := keyOf(c.ana), keyOf(c.ben)
	ok(t, anas.Confirm(c.ana, strict))
	refused(t, c.SetPolicy(ctx, c.ana, "WEB", approvals.NewPolicy{}), board.Forbidden, "Confirm with your passkey")
	c.stands(id, "open, awaits Ana Ben Cy Di")

	equal(t, try(c.Question(ctx, c.cy, id)).must(t).Excluded, policy.NoPasskey)
	c.agree(c.cy, id).refused(t, board.Forbidden, "Add one")
	signed := c.ben.WithAssertion(bens.AssertionFor(c.ben, c.agree(c.ben, id).err))
	c.agree(signed, other).refused(t, board.Forbidden, "passkey")
	c.answer(signed, board.NewAnswer{Question: id, ExactAction: new("other")}).refused(t, board.Forbidden, "passkey")
	c.agree(signed, id).must(t)
	ok(t, anas.Confirm(c.ana, func(a board.Actor) error { return c.agree(a, id).err }))
	c.stands(id, "accepted, agreed Ben Ana")
	equal(t, c.question(id).Answer.Passkey, true)
	c.answer(c.cy, board.NewAnswer{Question: other, Decline: true, Note: "No"}).must(t)
}

func TestAFileGrantsNothingUnderAPolicy(t *testing.T) {
	c := newCommittee(t, twoApprovals, "Ben", "Cy", "Di")
	done, open := c.deploy(), c.deploy()
	c.agree(c.ben, done).must(t)
	c.agree(c.cy, done).must(t)
	c.answer(c.ben, board.NewAnswer{Question: open, ExactAction: new("other"), Note: "From the file"}).must(t)
	c.govern(policy.Policy{Needed: 2, Passkey: true}, "Ben", "Cy", "Di")
	file := exported(t, c.Board.Board, "WEB")
	c.govern(policy.Policy{})

	there := openWorld(t, board.Options{})
	there.govern(twoApprovals)
	report := try(importExport(there.Board.Board, file, board.Import{Project: "WEB"})).must(t)
	contains(t, strings.Join(report.Warnings, "\n"), "keeps its own settings")
	equal(t, try(there.ProjectSettings(ctx, there.ana, "WEB")).must(t).Policy.String(), "2 approvals from any member")
	there.stands(done, "accepted")
	equal(t, there.question(done).Answer.Imported, true)
	there.stands(open, "open, awaits Ana Ben")
	there.agree(there.ana, open).must(t)
	q := there.agree(there.ben, open).must(t)
	same(t, []string{q.Answer.ExactAction, q.Answer.Note}, "deploy", "")

	report = try(importExport(there.Board.Board, file, board.Import{Project: "NEW"})).must(t)
	contains(t, strings.Join(report.Warnings, "\n"), "gives NEW this policy", `The approver "cy@example.com" has no account`)
	equal(t, try(there.ProjectSettings(ctx, there.ana, "NEW")).must(t).Policy.String(), "2 approvals from Cy, Di, ben@example.com, each with a passkey")
	there.stuck(there.ana, "NEW-2 unanswerable")
	there.agree(there.ana, there.get("NEW-2").Asking.ID).refused(t, board.Forbidden, "does not name you")

	elsewhere := boardtest.New(t, board.Options{})
	for name, role := range map[string]board.Role{"Ana": board.Admin, "Ben": board.Member, "Cy": board.Member, "Di": board.Member} {
		elsewhere.Person(name, role)
	}
	try(importExport(elsewhere.Board, file, board.Import{Project: "WEB"})).must(t)
	equal(t, exported(t, elsewhere.Board, "WEB"), file)
}

func TestAnImportInTheBrowserDoesNotTurnPasskeysOn(t *testing.T) {
	w := newWorld(t)
	file := board.PortableProject{
		Key: "NEW", Name: "New", Policy: &board.PortablePolicy{Needed: 2, Passkey: true},
		Columns: []board.PortableColumn{{Name: "Later", Stage: board.BacklogStage}, {Name: "Next", Stage: board.ReadyStage}, {Name: "Now", Stage: board.ActiveStage}},
	}
	contains(t, strings.Join(w.imports(file, board.Import{Project: "NEW"}).Warnings, "\n"), "also needed passkeys")
	equal(t, try(w.ProjectSettings(ctx, w.ana, "NEW")).must(t).Policy.Policy, twoApprovals)
	file.Policy.Approvers = []board.PortableWho{{Name: "Ana", Assistant: "bot"}}
	try(w.Import(ctx, w.ana, file, board.Import{Project: "BAD"})).refused(t, board.Invalid, "Only people approve")
}

func TestARestoreDoesNotLoosenAPolicy(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	w.Person("Cy", board.Member)
	w.govern(twoApprovals, "Ana", "Ben", "Cy")
	id := w.deploy()
	backup := w.backUp()
	w.govern(policy.Policy{Needed: 1, Passkey: true}, "Ana", "Cy")
	w.restore(backup)
	equal(t, try(w.ProjectSettings(ctx, w.ana, "WEB")).must(t).Policy.String(), "2 approvals from ana@example.com, cy@example.com, each with a passkey")
	w.stands(id, "open, awaits Ana Cy")
	w.sound()
}

func TestARestoreLetsNobodyDecideInPlaceOfPeopleWhomTheBackupLacks(t *testing.T) {
	readsTheFile(t)
	one := policy.Policy{Needed: 1}
	nameZoe := func(w *world) { w.govern(one, "Zoe") }
	for name, c := range map[string]struct{ before, after func(*world) }{
		"it had no policy":       {func(*world) {}, nameZoe},
		"it named nobody":        {func(w *world) { w.govern(one) }, nameZoe},
		"it named somebody else": {func(w *world) { w.govern(one, "Ben") }, nameZoe},
		"it lacks every reviewer": {func(w *world) { w.govern(one) }, func(w *world) {
			ok(w.t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "zoe@example.com", account.ReviewerMembership))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.before(w)
			_, review := w.submitted()
			questions := []string{w.deploy(), review}
			backup := w.backUp()
			w.Person("Zoe", board.Member)
			c.after(w)
			for range 2 { // the second time, the database that is replaced lacks Zoe's account too
				w.Clock.Advance(time.Second)
				var notes strings.Builder
				try(board.Backup{Database: w.Path, File: backup, Force: true, Notes: &notes}.Restore(ctx)).must(t)
				if !strings.Contains(notes.String(), "docket project set:\n  - WEB needs 1 approval from zoe@example.com\n") {
					t.Errorf("the notes are %q", &notes)
				}
				for _, id := range questions {
					w.agree(w.ben, id).refused(t, board.Forbidden)
					w.stands(id, "open")
				}
				w.sound()
			}
			w.govern(one, "Ben")
			w.stands(review, "open, awaits Ben")
			equal(t, w.agree(w.ben, questions[0]).must(t).State, board.Accepted)
		})
	}
}

func TestARestoreDoesNotOpenAPolicysReviewsToEverybody(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	w.Person("Cy", board.Member)
	place := func(email string, m account.Membership) { ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", email, m)) }
	place("ben@example.com", account.ReviewerMembership)
	w.govern(policy.Policy{Needed: 1})
	_, review := w.submitted()
	backup := w.backUp()
	place("cy@example.com", account.ReviewerMembership)
	place("ben@example.com", account.PlainMembership)
	w.restore(backup)
	w.stands(review, "open, awaits Cy")
	w.sound()
}
