package main

import (
	"strings"
	"testing"
)

const verdictSchema = `{"type":"object","required":["verdict"]}`

func TestOutputThatDoesNotMatchIsRetriedAndRetriesDoNotStopTheWorker(t *testing.T) {
	s := newShop(t)
	s.planner.call("create_task", object{"title": "Check", "retries": 4, "result_schema": verdictSchema})
	w := s.work(`cat > brief; if grep -q 'Attempt 4, which failed' brief; then echo '{"verdict": true}'; else echo 'nope, not json'; fi`)
	wantIn(t, s.ends("WEB-1", "completed").Result, `{"verdict": true}`)
	wantIn(t, s.file("brief"), "## Result schema", verdictSchema, "it is not JSON", "```\nnope, not json\n```")
	if n := strings.Count(w.log.String(), "will be tried again, so this does not count toward 3 failures in a row. The result must"); n != 4 {
		t.Errorf("%d retries are in the log: %s", n, w.log.String())
	}
}

func TestACommandThatFailsItsOwnTaskIsRetriedWithItsApprovalSpent(t *testing.T) {
	s := newShop(t)
	s.planner.call("create_task", object{"title": "Publish", "retries": 1})
	inbox := &prompting{home: s.home, server: s.server, ana: signInAna(t, s.server)}
	w := s.work(`cat > brief
		if grep -q 'Attempt 1' brief; then $CALL get_task '{}'
		elif grep -q 'Approved exactly' brief; then $CALL finish_task '{"outcome":"failed","claim_id":"'$DOCKET_CLAIM_ID'"}' > reply
		else $CALL ask_human '{"kind":"approval","prompt":"May I?","exact_action":"publish"}'; fi`)
	inbox.approve(inbox.inbox(1)[0])
	wantIn(t, s.ends("WEB-1", "completed").Result, `"approved":false`, `"spent":true`, `"retried":true`, `"retries":1`)
	wantIn(t, s.file("reply"), "WEB-1 will be tried again: retry 1 of 1")
	wantIn(t, s.file("brief"), "That approval is spent", "Spent, and no longer approved")
	wantIn(t, w.log.String(), "failed, and will be tried again")
}

func TestACPLastMessageThatDoesNotMatchFailsTheTaskAndIsKept(t *testing.T) {
	s := newACPShop(t)
	key := s.planner.call("create_task", object{"title": "Check", "result_schema": object{"required": []string{"verdict"}}}).Task.Key
	s.working().finish("Migrated")
	a := s.agent().greet("{}").newSession()
	a.prompted("## Result schema")
	a.finish("It is true.")
	c := s.ends(key, "failed")
	wantIn(t, c.Summary, "it is not JSON")
	wantIn(t, c.Result, "It is true.")
}
