package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"text/tabwriter"
	"time"

	"docket/board"
	"docket/board/transfer"
)

type importCommand struct {
	Path     string             `arg:"" help:"The exported file, or a Backlog.md folder."`
	Project  string             `required:"" placeholder:"KEY" help:"The project to add to. It is made if it is missing."`
	Format   transfer.Format    `placeholder:"F" help:"docket, trello, jira, linear, github, beads, backlogmd or spreadsheet. The default is to tell from the file."`
	Encoding string             `placeholder:"E" help:"The file's encoding, such as windows-1252, if it is not UTF-8."`
	Dates    transfer.DateOrder `placeholder:"ORDER" help:"day-first or month-first, if the file's dates do not show which."`
	Column   map[string]string  `placeholder:"FROM=TO" mapsep:"none" help:"Put the tasks of one of the file's columns in another. Repeatable."`
	Person   map[string]string  `placeholder:"NAME=EMAIL" mapsep:"none" help:"Match one of the file's people to an account. Repeatable."`
	Private  bool               `help:"Make the new project private. Otherwise everybody on the team sees it."`
	DryRun   bool               `help:"Report what would be added, and change nothing."`
	JSON     bool               `name:"json" help:"Print the report as JSON."`

	RestoreDeleted bool `help:"Also add the tasks that were deleted from the project."`
	storage
}

func (c importCommand) Run(ctx context.Context) error {
	// All of the file is in memory until the end, and by default the heap would grow to twice that.
	debug.SetGCPercent(25)
	// The file is read first, so that a wrong one does not even create a database.
	from, err := c.read()
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s (%w)", pathErr.Path, pathErr.Err)
	} else if err != nil {
		return err
	}
	if _, missing := c.existing(ctx); c.DryRun && errors.Is(missing, errNoDatabase) {
		folder, err := os.MkdirTemp("", "docket-dry-run-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		c.DB = filepath.Join(folder, "docket.db")
	}
	return c.with(ctx, func(b *board.Board) error {
		report, err := b.Import(ctx, board.Operator(), from, board.Import{
			Project: c.Project, Columns: c.Column, People: c.Person, Private: c.Private, DryRun: c.DryRun, Progress: showProgress(),
			RestoreDeleted: c.RestoreDeleted,
		})
		switch {
		case err != nil:
			return err
		case c.JSON:
			return json.NewEncoder(os.Stdout).Encode(report)
		}
		return c.print(report)
	})
}

func (c importCommand) read() (none board.PortableProject, _ error) {
	o := transfer.Options{Format: c.Format, Encoding: c.Encoding, Dates: c.Dates, Project: c.Project}
	info, err := os.Stat(c.Path)
	switch {
	case err != nil:
		return none, err
	case info.IsDir():
		return transfer.ReadFolder(os.DirFS(c.Path), o)
	case !info.Mode().IsRegular():
		return none, fmt.Errorf("%s is not a file or a folder: save the export to a file first", c.Path)
	}
	f, err := os.Open(c.Path)
	if err != nil {
		return none, err
	}
	defer f.Close()
	return transfer.Read(f, info.Size(), o)
}

// showProgress returns a callback that prints progress at most once a second, so a quick import prints none.
func showProgress() func(done, total int) {
	said := time.Now()
	return func(done, total int) {
		if time.Since(said) > time.Second {
			said = time.Now()
			fmt.Fprintf(os.Stderr, "Importing %d tasks: %d%%\n", total, 100*done/total)
		}
	}
}

// print writes the report for people. It quotes names from the file, which may hold terminal escape sequences.
func (c importCommand) print(r board.ImportReport) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	verb, project := "Added", r.Project
	if c.DryRun {
		verb = "Would add"
	}
	if r.NewProject {
		project = "the new project " + project
	}
	fmt.Fprintf(out, "%s to %s:\n  Tasks\t%d\n  Comments\t%d\n  Checklist items\t%d\n  Blockers\t%d\n  Parents\t%d\n",
		verb, project, r.Tasks, r.Comments, r.ChecklistItems, r.Blockers, r.Parents)
	if r.AlreadyThere > 0 {
		fmt.Fprintf(out, "Tasks that were imported before, and are left as they are: %d\n", r.AlreadyThere)
	}
	switch {
	case r.Private:
		fmt.Fprintf(out, "\n%s is private: only admins and its members see it.\n", r.Project)
	case r.NewProject && c.DryRun:
		fmt.Fprintf(out, "\n%s would be open to everybody on the team. --private keeps it to admins and its members.\n", r.Project)
	default:
		fmt.Fprintf(out, "\n%s is open to everybody on the team. An admin can make it private in its settings.\n", r.Project)
	}
	heading := "\nColumns (--column FROM=TO changes one):\n"
	for _, m := range r.Columns {
		if m.Tasks > 0 {
			fmt.Fprintf(out, "%s  %q\t%d tasks, %d archived\t-> %s\n", heading, m.From, m.Tasks, m.Archived, m.To)
			heading = ""
		}
	}
	heading = "\nPeople (--person NAME=EMAIL matches one):\n"
	for _, m := range r.People {
		fmt.Fprintf(out, "%s  %q\t-> %s\n", heading, m.From, cmp.Or(m.To, "no account; the name is kept"))
		heading = ""
	}
	heading = "\nWarnings:\n"
	for _, warning := range r.Warnings {
		fmt.Fprintf(out, "%s  %s\n", heading, warning)
		heading = ""
	}
	return out.Flush()
}
