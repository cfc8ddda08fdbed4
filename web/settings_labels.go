package web

import (
	"docket/board"
	"docket/board/colour"
	"docket/web/internal/views"
	settingsview "docket/web/internal/views/settings"
)

func (s *site) showLabelSettings(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	labels, err := s.board.LabelUses(v.ctx, v.me, project.Key, board.Paging{Limit: 100, Cursor: v.QueryParam("after")})
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.Labels{Page: labels, After: v.QueryParam("after"), Flash: v.flash(), Draft: v.draft})
}

func (s *site) setLabelColour(v visit) error {
	if err := s.board.SetLabelColour(v.ctx, v.me, v.Param("project"), v.form.Get("label"), colour.Name(v.form.Get("colour"))); err != nil {
		return s.showLabelSettings(v.refused(err))
	}
	return v.goTo(settingsview.LabelsSection.Path(v.project()) + settingsview.Labels{After: v.QueryParam("after")}.Query())
}

// namedLabel is the label that the request names, with its project's key.
func (s *site) namedLabel(v visit) (string, board.LabelUse, error) {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return "", board.LabelUse{}, err
	}
	label, err := s.board.LabelUse(v.ctx, v.me, project.Key, v.FormValue("label"))
	return project.Key, label, err
}

func (s *site) showRenameLabel(v visit) error {
	key, label, err := s.namedLabel(v)
	if err != nil {
		return err
	}
	others, err := s.board.Labels(v.ctx, v.me, key)
	if err != nil {
		return err
	}
	return s.show(v, key, settingsview.RenameLabel{Label: label, Others: others, Draft: v.draft})
}

func (s *site) renameLabel(v visit) error {
	change := board.LabelChange{Label: v.FormValue("label"), Name: v.form.Get("name"), Merge: v.form.Has("confirmed")}
	err := s.board.RenameLabel(v.ctx, v.me, v.Param("project"), change)
	switch {
	case err == nil && change.Merge:
		return v.goToSettings(settingsview.LabelsSection, views.LabelsMerged)
	case err == nil:
		return v.goToSettings(settingsview.LabelsSection, views.LabelRenamed)
	case board.ErrorOf(err).Code != board.Conflict:
		return s.showRenameLabel(v.refused(err))
	}
	key, label, err := s.namedLabel(v)
	if err != nil {
		return err
	}
	return s.show(v, key, settingsview.AskToMergeLabels(key, label, change.Name))
}

func (s *site) showDeleteLabel(v visit) error {
	key, label, err := s.namedLabel(v)
	if err != nil {
		return err
	}
	return s.show(v, key, settingsview.AskToDeleteLabel(key, label))
}

func (s *site) deleteLabel(v visit) error {
	if err := s.board.DeleteLabel(v.ctx, v.me, v.Param("project"), v.FormValue("label")); err != nil {
		return s.showLabelSettings(v.refused(err))
	}
	return v.goToSettings(settingsview.LabelsSection, views.LabelDeleted)
}
