package board_test

import (
	"testing"

	"docket/board"
	"docket/board/form"
)

func TestAnEditThatThePageWasHidingIsRefused(t *testing.T) {
	w := newWorld(t)
	id := w.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Clean?", ExactAction: "rm -r /data/tmp\r\n", Editable: true})
	w.answer(w.ana, board.NewAnswer{Question: id, ExactAction: new("rm -r /data/"), EditHidden: true}).refused(t, board.Conflict, "edit")
	got := w.answer(w.ana, board.NewAnswer{Question: id, ExactAction: new("rm -r /data/tmp\n"), EditHidden: true}).must(t)
	equal(t, got.Answer.ExactAction, "rm -r /data/tmp\r\n")
}

func TestWhatWasTypedReachesTheAssistantWithADecline(t *testing.T) {
	w := newWorld(t)
	action := board.NewQuestion{Kind: board.Approval, Prompt: "Scale?", ExactAction: `{"n": 30}`, Editable: true}
	asked := board.NewQuestion{Kind: board.Form, Prompt: "Details?", Fields: []form.Field{
		{Name: "count", Type: form.IntegerField, Required: true}, {Name: "zone", Default: form.TextValue("eu")}, {Name: "why"},
	}}
	for _, c := range []struct {
		asked board.NewQuestion
		typed board.NewAnswer
		note  string
	}{
		{action, board.NewAnswer{Note: "Too many", ExactAction: new(`{"n": 3`)}, "Too many\n\nEdited before declining (not approved):\n{\"n\": 3"},
		{action, board.NewAnswer{ExactAction: new(`{"n": 3}`)}, "Edited before declining (not approved):\n{\"n\": 3}"},
		{action, board.NewAnswer{Note: "No", ExactAction: new(action.ExactAction)}, "No"},
		{board.NewQuestion{Kind: board.Text, Prompt: "Name?"}, board.NewAnswer{Value: "Ask Ben"}, "Entered before declining:\nAsk Ben"},
		{asked, board.NewAnswer{Values: map[string]form.Value{
			"count": form.TextValue("1.5"), "zone": form.TextValue("eu"), "why": form.TextValue(""),
		}}, "Entered before declining:\ncount: 1.5"},
	} {
		c.typed.Question, c.typed.Decline = w.ask(c.asked), true
		w.answer(w.ana, c.typed).must(t)
		got := try(w.Wait(ctx, w.bot, board.Wait{Question: c.typed.Question})).must(t).Question.Answer
		equal(t, got.Note, c.note)
		equal(t, got.Value+got.ExactAction, "") // so that no program takes it for an answer
	}
}

func TestANumberIsKeptExactlyOrRefused(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		typ         form.FieldType
		typed, kept string
	}{
		{form.NumberField, "0.10", "0.1"},
		{form.NumberField, "-1.5e3", "-1500"},
		{form.NumberField, "9007199254740991", "9007199254740991"},
		{form.NumberField, "12345678901234567890", ""},
		{form.NumberField, "9007199254740993", ""},
		{form.NumberField, "0.12345678901234567890", ""},
		{form.NumberField, "1e-400", ""},
		{form.NumberField, "1e-999999999", ""},
		{form.IntegerField, "12.0", "12"},
		{form.IntegerField, "1.00000000000000001", ""},
	} {
		id := w.ask(board.NewQuestion{Kind: board.Form, Prompt: c.typed, Fields: []form.Field{{Name: "n", Type: c.typ}}})
		got := w.answer(w.ana, board.NewAnswer{Question: id, Values: map[string]form.Value{"n": form.TextValue(c.typed)}})
		if c.kept != "" {
			equal(t, string(got.must(t).Answer.Values["n"]), c.kept)
		} else if got.err == nil {
			t.Errorf("%s was taken as %s", c.typed, got.value.Answer.Values["n"])
		}
	}
}

func TestADateOfAFormNeedsAllOfItsYear(t *testing.T) {
	w := newWorld(t)
	id := w.ask(board.NewQuestion{Kind: board.Form, Prompt: "When?", Fields: []form.Field{{Name: "day", Type: form.DateField}}})
	w.answer(w.ana, board.NewAnswer{Question: id, Values: map[string]form.Value{"day": form.TextValue("0027-01-15")}}).refused(t, board.Invalid, "2026-12-31")
}
