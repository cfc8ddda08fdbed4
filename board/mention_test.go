package board_test

import (
	"slices"
	"strings"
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

func TestANameInCodeOrInAnAddressTellsNobody(t *testing.T) {
	w := newListeners(t)
	const text = "`@Ben` @Ben/widgets [a](https://example.com/?by=@Ben) `@bot`\n```\n@Ben\n```"
	c := w.comment(w.ana, board.NewComment{Task: w.create(board.NewTask{Title: "Quiet", Description: text}), Body: text}).must(t)
	same(t, c.Mentions)
	equal(t, len(c.Receipts), 0)
	w.told()
	equal(t, len(try(w.Mentions(ctx, w.ben, board.Paging{})).must(t).Items), 0)
}

func TestAMentionIsFoundInTurkishLetterCaseAndBesideAPastedLog(t *testing.T) {
	w := newListeners(t)
	ok(t, w.Accounts.ChangeName(ctx, w.ben, "Işık Kaya"))
	key := w.add()
	for _, text := range []string{"@ışık", "@IŞIK KAYA", "@Işık, see:\n" + strings.Repeat("[12:00:01] [INFO] user_id=5\n", 300)} {
		equal(t, len(w.comment(w.ana, board.NewComment{Task: key, Body: text}).must(t).Mentions), 1)
	}
	equal(t, len(try(w.Mentions(ctx, w.ben, board.Paging{})).must(t).Items), 3)
}

func TestADescriptionTellsEachPersonThatItMentionsOnce(t *testing.T) {
	w := newListeners(t)
	inbox := func() []string {
		return pluck(try(w.Mentions(ctx, w.ben, board.Paging{})).must(t).Items, func(m board.Mention) string { return m.By.Name + ": " + m.Body })
	}
	task := try(w.CreateTask(ctx, w.ana, board.NewTask{Title: "Plan", Description: "@Ben, @ben, @Ana, @bot"})).must(t)
	w.told("ben mentioned")
	same(t, inbox(), "Ana: @Ben, @ben, @Ana, @bot")
	same(t, slices.Sorted(slices.Values(task.Mentions)), "Ana", "Ben", "ben", "bot")
	equal(t, len(try(w.Task(ctx, w.bot, task.Key)).must(t).Messages), 0)

	edit := func(text string) {
		task = w.update(w.bot, board.TaskChange{Task: task.Key, Version: task.Version, Description: text})
	}
	edit("@Ben and @Cy")
	w.told("cy mentioned")
	same(t, inbox(), "Ana: @Ben and @Cy")
	edit("Nobody")
	same(t, inbox())
	edit("@Ben again")
	w.told()
	same(t, inbox(), "Ana: @Ben again")

	w.Clock.Advance(7 * 24 * time.Hour)
	edit("@Ben still")
	w.told()
	same(t, inbox())
	edit("Nobody")
	edit("@Ben anew")
	w.told("ben mentioned")
	same(t, inbox(), "bot: @Ben anew")

	copied := try(w.Duplicate(ctx, w.ana, task.Key)).must(t)
	w.update(w.ana, board.TaskChange{Task: copied.Key, Version: copied.Version, Description: "@Ben, in a copy"})
	w.told()
	ok(t, w.DeleteTask(ctx, w.ana, task.Key))
	same(t, inbox())
}

func TestANewTaskTellsItsAssigneeOnlyOnceAndItsStepsTellTheirPeople(t *testing.T) {
	w := newListeners(t)
	w.create(board.NewTask{Title: "Plan", Description: "@Ben", Assignee: "Ben", Subtasks: []board.NewSubtask{{Title: "Step", Description: "@Cy"}}})
	w.told("ben assigned", "cy mentioned")
}

func TestMentionsInCommentsAndDescriptionsAreOneListInOrderOfTime(t *testing.T) {
	w := newWorld(t)
	for _, n := range []string{"1", "2"} {
		key := w.create(board.NewTask{Title: "Plan", Description: "@Ben d" + n})
		w.Clock.Advance(time.Minute)
		w.comment(w.ana, board.NewComment{Task: key, Body: "@Ben c" + n}).must(t)
		w.Clock.Advance(time.Minute)
	}
	first := try(w.Mentions(ctx, w.ben, board.Paging{Limit: 3})).must(t)
	second := try(w.Mentions(ctx, w.ben, board.Paging{Cursor: first.Next})).must(t)
	same(t, pluck(slices.Concat(first.Items, second.Items), func(m board.Mention) string { return m.Body }), "@Ben c2", "@Ben d2", "@Ben c1", "@Ben d1")
}
