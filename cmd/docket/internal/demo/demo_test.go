package demo

import (
	"context"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/form"
	"docket/cmd/docket/internal/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The keys of the articles and the other tasks, and how the questions start.
const (
	herbs, walk, letter                = "DEMO-1", "DEMO-6", "DEMO-11"
	herbsPage, walkPage, letterPage    = "DEMO-5", "DEMO-10", "DEMO-15"
	coverTask, testPage, welcomeCard   = "DEMO-16", "DEMO-17", "DEMO-18"
	choice, formPrompt, approval, redo = "Which angle", "Who is", "May I use", "Is the letter"
)

// visit is the demo at full speed, with the test as its visitor.
type visit struct {
	*boardtest.Board
	t   *testing.T
	ctx context.Context
	me  board.Actor
	// ended gets nil at the demo's end, and then what Play returns.
	ended chan error
}

func newVisit(t *testing.T) visit {
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	v := visit{Board: boardtest.New(t, board.Options{}), t: t, ctx: ctx, ended: make(chan error, 2)}
	s := must(server.Listen(ctx, server.Site{Address: "127.0.0.1:0"}))
	d := must(New(ctx, Options{Board: v.Board.Board, URL: s.URL, Narration: t.Output()}))
	session := must(v.Accounts.SignInWithSecret(ctx, must(url.Parse(d.Link)).Query().Get("link"), ""))
	v.me = must(v.Accounts.ActorForSession(ctx, session.Secret))
	var running sync.WaitGroup
	running.Go(func() {
		must(0, s.Serve(ctx, server.Options{Board: v.Board.Board, Logger: slog.New(slog.DiscardHandler)}))
	})
	running.Go(func() { v.ended <- d.Play(ctx, func() { v.ended <- nil }) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	return v
}

// until looks again whenever the board changes.
func (v visit) until(what string, done func() bool) {
	v.t.Helper()
	ctx, stop := context.WithCancel(v.ctx)
	defer stop()
	_ = v.FollowChanges(ctx, v.me, []board.Scope{{Project: project}}, func([]board.Scope) error { // which ends by being stopped
		if done() {
			stop()
		}
		return nil
	})
	if v.ctx.Err() != nil {
		v.t.Fatalf("gave up waiting for %s", what)
	}
}

func (v visit) question(prompt string) (q board.Question) {
	v.t.Helper()
	v.until(prompt, func() bool {
		for _, item := range must(v.Inbox(v.ctx, v.me, board.ForMe, board.Paging{})).Items {
			if strings.HasPrefix(item.Prompt, prompt) {
				q = item.Question
			}
		}
		return q.ID != ""
	})
	return q
}

func (v visit) answer(prompt string, a board.NewAnswer) {
	v.t.Helper()
	a.Question = v.question(prompt).ID
	must(v.AnswerQuestion(v.ctx, v.me, a))
}

func (v visit) decline(prompt, note string) {
	v.t.Helper()
	v.answer(prompt, board.NewAnswer{Decline: true, Note: note})
}

// wantEnd waits for a task to end, and looks for text in its summary and result.
func (v visit) wantEnd(key string, status board.Status, text string) {
	v.t.Helper()
	var t board.Task
	v.until(key, func() bool {
		t = must(v.ViewTask(v.ctx, v.me, key))
		return t.Status.Ended()
	})
	if got := t.Outcome.Summary + "\n" + t.Outcome.Result; t.Status != status || !strings.Contains(got, text) {
		v.t.Errorf("want %s %s with %q; it is %s:\n%s", key, status, text, t.Status, got)
	}
}

// held waits until an assistant has reported progress on a task, and returns its key.
func (v visit) held(key string) string {
	v.t.Helper()
	v.until(key, func() bool {
		t, err := v.ViewTask(v.ctx, v.me, key)
		return err == nil && t.Claim != nil && t.StatusMessage != ""
	})
	return key
}

// stuck waits until a task is stuck for a reason, and returns its key.
func (v visit) stuck(reason board.StuckReason) (key string) {
	v.t.Helper()
	v.until(string(reason), func() bool {
		for _, s := range must(v.Stuck(v.ctx, v.me, "", board.Paging{})).Items {
			if s.Reason == reason {
				key = s.Key
			}
		}
		return key != ""
	})
	return key
}

func (v visit) send(key, to, body string) board.Comment {
	v.t.Helper()
	sent, _, err := v.AddComment(v.ctx, v.me, board.NewComment{Task: v.held(key), To: to, Body: body})
	must(0, err)
	return sent
}

// wantDemoToEnd cancels the cover, which otherwise waits for a message.
func (v visit) wantDemoToEnd() {
	v.t.Helper()
	must(v.CancelTasks(v.ctx, v.me, board.Cancel{Tasks: []string{v.held(coverTask)}}))
	v.wantEnd(welcomeCard, board.Completed, "finished")
	if err := <-v.ended; err != nil || v.ctx.Err() != nil {
		v.t.Errorf("the demo did not reach its end: %v, %v", err, v.ctx.Err())
	}
}

func TestTheArticlesWaitAtThreeDifferentSteps(t *testing.T) {
	v := newVisit(t)
	for _, prompt := range []string{choice, formPrompt, approval} {
		v.question(prompt)
	}
	at := map[string]int{}
	for _, group := range must(v.ListTasks(v.ctx, v.me, board.TaskFilter{Project: project, OpenGroups: true, IncludeOutlines: true})).Items {
		at[group.Key] = slices.IndexFunc(group.Outline.Steps, func(s board.Step) bool { return s.State == board.StepNeedsInput })
	}
	if !maps.Equal(at, map[string]int{herbs: 0, walk: 1, letter: 2}) {
		t.Errorf("the pipelines wait at the steps %v", at)
	}
}

func TestARetryMendsWhatIsStuck(t *testing.T) {
	v := newVisit(t)
	must(v.Reopen(v.ctx, v.me, v.stuck(board.StuckFailed), ""))
	v.wantEnd(testPage, board.Completed, "Printed")
	if stuck := must(v.Stuck(v.ctx, v.me, "", board.Paging{})); stuck.Count > 0 {
		t.Errorf("still stuck: %+v", stuck.Items)
	}
}

func TestTheCoverFollowsTheLatestMessage(t *testing.T) {
	v := newVisit(t)
	sent := v.send(coverTask, designer.name, "A boat, please")
	v.wantEnd(coverTask, board.Completed, coverPictures["boat"])
	if receipts := must(v.Comment(v.ctx, v.me, sent.ID)).Receipts; len(receipts) != 1 || receipts[0].SeenAt.IsZero() {
		t.Errorf("the receipts are %+v", receipts)
	}
	must(v.Reopen(v.ctx, v.me, coverTask, ""))
	v.send(coverTask, designer.name, "A dragon")
	v.wantEnd(coverTask, board.Completed, "“A dragon”")
}

func TestWhatTheDesignerMakesOfAMessage(t *testing.T) {
	for message, want := range map[string]cover{
		"No, a Cat":                         {subject: "cat"},
		"boats, not a cat":                  {subject: "boat"},
		"A cat instead of the lighthouse":   {subject: "cat"},
		"Change the lighthouse into a boat": {subject: "boat"},
		"Don't draw a cat":                  {lettering: "Don't draw a cat"},
		"A caterpillar\n고양이":                {lettering: "A caterpillar 고양이"},
	} {
		var got cover
		if got.follow(message); got != want {
			t.Errorf("%q gave %#v", message, got)
		}
	}
}

func TestAnAssistantThatCannotFollowAMessageSaysSoAndGoesOn(t *testing.T) {
	v := newVisit(t)
	analysis := v.question(choice).Task
	v.send(analysis, steps[0].name, "Hurry up")
	v.send(welcomeCard, editor.name, "Hello")
	v.answer(choice, board.NewAnswer{Value: "A pizza garden"})
	v.wantEnd(herbsPage, board.Completed, "basil")
	for _, key := range []string{analysis, welcomeCard} {
		v.until("an answer on "+key, func() bool {
			return slices.ContainsFunc(must(v.Comments(v.ctx, v.me, key, board.Paging{})).Items, func(c board.Comment) bool {
				return strings.Contains(c.Body, "cannot change course")
			})
		})
	}
}

func TestTheNoteOfEachDeclineIsUsed(t *testing.T) {
	v := newVisit(t)
	v.decline(choice, "Chives\nfor everyone"+strings.Repeat("!", 2000))
	v.decline(formPrompt, "Bring a dog.")
	v.decline(approval, "Mention stamps.")
	v.answer(redo, board.NewAnswer{})
	v.wantEnd(herbsPage, board.Completed, "# Chives for everyone!")
	v.wantEnd(walkPage, board.Completed, "P.S. Bring a dog.")
	v.wantEnd(letterPage, board.Completed, "P.S. Mention stamps.")
	v.wantDemoToEnd()
}

func TestTheDemoEndsWhateverIsRefused(t *testing.T) {
	v := newVisit(t)
	v.decline(choice, "")
	v.answer(formPrompt, board.NewAnswer{Values: map[string]form.Value{"tips": "-5"}})
	v.decline(approval, "No.")
	writing := v.question(redo).Task
	v.decline(redo, "Still no.")
	v.wantEnd(herbsPage, board.Completed, "# Start with one pot")
	v.wantEnd(walkPage, board.Completed, "never tried.\n\nThat is all")
	v.wantEnd(writing, board.Cancelled, "Still no.")
	v.wantEnd(letter, board.Cancelled, "")
	v.wantDemoToEnd()
}

func TestTheScriptFollowsAVisitorWhoCancelsOrDoesAStep(t *testing.T) {
	v := newVisit(t)
	analysis, research, writing := v.question(choice).Task, v.question(formPrompt).Task, v.question(approval).Task
	own := must(v.CreateTask(v.ctx, v.me, board.NewTask{Title: "My own", Column: "Ready"}))
	must(v.CancelTasks(v.ctx, v.me, board.Cancel{Tasks: []string{herbs, research}}))
	must(v.FinishTask(v.ctx, v.me, board.Finish{Task: writing, Status: board.Completed, Result: "By my own hand", Confirmed: true}))
	v.wantEnd(analysis, board.Cancelled, "as you asked")
	v.wantEnd(herbs, board.Cancelled, "")
	v.wantEnd(research, board.Cancelled, "as you asked")
	blocked := v.stuck(board.StuckBlocked)
	must(v.UpdateTask(v.ctx, v.me, board.TaskChange{Task: blocked, RemoveBlockedBy: []string{research}}))
	v.wantEnd(walkPage, board.Completed, "# A slow Sunday walk")
	v.wantEnd(letterPage, board.Completed, "~ By my own hand ~")
	v.wantDemoToEnd()
	if now := must(v.ViewTask(v.ctx, v.me, own.Key)); now.Column != "Ready" {
		t.Errorf("the visitor's own task is in %s", now.Column)
	}
}

func TestTheScriptTakesUpWhatIsTakenBackOrReopened(t *testing.T) {
	v := newVisit(t)
	analysis := v.question(choice).Task
	for _, key := range []string{v.held(welcomeCard), analysis} {
		must(v.TakeBack(v.ctx, v.me, key))
	}
	v.answer(choice, board.NewAnswer{Value: "A pizza garden"})
	v.wantEnd(herbsPage, board.Completed, "basil")
	must(v.Reopen(v.ctx, v.me, analysis, ""))
	v.answer(choice, board.NewAnswer{Value: "Grow your own tea"})
	v.wantEnd(analysis, board.Completed, "Grow your own tea")
	v.wantEnd(herbs, board.Completed, "")
}

func TestRevokingAnAssistantStopsTheScriptAndSaysWhich(t *testing.T) {
	v := newVisit(t)
	v.question(choice)
	must(0, v.Accounts.Revoke(v.ctx, v.me, "Scripted illustrator"))
	if err := <-v.ended; err == nil || !strings.HasPrefix(err.Error(), "Scripted illustrator: ") {
		t.Errorf("the demo ended with %v", err)
	}
}
