package taskview

import (
	"github.com/a-h/templ"

	"docket/board"
	"docket/web/internal/views/frame"
)

// Actions is a task's menu of actions without its page.
func Actions(f frame.Frame, t board.Task) templ.Component { return Task{Task: t}.actions(f) }
