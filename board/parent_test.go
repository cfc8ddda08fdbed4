package board_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/policy"
)

// reparent gives a task a parent, or with "" none.
func (w *world) reparent(a board.Actor, key, parent string) reply[board.Task] {
	c := board.TaskChange{Task: key, Parent: parent}
	if parent == "" {
		c.Clear = []board.Property{board.PropParent}
	}
	return try(w.UpdateTask(ctx, a, c))
}

// withSteps makes a task with n subtasks, by default a group, and returns their keys.
func (w *world) withSteps(top board.NewTask, n int) (key string, steps []string) {
	w.t.Helper()
	for range n {
		top.Subtasks = append(top.Subtasks, board.NewSubtask{Title: "A step"})
	}
	key = w.create(top)
	return key, w.stepsOf(key)
}

func (w *world) stepsOf(key string) []string {
	w.t.Helper()
	return pluck(w.get(key).Subtasks, func(s board.Subtask) string { return s.Key })
}

func (w *world) passesCheck() {
	w.t.Helper()
	same(w.t, try(w.Check(ctx)).must(w.t))
}

func TestAMovedTreeTakesItsUsageAndGetsItsNewAncestorsBlockers(t *testing.T) {
	w := newWorld(t)
	from := w.add()
	moved := w.under(from)
	done, open := w.under(moved), w.under(moved)
	w.finish(w.bot, board.Finish{ClaimID: w.claim(w.bot, done), Status: board.Completed, Usage: costing(2)})
	spent := w.get(from).Usage
	to := w.create(board.NewTask{BlockedBy: []string{w.add()}})

	equal(t, w.reparent(w.bot, moved, to).must(t).Parent, to)
	equal(t, w.get(to).Usage, spent)
	equal(t, w.get(from).Usage.IsZero(), true)
	equal(t, w.get(from).Ready, true)
	equal(t, w.get(open).Blocked, true)
	w.passesCheck()
	w.unchanged(func() { w.reparent(w.bot, moved, to).must(t) })

	// The parent is now newer than its subtasks.
	equal(t, len(try(w.Duplicate(ctx, w.ana, to)).must(t).Subtasks), 1)
	w.reparent(w.bot, moved, "").must(t)
	equal(t, w.get(open).Ready, true)
	w.reparent(w.ana, moved, to).must(t)
	ok(t, w.DeleteTask(ctx, w.ana, to))
	w.passesCheck()
}

func TestANewParentMustBeAbleToTakeTheTree(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	top := w.add()
	step := w.under(top)
	awaited, ended, elsewhere, deep := w.add(), w.add(), w.create(board.NewTask{Project: "OPS"}), w.add()
	waiting := w.create(board.NewTask{BlockedBy: []string{step}})
	w.update(w.bot, board.TaskChange{Task: step, AddBlockedBy: []string{awaited}})
	w.end(ended, board.Completed)
	for range 7 {
		deep = w.under(deep)
	}
	reviewed, claimID := w.claimed(board.NewTask{NeedsReview: true})
	w.finish(w.bot, board.Finish{ClaimID: claimID, Status: board.Completed})
	empty := w.create(board.NewTask{EndsWithSubtasks: new(true)})
	large, _ := w.withSteps(board.NewTask{}, 500)
	w.under(large)
	w.unchanged(func() {
		w.reparent(w.ana, top, top).refused(t, board.Invalid, "its own parent")
		w.reparent(w.ana, top, step).refused(t, board.Invalid, "is beneath")
		w.reparent(w.ana, top, awaited).refused(t, board.Invalid, "wait for each other")
		w.reparent(w.ana, top, waiting).refused(t, board.Invalid, "wait for each other")
		w.reparent(w.ana, top, elsewhere).refused(t, board.Invalid, "another project")
		w.reparent(w.ana, top, ended).refused(t, board.Conflict, "has ended")
		w.reparent(w.ana, top, reviewed).refused(t, board.Conflict, "under review")
		w.reparent(w.ana, top, deep).refused(t, board.TooLarge, "8 levels", step)
		w.reparent(w.ana, ended, empty).refused(t, board.Conflict, "no open step")
		w.reparent(w.ana, large, top).refused(t, board.TooLarge, "500")
	})
	w.reparent(w.ana, step, deep).must(t)
	w.reparent(w.ana, ended, top).must(t)
	w.passesCheck()
}

