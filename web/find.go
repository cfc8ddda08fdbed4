package web

import (
	taskview "docket/web/internal/views/task"
)

// showSuggestions answers Ctrl+K and the pickers of tasks. It is asked as somebody types, so it draws no page around them.
func (s *site) showSuggestions(v visit) error {
	found, err := s.board.SuggestTasks(v.ctx, v.me, v.QueryParam("project"), v.QueryParam("q"))
	if err != nil {
		return err
	}
	return s.send(v, s.bareFrame(v, "").Suggestions(found))
}

// showTaskActions gives Ctrl+K the actions of a focused card. It reads far less than the task's page.
func (s *site) showTaskActions(v visit) error {
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	return s.send(v, taskview.Actions(s.bareFrame(v, task.Project), task))
}
