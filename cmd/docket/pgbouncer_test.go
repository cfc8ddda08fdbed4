package main

import (
	"net/url"
	"testing"

	"docket/board/boardtest"
	"docket/cmd/docket/internal/client"
)

func TestTheMainJobWorksOnTwoNodesThroughPgBouncerInTransactionMode(t *testing.T) {
	// There are fewer sessions than connections, and each transaction gets the one that has been idle longest.
	address := boardtest.PgBouncer(t, boardtest.Postgres(t), "pool_mode = transaction", "default_pool_size = 6", "server_round_robin = 1")
	f := newFleet(newHome(t).on(address), 2)
	a, b, token := f.nodes[0].server, f.nodes[1].server, f.token("claude")
	l := startLoad(f)

	claude := connect(t, a.url+"/mcp", token)
	key := claude.call("create_task", object{"project": "WEB", "title": "Name the release"}).Task.Key
	claim := claude.call("claim_task", object{"task": key}).ClaimID
	question := claude.call("ask_human", object{"claim_id": claim, "kind": "text", "prompt": "Which name?"}).Question.ID
	held := overHTTP(t, a, token)
	held.send(isHeld, client.CallTool, `{"name":"wait","arguments":{"question":"`+question+`","timeout_seconds":60}}`)
	held.next(client.Progress)
	signInAna(t, b).answer("Which name?", url.Values{"value": {"Juniper"}})
	if got := answerIn(held.result()); got != "Juniper" {
		t.Errorf("the wait gave %q", got)
	}
	claude.call("finish_task", object{"claim_id": claim, "outcome": "completed"})

	l.await(10 * writers)
	l.stop()
	wantWakeUps(t, a, b, token)
	if failed := l.unanswered.Load() + l.unavailable.Load(); failed > 0 {
		t.Errorf("%d of the load's calls failed", failed)
	}
	l.audit()
}
