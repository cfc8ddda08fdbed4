package watch_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/notify"
	"docket/board/watch"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprint(err, board.ErrorOf(err).Unwrap()))
	}
	return v
}

// world has the project WEB, the admin Ana with her assistant, and Vera, who has a notification channel.
type world struct {
	*boardtest.Board
	t              *testing.T
	ctx            context.Context
	ana, vera, bot board.Actor
}

func newWorld(t *testing.T, vera board.Role) *world {
	t.Parallel()
	w := &world{Board: boardtest.New(t, board.Options{}), t: t, ctx: t.Context()}
	w.Project(board.NewProject{Key: "WEB"})
	ana := w.Person("Ana", board.Admin)
	w.ana, w.vera, w.bot = ana.Actor, w.Person("Vera", vera).Actor, w.Assistant(ana, account.NewToken{Assistant: "bot"}).Actor
	// No sender runs, so nothing is sent there.
	must(w.Notifications.AddChannel(w.ctx, w.vera, notify.NewChannel{Kind: notify.NtfyChannel, Address: "https://ntfy.example.com/vera"}))
	t.Cleanup(func() {
		if problems := must(w.Check(context.Background())); len(problems) > 0 {
			t.Error(problems)
		}
	})
	return w
}

// watched makes a task that Vera watches.
func (w *world) watched(by board.Actor, n board.NewTask) string {
	n.Title = "Task"
	return must(w.Watches.Set(w.ctx, w.vera, must(w.CreateTask(w.ctx, by, n)).Key, true))
}

func (w *world) comment(by board.Actor, key, body string) string {
	c, _, err := w.AddComment(w.ctx, by, board.NewComment{Task: key, Body: body})
	return must(c, err).ID
}

func (w *world) end(by board.Actor, key string, s board.Status) {
	must(w.FinishTask(w.ctx, by, board.Finish{Task: key, Status: s, Summary: "So."}))
}

