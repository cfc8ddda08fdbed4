package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTemplatesAreAddedListedAndRemoved(t *testing.T) {
	h := newTeam(t)
	file := filepath.Join(t.TempDir(), "tasks.csv")
	must(0, os.WriteFile(file, []byte("title\nOn {{topic}} for {{독자}}\n"), 0o600))
	h.run("import", file, "--project", "WEB")

	h.refuses("There is no task", "template", "add", "Weekly", "--from", "WEB-9")
	h.run("template", "add", "Weekly", "--from", "web-1")
	h.refuses("already has a template", "template", "add", "weekly", "--from", "WEB-1")
	wantIn(t, h.run("template", "list", "--project", "WEB"), "Weekly  1      topic, 독자")
	h.run("check")
	h.refuses(`Its templates are: "Weekly"`, "template", "remove", "Daily", "--project", "WEB")
	h.run("template", "remove", "weekly", "--project", "WEB")
	h.refuses("nor any other", "template", "remove", "Weekly", "--project", "WEB")
}
