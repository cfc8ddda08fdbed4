// Command docket is a kanban board that people and AI assistants share.
//
// Each subcommand is a struct whose tags declare its flags, for the kong parser, and whose Run method does the work. Most open the
// database themselves. stdio, work, hook and gate are clients of a running server. The larger ones are under internal/.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"regexp"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"docket/board"
)

type commands struct {
	Serve    serveCommand    `cmd:"" help:"Run the board."`
	Demo     demoCommand     `cmd:"" help:"Try a throw-away board with scripted assistants."`
	Stdio    stdioCommand    `cmd:"" help:"Connect a client that can only start commands to a running server."`
	Work     workCommand     `cmd:"" help:"Run a command for each ready task."`
	Hook     hookCommand     `cmd:"" help:"Put a coding agent's permission prompt in its owner's inbox."`
	Gate     gateCommand     `cmd:"" help:"Run a command only if people approve it."`
	User     userCommand     `cmd:"" help:"Manage people."`
	Project  projectCommand  `cmd:"" help:"Manage projects."`
	Template templateCommand `cmd:"" help:"Manage templates of tasks."`
	Token    tokenCommand    `cmd:"" help:"Manage assistants' tokens."`
	Import   importCommand   `cmd:"" help:"Add the tasks of another board, a spreadsheet or an export."`
	Export   exportCommand   `cmd:"" help:"Print a project as JSON or CSV."`
	Backup   backupCommand   `cmd:"" help:"Copy the database to a file, also while a server runs."`
	Restore  restoreCommand  `cmd:"" help:"Make a backup the database."`
	Copy     copyCommand     `cmd:"" help:"Move a SQLite database to PostgreSQL, or back."`
	Check    checkCommand    `cmd:"" help:"Look for damage and broken rules in the database."`
	Version  versionCommand  `cmd:"" help:"Print the version."`

	Supervise superviseCommand `cmd:"" hidden:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := run(ctx, os.Args[1:])
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "docket:", errorText(err))
		os.Exit(1)
	}
}

// exitStatus is returned by a command that chooses its own status, and has already said why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// credentials matches a password in an argument that was misplaced, and that the parser's message quotes.
var credentials = regexp.MustCompile(`(://[^:/\s]*:)\S*@|(password=)\S*`)

func run(ctx context.Context, args []string) error {
	parser := kong.Must(new(commands),
		kong.Name("docket"), kong.Description("A kanban board that people and AI assistants share."),
		kong.DefaultEnvars("DOCKET"), kong.BindFor(ctx), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.KindMapper(reflect.String, kong.MapperFunc(readVerbatim)))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err == nil {
		return command.Run()
	}
	if args[0] == "hook" {
		return denyMisuse(err)
	}
	err = fmt.Errorf("%s; see docket --help", credentials.ReplaceAllString(err.Error(), "$1$2…"))
	if args[0] == "gate" {
		return gateMisuse(err)
	}
	return err
}

// readVerbatim reads a flag or an argument. The parser's own way replaces bytes that are not UTF-8, which a file's name can hold.
func readVerbatim(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err != nil {
		return err
	}
	target.SetString(token.String())
	return nil
}

// errorText words an error for the terminal. It shows the database error behind a refusal, which remote callers never see.
func errorText(err error) string {
	text := strings.TrimSpace(err.Error())
	if e := board.ErrorOf(err); e.Message == text && e.Unwrap() != nil {
		return fmt.Sprintf("the database did not take that (%v): try again", e.Unwrap())
	}
	return text
}
