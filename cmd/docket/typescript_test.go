package main

import (
	"bufio"
	"encoding/json"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/cmd/docket/internal/client"
)

// The ways in which a script says that it waits for the answer.
var (
	byBeingHeld = []string{"held"}
	byPolling   = []string{`polled"working"`, `polled"completed"`}
)

func TestBothOfficialClientsAskAndFinishWithTheSameReply(t *testing.T) {
	t.Parallel()
	node := needNode(t)
	var first string
	for _, transport := range []string{"http", "stdio"} {
		for _, c := range []struct {
			script, flag string
			waits        []string
		}{
			{"old-client.js", "--mcp-tasks=true", byBeingHeld},
			{"new-client.js", "--mcp-tasks=true", byPolling},
			{"new-client.js", "--mcp-tasks=false", byBeingHeld},
		} {
			t.Run(strings.Join([]string{transport, c.script, c.flag}, " "), func(t *testing.T) {
				h := newTeam(t)
				server := h.serve(c.flag)
				script := exec.CommandContext(t.Context(), node, "testdata/"+c.script, transport, server.url, binary)
				script.Env = append(slices.Clone(h.env), "DOCKET_TOKEN="+h.token("claude"))
				waits, answered, finished := playStory(t, script, signInAna(t, server))

				if !slices.Equal(waits, c.waits) {
					t.Errorf("it waited by %q, want %q", waits, c.waits)
				}
				if task := finished.At("task"); task.Text("status") != "completed" || task.Text("result") != "make deploy CAREFULLY=1" {
					t.Errorf("it finished with %s", client.JSON(finished))
				}
				if got := particulars.ReplaceAllString(string(client.JSON(answered)), "$1"); first == "" {
					first = got
				} else if got != first {
					t.Errorf("the reply is\n%s\nand the first client's was\n%s", got, first)
				}
			})
		}
	}
}

// particulars are the values that differ from run to run.
var particulars = regexp.MustCompile(`("(?:id|claim_id|url|at|\w+_at|poll_interval_ms)":)(?:"[^"]*"|\d+)`)

// playStory approves, with an edit, once the script has begun to wait.
func playStory(t *testing.T, script *exec.Cmd, ana person) (waits []string, answered, finished client.Object) {
	log := new(output)
	script.Stderr = log
	lines := bufio.NewScanner(must(script.StdoutPipe()))
	must(0, script.Start())
	for lines.Scan() {
		var report client.Object
		must(0, json.Unmarshal(lines.Bytes(), &report))
		switch event := report.Text("event"); event {
		case "answered":
			answered = report.At("detail")
		case "finished":
			finished = report.At("detail")
		default:
			if waits == nil {
				ana.answer("Deploy now?", url.Values{"editing": {"on"}, "exact_action": {"make deploy CAREFULLY=1"}})
			}
			waits = slices.Compact(append(waits, event+string(report["detail"])))
		}
	}
	if err := script.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return waits, answered, finished
}
