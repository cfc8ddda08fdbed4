package board_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/boardtest"
)

func showing(task string, files ...string) board.NewQuestion {
	n := approval(task)
	n.Attachments = files
	return n
}

func TestAQuestionShowsOnlyFilesOfItsOwnTask(t *testing.T) {
	w := newWorld(t)
	key, other := w.add(), w.add()
	plan, foreign := w.attached(key, "plan.md"), w.attached(other, "secret.md")
	w.attached(key, "chart.csv")
	w.attached(key, "unused.txt")
	removed := w.attached(key, "removed.txt")
	w.detach(w.ana, key, removed).must(t)

	id := w.ask(showing(key, "chart.csv", "https://example.com/mcp/attachments/"+plan, plan))
	same(t, fileNames(w.question(id).Attachments), "plan.md", "chart.csv")
	equal(t, w.ask(showing(key, plan, "chart.csv")), id)
	equal(t, w.ask(showing(key, plan)) == id, false)

	second := w.attach(w.bot, board.NewAttachment{Task: key, Name: "plan.md", Content: strings.NewReader("Another")}).must(t).ID
	scoped := w.scoped(key)
	w.unchanged(func() {
		for _, ref := range []string{foreign, "secret.md", removed, ""} {
			try(w.Ask(ctx, scoped, showing(key, ref))).refused(t, board.NotFound, key+" has no attachment")
		}
		try(w.Ask(ctx, w.bot, showing(key, "plan.md"))).refused(t, board.Invalid, plan, second)
		try(w.Ask(ctx, w.bot, showing("", plan))).refused(t, board.Invalid, "its task's files")
		try(w.Ask(ctx, w.bot, showing(key, make([]string, 21)...))).refused(t, board.TooLarge)
	})
}

func TestAFileStaysWhileItsQuestionIsOpenAndOnlyAnAdminRemovesAnApprovedOne(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	approved, chosen := w.attached(key, "plan.md"), w.attached(key, "logo.txt")
	n := choice(key)
	n.Attachments = []string{chosen}
	first, second := w.ask(showing(key, approved)), w.ask(n)
	w.detach(w.ana, key, approved).refused(t, board.Conflict, first)
	w.detach(w.ana, key, chosen).refused(t, board.Conflict, second)

	w.approve(first)
	w.answer(w.ana, board.NewAnswer{Question: second, Value: n.Options[0]}).must(t)
	w.detach(w.ben, key, chosen).must(t)
	w.detach(w.ben, key, approved).refused(t, board.Forbidden)
	w.detach(w.ana, key, approved).must(t)
	equal(t, w.question(first).Attachments[0].Removed, true)
}

func TestAQuestionsFilesSurviveExportAndImport(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	w.attached(key, "unused.txt")
	id := w.ask(showing(key, w.attached(key, "plan.md")))
	there := &world{Board: boardtest.New(t, board.Options{}), t: t}
	try(importExport(there.Board.Board, exported(t, w.Board.Board, "WEB"), board.Import{Project: "WEB"})).must(t)
	same(t, fileNames(try(there.Question(ctx, board.Operator(), id)).must(t).Attachments), "plan.md")
}

func TestATasksTokenLearnsNoParentOrOtherAskerFromTheInbox(t *testing.T) {
	w := newWorld(t)
	parent := w.create(board.NewTask{Title: "Secret plan"})
	key := w.under(parent)
	id := w.ask(approval(key))
	try(w.Ask(ctx, w.rival, approval(parent))).must(t)
	scoped := w.scoped(key)
	equal(t, try(w.InboxItem(ctx, w.ana, id)).must(t).ParentTitle, "Secret plan")
	same(t, try(w.InboxAssistants(ctx, w.ana)).must(t), "bot", "rival")
	item := try(w.InboxItem(ctx, scoped, id)).must(t)
	equal(t, item.Parent+item.ParentTitle, "")
	same(t, try(w.InboxAssistants(ctx, scoped)).must(t), "bot")
	equal(t, try(w.FilteredInbox(ctx, scoped, board.ForAnyone, board.InboxFilter{Assistant: "rival"}, board.Paging{})).must(t).Count, 0)
}
