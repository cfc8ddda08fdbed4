package main

import "testing"

func TestAnImportSaysWhoWillSeeItAndCanBePrivate(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	file := h.write("pay.csv", "Title\nRaises\n")
	wantIn(t, h.run("import", file, "--project", "PAY", "--dry-run"), "everybody on the team", "--private")
	wantIn(t, h.run("import", file, "--project", "PAY", "--private"), "only admins and its members")
	wantIn(t, h.run("export", "--project", "PAY"), `"private":true`)
	h.refuses("open to the whole team", "import", file, "--project", "WEB", "--private")
}
