package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"docket/board"
)

type copyCommand struct {
	To string `required:"" placeholder:"URL" help:"The postgres:// address of an empty database."`
	storage
}

func (c copyCommand) Run(ctx context.Context) error {
	if !board.IsPostgres(c.To) || board.IsPostgres(c.DB) {
		return errors.New("a copy goes from the SQLite file of --db to the postgres:// address of --to")
	}
	path, err := c.existing(ctx)
	if err != nil {
		return err
	}
	// What a running server wrote after the copy would be left behind.
	from, err := board.Open(ctx, board.Options{Path: path, Exclusive: true})
	if err != nil {
		return err
	}
	defer from.Close()
	return storage{DB: c.To}.with(ctx, func(to *board.Board) error {
		copied, err := from.CopyTo(ctx, to)
		for _, table := range copied {
			fmt.Printf("%s\t%d\n", table.Table, table.Rows)
		}
		if err == nil {
			fmt.Fprintf(os.Stderr, "Copied to %s, which passes its check. What is written to the file from now on is not there.\n", board.Describe(c.To))
		}
		return err
	})
}
