package board_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/form"
	"docket/board/reference"
)

// matches gives what a search finds, as "WEB-1 comment: a [marked] line".
func (w *world) matches(query string) []string {
	w.t.Helper()
	return pluck(try(w.ListTasks(ctx, w.ana, board.TaskFilter{Query: query})).must(w.t).Items, func(c board.Card) string {
		if c.Match == nil {
			return c.Key
		}
		line := ""
		for _, p := range c.Match.Line {
			line += map[bool]string{true: "[" + p.Text + "]", false: p.Text}[p.Matches]
		}
		return c.Key + " " + string(c.Match.In) + ": " + line
	})
}

func TestSearchFindsEachTextAndShowsItsLine(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{Title: "Plan the launch", Description: "First line\nBook the venue", Checklist: []string{"Order tulips"}})
	w.update(w.bot, board.TaskChange{Task: key, AddChecklist: []string{"Hire a 사진작가를 today"}})
	w.comment(w.ben, board.NewComment{Task: key, Body: "Mind the budget"}).must(t)
	w.answer(w.ana, board.NewAnswer{Question: w.ask(choice(key)), Value: "Blue", Note: "Like the ocean"}).must(t)
	w.answer(w.ana, board.NewAnswer{
		Question: w.ask(board.NewQuestion{Task: key, Kind: board.Form, Prompt: "Where to?", Details: "By ferry", Fields: []form.Field{{Name: "city"}}}),
		Values:   map[string]form.Value{"city": form.TextValue("Lisbon")},
	}).must(t)
	w.finish(w.bot, board.Finish{Task: key, Status: board.Failed, Summary: "The caterer vanished"})
	w.reopen(key)
	w.finish(w.ana, board.Finish{Task: key, Status: board.Completed, Summary: "All set", Result: "Intro\n\nForty guests came\nEnd"})

	other := openWorld(t, board.Options{})
	other.importsFile(exported(t, w.Board.Board, "WEB"), board.Import{Project: "WEB"})
	for query, want := range map[string]string{
		"launch":       "title: Plan the [launch]",
		"launch venue": "description: Book the [venue]",
		"tulip":        "checklist: Order [tulips]",
		"작가":           "checklist: Hire a 사진[작가]를 today",
		"budget":       "comment: Mind the [budget]",
		"ferry":        "question: By [ferry]",
		"ocean":        "answer: Like the [ocean]",
		"lisbon":       "answer: [Lisbon]",
		"caterer":      "summary: The [caterer] vanished",
		"guests forty": "result: [Forty] [guests] came",
	} {
		same(t, w.matches(query), key+" "+want)
		same(t, other.matches(query), key+" "+want)
	}
	same(t, w.matches(key), key)
	w.sound()
	other.sound()

	outsider, scoped := w.Person("Omar", board.Member).Actor, w.scoped(w.add())
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	for _, query := range []string{"ferry", "caterer", "tulip"} {
		same(t, w.list(outsider, board.TaskFilter{Query: query}))
		same(t, w.list(scoped, board.TaskFilter{Query: query}))
	}
}

func TestWhatIsRemovedOrAPermissionPromptIsNotFound(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{Checklist: []string{"Order tulips"}})
	w.update(w.bot, board.TaskChange{Task: key, RemoveChecklist: []string{"Order tulips"}})
	w.finds("tulips")

	prompt := permission(key, "once")
	prompt.ExactAction = "curl plugh"
	id, ended := w.prompting(ctx, prompt)
	w.approve(id)
	ended().must(t)
	w.finds("plugh")

	w.approve(w.ask(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: "May I?"}))
	w.answer(w.ana, board.NewAnswer{Question: w.ask(choice(key)), Value: "Red", Note: "xyzzynote"}).must(t)
	w.finish(w.bot, board.Finish{Task: key, Status: board.Completed, Summary: "xyzzysummary", Result: strings.Repeat("xyzzyresult ", 80_000)})
	w.finds("xyzzyresult", key)
	ok(t, w.DeleteTask(ctx, w.ana, key))
	w.holdsNo("xyzzy")
}

func (w *world) mentionedIn(a board.Actor, key string) []string {
	w.t.Helper()
	return pluck(try(w.References.MentionedIn(ctx, a, key)).must(w.t).Tasks, func(t reference.Task) string { return t.Key })
}

func TestMentionedInFollowsEditsAndShowsOnlyWhatTheReaderSees(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	target := w.create(board.NewTask{Description: "This is WEB-1"})
	described := w.create(board.NewTask{Description: "After WEB-1 and WEB-3"})
	commented := w.create(board.NewTask{Description: "Only in code: `WEB-1`"})
	secret := w.create(board.NewTask{Project: "SEC", Description: "Because of WEB-1"})
	id := w.send(commented, "", "See WEB-1, and SEC-1")
	same(t, w.mentionedIn(w.ana, target), secret, commented, described)
	same(t, w.mentionedIn(w.ana, commented), described)
	same(t, w.mentionedIn(w.ben, target), commented, described)
	same(t, w.mentionedIn(w.scoped(target), target))
	same(t, w.mentionedIn(w.token(w.ana, account.NewToken{Assistant: "local", Scope: board.Scope{Project: "WEB"}}), target), commented, described)
	try(w.References.MentionedIn(ctx, w.ben, secret)).refused(t, board.NotFound)
	same(t, pluck(try(w.References.Find(ctx, w.ben, []string{"SEC-1", "UTF-8", "WEB-9", target})).must(t), func(t reference.Task) string { return t.Key }), target)

	other := openWorld(t, board.Options{})
	other.importsFile(exported(t, w.Board.Board, "WEB"), board.Import{Project: "WEB"})
	same(t, other.mentionedIn(other.ana, target), commented, described)

	w.editComment(w.ana, id, "See WEB-2")
	w.update(w.ana, board.TaskChange{Task: described, Clear: []board.Property{board.PropDescription}, Version: 1})
	ok(t, w.DeleteTask(ctx, w.ana, secret))
	same(t, w.mentionedIn(w.ana, target))
	same(t, w.mentionedIn(w.ana, described), commented)
	try(w.DeleteComment(ctx, w.ana, id)).must(t)
	same(t, w.mentionedIn(w.ana, described))
	w.sound()

	subtasks := make([]board.NewSubtask, reference.MaxListed+1)
	for i := range subtasks {
		subtasks[i] = board.NewSubtask{Title: "Step", Description: "For WEB-1"}
	}
	w.create(board.NewTask{Subtasks: subtasks})
	many := try(w.References.MentionedIn(ctx, w.ana, target)).must(t)
	equal(t, len(many.Tasks), reference.MaxListed)
	equal(t, many.More, true)
}
