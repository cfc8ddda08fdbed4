package board_test

import (
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/deferral"
	"docket/board/runs"
)

// deferred makes a task that bot holds as a worker with deferral on. It returns the command's actor, and its completion.
func (w *world) deferred() (board.Actor, board.Finish) {
	c := try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: w.add(), WithToken: true, Lease: time.Minute})).must(w.t)
	equal(w.t, try(w.DeferFinish(ctx, w.bot, c.ClaimID)).must(w.t), deferral.Finish{})
	return w.actor(c.Token).must(w.t), board.Finish{Task: c.Task.Key, ClaimID: c.ClaimID, Status: board.Completed, Summary: "Done", Result: "42"}
}

func TestADeferredFinishSurvivesARestartAndOnlyTheWorkersTakesEffect(t *testing.T) {
	w := newWorld(t)
	command, f := w.deferred()
	asWorker, failure := f, f
	asWorker.Worker, failure.Status = true, board.Failed
	equal(t, w.finish(command, f).Deferred, true)
	equal(t, w.finish(command, asWorker).Deferred, true)
	equal(t, w.finish(w.bot, f).Deferred, true)
	try(w.FinishTask(ctx, command, failure)).refused(t, board.Conflict, "already finished", "completed")
	w.Restart(time.Hour)
	w.is(f.Task, board.Working, "In progress")
	equal(t, try(w.DeferredFinish(ctx, w.bot, f.ClaimID)).must(t), deferral.Finish{Outcome: "completed", Summary: "Done", Result: "42"})
	try(w.DeferredFinish(ctx, w.scoped(w.add()), f.ClaimID)).refused(t, board.NotFound)

	done := w.finish(w.bot, asWorker)
	equal(t, done.Deferred, false)
	equal(t, done.Task.Status, board.Completed)
	equal(t, done.Task.CommentCount, 0)
	try(w.DeferFinish(ctx, w.bot, f.ClaimID)).refused(t, board.ClaimLost)
}

func TestADeferredFinishPassesTheUsualChecksFirst(t *testing.T) {
	w := newWorld(t)
	command, f := w.deferred()
	subtask := w.under(f.Task)
	try(w.FinishTask(ctx, command, f)).refused(t, board.Conflict, "open subtasks")
	equal(t, w.finish(command, board.Finish{ClaimID: w.claim(command, subtask), Status: board.Completed}).Task.Status, board.Completed)
	w.send(f.Task, "bot", "One more thing")
	try(w.FinishTask(ctx, command, f)).refused(t, board.Conflict, "message")
	equal(t, try(w.DeferredFinish(ctx, w.bot, f.ClaimID)).must(t), deferral.Finish{})
}

func TestTheDeferredFinishOfALostClaimBecomesAComment(t *testing.T) {
	w := newWorld(t)
	for status, lose := range map[board.Status]func(key string){
		board.Working:   func(string) { w.Clock.Advance(2 * time.Minute) },
		board.Completed: func(key string) { w.end(key, board.Completed) },
	} {
		command, f := w.deferred()
		f.Result = strings.Repeat("𝄞", 200_000)
		w.finish(command, f)
		lose(f.Task)
		task := w.get(f.Task)
		equal(t, task.Status, status)
		equal(t, task.Comments[0].By.Name, "bot")
		contains(t, task.Comments[0].Body, "finished this as completed", "Done\n\n𝄞")
	}
}

// committed completes a task in a run that reports a commit of seven such digits.
func (w *world) committed(key, digit string) string {
	claim := w.claim(w.bot, key)
	try(w.Runs.Describe(ctx, w.bot, claim, runs.Report{Commit: strings.Repeat(digit, 7)})).must(w.t)
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed})
	return key
}

func (w *world) baseCommits(a board.Actor, key string) (named []string) {
	base := try(w.BaseCommits(ctx, a, key)).must(w.t)
	for _, c := range base.Commits {
		named = append(named, c.Task+" "+c.Commit)
	}
	for _, m := range base.Missing {
		named = append(named, m.Task+" "+string(m.State))
	}
	return named
}

