package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is what the gate asks about. Nothing in it changes between asking and running.
type command struct {
	// program is the file that args[0] was found to mean.
	program     string
	args        []string
	environment []string
	// action and details are what people read.
	action, details string
}

// findCommand checks that a command can run, so that nobody is asked in vain.
func findCommand(o Options) (*command, error) {
	holdsToken := func(text string) bool { return strings.Contains(text, o.Server.Token()) }
	args := o.Command
	if holdsToken(o.Prompt) || slices.ContainsFunc(args, holdsToken) {
		return nil, errors.New("the prompt or the command holds the gate's own token, which the question would show to everybody")
	}
	program, err := exec.LookPath(args[0])
	if err != nil {
		return nil, cannotRun(args[0], err)
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("cannot tell this machine's name: %w", err)
	}
	folder, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot tell the working folder: %w", err)
	}
	return &command{
		program: program, args: args, environment: slices.DeleteFunc(os.Environ(), holdsToken),
		action: quote(args...), details: fmt.Sprintf(details, quote(host), quote(folder), quote(program)),
	}, nil
}

// details is Markdown. Its values are each on one line of a code block, where they cannot be taken for markup.
const details = "Once this is approved, `docket gate` runs the command, and then comments on the task with its exit status." + `

    Host:    %s
    Folder:  %s
    Program: %s
`

// quote writes words as bash would read them, with escapes for line breaks and other characters that do not show.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			panic(err) // only a NUL cannot be quoted, and the system allows none in an argument or a path
		}
	}
	return strings.Join(quoted, " ")
}

func cannotRun(name string, err error) error {
	status := CannotRun
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		status = NotFound
	}
	return &notRun{status, fmt.Sprintf("cannot run %s (%v).", quote(name), cmp.Or(errors.Unwrap(err), err))}
}

// run gives the command the gate's own input and output, and passes signals on to it until it ends.
func (c *command) run(signals <-chan os.Signal) (*os.ProcessState, error) {
	cmd := &exec.Cmd{Path: c.program, Args: c.args, Env: c.environment, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	witness := startWitness()
	defer witness.stop()
	if err := cmd.Start(); err != nil {
		return nil, cannotRun(c.args[0], err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState says how it ended
		close(ended)
	}()
	for {
		select {
		case <-ended:
			return cmd.ProcessState, nil
		case s := <-signals:
			// Some programs, such as Terraform, take a second Ctrl-C as an order to stop without clearing up.
			if !witness.reached(cmd.Process, s) {
				_ = cmd.Process.Signal(s) // it may just have ended
			}
		}
	}
}
