package main

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAnAssistantAsksTheServerDiesAPersonApprovesAndTheWorkGoesOn(t *testing.T) {
	playMainJob(t, newHome(t), http.DefaultTransport, "--listen", "127.0.0.1:"+freePort())
}

// playMainJob goes from the first start to a card in Done, by whatever address the server prints. It returns the assistant's token.
func playMainJob(t *testing.T, h *home, transport http.RoundTripper, flags ...string) (server *process, token string) {
	ana, server := newBrowser(t), h.serve(flags...)
	wantCard := func(column, key, text string) {
		t.Helper()
		ana.open(server.url + "/p/WEB?subtasks=yes")
		if card := ana.text(`[data-column="` + column + `"] [data-key="` + key + `"]`); !strings.Contains(card, text) {
			t.Fatalf("%s has no card %s that says %q, but %q:\n%s", column, key, text, card, ana.text("main"))
		}
	}

	ana.open(server.link)
	for _, field := range [][2]string{{"Name", "Ana"}, {"Email", "ana@example.com"}, {"Password", password}, {"Project name", "Website"}, {"Project key", "WEB"}} {
		ana.fill(field[0], field[1])
	}
	ana.press("Create board")
	ana.press("Create token")
	line := regexp.MustCompile(`^claude mcp add --scope user --transport http docket (\S+) --header "Authorization: Bearer (\S+)"$`).FindStringSubmatch(ana.text("#connect-line"))
	if line == nil {
		t.Fatalf("Connect shows no line to copy:\n%s", ana.text("main"))
	}
	token = line[2]
	held := make(chan struct{}, 100)
	join := func() assistant {
		client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
			ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { held <- struct{}{} },
		})
		session := must(client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: line[1], HTTPClient: &http.Client{Transport: authorized{token, transport}}}, nil))
		t.Cleanup(func() { _ = session.Close() })
		return assistant{session, t}
	}

	claude := join()
	claude.call("create_task", object{"title": "Release 2.0", "subtasks": []object{
		{"ref": "deploy", "title": "Deploy"}, {"title": "Announce", "blocked_by": "deploy"},
	}})
	claim := claude.call("claim_task", nil).ClaimID
	question := claude.call("ask_human", object{
		"claim_id": claim, "kind": "approval", "prompt": "Deploy 2.0 to production?", "exact_action": "make deploy VERSION=2.0",
	}).Question.ID
	wantCard("Needs input", "WEB-2", "Deploy 2.0 to production?")

	server.kill()
	server = h.serve(flags...)
	claude = join()
	waited := make(chan reply, 1)
	wait := &mcp.CallToolParams{Name: "wait", Arguments: object{"question": question, "timeout_seconds": 240}}
	wait.SetProgressToken("wait")
	go func() { waited <- claude.send(wait) }()
	receive(t, held, "word that the call is held")
	ana.open(server.url + "/inbox")
	if inbox := ana.text("main"); !strings.Contains(inbox, "make deploy VERSION=2.0") {
		t.Errorf("the inbox does not show the action:\n%s", inbox)
	}
	ana.pressInPlace("Approve", "Approved")
	if r := <-waited; !r.Ended || !r.Question.Approved || r.Question.Answer.By != "Ana" || r.Question.Answer.ExactAction != "make deploy VERSION=2.0" {
		t.Fatalf("the wait returned %+v", r)
	}

	wantCard("In progress", "WEB-2", "Deploy")
	// The second change is made once the first has shown, so only a stream that is already open can bring it.
	claude.call("finish_task", object{"claim_id": claim, "outcome": "completed", "summary": "Deployed"})
	ana.sees(`//*[@data-column="Done"]//*[@data-key="WEB-2"]`)
	claude.call("claim_task", nil)
	ana.sees(`//*[@data-column="In progress"]//*[@data-key="WEB-3"]`)
	return server, token
}
