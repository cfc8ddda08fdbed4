package board_test

import (
	"testing"

	"docket/board"
	"docket/board/form"
)

func (w *world) form(fields ...form.Field) string {
	w.t.Helper()
	return w.ask(board.NewQuestion{Kind: board.Form, Prompt: "Fill this in", Fields: fields})
}

func TestAFormsAnswersKeepTheirTypes(t *testing.T) {
	w := newWorld(t)
	options := []string{"Red", "Blue"}
	for _, c := range []struct {
		field           form.Field
		bad, good, want form.Value
	}{
		{form.Field{Type: form.TextField}, `["a","b"]`, `12`, `"12"`},
		{form.Field{Type: form.NumberField}, `"NaN"`, `" 1.5"`, `1.5`},
		{form.Field{Type: form.IntegerField}, `1.5`, `"0"`, `0`},
		{form.Field{Type: form.IntegerField}, `9007199254740993`, `-7`, `-7`},
		{form.Field{Type: form.BooleanField, Required: true}, `"maybe"`, `"No"`, `false`},
		{form.Field{Type: form.DateField}, `"2027-02-30"`, `"2027-02-28"`, `"2027-02-28"`},
		{form.Field{Type: form.EmailField}, `"Ana <a@example.com>"`, `"a@example.com"`, `"a@example.com"`},
		{form.Field{Type: form.URLField}, `"example.com"`, `"https://example.com"`, `"https://example.com"`},
		{form.Field{Options: options}, `"Green"`, `"red"`, `"Red"`},
		{form.Field{Type: form.MultiChoiceField, Options: options}, `["Red","Green"]`, `"blue"`, `["Blue"]`},
		{form.Field{Type: form.MultiChoiceField, Options: options}, `"[1]"`, `"[\"Blue\",\"red\",\"Red\"]"`, `["Blue","Red"]`},
	} {
		c.field.Name = "x"
		id := w.form(c.field)
		w.answer(w.ben, board.NewAnswer{Question: id, Values: map[string]form.Value{"x": c.bad}}).refused(t, board.Invalid, "x:")
		w.answer(w.ben, board.NewAnswer{Question: id, Values: map[string]form.Value{"x": c.good}}).must(t)
		equal(t, w.question(id).Answer.Values["x"], c.want)
	}
}

func TestAFormNamesEveryProblemAndFillsInDefaults(t *testing.T) {
	w := newWorld(t)
	id := w.form(form.Field{Name: "name", Required: true}, form.Field{Name: "size", Type: form.IntegerField, Default: "3"}, form.Field{Name: "note"})
	fill := func(values map[string]form.Value) reply[board.Question] {
		return w.answer(w.ben, board.NewAnswer{Question: id, Values: values})
	}
	equal(t, board.ErrorOf(fill(map[string]form.Value{"size": `"big"`}).err).Fields,
		map[string]string{"name": "This is required.", "size": "Give a whole number of up to 15 digits."})
	fill(map[string]form.Value{"name": `"A"`, "colour": `"Red"`}).refused(t, board.Invalid, "name, size, note")
	q := fill(map[string]form.Value{"name": `"A"`}).must(t)
	equal(t, w.get(q.Task).Outcome.Result, `{"name":"A","size":3}`)
}
