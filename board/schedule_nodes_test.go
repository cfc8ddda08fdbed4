package board_test

import (
	"bufio"
	"database/sql"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"docket/board"
	"docket/board/schedule"
)

// nodeVariable holds a database's address, and makes this test program run [runNode] instead of its tests.
const nodeVariable = "DOCKET_TEST_NODE"

// runNode is a serving board in a process of its own. For each time on its standard input it moves its clock there, fires what is
// due, and prints the error.
func runNode(path string) error {
	var now atomic.Int64
	b, err := board.Open(ctx, board.Options{Path: path, Serving: true, SweepEvery: time.Hour, Now: func() time.Time { return time.Unix(now.Load(), 0) }})
	if err != nil {
		return err
	}
	for {
		var at int64
		if _, err := fmt.Scanln(&at); err != nil {
			return b.Close()
		}
		now.Store(at)
		fmt.Println(b.FireSchedules(ctx))
	}
}

type nodeProcess struct {
	*exec.Cmd
	times   io.Writer
	replies *bufio.Scanner
}

// cluster is three nodes, by the names that PostgreSQL shows for their connections.
type cluster struct {
	*world
	db    *sql.DB
	nodes map[string]nodeProcess
}

// fill starts the nodes that are not running.
func (c *cluster) fill() {
	for _, name := range []string{"one", "two", "three"} {
		if _, running := c.nodes[name]; running {
			continue
		}
		address := try(url.Parse(c.Path)).must(c.t)
		query := address.Query()
		query.Set("application_name", name)
		address.RawQuery = query.Encode()
		cmd := exec.CommandContext(c.t.Context(), os.Args[0])
		cmd.Env, cmd.Stderr = append(os.Environ(), nodeVariable+"="+address.String()), os.Stderr
		c.nodes[name] = nodeProcess{cmd, try(cmd.StdinPipe()).must(c.t), bufio.NewScanner(try(cmd.StdoutPipe()).must(c.t))}
		ok(c.t, cmd.Start())
	}
	c.moveClocks(c.Clock.Now())
	c.awaitReplies()
}

func (c *cluster) kill(name string) {
	_ = c.nodes[name].Process.Kill() // SIGKILL, unless the test's end has sent it already
	_ = c.nodes[name].Wait()
	delete(c.nodes, name)
}

func (c *cluster) killAll() {
	for name := range c.nodes {
		c.kill(name)
	}
}

func (c *cluster) moveClocks(to time.Time) {
	for _, n := range c.nodes {
		try(fmt.Fprintln(n.times, to.Unix())).must(c.t)
	}
}

func (c *cluster) awaitReplies() {
	for name, n := range c.nodes {
		if !n.replies.Scan() || n.replies.Text() != "<nil>" {
			c.t.Fatalf("node %s: %q", name, n.replies.Text())
		}
	}
}

