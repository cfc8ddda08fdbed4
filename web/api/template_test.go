package api_test

import (
	"net/http"
	"testing"

	"docket/board"
	"docket/board/template"
)

func TestAScriptReadsATemplateAndStartsItOnce(t *testing.T) {
	w := newWorld(t)
	added, err := w.Templates.AddStarter(t.Context(), w.ana.Actor, "WEB", "Bug fix")
	w.ok(err)
	added.Steps[2].Assignee = &board.Who{Name: "bot"}
	_, err = w.Templates.Update(t.Context(), w.ana.Actor, "WEB", added.ID, template.Change{Name: "Bug/fix", Steps: added.Steps})
	w.ok(err)

	w.bot.get("/board").has("projects.0.templates.0.name", "Bug/fix")
	w.bot.get("/projects/WEB/templates").has("templates.0.inputs.0", "bug").has("templates.0.task_count", "3").has("templates.0.version", "2")
	w.bot.get("/projects/WEB/templates/bug%2Ffix").has("template.id", added.ID).
		has("template.steps.2.parent", "0").has("template.steps.2.blocked_by.0", "1").has("template.steps.2.assignee", "bot")
	w.bot.post("/tasks", `{"template": "Bug"}`).refused(http.StatusNotFound, board.NotFound, "Bug/fix")
	for range 2 {
		w.bot.with("Idempotency-Key", "once").post("/tasks", fill(`{"template": %q, "inputs": [{"name": "bug", "value": "No sound"}]}`, added.ID)).
			is(http.StatusAccepted).has("task.key", "WEB-1").has("task.title", "Bug: No sound")
	}
}