func TestOnlyAPersonMovesATaskOutFromUnderWhatHoldsIt(t *testing.T) {
	w := newWorld(t)
	for words, hold := range map[string]func(group string, steps []string){
		"needs review": func(group string, _ []string) { w.update(w.ana, board.TaskChange{Task: group, NeedsReview: new(true)}) },
		"wait for WEB": func(group string, _ []string) {
			w.update(w.ana, board.TaskChange{Task: group, AddBlockedBy: []string{w.add()}})
		},
		"wait for all of": func(group string, _ []string) {
			w.update(w.ana, board.TaskChange{Task: w.add(), AddBlockedBy: []string{group}})
		},
		"is paused": func(group string, steps []string) {
			w.claim(w.bot, steps[2])
			try(w.SetPaused(ctx, w.ana, group, true)).must(t)
		},
		"result schema": func(group string, _ []string) {
			try(w.SetResultSchema(ctx, w.ana, group, "", `{"type": "object"}`)).must(t)
		},
	} {
		group, steps := w.withSteps(board.NewTask{}, 3)
		hold(group, steps)
		w.unchanged(func() { w.reparent(w.bot, steps[0], "").refused(t, board.Forbidden, words) })
		w.reparent(w.ben, steps[0], "").must(t)
		if words != "result schema" {
			w.reparent(w.bot, w.under(steps[1]), group).must(t) // what holds it stays above it
		}
	}
	w.passesCheck()
}

func TestAGroupEndsWhenAPersonMovesItsLastOpenStepOut(t *testing.T) {
	w := newWorld(t)
	group, steps := w.withSteps(board.NewTask{}, 2)
	w.end(steps[0], board.Completed)
	w.reparent(w.bot, steps[1], "").refused(t, board.Forbidden, "last open step", group)
	w.update(w.ana, board.TaskChange{Task: group, NeedsReview: new(true)})
	w.reparent(w.ana, steps[1], "").must(t)
	w.is(group, board.InputRequired, "Needs input")
	w.reparent(w.ana, steps[0], "").refused(t, board.Conflict, "under review")

	emptied, steps := w.withSteps(board.NewTask{}, 1)
	w.reparent(w.ana, steps[0], "").must(t)
	w.is(emptied, board.Working, "Ready")
}

func TestAMovedTaskFollowsItsNewGroup(t *testing.T) {
	w := newWorld(t)
	waiting, _ := w.withSteps(board.NewTask{Column: "Backlog", Retries: new(2)}, 1)
	moved := w.reparent(w.bot, w.add(), waiting).must(t)
	equal(t, []any{moved.Column, moved.Retries}, []any{"Backlog", 2})

	ready, _ := w.withSteps(board.NewTask{}, 1)
	held, claimID := w.claimed(board.NewTask{})
	w.reparent(w.rival, held, ready).refused(t, board.Conflict, "bot")
	w.update(w.bot, board.TaskChange{ClaimID: claimID, Parent: ready})
	w.is(ready, board.Working, "In progress")

	// A claim's clock stops while its task has an open subtask.
	step := w.add()
	w.reparent(w.rival, step, held).must(t)
	equal(t, w.get(held).Claim.ExpiresAt.IsZero(), true)
	w.reparent(w.rival, step, "").must(t)
	equal(t, w.get(held).Claim.ExpiresAt.IsZero(), false)
	w.passesCheck()
}

