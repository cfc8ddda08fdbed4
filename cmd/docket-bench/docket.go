package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"docket/cmd/docket-bench/internal/seed"
)

func buildDocket(ctx context.Context, folder string) (string, error) {
	path := filepath.Join(folder, "docket")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if said, err := exec.CommandContext(ctx, "go", "build", "-o", path, "docket/cmd/docket").CombinedOutput(); err != nil {
		return "", fmt.Errorf("docket could not be built (%w), so run this in its checkout or give --docket: %s", err, said)
	}
	return path, nil
}

// docket leaves out the caller's DOCKET_ variables, which could change the defaults or name a real mail server.
func (b *bench) docket(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.Docket, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DOCKET_") })
	return cmd
}

// command runs one of docket's commands, and gives what it printed.
func (b *bench) command(ctx context.Context, args ...string) (string, error) {
	said, err := b.docket(ctx, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("docket %s: %w: %s", args[0], err, exit.Stderr)
	}
	return strings.TrimSpace(string(said)), err
}

// addAssistants gives the tokens of new assistants, which the people own in turn.
func (b *bench) addAssistants(ctx context.Context, db database, n int) (tokens []string, err error) {
	for i := range n {
		token, err := b.command(ctx, "token", "add", fmt.Sprint("Worker ", i+1), "--owner", seed.People[i%len(seed.People)].Email, "--db", db.path)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, token)
	}
	return tokens, nil
}

// server is a running docket serve, or the bare SDK.
type server struct {
	*process
	url string
	// metricsURL is set if the server was started with withMetrics.
	metricsURL string
}

const (
	anyPort     = "127.0.0.1:0"
	withMetrics = "--metrics-listen=" + anyPort
)

var (
	serverURL  = regexp.MustCompile(`is at (http://\S+)\n`)
	metricsURL = regexp.MustCompile(`url=(http://\S+/metrics)\s`)
)

func (b *bench) serve(ctx context.Context, db database, flags ...string) (*server, error) {
	s, err := startServer(ctx, b.docket(ctx, append([]string{"serve", "--db", db.path, "--listen", anyPort, "--rate-limit", "0"}, flags...)...))
	if err != nil || !slices.Contains(flags, withMetrics) {
		return s, err
	}
	if s.metricsURL, err = s.await(ctx, metricsURL); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func startServer(ctx context.Context, cmd *exec.Cmd) (*server, error) {
	p, err := startProcess(cmd)
	if err != nil {
		return nil, err
	}
	url, err := p.await(ctx, serverURL)
	if err != nil {
		p.stop()
		return nil, err
	}
	return &server{process: p, url: url}, nil
}
