package board_test

import (
	"testing"

	"docket/board"
	"docket/board/delegation"
)

func (w *world) delegate(a board.Actor, id string, m delegation.Message) (delegation.View, error) {
	return w.Delegate(ctx, a, delegation.Send{Project: "WEB", Task: id, Message: m}, delegation.Parts{})
}

func TestAMessageDuringAReviewAddsNoLinkAndReachesTheNextHolder(t *testing.T) {
	w := newWorld(t)
	a := w.submitter(false)
	v := try(w.delegate(a, "", saying("Translate"))).must(t)
	try(w.UpdateTask(ctx, w.ana, board.TaskChange{Task: v.Key, NeedsReview: new(true)})).must(t)
	w.finish(w.bot, board.Finish{ClaimID: w.claim(w.bot, v.Key), Status: board.Completed, Summary: "Done"})

	link := delegation.Message{ID: "link", Parts: []delegation.Part{{Kind: delegation.LinkPart, Link: "https://example.com/pull/1"}}}
	try(w.delegate(a, v.ID, link)).refused(t, board.Forbidden, "under review")
	try(w.delegate(a, v.ID, saying("Into Korean"))).must(t)

	w.answer(w.ana, board.NewAnswer{Question: w.get(v.Key).Asking.ID, Decline: true, Note: "Again"}).must(t)
	w.claim(w.rival, v.Key)
	messages := try(w.Messages(ctx, w.rival, v.Key)).must(t)
	same(t, pluck(messages, func(m board.Message) string { return m.Body }), "Into Korean")
}

func TestAnOutsideAgentsMessagesSurviveAnExportAndGiveItNoNewTasks(t *testing.T) {
	w := newWorld(t)
	a := w.submitter(false)
	v := try(w.delegate(a, "", saying("Translate"))).must(t)
	w.claim(w.bot, v.Key)
	try(w.delegate(a, v.ID, saying("Into Korean"))).must(t)
	w.comment(w.ana, board.NewComment{Task: v.Key, Body: "@partner Soon"}).must(t)
	file := exported(t, w.Board.Board, "WEB")

	other := openWorld(t, board.Options{})
	namesake := other.submitter(false)
	try(importExport(other.Board.Board, file, board.Import{Project: "WEB"})).must(t)
	same(t, try(other.Check(ctx)).must(t))
	same(t, pluck(other.get(v.Key).Comments, func(c board.Comment) string { return c.Receipts[0].To.Name }), "bot", "partner")
	same(t, other.list(namesake, board.TaskFilter{}))
}
