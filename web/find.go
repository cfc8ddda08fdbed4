package web

import (
	"strings"

	"docket/board"
	taskview "docket/web/internal/views/task"
)

// suggestedProjects is the most that Ctrl+K is given. It asks for projects only if the sidebar does not hold them all.
const suggestedProjects = 20

// showSuggestions answers Ctrl+K and the pickers of tasks. It is asked as somebody types, so it draws no page around them.
func (s *site) showSuggestions(v visit) error {
	found, err := s.board.SuggestTasks(v.ctx, v.me, v.QueryParam("project"), v.QueryParam("q"))
	if err != nil {
		return err
	}
	var projects []board.ProjectName
	if v.QueryParams().Has("projects") {
		projects, err = s.board.ProjectNames(v.ctx, v.me, board.ProjectSearch{Text: strings.TrimSpace(v.QueryParam("q")), Limit: suggestedProjects})
		if err != nil {
			return err
		}
	}
	return s.send(v, s.bareFrame(v, "").Suggestions(found, projects))
}

// showTaskActions gives Ctrl+K the actions of a focused card. It reads far less than the task's page.
func (s *site) showTaskActions(v visit) error {
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	return s.send(v, taskview.Actions(s.bareFrame(v, task.Project), task))
}
