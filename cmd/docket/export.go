package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"docket/board"
	"docket/board/transfer"
)

type exportCommand struct {
	Project string `placeholder:"KEY" help:"The project. The default is all of them."`
	Format  string `enum:"json,csv" default:"json" help:"json holds everything and imports back whole. csv is for spreadsheets."`
	storage
}

func (c exportCommand) Run(ctx context.Context) error {
	write := transfer.WriteJSON
	if c.Format == "csv" {
		write = transfer.WriteCSV
	}
	return c.withExisting(ctx, func(b *board.Board) error {
		out := &countingWriter{to: os.Stdout}
		err := write(ctx, out, b, board.Operator(), c.Project)
		if out.err != nil {
			return fmt.Errorf("the export is not whole (%w)", out.err)
		} else if out.bytes > board.MaxImportSize {
			fmt.Fprintf(os.Stderr, "This export is larger than the %d MiB that an import takes. To move it, export one project at a time, or use docket backup.\n",
				board.MaxImportSize>>20)
		}
		return err
	})
}

// countingWriter counts the bytes of an export, and keeps the writer's error, which the board would report as a fault of its own.
type countingWriter struct {
	to    io.Writer
	bytes int
	err   error
}

func (t *countingWriter) Write(p []byte) (n int, _ error) {
	n, t.err = t.to.Write(p)
	t.bytes += n
	return n, t.err
}