func (w *world) equal(what string, got []string, want string) {
	w.t.Helper()
	if got := strings.Join(got, "; "); got != want {
		w.t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (w *world) hasNews(f watch.Filter, want string) {
	w.t.Helper()
	var rows []string
	for p := (board.Paging{Limit: 1}); ; {
		page := must(w.Watches.News(w.ctx, w.vera, f, p))
		for _, n := range page.Items {
			row := fmt.Sprint(n.Task.Key, " ", n.Count)
			for _, u := range n.Latest {
				row += " " + strings.TrimSpace(string(u.Ending)+" "+u.Text)
			}
			rows = append(rows, row)
		}
		if p.Cursor = page.Next; p.Cursor == "" {
			break
		}
	}
	w.equal("news", rows, want)
}

func (w *world) isSent(want string) {
	w.t.Helper()
	w.Clock.Advance(2 * time.Minute)
	var sent []string
	for _, d := range must(w.Notifications.TakeDeliveries(w.ctx, 0)) {
		for _, n := range d.Notices {
			sent = append(sent, strings.Join(strings.Fields(fmt.Sprint(n.Reason, " ", n.Task, " ", n.After, " ", n.Text)), " "))
		}
		must(0, w.Notifications.ReportDelivery(w.ctx, d, notify.Report{}))
	}
	w.equal("notices", sent, want)
}

func (w *world) watches(want string) {
	w.t.Helper()
	var keys []string
	for _, task := range must(w.Watches.List(w.ctx, w.vera, board.Paging{})).Items {
		keys = append(keys, task.Key)
	}
	w.equal("watched", keys, want)
}

func TestAViewerHasOneRowOfNewsForEachTaskForAWeek(t *testing.T) {
	w := newWorld(t, board.Viewer)
	first, second := w.watched(w.ana, board.NewTask{}), w.watched(w.ana, board.NewTask{})
	must(w.Watches.Set(w.ctx, w.vera, first, true))
	w.watches("WEB-2; WEB-1")
	if who := must(w.Watches.Watchers(w.ctx, w.ana, first)); len(who) != 1 || who[0].Name != "Vera" {
		t.Errorf("the watchers are %v", who)
	}
	w.comment(w.ana, first, "a")
	w.comment(w.bot, second, "b")
	w.end(w.ana, first, board.Completed)
	w.hasNews(watch.Filter{}, "WEB-1 2 a completed So.; WEB-2 1 b")
	w.hasNews(watch.Filter{Project: "WEB", Assistant: "bot"}, "WEB-2 1 b")
	w.hasNews(watch.Filter{Project: "APP"}, "")
	w.isSent("commented WEB-1 a; commented WEB-2 b; ended WEB-1 completed")

	w.Clock.Advance(24 * time.Hour)
	for i := range 6 {
		w.comment(w.ana, second, fmt.Sprint(i))
	}
	w.hasNews(watch.Filter{}, "WEB-2 7 1 2 3 4 5; WEB-1 2 a completed So.")
	w.Clock.Advance(6 * 24 * time.Hour)
	w.hasNews(watch.Filter{}, "WEB-2 6 1 2 3 4 5")

	if _, err := w.Watches.Set(w.ctx, w.bot, first, true); err == nil || board.ErrorOf(err).Code != board.Forbidden {
		t.Errorf("an assistant got %v", err)
	}
}

func TestNobodyIsToldOfTheirOwnActsOrTwice(t *testing.T) {
	w := newWorld(t, board.Member)
	own, other := w.watched(w.vera, board.NewTask{}), w.watched(w.ana, board.NewTask{})
	w.comment(w.vera, other, "mine")
	w.end(w.vera, other, board.Completed)
	w.comment(w.ana, other, "@Vera look")
	w.end(w.ana, own, board.Failed)
	w.hasNews(watch.Filter{}, "WEB-1 1 failed So.")
	w.isSent("mentioned WEB-2 @Vera look; failed WEB-1")
}

func TestAGroupThatEndsByItsLastStepIsNews(t *testing.T) {
	w := newWorld(t, board.Viewer)
	w.watched(w.bot, board.NewTask{Subtasks: []board.NewSubtask{{Title: "Step"}}})
	w.end(w.ana, "WEB-2", board.Completed)
	w.hasNews(watch.Filter{}, "WEB-1 1 completed Subtasks: 1 completed.")
	w.isSent("ended WEB-1 completed")
}

func TestNewsFollowsItsComment(t *testing.T) {
	w := newWorld(t, board.Viewer)
	key := w.watched(w.ana, board.NewTask{})
	edited, deleted := w.comment(w.ana, key, "tpyo"), w.comment(w.ana, key, "secret")
	db := w.Raw()
	defer db.Close()
	var copies int
	must(0, db.QueryRowContext(w.ctx, `SELECT count(*) FROM deliveries WHERE notice LIKE '%secret%'`).Scan(&copies))
	if copies > 0 {
		t.Error("the queue holds the comment's text")
	}
	must(db.ExecContext(w.ctx, `UPDATE comments SET body = 'typo' WHERE public_id = $1`, edited))
	if !boardtest.OnPostgres() {
		db.SetMaxOpenConns(1)
		must(db.ExecContext(w.ctx, `PRAGMA foreign_keys = ON`))
	}
	must(db.ExecContext(w.ctx, `DELETE FROM comments WHERE public_id = $1`, deleted))
	w.hasNews(watch.Filter{}, "WEB-1 1 typo")
	w.isSent("commented WEB-1 typo")
}

func TestAWatchEndsWithItsNews(t *testing.T) {
	w := newWorld(t, board.Viewer)
	endings := []func(key string){
		func(key string) { must(w.Watches.Set(w.ctx, w.vera, key, false)) },
		func(key string) { must(0, w.DeleteTask(w.ctx, w.ana, key)) },
		func(key string) {
			must(0, w.Accounts.SetPrivate(w.ctx, w.ana, "WEB", true))
			w.comment(w.ana, key, "hidden")
			if _, err := w.Watches.Set(w.ctx, w.vera, key, true); err == nil || board.ErrorOf(err).Code != board.NotFound {
				t.Errorf("an outsider's watch got %v", err)
			}
			if _, err := w.Watches.Watchers(w.ctx, w.vera, key); err == nil || board.ErrorOf(err).Code != board.NotFound {
				t.Errorf("an outsider's look got %v", err)
			}
			w.watches("")
			must(0, w.Accounts.SetPrivate(w.ctx, w.ana, "WEB", false))
		},
	}
	for _, end := range endings {
		key := w.watched(w.ana, board.NewTask{})
		w.comment(w.ana, key, "a")
		end(key)
		w.watches("")
		w.hasNews(watch.Filter{}, "")
		w.isSent("")
	}

	key := w.watched(w.ana, board.NewTask{})
	must(0, w.Accounts.UpdatePerson(w.ctx, w.ana, "vera@example.com", account.PersonChange{Disabled: new(true)}))
	if who := must(w.Watches.Watchers(w.ctx, w.ana, key)); len(who) > 0 {
		t.Errorf("the watchers are %v", who)
	}
}

func TestAnArchivedProjectsNewsIsLeftOutUntilItIsBroughtBack(t *testing.T) {
	w := newWorld(t, board.Viewer)
	w.Project(board.NewProject{Key: "APP"})
	w.comment(w.ana, w.watched(w.ana, board.NewTask{Project: "WEB"}), "a")
	w.comment(w.ana, w.watched(w.ana, board.NewTask{Project: "APP"}), "b")
	must(0, w.ArchiveProject(w.ctx, w.ana, "WEB", true))
	w.hasNews(watch.Filter{}, "APP-1 1 b")
	w.hasNews(watch.Filter{Project: "WEB"}, "")
	must(0, w.ArchiveProject(w.ctx, w.ana, "WEB", false))
	w.hasNews(watch.Filter{}, "APP-1 1 b; WEB-1 1 a")
}

func TestAllOfThisAgainOnPostgreSQL(t *testing.T) { boardtest.AgainOnPostgres(t) }
