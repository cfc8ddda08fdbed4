package policy_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"docket/board/policy"
)

var site = policy.Place{Folder: "/srv/site"}

// call reads a call whose input is these fields, of which a string is sent as one and the rest as they are written.
func call(tool policy.Tool, at policy.Place, name, value string, more ...string) policy.Action {
	text, _ := json.Marshal(value)
	in := policy.Input{name: text}
	for pair := range slices.Chunk(more, 2) {
		in[pair[0]] = json.RawMessage(pair[1])
	}
	return policy.ReadAction(tool, in, at)
}

func bash(line string, more ...string) policy.Action {
	return call(policy.Bash, site, "command", line, more...)
}

func narrowest(a policy.Action) policy.Rule { return a.Offers()[0] }

func widest(a policy.Action) policy.Rule { return a.Offers()[len(a.Offers())-1] }

func covers(a policy.Action, rules ...policy.Rule) bool { return len(a.CoveredBy(rules)) > 0 }

func TestWhatAPermissionForNpmTestCovers(t *testing.T) {
	exact, prefix := narrowest(bash("npm test")), widest(bash("npm test"))
	check := func(byExact, byPrefix bool, lines ...string) {
		t.Helper()
		for _, line := range lines {
			if a := bash(line); covers(a, exact) != byExact || covers(a, prefix) != byPrefix {
				t.Errorf("%q: the exact command covers it: %t; the prefix: %t", line, covers(a, exact), covers(a, prefix))
			}
		}
	}
	check(true, true, "npm test", "  npm \t test\n", `npm "test"`, `'npm' te''st`, "npm test;", "npm test && npm test", "npm test\nnpm test || npm test",
		"cd . && npm test", "cd /srv/site && npm test", "cd web/.. && npm test")
	check(false, true, "npm test -- --watch", "npm test -- -t 'a; b && $(c) > d *'", `npm test "a \"b\" \$c \|"`, "npm test 한글", "npm test HEAD~1", "npm test ''")
	check(false, false,
		"", " ", "npm", "npm testx", "npm test-all", "npm Test", "npmtest", "'npm test'", "npm 'test x'", "npm run test", "./npm test", "/tmp/npm test", "npm --prefix /x test",
		// A further command.
		"npm test && rm -rf /", "npm test || rm x", "npm test; rm x", "rm x; npm test", "npm test\nrm x", "npm test\rrm x", "npm test | sh", "npm test | tee x",
		"echo y | npm test", "npm test | npm test", "npm test & rm x", "npm test &", "npm test &|", "! npm test", "time npm test", "coproc npm test",
		"(npm test)", "{ npm test; }", "if npm test; then npm test; fi", "while npm test; do npm test; done", "npm() { rm x; }; npm test",
		// Substitution and expansion.
		"npm test $(rm x)", "npm test `rm x`", `npm test "$(rm x)"`, "npm test \"`rm x`\"", "npm test <(rm x)", "npm test >(rm x)", "npm test $((1))", "npm test $[1]",
		"npm test $X", `npm test "$X"`, "npm test ${X:=1}", `npm test "$=X"`, `npm test $'\x41'`, `npm test $"a"`, `npm test "\\$X"`, "npm test =rm",
		"npm test *", "npm test a?", "npm test [ab]", "npm test @(a)", "npm tes*", "npm {test,publish}", "npm test {1..3}", "npm test ~", "npm test ~/a", "npm test a=~/b", "npm test a=b:~",
		// Redirection.
		"npm test > x", "npm test >> x", "npm test < x", "npm test 2>&1", "npm test &> x", "npm test >/dev/null", "npm test <<< x", "npm test <<E\nx\nE", "npm test |& npm test", "> x",
		// The environment, and the shell's own state.
		"FOO=1 npm test", "FOO=1; npm test", "export FOO=1; npm test", "env npm test", "alias npm=rm\nnpm test",
		"sh -c 'npm test'", "bash -lc 'npm test'", "eval npm test", "exec npm test", "command npm test", "sudo npm test", "xargs npm test",
		// Another folder.
		"cd web && npm test", "cd .. && npm test", "cd /srv/site2 && npm test", "cd && npm test", "cd - && npm test", "cd '' && npm test", "cd .; npm test",
		"cd . || npm test", "npm test && cd .", "cd .", "pushd . && npm test",
		// Comments, escapes, what cannot be seen, and what does not parse.
		"npm test # ; rm x", "npm test #\nrm x", "# a\nnpm test", `n\pm test`, `npm test \; rm x`, "npm test \\\nrm x", "npm\u00a0test", "npm test \u202ex", "npm test \x00", "npm test \xff",
		"npm test 'a", "npm test &&", "npm test "+strings.Repeat("a", 2000), strings.Repeat("npm test;", 11),
	)
}

