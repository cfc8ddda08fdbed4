package policy_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"docket/board/policy"
)

// ran is a command that a shell would have run.
type ran struct {
	dir   string
	words []string
}

// interpret runs a line in an interpreter that starts no program and opens no file, and in which every command ends with
// status. It returns an error if the line does anything but run commands and change its folder.
func interpret(ctx context.Context, line, dir string, status uint8) (commands []ran, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex // the commands of a pipeline run at once
	var misdeed error
	refuse := func(what string) error {
		mu.Lock()
		defer mu.Unlock()
		misdeed = errors.New(what)
		return misdeed
	}
	runner, err := interp.New(interp.Dir(dir), interp.Env(expand.ListEnviron("HOME=/expanded", "X=expanded")),
		interp.CallHandler(func(_ context.Context, args []string) ([]string, error) {
			if args[0] == "cd" {
				return args, nil
			}
			return append([]string{"recorded"}, args...), nil // so that builtins are recorded too
		}),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc {
			return func(ctx context.Context, args []string) error {
				h := interp.HandlerCtx(ctx)
				if h.Env.Get("X").String() != "expanded" || h.Env.Get("FOO").IsSet() {
					return refuse("it changed a variable")
				}
				mu.Lock()
				defer mu.Unlock()
				commands = append(commands, ran{h.Dir, args[1:]})
				if status == 0 {
					return nil
				}
				return interp.ExitStatus(status)
			}
		}),
		interp.OpenHandler(func(context.Context, string, int, os.FileMode) (io.ReadWriteCloser, error) {
			return nil, refuse("it opened a file")
		}),
		interp.ReadDirHandler2(func(context.Context, string) ([]fs.DirEntry, error) { return nil, refuse("it expanded a glob") }))
	if err != nil {
		return nil, err
	}
	_ = runner.Run(ctx, file) // its status is of no interest
	return commands, misdeed
}

// pieces are what random lines are made of.
var pieces = []string{
	"npm test", "npm test", "npm test ", "git status", "tail ", " ", " ", " ", "a", "-x", "=", ":", "한", " && ", "&&", "||", "|", ";", "\n", "\t", "&", "'", "'", `"`, `"`, `\`, `\\`,
	"$", "$X", "$(other)", "`", "~", "*", "{a,b}", "#", "(", ")", "!", "FOO=1 ", "other", "%", "@", "+", ",", "^", "cd web && ",
}

func randomLine(r *rand.Rand) string {
	line := pieces[r.IntN(5)]
	for range r.IntN(9) {
		line += pieces[r.IntN(len(pieces))]
	}
	return line
}

// FuzzCommands checks that a line which can be covered runs only the commands that were read from it, and so that a line which
// is covered runs only what its permissions name.
func FuzzCommands(f *testing.F) {
	root := f.TempDir()
	if err := os.Mkdir(filepath.Join(root, "web"), 0o700); err != nil {
		f.Fatal(err)
	}
	read := func(line string) policy.Action { return call(policy.Bash, policy.Place{Folder: root}, "command", line) }
	rules := []policy.Rule{widest(read("npm test")), narrowest(read("git status")), widest(read("cd web && tail"))}
	f.Add(`cd web && tail "a\"b" | tail 'c d' && tail`)
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		f.Add(randomLine(r))
	}
	f.Fuzz(func(t *testing.T, line string) {
		a := read(line)
		if a.Obstacle != "" {
			if covers(a, rules...) || len(a.Offers()) > 0 {
				t.Fatal("it is covered in spite of an obstacle")
			}
			return
		}
		for _, offer := range a.Offers() {
			if !covers(a, offer) {
				t.Fatalf("the offer %+v does not cover it", offer)
			}
		}
		for status := range uint8(2) {
			commands, err := interpret(t.Context(), line, root, status)
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range commands {
				if !slices.ContainsFunc(a.Commands, func(read policy.Command) bool {
					return filepath.Join(root, read.Dir) == c.dir && slices.Equal(read.Words, c.words)
				}) {
					t.Fatalf("it runs %q, but was read as %+v", c, a.Commands)
				}
				joined := strings.Join(c.words, "\x00") + "\x00"
				allowed := c.dir == root && (strings.HasPrefix(joined, "npm\x00test\x00") || joined == "git\x00status\x00") || c.dir == root+"/web" && c.words[0] == "tail"
				if covers(a, rules...) && !allowed {
					t.Fatalf("it is covered, and runs %q", c)
				}
			}
		}
	})
}

// The interpreter shares the matcher's parser. Bash does not.
func TestBashRunsWhatWasRead(t *testing.T) {
	shell, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("it needs bash")
	}
	rules := []policy.Rule{widest(bash("npm test")), narrowest(bash("git status")), widest(bash("tail"))}
	// With no PATH, these three are all that it can run.
	const recorders = `PATH=/nonexistent; X=expanded; record() { printf '%s\0' "$@" $'\1' >&2; }; npm() { record npm "$@"; }; git() { record git "$@"; }; tail() { record tail "$@"; }` + "\n"
	r, seen := rand.New(rand.NewPCG(3, 4)), map[string]bool{}
	for len(seen) < 500 {
		line := randomLine(r)
		a := bash(line)
		if seen[line] || !covers(a, rules...) {
			continue
		}
		seen[line] = true
		cmd := exec.CommandContext(t.Context(), shell, "-c", recorders+line)
		cmd.Dir, cmd.Env = t.TempDir(), []string{"HOME=/expanded"}
		out, err := cmd.CombinedOutput()
		if err != nil || len(out) == 0 {
			t.Fatalf("%q: %v: %q", line, err, out)
		}
		for record := range strings.SplitSeq(strings.TrimSuffix(string(out), "\x00\x01\x00"), "\x00\x01\x00") {
			if !slices.ContainsFunc(a.Commands, func(c policy.Command) bool { return strings.Join(c.Words, "\x00") == record }) {
				t.Errorf("%q runs %q, but was read as %+v", line, record, a.Commands)
			}
		}
	}
}

// FuzzPaths checks a covered path by walking it a name at a time, as a system would.
func FuzzPaths(f *testing.F) {
	rule := narrowest(edit(site, "src/a.go"))
	for _, path := range []string{"src/a", "/srv/site/src/../src/b/./c", "../site/src/.git/a", "/srv/site/src2/a", `src\..\a`} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if !covers(edit(site, path), rule) {
			return
		}
		var at []string
		if path[0] != '/' {
			at = []string{"srv", "site"}
		}
		for name := range strings.SplitSeq(path, "/") {
			if name == ".." {
				at = at[:max(0, len(at)-1)]
			} else if name != "" && name != "." {
				at = append(at, name)
			}
		}
		if len(at) < 4 || fmt.Sprintf("%q", at[:3]) != `["srv" "site" "src"]` || slices.ContainsFunc(at, func(name string) bool { return name[0] == '.' }) {
			t.Fatalf("it is covered, and leads to %q", at)
		}
	})
}
