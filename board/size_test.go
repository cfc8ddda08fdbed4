package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/wire/record"
)

func TestAHandleStoresOnlyWhatItsReplyCanShow(t *testing.T) {
	w := newWorld(t)
	var tasks []string
	for range 12 {
		tasks = append(tasks, w.add())
	}
	var handles []string
	for _, awaited := range [][]string{tasks, tasks[10:], tasks} {
		handles = append(handles, try(w.WaitWithHandle(ctx, w.bot, board.Wait{Tasks: awaited})).must(t).ID)
	}
	for i, key := range tasks {
		result := []string{strings.Repeat("x", 24_000), "short", strings.Repeat("한", 8000)}[i%3]
		w.finish(w.bot, board.Finish{ClaimID: w.claim(w.bot, key), Status: board.Completed, Summary: "Done", Result: result})
	}
	var largest int
	db := w.Raw()
	defer db.Close()
	ok(t, db.QueryRowContext(ctx, `SELECT max(length(reply)) FROM handles`).Scan(&largest))
	if largest > board.MaxReply+len(tasks)*1000 {
		t.Errorf("a handle stores %d characters", largest)
	}
	reply := func(waited board.Waited) string {
		return string(record.Fit("", func(m *record.Maker) record.Reply { return record.Reply{Tasks: record.Each(waited.Tasks, m.Row)} }))
	}
	for i, awaited := range [][]string{tasks, tasks[10:], tasks} {
		if got, want := reply(w.poll(handles[i]).Reply.Waited), reply(try(w.Wait(ctx, w.bot, board.Wait{Tasks: awaited})).must(t)); got != want {
			t.Errorf("handle %d replies with %d bytes that differ from the plain wait's %d", i, len(got), len(want))
		}
	}
}

func TestAnAssistantHasALimitOfHandlesOnOneTask(t *testing.T) {
	w := newWorld(t)
	wait := board.Wait{Tasks: []string{w.add()}}
	for range 250 {
		try(w.WaitWithHandle(ctx, w.bot, wait)).must(t)
	}
	if _, err := w.WaitWithHandle(ctx, w.bot, wait); err == nil || !strings.Contains(err.Error(), wait.Tasks[0]) {
		t.Errorf("one handle too many: %v", err)
	}
	try(w.WaitWithHandle(ctx, w.rival, wait)).must(t)
	try(w.WaitWithHandle(ctx, w.bot, board.Wait{Tasks: []string{w.add()}})).must(t)
}

func TestLostAccessWakesOnlyTheWaitsThatHadIt(t *testing.T) {
	w := newWorld(t)
	everyWait := w.WatchAsEveryWaitDoes()
	claimWithToken := func(a board.Actor, key string) (string, board.Actor) {
		c := try(w.ClaimTask(ctx, a, board.NewClaim{Task: key, WithToken: true})).must(t)
		return c.ClaimID, try(w.Accounts.ActorForToken(ctx, c.Token, board.Scope{})).must(t)
	}
	for name, prepare := range map[string]func(parent string) (board.Actor, string, func()){
		"a claim ends, from whose token another was made": func(parent string) (board.Actor, string, func()) {
			claim, outer := claimWithToken(w.bot, parent)
			child := w.under(parent)
			_, inner := claimWithToken(outer, child)
			return inner, child, func() { w.finish(w.bot, board.Finish{ClaimID: claim, HandBack: true, Summary: "Later"}) }
		},
		"the task leaves the token's tree": func(parent string) (board.Actor, string, func()) {
			child := w.under(parent)
			return w.scoped(parent), child, func() { w.update(w.ana, board.TaskChange{Task: child, Parent: w.add()}) }
		},
		"the task is deleted": func(parent string) (board.Actor, string, func()) {
			return w.bot, w.under(parent), func() { ok(t, w.DeleteTask(ctx, w.ana, parent)) }
		},
	} {
		waiter, child, change := prepare(w.add())
		ended := w.waiting(waiter, board.Wait{Tasks: []string{child}})
		change()
		if r := ended(); r.err == nil {
			t.Errorf("%s: the wait was not refused", name)
		}
		if len(everyWait) > 0 {
			<-everyWait
			t.Errorf("%s: every wait was woken", name)
		}
	}
}

