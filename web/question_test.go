package web_test

import (
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/form"
)

func TestApprovingInTheInboxGivesAReceiptAndFocusesTheWayToTheNextQuestion(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Ship"})
	m.add(board.NewTask{Title: "Announce", BlockedBy: []string{key}})
	first := m.ask(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: "Deploy?", ExactAction: "make deploy"})
	second := m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Which day?"})
	m.Clock.Advance(5 * time.Minute)

	inbox := m.tab.get("/inbox").shows("For me 2", "claude (Ana’s)", "asked 5 min ago", "make deploy", "WEB-2")
	inbox = inbox.press("Approve", typing("note", "Go")).follow().shows("Deploy?", "For me 1", "not collected yet").lacks("Decline")
	if !inbox.one(attr("data-next", second)).has("autofocus") || inbox.one(attr("id", "inbox-count")).text() != "1" {
		t.Error("the link to the next question has no focus, or the count is wrong")
	}
	if said := inbox.one(attr("class", "standing clipped")).text(); !strings.HasPrefix(said, "Approved") {
		t.Errorf("the bar says %q", said)
	}
	inbox.click("Next question").shows("Your answer")
	if q := m.question(first); q.State != board.Accepted || q.Answer.Note != "Go" {
		t.Errorf("got %+v", q)
	}
	must(m.Wait(t.Context(), m.claude.Actor, board.Wait{Question: first}))
	for _, path := range []string{"/inbox?open=" + first, "/p/WEB", "/t/" + key, "/q/" + first} {
		m.tab.get(path).shows("Answer collected just now").lacks("not collected")
	}
}

func TestAnUntouchedExactActionIsNotAnEdit(t *testing.T) {
	m := newTeam(t)
	for _, action := range []string{"a\nb", "\na", "\n\na\n\n", "\r\na\r\nb\r\n", "a\rb\r\r\nc\n", " \ta ", "&amp; </textarea>\u202e\u0085"} {
		id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Run?", ExactAction: action, Editable: true})
		// By way of a refusal, so that the text makes the journey twice.
		m.tab.get("/q/"+id).press("Decline", nil).lacks("Discard my edit").press("Approve", nil).follow().lacks("with edits")
		if a := m.question(id).Answer; a.Edited || a.ExactAction != action {
			t.Errorf("%q was approved as %q, edited: %t", action, a.ExactAction, a.Edited)
		}
	}
}

func TestAnEditedActionIsApprovedAndShownAsEdited(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Run?", ExactAction: "deploy\u202e production", Editable: true})
	p := m.tab.get("/q/"+id).shows("deployU+202E production", "invisible")
	p.press("Approve", typing("editing", "on", "exact_action", "deploy\nstaging")).follow().shows("Approved with edits", "deploy\nstaging")
	if a := m.question(id).Answer; !a.Edited || a.ExactAction != "deploy\nstaging" {
		t.Errorf("got %+v", a)
	}
}

func TestALongActionIsDecidedOnlyWhereItIsShownWhole(t *testing.T) {
	m := newTeam(t)
	action := strings.Repeat("echo hello\n", 5000) + "rm -r data"
	m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Run?", ExactAction: action})
	m.tab.get("/inbox").lacks("echo hello", "Approve").click("Read it in full").shows(action, "Approve").lacks("Edit the action")
}

func TestAReviewIsSentBackWithANoteOrCompletesTheTask(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Guide", NeedsReview: true, Checklist: []string{"Cover the API"}})
	submit := func() page {
		must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{Task: key, Status: board.Completed, Summary: "Drafted", Result: "The draft"}))
		return m.tab.get("/inbox").shows("Drafted", "The draft", "Cover the API")
	}
	submit().press("Decline", typing("note", "Too short")).follow().shows("Declined", "Too short")
	submit().press("Approve", typing("editing", "on", "exact_action", "The guide")).follow()
	if o := m.task(key).Outcome; o == nil || o.Status != board.Completed || o.Result != "The guide" {
		t.Errorf("got %+v", o)
	}
}

