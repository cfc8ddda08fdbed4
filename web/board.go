package web

import (
	"docket/board"
	"docket/board/savedview"
	"docket/web/internal/views"
	boardview "docket/web/internal/views/board"
)

func (s *site) showBoard(v visit) (err error) {
	address, saved, broken, err := s.openView(v, views.NewAddress(views.ProjectPath(v.project()), v.QueryParams()).With("done", ""), savedview.Board)
	if err != nil {
		return err
	}
	if broken {
		return s.show(v, saved.Project, boardview.BrokenView{SavedView: saved, Page: savedview.Board, Address: address})
	}
	page := boardview.Board{Address: address, Saved: saved, Flash: v.flash()}
	page.Choices, err = s.loadChoices(v, v.project())
	if err != nil {
		return err
	}
	filter := v.filter(address)
	filter.Row, page.Grouped = boardview.RowOf(address), boardview.IsGrouped(address)
	if page.Grouped {
		filter.EndedLately, filter.IncludeOutlines = !boardview.ShowsOld(address), true
		page.GroupedLanes, err = s.board.GroupedLanes(v.ctx, v.me, filter, boardview.RowsOf(address))
	} else {
		page.Lanes, err = s.loadColumns(v, filter, address)
	}
	if err != nil {
		// A link can outlive the person or the column that it names.
		v, page.Grouped = v.refused(err), false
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
	foldsOld := filter.KeepsAll() && !boardview.ShowsOld(address)
	filter.Limit, filter.TopLevel, filter.EndedLately, filter.IncludeOutlines = pageSize, nested, foldsOld, true
	lanes, err := s.board.FilteredLanes(v.ctx, v.me, filter)
	if err != nil {
		return lanes, err
	}
	for i, column := range lanes.Project.Columns {
		cards := &lanes.Cards[i]
		filter.TopLevel, filter.EndedLately = nested && !column.ShowsSubtasks(), foldsOld && column.Status.Ended()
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