// race moves the clocks to a time that is due, and keeps its firing from ending until all three nodes are at it. One has then made
// the tasks, and the others wait for the project. With kill, the first dies there.
func (c *cluster) race(to time.Time, kill bool) {
	locking := try(c.db.BeginTx(ctx, nil)).must(c.t)
	defer locking.Rollback() //nolint:errcheck // for a test that fails
	try(locking.ExecContext(ctx, `LOCK TABLE firings IN SHARE MODE`)).must(c.t)
	c.moveClocks(to)
	var firing sql.NullString
	until(c.t, "three nodes are firing", func() bool {
		var waiting int
		try(locking.ExecContext(ctx, `SELECT pg_stat_clear_snapshot()`)).must(c.t)
		ok(c.t, locking.QueryRowContext(ctx, `SELECT count(*), max(application_name) FILTER (WHERE query LIKE 'INSERT INTO firings%')
			FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan(&waiting, &firing))
		return waiting == 3 && firing.Valid
	})
	if kill {
		c.kill(firing.String)
	}
	ok(c.t, locking.Rollback())
	c.awaitReplies()
}

func TestAScheduleFiresExactlyOnceAcrossNodesKillsDowntimeAndDaylightTime(t *testing.T) {
	w := onPostgres(t)
	ok(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{TimeZone: "America/New_York"}))
	id := w.schedule(w.ben, "30 1,2 * * *")
	c := &cluster{w, w.file(), map[string]nodeProcess{}}
	defer c.killAll()
	c.fill()

	const layout = "2006 Jan 2 15:04 -0700"
	var want []string
	for _, step := range []struct {
		now string
		// due is the time that must fire now, if any.
		due             string
		kill, afterDown bool
	}{
		{now: "Mar 2 01:29 -0500"},
		{now: "Mar 2 01:30 -0500", due: "Mar 2 01:30 -0500"},
		{now: "Mar 2 01:31 -0500", afterDown: true},
		{now: "Mar 2 02:30 -0500", due: "Mar 2 02:30 -0500", kill: true},
		{now: "Mar 9 12:00 -0500", due: "Mar 3 01:30 -0500", afterDown: true},
		{now: "Mar 9 12:01 -0500"},

		{now: "Mar 14 01:30 -0500", due: "Mar 10 01:30 -0500"},
		{now: "Mar 14 01:59 -0500"},
		{now: "Mar 14 03:00 -0400", due: "Mar 14 03:00 -0400"}, // for 02:30, which is skipped
		{now: "Mar 14 03:30 -0400"},

		{now: "Nov 6 12:00 -0400", due: "Mar 15 01:30 -0400"},
		{now: "Nov 7 01:30 -0400", due: "Nov 7 01:30 -0400"},
		{now: "Nov 7 01:30 -0500"},
		{now: "Nov 7 02:30 -0500", due: "Nov 7 02:30 -0500"},
	} {
		now := try(time.Parse(layout, "2027 "+step.now)).must(t)
		if step.afterDown {
			c.killAll()
		}
		c.fill()
		w.Clock.Advance(now.Sub(w.Clock.Now()))
		if step.due == "" {
			c.moveClocks(now)
			c.awaitReplies()
		} else {
			c.race(now, step.kill)
			// Each start makes three tasks. One that was killed leaves none, and uses no key.
			key := fmt.Sprint("WEB-", 4+3*len(want))
			want = slices.Insert(want, 0, "started "+key+" for 2027 "+step.due)
			try(w.CancelTasks(ctx, board.Operator(), board.Cancel{Tasks: []string{key}})).must(t) // or the next time would be skipped
		}
		s := w.scheduled(id)
		same(t, pluck(s.Firings, func(f schedule.Firing) string {
			return fmt.Sprint(f.Result, " ", f.Task, " for ", f.Due.Format(layout))
		}), want...)
		equal(t, w.taskCount(), 3+3*len(want))
		if t.Failed() {
			t.Fatal("at", step.now)
		}
	}
	w.sound()
}

func TestAProjectThatIsLockedHoldsUpNoOtherSchedule(t *testing.T) {
	w := onPostgres(t)
	locked := w.schedule(w.ben, "0 * * * *")
	w.Project(board.NewProject{Key: "TWO"})
	try(w.SaveTemplate(ctx, w.ana, w.create(board.NewTask{Project: "TWO"}), "Other")).must(t)
	free := try(w.Schedules.Add(ctx, w.ben, schedule.NewSchedule{Project: "TWO", Template: "Other", Cron: "0 * * * *"})).must(t).ID
	locking := try(w.file().BeginTx(ctx, nil)).must(t)
	try(locking.ExecContext(ctx, `SELECT FROM projects WHERE key = 'WEB' FOR UPDATE`)).must(t)
	w.fireAfter(time.Minute) // nothing is due, so it needs no lock

	w.Clock.Advance(time.Hour)
	fired := make(chan error, 1)
	go func() { fired <- w.FireSchedules(ctx) }()
	watching := w.file()
	// Cancelling the statement stands in for the lock's timeout.
	until(t, "the firing waits", func() (waits bool) {
		ok(t, watching.QueryRowContext(ctx, `SELECT count(pg_cancel_backend(pid)) > 0 FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan(&waits))
		return waits
	})
	equal(t, <-fired != nil, true)
	same(t, w.firings(locked))
	same(t, w.firings(free), "started TWO-2")
	ok(t, locking.Rollback())
	w.fireAfter(time.Second)
	same(t, w.firings(locked), "started WEB-4")
}
