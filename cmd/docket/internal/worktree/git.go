package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// git runs the git program. An agent can edit the repository's settings and hooks, and a sandboxed one could leave its sandbox
// that way, so nothing that those name is run, except for the filters that were there before any agent.
type git struct {
	dir string
	// gitDir and workTree are given explicitly, since an agent can also rewrite a worktree's .git file.
	gitDir, workTree string
	// anonymous is set if the user has not told git who they are.
	anonymous bool
	// filters are those that were set when the worker started. They override later settings.
	filters filters
	// lock is passed on to git, so that it stays held if git outlives a worker that is killed.
	lock *os.File
}

type setting struct{ name, value string }

var fixedSettings = []setting{
	{"core.hooksPath", os.DevNull},
	{"core.fsmonitor", "false"},
	{"core.quotePath", "false"},
	{"core.safecrlf", "false"},
	{"core.ignoreStat", "false"},
	{"commit.gpgSign", "false"},
	{"submodule.recurse", "false"},
	{"diff.suppressBlankEmpty", "false"},
}

// inherited lists the only variables that git gets from the worker, so that it gets no token.
var inherited = []string{
	"PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR", "TZ", "DEVELOPER_DIR", "GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM",
	"GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
}

// gitError is a git command's failure, with what it printed.
type gitError struct {
	status int
	said   string
}

func (e *gitError) Error() string { return "git: " + e.said }

// isNo reports whether git exited with 1, which is how it says "no", "none" or "conflict".
func isNo(err error) bool {
	e, ok := errors.AsType[*gitError](err)
	return ok && e.status == 1
}

// run runs one git command, and copies its output to w.
func (g git) run(ctx context.Context, input string, w io.Writer, args ...string) error {
	disarming, err := g.disarmingSettings(ctx)
	if err != nil {
		return err
	}
	return g.runWith(ctx, slices.Concat(fixedSettings, disarming, []setting(g.filters)), input, w, args...)
}

// disarmingSettings overrides each program that the settings name for filtering files, merging them or as a hook. Git has no
// switch for all of them, so they are listed before each command.
func (g git) disarmingSettings(ctx context.Context) (settings []setting, _ error) {
	var names strings.Builder
	err := g.runWith(ctx, nil, "", &names, "config", "-z", "--name-only", "--get-regexp", `^(`+filterSettings+`|merge\..*\.driver$|hook\..*\.command$)`)
	if err != nil && !isNo(err) {
		return nil, err
	}
	for _, name := range split(names.String()) {
		switch section, _, _ := strings.Cut(name, "."); section {
		case "merge":
			settings = append(settings, setting{name, "git merge-file %A %O %B"})
		case "hook":
			settings = append(settings, setting{name, "true"})
		default:
			settings = append(settings, setting{name, ""})
		}
	}
	return settings, nil
}

func (g git) runWith(ctx context.Context, settings []setting, input string, w io.Writer, args ...string) error {
	var said bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = g.dir, g.environment(settings), ownSession()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), w, &said
	if g.lock != nil {
		cmd.ExtraFiles = []*os.File{g.lock}
	}
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		words := strings.Fields(said.String())
		if len(words) == 0 {
			words = []string{args[0], "ended with", exit.String()}
		}
		return &gitError{exit.ExitCode(), strings.Join(words, " ")}
	}
	return err
}

func (g git) environment(settings []setting) []string {
	// With no protocol allowed, git cannot fetch a missing object, which would run the remote's ssh command or credential helper.
	env := []string{"LC_ALL=C", "GIT_ALLOW_PROTOCOL=", "GIT_NO_REPLACE_OBJECTS=1", fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.name), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	if g.gitDir != "" {
		env = append(env, "GIT_DIR="+g.gitDir)
	}
	if g.workTree != "" {
		env = append(env, "GIT_WORK_TREE="+g.workTree)
	}
	if g.anonymous {
		env = append(env, "GIT_AUTHOR_NAME=Docket", "GIT_AUTHOR_EMAIL=docket@localhost", "GIT_COMMITTER_NAME=Docket", "GIT_COMMITTER_EMAIL=docket@localhost")
	}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// do runs a command for its effect.
func (g git) do(ctx context.Context, args ...string) error {
	return g.run(ctx, "", io.Discard, args...)
}

// text returns a command's output without its last newline, even if the command failed.
func (g git) text(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.run(ctx, "", &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// split parses the output of a command that was given -z.
func split(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// checkVersion wants git 2.38, the first with merge-tree --write-tree.
func (g git) checkVersion(ctx context.Context) error {
	var version strings.Builder
	if err := g.runWith(ctx, nil, "", &version, "version"); err != nil {
		return fmt.Errorf("--worktree needs the git program: %w", err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(version.String(), "git version %d.%d", &major, &minor); err != nil || major == 2 && minor < 38 || major < 2 {
		return fmt.Errorf("--worktree needs git 2.38 or later, and this is %s", strings.TrimSpace(version.String()))
	}
	return nil
}
