package mcpbridge_test

import (
	"testing"
	"time"
)

func TestAListSaysWhatChangedAndWhatIsDue(t *testing.T) {
	w := newWorld(t)
	c := w.connect(w.token("claude"), "/mcp", newProtocol)
	c.do("create_task", object{"title": "Release", "due": "2027-06-01", "subtasks": []object{{"title": "Build"}, {"title": "Test"}}})
	c.do("create_task", object{"title": "Fix", "priority": "urgent"})
	w.Clock.Advance(48 * time.Hour)
	c.do("update_task", object{"task": "WEB-2", "due": "2027-05-01"})
	w.Clock.Advance(time.Hour)
	c.do("update_task", object{"task": "WEB-3", "title": "Test it"})

	c.do("list_tasks", object{"updated_since": "24h"}).has(object{
		"tasks.0.key": "WEB-3", "tasks.0.updated_at": w.Clock.Now(), "tasks.1.parent": "WEB-1", "tasks.1.due": "2027-05-01", "tasks.2": nil,
	})
	c.do("list_tasks", object{"sort": "due"}).has(object{"tasks.0.key": "WEB-2", "tasks.1.key": "WEB-1"})
	c.do("list_tasks", object{"sort": "priority"}).has(object{"tasks.0.key": "WEB-4"})
	c.do("wait", object{"tasks": "WEB-1", "timeout_seconds": 0}).has(object{"ended": false, "tasks.0.subtask_counts": object{"working": 2}})
}
