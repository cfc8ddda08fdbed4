package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"docket/board"
	"docket/board/schedule"
)

const scheduleTime = "Mon 2006-01-02 15:04 MST"

type templateScheduleCommand struct {
	Name    string   `arg:"" help:"The template's name."`
	Project string   `placeholder:"KEY" help:"The project, if there are several."`
	Cron    string   `required:"" placeholder:"LINE" help:"Five fields in the project's time zone, like \"0 9 * * 1\" for Mondays at 9."`
	Owner   string   `required:"" placeholder:"EMAIL" help:"The person as whom it acts."`
	Input   []string `sep:"none" placeholder:"NAME=VALUE" help:"A value for one of the template's inputs. Repeat it for each."`
	storage
}

func (c templateScheduleCommand) Run(ctx context.Context) error {
	n := schedule.NewSchedule{Project: c.Project, Template: c.Name, Cron: c.Cron, Owner: c.Owner, Inputs: map[string]string{}}
	for _, input := range c.Input {
		name, value, ok := strings.Cut(input, "=")
		if !ok {
			return fmt.Errorf("--input %q has no value: write NAME=VALUE", input)
		}
		if _, twice := n.Inputs[name]; twice {
			return fmt.Errorf("the input %q is given twice", name)
		}
		n.Inputs[name] = value
	}
	return c.with(ctx, func(b *board.Board) error {
		s, err := b.Schedules.Add(ctx, board.Operator(), n)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Scheduled %s in %s, as %s. %s (%s). Next:\n", s.Template, s.Project, s.Owner.Email, schedule.Describe(s.Cron), s.TimeZone)
		for _, at := range s.Next {
			fmt.Fprintln(os.Stderr, " ", at.Format(scheduleTime))
		}
		return nil
	})
}

// listSchedules prints a project's schedules, if it has any, as a second table.
func listSchedules(ctx context.Context, b *board.Board, project string) error {
	all, err := b.Schedules.List(ctx, board.Operator(), project)
	if err != nil || len(all) == 0 {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nSCHEDULE OF\tCRON\tOWNER\tSTATE\tNEXT\tLAST\tINPUTS")
	for _, s := range all {
		next, last := "-", "-"
		if len(s.Next) > 0 {
			next = s.Next[0].Format(scheduleTime)
		}
		if len(s.Firings) > 0 {
			last = strings.TrimSpace(string(s.Firings[0].Result) + " " + s.Firings[0].Task)
		}
		var inputs []string
		for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
			inputs = append(inputs, fmt.Sprintf("%.100q", name+"="+s.Inputs[name]))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", s.Template, s.Cron, s.Owner.Address(), s.State, next, last, cmp.Or(strings.Join(inputs, " "), "none"))
		if s.Problem != "" {
			fmt.Fprintf(os.Stderr, "The schedule of %s at %s needs attention: %s\n", s.Template, s.Cron, s.Problem)
		}
	}
	return table.Flush()
}
