package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"docket/cmd/docket-bench/internal/seed"
)

// mixedCall picks a call: half are gets, a fifth lists, a fifth updates and a tenth creates.
func mixedCall(size seed.Size, r *rand.Rand) call {
	switch n := r.IntN(10); {
	case n < 5:
		return getTask(size.AnyTask(r))
	case n < 7:
		return listTasks(size)
	case n < 9:
		return retitle(size.OpenTask(r), seed.Title(r))
	default:
		return createTask(randomTask(r))
	}
}

// mixed measures reads and writes together, on --docket and on each --against.
func (b *bench) mixed(ctx context.Context) (table, error) {
	export, err := b.exportSeeded(ctx, b.Medium)
	if err != nil {
		return table{}, err
	}
	var loads []*load
	for i, docket := range append([]binary{b.Docket}, b.Against...) {
		b.logf("mixed: importing %s tasks with %s", count(b.Medium), docket)
		db := database{filepath.Join(b.partDir, fmt.Sprintf("mixed-%d.db", i)), b.Medium}
		if err := docket.importSeeded(ctx, db, export); err != nil {
			return table{}, fmt.Errorf("%s: %w", docket, err)
		}
		tokens, err := docket.addAssistants(ctx, db, b.Clients)
		if err != nil {
			return table{}, fmt.Errorf("%s: %w", docket, err)
		}
		s, err := docket.serve(ctx, db, withMetrics)
		if err != nil {
			return table{}, fmt.Errorf("%s: %w", docket, err)
		}
		defer s.stop()
		loads = append(loads, &load{
			name: docket.name(), server: s, clients: s.clients(tokens), writes: true,
			next: func(_ int, r *rand.Rand) call { return mixedCall(db.size, r) },
		})
	}
	if err := b.interleave(ctx, "mixed", b.Duration, loads); err != nil {
		return table{}, err
	}
	return b.mixedTable(loads), nil
}

// exportSeeded writes a seeded project as JSON, and returns the file's path. An earlier Docket cannot open
// this checkout's database, but it can import an export.
func (b *bench) exportSeeded(ctx context.Context, size seed.Size) (string, error) {
	db, err := b.copyOf(ctx, size)
	if err != nil {
		return "", err
	}
	path := filepath.Join(b.partDir, "export.json")
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if err := seed.Export(ctx, db.path, file); err != nil {
		return "", err
	}
	return path, file.Close()
}

// importSeeded makes a new database with the binary's own commands, and so in its own schema.
func (d binary) importSeeded(ctx context.Context, db database, export string) error {
	for i, p := range seed.People {
		role := "member"
		if i == 0 {
			role = "admin" // without one, a server only offers its setup link
		}
		if _, err := d.output(ctx, "user", "add", p.Email, "--name", p.Name, "--role", role, "--no-password", "--db", db.path); err != nil {
			return err
		}
	}
	_, err := d.output(ctx, "import", export, "--project", seed.Project, "--db", db.path)
	return err
}

// mixedTable compares the first load with each of the others.
func (b *bench) mixedTable(loads []*load) table {
	first := loads[0]
	t := table{title: b.loadTitle(), columns: slices.Concat(loadColumns, []string{"rate ratio", "CPU ratio"})}
	t.add(first.name, target{}, append(first.figures(), blank, blank)...)
	for _, l := range loads[1:] {
		cpu := notReported
		if l.rounds[0].cpuKnown {
			cpu = pairedRatio(first, l, round.cpuPerCall)
		}
		t.add(l.name, target{}, append(l.figures(), pairedRatio(first, l, round.rate), cpu)...)
	}
	t.note("Half the calls are gets, a fifth lists of %d, a fifth updates and a tenth creates.", listLength)
	if len(loads) > 1 {
		t.note("A ratio is the first row's figure divided by this row's, round by round: the median, and the quartiles in brackets.")
	}
	return t
}

// pairedRatios divides the figures of the same round, which met about the same noise.
func pairedRatios(a, b *load, figure func(round) float64) (ratios []float64) {
	for n := range a.rounds {
		ratios = append(ratios, figure(a.rounds[n])/figure(b.rounds[n]))
	}
	return ratios
}

func pairedRatio(a, b *load, figure func(round) float64) string {
	ratios := pairedRatios(a, b, figure)
	return fmt.Sprintf("%s (%s to %s)", ratio(median(ratios)), ratio(percentile(ratios, 25)), ratio(percentile(ratios, 75)))
}
