package board_test

import (
	"testing"

	"docket/board"
)

// claimAndFail has bot claim a task and fail it.
func (w *world) claimAndFail(key string) board.Task {
	w.t.Helper()
	return w.finish(w.bot, board.Finish{ClaimID: w.claim(w.bot, key), Status: board.Failed, Summary: "Timed out", Result: "Half"}).Task
}

// groupOf makes a group, and returns its key and those of its steps.
func (w *world) groupOf(n board.NewTask, steps ...board.NewSubtask) (string, []string) {
	w.t.Helper()
	for i := range steps {
		steps[i].Title = "Step"
	}
	n.Subtasks = steps
	key := w.create(n)
	return key, pluck(w.get(key).Subtasks, func(s board.Subtask) string { return s.Key })
}

func TestARetriedFailureIsNotTheTasksEnd(t *testing.T) {
	w := newWorld(t)
	group, steps := w.groupOf(board.NewTask{Retries: new(2)}, board.NewSubtask{Ref: "a"}, board.NewSubtask{BlockedBy: []string{"a"}})
	w.add()
	f := board.Finish{ClaimID: w.claim(w.bot, steps[0]), Status: board.Failed, Summary: "Timed out", Result: "Half"}
	w.finish(w.bot, f)
	got := w.finish(w.bot, f).Task // a repeat uses no retry
	equal(t, got.Attempt, 2)
	equal(t, got.RetriesUsed(), 1)
	equal(t, got.Earlier[0].Summary+got.Earlier[0].Result, "Timed outHalf")
	equal(t, got.StatusMessage, "Retry 1 of 2 after a failure. Timed out")
	equal(t, try(w.Wait(ctx, w.bot, board.Wait{Tasks: []string{steps[0], group}, Any: true})).must(t).Ended, false)
	equal(t, try(w.Stuck(ctx, w.ana, "", board.Paging{})).must(t).Count, 0)
	equal(t, w.history(w.ana, steps[0])[0].Kind, board.EventRetried)
	next := try(w.ClaimTask(ctx, w.bot, board.NewClaim{Project: "WEB"})).must(t)
	equal(t, next.Task.Key, steps[0])
	w.finish(w.bot, board.Finish{ClaimID: next.ClaimID, HandBack: true})

	unclaimed := board.Finish{Task: steps[0], Status: board.Failed, RequestID: "once"}
	w.finish(w.bot, unclaimed)
	equal(t, w.finish(w.bot, unclaimed).Task.RetriesUsed(), 2)
	equal(t, w.claimAndFail(steps[0]).Status, board.Failed)
	w.reopen(steps[0])
	equal(t, w.claimAndFail(steps[0]).RetriesUsed(), 1)
	w.sound()
}

func TestAnUnclaimedFailureSentTwiceUsesOneRetry(t *testing.T) {
	w := newWorld(t)
	f := board.Finish{Task: w.create(board.NewTask{Retries: new(3)}), Status: board.Failed, Summary: "Timed out"}
	w.finish(w.bot, f)
	w.unchanged(func() { try(w.FinishTask(ctx, w.bot, f)).refused(t, board.Conflict, "already recorded") })
	f.Summary = "Timed out again"
	equal(t, w.finish(w.bot, f).Task.RetriesUsed(), 2)
	f.ClaimID = w.claim(w.bot, f.Task)
	equal(t, w.finish(w.bot, f).Task.RetriesUsed(), 3)
}

func TestAFormerGroupLeavesItsSchemaAndRetriesToItsSteps(t *testing.T) {
	w := newWorld(t)
	const verdict, own = `{"type":"boolean"}`, `{"type":"null"}`
	for _, declined := range []bool{false, true} {
		group, steps := w.groupOf(board.NewTask{Retries: new(2), ResultSchema: verdict, NeedsReview: declined},
			board.NewSubtask{}, board.NewSubtask{Retries: new(0), ResultSchema: own})
		if !declined {
			try(w.SetGroup(ctx, w.ana, group, false)).must(t)
		}
		w.end(steps[0], board.Completed)
		w.end(steps[1], board.Completed)
		if declined {
			w.decline(w.get(group).Questions[0].ID, "Sum it up")
		}
		equal(t, []any{w.get(steps[0]).Retries, w.get(steps[0]).ResultSchema}, []any{2, verdict})
		equal(t, []any{w.get(steps[1]).Retries, w.get(steps[1]).ResultSchema}, []any{0, own})
		w.finish(w.bot, board.Finish{ClaimID: w.claim(w.bot, group), Status: board.Completed, Result: "Both hold."})
	}
	w.sound()
}

