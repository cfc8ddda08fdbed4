package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"docket/board"
	"docket/web/internal/views"
	settingsview "docket/web/internal/views/settings"
)

var errNoOwnColumn = &board.Error{Code: board.NotFound, Message: "The project has no such column. Somebody may have just renamed or removed it."}

func (s *site) showColumnSettings(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.Columns{
		Project: project, Flash: v.flash(), Draft: v.draft, Moved: v.QueryParam("column"), Direction: board.Direction(v.QueryParam("direction")),
	})
}

func columnFrom(field func(name string) string) (board.ColumnPlan, error) {
	limit, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(field("limit")), "0"), 10, 31)
	if err != nil {
		err = &board.Error{Code: board.Invalid, Message: "A column's limit is a whole number of tasks. Leave it empty for none."}
	}
	return board.ColumnPlan{Name: field("name"), Stage: board.Stage(field("stage")), Limit: int(limit)}, err
}

func (s *site) addColumn(v visit) error {
	plan, err := columnFrom(v.form.Get)
	if err == nil {
		err = s.board.AddColumn(v.ctx, v.me, v.Param("project"), plan)
	}
	if err != nil {
		return s.showColumnSettings(v.refused(err))
	}
	return v.goToSettings(settingsview.ColumnsSection, views.ColumnAdded)
}

// moveColumn tells the next page which button was pressed, so that it keeps the focus.
func (s *site) moveColumn(v visit) error {
	key, name, direction := v.Param("project"), v.FormValue("column"), v.form.Get("direction")
	if err := s.board.MoveColumn(v.ctx, v.me, key, name, board.Direction(direction)); err != nil {
		return s.showColumnSettings(v.refused(err))
	}
	pressed := url.Values{"column": {name}, "direction": {direction}}
	return v.goTo(views.ColumnMoved.At(settingsview.ColumnsSection.Path(key) + "?" + pressed.Encode()))
}

// ownColumn is the column that the request names, or nil.
func (v visit) ownColumn(p board.Project) *board.Column {
	i := slices.IndexFunc(p.Columns, func(c board.Column) bool { return c.Name == v.FormValue("column") && c.Status == board.Working })
	if i < 0 {
		return nil
	}
	return &p.Columns[i]
}

func (s *site) showEditColumn(v visit) error {
	project, err := s.projectForAdmin(v)
	column := v.ownColumn(project)
	switch {
	case err != nil:
		return err
	case column != nil:
		return s.show(v, project.Key, settingsview.EditColumn{Column: *column, Draft: v.draft})
	case v.draft.Refusal != nil:
		// The column has gone meanwhile. The list has a form that can hold what was typed.
		return s.showColumnSettings(v)
	}
	return errNoOwnColumn
}

func (s *site) editColumn(v visit) error {
	seen, seenErr := columnFrom(v.seen)
	seen.Name = v.FormValue("column")
	wanted, err := columnFrom(v.form.Get)
	err = cmp.Or(err, seenErr)
	if err == nil {
		err = s.board.UpdateColumn(v.ctx, v.me, v.Param("project"), seen, wanted)
	}
	if err != nil {
		return s.showEditColumn(v.refused(err))
	}
	return v.goToSettings(settingsview.ColumnsSection, views.ColumnSaved)
}

func (s *site) showRemoveColumn(v visit) error {
	project, err := s.projectForAdmin(v)
	column := v.ownColumn(project)
	if column == nil {
		return cmp.Or[error](err, errNoOwnColumn)
	}
	return s.show(v, project.Key, settingsview.AskToRemoveColumn(project, *column))
}

func (s *site) removeColumn(v visit) error {
	if err := s.board.RemoveColumn(v.ctx, v.me, v.Param("project"), v.FormValue("column")); err != nil {
		return s.showColumnSettings(v.refused(err))
	}
	return v.goToSettings(settingsview.ColumnsSection, views.ColumnRemoved)
}
