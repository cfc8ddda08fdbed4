package board_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/board"
	"docket/board/submission"
)

var newTaskForm = submission.Form{Key: "a random key", Content: "title=Plan"}

// addPlan handles newTaskForm. It replies with the task's key, or with the refusal.
func (w *world) addPlan(ctx context.Context, b *board.Board) []byte {
	task, err := b.CreateTask(ctx, w.ana, board.NewTask{Project: "WEB", Title: "Plan"})
	if err != nil {
		return []byte(err.Error())
	}
	return []byte("secret of " + task.Key)
}

func (w *world) hasTasks(n int) {
	w.t.Helper()
	if got := w.list(w.ana, board.TaskFilter{}); len(got) != n {
		w.t.Errorf("the tasks are %v, want %d", got, n)
	}
}

func TestRequestsThatRaceOnTwoNodesMakeOneChangeAndGetOneReply(t *testing.T) {
	w := newWorld(t)
	nodes := []*board.Board{w.Board.Board, w.command(), w.Board.Board}
	var started, ended sync.WaitGroup
	started.Add(len(nodes))
	for _, node := range nodes {
		ended.Go(func() {
			reply, _, err := node.Submissions.Once(ctx, newTaskForm, func(ctx context.Context) []byte {
				started.Done()
				started.Wait() // none has found an earlier one
				return w.addPlan(ctx, node)
			})
			if string(reply) != "secret of WEB-1" || err != nil {
				t.Errorf("got %q, %v", reply, err)
			}
		})
	}
	ended.Wait()
	w.hasTasks(1)
}

func TestASubmissionWhoseSenderLeftBeforeItsChangeDoesNothing(t *testing.T) {
	w := newWorld(t)
	request, leave := context.WithCancel(ctx)
	_, _, err := w.Submissions.Once(request, newTaskForm, func(ctx context.Context) []byte {
		leave()
		return w.addPlan(ctx, w.Board.Board)
	})
	ok(t, err)
	w.hasTasks(0)
	try(w.Submissions.FirstReply(ctx, newTaskForm)).refused(t, board.NotFound)
}

func TestASubmissionWhoseSenderLeftAfterItsChangeIsFinishedAndItsReplyKept(t *testing.T) {
	w := newWorld(t)
	request, leave := context.WithCancel(ctx)
	_, _, err := w.Submissions.Once(request, newTaskForm, func(ctx context.Context) []byte {
		w.addPlan(ctx, w.Board.Board)
		leave()
		return w.addPlan(ctx, w.Board.Board)
	})
	ok(t, err)
	w.Restart(time.Hour)
	contains(t, string(try(w.Submissions.FirstReply(ctx, newTaskForm)).must(t)), "secret of WEB-2")
	try(w.Submissions.FirstReply(ctx, submission.Form{Key: "another key", Content: newTaskForm.Content})).refused(t, board.NotFound)
}

func TestACrashBetweenTheCommitAndTheReplyDoesNotRepeatTheChange(t *testing.T) {
	w := newWorld(t)
	_, _, err := w.Submissions.Once(ctx, newTaskForm, func(ctx context.Context) []byte {
		w.addPlan(ctx, w.Board.Board)
		return nil
	})
	ok(t, err)
	w.Restart(time.Minute)
	_, _, err = w.Submissions.Once(ctx, newTaskForm, func(ctx context.Context) []byte { return w.addPlan(ctx, w.Board.Board) })
	refused(t, err, board.Conflict, "took effect")
	w.hasTasks(1)
}

func TestTheDatabaseHoldsNeitherAFormsKeyNorItsReply(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	_, _, err := w.Submissions.Once(ctx, newTaskForm, func(ctx context.Context) []byte { return w.addPlan(ctx, w.Board.Board) })
	ok(t, err)
	var id, attempt, reply string
	ok(t, w.file().QueryRow(`SELECT id, attempt, reply FROM submissions`).Scan(&id, &attempt, &reply))
	if row := id + attempt + reply; strings.Contains(row, "secret") || strings.Contains(row, newTaskForm.Key) {
		t.Errorf("the row is %q", row)
	}
}

func TestTidyingRemovesAReplyAfterADayAndItsRecordAfterAMonth(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	_, _, err := w.Submissions.Once(ctx, newTaskForm, func(ctx context.Context) []byte { return w.addPlan(ctx, w.Board.Board) })
	ok(t, err)
	for _, step := range []struct {
		wait             time.Duration
		records, replies int
	}{{23 * time.Hour, 1, 1}, {time.Hour, 1, 0}, {29 * 24 * time.Hour, 0, 0}} {
		w.Clock.Advance(step.wait)
		ok(t, w.Tidy(ctx))
		var records, replies int
		ok(t, w.file().QueryRow(`SELECT count(*), count(reply) FROM submissions`).Scan(&records, &replies))
		if records != step.records || replies != step.replies {
			t.Errorf("got %d records and %d replies, want %+v", records, replies, step)
		}
	}
}
