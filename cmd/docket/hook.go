package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"docket/cmd/docket/internal/hook"
)

type hookCommand struct {
	remote
	Project string        `placeholder:"KEY" help:"Where to ask, if there is no task and the token reaches several projects."`
	Timeout time.Duration `default:"9m" placeholder:"DURATION" help:"When to give up and deny. Keep it under the agent's own limit for hooks. The default is ${default}."`
}

func (hookCommand) Help() string {
	return "This is a PermissionRequest hook for Claude Code and Codex. The assistant's token goes in DOCKET_TOKEN. It asks on DOCKET_TASK if that is set."
}

func (c hookCommand) Run(ctx context.Context) error {
	// An agent that has both the hook and the tool permission_prompt would ask everything twice.
	if os.Getenv("DOCKET_HOOK") == "off" {
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	}
	server, err := c.client()
	if err != nil {
		return denyMisuse(err)
	}
	if c.Timeout <= 0 || c.Timeout > 24*time.Hour {
		return denyMisuse(errors.New("--timeout must be above 0 and at most 24h"))
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	return hook.Ask(ctx, hook.Options{
		Server: server, In: os.Stdin, Log: os.Stderr, Task: os.Getenv("DOCKET_TASK"), Project: c.Project, Timeout: c.Timeout,
		Attended: os.Getenv("DOCKET_CLAIM_ID") == "",
	}).Print(os.Stdout)
}

// denyMisuse answers a wrong flag or token with a denial and exit status 0. An agent
// would take a hook that fails for one that has no opinion.
func denyMisuse(err error) error { return hook.Deny(err).Print(os.Stdout) }
