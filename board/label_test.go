package board_test

import (
	"strings"
	"testing"

	"docket/board"
)

func TestCommasSeparateLabels(t *testing.T) {
	w := newWorld(t)
	long := strings.Repeat("x", 100)
	key := w.create(board.NewTask{
		Title: "Plan", Labels: []string{"infra,login", " infra , " + long + ",", "甲，乙、丙"}, Subtasks: []board.NewSubtask{{Title: "Step", Labels: []string{"a، b"}}},
	})
	same(t, w.get(key).Labels, "infra", "login", long, "甲", "乙", "丙")
	step := w.get(key).Subtasks[0].Key
	same(t, w.get(step).Labels, "a", "b")
	same(t, w.update(w.bot, board.TaskChange{Task: step, AddLabels: []string{"c,d"}, RemoveLabels: []string{"A, b"}}).Labels, "c", "d")

	try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, AddLabels: []string{"a," + long + "x"}})).refused(t, board.TooLarge, "label")
	try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, AddLabels: []string{strings.Repeat("a,", 51)}})).refused(t, board.TooLarge, "51 labels")
	try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, AddLabels: []string{"a,\x00"}})).refused(t, board.Invalid, "NUL")
	refused(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "infra", Name: "infra, old"}), board.Invalid, "comma")
}

func TestAStoredLabelKeepsItsComma(t *testing.T) {
	const name = "Smith, Jo"
	w := newWorld(t)
	w.create(board.NewTask{Labels: []string{"old"}})
	try(w.file().Exec(`UPDATE labels SET name = 'Smith, Jo', name_key = 'smith, jo'`)).must(t)
	same(t, w.list(w.ana, board.TaskFilter{Project: "WEB", Label: name}), "WEB-1")
	same(t, try(w.Duplicate(ctx, w.ana, "WEB-1")).must(t).Labels, name)

	key := w.create(board.NewTask{Title: "New", Labels: []string{name, "a,b"}})
	same(t, w.get(key).Labels, name, "a", "b")
	same(t, w.update(w.bot, board.TaskChange{Task: key, RemoveLabels: []string{name}}).Labels, "a", "b")
	same(t, w.update(w.bot, board.TaskChange{Task: key, AddLabels: []string{"smith, jo"}}).Labels, name, "a", "b")

	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "a", Name: name, Merge: true}))
	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: name, Name: "SMITH, Jo"}))
	same(t, w.get(key).Labels, "SMITH, Jo", "b")

	w.imports(foreign(board.PortableTask{ID: "new", Labels: []string{name}}), board.Import{})
	same(t, w.get("WEB-4").Labels, "SMITH, Jo")
}

func TestAnImportMakesNoLabelWithAComma(t *testing.T) {
	w := newWorld(t)
	report := w.imports(foreign(
		board.PortableTask{ID: "a", Labels: []string{"甲、乙", "x, y", "y"}}, board.PortableTask{ID: "b", Labels: []string{"x, y"}},
	), board.Import{Project: "IMP"})
	same(t, w.get("IMP-1").Labels, "甲", "乙", "x", "y")
	same(t, w.get("IMP-2").Labels, "x", "y")
	equal(t, len(report.Warnings), 2)
	contains(t, report.Warnings[1], "x, y", "2 labels")
}
