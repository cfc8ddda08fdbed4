package web

import (
	"docket/board"
	"docket/board/savedview"
	"docket/web/internal/views"
	boardview "docket/web/internal/views/board"
)

func (s *site) routeViews(r router) {
	r.get(views.ViewsPath, func(v visit) error { return s.show(v, "", boardview.AllViews{}) })
	r.form(views.ViewsPath+"/new/:project", s.showNewView, s.addView)
	r.form(views.ViewsPath+"/:view", s.showEditView, s.editView)
	r.form(views.ViewsPath+"/:view/update", s.showEditView, s.updateView)
	r.form(views.ViewsPath+"/:view/remove", s.showRemoveView, s.removeView)
}

// openView finds the saved view that the address of a board or a list names, and returns the address with the settings that
// the page must show. broken is set if the page must be a [boardview.BrokenView] instead.
func (s *site) openView(v visit, a views.Address, layout savedview.Layout) (_ views.Address, saved boardview.SavedView, broken bool, err error) {
	id, exact := boardview.ViewID(a)
	if id == "" {
		return a, saved, false, nil
	}
	saved.View, err = s.board.Views.Get(v.ctx, v.me, id)
	if err == nil && saved.Project != v.project() {
		err = &board.Error{Code: board.NotFound, Message: "That view is of another project."}
	}
	if err != nil {
		if !exact && board.ErrorOf(err).Code == board.NotFound { // the address has filters of its own
			err = nil
		}
		return a, boardview.SavedView{}, false, err
	}
	if exact {
		return boardview.WithSettings(a, saved.Settings), saved, len(saved.Gone) > 0, nil
	}
	saved.Changed = boardview.SettingsOf(a, layout) != saved.Settings
	return a, saved, false, nil
}

// settings is what the address of a view's form says to store.
func (v visit) settings() savedview.Settings {
	layout := views.If(v.QueryParam("layout") == string(savedview.List), savedview.List, savedview.Board)
	return boardview.SettingsOf(views.NewAddress("", v.QueryParams()), layout)
}

func (s *site) showNewView(v visit) error {
	if _, err := s.loadChoices(v, v.project()); err != nil { // refuses a hidden project
		return err
	}
	f, err := s.loadFrame(v, v.project())
	if err != nil {
		return err
	}
	unsaved := savedview.View{Link: savedview.Link{Project: v.project()}, Settings: v.settings(), Own: true, MayChange: !f.Project().IsArchived()}
	return s.send(v, boardview.ViewForm{View: unsaved, Draft: v.draft}.In(f))
}

func (s *site) addView(v visit) error {
	saved, err := s.board.Views.Add(v.ctx, v.me, savedview.NewView{
		Project: v.project(), Name: v.form.Get("name"), Shared: v.form.Get("audience") == boardview.SharedAudience, Settings: v.settings(),
	})
	if err != nil {
		return s.showNewView(v.refused(err))
	}
	return v.goTo(views.ViewPath(saved.Link))
}

func (s *site) showEditView(v visit) error {
	saved, err := s.board.Views.Get(v.ctx, v.me, v.Param("view"))
	if err != nil {
		return err
	}
	return s.show(v, saved.Project, boardview.ViewForm{View: saved, Draft: v.draft})
}

func (s *site) editView(v visit) error {
	change := savedview.Change{Name: new(v.form.Get("name"))}
	if v.form.Has("audience") {
		change.Shared = new(v.form.Get("audience") == boardview.SharedAudience)
	}
	return s.changeView(v, change)
}

func (s *site) updateView(v visit) error {
	return s.changeView(v, savedview.Change{Settings: new(v.settings())})
}

func (s *site) changeView(v visit, c savedview.Change) error {
	saved, err := s.board.Views.Update(v.ctx, v.me, v.Param("view"), c)
	if err != nil {
		return s.showEditView(v.refused(err))
	}
	return v.goTo(views.ViewPath(saved.Link))
}

func (s *site) showRemoveView(v visit) error {
	saved, err := s.board.Views.Get(v.ctx, v.me, v.Param("view"))
	if err != nil {
		return err
	}
	return s.show(v, saved.Project, boardview.RemoveView{View: saved, Draft: v.draft})
}

func (s *site) removeView(v visit) error {
	saved, err := s.board.Views.Get(v.ctx, v.me, v.Param("view"))
	if err != nil {
		return err
	}
	if err := s.board.Views.Remove(v.ctx, v.me, saved.ID); err != nil {
		return s.showRemoveView(v.refused(err))
	}
	return v.goTo(views.ViewRemoved.At(views.ProjectPath(saved.Project)))
}
