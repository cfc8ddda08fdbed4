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

func TestASubmitOnlyTokenStaysSoInARestoreAndStopsAWorker(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	token := h.token("partner", "--submit-only")
	h.refuses("outside agent", "token", "add", "partner", "--owner", "ana@example.com")
	h.run("backup", "backup.db")
	h.run("restore", "backup.db", "--db", "restored.db")
	if list := h.run("token", "list", "--db", "restored.db"); !strings.Contains(list, "submit-only") {
		t.Errorf("token list printed:\n%s", list)
	}
	worker := h.command("work", "--url", h.serve().url+"/mcp", "--", "true")
	worker.Env = append(worker.Env, "DOCKET_TOKEN="+token)
	if out, err := worker.CombinedOutput(); err == nil || !strings.Contains(string(out), "this token is submit-only") {
		t.Errorf("the worker ended with %v: %s", err, out)
	}
}
