package board_test

import (
	"testing"

	"docket/board"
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
	form := board.NewQuestion{Kind: board.Form, Prompt: "Details?", Fields: []board.Field{
		{Name: "count", Type: board.IntegerField, Required: true}, {Name: "zone", Default: board.TextValue("eu")}, {Name: "why"},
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
		{form, board.NewAnswer{Values: map[string]board.Value{
			"count": board.TextValue("1.5"), "zone": board.TextValue("eu"), "why": board.TextValue(""),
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
		typ         board.FieldType
		typed, kept string
	}{
		{board.NumberField, "0.10", "0.1"},
		{board.NumberField, "-1.5e3", "-1500"},
		{board.NumberField, "9007199254740991", "9007199254740991"},
		{board.NumberField, "12345678901234567890", ""},
		{board.NumberField, "9007199254740993", ""},
		{board.NumberField, "0.12345678901234567890", ""},
		{board.NumberField, "1e-400", ""},
		{board.NumberField, "1e-999999999", ""},
		{board.IntegerField, "12.0", "12"},
		{board.IntegerField, "1.00000000000000001", ""},
	} {
		id := w.ask(board.NewQuestion{Kind: board.Form, Prompt: c.typed, Fields: []board.Field{{Name: "n", Type: c.typ}}})
		got := w.answer(w.ana, board.NewAnswer{Question: id, Values: map[string]board.Value{"n": board.TextValue(c.typed)}})
		if c.kept != "" {
			equal(t, string(got.must(t).Answer.Values["n"]), c.kept)
		} else if got.err == nil {
			t.Errorf("%s was taken as %s", c.typed, got.value.Answer.Values["n"])
		}
	}
}

func TestADateOfAFormNeedsAllOfItsYear(t *testing.T) {
	w := newWorld(t)
	id := w.ask(board.NewQuestion{Kind: board.Form, Prompt: "When?", Fields: []board.Field{{Name: "day", Type: board.DateField}}})
	w.answer(w.ana, board.NewAnswer{Question: id, Values: map[string]board.Value{"day": board.TextValue("0027-01-15")}}).refused(t, board.Invalid, "2026-12-31")
}
