package board_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/board"
	"docket/board/notify"
)

func TestStreamsThatAreStuckInAPollLeaveOthersTheirTurns(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{})
	var streams sync.WaitGroup
	defer streams.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	const many = 10
	var stuck atomic.Int64
	for range many {
		looks := 0
		streams.Go(func() {
			_ = w.FollowHandles(ctx, w.bot, nil, func([]board.Handle) error {
				// Nothing changes, so all but the first three calls are polls.
				if looks++; looks == 4 {
					stuck.Add(1)
					<-ctx.Done()
				}
				return ctx.Err()
			})
		})
	}
	until(t, "every stream has had a poll", func() bool { return stuck.Load() == many })
}

// With thousands of waits, each one's own poll is far apart.
func TestAServerNoticesAnotherProgramWithoutItsWaitsPolling(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{SweepEvery: 10 * time.Millisecond})
	w.StopPolling()
	command := w.command()
	for range 3 {
		key := w.add()
		returned := w.waiting(w.bot, board.Wait{Tasks: []string{key}})
		until(t, "it has looked", func() bool { return w.Load().Waits == 1 })
		try(command.CancelTasks(ctx, board.Operator(), board.Cancel{Tasks: []string{key}})).must(t)
		equal(t, returned().must(t).Ended, true)
	}
}

func TestManyWaitsTogetherPollAtOneRate(t *testing.T) {
	t.Parallel()
	for waits, want := range map[int]time.Duration{1: time.Second, 100: time.Second, 5000: 50 * time.Second} {
		for range 100 {
			if got := board.PollAmong(time.Second, waits); got < want/2 || got > want*3/2 || waits <= 100 && got != want {
				t.Fatalf("one of %d waits polls after %s; want about %s", waits, got, want)
			}
		}
	}
}

func TestAReminderIsSentOnTimeAmongVeryManyWaits(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{})
	try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.EmailChannel, Address: "ana@example.com"})).must(t)
	w.ask(approval(w.add()))
	w.told("ana asked")
	// The clock moves only once the sender has made the two looks that start a wait.
	var reads atomic.Int64
	node := w.node(func() time.Time {
		if reads.Add(1) > 20 {
			return w.Clock.Now().Add(time.Hour)
		}
		return w.Clock.Now()
	})
	node.Crowd(100_000)
	reads.Store(0)
	soon, cancel := context.WithTimeout(ctx, time.Minute) // a poll among that many waits takes 500 seconds or more
	defer cancel()
	equal(t, try(node.Notifications.TakeDeliveries(soon, time.Hour)).must(t)[0].Notices[0].Reason, notify.ReasonReminder)
}

func TestALivePageHearsOfANewProjectWithoutPolling(t *testing.T) {
	w := newWorld(t)
	var projects atomic.Int64
	enough := errors.New("enough")
	returned := held(w, func() (struct{}, error) {
		return struct{}{}, w.FollowPulse(ctx, w.ana, func(p board.Pulse) error {
			if projects.Store(int64(len(p.Projects))); len(p.Projects) == 4 {
				return enough
			}
			return nil
		})
	})
	for i, key := range []string{"OPS", "APP", "DOC"} {
		until(t, "it has heard of the last", func() bool { return projects.Load() == int64(i+1) })
		w.Project(board.NewProject{Key: key})
	}
	returned()
}
