package board_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

func TestWhatOneCallerCanCreateIsLimited(t *testing.T) {
	t.Parallel()
	b, ctx := boardtest.New(t, board.Options{}), t.Context()
	ana := b.Person("Ana", board.Admin)
	b.Project(board.NewProject{Key: "WEB"})
	partner := b.Assistant(ana, account.NewToken{Assistant: "partner", SubmitOnly: true}).Actor
	expect := func(err error, refusal string) {
		t.Helper()
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Fatalf("got %v (%v), want %q", err, board.ErrorOf(err).Unwrap(), refusal)
		}
	}
	create := func(a board.Actor, steps int) error {
		n := board.NewTask{Project: "WEB", Title: "Job"}
		for range steps {
			n.Subtasks = append(n.Subtasks, board.NewSubtask{Title: "Step"})
		}
		_, err := b.CreateTask(ctx, a, n)
		return err
	}
	attach := func(a board.Actor, name string) error {
		_, _, err := b.Attach(ctx, a, board.NewAttachment{Task: "WEB-1", Name: name, Content: strings.NewReader("ab")})
		return err
	}
	comment := func(a board.Actor) error {
		_, _, err := b.AddComment(ctx, a, board.NewComment{Task: "WEB-1", Body: "More"})
		return err
	}
	exec := func(query string) {
		t.Helper()
		_, err := b.Raw().ExecContext(ctx, query)
		expect(err, "")
	}
	// copies numbers the rows that stand in for as many calls.
	copies := func(n int) string {
		return fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) `, n)
	}

	for range 9 {
		expect(create(partner, 499), "")
	}
	expect(create(partner, 498), "")
	expect(create(partner, 0), "")
	expect(create(partner, 0), "5000 tasks")
	expect(create(ana.Actor, 0), "")

	expect(attach(partner, "a"), "")
	exec(`UPDATE attachments SET size = 1073741823, removed = TRUE`)
	expect(attach(partner, "b"), "1 GiB")
	expect(attach(ana.Actor, "c"), "")

	expect(comment(partner), "")
	exec(copies(498) + `INSERT INTO comments (public_id, task_id, author_id, at, body) SELECT public_id || i, task_id, author_id, at, body FROM comments, n`)
	expect(comment(partner), "")
	expect(comment(partner), "500 comments")
	expect(comment(ana.Actor), "")

	b.Clock.Advance(24 * time.Hour)
	expect(create(partner, 0), "")
	expect(attach(partner, "b"), "")

	exec(copies(998) + `INSERT INTO tokens (hash, assistant_id, read_only, may_answer, created_at) SELECT hash || i, assistant_id, read_only, may_answer, created_at FROM tokens, n`)
	for _, refusal := range []string{"", "1000 tokens"} {
		_, err := b.Accounts.AddToken(ctx, ana.Actor, account.NewToken{Assistant: "bot"})
		expect(err, refusal)
	}
}

// heapAtEnd is an empty reader that notes the live heap.
type heapAtEnd struct{ bytes uint64 }

func (h *heapAtEnd) Read([]byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	h.bytes = stats.HeapAlloc
	return 0, io.EOF
}

//nolint:paralleltest // it measures the whole heap
func TestAnUploadIsNotHeldInMemory(t *testing.T) {
	b := boardtest.New(t, board.Options{})
	ana := b.Person("Ana", board.Admin)
	b.Project(board.NewProject{Key: "WEB"})
	if _, err := b.CreateTask(t.Context(), ana.Actor, board.NewTask{Project: "WEB", Title: "One"}); err != nil {
		t.Fatal(err)
	}
	var before, after heapAtEnd
	content := io.MultiReader(&before, io.LimitReader(rand.NewChaCha8([32]byte{}), 12<<20), &after)
	f, _, err := b.Attach(t.Context(), ana.Actor, board.NewAttachment{Task: "WEB-1", Name: "noise", Content: content})
	if err != nil || f.Size != 12<<20 || after.bytes > before.bytes+4<<20 {
		t.Errorf("stored %d bytes (%v), and the heap went from %d to %d", f.Size, err, before.bytes, after.bytes)
	}
}
