package board_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/delegation"
	"docket/board/notify"
)

func (w *world) editComment(a board.Actor, id, body string) board.Comment {
	w.t.Helper()
	return try(w.EditComment(ctx, a, board.CommentChange{Comment: id, Body: body})).must(w.t)
}

func commentBodies(comments []board.Comment) []string {
	return pluck(comments, func(c board.Comment) string { return c.Body })
}

func TestAnAuthorEditsAndDeletesAndAnAdminOnlyDeletes(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	scoped, partner, viewer := w.scoped(w.add()), w.submitter(false), w.Person("Vi", board.Viewer).Actor
	own := w.comment(partner, board.NewComment{Task: w.submit(partner, board.NewTask{}), Body: "Mine"}).must(t).ID
	id := w.comment(w.ben, board.NewComment{Task: key, Body: "Frist"}).must(t).ID
	w.end(key, board.Completed)
	w.unchanged(func() {
		for _, a := range []board.Actor{w.ana, w.bot, w.rival, viewer, board.Operator()} {
			try(w.EditComment(ctx, a, board.CommentChange{Comment: id, Body: "Mine now"})).refused(t, board.Forbidden)
		}
		for _, a := range []board.Actor{w.bot, w.rival, viewer} {
			try(w.DeleteComment(ctx, a, id)).refused(t, board.Forbidden)
		}
		try(w.EditComment(ctx, scoped, board.CommentChange{Comment: id, Body: "Hidden"})).refused(t, board.NotFound)
		try(w.DeleteComment(ctx, scoped, id)).refused(t, board.NotFound)
		try(w.DeleteComment(ctx, partner, own)).refused(t, board.Forbidden, "submit-only")
		try(w.EditComment(ctx, w.ben, board.CommentChange{Comment: id, Body: " "})).refused(t, board.Invalid)
		try(w.EditComment(ctx, w.ben, board.CommentChange{Comment: id, Body: strings.Repeat("x", 256<<10+1)})).refused(t, board.TooLarge)
		equal(t, w.editComment(w.ben, id, "Frist").EditedAt.IsZero(), true)
	})
	equal(t, w.editComment(w.ben, id, "First").EditedAt.Equal(w.Clock.Now()), true)
	w.finds("first", key)

	equal(t, try(w.DeleteComment(ctx, w.ana, id)).must(t).Deleted, true)
	try(w.Comment(ctx, w.ana, id)).refused(t, board.NotFound)
	w.comment(w.ben, board.NewComment{Task: key, Body: "Next"}).must(t) // which SQLite gives the same row
	story := func(w *world) (lines []string) {
		for _, e := range try(w.History(ctx, w.ana, key, board.Paging{})).must(t).Items {
			if e.Comment != nil {
				equal(t, e.Comment.Deleted, e.Comment.ID == id)
				lines = append(lines, strings.TrimSpace(e.By.Name+" "+string(e.Kind)+" "+e.Before+e.After+e.Comment.Body))
			}
		}
		return lines
	}
	want := []string{"Ben commented Next", "Ana comment_deleted Ben", "Ben comment_edited", "Ben commented"}
	same(t, story(w), want...)
	w.sound()

	other := openWorld(t, board.Options{})
	other.importsFile(exported(t, w.Board.Board, "WEB"), board.Import{Project: "WEB"})
	same(t, story(other), want...)
}

func TestACommentsOldTextIsGoneFromEverywhere(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*world, string){
		"edited":  func(w *world, id string) { w.editComment(w.ana, id, "@Ben @bot harmless") },
		"deleted": func(w *world, id string) { try(w.DeleteComment(ctx, w.ana, id)).must(w.t) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			try(w.Notifications.AddChannel(ctx, w.ana, webhook("a"))).must(t)
			try(w.Notifications.AddChannel(ctx, w.ben, notify.NewChannel{Kind: notify.EmailChannel, Address: "ben@example.com"})).must(t)
			h := try(w.CreateWithHandle(ctx, w.bot, board.NewTask{Project: "WEB", Title: "Watched"})).must(t)
			key := h.Pending.Task.Key
			id := w.send(key, "", "@Ben @bot xyzzy XYZZY-1")
			w.end(key, board.Completed)
			equal(t, len(w.poll(h.ID).Reply.Task.Comments), 1)

			change(w, id)
			w.holdsNo("xyzzy")
			w.holdsNo("XYZZY")
			w.finds("xyzzy")
			w.sound()
			equal(t, len(w.poll(h.ID).Reply.Task.Comments), 0)

			w.Clock.Advance(time.Minute)
			var toBen []string
			for _, d := range w.take() {
				if d.Address == "ben@example.com" {
					toBen = pluck(d.Notices, func(n notify.Notice) string { return n.Text })
				}
			}
			equal(t, strings.Join(toBen, "|"), map[string]string{"edited": "@Ben @bot harmless"}[name])
		})
	}
}

