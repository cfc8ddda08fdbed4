package main

import (
	"strings"
	"testing"
)

func TestOneTokenIsRevokedByItsID(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	h.token("claude", "--read-only")
	h.token("claude")
	h.token("other")
	first := strings.Fields(strings.Split(h.run("token", "list"), "\n")[1])
	id := first[len(first)-1]
	h.refuses("no token", "token", "revoke", "other", "--id", id)
	h.refuses("no token", "token", "revoke", "claude", "--id", "") // as a script with an unset variable would send
	h.run("token", "revoke", "claude", "--id", id)
	if list := h.run("token", "list"); strings.Contains(list, "read-only") || strings.Count(list, "claude") != 1 {
		t.Errorf("token list printed:\n%s", list)
	}
}