func TestChoicesAndTextsAreAnsweredOnTheirTask(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Translate"})
	for want, n := range map[string]board.NewQuestion{
		"해요체":        {Kind: board.Choice, Options: []string{"합니다체", "해요체"}},
		"two\nlines": {Kind: board.Text},
	} {
		n.Task, n.Prompt = key, "Which?"
		id := m.ask(n)
		m.tab.get("/t/"+key).press("Answer", typing("value", want)).follow().shows("Ana answered", want).lacks("Decline")
		if got := m.question(id).Answer.Value; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFormHasTypedInputsAndErrorsBesideItsFields(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Form, Prompt: "Details?", Fields: []form.Field{
		{Name: "note", Required: true},
		{Name: "seats", Type: form.IntegerField},
		{Name: "day", Type: form.DateField},
		{Name: "mail", Type: form.EmailField},
		{Name: "site", Type: form.URLField},
		{Name: "price", Type: form.NumberField, Default: "1.5"},
		{Name: "stream", Type: form.BooleanField, Default: "false"},
		{Name: "size", Options: []string{"S", "L"}},
		{Name: "tongues", Type: form.MultiChoiceField, Options: []string{"en", "ko"}},
		{Name: "extras", Type: form.MultiChoiceField, Options: []string{"tea"}, Default: `["tea"]`},
	}})
	p := m.tab.get("/q/" + id).keeps(typing("field-5", "1.5", "field-6", "false", "field-9", "tea"))
	for i, want := range []string{"", "number", "date", "email", "url", "number", "radio", "radio", "checkbox"} {
		if got := p.one(attr("name", "field-"+strconv.Itoa(i))).get("type"); got != want {
			t.Errorf("field %d is of type %q, want %q", i, got, want)
		}
	}

	typed := typing("field-1", "2.5", "field-2", "2027-03-04", "field-7", "L", "field-8", "en", "field-8", "ko", "note", "Mine")
	typed["field-9"] = nil
	p = p.press("Answer", typed).is(http.StatusBadRequest).keeps(typed)
	for name, want := range map[string]string{"field-0": "required", "field-1": "whole number"} {
		if problem := p.one(attr("id", p.one(attr("name", name)).get("aria-describedby"))); problem.Data != "p" || !strings.Contains(problem.text(), want) {
			t.Errorf("%s has no %q beside it", name, want)
		}
	}

	p.press("Answer", typing("field-0", "Hall", "field-1", "40")).follow().shows("Answered", "en, ko")
	want := map[string]form.Value{
		"note": `"Hall"`, "seats": "40", "day": `"2027-03-04"`, "price": "1.5", "stream": "false", "size": `"L"`, "tongues": `["en","ko"]`,
	}
	if a := m.question(id).Answer; !maps.Equal(a.Values, want) || a.Note != "Mine" {
		t.Errorf("got %+v, want %v", a, want)
	}
}

func TestAQuestionThatEndedMeanwhileSaysHowAndLosesNothingTyped(t *testing.T) {
	m := newTeam(t)
	ben := m.as(m.Person("Ben", board.Member))
	for says, end := range map[string]func(id string){
		"Ben has already accepted": func(string) { ben.get("/inbox").shows("For anyone 1").press("Approve", nil).follow() },
		"has expired":              func(string) { m.Clock.Advance(2 * time.Hour) },
		"was withdrawn":            func(id string) { must(m.WithdrawQuestion(t.Context(), m.claude.Actor, id, "")) },
	} {
		id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?", ExpiresIn: time.Hour})
		stale := m.tab.get("/inbox")
		end(id)
		stale.press("Decline", typing("note", "My reasons")).is(http.StatusConflict).shows(says, "My reasons").lacks("Decline")
		if state := m.question(id).State; state == board.Declined {
			t.Errorf("%s: the late answer won", says)
		}
	}
}

func TestAQuestionForSomebodyElseHasNoControls(t *testing.T) {
	m := newTeam(t)
	m.Person("Ben", board.Member)
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?", To: []string{"Ben"}})
	m.tab.get("/inbox").shows("Nothing needs you").lacks("Deploy?")
	m.tab.get("/q/" + id).shows("Waiting for Ben").lacks("Decline")
	m.tab.post("/q/"+id, typing("decision", "accept")).is(http.StatusForbidden).shows("for somebody else")
}

func TestALongInboxIsPaged(t *testing.T) {
	m := newTeam(t)
	for i := range 51 {
		m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Number " + strconv.Itoa(i+1) + "?"})
	}
	m.tab.get("/inbox").shows("For me 51", "Number 50?").lacks("Number 51?").click("Show more").click("Number 51?").lacks("Number 50?")
}
