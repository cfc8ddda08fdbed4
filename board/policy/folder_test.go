package policy_test

import (
	"testing"

	"docket/board/policy"
)

func edit(at policy.Place, path string) policy.Action {
	return call(policy.Edit, at, "file_path", path)
}

func wantCovered(t *testing.T, want bool, rule policy.Rule, at policy.Place, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if covers(edit(at, path), rule) != want {
			t.Errorf("%q in %s: want covered to be %t", path, at.Folder, want)
		}
	}
}

func TestWhatAPermissionForAFolderCovers(t *testing.T) {
	src, all := narrowest(edit(site, "/srv/site/src/a.go")), widest(edit(site, "/srv/site/src/a.go"))
	wantCovered(t, true, src, site, "/srv/site/src/b.go", "/srv/site/src/x/y/z.go", "src/b.go", "./src//b.go", "/srv/site/lib/../src/b.go", "src/한 글.md", "src/a..b")
	wantCovered(t, false, src, site, "/srv/site/src/../b.go", "/srv/site/src2/b.go", "/srv/site/src.go", "/srv/site/src", "/srv/site/SRC/b.go", "b.go")
	wantCovered(t, true, all, site, "/srv/site/b.go", "src2/b.go")
	wantCovered(t, false, all, site,
		"", ".", "/srv/site", "/srv/site2/a", "/srv/site/../other/a", "../a", "src/../../a", "/etc/passwd", "/SRV/site/a", "~/a", "~ana/a", " /etc/passwd", "//srv/site/a", `C:\a`, "a\nb",
		".git/config", ".git", "src/.git/hooks/pre-commit", ".GIT/config", "src/../.git/config", "GIT~1/config", "\u200c.git/config", `src\..\.git\config`,
		".claude/settings.json", ".claude/worktrees/a/b", ".codex/config.toml", ".gemini/settings.json", ".mcp.json", ".env", ".husky/pre-commit",
		"opencode.json", "OpenCode.JSON", "opencode.json.", "opencode.json::$DATA", "src/CLAUDE.md", "agents.md")
	if covers(call(policy.Write, site, "file_path", "src/a.go"), all) || covers(call(policy.Edit, site, "file_path", "src/a.go", "follow", "true"), all) {
		t.Error("it covers another tool, or an unknown field")
	}
}

func TestWindowsPaths(t *testing.T) {
	at := policy.Place{Folder: `C:\Users\Ana\site`}
	rule := narrowest(edit(at, `C:\Users\Ana\site\src\a.go`))
	wantCovered(t, true, rule, at, `c:\Users\Ana\site\src\b.go`, `C:/Users/Ana/site/src/x/b.go`, `src\b.go`)
	wantCovered(t, false, rule, at, `src\..\b.go`, `C:\Users\Ana\site\src2\b.go`, `D:\Users\Ana\site\src\b.go`, `\Users\Ana\site\src\b.go`, `C:src\b.go`,
		`\\host\share\src\b.go`, `\\?\C:\Users\Ana\site\src\b.go`, `src\.git\config`, `src\GIT~1\config`, `src\.. \b.go`, `src\b.go:stream`, `src\CLAUDE.md `)
}

func TestARepositorysWorktreesAreOneWorkingFolder(t *testing.T) {
	in := func(checkout, sub string) policy.Place {
		return policy.Place{Folder: checkout + sub, Checkout: checkout, Repository: "/srv/site"}
	}
	first, second := in("/home/ana/.local/trees/WEB-1", ""), in("/srv/site/.claude/worktrees/b", "")
	src := narrowest(edit(first, first.Folder+"/src/a.go"))
	wantCovered(t, true, src, second, second.Folder+"/src/b.go")
	wantCovered(t, true, src, in("/srv/site", "/src"), "b.go")
	wantCovered(t, false, src, second, first.Folder+"/src/a.go", "/srv/site/src/a.go")
	wantCovered(t, false, src, policy.Place{Folder: "/srv/other", Checkout: "/srv/other", Repository: "/srv/other"}, "src/a.go")

	test := func(at policy.Place) policy.Action { return call(policy.Bash, at, "command", "npm test") }
	if rule := narrowest(test(first)); !covers(test(second), rule) || covers(test(in("/srv/site", "/node_modules/a")), rule) || covers(test(policy.Place{Folder: "/srv/other"}), rule) {
		t.Error("want a command covered in the same folder of another worktree, and nowhere else")
	}
	for _, at := range []policy.Place{{}, {Folder: "site"}, {Folder: "/"}, {Folder: `C:\`}, {Folder: `\\host\share`}, {Folder: "/tmp", Checkout: "/srv/site", Repository: "/srv/site"}} {
		if a := test(at); a.Obstacle != policy.NoFolder || len(a.Offers()) > 0 {
			t.Errorf("in %+v the action is %+v", at, a)
		}
	}
	for _, folder := range []string{"/home/ana/.claude", "/srv/site/.git/worktrees/a", "/home/ana/.config"} {
		if a := edit(policy.Place{Folder: folder}, "opencode/a.js"); a.Obstacle != policy.ProtectedPath {
			t.Errorf("in %s the action is %+v", folder, a)
		}
	}
}

func TestEveryPathOfAPatchMustBeCovered(t *testing.T) {
	patch := func(text string, more ...string) policy.Action {
		return call(policy.ApplyPatch, site, "command", text, more...)
	}
	codex := func(more string) policy.Action {
		return patch("*** Begin Patch\n*** Update File: /srv/site/src/a.go\n" + more + "\n@@\n-a\n+b\n*** End Patch\n")
	}
	const unified = "--- /srv/site/src/a.go\n+++ /srv/site/src/a.go\n@@ -1 +1 @@\n--- a comment\n+b\n"
	rule := narrowest(codex(""))
	for i, a := range []policy.Action{
		codex("*** Move to: /srv/site/src/x/b.go"), codex("+*** Add File: /etc/a"), patch(unified), patch(unified + "--- /dev/null\n+++ /srv/site/src/b.go\n"),
		patch(unified, "deletes", `["/srv/site/src/b.go"]`),
	} {
		if !covers(a, rule) {
			t.Errorf("patch %d is not covered: %+v", i, a)
		}
	}
	for i, a := range []policy.Action{
		codex("*** Move to: /srv/site/b.go"), codex("*** Add File: src/b.go"),
		codex("*** Add File: /srv/site/src/.git/config"), codex("  *** Delete File: /etc/a\r"), codex("*** Copy to: /srv/site/src/b"),
		patch("<<EOF\n*** Begin Patch\n*** Add File: /etc/a\n" + unified), patch(""), patch("*** Begin Patch\n*** End Patch"),
		patch(unified + "--- /etc/a\n+++ /dev/null\n"), patch(unified + "--- \"/etc/a\\n\"\n+++ \"/etc/a\\n\"\n"),
		patch(unified, "also_changes_or_removes", `["/etc/a"]`), patch(unified, "deletes", `"/etc/a"`), patch(unified, "diff", `"--- /etc/a\n+++ /etc/a"`),
	} {
		if covers(a, rule) {
			t.Errorf("patch %d is covered: %+v", i, a)
		}
	}
	if got := narrowest(codex("*** Move to: /srv/site/src2/b.go")); !got.IsWholeFolder() {
		t.Errorf("a patch in src and src2 offers %+v", got)
	}
}
