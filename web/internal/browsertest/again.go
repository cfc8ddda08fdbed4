package browsertest

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

var testName = regexp.MustCompile(`(?m)^func (Test\w+)\(`)

var chosen = flag.String("browse", "", "skip each test that needs a browser, unless its name matches this `regexp`")

// OnlyFor returns a flag with which a run starts browsers only for the tests of some of the package's files.
func OnlyFor(t *testing.T, files ...string) string { return "-browse=" + testsIn(t, files) }

func skipUnlessChosen(t testing.TB) {
	t.Helper()
	name, _, _ := strings.Cut(t.Name(), "/")
	if !regexp.MustCompile(*chosen).MatchString(name) {
		t.Skip("-browse leaves this test out")
	}
}

// testsIn returns a pattern for the names of the files' tests.
func testsIn(t *testing.T, files []string) string {
	t.Helper()
	var names []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		check(t, err)
		for _, match := range testName.FindAllSubmatch(source, -1) {
			names = append(names, string(match[1]))
		}
	}
	return "^(" + strings.Join(names, "|") + ")$"
}

// AgainInFirefox runs the tests of some of the package's files once more, in a process whose browser is Firefox.
// With -v it lists them, and why any was skipped.
func AgainInFirefox(t *testing.T, files ...string) {
	t.Helper()
	if InFirefox() {
		t.Skip("this is that run")
	}
	skipUnlessChosen(t)
	firefoxProgram(t)
	t.Parallel()
	// Each test that runs at once needs a Firefox of its own.
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.parallel=2",
		"-test.timeout="+flag.Lookup("test.timeout").Value.String(), "-test.run="+testsIn(t, files))
	again.Env = append(os.Environ(), browserVariable+"=firefox")
	out, err := again.CombinedOutput()
	t.Logf("with %s=firefox:\n%s", browserVariable, regexp.MustCompile(`(?m)^=== (RUN|PAUSE|CONT) .*\n`).ReplaceAll(out, nil))
	check(t, err)
}
