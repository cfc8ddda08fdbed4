package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. A package may import only from lower lines, and from the packages in its own
// folder that have no line. Two on one line may not import each other.
var layers = [][]string{
	{"cmd/docket", "cmd/docket-bench"},
	{"web", "mcpbridge", "cmd/internal"},
	{"web/api", "web/a2a"},
	{"web/internal/views/task", "web/internal/views/overview"},
	{"web/internal/views/board", "web/internal/views/inbox", "web/internal/views/settings", "web/internal/views/account", "web/internal/views/run", "web/internal/views/decision", "web/internal/views/template"},
	{"web/internal/views/frame"},
	{"web/internal/views"},
	{"web/internal"},
	{"board/wire", "board/transfer", "board/download", "board/boardtest"},
	{"board"},
	{"board/account", "board/runs", "board/decision", "board/template", "board/savedview"},
	{"board/githubhook", "board/standing", "board/schedule"},
	{"board/tasklink", "board/approval", "board/delegation", "board/reference", "board/watch", "board/undo"},
	{"board/notify", "board/submission", "board/deferral", "board/form", "board/markup", "board/resultschema", "board/inflight"},
	{"board/internal/ledger", "board/internal/erase", "board/internal/stepwise"},
	{"board/internal/store"},
	{"board/internal/wake", "board/zone", "board/usage", "board/policy", "board/results", "board/colour"},
	{"board/internal/refusal"},
	{"board/internal/textutil", "board/internal/sqldb"},
	{"board/internal/sliceutil", "board/internal/terms", "board/internal/diff3", "board/outbound", "board/spool", "migrations", "docs"},
}

// layerOf finds the listed folder that is closest above a package.
func layerOf(pkg string) (folder string, line int) {
	line = -1
	for i, folders := range layers {
		for _, f := range folders {
			if (pkg == f || strings.HasPrefix(pkg, f+"/")) && len(f) > len(folder) {
				folder, line = f, i
			}
		}
	}
	return folder, line
}

func TestImportsGoOnlyDownwards(t *testing.T) {
	t.Parallel()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "docket/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for entry := range strings.Lines(string(listing)) {
		names := strings.Fields(entry)
		pkg := strings.TrimPrefix(names[0], "docket/")
		folder, line := layerOf(pkg)
		if line < 0 || folder == "board" && pkg != folder {
			t.Errorf("%s has no layer: give it one", pkg)
		}
		if slices.Contains(names[1:], "database/sql") && !strings.HasPrefix(pkg, "board") && !strings.HasPrefix(pkg, "cmd/docket-bench") {
			t.Errorf("%s imports database/sql, which belongs under board", pkg)
		}
		for _, name := range names[1:] {
			imported, ours := strings.CutPrefix(name, "docket/")
			if !ours {
				continue
			}
			checked++
			if otherFolder, otherLine := layerOf(imported); otherFolder != folder && otherLine <= line {
				t.Errorf("%s imports %s, which is not beneath it", pkg, imported)
			}
		}
	}
	if checked == 0 {
		t.Error("go list named no imports")
	}
}
