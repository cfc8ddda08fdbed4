// Package trips_test counts the round trips to PostgreSQL that the common tools make.
package trips_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/mcpbridge"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call posts a tool's call, and returns the id of the claim in its reply, if there is one.
func call(t testing.TB, server http.Handler, token, tool, arguments string) (claimID string) {
	t.Helper()
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments)
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	w := httptest.NewRecorder()
	server.ServeHTTP(w, r)
	var reply struct {
		Result struct {
			StructuredContent *struct {
				ClaimID string `json:"claim_id"`
			}
			IsError bool
		}
	}
	text := w.Body.String()
	err := json.Unmarshal([]byte(text[max(0, strings.Index(text, "{")):]), &reply)
	if err != nil || reply.Result.IsError || reply.Result.StructuredContent == nil {
		t.Fatalf("%s: %s", tool, text)
	}
	return reply.Result.StructuredContent.ClaimID
}

// The counts are of all that reaches the wire: authentication, the operation, its reply, and the waking of other nodes.
func TestTheCommonToolsTakeFewRoundTrips(t *testing.T) {
	t.Parallel()
	setUp := boardtest.New(t, board.Options{Path: boardtest.Postgres(t)})
	setUp.Project(board.NewProject{Key: "WEB"})
	token := setUp.Assistant(setUp.Person("Ana", board.Admin), account.NewToken{Assistant: "claude"}).Token

	// A node of its own, which follows the database's clock as a real one does.
	p := newProxy(t, setUp.Path)
	b, err := board.Open(t.Context(), board.Options{Path: p.address, Serving: true, SweepEvery: time.Hour})
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	server := mcpbridge.New(mcpbridge.Options{Board: b, PublicURL: "https://docket.test"})

	calls := []struct {
		tool, arguments string
		most            int
	}{
		{"create_task", `{"project": "WEB", "title": "Fix the form", "description": "It loses text.", "request_id": "create KEY"}`, 11},
		{"update_task", `{"task": "KEY", "priority": "high"}`, 9},
		{"add_comment", `{"task": "KEY", "body": "I will look.", "request_id": "comment KEY"}`, 12},
		{"claim_task", `{"project": "WEB", "request_id": "claim KEY"}`, 15},
		{"get_task", `{"task": "KEY"}`, 8},
		{"finish_task", `{"claim_id": "CLAIM", "outcome": "completed", "summary": "Fixed."}`, 19},
	}
	// The fewest of several rounds leaves out connecting, preparing statements, and the node's background work.
	fewest := map[string][]string{}
	for round := range 8 {
		var claimID string
		for _, c := range calls {
			p.take()
			arguments := strings.NewReplacer("KEY", fmt.Sprint("WEB-", round+1), "CLAIM", claimID).Replace(c.arguments)
			if id := call(t, server, token, c.tool, arguments); id != "" {
				claimID = id
			}
			if !mcpbridge.IsReadOnly(c.tool) {
				<-p.notified
			}
			if trips := p.take(); round == 0 || len(trips) < len(fewest[c.tool]) {
				fewest[c.tool] = trips
			}
		}
	}
	for _, c := range calls {
		trips := fewest[c.tool]
		t.Logf("%s: %d round trips", c.tool, len(trips))
		if len(trips) > c.most {
			t.Errorf("%s should take at most %d:\n  %s", c.tool, c.most, strings.Join(trips, "\n  "))
		}
	}
}