func TestAnEditedMessageIsSeenOnlyWithItsNewText(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	id := w.send(key, "bot", "Deploy to prod")
	onItsWay := w.unseen(w.bot, key)
	w.editComment(w.ana, id, "Deploy to staging")
	w.collect(w.bot, onItsWay)
	same(t, w.receipts(id), "sent bot")

	onItsWay = w.unseen(w.bot, key)
	equal(t, onItsWay[0].Body, "Deploy to staging")
	w.collect(w.bot, onItsWay)
	same(t, w.receipts(id), "seen bot")

	woken := w.waiting(w.bot, board.Wait{Tasks: []string{w.add()}, ClaimID: claim})
	w.editComment(w.ana, id, "Deploy nowhere")
	equal(t, woken().must(t).Messages[0].Body, "Deploy nowhere")
	w.collect(w.bot, onItsWay)
	try(w.FinishTask(ctx, w.bot, board.Finish{ClaimID: claim, Status: board.Completed})).refused(t, board.Conflict, "message")

	onItsWay = w.unseen(w.bot, key)
	try(w.DeleteComment(ctx, w.ana, id)).must(t)
	kept := w.send(key, "bot", "Carry on")
	refused(t, w.CollectMessages(ctx, w.bot, collectable(append(onItsWay, w.unseen(w.bot, key)...))), board.NotFound)
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed})

	w.editComment(w.ana, kept, "Carry on!")
	same(t, w.receipts(kept), "seen bot")
	w.sound()
}

func TestAnEditTellsOnlyThoseWhomItAdds(t *testing.T) {
	w := newWorld(t)
	cy := w.Person("Cy", board.Member).Actor
	for name, a := range map[string]board.Actor{"ben": w.ben, "cy": cy} {
		try(w.Notifications.AddChannel(ctx, a, notify.NewChannel{Kind: notify.EmailChannel, Address: name + "@example.com"})).must(t)
	}
	id := w.send(w.add(), "", "@Ben @rival look")
	w.told("ben mentioned")
	w.Clock.Advance(8 * 24 * time.Hour)
	w.editComment(w.ana, id, "@Ben @Cy @bot look")
	w.editComment(w.ana, id, "@Ben @Cy @bot look here")
	w.told("cy mentioned")
	same(t, w.receipts(id), "sent bot")
	equal(t, len(try(w.Mentions(ctx, w.ben, board.Paging{})).must(t).Items), 0)
	equal(t, len(try(w.Mentions(ctx, cy, board.Paging{})).must(t).Items), 1)
	w.editComment(w.ana, id, "Never mind")
	equal(t, len(try(w.Mentions(ctx, cy, board.Paging{})).must(t).Items), 0)
	same(t, w.receipts(id))
}

func TestDeletingAnA2AMessageErasesItsHistoryAndItsCopiesOnSteps(t *testing.T) {
	w := newWorld(t)
	model := w.add()
	w.under(model)
	w.under(model)
	try(w.SaveTemplate(ctx, w.ana, model, "Plan")).must(t)
	sender := w.token(w.ana, account.NewToken{Assistant: "sender"})
	v := try(w.delegate(sender, "", delegation.Message{ID: "first", Parts: []delegation.Part{
		{Kind: delegation.DataPart, Data: json.RawMessage(`{"template": "Plan"}`)}, {Kind: delegation.TextPart, Text: "xyzzy"},
	}})).must(t)
	try(w.delegate(sender, v.ID, delegation.Message{ID: "second", Parts: saying("plugh").Parts})).must(t)
	step := w.get(w.get(v.Key).Subtasks[0].Key)
	same(t, commentBodies(step.Comments), "xyzzy", "plugh")

	try(w.EditComment(ctx, sender, board.CommentChange{Comment: step.Comments[1].ID, Body: "Other words"})).refused(t, board.Conflict, "A2A")
	try(w.DeleteComment(ctx, w.ana, step.Comments[0].ID)).must(t)
	w.holdsNo("xyzzy")
	same(t, commentBodies(w.get(v.Key).Comments), "plugh")
	w.reparent(w.ana, step.Key, model).must(t)
	try(w.EditComment(ctx, sender, board.CommentChange{Comment: step.Comments[1].ID, Body: "Other words"})).refused(t, board.Conflict, "A2A")
	try(w.DeleteComment(ctx, sender, w.get(v.Key).Comments[0].ID)).must(t)
	w.holdsNo("plugh")

	// A deletion also reaches the history from a step that has left.
	try(w.delegate(sender, v.ID, delegation.Message{ID: "third", Parts: saying("plover").Parts})).must(t)
	w.under(v.Key)
	step = w.get(w.get(v.Key).Subtasks[0].Key)
	w.reparent(w.ana, step.Key, model).must(t)
	try(w.DeleteComment(ctx, sender, step.Comments[0].ID)).must(t)
	w.holdsNo("plover")
	w.sound()
}
