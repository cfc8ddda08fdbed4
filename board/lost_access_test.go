package board_test

import (
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/notify"
)

// waysOut each leave Ben unable to answer.
var waysOut = map[string]func(*world) error{
	"disabled": func(w *world) error {
		return w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Disabled: new(true)})
	},
	"a viewer": func(w *world) error {
		return w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Role: board.Viewer})
	},
	"shut out": func(w *world) error {
		ok(w.t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.NoMembership))
		return w.Accounts.SetPrivate(ctx, w.ana, "WEB", true)
	},
}

func TestOpenReviewsGoToThePresentReviewersOrElseTheAdmins(t *testing.T) {
	for name, leave := range waysOut {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			cy := w.Person("Cy", board.Member)
			ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.ReviewerMembership))
			key, review := w.submitted()
			ok(t, leave(w))
			same(t, w.inbox(w.ana, board.ForMe), review)
			equal(t, w.question(review).MayAnswer, true)

			ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", cy.Email, account.ReviewerMembership))
			same(t, w.inbox(w.ana, board.ForMe))
			same(t, w.inbox(cy.Actor, board.ForMe), review)
			equal(t, w.history(w.ana, key)[0].After, "Cy")
			w.answer(cy.Actor, board.NewAnswer{Question: review}).must(t)
			w.sound()
		})
	}
}

func TestDisablingTheOnlyReviewerDoesNotOpenLaterReviewsToEveryMember(t *testing.T) {
	w := newWorld(t)
	cy := w.Person("Cy", board.Member).Actor
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.ReviewerMembership))
	ok(t, waysOut["disabled"](w))
	_, review := w.submitted()
	w.answer(cy, board.NewAnswer{Question: review}).refused(t, board.Forbidden)
	w.approve(review)
}

func TestAnAdminReaddressesAQuestionThatNobodyCanAnswer(t *testing.T) {
	for name, leave := range waysOut {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			cy := w.Person("Cy", board.Member)
			ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", cy.Email, account.PlainMembership))
			try(w.Notifications.AddChannel(ctx, cy.Actor, notify.NewChannel{Kind: notify.EmailChannel, Address: cy.Email})).must(t)
			n := approval(w.add())
			n.To = []string{"Ben"}
			id := w.ask(n)
			try(w.Readdress(ctx, w.ana, id, []string{"Cy"})).refused(t, board.Conflict, "Ben")

			ok(t, leave(w))
			same(t, w.inbox(w.ana, board.ForMe), id)
			item := try(w.InboxItem(ctx, w.ana, id)).must(t)
			same(t, []bool{item.Stranded, item.MayAnswer}, true, false)
			same(t, pluck(item.Answerers, func(who board.Who) string { return who.Name }), "Ana", "Cy")
			try(w.Readdress(ctx, cy.Actor, id, []string{"Cy"})).refused(t, board.Forbidden)
			try(w.Readdress(ctx, w.bot, id, []string{"Cy"})).refused(t, board.Forbidden)
			try(w.Readdress(ctx, w.ana, id, nil)).refused(t, board.Invalid)

			equal(t, try(w.Readdress(ctx, w.ana, id, []string{"Cy"})).must(t).Stranded, false)
			same(t, w.inbox(w.ana, board.ForMe))
			same(t, w.inbox(cy.Actor, board.ForMe), id)
			equal(t, try(w.Notifications.TakeDeliveries(ctx, 0)).must(t)[0].Notices[0].Question, id)
			w.answer(cy.Actor, board.NewAnswer{Question: id}).must(t)
			w.sound()
		})
	}
}

func TestTheQuestionsOfAnAssistantThatLostAccessAreWithdrawn(t *testing.T) {
	ways := map[string]func(*world) error{"revoked": func(w *world) error { return w.Accounts.Revoke(ctx, w.ben, "rival") }}
	for name, leave := range waysOut {
		ways["its owner "+name] = leave
	}
	for name, leave := range ways {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			key, done := w.add(), w.create(board.NewTask{NeedsReview: true})
			w.claim(w.rival, key)
			asked := try(w.Ask(ctx, w.rival, approval(key))).must(t).Question.ID
			review := w.finish(w.rival, board.Finish{Task: done, Status: board.Completed}).Review.ID
			others := w.ask(approval(w.add()))
			prompted := held(w, func() (board.Question, error) {
				return w.AskPermission(ctx, w.rival, board.NewPermission{Task: key, Prompt: "Run?", ExactAction: "ls", Timeout: time.Hour})
			})
			ok(t, leave(w))

			same(t, pluck(w.get(key).Questions, func(q board.Question) board.QuestionState { return q.State }), board.Withdrawn, board.Withdrawn)
			contains(t, w.question(asked).Reason, "rival")
			equal(t, w.get(key).Ready, true)
			same(t, []board.QuestionState{w.question(review).State, w.question(others).State}, board.Unanswered, board.Unanswered)
			equal(t, prompted().value.Answer, nil)
			w.sound()
		})
	}
}
