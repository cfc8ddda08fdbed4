package main

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// send types "Use bigint" and presses "Send to worker" on a task's page.
func (p person) send(key string) {
	p.t.Helper()
	wantIn(p.t, p.submit("/t/"+key+"/comment", url.Values{"body": {"Use bigint"}, "to": {"worker@assistant"}}), "Sent to <bdi>worker")
}

func (p person) wantSeen(key string, want bool) {
	p.t.Helper()
	if seen := strings.Contains(p.open("/t/"+key), "Seen by <bdi>worker"); seen != want {
		p.t.Errorf("whether the message on %s is seen is %t", key, seen)
	}
}

func TestAMessageAndItsReceiptOutliveKills(t *testing.T) {
	s := newShop(t)
	key, ana, bot := s.add("Migrate"), signInAna(t, s.server), connect(t, s.server.url+"/mcp", s.token)
	finish := object{"claim_id": bot.call("claim_task", object{}).ClaimID, "outcome": "completed"}
	ana.send(key)
	s.server = s.crash(s.server)
	ana.wantSeen(key, false)
	refusal := must(bot.CallTool(t.Context(), &mcp.CallToolParams{Name: "finish_task", Arguments: finish}))
	wantIn(t, refusal.Content[0].(*mcp.TextContent).Text, "conflict: ", "Use bigint")
	s.server = s.crash(s.server)
	ana.wantSeen(key, true)
	bot.call("finish_task", finish)
	s.ends(key, "completed")
}

func TestACommandThatMissedAMessageGoesToReviewAndIsNotRunAgainForIt(t *testing.T) {
	s := newShop(t)
	key, ana := s.add("Migrate"), signInAna(t, s.server)
	w := s.work(`echo "$DOCKET_TASK" >> runs; ` + untilGo + ` echo working >&2; until [ -e end ]; do sleep 0.05; done; echo file > "$DOCKET_OUT/a.txt"; echo "Used int"`)
	s.file("runs")
	ana.send(key)
	s.server = s.crash(s.server) // so that the worker's wait starts again, with the message there
	s.release()
	s.until("the worker has made a call of its own", func() bool { return s.card(key).StatusMessage == "working" })
	must(0, os.WriteFile(filepath.Join(s.dir, "end"), nil, 0o600))
	w.log.await(t, key+" did not see a message from Ana, and waits for review")
	ana.wantSeen(key, false)
	wantIn(t, ana.open("/inbox"), "did not see this message", "Use bigint", "Used int")
	other := s.add("Other")
	s.ends(other, "completed")
	ana.answer("Review: Migrate", url.Values{})
	wantIn(t, s.ends(key, "completed").Result, "Used int")
	if runs := s.file("runs"); runs != key+"\n"+other {
		t.Errorf("the runs were %q", runs)
	}
}

func TestARunningCommandGetsAMessageInItsOwnCall(t *testing.T) {
	s := newShop(t)
	key, ana := s.add("Migrate"), signInAna(t, s.server)
	s.work(`echo run >> runs; ` + untilGo + ` $CALL get_task '{}' | cut -c 1-400`)
	s.file("runs")
	ana.send(key)
	s.release()
	wantIn(t, s.ends(key, "completed").Result, `"messages":[`, "Use bigint")
	ana.wantSeen(key, true)
	if runs := s.file("runs"); runs != "run" {
		t.Errorf("the runs were %q", runs)
	}
}

func TestAMessageInABriefIsSeenOnlyOnceTheCommandHasStarted(t *testing.T) {
	s := newShop(t)
	key, ana := s.add("Migrate"), signInAna(t, s.server)
	ana.send(key)
	must(0, os.WriteFile(filepath.Join(s.dir, "broken"), []byte("#!/no/such/shell\n"), 0o700))
	broken := s.command("work", "--url", s.server.url, "--once", "--", "./broken")
	broken.Env = append(slices.Clip(broken.Env), "DOCKET_TOKEN="+s.token, "TMPDIR="+t.TempDir())
	said, _ := broken.CombinedOutput()
	wantIn(t, string(said), "could not start the command")
	ana.wantSeen(key, false)

	s.work(`cat`)
	wantIn(t, s.ends(key, "completed").Result, "## Message to you from Ana", "Use bigint")
	ana.wantSeen(key, true)
}
