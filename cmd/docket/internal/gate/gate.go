// Package gate implements docket gate, which runs a command only if people approve it on the board.
//
// [Run] asks an ordinary approval whose exact action is the command, waits for the decision, runs the command, and comments on the
// task with how that ended. Every call can be repeated safely, so the gate keeps trying while the server is away. If it stops waiting
// it withdraws its question, or, where an approval came first, comments that nothing ran.
package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
)

// Options says whom to ask, and about what.
type Options struct {
	Server *client.Client
	// Project can be empty if the token reaches only one.
	Project string
	// Timeout limits the wait, and not the command.
	Timeout time.Duration
	Prompt  string
	// Command is the program and its arguments.
	Command []string
}

// gate is one run of docket gate.
type gate struct {
	Options
	// request is nil until the gate first tries to ask, and question until the server has replied.
	request  *request
	question *record.Question
}

// Run returns the command's exit status, or one that says why the command did not run. It writes only to standard error.
func Run(ctx context.Context, o Options) Status {
	// A task's messages are for the assistant that works on it, and the gate would not pass them on.
	o.Server = o.Server.AsWorker()
	g := &gate{Options: o}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, interrupts()...)
	// Survive a closed log pipe, as when Ctrl-C also ends a tee. SIGPIPE is caught and not ignored, since the command would inherit ignoring it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	c, err := findCommand(o)
	if err != nil {
		return g.giveUp(ctx, err)
	}
	waiting, stopWaiting := signal.NotifyContext(ctx, interrupts()...)
	err = g.awaitApproval(waiting, c)
	if err == nil {
		// This comes before the last look for signals, since a stalled terminal or pipe can hold it up for any time.
		say("Approved by %s.", strings.Join(approvers(g.question), ", "))
	}
	// This returns only when every signal so far is in its channels, so one that raced the approval is seen below.
	stopWaiting()
	if len(signals) > 0 {
		err = interruptedBy(<-signals)
	}
	if err != nil {
		return g.giveUp(ctx, err)
	}

	ended, err := c.run(signals)
	if err != nil {
		return g.giveUp(ctx, err)
	}
	g.reportRun(ctx, ended)
	return statusOf(ended)
}

// interrupts lists the signals that end the wait, and that a running command is passed. Under nohup, SIGHUP is not one of them.
func interrupts() []os.Signal {
	return slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}, signal.Ignored)
}

// giveUp says why the command does not run, here and on the board.
func (g *gate) giveUp(ctx context.Context, err error) Status {
	why, ok := errors.AsType[*notRun](err)
	if !ok {
		why = &notRun{Failed, err.Error()}
	}
	say("Not run: %s", why)
	g.reportNotRun(ctx, why)
	return why.status
}

// say writes one line. People's notes are part of some, and must not act on a terminal or start a line in a CI job's log.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "docket:", strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...)))
}
