package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"docket/cmd/docket/internal/a2aclient"
	"docket/cmd/docket/internal/worker"
	"docket/cmd/docket/internal/worktree"
)

type workCommand struct {
	remote
	Label    string        `placeholder:"LABEL" help:"Take only tasks with this label."`
	Parallel int           `default:"1" placeholder:"N" help:"How many tasks to run at once. The default is ${default}."`
	Worktree bool          `help:"Give each task a git worktree and a branch of its own, commit its work there, and attach the diff."`
	Once     bool          `help:"Run one task, if one is ready, and exit."`
	Lease    time.Duration `placeholder:"DURATION" help:"How soon a claim lapses if this worker dies. The default is the project's."`
	Grace    time.Duration `default:"5s" placeholder:"DURATION" help:"How long a command has between SIGTERM and SIGKILL. The default is ${default}."`

	ACP        bool          `name:"acp" help:"The command is an agent that speaks the Agent Client Protocol."`
	ACPMode    string        `name:"acp-mode" placeholder:"MODE" help:"One of that agent's own modes, which say what it asks permission for."`
	ACPTimeout time.Duration `name:"acp-timeout" default:"1m" placeholder:"DURATION" help:"How long that agent may take to start, or to stop its turn for a message. The default is ${default}."`

	A2A string `name:"a2a" env:"DOCKET_A2A" placeholder:"CARD_URL" help:"Hand the tasks to the A2A agent with this card, in place of a command. Its token goes in DOCKET_A2A_TOKEN."`

	Command []string `arg:"" optional:"" passthrough:"partial" help:"What to run for each task, after --. It gets the brief on standard input."`
}

func (c workCommand) Run(ctx context.Context) error {
	c.Command = withoutDashes(c.Command)
	switch {
	case len(c.Command) == 0 && c.A2A == "":
		return errors.New("give the command to run after --")
	case c.Parallel < 1 || c.Parallel > worker.MaxParallel:
		return fmt.Errorf("--parallel must be from 1 to %d", worker.MaxParallel)
	case c.Lease != 0 && (c.Lease < time.Second || c.Lease > 24*time.Hour):
		return errors.New("--lease must be from 1s to 24h")
	case c.ACPMode != "" && !c.ACP:
		return errors.New("--acp-mode needs --acp")
	case c.ACPTimeout <= 0:
		return errors.New("--acp-timeout must be more than 0s")
	}
	server, err := c.client()
	if err != nil {
		return err
	}
	agent, err := c.remoteAgent(server.Token())
	if err != nil {
		return err
	}
	var repository *worktree.Repository
	if c.Worktree {
		if repository, err = findRepository(ctx); err != nil {
			return err
		}
		// A path such as ./agent.sh means the file in the worker's folder, which may not be committed.
		if strings.ContainsRune(c.Command[0], filepath.Separator) {
			if c.Command[0], err = filepath.Abs(c.Command[0]); err != nil {
				return err
			}
		}
	}
	// Commands run in process groups of their own, so closing the terminal would not stop them unless the worker does.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	// Survive a closed log pipe, as when Ctrl-C also ends a tee. SIGPIPE is caught and
	// not ignored, since commands would inherit ignoring it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return worker.Run(ctx, worker.Options{
		Server: server, Command: c.Command, Label: c.Label, Parallel: c.Parallel, Once: c.Once, Lease: c.Lease, Grace: c.Grace, Terminal: os.Stderr,
		Repository: repository, Remote: agent,
		ACP: c.ACP, AgentMode: c.ACPMode, AgentTimeout: c.ACPTimeout,
	})
}

// remoteAgent returns the agent that --a2a names, or nil without that flag.
func (c workCommand) remoteAgent(ownToken string) (*a2aclient.Agent, error) {
	token := os.Getenv("DOCKET_A2A_TOKEN")
	switch {
	case c.A2A == "":
		return nil, nil
	case len(c.Command) > 0:
		return nil, errors.New("--a2a takes no command, since the remote agent does the work")
	case c.Worktree || c.ACP || c.ACPTimeout != time.Minute || c.Grace != 5*time.Second:
		return nil, errors.New("--worktree, --grace and the --acp flags are for a command, and --a2a runs none")
	case strings.Contains(token+c.A2A, ownToken):
		return nil, errors.New("the remote agent must not get the worker's own token: put one that the agent gave you in DOCKET_A2A_TOKEN")
	}
	return a2aclient.New(c.A2A, token)
}

// findRepository returns the repository of the present folder. Its worktrees go in the data folder: in the checkout they would
// change it, and coding agents refuse to edit files under .git.
func findRepository(ctx context.Context) (*worktree.Repository, error) {
	data, err := dataFolder()
	if err != nil {
		return nil, errors.New("this user has no home folder for the worktrees: set XDG_DATA_HOME")
	}
	return worktree.Find(ctx, ".", filepath.Join(data, "docket", "worktrees"))
}

// withoutDashes drops the -- that the parser leaves before a command.
func withoutDashes(command []string) []string {
	if len(command) > 0 && command[0] == "--" {
		return command[1:]
	}
	return command
}
