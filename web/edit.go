package web

import (
	"cmp"
	"strconv"

	"docket/board"
	"docket/web/internal/views"
)

// blank stands in for a required field that was left empty. The board refuses it, where "" would mean no change.
const blank = " "

func (s *site) showEdit(v visit) error { return s.showTaskPage(v, true) }

func (s *site) editTask(v visit) error {
	version, err := strconv.Atoi(v.form.Get("version"))
	if err != nil || version < 1 {
		return s.showEdit(v.refused(errBrokenForm))
	}
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	// A field that was left as it was is not sent, so it collides with nobody.
	change := board.TaskChange{Version: task.Version}
	for name, current := range map[string]string{"title": task.Title, "description": task.Description} {
		if was := v.form.Get("was_" + name); was == views.Fingerprint(v.form.Get(name)) {
			v.form.Del(name)
		} else if was != views.Fingerprint(current) && v.form.Has(name) {
			change.Version = version
		}
	}
	if v.form.Has("title") {
		change.Title = cmp.Or(v.form.Get("title"), blank)
	}
	if change.Description = v.form.Get("description"); change.Description == "" && v.form.Has("description") {
		change.Clear = []board.Property{board.PropDescription}
	}
	return s.update(v, change, s.showEdit)
}
