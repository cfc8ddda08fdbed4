package stepwise_test

import (
	"context"
	"fmt"
	"testing"

	"docket/board"
	"docket/board/internal/stepwise"
)

// large is too many tasks for one step.
const large = 3 * stepwise.MinTasks

func TestALargeGroupIsPausedCancelledAndArchivedInSteps(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(large, board.NewSubtask{})
	last := fmt.Sprint("WEB-", large+1)
	must(w.FinishTask(w.ctx, w.bot, board.Finish{Task: last, Status: board.Failed}))

	w.interrupt(func(ctx context.Context) error { return errOf(w.SetPaused(ctx, w.ana, group, true)) })
	w.finish()
	w.wantCount(`tasks WHERE ready`, 0)
	must(w.SetPaused(w.ctx, w.ana, group, false))
	w.wantCount(`tasks WHERE ready`, large-1)

	w.interrupt(func(ctx context.Context) error {
		return errOf(w.CancelTasks(ctx, w.bot, board.Cancel{Tasks: []string{group}}))
	})
	w.wantRefusal(errOf(w.Reopen(w.ctx, w.ana, group, "")), board.Conflict)
	w.finish()
	w.wantCount(`outcomes o JOIN actors a ON a.id = o.actor_id WHERE o.status = 'cancelled' AND a.name = 'bot'`, large)

	w.interrupt(func(ctx context.Context) error { return errOf(w.Archive(ctx, w.ana, group, true)) })
	w.finish()
	w.wantCount(`tasks WHERE archived`, large+1)
	w.interrupt(func(ctx context.Context) error { return errOf(w.Archive(ctx, w.ana, group, false)) })
	w.finish()
	w.wantCount(`tasks WHERE archived`, 0)
}

func TestACallerWhoStaysSeesTheWholeChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(large, board.NewSubtask{})
	cards := must(w.CancelTasks(w.ctx, w.ana, board.Cancel{Tasks: []string{group}}))
	if got := cards[0].SubtaskCounts; got[board.Cancelled] != large {
		t.Errorf("the reply counts %v", got)
	}
	check(w.DeleteTask(w.ctx, w.ana, group))
	w.wantCount(`tasks`, 0)
	w.wantCount(`unfinished_changes`, 0)
}

func TestAGroupThatCancellingHasYetToReachDoesNotComplete(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(large, board.NewSubtask{})
	inner := must(w.CreateTask(w.ctx, w.bot, board.NewTask{Title: "Inner", Parent: group, Subtasks: []board.NewSubtask{{Title: "Only"}}}))
	w.interrupt(func(ctx context.Context) error {
		return errOf(w.CancelTasks(ctx, w.ana, board.Cancel{Tasks: []string{group}}))
	})
	must(w.FinishTask(w.ctx, w.bot, board.Finish{Task: inner.Subtasks[0].Key, Status: board.Completed}))
	w.finish()
	if got := must(w.Task(w.ctx, w.ana, inner.Key)).Status; got != board.Cancelled {
		t.Errorf("the inner group is %s", got)
	}
}

func TestALargeTreeIsDeletedInStepsAndStartsNoWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(large, board.NewSubtask{})
	add := func(n board.NewTask) string {
		n.Title = "Task"
		return must(w.CreateTask(w.ctx, w.bot, n)).Key
	}
	// The first step deletes the newest tasks, for which the two oldest wait.
	const blocked, parent = "WEB-2", "WEB-3"
	newest := add(board.NewTask{Parent: parent})
	must(w.UpdateTask(w.ctx, w.bot, board.TaskChange{Task: blocked, AddBlockedBy: []string{newest}}))
	must(w.Ask(w.ctx, w.bot, board.NewQuestion{Task: newest, Kind: board.Approval, Prompt: "May I?"}))
	outside := add(board.NewTask{BlockedBy: []string{newest}})
	w.wantRefusal(w.DeleteTask(w.ctx, w.ana, group), board.Conflict)
	w.wantCount(`tasks`, large+3)
	must(w.CancelTasks(w.ctx, w.ana, board.Cancel{Tasks: []string{outside}}))

	w.interrupt(func(ctx context.Context) error { return w.DeleteTask(ctx, w.ana, group) })
	w.wantRefusal(errOf(w.Task(w.ctx, w.ana, newest)), board.NotFound)
	w.wantCount(`tasks WHERE number IN (2, 3) AND NOT ready`, 2)
	kept := add(board.NewTask{})
	w.wantRefusal(errOf(w.UpdateTask(w.ctx, w.ana, board.TaskChange{Task: kept, Parent: group})), board.Conflict)
	w.wantRefusal(errOf(w.UpdateTask(w.ctx, w.ana, board.TaskChange{Task: kept, AddBlockedBy: []string{blocked}})), board.Conflict)
	w.finish()
	w.wantCount(`tasks`, 2)
	w.wantCount(`decisions`, 1)
	w.wantCount(`events WHERE kind = 'deleted'`, 1)
}

