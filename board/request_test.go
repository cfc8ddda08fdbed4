package board_test

import (
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func TestARepeatedRequestDoesNothingNewForADay(t *testing.T) {
	for name, call := range map[string]func(w *world, text string) (string, error){
		"create": func(w *world, text string) (string, error) {
			task, err := w.CreateTask(ctx, w.bot, board.NewTask{Title: text, RequestID: "r"})
			return task.ID, err
		},
		"claim": func(w *world, text string) (string, error) {
			c, err := w.ClaimTask(ctx, w.bot, board.NewClaim{Instance: text, Lease: 24 * time.Hour, RequestID: "r"})
			return c.ClaimID, err
		},
		"comment": func(w *world, text string) (string, error) {
			r := w.comment(w.bot, board.NewComment{Task: "WEB-1", Body: text, RequestID: "r"})
			return r.value.ID, r.err
		},
		"ask": func(w *world, text string) (string, error) {
			asked, err := w.Ask(ctx, w.bot, board.NewQuestion{Kind: board.Text, Prompt: text, RequestID: "r"})
			return asked.Question.ID, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.add()
			w.add()
			replies := together(3, func(int) (string, error) { return call(w, "same") })
			w.Restart(24*time.Hour - time.Millisecond)
			w.unchanged(func() {
				for _, r := range replies {
					equal(t, try(call(w, "same")).must(t), r.must(t))
				}
				try(call(w, "other")).refused(t, board.Conflict)
			})
			w.Clock.Advance(time.Millisecond)
			if again := try(call(w, "other")).must(t); again == "" || again == replies[0].value {
				t.Errorf("after a day the id still gives %q", again)
			}
		})
	}
}

func TestARequestIDBelongsToOneActorAndItsScope(t *testing.T) {
	w := newWorld(t)
	n := board.NewTask{Project: "WEB", Title: "Once", RequestID: "r"}
	first := w.create(n)
	equal(t, try(w.CreateTask(ctx, w.rival, n)).must(t).Key, "WEB-2")
	try(w.CreateTask(ctx, board.Operator(), n)).refused(t, board.Forbidden)
	narrow := w.token(w.ana, account.NewToken{Assistant: "bot", Scope: board.Scope{Task: "WEB-2"}})
	try(w.CreateTask(ctx, narrow, n)).refused(t, board.NotFound)
	ok(t, w.DeleteTask(ctx, w.ana, first))
	try(w.CreateTask(ctx, w.bot, n)).refused(t, board.NotFound)
}

func TestARepeatedRequestTellsWhatBecameOfIt(t *testing.T) {
	w := newWorld(t)
	claim := board.NewClaim{Task: w.add(), RequestID: "claim"}
	try(w.ClaimTask(ctx, w.bot, claim)).must(t)
	w.Clock.Advance(lease)
	equal(t, try(w.ClaimTask(ctx, w.bot, claim)).must(t).Ended, true)
	n := approval(claim.Task)
	n.RequestID = "ask"
	w.approve(w.ask(n))
	equal(t, w.question(w.ask(n)).CollectedAt, w.Clock.Now())
}

func TestANewRequestIDMakesTheSameQuestionANewOne(t *testing.T) {
	w := newWorld(t)
	n := approval(w.add())
	for _, n.RequestID = range []string{"", "", "a", "a", "b"} {
		w.ask(n)
	}
	equal(t, w.get(n.Task).QuestionCount, 3)
}
