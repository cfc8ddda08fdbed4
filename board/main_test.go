package board_test

import (
	"context"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"docket/board"
	"docket/board/boardtest"
)

func TestMain(m *testing.M) {
	if path := os.Getenv(nodeVariable); path != "" {
		if err := runNode(path); err != nil {
			panic(err)
		}
		return
	}
	seedGames()
	goleak.VerifyTestMain(m)
}

var ctx = context.Background()

// reply holds what a call returned, so that a test can say in the same line what it expects.
type reply[T any] struct {
	value T
	err   error
}

func try[T any](value T, err error) reply[T] { return reply[T]{value, err} }

func (r reply[T]) must(t *testing.T) T {
	t.Helper()
	ok(t, r.err)
	return r.value
}

func (r reply[T]) refused(t *testing.T, code board.Code, words ...string) {
	t.Helper()
	refused(t, r.err, code, words...)
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("refused: %v (%v)", err, board.ErrorOf(err).Unwrap())
	}
}

// refused checks an error's code, and that its message holds each of words.
func refused(t *testing.T, err error, code board.Code, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("allowed; want %s", code)
	}
	if e := board.ErrorOf(err); e.Code != code {
		t.Fatalf("got %s: %v (%v); want %s", e.Code, e, e.Unwrap(), code)
	}
	contains(t, err.Error(), words...)
}

func contains(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q lacks %q", text, word)
		}
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v; want %+v", got, want)
	}
}

// same is equal for a list, where no items and a nil list are alike.
func same[T any](t *testing.T, got []T, want ...T) {
	t.Helper()
	if len(got)+len(want) > 0 {
		equal(t, got, want)
	}
}

func pluck[T, U any](items []T, field func(T) U) []U {
	var all []U
	for _, item := range items {
		all = append(all, field(item))
	}
	return all
}

func keys(cards []board.Card) []string {
	return pluck(cards, func(c board.Card) string { return c.Key })
}

// until waits for what another goroutine does. Its limit only turns a hang into a failure.
func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	tick, limit := time.Tick(time.Millisecond), time.After(time.Minute)
	for !done() {
		select {
		case <-tick:
		case <-limit:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// together starts n calls at once and returns their replies in order.
func together[T any](n int, call func(i int) (T, error)) []reply[T] {
	replies, start := make([]reply[T], n), make(chan struct{})
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			<-start
			replies[i] = try(call(i))
		})
	}
	close(start)
	group.Wait()
	return replies
}

// oneWins checks that exactly one call succeeded, and returns its place. The others must be refused with code.
func oneWins[T any](t *testing.T, replies []reply[T], code board.Code) int {
	t.Helper()
	var winners []int
	for i, r := range replies {
		if r.err == nil {
			winners = append(winners, i)
		} else {
			r.refused(t, code)
		}
	}
	if len(winners) != 1 {
		t.Fatalf("calls %v succeeded; want one", winners)
	}
	return winners[0]
}

func TestAllOfThisAgainOnPostgreSQL(t *testing.T) { boardtest.AgainOnPostgres(t) }