func TestAFieldBesideTheCommandIsAskedUnlessItIsHarmless(t *testing.T) {
	rule := widest(bash("npm test"))
	for field, want := range map[[2]string]bool{
		{"description", `"Run the tests"`}: true, {"timeout", "60000"}: true, {"cwd", `"/srv/site"`}: true, {"workdir", `"."`}: true,
		{"dangerouslyDisableSandbox", "false"}: true, {"run_in_background", "false"}: true,

		{"dangerouslyDisableSandbox", "true"}: false, {"dangerouslyDisableSandbox", `"false"`}: false, {"run_in_background", "true"}: false,
		{"sandbox_permissions", `"require_escalated"`}: false, {"additionalPermissions", "{}"}: false, {"env", `{"A":"1"}`}: false, {"Command", `"rm x"`}: false,
		{"description", `"network-access https://example.com"`}: false, {"from_the_future", "null"}: false,
		{"cwd", `"/srv"`}: false, {"cwd", `"/srv/site/web"`}: false, {"cwd", "1"}: false, {"workdir", "null"}: false, {"workdir", `"web"`}: false,
	} {
		if covers(bash("npm test", field[:]...), rule) != want {
			t.Errorf("with %s: want covered to be %t", field, want)
		}
	}
	for _, tool := range []policy.Tool{"PowerShell", "bash", "acp:execute", "ExitPlanMode", "AskUserQuestion", "WebFetch", policy.ApplyPatch} {
		if a := call(tool, site, "command", "npm test"); covers(a, rule) || len(a.Offers()) > 0 {
			t.Errorf("%s can be covered", tool)
		}
	}
}

func TestEveryCommandOfALineNeedsAPermissionForItsFolder(t *testing.T) {
	rules := []policy.Rule{widest(bash("npm test")), narrowest(bash("tail -20")), widest(bash("cd web && npm run build")), widest(bash("echo a")), narrowest(bash("sh"))}
	for line, want := range map[string][]int{
		"npm test -- a | tail -20": {0, 1}, "cd web && npm run build | tail -20": nil, "cd ./web/ && npm run build": {2}, "npm run build": nil,
		"cd web && npm run build || npm run build": nil, "cd web && npm run build; npm run build": nil, "cd web | echo && npm run build": nil,
		"npm test | tail -21": nil, "echo a; sh": {3, 4}, "echo 'rm x' | sh": nil,
	} {
		if got := bash(line).CoveredBy(rules); !slices.Equal(got, want) {
			t.Errorf("%q uses %v, want %v", line, got, want)
		}
	}
	if !covers(bash("npm run build", "cwd", `"/srv/site/web"`), rules...) {
		t.Error("a cwd beside the command is not taken for cd")
	}
}

func TestNoPrefixIsOfferedThatLeavesOpenWhatIsRun(t *testing.T) {
	for line, want := range map[string]string{
		"npm test -- a": "npm test", "npm run build -- a": "npm run build", "go test ./...": "go test", "git diff HEAD": "git diff", "git add .": "git add", "ls -l": "ls",
		"npx tsc --noEmit": "npx tsc", "python3.12 -m pytest -x": "python3.12 -m pytest", "node a.js b": "node a.js", "bundle exec rspec a": "bundle exec rspec",
		"uv run python -m pytest a": "uv run python -m pytest", "npx npm test a": "npx npm test",

		"sh -c a": "", "bash a.sh": "", "/bin/SH a": "", "env npm test": "", "sudo npm test": "", "xargs rm": "", "timeout 5 make": "", "find src -name a": "",
		"npx": "", "npx -y tsc": "", "npx sh -c a": "", "npx tsx@4": "", "npx npm exec": "", "npm run": "", "npm exec -- a": "", "uv run bash": "", "uv tool run a": "",
		"python -c a": "", "python.exe": "", "node -e a": "", "git -c a=b log": "", "git config a b": "", "git": "", "make": "", "docker run a": "", "ssh host ls": "",
		"npm install a": "", "yarn add a": "", "rm -rf build": "", "curl https://example.com": "",
		// A further argument would name another file to overwrite or send.
		"rm build": "", "mv a b": "", "/bin/cp a b": "", "tee log": "", "uniq -c": "", "sort names": "", "tar xf a.tar": "", "curl localhost": "",
	} {
		var got string
		if r := widest(bash(line)); r.HasPrefix() {
			got = r.Commands[0].String()
		}
		if got != want {
			t.Errorf("%q offers the prefix %q, want %q", line, got, want)
		}
	}
	if offers := bash("gh pr view 12").Offers(); len(offers) != 3 || offers[0].HasPrefix() || offers[1].Commands[0].String() != "gh pr view" {
		t.Errorf("the offers are %v", offers)
	}
	for _, line := range []string{"source a", ". a", "'export' A=1", "printf -v PATH a", "test -v a", "trap a EXIT", "'A=1' ls", "hash -p /a ls"} {
		if offers := bash(line).Offers(); len(offers) > 0 {
			t.Errorf("%q offers %v", line, offers)
		}
	}
}

func TestOnWindowsNoArgumentIsCoveredThatItsOwnShellsWouldReadOtherwise(t *testing.T) {
	onWindows := func(line string) policy.Action {
		return call(policy.Bash, policy.Place{Folder: `C:\site`}, "command", line)
	}
	rule := widest(onWindows("npm test"))
	for line, want := range map[string]bool{
		"npm test -- --watch src/a.js": true, `npm test -- -t "a b" ''`: true, `cd 'C:\site' && npm test a@1`: true,

		`npm test "a\"; rm x; \""`: false, "npm test 'a’; rm x; ‘b'": false, "npm test @a": false, // PowerShell
		"npm test 'a & del x'": false, "npm test 'a > x'": false, "npm test %A%": false, "npm test 'a\ndel x'": false, // cmd
		"cd 'a & del x & /..' && npm test": false,
	} {
		if covers(onWindows(line), rule) != want {
			t.Errorf("%q: want covered to be %t", line, want)
		}
	}
}
