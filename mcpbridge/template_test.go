package mcpbridge_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/board"
)

func TestAModelFindsATemplateAndStartsIt(t *testing.T) {
	w := newWorld(t)
	must(w.Templates.AddStarter(t.Context(), w.ana.Actor, "WEB", "Article"))
	c := w.assistant("planner")
	c.do("get_board", nil).has(object{"projects.0.templates.0.name": "Article", "projects.0.templates.0.inputs.0": "topic"})
	c.refused(board.Invalid, "create_task", object{"template": "Article"}, `needs a value for "topic"`)
	c.refused(board.Invalid, "create_task", object{"template": "Article", "inputs": object{"topic": "tea"}}, "name, value")
	for range 2 {
		c.do("create_task", object{"template": "Article", "inputs": []object{{"name": "topic", "value": 2027}}, "request_id": "once"}).
			has(object{"task.key": "WEB-1", "task.subtasks.0.title": "Find the trends in 2027", "task.subtasks.1.blocked": true})
	}
}

func TestManyTemplatesCrowdNothingOutOfTheBoard(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("planner")
	c.do("create_task", object{"title": "{{" + strings.Repeat("가", 40) + "}}"})
	for i := range 70 {
		must(w.SaveTemplate(t.Context(), w.ana.Actor, "WEB-1", fmt.Sprint(i, strings.Repeat("나", 70))))
	}
	r := c.do("get_board", nil).says("more templates")
	if n := r.count("projects.0.templates"); n != 16 || r.count("cut") != 1 {
		t.Errorf("it lists %d templates, and cuts %v", n, r.at("cut"))
	}
	c.refused(board.NotFound, "create_task", object{"template": "which"}, `"69나`)
}
