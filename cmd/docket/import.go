package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mattn/go-isatty"

	"docket/board"
	"docket/board/transfer"
	"docket/board/zone"
)

type importCommand struct {
	Path     string             `arg:"" help:"The exported file, or a Backlog.md folder."`
	Project  string             `required:"" placeholder:"KEY" help:"The project to add to. It is made if it is missing."`
	Format   transfer.Format    `placeholder:"F" help:"docket, trello, jira, linear, github, beads, backlogmd or spreadsheet. The default is to tell from the file."`
	Encoding string             `placeholder:"E" help:"The file's encoding, such as windows-1252, if it is not UTF-8."`
	Dates    transfer.DateOrder `placeholder:"ORDER" help:"day-first, month-first or year-first, if the file's dates do not show which."`
	Field    []string           `placeholder:"ROLE=HEADER" sep:"none" help:"Say what a table's column holds, such as title, status, done, assignee, due, parent, blocked-by or none. Repeatable."`
	Header   string             `placeholder:"ROW" help:"The number of a table's header row, or none. The default is to look for it."`
	Column   map[string]string  `placeholder:"FROM=TO" mapsep:"none" help:"Put the tasks of one of the file's columns in another. Repeatable."`
	Person   map[string]string  `placeholder:"NAME=EMAIL" mapsep:"none" help:"Match one of the file's people to an account. Repeatable."`
	TimeZone zone.Name          `placeholder:"ZONE" help:"The time zone of the new project and of the file's dates, like Asia/Seoul. The default is UTC."`
	Private  bool               `help:"Make the new project private. Otherwise everybody on the team sees it."`
	DryRun   bool               `help:"Report what would be added, and change nothing."`
	JSON     bool               `name:"json" help:"Print the report as JSON."`

	RestoreDeleted bool `help:"Also add the tasks, templates and shared views that were deleted from the project."`
	storage
}

func (c importCommand) Run(ctx context.Context) error {
	// Every task of the file is in memory until the end, and by default the heap would grow to twice that.
	debug.SetGCPercent(15)
	how := board.Import{
		Project: c.Project, Columns: c.Column, People: c.Person, TimeZone: c.TimeZone, Private: c.Private, DryRun: c.DryRun, RestoreDeleted: c.RestoreDeleted,
	}
	in, err := c.zone(ctx, how)
	if err != nil {
		return err
	}
	// The file is read first, so that a wrong one does not even create a database.
	var sheet *transfer.Sheet
	from, err := c.read(in, func(s transfer.Sheet) { sheet = &s })
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s (%w)", pathErr.Path, pathErr.Err)
	} else if err != nil {
		return err
	}
	defer from.Close()
	// Doubts are raised before anything is stored, since a second import would not correct what was misread.
	var doubts []string
	if sheet != nil && !c.DryRun {
		doubts = sheet.Doubts
	}
	if len(doubts) > 0 && !c.JSON && isatty.IsTerminal(os.Stdin.Fd()) && isatty.IsTerminal(os.Stderr.Fd()) {
		if err := confirmSheet(ctx, *sheet); err != nil {
			return err
		}
		doubts = nil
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
		how.Progress = showProgress(doubts)
		report, err := b.Import(ctx, board.Operator(), from, how)
		if err != nil {
			return err
		}
		if sheet != nil {
			sheet.Recount(report.Columns)
			report.Warnings = slices.Insert(report.Warnings, 0, sheet.Doubts...)
		}
		if c.JSON {
			return json.NewEncoder(os.Stdout).Encode(importResult{report, sheet})
		}
		return c.print(report, sheet)
	})
}

// importResult is what --json prints.
type importResult struct {
	board.ImportReport
	Sheet *transfer.Sheet `json:"sheet,omitempty"`
}

func printDoubts(doubts []string) {
	for _, doubt := range doubts {
		fmt.Fprintln(os.Stderr, "Check:", doubt)
	}
}

