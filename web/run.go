package web

import (
	"strconv"

	"docket/board"
	"docket/board/download"
	"docket/board/runs"
	runview "docket/web/internal/views/run"
)

func (s *site) routeRuns(r router) {
	r.get("/t/:task/runs", s.showRuns)
	r.get("/runs/:run", s.live(s.showRun))
	r.get("/runs/:run/lines", s.showNewLines)
	r.get("/runs/:run/log", s.sendLog)
}

// runsOnTask is how many runs a task's page lists.
const runsOnTask = 6

// loadRuns reads a task's latest runs, and the end of the log of the one that is going on.
func (s *site) loadRuns(v visit, task string) (shown runview.OnTask, err error) {
	shown.Runs, err = s.board.Runs.List(v.ctx, v.me, task, board.Paging{Limit: runsOnTask})
	if err != nil || len(shown.Runs.Items) == 0 {
		return shown, err
	}
	shown.Committed, err = s.board.Runs.LatestWithCommit(v.ctx, v.me, task)
	if err != nil || shown.Runs.Items[0].Ending != "" {
		return shown, err
	}
	live, err := s.board.Runs.Read(v.ctx, v.me, shown.Runs.Items[0].ClaimID, runs.FromEnd)
	shown.Live, shown.Runs.Items = &live, shown.Runs.Items[1:]
	return shown, err
}

func (s *site) showRuns(v visit) (err error) {
	var page runview.List
	page.Task, err = s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	page.Runs, err = s.board.Runs.List(v.ctx, v.me, page.Task.Key, v.paging())
	if err != nil {
		return err
	}
	return s.show(v, page.Task.Project, page)
}

func (s *site) showRun(v visit) (err error) {
	page := runview.Page{From: v.QueryParam("from")}
	page.Log, err = s.readLog(v)
	if err != nil {
		return err
	}
	page.Task, err = s.board.Task(v.ctx, v.me, page.Log.Run.Task)
	if err != nil {
		return err
	}
	return s.show(v, page.Task.Project, page)
}

// showNewLines is what run-log.js polls. A stream for each log would use up the six connections that a browser makes to a site.
func (s *site) showNewLines(v visit) error {
	log, err := s.readLog(v)
	if err != nil {
		return err
	}
	return s.send(v, runview.NewLines(log))
}

// readLog reads a run's log from the position in the query, or else its end.
func (s *site) readLog(v visit) (runs.Excerpt, error) {
	from := runs.FromEnd
	if given := v.QueryParam("from"); given != "" {
		position, err := strconv.ParseUint(given, 10, 63)
		if err != nil {
			return runs.Excerpt{}, board.Invalid.Errorf("That is not a position in a log. Leave it out to see the log’s end.")
		}
		from = int64(position)
	}
	return s.board.Runs.Read(v.ctx, v.me, v.Param("run"), from)
}

func (s *site) sendLog(v visit) error {
	first, err := s.board.Runs.Read(v.ctx, v.me, v.Param("run"), 0)
	if err != nil {
		return err
	}
	download.ServeLog(v.Response(), v.Request(), s.board, v.me, first)
	return nil
}
