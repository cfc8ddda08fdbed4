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

// AgainInFirefox runs the tests of some of the package's files once more, in a process whose browser is Firefox.
// With -v it lists them, and why any was skipped.
func AgainInFirefox(t *testing.T, files ...string) {
	t.Helper()
	if InFirefox() {
		t.Skip("this is that run")
	}
	firefoxProgram(t)
	t.Parallel()
	var names []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		check(t, err)
		for _, match := range testName.FindAllSubmatch(source, -1) {
			names = append(names, string(match[1]))
		}
	}
	// Each test that runs at once needs a Firefox of its own.
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.parallel=2",
		"-test.timeout="+flag.Lookup("test.timeout").Value.String(), "-test.run=^("+strings.Join(names, "|")+")$")
	again.Env = append(os.Environ(), browserVariable+"=firefox")
	out, err := again.CombinedOutput()
	t.Logf("with %s=firefox:\n%s", browserVariable, regexp.MustCompile(`(?m)^=== (RUN|PAUSE|CONT) .*\n`).ReplaceAll(out, nil))
	check(t, err)
}
