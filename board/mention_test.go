package board_test

import (
	"slices"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func TestAMentionNamesOnePersonOfTheProject(t *testing.T) {
	w := newWorld(t)
	for email, name := range map[string]string{"lima@example.com": "Cat Lima", "soto@example.com": "Cat Soto", "dan@example.com": "Dan Wu", "kim@example.com": "김민준"} {
		ok(t, w.Accounts.AddPerson(ctx, w.ana, account.NewPerson{Email: email, Name: name, Role: board.Member, Password: password}))
	}
	key := w.add()
	for body, want := range map[string][]string{
		"@ben, see this":                   {"ben"},
		"(@Cat Lima) and @Dan.":            {"Cat Lima", "Dan"},
		"@soto@example.com or @rival":      {"rival", "soto@example.com"},
		"@김민준님 확인 부탁드려요":                   {"김민준"},
		"@Cat @Benjamin @ben-x me@Ben @ @": nil,
	} {
		same(t, slices.Sorted(slices.Values(w.comment(w.bot, board.NewComment{Task: key, Body: body}).must(t).Mentions)), want...)
	}
}

func TestAMentionReachesOnlySomebodyWhoSeesTheTask(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	key := w.create(board.NewTask{Project: "SEC", Title: "Secret"})
	mentions := func() []string {
		return pluck(try(w.Mentions(ctx, w.ben, board.Paging{})).must(t).Items, func(m board.Mention) string { return m.TaskTitle + ": " + m.Body })
	}
	same(t, w.comment(w.ana, board.NewComment{Task: key, Body: "@Ben is out"}).must(t).Mentions)
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "SEC", "ben@example.com", account.PlainMembership))
	w.comment(w.ana, board.NewComment{Task: key, Body: "@Ben is in"}).must(t)
	w.comment(w.ben, board.NewComment{Task: key, Body: "@Ben is me"}).must(t)
	same(t, mentions(), "Secret: @Ben is in")
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "SEC", "ben@example.com", account.NoMembership))
	same(t, mentions())

	w.comment(w.ana, board.NewComment{Task: w.add(), Body: "@Ben"}).must(t)
	same(t, mentions(), "A task: @Ben")
	w.Clock.Advance(7 * 24 * time.Hour)
	same(t, mentions())
}
