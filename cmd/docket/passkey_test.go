package main

import (
	"path/filepath"
	"testing"

	"docket/board"
	"docket/board/boardtest"
)

func TestTheCommandLineRemovesLostPasskeys(t *testing.T) {
	t.Parallel()
	b := boardtest.New(t, board.Options{Path: filepath.Join(t.TempDir(), "docket.db")})
	ana, ben := b.Person("Ana", board.Admin), b.Person("Ben", board.Member)
	b.Passkey(ana)
	b.Passkey(ben)
	h := newHome(t).on(b.Path)

	h.run("user", "password", ana.Email, "--password-stdin", "--keep-tokens")
	h.run("user", "remove-passkeys", ana.Email)
	latest := must(b.Accounts.Changes(t.Context(), board.Operator(), board.Paging{})).Items[0]
	if latest.By != nil || latest.What != "removed the passkeys of ana@example.com" {
		t.Errorf("Account changes says %+v", latest)
	}
	_, said, err := h.try("user", "password", ben.Email, "--password-stdin")
	wantIn(t, must(said, err), "Revoked their passkeys")
	for _, email := range []string{ana.Email, ben.Email} {
		h.refuses("has no passkey", "user", "remove-passkeys", email)
	}
}
