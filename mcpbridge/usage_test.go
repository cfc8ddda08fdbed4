package mcpbridge_test

import (
	"testing"

	"docket/board"
	"docket/board/usage"
)

func TestAModelIsToldWhyASpentProjectIsPassedOver(t *testing.T) {
	w := newWorld(t)
	if err := w.UpdateProject(t.Context(), board.Operator(), "WEB", board.ProjectChange{Budget: new(usage.Dollar)}); err != nil {
		t.Fatal(err)
	}
	c := w.assistant("spender")
	c.do("create_task", object{"title": "One"})
	c.do("create_task", object{"title": "Two"})
	c.do("finish_task", object{"task": "WEB-1", "outcome": "completed", "usage": object{"cost_usd": "1.5"}}).has(object{"task.usage.cost_usd": 1.5})
	c.refused(board.Conflict, "claim_task", object{"task": "WEB-2"}, "budget of $1.00")
	c.do("claim_task", object{}).has(object{"passed_over.0.project": "WEB"}).says("Nothing was claimed. WEB has spent its monthly budget")
}
