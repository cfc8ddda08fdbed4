package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"docket/board"
)

type templateCommand struct {
	Add      templateAddCommand      `cmd:"" help:"Save a task and its subtasks as a template."`
	List     templateListCommand     `cmd:"" help:"List a project's templates and schedules."`
	Schedule templateScheduleCommand `cmd:"" help:"Have a template start by itself, at the times of a cron line."`
	Remove   templateRemoveCommand   `cmd:"" help:"Remove a template, with its schedules."`
}

type templateAddCommand struct {
	Name string `arg:"" help:"The template's name."`
	From string `required:"" placeholder:"TASK" help:"The task to save, like WEB-12. The template goes in its project."`
	storage
}

func (c templateAddCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(b *board.Board) error {
		t, err := b.SaveTemplate(ctx, board.Operator(), c.From, c.Name)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Added the template %s to %s. Inputs: %s.\n", t.Name, t.Project, listInputs(t.Inputs))
		for _, note := range t.Notes {
			fmt.Fprintln(os.Stderr, note)
		}
		return nil
	})
}

type templateListCommand struct {
	Project string `placeholder:"KEY" help:"The project, if there are several."`
	storage
}

func (c templateListCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(b *board.Board) error {
		all, err := b.Templates.List(ctx, board.Operator(), c.Project)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tTASKS\tINPUTS")
		for _, t := range all {
			fmt.Fprintf(table, "%s\t%d\t%s\n", t.Name, t.Tasks, listInputs(t.Inputs))
			if t.AssigneeGone {
				fmt.Fprintf(os.Stderr, "%s cannot start: one of its assignees can no longer work in %s.\n", t.Name, t.Project)
			}
		}
		if err := table.Flush(); err != nil {
			return err
		}
		return listSchedules(ctx, b, c.Project)
	})
}

func listInputs(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

type templateRemoveCommand struct {
	Name    string `arg:"" help:"The template's name."`
	Project string `placeholder:"KEY" help:"The project, if there are several."`
	storage
}

func (c templateRemoveCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(b *board.Board) error {
		err := b.Templates.Remove(ctx, board.Operator(), c.Project, c.Name)
		if err == nil {
			fmt.Fprintf(os.Stderr, "Removed the template %s.\n", c.Name)
		}
		return err
	})
}
