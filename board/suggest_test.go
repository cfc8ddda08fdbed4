package board_test

import (
	"strings"
	"testing"
	"time"

	"docket/board"
)

func TestSuggestionsPutKeysThenTitlesFirstAndKeepToWhatTheReaderSees(t *testing.T) {
	w := newWorld(t)
	for _, n := range []board.NewTask{
		{Title: "Login"}, {Title: "Fix the login page"}, {Title: "Old login"}, {Title: "Audit", Description: "Mind the login"}, {Title: "회의록 정리"},
	} {
		w.create(n)
		w.Clock.Advance(time.Second)
	}
	w.end("WEB-3", board.Completed)
	for range 7 {
		w.add()
	}
	w.Project(board.NewProject{Key: "HUSH", Private: true})
	w.create(board.NewTask{Project: "HUSH", Title: "Secret login"})
	suggested := func(a board.Actor, project, typed string) string {
		return strings.Join(keys(try(w.SuggestTasks(ctx, a, project, typed)).must(t)), " ")
	}
	for typed, want := range map[string]string{
		"web-1": "WEB-1 WEB-10 WEB-11 WEB-12", " WEB 12 ": "WEB-12", "1": "WEB-1", "#2": "WEB-2",
		"web-":  "WEB-12 WEB-11 WEB-10 WEB-9 WEB-8 WEB-7 WEB-6 WEB-5 WEB-4 WEB-3",
		"login": "WEB-1 WEB-2 WEB-3 WEB-4", "pag LOG": "WEB-2", "회의": "WEB-5",
		"hush-1": "", "hush-": "", "secret": "", "web-999999999999999": "", `"*-`: "",
	} {
		if got := suggested(w.ben, "", typed); got != want {
			t.Errorf("%q suggests %q, want %q", typed, got, want)
		}
	}
	equal(t, suggested(w.ana, "", "1"), "WEB-1 HUSH-1")
	equal(t, suggested(w.ana, "HUSH", "login"), "HUSH-1")
	equal(t, suggested(w.ana, "HUSH", ""), "HUSH-1")
	try(w.SuggestTasks(ctx, w.ben, "HUSH", "1")).refused(t, board.NotFound)
	try(w.SuggestTasks(ctx, w.scoped("WEB-1"), "", "2")).refused(t, board.Forbidden)
	try(w.SuggestTasks(ctx, w.ben, "", strings.Repeat("x", 201))).refused(t, board.TooLarge)
}
