package api_test

import (
	"net/http"
	"testing"
)

func TestABatchIsClaimedAndFinishedInTwoRequests(t *testing.T) {
	w := newWorld(t)
	group := w.bot.create(`{"project": "WEB", "title": "Check", "result_schema": "{\"type\": \"object\"}", "subtasks": [{"title": "A"}, {"title": "B"}]}`)
	once := w.bot.with("Idempotency-Key", "once")
	claimed := once.post("/claims", `{"count": 5}`).is(http.StatusOK).has("parent", group).has("claims.1.title", "B")
	w.bot.post("/claims", `{"count": 5}`).is(http.StatusNoContent)
	w.bot.post("/claims/finish", fill(`{"items": [{"claim_id": %q, "outcome": "completed", "result": {"a": 1}}, {"claim_id": %q, "outcome": "completed", "result": 1}]}`,
		claimed.at("claims.0.claim_id"), claimed.at("claims.1.claim_id"))).is(http.StatusOK).has("items.0.status", "completed").has("items.1.key", "WEB-3")
	once.post("/claims", `{"count": 5}`).has("claims.0.ended", "true").has("claims.1.claim_id", claimed.at("claims.1.claim_id"))
	w.bot.get("/tasks/"+group).has("task.subtask_counts.completed", "1").has("task.subtask_counts.working", "1")
}
