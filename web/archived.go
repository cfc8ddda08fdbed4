package web

import "docket/board"

// hasArchived is for a project that shows no tasks, to tell a new one from one whose tasks were all archived.
func (s *site) hasArchived(v visit) (bool, error) {
	found, err := s.board.ListTasks(v.ctx, v.me, board.TaskFilter{Project: v.project(), Archived: true, Paging: board.Paging{Limit: 1}})
	return len(found.Items) > 0, err
}