func TestALongColumnIsReadOnlySoFar(t *testing.T) {
	w := newWorld(t)
	const tasks = board.RowDepth + 10
	w.many(tasks, func(i int) board.PortableTask {
		task := board.PortableTask{Title: "Chore", Labels: []string{"common"}}
		if i%20 == 0 {
			task.Labels, task.Priority = []string{"rare"}, board.Urgent
		}
		return task
	})
	for _, c := range []struct {
		filter  board.TaskFilter
		matches int
		more    bool
	}{
		{board.TaskFilter{Label: "common"}, 100, true},
		{board.TaskFilter{Query: "chore"}, 100, true},
		{board.TaskFilter{Label: "rare"}, tasks / 20, false},
		{board.TaskFilter{Priority: board.Urgent}, tasks / 20, false},
		{board.TaskFilter{Label: "common", Priority: board.Urgent}, 0, false},
		{board.TaskFilter{}, tasks, false},
	} {
		c.filter.Project = "WEB"
		l := try(w.FilteredLanes(ctx, w.ana, c.filter)).must(t)
		if l.Matches[readyColumn] != c.matches || l.More[readyColumn] != c.more || len(l.Cards[readyColumn].Items) != min(c.matches, 25) {
			t.Errorf("%+v matches %v, and more %v", c.filter, l.Matches, l.More)
		}
	}
	all := w.grouped(board.TaskFilter{EndedLately: true}, board.Rows{By: board.ByLabel})
	if n := all.Rows[0].Counts[readyColumn] + all.Rows[1].Counts[readyColumn]; n != board.RowDepth || !all.Deeper[readyColumn] {
		t.Errorf("the rows hold %d cards, and deeper is %v", n, all.Deeper)
	}
	rare := w.grouped(board.TaskFilter{Label: "rare"}, board.Rows{By: board.ByLabel})
	if n := rare.Rows[0].Counts[readyColumn]; n != tasks/20 || rare.Deeper[readyColumn] {
		t.Errorf("the rare label's row holds %d cards, and deeper is %v", n, rare.Deeper)
	}
	f := board.TaskFilter{Label: "common", Paging: board.Paging{Limit: 18}}
	f.Cursor = try(w.ListTasks(ctx, w.bot, f)).must(t).Next
	if got := w.list(w.bot, f)[:2]; !slices.Equal(got, []string{"WEB-19", "WEB-21"}) {
		t.Errorf("the common label's second page starts with %v", got)
	}
}

func TestChangesSinceLongAgoAreTheLatest(t *testing.T) {
	w := newWorld(t)
	old, recent := w.add(), w.add()
	now := w.Clock.Now()
	// One event each second. With the two creations, those on the recent task are exactly the latest 20,000.
	db := w.Raw()
	defer db.Close()
	try(db.ExecContext(ctx, fmt.Sprintf(`WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 90000)
		INSERT INTO events (project_id, seq, task_id, at, kind, field, old_value, new_value, note)
		SELECT t.project_id, -n, t.id, CAST(%d AS BIGINT) - n * 1000, 'commented', '', '', '', '' FROM s, tasks t WHERE t.number = CASE WHEN n < 19999 THEN 2 ELSE 1 END`,
		now.UnixMilli()))).must(t)
	c := try(w.Board.Board.Changes(ctx, w.ana, "", time.Unix(0, 0))).must(t)
	what := map[string]int{}
	for _, task := range c.Tasks {
		what[task.Key] = len(task.What)
	}
	if !c.Partial || what[old] != 1 || what[recent] != 2 {
		t.Errorf("partial is %t, and the kinds of change are %v", c.Partial, what)
	}
}
