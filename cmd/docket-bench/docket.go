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

func buildDocket(ctx context.Context, folder string) (binary, error) {
	path := filepath.Join(folder, "docket")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	// GOFLAGS may ask for the race detector, which takes several times the memory.
	printed, err := exec.CommandContext(ctx, "go", "build", "-race=false", "-o", path, "docket/cmd/docket").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("docket could not be built (%w), so run this in its checkout or give --docket: %s", err, printed)
	}
	return binary(path), nil
}

// binary is the path of a docket program.
type binary string

func (d binary) name() string { return filepath.Base(string(d)) }

// command leaves out the caller's DOCKET_ variables, which could change the defaults or name a real mail server.
func (d binary) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, string(d), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DOCKET_") })
	return cmd
}

// output runs one of docket's commands, and returns what it printed.
func (d binary) output(ctx context.Context, args ...string) (string, error) {
	printed, err := d.command(ctx, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("docket %s: %w: %s", args[0], err, exit.Stderr)
	}
	return strings.TrimSpace(string(printed)), err
}

// addAssistants gives the tokens of new assistants, which the people own in turn.
func (d binary) addAssistants(ctx context.Context, db database, n int) (tokens []string, err error) {
	for i := range n {
		token, err := d.output(ctx, "token", "add", fmt.Sprint("Worker ", i+1), "--owner", seed.People[i%len(seed.People)].Email, "--db", db.path)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, token)
	}
	return tokens, nil
}

// server is a running docket serve.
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

// serve starts a server on a free port, and returns once it has printed its address.
func (d binary) serve(ctx context.Context, db database, flags ...string) (*server, error) {
	p, err := startProcess(d.command(ctx, append([]string{"serve", "--db", db.path, "--listen", anyPort, "--rate-limit", "0"}, flags...)...))
	if err != nil {
		return nil, err
	}
	s := &server{process: p}
	s.url, err = p.await(ctx, serverURL)
	if err == nil && slices.Contains(flags, withMetrics) {
		s.metricsURL, err = p.await(ctx, metricsURL)
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	return s, nil
}
