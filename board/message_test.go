package board_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/notify"
)

// send sends a message as Ana, and returns its id.
func (w *world) send(key, to, body string) string {
	w.t.Helper()
	return w.comment(w.ana, board.NewComment{Task: key, To: to, Body: body}).must(w.t).ID
}

// collect does what a reply does that carries the messages.
func (w *world) collect(a board.Actor, messages []board.Message) {
	w.t.Helper()
	ok(w.t, w.CollectMessages(ctx, a, collectable(messages)))
}

func (w *world) unseen(a board.Actor, key string) []board.Message {
	w.t.Helper()
	return try(w.Task(ctx, a, key)).must(w.t).Messages
}

// receipts gives a comment's receipts as "sent NAME" and "seen NAME".
func (w *world) receipts(id string) []string {
	w.t.Helper()
	return pluck(try(w.Comment(ctx, w.ana, id)).must(w.t).Receipts, func(r board.MessageReceipt) string {
		if r.SeenAt.IsZero() {
			return "sent " + r.To.Name
		}
		return "seen " + r.To.Name
	})
}

func collectable(messages []board.Message) []string {
	return pluck(keep(messages, func(m board.Message) bool { return m.Collectable }), board.Message.Version)
}

func messageIDs(messages []board.Message) []string {
	return pluck(messages, func(m board.Message) string { return m.ID })
}

func TestOnlyAPersonsCommentToAnAssistantIsAMessage(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	for _, c := range []struct {
		by   board.Actor
		body string
	}{{w.ana, "Plain"}, {w.ana, "@Ben look"}, {w.rival, "@bot stop"}} {
		same(t, w.receipts(w.comment(c.by, board.NewComment{Task: key, Body: c.body}).must(t).ID))
	}
	w.comment(w.rival, board.NewComment{Task: key, Body: "Stop", To: "bot"}).refused(t, board.Forbidden)
	w.comment(w.ana, board.NewComment{Task: key, Body: "Stop", To: "Ben"}).refused(t, board.Invalid, "not an assistant")
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed})

	id := w.send(key, "bot", "@bot, @bot@assistant and @rival: why?")
	same(t, w.receipts(id), "sent bot", "sent rival")
	for range 2 {
		ok(t, w.CollectMessages(ctx, w.rival, []string{id}))
	}
	ok(t, w.CollectMessages(ctx, w.ben, []string{id}))
	same(t, w.receipts(id), "sent bot", "seen rival")
	history := w.history(w.ana, key)
	same(t, []board.EventKind{history[0].Kind, history[1].Kind}, board.EventSeen, board.EventCommented)
	same(t, []string{history[0].By.Name, history[0].Comment.ID}, "rival", id)
}

func TestAMessageEndsTheWaitOfAHolderAndOfNobodyElse(t *testing.T) {
	w := newWorld(t)
	for name, waitFrom := range map[string]func(key, claim string) board.Wait{
		"a question":   func(key, _ string) board.Wait { return board.Wait{Question: w.ask(approval(key))} },
		"a subtask":    func(key, _ string) board.Wait { return board.Wait{Tasks: []string{w.under(key)}} },
		"another task": func(_, claim string) board.Wait { return board.Wait{Tasks: []string{w.add()}, ClaimID: claim} },
	} {
		key, claim := w.claimed(board.NewTask{})
		wait := w.waiting(w.bot, waitFrom(key, claim))
		id := w.send(key, "bot", name)
		got := wait().must(t)
		equal(t, got.Ended, false)
		same(t, messageIDs(got.Messages), id)
	}

	key, claim := w.claimed(board.NewTask{})
	w.send(key, "bot", "@rival too")
	worker := w.waiting(w.bot, board.Wait{Tasks: []string{key}, ClaimID: claim, Worker: true})
	bystander := w.waiting(w.rival, board.Wait{Tasks: []string{key}})
	w.end(key, board.Completed)
	same(t, []bool{worker().must(t).Ended, bystander().must(t).Ended}, true, true)
}

func TestOnlyCompletingIsHeldUpByAMessage(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	id := w.send(key, "bot", "Use bigint")
	finish := board.Finish{ClaimID: claim, Status: board.Completed, RequestID: "once"}
	w.unchanged(func() {
		done, err := w.FinishTask(ctx, w.bot, finish)
		equal(t, errors.Is(err, board.ErrUnseenMessage), true)
		same(t, messageIDs(done.Unseen), id)
	})
	ok(t, w.CollectMessages(ctx, w.bot, []string{id}))
	equal(t, w.finish(w.bot, finish).Task.Status, board.Completed)

	for _, f := range []board.Finish{{Status: board.Failed}, {Status: board.Cancelled}, {HandBack: true}} {
		key, f.ClaimID = w.claimed(board.NewTask{})
		id := w.send(key, "bot", "Stop")
		same(t, messageIDs(w.finish(w.bot, f).Task.Messages), id)
	}
}

