package api_test

import (
	"net/http"
	"testing"

	"docket/board"
	"docket/board/usage"
)

func TestAFinishReportsUsageAndCanSpendTheBudget(t *testing.T) {
	w := newWorld(t)
	w.ok(w.UpdateProject(t.Context(), board.Operator(), "WEB", board.ProjectChange{Budget: new(usage.Dollar)}))
	w.bot.create(`{"title": "Plan", "subtasks": [{"title": "One"}, {"title": "Two"}]}`)
	finish := fill(`{"claim_id": %q, "outcome": "completed", "usage": {"input_tokens": 1200, "output_tokens": 34, "cost_usd": 1.25}}`, w.bot.claim("WEB-2"))
	w.bot.post("/tasks/WEB-2/finish", `{"outcome": "completed", "usage": {"cost_usd": -1}}`).refused(http.StatusBadRequest, board.Invalid, "usage.cost_usd")
	for range 2 {
		w.bot.post("/tasks/WEB-2/finish", finish).is(http.StatusOK).has("task.usage.cost_usd", "1.25")
	}
	w.bot.get("/tasks/WEB-1").has("task.usage.input_tokens", "1200").has("task.usage.output_tokens", "34")
	w.bot.get("/projects/WEB").has("project.budget.limit_usd", "1").has("project.budget.spent_usd", "1.25").has("project.budget.resets_at", "2027-04-01T00:00:00Z")
	w.bot.post("/claims", `{"task": "WEB-3"}`).refused(http.StatusConflict, board.Conflict, "budget of $1.00")
	w.bot.post("/claims", `{}`).is(http.StatusNoContent).hasHeader("Docket-Budget-Spent", "WEB")
}