func TestOnlyAnAssistantsFailureOfWantedWorkIsRetried(t *testing.T) {
	w := newWorld(t)
	group, steps := w.groupOf(board.NewTask{Retries: new(5)}, make([]board.NewSubtask, 4)...)
	w.end(steps[0], board.Failed)
	w.is(steps[0], board.Failed, "Failed")
	claim := w.claim(w.bot, steps[1])
	w.cancel(steps[1])
	equal(t, w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Failed}).Task.Status, board.Failed)
	equal(t, w.finish(w.bot, board.Finish{Task: steps[2], Status: board.Cancelled}).Task.Status, board.Cancelled)
	equal(t, w.finish(w.bot, board.Finish{Task: group, Status: board.Failed}).Task.Status, board.Failed)
}

func TestStepsHaveTheirGroupsRetriesAndSchema(t *testing.T) {
	w := newWorld(t)
	top, steps := w.groupOf(board.NewTask{Retries: new(1), ResultSchema: "{}"}, board.NewSubtask{}, board.NewSubtask{Retries: new(0), ResultSchema: `{"type":"null"}`})
	_, nested := w.groupOf(board.NewTask{Parent: top}, board.NewSubtask{})
	beneathAStep := w.under(steps[0])
	w.update(w.bot, board.TaskChange{Task: top, Retries: new(3)})
	has := func(key string, retries int, schema string) {
		t.Helper()
		equal(t, w.get(key).Retries, retries)
		equal(t, w.get(key).ResultSchema, schema)
	}
	has(nested[0], 3, "{}")
	has(steps[1], 0, `{"type":"null"}`)
	has(beneathAStep, 0, "")
	has(try(w.Duplicate(ctx, w.ana, top)).must(t).Subtasks[0].Key, 3, "{}")
	w.update(w.ana, board.TaskChange{Task: steps[1], Clear: []board.Property{board.PropRetries}})
	try(w.SetResultSchema(ctx, w.ana, steps[1], `{"type":"null"}`, " ")).must(t)
	has(steps[1], 3, "{}")
	w.sound()
}

func TestARetrySpendsApprovalsAndKeepsWhatOthersAsked(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{Retries: new(1)})
	approved := w.ask(approval(key))
	w.approve(approved)
	own, subtask := w.ask(choice(key)), w.under(key)
	anas := try(w.Ask(ctx, w.ana, approval(key))).must(t).Question.ID
	equal(t, w.question(approved).Spent, false)
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Failed})
	equal(t, w.question(approved).Spent, true)
	equal(t, w.question(own).State, board.Withdrawn)
	w.is(key, board.InputRequired, "Needs input")
	w.is(subtask, board.Working, "Ready")
	w.sound()
	w.approve(anas)
	equal(t, w.question(anas).Spent, false)
}

func TestARetryWaitsInAPausedGroupAndCanBeCancelledAsItWasSeen(t *testing.T) {
	w := newWorld(t)
	group, steps := w.groupOf(board.NewTask{Retries: new(1)}, board.NewSubtask{})
	claim := w.claim(w.bot, steps[0])
	seen := w.get(steps[0]).Seen().ForBulkCancel()
	try(w.SetPaused(ctx, w.ana, group, true)).must(t)
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Failed})
	w.is(steps[0], board.Working, "Backlog")
	try(w.CancelTasks(board.WithSeen(ctx, seen), w.ana, board.Cancel{Tasks: steps})).must(t)
}