func TestACopyThatDoesNotHoldTheTaskCannotCollectItsMessage(t *testing.T) {
	w := newWorld(t)
	collectable := func(messages []board.Message) bool { return messages[0].Collectable }
	reader := w.token(w.ana, account.NewToken{Assistant: "bot", ReadOnly: true})
	alone, _ := w.claimed(board.NewTask{})
	w.send(alone, "bot", "Stop")
	same(t, []bool{collectable(w.unseen(w.bot, alone)), collectable(w.unseen(reader, alone))}, true, false)

	for _, n := range []board.NewClaim{{Task: w.add(), Instance: "first"}, {Task: w.add(), WithToken: true}} {
		c := try(w.ClaimTask(ctx, w.bot, n)).must(t)
		w.send(n.Task, "bot", "Stop")
		equal(t, collectable(w.unseen(w.bot, n.Task)), false)
		equal(t, collectable(try(w.Wait(ctx, w.bot, board.Wait{Tasks: []string{n.Task}})).must(t).Messages), false)
		equal(t, collectable(w.update(w.bot, board.TaskChange{ClaimID: c.ClaimID}).Messages), true)
		if n.WithToken {
			equal(t, collectable(w.unseen(try(w.Accounts.ActorForToken(ctx, c.Token, board.Scope{})).must(t), "")), true)
		}
	}
}

func TestAMessageThatAHolderNeverSawIsInTheNextBriefWhoeverClaims(t *testing.T) {
	w := newWorld(t)
	key, _ := w.claimed(board.NewTask{})
	id := w.send(key, "bot", "Use bigint")
	for range 11 {
		w.comment(w.ana, board.NewComment{Task: key, Body: "Chatter"}).must(t)
	}
	w.Clock.Advance(lease)
	next := try(w.ClaimTask(ctx, w.rival, board.NewClaim{})).must(t)
	same(t, messageIDs(next.Task.Messages), id)
	w.collect(w.rival, next.Task.Messages)
	same(t, w.receipts(id), "sent bot", "seen rival")
}

func TestWorkThatIsSentBackForAMessageHasItInItsNextBrief(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{NeedsReview: true})
	id := w.send(key, "bot", "Use bigint")
	review := w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed, Result: "int", Worker: true}).Review
	equal(t, try(w.ClaimTask(ctx, w.bot, board.NewClaim{})).must(t).ClaimID, "")
	w.Clock.Advance(time.Second)
	w.decline(review.ID, "As I said")
	later := w.send(key, "bot", "And an index")
	next := try(w.ClaimTask(ctx, w.bot, board.NewClaim{})).must(t)
	same(t, messageIDs(next.Task.Messages), id, later)

	w.collect(w.bot, next.Task.Messages)
	second := w.finish(w.bot, board.Finish{ClaimID: next.ClaimID, Status: board.Completed, Worker: true}).Review
	missed := func(review string) []string {
		return pluck(try(w.InboxItem(ctx, w.ana, review)).must(t).Unseen, func(c board.Comment) string { return c.ID })
	}
	same(t, missed(review.ID), id)
	same(t, missed(second.ID))
}

func TestAMissedMessageStaysOutOfTheOutcomeThatBlockedTasksRead(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	next := w.token(w.ana, account.NewToken{Assistant: "next", Scope: board.Scope{Task: w.create(board.NewTask{BlockedBy: []string{key}})}})
	w.send(key, "bot", "The password is hunter2")
	review := w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed, Summary: "Migrated", Worker: true}).Review
	w.approve(review.ID)
	brief := string(try(json.Marshal(try(w.Task(ctx, next, "")).must(t))).must(t))
	contains(t, brief, "Migrated")
	equal(t, strings.Contains(brief, "hunter2"), false)
	equal(t, review.Details, "Migrated")
}

