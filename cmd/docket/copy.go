package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"docket/board"
)

type copyCommand struct {
	To string `required:"" placeholder:"URL|FILE" help:"The postgres:// address of an empty database, or a new SQLite file if --db is such an address."`
	storage
}

func (c copyCommand) Run(ctx context.Context) error {
	if _, err := (storage{DB: c.To}).path(); err != nil || c.To == "" {
		return errors.New("--to takes a postgres:// address or the path of a SQLite file")
	}
	if board.IsPostgres(c.To) == board.IsPostgres(c.DB) {
		return errors.New("of --db and --to, one must be a SQLite file and the other a postgres:// address")
	}
	from, err := c.existing(ctx)
	if err != nil {
		return err
	}
	copyAll := copyToPostgres
	if board.IsPostgres(from) {
		copyAll = board.CopyToFile
	}
	copied, err := copyAll(ctx, from, c.To)
	if err != nil {
		return err
	}
	for _, table := range copied {
		fmt.Printf("%s\t%d\n", table.Table, table.Rows)
	}
	fmt.Fprintf(os.Stderr, "Copied to %s, which passes its check. What is written to %s from now on is not there.\n", board.Describe(c.To), board.Describe(from))
	return nil
}

func copyToPostgres(ctx context.Context, path, address string) (copied []board.Copied, err error) {
	// What a running server wrote after the copy would be left behind.
	from, err := board.Open(ctx, board.Options{Path: path, Exclusive: true})
	if err != nil {
		return nil, err
	}
	defer from.Close()
	err = storage{DB: address}.with(ctx, func(to *board.Board) error {
		copied, err = from.CopyTo(ctx, to)
		return err
	})
	return copied, err
}
