package transfer

import (
	"cmp"
	"context"
	"io"
	"time"

	"docket/board"
	"docket/board/internal/sliceutil"
	"docket/board/transfer/internal/table"
)

// WriteResults writes a task's subtasks, with their results, as a spreadsheet that Excel opens.
func WriteResults(ctx context.Context, w io.Writer, b *board.Board, a board.Actor, task string) error {
	steps, err := b.SubtaskResults(ctx, a, task)
	if err != nil {
		return err
	}
	rows := make([][]string, len(steps))
	for i, c := range steps {
		o := cmp.Or(c.Outcome, &board.Outcome{})
		var by, ended string
		if o.By != nil {
			by = o.By.Name
		}
		if !o.At.IsZero() {
			ended = o.At.UTC().Format(time.DateTime)
		}
		rows[i] = []string{c.Key, c.Title, string(c.Status), o.Summary, o.Result, by, ended}
	}
	headings := []string{"Key", "Title", "Status", "Outcome", "Result", "Ended by", "Ended (UTC)"}
	// A result that is a number is meant to be summed.
	return table.WriteRows(w, headings, func(int) bool { return false }, func(visit func([]string) error) error {
		return sliceutil.ForEach(rows, visit)
	})
}