func TestAMessageThatARunLeftUnseenIsKeptForTheNextRun(t *testing.T) {
	w := newWorld(t)
	key, _ := w.claimed(board.NewTask{})
	id := w.send(key, "bot", "Use bigint, @rival")
	w.Clock.Advance(lease)
	same(t, messageIDs(w.unseen(w.bot, key)), id)
	w.collect(w.bot, w.unseen(w.bot, key))
	w.collect(w.bot, try(w.Wait(ctx, w.bot, board.Wait{Tasks: []string{key}})).must(t).Messages)
	w.collect(w.rival, w.unseen(w.rival, key))
	same(t, w.receipts(id), "sent bot", "seen rival")
	next := try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: key})).must(t)
	w.collect(w.bot, next.Task.Messages)
	same(t, w.receipts(id), "seen bot", "seen rival")

	w.finish(w.bot, board.Finish{ClaimID: next.ClaimID, HandBack: true})
	w.send(key, "bot", "And an index")
	finish := board.Finish{Task: key, Status: board.Completed}
	done, err := w.FinishTask(ctx, w.bot, finish)
	equal(t, errors.Is(err, board.ErrUnseenMessage), true)
	w.collect(w.bot, done.Unseen)
	w.finish(w.bot, finish)

	id = w.send(key, "bot", "Thanks")
	w.collect(w.bot, w.unseen(w.bot, key))
	same(t, w.receipts(id), "seen bot")
}

func TestAReadOnlyTokenNeverCollectsAMessage(t *testing.T) {
	w := newWorld(t)
	key, reader := w.add(), w.token(w.ana, account.NewToken{Assistant: "bot", ReadOnly: true})
	id := w.send(key, "bot", "Use bigint")
	equal(t, w.unseen(reader, key)[0].Collectable, false)
	ok(t, w.CollectMessages(ctx, reader, []string{id}))
	same(t, w.receipts(id), "sent bot")
}

func TestAMessageToAnEarlierHolderAlsoGoesToThePresentOne(t *testing.T) {
	w := newWorld(t)
	key, _ := w.claimed(board.NewTask{})
	w.token(w.ana, account.NewToken{Assistant: "bystander"})
	w.Clock.Advance(lease)
	claim := try(w.ClaimTask(ctx, w.rival, board.NewClaim{Task: key})).must(t).ClaimID
	same(t, w.receipts(w.send(key, "bystander", "What do you think?")), "sent bystander")
	id := w.send(key, "bot", "Use bigint")
	done, err := w.FinishTask(ctx, w.rival, board.Finish{ClaimID: claim, Status: board.Completed})
	equal(t, errors.Is(err, board.ErrUnseenMessage), true)
	same(t, messageIDs(done.Unseen), id)
}

func TestMessagesKeepToTheScopeOfTheToken(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	parent, _ := w.claimed(board.NewTask{})
	step, secret := w.under(parent), w.create(board.NewTask{Project: "SEC"})
	onParent, onStep, onSecret := w.send(parent, "bot", "Whole"), w.send(step, "bot", "Part"), w.send(secret, "bot", "Hush, @rival")
	same(t, w.receipts(onSecret), "sent bot")
	w.comment(w.ana, board.NewComment{Task: secret, Body: "Hush", To: "rival"}).refused(t, board.NotFound)
	listed := func(a board.Actor) []string { return messageIDs(try(w.Overview(ctx, a, "")).must(t).Messages) }
	same(t, listed(w.bot), onParent, onStep, onSecret)
	same(t, listed(w.rival))
	same(t, listed(w.token(w.ana, account.NewToken{Assistant: "bot", Scope: board.Scope{Project: "WEB"}})), onParent, onStep)
	scoped := w.token(w.ana, account.NewToken{Assistant: "bot", Scope: board.Scope{Task: step}})
	same(t, listed(scoped), onStep)
	same(t, messageIDs(try(w.Wait(ctx, scoped, board.Wait{})).must(t).Messages), onStep)
	refused(t, w.CollectMessages(ctx, scoped, []string{onParent}), board.NotFound)

	handle := try(w.WaitWithHandle(ctx, scoped, board.Wait{})).must(t).ID
	w.end(step, board.Completed)
	for _, a := range []board.Actor{w.bot, scoped} {
		same(t, messageIDs(try(w.Handle(ctx, a, handle)).must(t).Reply.Waited.Messages), onStep)
	}
}

