package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"docket/board"
)

type restoreCommand struct {
	File  string `arg:"" help:"A file from docket backup."`
	Force bool   `help:"Replace the database if there is one. A copy of it is kept."`
	storage
}

func (c restoreCommand) Run(ctx context.Context) error {
	path, err := c.path()
	if err != nil {
		return err
	}
	var notes strings.Builder
	kept, err := board.Backup{Database: path, File: c.File, Force: c.Force, Notes: &notes}.Restore(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Restored %s from %s.\n", path, c.File)
	if kept != "" {
		fmt.Fprintf(os.Stderr, "What was there is kept as %s. Restart any server that has the database open.\n", kept)
	}
	fmt.Fprint(os.Stderr, notes.String())
	return nil
}
