package undo_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/undo"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// world has the project WEB, the admin Ana, the member Ben and Ana's assistant.
type world struct {
	*boardtest.Board
	t             *testing.T
	ctx           context.Context
	ana, ben, bot board.Actor
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Board: boardtest.New(t, board.Options{}), t: t, ctx: t.Context()}
	w.Project(board.NewProject{Key: "WEB"})
	ana := w.Person("Ana", board.Admin)
	w.ana, w.ben, w.bot = ana.Actor, w.Person("Ben", board.Member).Actor, w.Assistant(ana, account.NewToken{Assistant: "bot"}).Actor
	t.Cleanup(func() {
		if problems := must(w.Check(context.Background())); len(problems) > 0 {
			t.Error(problems)
		}
	})
	return w
}

// add makes a task, which starts in Ready.
func (w *world) add(n board.NewTask) string {
	n.Title = "Task"
	return must(w.CreateTask(w.ctx, w.bot, n)).Key
}

func (w *world) task(key string) board.Task { return must(w.Task(w.ctx, w.ana, key)) }

func (w *world) move(m board.Move) undo.ID {
	ctx, id := undo.Offering(w.ctx)
	must(w.MoveTask(ctx, w.ana, m))
	return id
}

func (w *world) update(c board.TaskChange) undo.ID {
	ctx, id := undo.Offering(w.ctx)
	must(w.UpdateTask(ctx, w.ana, c))
	return id
}

func (w *world) archive(keys ...string) undo.ID {
	ctx, id := undo.Offering(w.ctx)
	must(0, w.ArchiveTasks(ctx, w.ana, keys))
	return id
}

func (w *world) end(key string, s board.Status) {
	must(w.FinishTask(w.ctx, w.ben, board.Finish{Task: key, Status: s, Summary: "So it went."}))
}

// state describes every task, in the board's order.
func (w *world) state() string {
	var lines strings.Builder
	for _, archived := range []bool{false, true} {
		for _, c := range must(w.ListTasks(w.ctx, w.ana, board.TaskFilter{Project: "WEB", Sort: board.ByColumn, Archived: archived, Paging: board.Paging{Limit: 100}})).Items {
			fmt.Fprintln(&lines, c.Key, c.Column, c.Archived, c.Ready, c.StatusMessage, c.Labels, w.checklist(c.Key))
		}
	}
	stuck := map[string]time.Time{}
	for _, s := range must(w.Stuck(w.ctx, w.ana, "WEB", board.Paging{})).Items {
		stuck[s.Key] = s.Since
	}
	fmt.Fprintln(&lines, "stuck:", stuck)
	return lines.String()
}

func (w *world) checklist(key string) (text string) {
	for _, item := range w.task(key).Checklist {
		text += item.Text + map[bool]string{true: "+"}[item.Done] + " "
	}
	return strings.TrimSpace(text)
}

func (w *world) undo(id undo.ID) {
	w.t.Helper()
	if err := w.Undo(w.ctx, w.ana, id); err != nil {
		w.t.Fatal(err, board.ErrorOf(err).Unwrap())
	}
}

// restores wants a change to alter the board, and undoing it to leave the board as it was.
func (w *world) restores(change func() undo.ID) {
	w.t.Helper()
	before := w.state()
	w.Clock.Advance(time.Minute)
	id := change()
	if w.state() == before {
		w.t.Fatalf("nothing changed in\n%s", before)
	}
	w.undo(id)
	if after := w.state(); after != before {
		w.t.Errorf("the board was\n%s\nand is\n%s", before, after)
	}
}

func (w *world) refuses(by board.Actor, id undo.ID, code board.Code, words string) {
	w.t.Helper()
	before := w.state()
	err := w.Undo(w.ctx, by, id)
	if err == nil || board.ErrorOf(err).Code != code || !strings.Contains(err.Error(), words) {
		w.t.Errorf("got %v, want %s with %q", err, code, words)
	}
	if after := w.state(); after != before {
		w.t.Errorf("the board was\n%s\nand is\n%s", before, after)
	}
}

func TestAMoveGoesBackToTheSameColumnAndPlace(t *testing.T) {
	w := newWorld(t)
	keys := []string{w.add(board.NewTask{}), w.add(board.NewTask{}), w.add(board.NewTask{}), w.add(board.NewTask{})}
	must(w.UpdateTask(w.ctx, w.ana, board.TaskChange{Task: keys[1], StatusMessage: "Start with the tests"})) // which starting work clears
	for _, m := range []board.Move{
		{Task: keys[1], Column: "In progress"}, {Task: keys[0], Column: "Backlog"}, {Task: keys[3], Column: "Backlog"},
		{Task: keys[2], Top: true}, {Task: keys[0]}, {Task: keys[1], Down: true}, {Task: keys[3], Before: keys[1]},
	} {
		w.restores(func() undo.ID { return w.move(m) })
	}
}

