package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"docket/board"
	"docket/board/usage"
	"docket/board/zone"
)

type projectCommand struct {
	Add       projectAddCommand       `cmd:"" help:"Add a project."`
	Set       projectSetCommand       `cmd:"" help:"Change a project's settings."`
	Archive   projectArchiveCommand   `cmd:"" help:"Make a project read-only, and stop its claims and schedules."`
	Unarchive projectUnarchiveCommand `cmd:"" help:"Bring back an archived project."`
	Delete    projectDeleteCommand    `cmd:"" help:"Delete an archived project for good. Admins can still read its decisions."`
}

type projectAddCommand struct {
	Key      string        `arg:"" help:"What its tasks' keys start with, like WEB."`
	Name     string        `required:"" help:"The name that people see."`
	Review   bool          `help:"Send whatever an assistant completes to a person for review."`
	Lease    time.Duration `default:"30m" help:"How long a claim lasts without being renewed, from 1s to 24h."`
	TimeZone zone.Name     `default:"UTC" help:"The zone in which its days are counted, like Asia/Seoul."`
	storage
}

func (c projectAddCommand) Run(ctx context.Context) error {
	if c.Lease == 0 { // which the board would take for its default
		return errors.New("--lease must be 1s or more")
	}
	return c.with(ctx, func(b *board.Board) error {
		p, err := b.AddProject(ctx, board.Operator(), board.NewProject{Key: c.Key, Name: c.Name, NeedsReview: c.Review, Lease: c.Lease, TimeZone: c.TimeZone})
		if err == nil {
			fmt.Fprintf(os.Stderr, "Added the project %s.\n", p.Key)
		}
		return err
	})
}

type projectSetCommand struct {
	Key      string `arg:"" help:"The project's key."`
	TimeZone string `placeholder:"ZONE" help:"The zone in which its days are counted, like Asia/Seoul."`
	Budget   string `placeholder:"USD" help:"Stop new claims once assistants have reported this cost in a month. 0 removes the budget."`
	policyFlags
	storage
}

func (c projectSetCommand) Run(ctx context.Context) error {
	change, err := c.change()
	if err != nil {
		return err
	}
	return c.with(ctx, func(b *board.Board) error {
		if err := c.setPolicy(ctx, b, c.Key); err != nil {
			return err
		}
		if err := b.UpdateProject(ctx, board.Operator(), c.Key, change); err != nil {
			return err
		}
		p, err := b.ProjectSettings(ctx, board.Operator(), c.Key)
		if err != nil {
			return err
		}
		if change.TimeZone != "" {
			fmt.Fprintf(os.Stderr, "The time zone of %s is now %s.\n", p.Key, p.TimeZone)
		}
		if change.Budget != nil {
			fmt.Fprintln(os.Stderr, describeBudget(p))
		}
		return nil
	})
}

func (c projectSetCommand) change() (change board.ProjectChange, err error) {
	if c.TimeZone == "" && c.Budget == "" && !c.changesPolicy() {
		return change, errors.New("say what to set, such as --time-zone Asia/Seoul, --budget 200 or --approvals 2")
	}
	if c.TimeZone != "" {
		change.TimeZone, err = zone.Parse(c.TimeZone)
		if err != nil {
			return change, err
		}
	}
	if c.Budget != "" {
		change.Budget = new(usage.USD)
		*change.Budget, err = usage.ParseBudget(c.Budget)
	}
	return change, err
}

func describeBudget(p board.Project) string {
	if p.Budget.Limit == 0 {
		return p.Key + " now has no budget."
	}
	text := fmt.Sprintf("The monthly budget of %s is now %s. Assistants have reported %s this month", p.Key, p.Budget.Limit, p.Budget.Spent)
	if p.Budget.IsSpent() {
		return text + ", so its tasks cannot be claimed."
	}
	return text + "."
}