func TestAMoveDoesNotResetTheCountOfUnattendedRuns(t *testing.T) {
	w := newWorld(t)
	runaway := w.add()
	for range 3 {
		w.finish(w.bot, board.Finish{ClaimID: w.claim(w.bot, runaway), HandBack: true})
	}
	attended := w.add()
	w.comment(w.ana, board.NewComment{Task: attended, Body: "Noted"}).must(t)
	w.reparent(w.bot, attended, runaway).refused(t, board.Forbidden, "without a person")
	w.reparent(w.bot, w.add(), runaway).must(t)
}

func TestUnderAPolicyAMovedTaskTakesItsReviewAlong(t *testing.T) {
	w := newWorld(t)
	_, steps := w.withSteps(board.NewTask{NeedsReview: true}, 3)
	w.end(steps[0], board.Completed)
	w.govern(policy.Policy{Needed: 1})
	w.reparent(w.ana, steps[0], "").refused(t, board.Forbidden, "policy")
	equal(t, w.reparent(w.ben, steps[1], "").must(t).NeedsReview, true)
}

func TestATasksTokenMovesOnlyWithinItsScope(t *testing.T) {
	w := newWorld(t)
	top, outside := w.add(), w.add()
	first, second := w.under(top), w.under(top)
	scoped := w.scoped(top)
	w.reparent(scoped, first, second).must(t)
	w.unchanged(func() {
		w.reparent(scoped, first, outside).refused(t, board.NotFound)
		w.reparent(scoped, outside, first).refused(t, board.NotFound)
		w.reparent(scoped, first, "").refused(t, board.Forbidden)
		try(w.UpdateTask(ctx, scoped, board.TaskChange{Task: first, Before: outside})).refused(t, board.NotFound)
	})

	group, _ := w.withSteps(board.NewTask{Parent: top, ResultSchema: `{"type": "object"}`}, 1)
	lax := try(w.CreateTask(ctx, scoped, board.NewTask{Title: "Lax", ResultSchema: `{}`})).must(t).Key
	w.reparent(scoped, lax, group).refused(t, board.Forbidden, "result schema")

	// History and the feed name no task that is outside the scope now, and the feed's cursor stays good.
	cursor := try(w.Events(ctx, scoped, board.Feed{Paging: board.Paging{Cursor: "now"}})).must(t).Next
	arrived := w.under(outside)
	w.reparent(w.ana, arrived, top).must(t)
	w.reparent(w.ana, second, outside).must(t)
	try(w.Events(ctx, scoped, board.Feed{Paging: board.Paging{Cursor: cursor}})).must(t)
	for _, e := range append(w.history(scoped, top), w.history(scoped, arrived)...) {
		for _, hidden := range []string{outside, first, second} {
			equal(t, e.Before == hidden || e.After == hidden, false)
		}
	}
	latest := w.history(w.ana, arrived)[0]
	equal(t, []any{latest.Field, latest.Before, latest.After}, []any{board.PropParent, outside, top})
}

func TestWorkThatLeavesATokensScopeIsHandedBack(t *testing.T) {
	w := newWorld(t)
	top := w.add()
	branch := w.under(top)
	held, asked := w.under(branch), w.under(branch)
	token := w.Assistant(boardtest.Person{Actor: w.ana}, account.NewToken{Assistant: "scoped", Scope: board.Scope{Task: top}})
	claimed := try(w.ClaimTask(ctx, token.Actor, board.NewClaim{Task: held, WithToken: true})).must(t)
	claimsOwn := try(w.Accounts.ActorForToken(ctx, claimed.Token, board.Scope{})).must(t)
	narrowed := try(w.Accounts.ActorForToken(ctx, token.Token, board.Scope{Task: asked})).must(t)
	question := try(w.Ask(ctx, token.Actor, approval(asked))).must(t).Question.ID

	w.unchanged(func() {
		w.reparent(w.bot, branch, "").refused(t, board.Conflict, held)
		w.reparent(w.bot, asked, "").refused(t, board.Conflict, question)
	})
	wait := w.waiting(token.Actor, board.Wait{Tasks: []string{branch}})
	w.reparent(w.ana, branch, "").must(t)
	wait().refused(t, board.NotFound)
	equal(t, w.get(held).Ready, true)
	equal(t, w.question(question).State, board.Withdrawn)
	try(w.Task(ctx, claimsOwn, held)).refused(t, board.ErrorOf(board.ErrCredential).Code)
	try(w.Task(ctx, narrowed, asked)).refused(t, board.NotFound)
	w.passesCheck()
}

