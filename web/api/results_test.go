package api_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestABatchsResultsComeAsCSV(t *testing.T) {
	w := newWorld(t)
	path := "/tasks/" + w.bot.create(`{"title": "Claims", "subtasks": [{"title": "하나"}, {"title": "Two"}]}`) + "/results.csv"
	cached := w.bot.with("If-None-Match", w.bot.get(path).is(http.StatusOK).header.Get("ETag"))
	w.bot.post("/tasks/WEB-2/finish", fill(`{"outcome": "completed", "claim_id": %q, "result": "{\"score\": 1.50}"}`, w.bot.claim("WEB-2"))).is(http.StatusOK)
	file := cached.get(path).is(http.StatusOK)
	file.hasHeader("Content-Type", "text/csv; charset=utf-8")
	if !strings.HasPrefix(file.body, "\uFEFFKey,Title,Status,Summary,Who,score,Result,Ended (UTC)\r\nWEB-2,하나,completed,,bot,1.50,") {
		t.Errorf("got %q", file.body)
	}
}
