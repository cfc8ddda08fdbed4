package web

import (
	"docket/board"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

func (s *site) routeComments(r router) {
	r.get(views.CommentPath(":comment"), s.showComment)
	r.form("/comments/:comment/edit", s.showEditComment, s.editComment)
	r.form("/comments/:comment/delete", s.showDeleteComment, s.deleteComment)
	r.POST("/p/:project/preview", s.private(s.showPreview))
}

func (s *site) showComment(v visit) error {
	c, err := s.board.Comment(v.ctx, v.me, v.Param("comment"))
	if err != nil {
		return err
	}
	return s.show(v, c.Project(), taskview.WholeComment{Comment: c})
}

func (s *site) showEditComment(v visit) error {
	c, err := s.board.Comment(v.ctx, v.me, v.Param("comment"))
	if err != nil {
		return err
	}
	return s.show(v, c.Project(), taskview.EditComment{Comment: c, Draft: v.draft})
}

func (s *site) editComment(v visit) error {
	c, err := s.board.EditComment(v.ctx, v.me, board.CommentChange{Comment: v.Param("comment"), Body: v.form.Get("body"), Version: v.form.Get("version")})
	if err == nil {
		return v.goTo(views.TaskPath(c.Task))
	}
	v = v.refused(err)
	if v.draft.Refusal.Code == board.NotFound { // it was deleted meanwhile, and what was typed must not go with it
		return s.show(v, "", taskview.EditComment{Comment: board.Comment{ID: v.Param("comment")}, Draft: v.draft})
	}
	return s.showEditComment(v)
}

func (s *site) showDeleteComment(v visit) error {
	c, err := s.board.Comment(v.ctx, v.me, v.Param("comment"))
	if err != nil {
		return err
	}
	return s.show(v, c.Project(), taskview.DeleteComment{Comment: c, Draft: v.draft})
}

func (s *site) deleteComment(v visit) error {
	c, err := s.board.DeleteComment(v.ctx, v.me, v.Param("comment"))
	if err != nil {
		return s.showDeleteComment(v.refused(err))
	}
	return v.goTo(views.TaskPath(c.Task))
}

// showPreview renders a text as it would be shown once saved. It changes nothing, and is a post only because the text can be long.
func (s *site) showPreview(v visit) error {
	text := v.form.Get("text")
	mentions, err := s.board.NamesIn(v.ctx, v.me, v.project(), text)
	if err != nil {
		return err
	}
	return s.send(v, views.Preview(text, mentions))
}