func TestACommonLabelIsRenamedMergedAndDeletedInSteps(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.group(large, board.NewSubtask{Labels: []string{"aardvark"}})
	must(w.CreateTask(w.ctx, w.bot, board.NewTask{Title: "Other", Labels: []string{"cheetah"}}))
	wantRecorded := func(old, replacement string) {
		t.Helper()
		w.wantCount(`events WHERE kind = 'changed' AND actor_id IS NOT NULL AND old_value = '`+old+`'`, large)
		w.wantCount(`task_terms WHERE terms LIKE '%`+old+`%'`, 0)
		w.wantCount(`events WHERE kind = 'configured' AND old_value = '`+old+`' AND new_value = '`+replacement+`'`, 1)
	}

	w.interrupt(func(ctx context.Context) error {
		return w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "aardvark", Name: "badger"})
	})
	w.finish()
	wantRecorded("aardvark", "badger")

	w.interrupt(func(ctx context.Context) error {
		return w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "badger", Name: "cheetah", Merge: true})
	})
	w.wantRefusal(w.DeleteLabel(w.ctx, w.ana, "WEB", "cheetah"), board.Unavailable)
	w.finish()
	wantRecorded("badger", "cheetah")
	w.wantCount(`task_labels`, large+1)

	check(w.DeleteLabel(w.ctx, w.ana, "WEB", "cheetah"))
	w.wantCount(`labels`, 0)
}

func TestManyStepsAreRetriedInStepsAndTheirGroupWaitsForAll(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(large, board.NewSubtask{})
	must(w.FinishTask(w.ctx, w.ana, board.Finish{Task: group, Status: board.Failed}))
	w.interrupt(func(ctx context.Context) error { return errOf(w.RetryFailedSteps(ctx, w.ana, group)) })
	reopened := w.count(`tasks WHERE ready`)
	for i := range reopened {
		must(w.CancelTasks(w.ctx, w.ana, board.Cancel{Tasks: []string{fmt.Sprint("WEB-", i+2)}}))
	}
	w.finish()
	w.wantCount(`tasks WHERE ready`, large-reopened)
}

func TestManyTasksFollowTheirBlockerAndTheirColumn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const plain = 2 * stepwise.MinTasks
	group := w.group(plain, board.NewSubtask{})
	blocker := must(w.CreateTask(w.ctx, w.ana, board.NewTask{Title: "First"})).Key
	must(w.CreateTask(w.ctx, w.bot, board.NewTask{Title: "Assigned", Parent: group, Assignee: "me"}))
	must(w.CreateTask(w.ctx, w.bot, board.NewTask{Title: "Beneath a step", Parent: "WEB-2"}))
	must(w.ClaimTask(w.ctx, w.bot, board.NewClaim{Task: "WEB-3"}))
	must(w.Ask(w.ctx, w.bot, board.NewQuestion{Task: "WEB-4", Kind: board.Text, Prompt: "Which?"}))
	wantReady := func(err error, want int) {
		t.Helper()
		check(err)
		w.mustBeValid()
		w.wantCount(`tasks WHERE ready AND ready_at IS NOT NULL`, want)
	}
	const ready = plain - 1
	wantReady(errOf(w.UpdateTask(w.ctx, w.bot, board.TaskChange{Task: group, AddBlockedBy: []string{blocker}})), 0)
	wantReady(errOf(w.FinishTask(w.ctx, w.ana, board.Finish{Task: blocker, Status: board.Completed})), ready)

	queued, later := board.ColumnPlan{Name: "Queued", Stage: board.ReadyStage}, board.ColumnPlan{Name: "Queued", Stage: board.BacklogStage}
	check(w.AddColumn(w.ctx, w.ana, "WEB", queued))
	wantReady(w.RemoveColumn(w.ctx, w.ana, "WEB", "Ready"), ready)
	check(w.AddColumn(w.ctx, w.ana, "WEB", board.ColumnPlan{Name: "Next", Stage: board.ReadyStage}))
	wantReady(w.UpdateColumn(w.ctx, w.ana, "WEB", queued, later), 0)
	w.wantCount(`tasks WHERE ready_at IS NOT NULL AND number > 4 AND parent_id IS NOT NULL`, 0)
	wantReady(w.UpdateColumn(w.ctx, w.ana, "WEB", later, queued), ready)
}

func TestFailuresThatArePutBackAreStuckInTheirOrder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(2, board.NewSubtask{})
	must(w.ClaimTask(w.ctx, w.bot, board.NewClaim{Task: "WEB-3"}))
	must(w.FinishTask(w.ctx, w.bot, board.Finish{Task: "WEB-2", Status: board.Failed}))
	must(w.CancelTasks(w.ctx, w.ana, board.Cancel{Tasks: []string{group}}))
	must(w.Archive(w.ctx, w.ana, group, true))
	must(w.FinishTask(w.ctx, w.ana, board.Finish{Task: "WEB-3", Status: board.Failed}))
	must(w.Archive(w.ctx, w.ana, group, false))
	w.wantCount(`stuck a, stuck b WHERE a.task_id < b.task_id AND a.id < b.id`, 1)
}

func TestAGroupHandsItsRetriesDownToABoundedNumberOfSteps(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(501, board.NewSubtask{})
	must(w.UpdateTask(w.ctx, w.ana, board.TaskChange{Task: group, Retries: new(2)}))
	w.wantRefusal(errOf(w.SetGroup(w.ctx, w.ana, group, false)), board.TooLarge)
	must(w.UpdateTask(w.ctx, w.ana, board.TaskChange{Task: group, Retries: new(0)}))
	must(w.SetGroup(w.ctx, w.ana, group, false))
}
