package main

import (
	"strings"
	"testing"
)

func TestSettingAPasswordRevokesTokensUnlessToldToKeepThem(t *testing.T) {
	h := newTeam(t)
	h.run("token", "add", "spy", "--owner", "ana@example.com")
	reset := func(flags ...string) string {
		command := h.command(append([]string{"user", "password", "ana@example.com", "--password-stdin"}, flags...)...)
		var said strings.Builder
		command.Stdin, command.Stderr = strings.NewReader("a different password"), &said
		must(0, command.Run())
		return said.String()
	}
	wantIn(t, reset("--keep-tokens"), "Kept the tokens of spy")
	wantIn(t, h.run("token", "list"), "spy")
	wantIn(t, reset(), "Revoked the tokens of spy")
	if list := h.run("token", "list"); strings.Contains(list, "spy") {
		t.Errorf("token list printed:\n%s", list)
	}
}
