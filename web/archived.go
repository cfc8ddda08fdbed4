package web

import "docket/board"

// hasArchived tells a new project from one whose tasks were all archived, since both show an empty board.
func (s *site) hasArchived(v visit) (bool, error) {
	found, err := s.board.ListTasks(v.ctx, v.me, board.TaskFilter{Project: v.project(), Archived: true, Paging: board.Paging{Limit: 1}})
	return len(found.Items) > 0, err
}
