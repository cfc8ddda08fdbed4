// Package seed makes the benchmark's boards: one project of any size, with the same mix of tasks at each.
//
// A pattern of 25 tasks repeats through the project. A task's text and history come from a random generator that is
// seeded with its number, so they are the same in every run. The tasks go in through the board's ordinary import.
package seed

import (
	"context"
	"errors"
	"fmt"
	"io"

	"docket/board"
	"docket/board/transfer"
)

// batch bounds the memory of one import. It is a multiple of the pattern, so that no link leads to another batch.
const batch = 800 * len(pattern)

// Write makes a new database at path, and tells progress how many tasks it has so far.
func Write(ctx context.Context, path string, size Size, progress func(done int)) (err error) {
	b, err := board.Open(ctx, board.Options{Path: path})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	if err := addTeam(ctx, b); err != nil {
		return err
	}
	if _, err := b.AddProject(ctx, board.Operator(), board.NewProject{Key: Project, Name: "Benchmark"}); err != nil {
		return err
	}
	for done := 0; done < int(size); {
		last := min(done+batch, int(size))
		if err := size.add(ctx, b, done+1, last); err != nil {
			return err
		}
		done = last
		progress(done)
	}
	return nil
}

// Grow adds at least so many tasks to a seeded database.
func Grow(ctx context.Context, path string, has Size, tasks int) (err error) {
	b, err := board.Open(ctx, board.Options{Path: path})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	// Starting and ending with a whole pattern keeps every link among the new tasks.
	wholePatterns := func(n int) int { return (n + len(pattern) - 1) / len(pattern) * len(pattern) }
	done := wholePatterns(int(has))
	for size := done + wholePatterns(tasks); done < size; done += batch {
		if err := Size(size).add(ctx, b, done+1, min(done+batch, size)); err != nil {
			return err
		}
	}
	return nil
}

// Export writes the project of a seeded database in the form that docket import reads.
func Export(ctx context.Context, path string, to io.Writer) error {
	b, err := board.Open(ctx, board.Options{Path: path})
	if err != nil {
		return err
	}
	return errors.Join(transfer.WriteJSON(ctx, to, b, board.Operator(), Project), b.Close())
}

func (s Size) add(ctx context.Context, b *board.Board, first, last int) error {
	from := board.PortableProject{
		// An import records a task's old key if the key changes. With another project key, that happens in every batch alike.
		Key: "OLD", Name: "Benchmark",
		Columns: []board.PortableColumn{
			{Name: Backlog, Stage: board.BacklogStage}, {Name: Ready, Stage: board.ReadyStage}, {Name: InProgress, Stage: board.ActiveStage},
		},
	}
	for number := first; number <= last; number++ {
		from.Tasks = append(from.Tasks, s.Task(number))
	}
	// Unless it is told to, an import keeps tasks out of a ready column.
	report, err := b.Import(ctx, board.Operator(), from, board.Import{Project: Project, Columns: map[string]string{Ready: Ready}})
	if err == nil && (report.Tasks != last-first+1 || len(report.Warnings) > 0) {
		return fmt.Errorf("the import took %d of %d tasks, with the warnings %q", report.Tasks, last-first+1, report.Warnings)
	}
	return err
}
