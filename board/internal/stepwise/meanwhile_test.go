package stepwise_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"testing"

	"docket/board"
	"docket/board/internal/stepwise"
	"docket/board/transfer"
)

func (w *world) beginCancel(c board.Cancel) {
	w.t.Helper()
	w.interrupt(func(ctx context.Context) error { return errOf(w.CancelTasks(ctx, w.ana, c)) })
}

func TestAForcedCancelEndsWhatIsClaimedBeforeAndBetweenItsSteps(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(large, board.NewSubtask{})
	const claimedBefore = 2 * stepwise.MinTasks
	for range claimedBefore {
		must(w.ClaimTask(w.ctx, w.bot, board.NewClaim{}))
	}
	w.beginCancel(board.Cancel{Tasks: []string{group}, Reason: "Wrong data", Force: true})
	w.wantCount(`tasks WHERE status = 'cancelled'`, 1) // the first step was full of requests to stop
	must(w.ClaimTask(w.ctx, w.bot, board.NewClaim{Task: fmt.Sprint("WEB-", large+1)}))
	w.finish()
	w.wantCount(`tasks WHERE status = 'cancelled'`, large+1)
	w.wantCount(`outcomes WHERE summary = 'Wrong data'`, claimedBefore+2)
}

func TestATreeThatIsArchivedWhileItIsCancelledIsArchivedWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(large+stepwise.MinTasks, board.NewSubtask{})
	w.beginCancel(board.Cancel{Tasks: []string{group}})
	must(w.Archive(w.ctx, w.ana, group, true))
	w.finish()
	w.wantCount(`tasks WHERE NOT archived`, 0)
}

func TestAnExportFinishesAHalfMadeChangeAndImportsBack(t *testing.T) {
	t.Parallel()
	w, other := newWorld(t), newWorld(t)
	w.beginCancel(board.Cancel{Tasks: []string{w.group(large, board.NewSubtask{})}})
	var file bytes.Buffer
	check(transfer.WriteJSON(w.ctx, &file, w.Board.Board, w.ana, "WEB"))
	read := must(transfer.Read(bytes.NewReader(file.Bytes()), int64(file.Len()), transfer.Options{}))
	must(other.Import(other.ctx, other.ana, read, board.Import{Project: "WEB"}))
	other.wantCount(`tasks WHERE status = 'cancelled'`, large+1)
}

func TestNestedGroupsAreNotMovedOppositeWaysAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	inner := w.group(large, board.NewSubtask{})
	outer, elsewhere := w.group(1, board.NewSubtask{}), w.group(1, board.NewSubtask{})
	must(w.UpdateTask(w.ctx, w.ana, board.TaskChange{Task: inner, Parent: outer}))
	pause := func(group string, paused bool) func(context.Context) error {
		return func(ctx context.Context) error { return errOf(w.SetPaused(ctx, w.ana, group, paused)) }
	}
	check(pause(outer, true)(w.ctx))

	w.interrupt(pause(inner, false))
	w.wantRefusal(errOf(w.UpdateTask(w.ctx, w.ana, board.TaskChange{Task: inner, Parent: elsewhere})), board.Conflict)
	check(pause(inner, true)(w.ctx)) // which replaces its own opposite
	w.finish()
	w.wantCount(`tasks WHERE ready`, 1)
	check(pause(outer, false)(w.ctx))

	w.interrupt(pause(inner, true))
	w.interrupt(pause(outer, true)) // the same way
	w.wantRefusal(pause(inner, false)(w.ctx), board.Conflict)
	w.wantRefusal(pause(outer, false)(w.ctx), board.Conflict)
	w.finish()
	w.wantCount(`tasks WHERE ready`, 1)
}

func TestARetryReopensNoTaskWithoutItsSubtasksAndLosesNoneToASecond(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(large, board.NewSubtask{})
	for i := range large {
		must(w.UpdateTask(w.ctx, w.bot, board.TaskChange{Task: fmt.Sprint("WEB-", i+2), AddSubtasks: []board.NewSubtask{{Title: "A"}, {Title: "B"}}[:1+i%2]}))
	}
	must(w.FinishTask(w.ctx, w.ana, board.Finish{Task: fmt.Sprint("WEB-", large+1), Status: board.Failed}))
	must(w.FinishTask(w.ctx, w.ana, board.Finish{Task: group, Status: board.Failed}))
	w.interrupt(func(ctx context.Context) error { return errOf(w.RetryFailedSteps(ctx, w.ana, group)) })
	w.wantRefusal(errOf(w.RetryFailedSteps(w.ctx, w.ana, group)), board.Conflict)
	for done := false; !done; done = must(w.ContinueChanges(w.ctx)) {
		w.wantCount(`tasks WHERE ready AND depth = 1`, 0)
	}
	w.mustBeValid()
	w.wantCount(`tasks WHERE status <> 'working'`, 0)
}

func TestAFeedKeepsItsPlaceWhileATreeIsDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	group := w.group(large, board.NewSubtask{})
	must(w.ClaimTask(w.ctx, w.bot, board.NewClaim{Task: "WEB-2"}))
	must(w.ClaimTask(w.ctx, w.bot, board.NewClaim{Task: fmt.Sprint("WEB-", large+1)}))
	feed := board.Feed{Project: "WEB", Paging: board.Paging{Cursor: "now"}}
	feed.Cursor = must(w.Events(w.ctx, w.bot, feed)).Next
	w.interrupt(func(ctx context.Context) error { return w.DeleteTask(ctx, w.ana, group) })
	feed.Cursor = must(w.Events(w.ctx, w.bot, feed)).Next
	w.finish()
	if got := must(w.Events(w.ctx, w.bot, feed)).Items; len(got) != 1 || got[0].Kind != board.EventDeleted {
		t.Errorf("the feed goes on with %v", got)
	}
}

func TestAChangeThatKeepsFailingHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	broken, swept, awaited := w.group(large, board.NewSubtask{}), w.group(large, board.NewSubtask{}), w.group(large, board.NewSubtask{})
	w.beginCancel(board.Cancel{Tasks: []string{broken, swept}})
	must(w.db.ExecContext(w.ctx, `UPDATE unfinished_changes SET kind = 'broken' WHERE id = (SELECT min(id) FROM unfinished_changes)`))

	check(w.DeleteTask(w.ctx, w.ana, awaited))
	w.wantCount(`tasks`, 2*(large+1))
	var err error
	for done := false; !done && err == nil; {
		done, err = w.ContinueChanges(w.ctx)
	}
	w.wantRefusal(err, board.Unavailable)
	w.wantCount(`unfinished_changes`, 1)
	w.wantRefusal(transfer.WriteJSON(w.ctx, io.Discard, w.Board.Board, w.ana, "WEB"), board.Unavailable)
}
