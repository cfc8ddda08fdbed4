package web

import (
	"docket/board"
	"docket/board/watch"
	"docket/web/internal/views"
	inboxview "docket/web/internal/views/inbox"
)

// setWatching is sent the state that the person wants, so that a button on an old page never does the opposite of its label.
func (s *site) setWatching(v visit) error {
	wanted := v.form.Get("watch")
	if wanted != "yes" && wanted != "no" {
		return errBrokenForm
	}
	key, err := s.board.Watches.Set(v.ctx, v.me, v.Param("task"), wanted == "yes")
	if err != nil {
		return s.showTask(v.refused(err))
	}
	return v.goTo(localPath(v.form.Get("back"), views.TaskPath(key)))
}

// watchedNews loads the inbox's page of news from watched tasks.
func (s *site) watchedNews(v visit) (board.Page[watch.News], error) {
	f := v.inboxFilter()
	if f.Kind != "" && f.Kind != inboxview.WatchedKind {
		return board.Page[watch.News]{}, nil
	}
	paging := board.Paging{Limit: recentPageSize, Cursor: v.QueryParam(inboxview.WatchedParam)}
	return s.board.Watches.News(v.ctx, v.me, watch.Filter{Project: f.Project, Assistant: f.Assistant}, paging)
}
