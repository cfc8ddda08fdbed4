package api_test

import (
	"net/http"
	"testing"
	"time"

	"docket/board"
)

func TestTheBoardSaysWhatIsStuckAndWhatChanged(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "Late", "due": "2020-01-01"}`)
	w.Clock.Advance(2 * time.Hour)
	w.bot.post("/tasks/WEB-2/finish", fill(`{"claim_id": %q, "outcome": "failed"}`, w.bot.claim(w.bot.create(`{"title": "Broken"}`)))).is(http.StatusOK)
	w.bot.get("/board?since=1h").is(http.StatusOK).
		has("stuck.0.reason", "failed").has("stuck.1.reason", "overdue").has("stuck.1.due", "2020-01-01").has("stuck_counts.failed", "1").
		has("changes.task_count", "1").has("changes.counts.failed", "1").has("changes.tasks.0.what", "created, claimed, failed")
	w.bot.get("/board?since=lately").refused(http.StatusBadRequest, board.Invalid, "24h")
}

func TestAProjectSaysItsTimeZone(t *testing.T) {
	w := newWorld(t)
	w.bot.get("/projects/WEB").has("project.time_zone", "UTC")
	if err := w.UpdateProject(t.Context(), board.Operator(), "WEB", board.ProjectChange{TimeZone: "Asia/Seoul"}); err != nil {
		t.Fatal(err)
	}
	w.bot.get("/board?project=WEB").has("projects.0.time_zone", "Asia/Seoul")
}
