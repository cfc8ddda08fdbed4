package board_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
)

// watchedWorld is a world whose server watches the test's clock for gaps, as a real server watches the real clock.
// Clock.Advance is then a time in which the process did not run, and run is one in which it did.
type watchedWorld struct{ *world }

func newWatchedWorld(t *testing.T) watchedWorld {
	t.Helper()
	w := newWorld(t)
	w.WatchForGaps()
	return watchedWorld{w}
}

func (w watchedWorld) run(d time.Duration) {
	for ; d > 0; d -= board.Heartbeat {
		w.Clock.Advance(min(d, board.Heartbeat))
		w.Beat()
	}
}

func (w watchedWorld) claimedFor(period time.Duration) (key, claimID string) {
	w.t.Helper()
	key = w.add()
	return key, try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: key, Lease: period})).must(w.t).ClaimID
}

// lockWrites does as another program does that holds SQLite's writer, or the lock of WEB in PostgreSQL.
func (w *world) lockWrites() (unlock func()) {
	w.t.Helper()
	db, lock := w.file(), `BEGIN IMMEDIATE`
	if boardtest.OnPostgres() {
		lock = `BEGIN; SELECT FROM projects WHERE key = 'WEB' FOR UPDATE`
	}
	conn := try(db.Conn(ctx)).must(w.t)
	try(conn.ExecContext(ctx, lock)).must(w.t)
	return func() {
		try(conn.ExecContext(ctx, `ROLLBACK`)).must(w.t)
		ok(w.t, conn.Close())
	}
}

// renewing starts a renewal, and returns once the server has it.
func (w watchedWorld) renewing(claimID string) (wait func() reply[board.Task]) {
	before, done := w.Queued(), make(chan reply[board.Task], 1)
	go func() { done <- try(w.UpdateTask(ctx, w.bot, board.TaskChange{ClaimID: claimID})) }()
	until(w.t, "the renewal is queued", func() bool { return w.Queued() > before })
	return func() reply[board.Task] { return <-done }
}

func TestATimeInWhichTheProcessDidNotRunGivesEveryHolderAFullPeriod(t *testing.T) {
	for _, c := range []struct{ period, gap time.Duration }{
		{4 * time.Second, 7 * time.Second}, {time.Second, 900 * time.Millisecond}, {2 * time.Second, 1500 * time.Millisecond}, {lease, 8 * time.Hour},
	} {
		for first, meet := range map[string]func(w watchedWorld, key string){
			"a read":      func(w watchedWorld, key string) { w.get(key) },
			"a heartbeat": func(w watchedWorld, _ string) { w.Beat() },
			"a rival": func(w watchedWorld, key string) {
				try(w.ClaimTask(ctx, w.rival, board.NewClaim{Task: key})).refused(w.t, board.Conflict)
			},
		} {
			t.Run(c.gap.String()+" and then "+first, func(t *testing.T) {
				w := newWatchedWorld(t)
				key, _ := w.claimedFor(c.period)
				w.run(c.period / 2)
				w.Clock.Advance(c.gap)
				meet(w, key)
				equal(t, w.left(key), c.period)
				w.run(c.period)
				w.is(key, board.Working, "Ready")
			})
		}
	}
}

func TestShortGapsAreAddedToAClaimAndADeadHolderStillLosesIt(t *testing.T) {
	w := newWatchedWorld(t)
	key, _ := w.claimedFor(4 * time.Second)
	stutter := func(times int) {
		for range times {
			w.Clock.Advance(time.Second)
			w.Beat()
			w.run(400 * time.Millisecond)
			w.get(key)
		}
	}
	stutter(7)
	w.is(key, board.Working, "In progress")
	stutter(4)
	w.is(key, board.Working, "Ready")
}

func TestAClaimOutlastsALockThatKeptItsRenewalWaiting(t *testing.T) {
	for _, held := range []time.Duration{8 * time.Second, 2 * time.Second, 150 * time.Millisecond} {
		t.Run(held.String(), func(t *testing.T) {
			w := newWatchedWorld(t)
			key, claimID := w.claimedFor(4 * time.Second)
			w.run(3900 * time.Millisecond)
			unlock := w.lockWrites()
			renewed := w.renewing(claimID)
			w.run(held)
			w.is(key, board.Working, "In progress")
			unlock()
			renewed().must(t)
			equal(t, w.left(key), 4*time.Second)
		})
	}
}

func TestALongWriteOfTheServersOwnIsDowntime(t *testing.T) {
	w := newWatchedWorld(t)
	key, _ := w.claimedFor(4 * time.Second)
	ok(t, w.WhileWriting(ctx, func() { w.run(8 * time.Second) }))
	equal(t, w.left(key), 4*time.Second)
}

func TestADeadHoldersClaimLapsesOnAServerWhoseQueueNeverEmpties(t *testing.T) {
	w := newWatchedWorld(t)
	key, _ := w.claimedFor(time.Second)
	// Each write waits for 700 ms, behind six others.
	var queue []func()
	for range 7 {
		queue = append(queue, w.Enqueue())
	}
	for range 20 {
		queue[0]()
		queue = append(queue[1:], w.Enqueue())
		w.run(100 * time.Millisecond)
	}
	w.is(key, board.Working, "Ready")
}

func TestAPermissionPromptOutlastsAGap(t *testing.T) {
	w := newWatchedWorld(t)
	var asker sync.WaitGroup
	defer asker.Wait()
	asking, stop := context.WithCancel(ctx)
	defer stop()
	asker.Go(func() {
		_, _ = w.AskPermission(asking, w.bot, board.NewPermission{Project: "WEB", Prompt: "Run it?", ExactAction: "ls", Timeout: time.Hour})
	})
	until(t, "the prompt waits", func() bool { return w.Watchers() > 0 && w.Queued() == 0 })
	w.Clock.Advance(10 * time.Minute)
	equal(t, len(w.inbox(w.ana, board.ForMe)), 1)
}

func TestAStepOfPostgreSQLsClockIsDowntime(t *testing.T) {
	w := onPostgres(t)
	var skew skewed
	node := w.nodeWithClock(skew.now)
	key, _ := w.claimed(board.NewTask{})
	try(node.Task(ctx, board.Operator(), key)).must(t)
	// To the node, its own clock falling behind is the same as the database's leaping ahead.
	skew.Store(int64(-time.Hour))
	try(w.file().ExecContext(ctx, `UPDATE claims SET expires_at = 1`)).must(t)
	equal(t, try(node.Task(ctx, board.Operator(), key)).must(t).Claim != nil, true)
}