func TestASubmitterMovesNothingAndStillCancelsItsTaskUnderAParent(t *testing.T) {
	w := newWorld(t)
	outsider := w.token(w.ana, account.NewToken{Assistant: "outsider", SubmitOnly: true})
	submit := func() string { return try(w.CreateTask(ctx, outsider, board.NewTask{Title: "A wish"})).must(t).Key }
	key := submit()
	w.reparent(outsider, key, submit()).refused(t, board.Forbidden)
	w.reparent(w.ana, key, w.create(board.NewTask{Title: "Secret"})).must(t)
	seen := try(w.Task(ctx, outsider, key)).must(t)
	equal(t, seen.Parent+seen.ParentTitle, "")
	equal(t, try(w.CancelTasks(ctx, outsider, board.Cancel{Tasks: []string{key}})).must(t)[0].Status, board.Cancelled)
}

func TestStepsKeepTheOrderThatTheyAreGiven(t *testing.T) {
	w := newWorld(t)
	older := w.create(board.NewTask{Title: "Older", Column: "Backlog"})
	group, s := w.withSteps(board.NewTask{}, 3)
	w.end(s[0], board.Completed)
	w.update(w.bot, board.TaskChange{Task: s[2], Before: s[0]})
	same(t, w.stepsOf(group), s[2], s[0], s[1])
	equal(t, try(w.ClaimTask(ctx, w.bot, board.NewClaim{Project: "WEB"})).must(t).Task.Key, s[2])
	w.update(w.ana, board.TaskChange{Task: s[0], After: s[1]})
	w.reparent(w.bot, older, group).must(t)
	newer := w.under(group)
	want := []string{s[2], s[1], s[0], older, newer}
	same(t, w.stepsOf(group), want...)
	equal(t, try(w.Duplicate(ctx, w.ana, group)).must(t).Subtasks[3].Title, "Older")

	other := openWorld(t, board.Options{})
	try(importExport(other.Board.Board, exported(t, w.Board.Board, "WEB"), board.Import{Project: "WEB"})).must(t)
	same(t, other.stepsOf(group), want...)
}

func TestACardIsPlacedAboveAnotherOfItsColumn(t *testing.T) {
	w := newWorld(t)
	first, second, later := w.add(), w.add(), w.create(board.NewTask{Column: "Backlog"})
	try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: later, Before: first})).refused(t, board.Conflict, "one column")
	w.update(w.bot, board.TaskChange{Task: later, Column: "Ready", Before: second})
	same(t, w.list(w.bot, board.TaskFilter{Sort: board.ByColumn}), first, later, second)
}

func TestAnAssistantLabelsAndLinksAnEndedTask(t *testing.T) {
	w := newWorld(t)
	key, other := w.add(), w.add()
	w.end(key, board.Completed)
	got := w.update(w.bot, board.TaskChange{Task: key, AddLabels: []string{"shipped"}, AddLinks: someLinks(1), Check: []string{}})
	equal(t, []any{got.Status, got.Labels, len(got.Links)}, []any{board.Completed, []string{"shipped"}, 1})
	w.unchanged(func() {
		for _, c := range []board.TaskChange{
			{Title: "Other"}, {Parent: other}, {Before: other}, {NeedsReview: new(true)}, {Progress: new(0)}, {AddChecklist: []string{"More"}},
			{Clear: []board.Property{board.PropDue}},
		} {
			c.Task, c.AddLabels = key, []string{"more"}
			try(w.UpdateTask(ctx, w.bot, c)).refused(t, board.Conflict, "only its labels and links")
		}
	})
}