func TestATaskBuildsOnTheCommitsOfItsBlockersThroughGroupsAndPeoplesSteps(t *testing.T) {
	w := newWorld(t)
	after := func(parent string, blockers ...string) string {
		return w.create(board.NewTask{Parent: parent, BlockedBy: blockers})
	}
	first := w.committed(w.add(), "1")
	second := w.committed(after("", first), "2")
	w.reopen(second)
	w.committed(second, "3")
	approval := after("", second)
	w.end(approval, board.Completed)
	same(t, w.baseCommits(w.bot, after("", approval, second)), second+" 3333333")

	group := try(w.CreateTask(ctx, w.bot, board.NewTask{Project: "WEB", Title: "Group", Subtasks: plan(1)})).must(t)
	member := w.committed(group.Subtasks[0].Key, "4")
	parent := after("", group.Key)
	step, failed := after(parent, first), after(parent)
	same(t, w.baseCommits(w.bot, step), member+" 4444444", first+" 1111111")
	// A task's token reads its own blockers, and learns of no other task.
	same(t, w.baseCommits(w.scoped(parent), step), group.Key+" 4444444")
	same(t, w.baseCommits(w.scoped(step), step), first+" 1111111")

	w.committed(step, "5")
	try(w.Runs.Describe(ctx, w.bot, w.claim(w.bot, failed), runs.Report{Commit: "6666666"})).must(t)
	w.end(failed, board.Failed)
	same(t, w.baseCommits(w.bot, parent), member+" 4444444", step+" 5555555")
}

func TestTheCommitOfATaskThatWasCompletedInMidRunIsExpectedUntilItIsSavedOrLost(t *testing.T) {
	w := newWorld(t)
	overtaken := func() (f board.Finish, step string) {
		_, f = w.deferred()
		try(w.Runs.Describe(ctx, w.bot, f.ClaimID, runs.Report{Saved: true})).must(t) // too early to count
		w.end(f.Task, board.Completed)
		step = w.create(board.NewTask{BlockedBy: []string{f.Task}})
		same(t, w.baseCommits(w.bot, step), f.Task+" expected")
		return f, step
	}
	f, step := overtaken()
	try(w.Runs.Describe(ctx, w.bot, f.ClaimID, runs.Report{Commit: "1111111", Saved: true})).must(t)
	same(t, w.baseCommits(w.bot, step), f.Task+" 1111111")

	f, step = overtaken()
	w.Clock.Advance(11 * time.Minute)
	same(t, w.baseCommits(w.bot, step), f.Task+" lost")
	w.finish(w.bot, board.Finish{ClaimID: w.claim(w.bot, step), Status: board.Failed})
	w.reopen(step)
	same(t, w.baseCommits(w.bot, step))
	w.sound()
}

func TestASubtaskBuildsOnItsAncestorsAndWaitsAMinuteForOneThatRuns(t *testing.T) {
	w := newWorld(t)
	_, f := w.deferred()
	try(w.Runs.Describe(ctx, w.bot, f.ClaimID, runs.Report{Commit: "1111111"})).must(t)
	child := w.under(f.Task)
	same(t, w.baseCommits(w.bot, child), f.Task+" 1111111", f.Task+" expected")
	w.Clock.Advance(time.Minute)
	same(t, w.baseCommits(w.bot, child), f.Task+" 1111111", f.Task+" running")
	same(t, w.baseCommits(w.scoped(child), child))
	w.finish(w.bot, board.Finish{ClaimID: f.ClaimID, HandBack: true, Worker: true})
	try(w.Runs.Describe(ctx, w.bot, w.claim(w.bot, child), runs.Report{Commit: "2222222"})).must(t)
	same(t, w.baseCommits(w.bot, w.under(child)), child+" 2222222", f.Task+" 1111111")
}

func TestOnlyTheWorkerAttachesItsDiffAndAReviewShowsThatFirst(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{NeedsReview: true})
	w.attach(w.bot, board.NewAttachment{Task: key, Name: "changes.diff", Content: strings.NewReader("From before the run")}).must(t)
	c := try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: key, WithToken: true})).must(t)
	try(w.DeferFinish(ctx, w.bot, c.ClaimID)).must(t)
	command := w.actor(c.Token).must(t)
	w.attach(command, board.NewAttachment{Task: key, Name: "a/Changes.diff", Worker: true}).refused(t, board.Conflict, "another name")
	w.attach(w.bot, board.NewAttachment{Task: key, Name: "changes.diff"}).refused(t, board.Conflict, "another name")
	mine := w.attach(command, board.NewAttachment{Task: key, Name: "mine.diff"}).must(t)
	workers := w.attach(w.bot, board.NewAttachment{Task: key, Name: "changes.diff", Worker: true}).must(t)
	review := w.finish(w.bot, board.Finish{ClaimID: c.ClaimID, Status: board.Completed, Worker: true}).Review
	same(t, pluck(review.Attachments, func(f board.Attachment) string { return f.ID }), workers.ID, mine.ID)
}