func TestMessagesAreExportedWithTheirReceiptsAndChecked(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	id := w.send(key, "bot", "And @rival")
	w.collect(w.rival, w.unseen(w.rival, key))
	text := exported(t, w.Board.Board, "WEB")

	other := &world{Board: boardtest.New(t, board.Options{}), t: t}
	other.ana = other.Person("Ana", board.Admin).Actor
	other.bot = other.token(other.ana, account.NewToken{Assistant: "bot"})
	try(importExport(other.Board.Board, strings.ReplaceAll(text, `,"assistant":"rival"`, ""), board.Import{Project: "WEB"})).refused(t, board.Invalid, "sent to assistants")
	try(importExport(other.Board.Board, text, board.Import{Project: "WEB"})).must(t)
	same(t, other.receipts(id), "sent bot", "seen rival")
	same(t, messageIDs(other.unseen(other.bot, key)), id)

	try(w.file().ExecContext(ctx, `UPDATE comments SET author_id = (SELECT id FROM actors WHERE name = 'rival')`)).must(t)
	contains(t, try(w.Check(ctx)).must(t)[0].String(), key, "not from a person")
	try(w.file().ExecContext(ctx, `UPDATE comments SET author_id = (SELECT id FROM actors WHERE name = 'Ana')`)).must(t)
}

func TestAMessageIsUnseenAgainIfTheServerDiesBeforeItsReplyHasLeft(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	w.claim(w.bot, key)
	left, lost := w.send(key, "bot", "Use bigint"), w.send(key, "bot", "And an index")
	w.EndDelivery(ctx, w.carry("", left), true)
	// The first reply with it is reported lost, and ends only when a second has it.
	first := w.carry("first", lost)
	ok(t, w.ReportLostReplies(ctx, w.bot, []string{"first"}))
	w.carry("second", lost)
	w.EndDelivery(ctx, first, true)
	same(t, messageIDs(w.unseen(w.bot, key)))

	w.Restart(0)
	same(t, w.receipts(left), "seen bot")
	same(t, w.receipts(lost), "sent bot")
	same(t, messageIDs(w.unseen(w.bot, key)), lost)
	w.sound()
}

func TestASweepRepeatsAMessageWhoseReplyNeverLeft(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{SweepEvery: 10 * time.Millisecond})
	key := w.add()
	id := w.send(key, "bot", "Use bigint")
	w.carry("", id)
	same(t, w.receipts(id), "seen bot")
	w.Clock.Advance(10 * time.Second)
	until(t, "the message is unseen", func() bool { return len(w.unseen(w.bot, key)) == 1 })
}

func TestAWebhookIsToldWhenAMessageIsSeen(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	id := w.send(key, "bot", "Use bigint")
	try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.WebhookChannel, Project: "WEB", Address: "https://hooks.example.com/"})).must(t)
	w.collect(w.bot, w.unseen(w.bot, key))
	var told []string
	for _, d := range w.take() {
		told = append(told, pluck(d.Notices, func(n notify.Notice) string { return fmt.Sprint(n.Event, " ", n.Comment, " ", n.Text) })...)
	}
	same(t, told, "seen "+id+" Use bigint")
}

func TestTheMessagesOfAReplyThatItsClientLostAreUnseenAgain(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	arrived, lost := w.send(key, "bot", "Use bigint"), w.send(key, "bot", "And an index")
	w.EndDelivery(ctx, w.carry("first", arrived), true)
	w.EndDelivery(ctx, w.carry("second", lost), true)
	ok(t, w.ReportLostReplies(ctx, w.token(w.ana, account.NewToken{Assistant: "other"}), []string{"first"}))
	ok(t, w.ReportLostReplies(ctx, w.bot, []string{"second", "unknown"}))
	same(t, messageIDs(w.unseen(w.bot, key)), lost)
	w.EndDelivery(ctx, w.carry("broken pipe", lost), false)
	same(t, w.receipts(lost), "sent bot")
}

// carry marks a message as seen for the reply to a call, which has not been sent yet.
func (w *world) carry(call, id string) *board.Delivery {
	w.t.Helper()
	ctx, delivery := board.BeginDelivery(ctx, w.bot, call)
	ok(w.t, w.CollectMessages(ctx, w.bot, []string{id}))
	return delivery
}

func TestAReviewShowsAMessageThatCrossedItsSubmission(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{NeedsReview: true})
	review := w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed}).Review
	w.Clock.Advance(time.Second)
	crossed := w.send(key, "bot", "Stop")
	equal(t, len(try(w.InboxItem(ctx, w.ana, review.ID)).must(t).Unseen), 1)
	w.Clock.Advance(time.Second)
	w.decline(review.ID, "See my message")
	w.Clock.Advance(time.Second)
	w.send(key, "bot", "For the next try")
	same(t, pluck(try(w.InboxItem(ctx, w.ana, review.ID)).must(t).Unseen, func(c board.Comment) string { return c.ID }), crossed)
}
