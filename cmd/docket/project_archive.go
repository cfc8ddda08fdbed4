package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"docket/board"
)

type projectArchiveCommand struct {
	Key string `arg:"" help:"The project's key."`
	storage
}

func (c projectArchiveCommand) Run(ctx context.Context) error {
	return c.setArchived(ctx, true, "%s is archived.\n")
}

type projectUnarchiveCommand projectArchiveCommand

func (c projectUnarchiveCommand) Run(ctx context.Context) error {
	return projectArchiveCommand(c).setArchived(ctx, false, "%s is active.\n")
}

func (c projectArchiveCommand) setArchived(ctx context.Context, archived bool, done string) error {
	return c.with(ctx, func(b *board.Board) error {
		err := b.ArchiveProject(ctx, board.Operator(), c.Key, archived)
		if err == nil {
			fmt.Fprintf(os.Stderr, done, strings.ToUpper(c.Key))
		}
		return err
	})
}

type projectDeleteCommand struct {
	Key     string `arg:"" help:"The project's key."`
	Confirm string `required:"" placeholder:"KEY" help:"The key again, since this cannot be undone."`
	storage
}

func (c projectDeleteCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(b *board.Board) error {
		if err := b.DeleteProject(ctx, board.Operator(), c.Key, c.Confirm); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "%s is deleted. Erasing its data; if this is stopped, the server does the rest.\n", strings.ToUpper(c.Key))
		if err := b.FinishDeleting(ctx); err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "Its data is erased.")
		return nil
	})
}
