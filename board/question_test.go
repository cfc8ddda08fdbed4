package board_test

import (
	"testing"
	"time"

	"docket/board"
	"docket/board/form"
)

func TestAQuestionMustHaveTheShapeOfItsKind(t *testing.T) {
	w := newWorld(t)
	key, field := w.add(), form.Field{Name: "a"}
	w.unchanged(func() {
		for _, n := range []board.NewQuestion{
			{Kind: board.Review}, {Kind: "poll"}, {Kind: board.Form},
			{Kind: board.Choice, Options: []string{"Same", "Same"}},
			{Kind: board.Text, Options: []string{"A", "B"}},
			{Kind: board.Text, ExactAction: "ls"},
			{Kind: board.Text, ExpiresIn: -time.Second},
			{Kind: board.Text, To: []string{"rival"}},
			{Kind: board.Approval, Editable: true},
			{Kind: board.Approval, Fields: []form.Field{field}},
			{Kind: board.Form, Fields: []form.Field{field, field}},
			{Kind: board.Form, Fields: []form.Field{{Name: "a", Type: form.ChoiceField}}},
			{Kind: board.Form, Fields: []form.Field{{Name: "a", Type: form.IntegerField, Default: form.TextValue("many")}}},
		} {
			n.Task, n.Prompt = key, "Well?"
			try(w.Ask(ctx, w.bot, n)).refused(t, board.Invalid)
		}
	})
}

func TestTheSameQuestionAskedFourTimesIsOne(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	byClaim := approval("")
	byClaim.ClaimID = claim
	ways := []board.NewQuestion{approval(key), approval("web-1"), approval(w.get(key).ID), byClaim}
	replies := together(4, func(i int) (board.Asked, error) { return w.Ask(ctx, w.bot, ways[i]) })
	id := w.get(key).Asking.ID
	for _, r := range replies {
		equal(t, r.must(t).Question.ID, id)
	}
	equal(t, w.get(key).QuestionCount, 1)
	try(w.Ask(ctx, w.rival, approval(key))).must(t)
	w.approve(id)
	w.ask(approval(key))
	equal(t, w.get(key).QuestionCount, 3)
}

func TestAQuestionExpiresWithoutASweepAndNeverApproves(t *testing.T) {
	w := newWorld(t)
	n := approval(w.add())
	n.ExpiresIn = time.Hour
	id := w.ask(n)
	w.Restart(time.Hour - time.Millisecond)
	equal(t, w.question(id).State, board.Unanswered)
	w.Clock.Advance(time.Millisecond)
	w.answer(w.ana, board.NewAnswer{Question: id}).refused(t, board.Conflict, "expired")
	equal(t, w.question(id).Answer, nil)
	w.is(n.Task, board.Working, "Ready")
}

func TestOnlyTheAskerOrItsOwnerWithdraws(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	for _, allowed := range []board.Actor{w.bot, w.ana} {
		id := w.ask(approval(key))
		try(w.WithdrawQuestion(ctx, w.rival, id, "")).refused(t, board.Forbidden)
		try(w.WithdrawQuestion(ctx, w.ben, id, "")).refused(t, board.Forbidden)
		try(w.WithdrawQuestion(ctx, allowed, id, "Found out")).must(t)
		equal(t, try(w.WithdrawQuestion(ctx, allowed, id, "Again")).must(t).Reason, "Found out")
		w.answer(w.ana, board.NewAnswer{Question: id}).refused(t, board.Conflict, "withdrawn")
	}
	id := w.ask(approval(key))
	w.approve(id)
	try(w.WithdrawQuestion(ctx, w.bot, id, "")).refused(t, board.Conflict, "Ana")
}

func TestAQuestionWithoutATaskGetsOneThatEndsWithIt(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		then   func(id string)
		want   board.Status
		result string
	}{
		{func(id string) { w.answer(w.ben, board.NewAnswer{Question: id, Value: "Red"}).must(t) }, board.Completed, "Red"},
		{func(id string) { w.decline(id, "") }, board.Failed, ""},
		{func(id string) { try(w.WithdrawQuestion(ctx, w.bot, id, "")).must(t) }, board.Cancelled, ""},
		{func(string) { w.Clock.Advance(time.Hour) }, board.Cancelled, ""},
	} {
		n := choice("")
		n.ExpiresIn = time.Hour
		q := w.question(w.ask(n))
		equal(t, w.ask(n), q.ID)
		try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: q.Task})).refused(t, board.Conflict)
		try(w.FinishTask(ctx, w.bot, board.Finish{Task: q.Task, Status: board.Completed})).refused(t, board.Conflict)
		c.then(q.ID)
		equal(t, w.get(q.Task).Status, c.want)
		equal(t, w.get(q.Task).Outcome.Result, c.result)
		equal(t, w.counts(w.ana), map[string]int{})
	}
}

func TestTheInboxSortsQuestionsByWhomTheyAreFor(t *testing.T) {
	w := newWorld(t)
	vic, key := w.Person("Vic", board.Viewer).Actor, w.add()
	dependent := w.create(board.NewTask{BlockedBy: []string{key}})
	n := choice(key)
	n.To = []string{"ben@example.com"}
	anyones, bens := w.ask(approval(key)), w.ask(n)
	same(t, w.inbox(w.ana, board.ForMe), anyones)
	same(t, w.inbox(w.ana, board.ForAnyone))
	same(t, w.inbox(w.ben, board.ForMe), bens)
	same(t, w.inbox(w.ben, board.ForAnyone), anyones)
	same(t, w.inbox(vic, board.ForAnyone))
	same(t, try(w.InboxItem(ctx, w.ben, "https://example.com/q/"+bens)).must(t).Blocks, dependent)
	w.answer(w.ana, board.NewAnswer{Question: bens, Value: "Red"}).refused(t, board.Forbidden)
	w.answer(vic, board.NewAnswer{Question: anyones}).refused(t, board.Forbidden)
	w.answer(w.ben, board.NewAnswer{Question: anyones}).must(t)
	same(t, w.inbox(w.ben, board.Answered), anyones)
	w.Clock.Advance(24 * time.Hour)
	same(t, w.inbox(w.ben, board.Answered))
}

// A question without an asker is the board's own, which fails its task if it is declined.
func TestTheCommandLineTakesNoPartInQuestions(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	try(w.Ask(ctx, board.Operator(), approval(key))).refused(t, board.Forbidden)
	id := try(w.Ask(ctx, w.ben, choice(key))).must(t).Question.ID
	w.answer(board.Operator(), board.NewAnswer{Question: id, Value: "Red"}).refused(t, board.Forbidden)
	try(w.WithdrawQuestion(ctx, board.Operator(), id, "")).refused(t, board.Forbidden)
}