// confirmSheet shows a person at a terminal how the table was read, and asks whether to go on.
func confirmSheet(ctx context.Context, sheet transfer.Sheet) error {
	out := tabwriter.NewWriter(os.Stderr, 0, 0, 2, ' ', 0)
	printSheet(out, sheet)
	if err := out.Flush(); err != nil {
		return err
	}
	printDoubts(sheet.Doubts)
	fmt.Fprint(os.Stderr, "Import it as it is? [y/N] ")
	if !saysYes(ctx, os.Stdin) {
		fmt.Fprintln(os.Stderr) // Ctrl-C and Ctrl-D leave the cursor after the question
		return errors.New("nothing was imported")
	}
	return nil
}

func saysYes(ctx context.Context, in io.Reader) bool {
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(in).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

// zone returns the time zone of the project that the tasks go to. It creates no database.
func (c importCommand) zone(ctx context.Context, how board.Import) (name zone.Name, err error) {
	if _, missing := c.existing(ctx); errors.Is(missing, errNoDatabase) {
		return zone.Parse(string(cmp.Or(c.TimeZone, zone.UTC)))
	}
	err = c.with(ctx, func(b *board.Board) error {
		name, err = b.ImportZone(ctx, board.Operator(), how)
		return err
	})
	return name, err
}

func (c importCommand) read(in zone.Name, onSheet func(transfer.Sheet)) (none board.PortableProject, _ error) {
	o := transfer.Options{
		Format: c.Format, Encoding: c.Encoding, Dates: c.Dates, Project: c.Project, Zone: in.Location(),
		Fields: c.Field, Header: c.Header, Columns: c.Column, OnSheet: onSheet,
	}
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
// Its first call prints the doubts, when the import is past being refused and can still be interrupted.
func showProgress(doubts []string) func(done, total int) {
	said := time.Now()
	return func(done, total int) {
		printDoubts(doubts)
		doubts = nil
		if time.Since(said) > time.Second {
			said = time.Now()
			fmt.Fprintf(os.Stderr, "Importing %d tasks: %d%%\n", total, 100*done/total)
		}
	}
}

// print writes the report for people. It quotes names from the file, which may hold terminal escape sequences.
func (c importCommand) print(r board.ImportReport, sheet *transfer.Sheet) error {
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
	if r.Views > 0 {
		fmt.Fprintf(out, "  Views\t%d\n", r.Views)
	}
	if r.Templates > 0 {
		fmt.Fprintf(out, "  Templates\t%d\n", r.Templates)
	}
	if r.Decisions > 0 {
		fmt.Fprintf(out, "  Decisions of deleted tasks\t%d\n", r.Decisions)
	}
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
	if sheet != nil {
		printSheet(out, *sheet)
	}
	heading := "\nColumns (--column FROM=TO changes one):\n"
	for _, m := range r.Columns {
		noun := "tasks"
		if m.Tasks == 1 {
			noun = "task"
		}
		if m.Tasks > 0 {
			fmt.Fprintf(out, "%s  %q\t%d %s, %d archived\t-> %s\n", heading, m.From, m.Tasks, noun, m.Archived, m.To)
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

// printSheet puts the file's own words last on each line, since wide letters would push later cells out of line.
func printSheet(out io.Writer, sheet transfer.Sheet) {
	fmt.Fprint(out, "\nFields (--field ROLE=HEADER changes one):\n")
	for _, f := range sheet.Fields {
		role := string(f.Role)
		if f.Role == transfer.NoRole {
			role = "kept as text"
		} else if f.Basis == transfer.ByCells {
			role += " (guessed)"
		}
		samples := make([]string, len(f.Samples))
		for i, text := range f.Samples {
			samples[i] = strconv.Quote(text)
		}
		fmt.Fprintf(out, "  %s\t%s\t<- %.60q: %s\n", f.Letter, role, f.Header, strings.Join(samples, ", "))
	}
	fmt.Fprintf(out, "The file's tasks: %s.\n", sheet.Counts)
}
