package main

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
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
	ana.wantSeen(key, true)
	// The receipt is final just after its reply has left. A kill before that would repeat the message.
	db := must(sql.Open("sqlite3", s.db()))
	for sending := true; sending; {
		must(0, db.QueryRowContext(t.Context(), `SELECT sending FROM messages`).Scan(&sending))
	}
	must(0, db.Close())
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

func TestStdioGetsAMessageWhoseReplyWasLost(t *testing.T) {
	s := newShop(t)
	key, ana := s.add("Migrate"), signInAna(t, s.server)
	var loseNext atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(s.server.url)))
	network := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Host = strings.TrimPrefix(s.server.url, "http://")
		if r.Header.Get("Mcp-Method") == "tools/call" && loseNext.Swap(false) {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(network.Close)
	relay := s.command("stdio", "--url", network.URL+"/mcp")
	relay.Env = append(relay.Environ(), "DOCKET_TOKEN="+s.token)
	bot := connectBy(t, &mcp.CommandTransport{Command: relay})
	finish := object{"claim_id": bot.call("claim_task", object{}).ClaimID, "outcome": "completed"}
	for _, call := range []mcp.CallToolParams{
		{Name: "get_task", Arguments: object{"task": key}},
		{Name: "wait", Arguments: object{"tasks": []string{key}}},
		{Name: "update_task", Arguments: object{"claim_id": finish["claim_id"], "status_message": "Nearly there"}},
		{Name: "finish_task", Arguments: finish},
	} {
		ana.send(key)
		loseNext.Store(true)
		reply, err := bot.CallTool(t.Context(), &call)
		if err != nil { // the relay does not retry every write, so the model does
			reply = must(bot.CallTool(t.Context(), &call))
		}
		wantIn(t, reply.Content[0].(*mcp.TextContent).Text, `"messages":[`)
		if loseNext.Load() {
			t.Fatal("no reply was lost")
		}
	}
	bot.call("finish_task", finish)
	s.ends(key, "completed")
}
