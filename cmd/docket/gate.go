package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"docket/cmd/docket/internal/gate"
)

type gateCommand struct {
	remote
	Project string        `placeholder:"KEY" help:"Where to ask, if the token reaches several projects."`
	Timeout time.Duration `default:"1h" placeholder:"DURATION" help:"How long to wait for approval. It does not limit the command. The default is ${default}."`

	// These are optional to the parser, so that Run can say how they go together.
	Prompt  string   `arg:"" optional:"" help:"What to ask."`
	Command []string `arg:"" optional:"" passthrough:"partial" help:"What to run, after --. No shell reads it."`
}

func (gateCommand) Help() string {
	return fmt.Sprintf("The assistant's token goes in DOCKET_TOKEN. The exit status is the command's. If that did not run, it is %d for declined, "+
		"%d for withdrawn, %d for out of time, %d for an error, and %d or %d for a command that cannot be run or found.",
		gate.Declined, gate.Withdrawn, gate.TimedOut, gate.Failed, gate.CannotRun, gate.NotFound)
}

func (c gateCommand) Run(ctx context.Context) error {
	const example = `, as in: docket gate "Deploy to production?" -- make deploy`
	switch {
	case len(c.Command) == 0 || c.Command[0] != "--":
		return gateMisuse(errors.New("give one prompt, then --, then the command" + example))
	case strings.TrimSpace(c.Prompt) == "":
		return gateMisuse(errors.New("the prompt is empty: say what people are to approve" + example))
	case len(c.Command) == 1:
		return gateMisuse(errors.New("give the command to run after --" + example))
	case c.Timeout < time.Second || c.Timeout > 365*24*time.Hour:
		return gateMisuse(errors.New("--timeout must be from 1s to 8760h"))
	}
	server, err := c.client()
	if err != nil {
		return gateMisuse(err)
	}
	return exitStatus(gate.Run(ctx, gate.Options{Server: server, Project: c.Project, Timeout: c.Timeout, Prompt: c.Prompt, Command: c.Command[1:]}))
}

// gateMisuse reports a wrong flag or argument with the gate's own status, since 1 would pass for the command's.
func gateMisuse(err error) error {
	fmt.Fprintln(os.Stderr, "docket:", err)
	return exitStatus(gate.Failed)
}
