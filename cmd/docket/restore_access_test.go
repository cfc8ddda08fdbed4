package main

import (
	"strings"
	"testing"
)

func TestRestoreSaysWhatStaysRevokedOrElseWhatWorksAgain(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	h.token("leaked")
	h.token("fine")
	h.run("backup", "backup.db")
	h.run("token", "revoke", "leaked")
	restore := func(flags ...string) string {
		_, said, err := h.try(append([]string{"restore", "backup.db", "--force"}, flags...)...)
		if err != nil {
			t.Fatalf("%v: %s", err, said)
		}
		return said
	}
	said := restore()
	wantIn(t, said, "stays", "leaked")
	if strings.Contains(said, "fine") || strings.Contains(said, "works again") {
		t.Errorf("the restore says:\n%s", said)
	}

	h.run("user", "add", "bo@example.com", "--name", "Bo", "--password-stdin", "--db", "another.db")
	for _, unknown := range []string{"missing.db", h.write("damaged.db", strings.Repeat("Not a database. ", 100)), "another.db"} {
		wantIn(t, restore("--db", unknown), "works again", "leaked", "fine", "ana@example.com", "WEB")
		wantIn(t, h.run("token", "list", "--db", unknown), "leaked", "fine")
	}
}