func TestAMoveGoesBackThoughItsNeighboursWereShiftedOrMoved(t *testing.T) {
	w := newWorld(t)
	var keys []string
	for range 6 {
		keys = append(keys, w.add(board.NewTask{}))
	}
	w.restores(func() undo.ID {
		id := w.move(board.Move{Task: keys[1], Column: "Backlog"})
		for range 40 { // these use up the ranks between two cards, again and again
			must(w.MoveTask(w.ctx, w.ben, board.Move{Task: keys[4], After: keys[3]}))
			must(w.MoveTask(w.ctx, w.ben, board.Move{Task: keys[5], After: keys[3]}))
		}
		must(w.MoveTask(w.ctx, w.ben, board.Move{Task: keys[5]}))
		return id
	})

	id := w.move(board.Move{Task: keys[3], Column: "Backlog"})
	must(w.MoveTask(w.ctx, w.ben, board.Move{Task: keys[4], Top: true}))
	w.undo(id)
	if state := w.state(); strings.Index(state, keys[3]) < strings.Index(state, keys[2]) {
		t.Errorf("%s followed its neighbour:\n%s", keys[3], state)
	}
}

func TestAGroupGoesBackWithJustTheStepsThatWentAlong(t *testing.T) {
	w := newWorld(t)
	group := w.add(board.NewTask{Subtasks: []board.NewSubtask{{Title: "A"}, {Title: "B"}, {Title: "C"}}})
	w.add(board.NewTask{})
	must(w.MoveTask(w.ctx, w.ben, board.Move{Task: "WEB-3", Column: "Backlog"}))
	w.restores(func() undo.ID { return w.move(board.Move{Task: group, Column: "Backlog"}) })

	id := w.move(board.Move{Task: group, Column: "Backlog"})
	must(w.UpdateTask(w.ctx, w.ben, board.TaskChange{Task: group, AddSubtasks: []board.NewSubtask{{Title: "D"}}}))
	w.refuses(w.ana, id, board.Conflict, "WEB-6 has been added since")

	id = w.move(board.Move{Task: group, Column: "Ready"})
	must(w.MoveTask(w.ctx, w.ben, board.Move{Task: "WEB-2", Column: "In progress"}))
	w.refuses(w.ana, id, board.Conflict, "WEB-2 has been moved since")
}

func TestAMoveIsNotUndoneOverALaterChange(t *testing.T) {
	w := newWorld(t)
	for words, later := range map[string]func(key string){
		"has been claimed since": func(key string) { must(w.ClaimTask(w.ctx, w.bot, board.NewClaim{Task: key})) },
		"has been moved since":   func(key string) { must(w.MoveTask(w.ctx, w.ben, board.Move{Task: key, Top: true})) },
		"has ended as completed": func(key string) { w.end(key, board.Completed) },
		"has had a new question since": func(key string) {
			must(w.Ask(w.ctx, w.bot, board.NewQuestion{Task: key, Kind: board.Text, Prompt: "Why?"}))
		},
	} {
		key := w.add(board.NewTask{Column: "Backlog"})
		id := w.move(board.Move{Task: key, Column: "Ready"})
		later(key)
		w.refuses(w.ana, id, board.Conflict, key+" "+words)
	}

	key := w.add(board.NewTask{})
	id := w.move(board.Move{Task: key, Column: "Backlog"})
	must(w.UpdateTask(w.ctx, w.ben, board.TaskChange{Task: key, Priority: board.High}))
	w.undo(id)
	if now := w.task(key); now.Column != "Ready" || now.Priority != board.High {
		t.Errorf("it is in %s with the priority %s", now.Column, now.Priority)
	}
}

func TestAMoveThatEndsOrReopensATaskIsNotOffered(t *testing.T) {
	w := newWorld(t)
	key := w.add(board.NewTask{})
	for _, column := range []string{"Done", "Ready", "Cancelled"} {
		if _, err := w.UndoOffer(w.ctx, w.ana, w.move(board.Move{Task: key, Column: column})); err == nil || board.ErrorOf(err).Code != board.NotFound {
			t.Errorf("to %s: %v", column, err)
		}
	}
}

