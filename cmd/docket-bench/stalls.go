package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// stall is something that one caller can do, which must neither hold up the others nor fill the server's memory.
type stall struct {
	name string
	// capMegabytes is the resident memory at which the server is killed.
	capMegabytes uint64
	// prepare fills the board, and returns the work to measure. The server is restarted between the two.
	prepare func(ctx context.Context, s *stage) (work func(context.Context) error, err error)
}

// stalls lists them by kind. Each kind has a file.
func stalls() []stall {
	return slices.Concat(
		readStalls,
		requestStalls,
		exportStalls,
		changeStalls,
		waitStalls,
		pageStalls,
	)
}

// stage is the server that one stall runs on, with a small board.
type stage struct {
	*server
	*bench
	db database
	// token is an assistant's.
	token string
}

// scaled is a stall's size, as --stall-percent shrinks it.
func (s *stage) scaled(size int) int { return max(1, size*s.StallPercent/100) }

// stalls runs each stall under its cap on memory, while another assistant keeps writing to the same project.
func (b *bench) stalls(ctx context.Context) (table, error) {
	t := table{title: "what one caller can do to the rest", columns: []string{"took", "peak memory", "cap", "slowest other write"}}
	chosen, err := regexp.Compile(b.Stalls)
	if err != nil {
		return t, err
	}
	var pg *postgres
	if b.StallsOnPostgres {
		if pg, err = startPostgres(ctx); err != nil {
			return t, err
		}
		defer pg.Remove()
		t.title += ", on PostgreSQL"
	}
	for _, s := range stalls() {
		if !chosen.MatchString(s.name) {
			continue
		}
		b.logf("stalls: %s", s.name)
		if err := b.runStall(ctx, s, pg, &t); err != nil {
			return t, fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return t, nil
}

// runStall uses SQLite if pg is nil.
func (b *bench) runStall(ctx context.Context, s stall, pg *postgres, t *table) (err error) {
	st := &stage{bench: b}
	if st.db, err = b.copyOf(ctx, b.Small); err != nil {
		return err
	}
	defer os.Remove(st.db.path)
	if pg != nil {
		var drop func()
		if st.db, drop, err = pg.move(ctx, b.Docket, st.db); err != nil {
			return err
		}
		defer drop()
	}
	tokens, err := b.Docket.addAssistants(ctx, st.db, 2)
	if err != nil {
		return err
	}
	st.token = tokens[0]
	work, err := st.prepare(ctx, s)
	if err != nil {
		return err
	}
	if st.server, err = b.Docket.serve(ctx, st.db); err != nil {
		return err
	}
	defer st.stop()
	go st.killAbove(s.capMegabytes * megabyte)
	began := time.Now()
	writes, err := writeDuring(ctx, st.client(tokens[1]), b.Small, work)
	took, used := time.Since(began), st.memory()
	if st.killed.Load() || used.peak > s.capMegabytes*megabyte {
		return fmt.Errorf("the server passed its cap of %d MB", s.capMegabytes)
	} else if err != nil {
		return err
	}
	peak, slowest := notReported, slices.Max(writes)
	if used.known {
		peak = megabytes(used.peak)
	}
	t.add(s.name, judge("under 1,000 ms", slowest < time.Second), millis(took), peak, fmt.Sprint(s.capMegabytes, " MB"), millis(slowest))
	return nil
}

// prepare uses a server of its own, so that filling the board does not count as the stall's memory.
func (s *stage) prepare(ctx context.Context, what stall) (work func(context.Context) error, err error) {
	if s.server, err = s.Docket.serve(ctx, s.db); err != nil {
		return nil, err
	}
	defer s.stop()
	return what.prepare(ctx, s)
}

// writePace is the pause between another assistant's writes.
const writePace = 50 * time.Millisecond

// writeDuring has a client comment on a seeded board for as long as work runs, and returns how long each comment took.
func writeDuring(ctx context.Context, other *client, board seed.Size, work func(context.Context) error) (times []time.Duration, _ error) {
	done := make(chan struct{})
	g := newGroup(ctx)
	g.start(func(ctx context.Context) error {
		for r := newRand(0); ; {
			began := time.Now()
			if err := other.do(ctx, addComment(board.OpenTask(r), seed.Prose(r, 1))); err != nil {
				return err
			}
			times = append(times, time.Since(began))
			select {
			case <-done:
				return nil
			case <-time.After(writePace):
			}
		}
	})
	g.start(func(ctx context.Context) error {
		defer close(done)
		return work(ctx)
	})
	err := g.wait()
	return times, err
}
