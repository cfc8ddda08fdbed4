package updates

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// block takes the queue's only place with a read of "board", until release is called.
func block(t *testing.T, q *Queue[string, int64]) (release func()) {
	released := make(chan struct{})
	go func() {
		_, _ = q.Share(t.Context(), "board", func() (int64, error) {
			<-released
			return -1, nil
		})
	}()
	synctest.Wait()
	return func() { close(released) }
}

func TestThoseWhoWaitShareOneReadThatBeganAfterTheyAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue[string, int64](1)
		release := block(t, q)
		var reads atomic.Int64
		var browsers sync.WaitGroup
		for i := range 200 {
			browsers.Go(func() {
				page := int64(i % 2)
				got, err := q.Share(t.Context(), []string{"board", "list"}[page], func() (int64, error) {
					reads.Add(1)
					return page, nil
				})
				if got != page || err != nil {
					t.Errorf("a reader of page %d got %d (%v)", page, got, err)
				}
			})
		}
		if synctest.Wait(); reads.Load() != 0 {
			t.Error("a read ran out of turn")
		}
		release()
		if browsers.Wait(); reads.Load() != 2 {
			t.Errorf("two pages took %d reads", reads.Load())
		}
	})
}

func TestAFailureIsNotShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue[string, int64](1)
		release := block(t, q)
		leaving, leave := context.WithCancel(t.Context())
		defer leave()
		var browsers sync.WaitGroup
		for _, ctx := range []context.Context{leaving, t.Context()} {
			browsers.Go(func() {
				if _, err := q.Share(ctx, "board", func() (int64, error) { return 0, errors.New("refused") }); err == nil {
					t.Error("a refused reader got another's page")
				}
			})
			synctest.Wait()
			leave()
			synctest.Wait()
		}
		browsers.Go(func() {
			if got, err := q.Share(t.Context(), "board", func() (int64, error) { return 7, nil }); got != 7 || err != nil {
				t.Errorf("got %d (%v) after another's failure", got, err)
			}
		})
		synctest.Wait()
		release()
		browsers.Wait()
	})
}

func TestAStuckReadGivesUpItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue[string, int64](1)
		defer block(t, q)()
		if err := q.Run(t.Context(), func() error { return nil }); err != nil {
			t.Error(err)
		}
	})
}
