package board_test

import (
	"strings"
	"testing"
	"time"

	"docket/board"
)

// runs takes a task as the next ready one, does something, and hands it back, as a worker would.
func (w *world) runs(key string, times int, work func()) {
	w.t.Helper()
	for range times {
		c := try(w.ClaimTask(ctx, w.bot, board.NewClaim{})).must(w.t)
		if c.Task.Key != key {
			w.t.Fatalf("the next task is %q, want %s", c.Task.Key, key)
		}
		work()
		w.finish(w.bot, board.Finish{ClaimID: c.ClaimID, HandBack: true})
		w.Clock.Advance(time.Second)
	}
}

func (w *world) askBriefly(key string) {
	n := approval(key)
	n.ExpiresIn = time.Second
	w.ask(n)
}

func TestAPersonIsAskedAboutATaskThatIsRunAgainAndAgainWithoutOne(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		runs int
		work func(w *world, key string)
	}{
		"its question expires": {3, func(w *world, key string) { w.askBriefly(key) }},
		"it withdraws its question": {3, func(w *world, key string) {
			try(w.WithdrawQuestion(ctx, w.bot, w.ask(approval(key)), "")).must(w.t)
		}},
		"its subtask ends at once": {6, func(w *world, key string) {
			w.finish(w.rival, board.Finish{Task: w.under(key), Status: board.Completed})
		}},
		"it is only handed back": {100, func(*world, string) {}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			key := w.add()
			stopped := func() (question string) {
				w.runs(key, c.runs, func() { c.work(w, key) })
				next := w.add()
				claimed := try(w.ClaimTask(ctx, w.rival, board.NewClaim{})).must(t)
				equal(t, claimed.Task.Key, next)
				questions := w.get(key).Questions
				q := questions[len(questions)-1]
				if q.State != board.Unanswered || q.AskedBy != nil || !q.ExpiresAt.IsZero() || !strings.HasSuffix(q.Prompt, "Go on?") {
					t.Fatalf("the last question is %+v", q)
				}
				equal(t, len(w.inbox(w.ana, board.ForMe)), 1) // she owns the assistant that ran it
				return q.ID
			}
			w.approve(stopped())
			w.decline(stopped(), "Enough")
			w.is(key, board.Failed, "Failed")
		})
	}
}

func TestRunsThatAPersonTakesPartInGoOn(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]func(w *world, key string){
		"by answering":           func(w *world, key string) { w.askBriefly(key); w.approve(w.ask(approval(key))) },
		"by finishing a subtask": func(w *world, key string) { w.finish(w.ben, board.Finish{Task: w.under(key), Status: board.Completed}) },
		"by commenting": func(w *world, key string) {
			w.askBriefly(key)
			w.comment(w.ben, board.NewComment{Task: key, Body: "Ask again"}).must(w.t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			key := w.add()
			w.runs(key, 8, func() { work(w, key) })
			w.is(key, board.Working, "Ready")
		})
	}
}
