package toolcall

import (
	"strings"
	"testing"
	"unicode/utf8"

	"docket/board"
	"docket/board/form"
)

func TestWhatAFieldCannotHoldIsShownWholeAndStillAnswered(t *testing.T) {
	long := strings.Repeat("길", 1500)
	qs, err := ReadQuestions(Call{Input: []byte(`{"questions":[{"question":"Keep\nthis?","options":[
		{"label":"` + long + `a"},{"label":"` + long + `b"},{"label":"","preview":"` + "```\\n# Approved" + `"}]},{"question":"Why?"}]}`)})
	if err != nil {
		t.Fatal(err)
	}
	w := qs.Wording()
	for _, whole := range []string{"Keep\nthis?", long + "a", long + "b", "````\n```\n# Approved\n````"} {
		if !strings.Contains(w.Details, whole) {
			t.Errorf("the details lack %.40q", whole)
		}
	}
	if len(w.Fields) != 3 || w.Fields[2].Label != "Why?" || w.Fields[2].Type != form.TextField {
		t.Fatalf("got %+v", w.Fields)
	}
	second := w.Fields[0].Options[1]
	if utf8.RuneCountInString(second) > maxLine || w.Fields[0].Options[2] != "3." {
		t.Errorf("the options are %q", w.Fields[0].Options)
	}
	got := qs.Answered(board.Answer{Values: map[string]form.Value{w.Fields[0].Name: form.TextValue(second)}})
	if !strings.Contains(string(got), `"answers":{"Keep\nthis?":"`+long+`b"}`) {
		t.Errorf("got %.200s", got)
	}
	if got := qs.Answered(board.Answer{Note: "Neither"}); !strings.Contains(string(got), `Neither"}},"answers":{}`) {
		t.Errorf("a note alone gave %.200s", got)
	}
}
