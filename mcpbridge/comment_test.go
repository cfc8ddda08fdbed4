package mcpbridge_test

import (
	"testing"

	"docket/board"
)

func TestAnAssistantEditsAndDeletesItsComment(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("bot")
	c.do("create_task", object{"title": "Launch"})
	id := c.do("add_comment", object{"task": "WEB-1", "body": "Frist"}).str("comment.id")

	c.refused(board.Invalid, "edit_comment", object{"comment": id}, "either")
	c.refused(board.Invalid, "edit_comment", object{"comment": id, "body": "First", "delete": true}, "either")
	c.do("edit_comment", object{"comment": id, "body": "First"}).has(object{"comment.id": id, "comment.body": "First"}).says("edited_at")
	c.do("list_tasks", object{"query": "first"}).says("WEB-1")

	c.do("edit_comment", object{"comment": id, "delete": true}).has(object{"comment.deleted": true, "comment.body": ""})
	c.refused(board.NotFound, "edit_comment", object{"comment": id, "body": "Again"})
}
