package transfer

import (
	"context"
	"io"

	"docket/board"
	"docket/board/transfer/internal/ownjson"
	"docket/board/transfer/internal/table"
)

// A snapshot of the database is held while an export is written. So give each function a writer that never waits, such as a
// [spool.File], and pass on what it got only if there was no error.

// WriteJSON writes all of a project, or without a key of every project, with a task on each line. Only admins can.
func WriteJSON(ctx context.Context, w io.Writer, b *board.Board, a board.Actor, project string) error {
	out := ownjson.NewWriter(w)
	if err := b.Export(ctx, a, board.Export{Project: project, Whole: true, Begin: out.Begin, Task: out.Task}); err != nil {
		return err
	}
	return out.Finish()
}

// WriteCSV writes the tasks of a project, or of all that the actor sees, as a spreadsheet that Excel opens and [Read] takes back.
// It writes nothing until the board has given every task, so a refusal leaves w untouched.
func WriteCSV(ctx context.Context, w io.Writer, b *board.Board, a board.Actor, project string) error {
	var rows table.Writer
	defer rows.Close()
	if err := b.Export(ctx, a, board.Export{Project: project, Begin: rows.Begin, Task: rows.Task}); err != nil {
		return err
	}
	return rows.Finish(w)
}
