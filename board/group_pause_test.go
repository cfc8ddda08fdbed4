package board_test

import (
	"testing"
	"time"

	"docket/board"
)

func (w *world) drag(key, column string) {
	w.t.Helper()
	try(w.MoveTask(ctx, w.ana, board.Move{Task: key, Column: column})).must(w.t)
}

func (w *world) readyTasks() []string {
	w.t.Helper()
	return w.list(w.ana, board.TaskFilter{Ready: new(true)})
}

func TestMovingAGroupToTheBacklogPausesItUntilItLeaves(t *testing.T) {
	w := newWorld(t)
	for _, column := range []string{"Ready", "In progress"} {
		group, running, next := w.group(board.NewTask{})
		inner, deep, asking := w.group(board.NewTask{Parent: group})
		claim, question := w.claim(w.bot, running), w.ask(approval(asking))
		w.drag(deep, "Ready")

		w.drag(group, "Backlog")
		w.is(running, board.Working, "In progress")
		w.is(asking, board.InputRequired, "Needs input")
		w.approve(question)
		w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed})
		same(t, w.list(w.ana, board.TaskFilter{Column: "Backlog"}), group, next, inner, asking, deep)
		same(t, w.readyTasks())

		w.drag(group, column)
		w.is(group, board.Working, column)
		same(t, w.readyTasks(), next, asking, deep)
		w.isSound()
		w.cancel(group)
	}
}

func TestWorkThatComesBackToAPausedGroupWaitsInTheBacklog(t *testing.T) {
	w := newWorld(t)
	group := w.create(board.NewTask{EndsWithSubtasks: new(true)})
	between := w.under(group)
	handed, handedClaim := w.claimed(board.NewTask{Parent: between})
	taken, _ := w.claimed(board.NewTask{Parent: group})
	lapsed, _ := w.claimed(board.NewTask{Parent: group})
	failed, failedClaim := w.claimed(board.NewTask{Parent: group})
	reviewed, reviewedClaim := w.claimed(board.NewTask{Parent: group, NeedsReview: true})
	w.drag(group, "Backlog")

	w.finish(w.bot, board.Finish{ClaimID: handedClaim, HandBack: true})
	try(w.TakeBack(ctx, w.ana, taken)).must(t)
	w.finish(w.bot, board.Finish{ClaimID: failedClaim, Status: board.Failed})
	w.reopen(failed)
	w.finish(w.bot, board.Finish{ClaimID: reviewedClaim, Status: board.Completed})
	w.decline(w.get(reviewed).Asking.ID, "Shorter")
	w.Clock.Advance(lease + time.Second)
	same(t, w.drain(w.bot, board.NewClaim{}))
	for _, key := range []string{group, handed, taken, lapsed, failed, reviewed} {
		w.is(key, board.Working, "Backlog")
	}

	w.drag(group, "Ready")
	equal(t, len(w.readyTasks()), 5)
	w.isSound()
}

func TestRunningWorkNeitherAddsReadyStepsToAPausedGroupNorResumesIt(t *testing.T) {
	w := newWorld(t)
	group, running, next := w.group(board.NewTask{})
	w.claim(w.bot, running)
	w.drag(group, "Backlog")

	w.under(running)
	w.create(board.NewTask{Parent: group, Subtasks: plan(1)})
	w.create(board.NewTask{Parent: group, Column: "In progress", Subtasks: plan(1)})
	w.update(w.bot, board.TaskChange{Task: group, AddSubtasks: plan(1)})
	same(t, w.readyTasks())

	// Like any task in the backlog, a step can be claimed by its key.
	w.claim(w.bot, next)
	w.is(group, board.Working, "Backlog")
	w.isSound()
}

func TestItsFirstClaimTakesAGroupOutOfTheBacklog(t *testing.T) {
	w := newWorld(t)
	group, first, second := w.group(board.NewTask{Column: "Backlog"})
	w.claim(w.bot, first)
	w.is(group, board.Working, "In progress")
	w.is(second, board.Working, "Backlog")
}

func TestAnAssistantPausesOnlyTheStepsThatItCouldMoveItself(t *testing.T) {
	w := newWorld(t)
	group, held, free := w.group(board.NewTask{})
	w.claim(w.rival, held)
	reviewed, claim := w.claimed(board.NewTask{Parent: group, NeedsReview: true})
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed})
	before := len(w.history(w.ana, held)) + len(w.history(w.ana, reviewed))

	w.update(w.bot, board.TaskChange{Task: group, Column: "Backlog"})
	w.is(free, board.Working, "Backlog")
	equal(t, len(w.history(w.ana, held))+len(w.history(w.ana, reviewed)), before)
	w.isSound()
}

func TestMovingAParentThatIsNoGroupPausesNothing(t *testing.T) {
	w := newWorld(t)
	parent, first, second := w.group(board.NewTask{EndsWithSubtasks: new(false)})
	w.drag(parent, "Backlog")
	third := w.under(parent)
	same(t, w.readyTasks(), first, second, third)
}

func TestAPauseLeavesAStepThatAPersonIsWorkingOn(t *testing.T) {
	w := newWorld(t)
	group, mine, next := w.group(board.NewTask{})
	w.drag(mine, "In progress")
	w.drag(group, "Backlog")
	w.drag(group, "In progress")
	w.is(mine, board.Working, "In progress")
	same(t, w.readyTasks(), next)
}
