package web

import (
	"docket/board"
	"docket/web/internal/views"
	boardview "docket/web/internal/views/board"
)

func (s *site) showBoard(v visit) (err error) {
	page := boardview.Board{Address: views.NewAddress(views.ProjectPath(v.project()), v.QueryParams()).With("done", ""), Flash: v.flash()}
	page.Choices, err = s.loadChoices(v, v.project())
	if err != nil {
		return err
	}
	filter := v.filter()
	page.Lanes, err = s.loadColumns(v, filter, page.Address)
	if err != nil {
		// A link can outlive the person or the column that it names.
		v = v.refused(err)
		page.Lanes, err = s.loadColumns(v, board.TaskFilter{Project: filter.Project}, page.Address.Only())
		if err != nil {
			return err
		}
	}
	if page.IsEmpty() {
		page.AllArchived, err = s.hasArchived(v)
		if err != nil {
			return err
		}
	}
	page.Draft = v.draft
	return s.show(v, page.Project.Key, page)
}

// loadColumns reads each column as far as the address says that it has been scrolled.
func (s *site) loadColumns(v visit, filter board.TaskFilter, address views.Address) (board.Lanes, error) {
	nested := filter.KeepsAll() && !boardview.ShowsSubtasks(address)
	filter.Limit, filter.TopLevel, filter.IncludeOutlines = pageSize, nested, true
	lanes, err := s.board.FilteredLanes(v.ctx, v.me, filter)
	if err != nil {
		return lanes, err
	}
	for i, column := range lanes.Project.Columns {
		cards := &lanes.Cards[i]
		filter.TopLevel = nested && !column.ShowsSubtasks()
		depth, start := boardview.ColumnWindow(address, i)
		if start != "" {
			*cards = board.Page[board.Card]{Next: start}
		}
		for cards.Next != "" && len(cards.Items) < depth {
			filter.Column, filter.Paging = column.Name, board.Paging{Limit: depth - len(cards.Items), Cursor: cards.Next}
			more, err := s.board.ListTasks(v.ctx, v.me, filter)
			if err != nil {
				return lanes, err
			}
			cards.Items, cards.Next = append(cards.Items, more.Items...), more.Next
		}
	}
	return lanes, nil
}

// hasArchived tells a new project from one whose tasks were all archived, since both show an empty board.
func (s *site) hasArchived(v visit) (bool, error) {
	found, err := s.board.ListTasks(v.ctx, v.me, board.TaskFilter{Project: v.project(), Archived: true, Paging: board.Paging{Limit: 1}})
	return len(found.Items) > 0, err
}
