package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"docket/board"
	"docket/board/spool"
	"docket/board/transfer"
)

type exportCommand struct {
	Project string `placeholder:"KEY" help:"The project. The default is all of them."`
	Format  string `enum:"json,csv" default:"json" help:"json holds everything and imports back whole. csv is for spreadsheets."`
	storage
}

// Run prints nothing until the export is whole and the database is closed, so a slow pipe holds up no server.
func (c exportCommand) Run(ctx context.Context) error {
	write := transfer.WriteJSON
	if c.Format == "csv" {
		write = transfer.WriteCSV
	}
	var file spool.File
	defer file.Close()
	err := c.withExisting(ctx, func(b *board.Board) error {
		err := write(ctx, &file, b, board.Operator(), c.Project)
		return cmp.Or(file.Err(), err) // the board would report a full disk as a fault of its own
	})
	if err != nil {
		return err
	}
	printed := make(chan error, 1)
	go func() {
		_, err := io.Copy(os.Stdout, file.From(0))
		printed <- err
	}()
	select {
	case err = <-printed:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return fmt.Errorf("the export is not whole (%w)", err)
	}
	return nil
}
