package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// bench is one run of the program.
type bench struct {
	options
	out, progress io.Writer
	began         time.Time
	// partDir is the folder of the part that is running.
	partDir string
}

type part struct {
	name    string
	measure func(*bench, context.Context) (table, error)
}

var parts = []part{
	{"mixed", (*bench).mixed},
	{"rates", (*bench).rates},
	{"peer", (*bench).peer},
	{"sizes", (*bench).sizes},
	{"waits", (*bench).waits},
	{"logs", (*bench).logs},
	{"batch", (*bench).batch},
	{"postgres", (*bench).postgres},
	{"stalls", (*bench).stalls},
	{"idle", (*bench).idle},
}

func (b *bench) run(ctx context.Context) error {
	if b.Data != "" {
		if err := os.MkdirAll(b.Data, 0o750); err != nil {
			return err
		}
	}
	// Inside --data if there is one, since a temporary folder may be in memory, where a sync costs nothing.
	folder, err := os.MkdirTemp(b.Data, "docket-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	b.Data, b.partDir = cmp.Or(b.Data, folder), filepath.Join(folder, "part")
	if b.SeedOnly {
		return b.seedAll(ctx)
	}
	if b.Docket == "" {
		b.logf("building docket")
		if b.Docket, err = buildDocket(ctx, folder); err != nil {
			return err
		}
	}
	if err := b.printHeader(ctx); err != nil {
		return err
	}
	// If one part fails, the others still run.
	var failures error
	for _, p := range parts {
		if slices.Contains(b.Only, p.name) && ctx.Err() == nil {
			if err := b.runPart(ctx, p); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", p.name, err))
			}
		}
	}
	return cmp.Or(context.Cause(ctx), failures)
}

func (b *bench) seedAll(ctx context.Context) error {
	for _, size := range []seed.Size{b.Small, b.Medium, b.Large} {
		if _, err := b.seeded(ctx, size); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) runPart(ctx context.Context, p part) error {
	if err := os.Mkdir(b.partDir, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(b.partDir)
	b.logf("%s: starting", p.name)
	t, err := p.measure(b, ctx)
	if err != nil {
		b.logf("%s: failed", p.name)
		return err
	}
	return t.print(b.out, p.name)
}

func (b *bench) logf(format string, args ...any) {
	fmt.Fprintf(b.progress, "[%4.0fs] %s\n", time.Since(b.began).Seconds(), fmt.Sprintf(format, args...))
}