func TestOnlyItsMakerUndoesAChangeOnceAndSoon(t *testing.T) {
	w := newWorld(t)
	key := w.add(board.NewTask{})
	id := w.move(board.Move{Task: key, Column: "Backlog"})
	w.refuses(w.ben, id, board.NotFound, "no longer")
	w.refuses(w.bot, id, board.NotFound, "no longer")
	w.refuses(w.ana, "\x00\xff", board.NotFound, "no longer")
	w.undo(id)
	w.refuses(w.ana, id, board.NotFound, "no longer")

	id = w.move(board.Move{Task: key, Column: "Backlog"})
	w.Clock.Advance(undo.Life)
	w.refuses(w.ana, id, board.NotFound, "within 10 minutes")

	ctx, id := undo.Offering(w.ctx)
	must(w.MoveTask(ctx, w.ben, board.Move{Task: key, Column: "Ready"}))
	must(0, w.Accounts.SetPrivate(w.ctx, w.ana, "WEB", true))
	w.refuses(w.ben, id, board.NotFound, "no longer have access")
	must(0, w.Accounts.UpdatePerson(w.ctx, w.ana, "ben@example.com", account.PersonChange{Role: board.Viewer}))
	w.refuses(w.ben, id, board.Forbidden, "Viewers")
	must(0, w.DeleteTask(w.ctx, w.ana, key))
}

func TestArchivingIsUndoneForJustWhatItArchived(t *testing.T) {
	w := newWorld(t)
	group := w.add(board.NewTask{Subtasks: []board.NewSubtask{{Title: "A"}, {Title: "B"}, {Title: "C"}}})
	dismissed, done := w.add(board.NewTask{}), w.add(board.NewTask{})
	w.end("WEB-2", board.Completed)
	w.end("WEB-3", board.Completed)
	w.end("WEB-4", board.Failed)
	w.end(dismissed, board.Failed)
	w.end(done, board.Completed)
	must(w.Dismiss(w.ctx, w.ana, dismissed, board.StuckFailed))
	must(w.Archive(w.ctx, w.ben, "WEB-2", true))
	w.restores(func() undo.ID { return w.archive(group) })
	w.restores(func() undo.ID { return w.archive("WEB-4", dismissed, group, done, "WEB-2") })

	id := w.archive(dismissed, done)
	must(w.Reopen(w.ctx, w.ben, done, ""))
	w.refuses(w.ana, id, board.Conflict, done+" has been reopened since")
}

func TestALabelComesBackUnlessItHasChanged(t *testing.T) {
	w := newWorld(t)
	key := w.add(board.NewTask{Labels: []string{"one", "Two", "three"}})
	remove := func() undo.ID { return w.update(board.TaskChange{Task: key, RemoveLabels: []string{"two"}}) }
	w.restores(remove)

	id := remove()
	must(w.UpdateTask(w.ctx, w.ben, board.TaskChange{Task: key, AddLabels: []string{"TWO"}}))
	later := remove()
	w.refuses(w.ana, id, board.Conflict, "again since")
	must(0, w.DeleteLabel(w.ctx, w.ana, "WEB", "two"))
	w.refuses(w.ana, later, board.Conflict, "renamed or deleted")
}

func TestAChecklistItemComesBackInItsPlaceWithItsTick(t *testing.T) {
	w := newWorld(t)
	key := w.add(board.NewTask{Checklist: []string{"a", "b", "c", "d"}})
	must(w.UpdateTask(w.ctx, w.ben, board.TaskChange{Task: key, Check: []string{"b", "d"}}))
	remove := func(items ...string) undo.ID { return w.update(board.TaskChange{Task: key, RemoveChecklist: items}) }
	for _, items := range [][]string{{"a"}, {"b"}, {"c"}, {"d"}, {"b", "a", "d"}} {
		w.restores(func() undo.ID { return remove(items...) })
	}

	id := remove("b")
	must(w.UpdateTask(w.ctx, w.ben, board.TaskChange{Task: key, RemoveChecklist: []string{"a"}, AddChecklist: []string{"e"}, Check: []string{"c"}}))
	w.undo(id)
	if got := w.checklist(key); got != "b+ c+ d+ e" {
		t.Errorf("the checklist is %s", got)
	}

	id = remove("b")
	must(w.UpdateTask(w.ctx, w.ben, board.TaskChange{Task: key, AddChecklist: []string{"b"}}))
	w.refuses(w.ana, id, board.Conflict, "again since")
}

func TestAllOfThisAgainOnPostgreSQL(t *testing.T) { boardtest.AgainOnPostgres(t) }
