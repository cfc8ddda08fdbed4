package web

import (
	"slices"

	"docket/board"
	"docket/web/internal/views/frame"
	overviewview "docket/web/internal/views/overview"
)

// maxStuckKept limits the rows that an overview keeps in place, if it stays open for days. The first leave first.
const maxStuckKept = 100

// stuckRows orders what is stuck for the page. The rows that it already shows stay where they are, with a receipt once they
// are settled, and new ones go below them, so that no row takes another's place under a finger.
func (s *site) stuckRows(v visit, f frame.Frame, list board.StuckList) (rows []overviewview.StuckRow, _ error) {
	causes, err := s.causesOffThePage(v, f, list)
	if err != nil {
		return nil, err
	}
	arrivals := slices.Concat(list.Items, causes)
	shown := overviewview.ParseShown(v.QueryParam(overviewview.ShownParam))
	for _, id := range shown[max(0, len(shown)-maxStuckKept):] {
		if i := slices.IndexFunc(arrivals, id.Matches); i >= 0 {
			rows = append(rows, overviewview.StuckRow{ID: id, Stuck: arrivals[i]})
			arrivals = slices.Delete(arrivals, i, i+1)
			continue
		}
		row, err := s.unlistedRow(v, f, id)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	for _, stuck := range arrivals {
		rows = append(rows, overviewview.StuckRow{ID: overviewview.IDOf(stuck), Stuck: stuck})
	}
	return rows, nil
}

// causesOffThePage loads the failed tasks that hold up this page's rows, but are listed on another page.
// Without them, a failure that blocks a whole batch would offer only Remove blocker.
func (s *site) causesOffThePage(v visit, f frame.Frame, list board.StuckList) (causes []board.Stuck, _ error) {
	if list.Count <= len(list.Items) {
		return nil, nil
	}
	tried := map[string]bool{}
	for _, held := range list.Items {
		if held.Blocker == nil || held.Blocker.Status != board.Failed || tried[held.Blocker.Key] {
			continue
		}
		tried[held.Blocker.Key] = true
		id := overviewview.StuckID{Task: held.Blocker.Key, Reason: board.StuckFailed}
		if slices.ContainsFunc(list.Items, id.Matches) {
			continue
		}
		row, err := s.unlistedRow(v, f, id)
		if err != nil {
			return nil, err
		}
		if row.Receipt == "" {
			causes = append(causes, row.Stuck)
		}
	}
	return causes, nil
}

// unlistedRow makes the row of a task that is on another page of the list, or has left it. It then has a receipt.
func (s *site) unlistedRow(v visit, f frame.Frame, id overviewview.StuckID) (overviewview.StuckRow, error) {
	stuck, state, err := s.board.StuckFor(v.ctx, v.me, id.Task, id.Reason)
	if err != nil && slices.Contains([]board.Code{board.NotFound, board.Invalid}, board.ErrorOf(err).Code) {
		return overviewview.StuckRow{ID: id, Receipt: overviewview.NoLongerHere}, nil
	}
	if err != nil || state == board.StillStuck {
		return overviewview.StuckRow{ID: id, Stuck: stuck}, err
	}
	task, err := s.board.Task(v.ctx, v.me, id.Task)
	if err != nil {
		return overviewview.StuckRow{}, err
	}
	stuck = board.Stuck{Card: task.Card, ParentTitle: task.ParentTitle, Reason: id.Reason}
	if task.Outcome != nil {
		stuck.Since = task.Outcome.At
	}
	return overviewview.StuckRow{ID: id, Stuck: stuck, Receipt: overviewview.Receipt(id, state, task, f.ColumnOf(task.Card), s.now(v))}, nil
}
