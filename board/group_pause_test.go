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

func TestOnlyAGroupThatHasStartedIsPausedInTheBacklog(t *testing.T) {
	w := newWorld(t)
	planned, _, _ := w.group(board.NewTask{Column: "Backlog"})
	equal(t, w.get(planned).Paused, false)

	group, running, next := w.group(board.NewTask{})
	w.claim(w.bot, running)
	question := w.ask(approval(group))
	try(w.SetPaused(ctx, w.bot, group, true)).refused(t, board.Forbidden)
	try(w.SetPaused(ctx, w.ana, next, true)).refused(t, board.Conflict, "not a group")
	equal(t, try(w.SetPaused(ctx, w.ana, group, true)).must(t).IsPausedGroup(), true)
	equal(t, w.get(running).IsPausedGroup(), false)
	w.approve(question)
	w.is(group, board.Working, "Backlog")
	same(t, w.readyTasks())

	equal(t, try(w.SetPaused(ctx, w.ana, group, false)).must(t).Paused, false)
	w.is(group, board.Working, "In progress")
	same(t, w.readyTasks(), next)
	w.isSound()
}

func TestAParentThatIsMadeAGroupWhileStepsRunIsActiveAndEndsWithThem(t *testing.T) {
	w := newWorld(t)
	for _, column := range []string{"Backlog", "Ready"} {
		parent, first, second := w.group(board.NewTask{EndsWithSubtasks: new(false)})
		w.drag(parent, column)
		claim := w.claim(w.bot, first)
		try(w.SetGroup(ctx, w.ana, parent, true)).must(t)
		w.is(parent, board.Working, "In progress")
		w.isSound()
		w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed})
		w.end(second, board.Completed)
		w.is(parent, board.Completed, "Done")
	}
}

func TestANewGroupStaysWhereItIsBeforeItsStepsStartAndWithinAPausedGroup(t *testing.T) {
	w := newWorld(t)
	outer := w.create(board.NewTask{EndsWithSubtasks: new(true)})
	idle, _, _ := w.group(board.NewTask{Parent: outer, EndsWithSubtasks: new(false)})
	busy, step, _ := w.group(board.NewTask{Parent: outer, EndsWithSubtasks: new(false)})
	w.claim(w.bot, step)
	try(w.SetGroup(ctx, w.ana, idle, true)).must(t)
	w.is(idle, board.Working, "Ready")
	w.drag(outer, "Backlog")
	try(w.SetGroup(ctx, w.ana, busy, true)).must(t)
	w.is(busy, board.Working, "Backlog")
	w.isSound()
}

func TestAFormerGroupCanBeClaimedOnceItsSubtasksHaveEnded(t *testing.T) {
	w := newWorld(t)
	group, first, second := w.group(board.NewTask{})
	w.finish(w.bot, board.Finish{ClaimID: w.claim(w.bot, first), Status: board.Completed})
	try(w.SetGroup(ctx, w.ana, group, false)).must(t)
	w.end(second, board.Completed)
	same(t, w.readyTasks(), group)

	try(w.SetGroup(ctx, w.ana, group, true)).refused(t, board.Conflict, "no open subtasks")
	w.claim(w.bot, group)
	w.under(group)
	try(w.SetGroup(ctx, w.ana, group, true)).refused(t, board.Conflict, "Take it back")
	try(w.SetGroup(ctx, w.bot, group, true)).refused(t, board.Forbidden)
	w.isSound()
}