func TestATasksTokenNeitherRaisesItsRetriesNorLoosensItsSchema(t *testing.T) {
	w := newWorld(t)
	group, steps := w.groupOf(board.NewTask{Retries: new(2), ResultSchema: `{"type":"object"}`}, board.NewSubtask{})
	own := w.scoped(steps[0])
	w.update(own, board.TaskChange{Retries: new(1)})
	try(w.UpdateTask(ctx, own, board.TaskChange{Retries: new(2)})).refused(t, board.Forbidden, "not raise")
	try(w.UpdateTask(ctx, own, board.TaskChange{Clear: []board.Property{board.PropRetries}})).refused(t, board.Forbidden, "not raise")
	try(w.UpdateTask(ctx, w.ana, board.TaskChange{Task: group, Retries: new(6)})).refused(t, board.Invalid, "0 to 5")
	try(w.SetResultSchema(ctx, own, steps[0], "", "{}")).refused(t, board.Forbidden)
	try(w.CreateTask(ctx, w.scoped(group), board.NewTask{Title: "Looser", ResultSchema: "{}"})).refused(t, board.Forbidden, "group's result schema")
	nested := board.NewTask{Title: "The same", ResultSchema: `{"type":"object"}`, Subtasks: []board.NewSubtask{{Title: "Looser", ResultSchema: "{}"}}}
	try(w.CreateTask(ctx, w.scoped(group), nested)).refused(t, board.Forbidden, "group's result schema")
	try(w.CreateTask(ctx, own, nested)).must(t)
	try(w.CreateTask(ctx, own, board.NewTask{Title: "Its own helper", ResultSchema: "{}"})).must(t)
}

func TestAnAssistantsResultMustMatchTheSchema(t *testing.T) {
	w := newWorld(t)
	try(w.CreateTask(ctx, w.bot, board.NewTask{Project: "WEB", Title: "Bad", Subtasks: []board.NewSubtask{{Title: "Step", ResultSchema: "{"}}})).
		refused(t, board.Invalid, "Subtask 1", "not JSON")
	group, steps := w.groupOf(board.NewTask{ResultSchema: `{"properties": {"verdict": {"type": "boolean"}}}`},
		board.NewSubtask{}, board.NewSubtask{NeedsReview: true}, board.NewSubtask{}, board.NewSubtask{})
	for i, key := range steps[:3] {
		f := board.Finish{ClaimID: w.claim(w.bot, key), Status: board.Completed}
		if i == 2 {
			try(w.DeferFinish(ctx, w.bot, f.ClaimID)).must(t)
		}
		for result, says := range map[string]string{"": "empty", "nope, not json": "not JSON", `{"verdict": 1}`: "/verdict must be of type boolean"} {
			f.Result = result
			try(w.FinishTask(ctx, w.bot, f)).refused(t, board.Invalid, says)
		}
		f.Result, f.Worker = `{"verdict": true}`, true
		if review := w.finish(w.bot, f).Review; review != nil {
			w.approve(review.ID)
		}
	}
	w.end(steps[3], board.Completed) // a person's result is not checked
	w.is(group, board.Completed, "Done")
}

func TestRetryingFailedStepsReopensOnlyWhatTheFailuresEnded(t *testing.T) {
	w := newWorld(t)
	top, steps := w.groupOf(board.NewTask{}, make([]board.NewSubtask, 3)...)
	inner, innerSteps := w.groupOf(board.NewTask{Parent: top}, board.NewSubtask{})
	try(w.RetryFailedSteps(ctx, w.ana, top)).refused(t, board.Conflict, "no failed step")
	swept, held, unwanted, forgiven := w.under(steps[0]), w.under(steps[0]), w.under(steps[0]), w.under(steps[1])
	deeper, claim := w.under(swept), w.claim(w.bot, held)
	w.cancel(unwanted, steps[2])
	w.end(steps[0], board.Failed)
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Cancelled, Summary: "Stopped"})
	w.claimAndFail(forgiven)
	w.end(steps[1], board.Completed)
	w.claimAndFail(innerSteps[0])
	w.is(top, board.Failed, "Failed")
	try(w.Archive(ctx, w.ana, top, true)).must(t)

	try(w.RetryFailedSteps(ctx, w.bot, top)).refused(t, board.Forbidden)
	try(w.RetryFailedSteps(ctx, w.ana, steps[0])).refused(t, board.Conflict, "not a group")
	try(w.RetryFailedSteps(ctx, w.ben, top)).must(t)
	for _, key := range []string{top, steps[0], swept, held, deeper, inner, innerSteps[0]} {
		w.is(key, board.Working, "Ready")
	}
	w.is(steps[1], board.Completed, "Done")
	w.is(forgiven, board.Failed, "Failed")
	w.is(steps[2], board.Cancelled, "Cancelled")
	w.is(unwanted, board.Cancelled, "Cancelled")
	w.sound()
}
