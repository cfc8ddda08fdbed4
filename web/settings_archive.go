package web

import (
	"docket/web/internal/views"
	boardview "docket/web/internal/views/board"
	"docket/web/internal/views/frame"
	settingsview "docket/web/internal/views/settings"
)

func (s *site) routeArchive(r router) {
	const archive = "/p/:project/settings/archive"
	r.get(frame.ArchivedProjectsPath, s.showArchivedProjects)
	r.form(archive, s.showArchiveSettings, s.archiveProject(true, views.ProjectArchived))
	r.form(archive+"/undo", s.showArchiveSettings, s.archiveProject(false, views.ProjectIsBack))
	r.form(archive+"/delete", s.showArchiveSettings, s.deleteProject)
}

func (s *site) showArchivedProjects(v visit) error {
	return s.show(v, "", boardview.ArchivedProjects{Flash: v.flash()})
}

func (s *site) showArchiveSettings(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.Archive{Project: project, Flash: v.flash(), Draft: v.draft})
}

func (s *site) archiveProject(archived bool, done views.Flash) handler {
	return func(v visit) error {
		if err := s.board.ArchiveProject(v.ctx, v.me, v.project(), archived); err != nil {
			return s.showArchiveSettings(v.refused(err))
		}
		return v.goToSettings(settingsview.ArchiveSection, done)
	}
}

func (s *site) deleteProject(v visit) error {
	if err := s.board.DeleteProject(v.ctx, v.me, v.project(), v.form.Get("confirm_key")); err != nil {
		return s.showArchiveSettings(v.refused(err))
	}
	return v.goTo(views.ProjectDeleted.At(frame.ArchivedProjectsPath))
}
