package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/notify"
)

// newListeners is a world with a third person, Cy. Each has an email channel, and WEB has Slack.
func newListeners(t *testing.T) *world {
	w := newWorld(t)
	cy := w.Person("Cy", board.Member).Actor
	for name, a := range map[string]board.Actor{"ana": w.ana, "ben": w.ben, "cy": cy} {
		try(w.Notifications.AddChannel(ctx, a, notify.NewChannel{Kind: notify.EmailChannel, Address: name + "@example.com"})).must(t)
	}
	try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.SlackChannel, Project: "WEB", Address: "https://example.com/slack"})).must(t)
	return w
}

func (w *world) take() []notify.Delivery {
	w.t.Helper()
	return try(w.Notifications.TakeDeliveries(ctx, 0)).must(w.t)
}

// told lets any pause pass, delivers all that is due, and wants it to be the given "WHO REASON" pairs.
func (w *world) told(want ...string) {
	w.t.Helper()
	w.Clock.Advance(time.Minute)
	var got []string
	for _, d := range w.take() {
		who := strings.TrimPrefix(strings.TrimSuffix(d.Address, "@example.com"), "https://example.com/")
		for _, n := range d.Notices {
			got = append(got, fmt.Sprint(who, " ", n.Reason))
		}
		ok(w.t, w.Notifications.ReportDelivery(ctx, d, notify.Report{}))
	}
	slices.Sort(got)
	same(w.t, got, want...)
}

func TestAQuestionIsToldToThoseItNamesOrElseTheAskersOwner(t *testing.T) {
	w := newListeners(t)
	w.ask(approval(w.add()))
	w.told("ana asked", "slack asked")
	n := approval(w.add())
	n.To = []string{"Ben", "Cy"}
	w.ask(n)
	w.told("ben asked", "cy asked", "slack asked")
	w.ask(n)
	w.told()
}

func TestAReviewIsToldToTheReviewers(t *testing.T) {
	w := newListeners(t)
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "cy@example.com", account.ReviewerMembership))
	key, claim := w.claimed(board.NewTask{NeedsReview: true})
	w.finish(w.bot, board.Finish{Task: key, ClaimID: claim, Status: board.Completed})
	w.Clock.Advance(time.Minute)
	taken := w.take()
	same(t, pluck(taken, func(d notify.Delivery) notify.ChannelKind { return d.Kind }), notify.EmailChannel, notify.SlackChannel)
	equal(t, taken[0].Address, "cy@example.com")
	equal(t, taken[0].Notices[0].By, "bot")
}

func TestAssignmentsMentionsAndFailuresAreToldButNeverOnesOwn(t *testing.T) {
	w := newListeners(t)
	key := try(w.CreateTask(ctx, w.ben, board.NewTask{Title: "Mine", Assignee: "Ben"})).must(t).Key
	w.told()
	w.update(w.ben, board.TaskChange{Task: key, Assignee: "Cy"})
	w.told("cy assigned")
	w.comment(w.ben, board.NewComment{Task: key, Body: "@Ana and @Ben, look"}).must(t)
	w.told("ana mentioned")
	n := approval(key)
	n.To = []string{"Ben", "Cy"}
	try(w.Ask(ctx, w.ben, n)).must(t)
	w.told("cy asked", "slack asked")
	w.end(key, board.Failed)
	w.told("ben failed", "slack failed")

	w.end(w.add(), board.Failed) // Ana's own assistant made it
	w.told("slack failed")
	w.finish(w.rival, board.Finish{Task: w.add(), Status: board.Failed, Summary: "No"})
	w.told("ana failed", "slack failed")
}

func TestWhatNoLongerHoldsIsNotSent(t *testing.T) {
	w := newListeners(t)
	w.approve(w.ask(approval(w.add())))
	expiring := approval(w.add())
	expiring.ExpiresIn = time.Second
	w.ask(expiring)
	w.decline(w.ask(approval("")), "No")
	key := w.create(board.NewTask{Assignee: "Ben"})
	w.update(w.ana, board.TaskChange{Task: key, Assignee: "Cy"})
	ok(t, w.DeleteTask(ctx, w.ana, w.create(board.NewTask{Assignee: "Ben"})))
	w.told("cy assigned")
}

func TestNobodyIsToldOfAProjectThatTheyCannotSeeAtTheTimeOfSending(t *testing.T) {
	for name, lose := range map[string]func(*world) error{
		"made private": func(w *world) error { return w.Accounts.SetPrivate(ctx, w.ana, "WEB", true) },
		"disabled": func(w *world) error {
			return w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Disabled: new(true)})
		},
	} {
		for _, tried := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", after a failed try: ", tried), func(t *testing.T) {
				w := newListeners(t)
				ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "cy@example.com", account.PlainMembership))
				n := approval(w.create(board.NewTask{Assignee: "Ben"}))
				n.To = []string{"Ben", "Cy"}
				w.ask(n)
				w.comment(w.ana, board.NewComment{Task: n.Task, Body: "@Ben @Cy"}).must(t)
				if tried {
					for _, d := range w.take() {
						ok(t, w.Notifications.ReportDelivery(ctx, d, notify.Report{Error: "Down"}))
					}
				}
				ok(t, lose(w))
				w.told("cy asked", "cy mentioned", "slack asked")
				w.Clock.Advance(time.Hour)
				w.told("cy reminder")
			})
		}
	}
}

func TestARefusedOperationTellsNobody(t *testing.T) {
	w := newListeners(t)
	try(w.CreateTask(ctx, w.ana, board.NewTask{Title: "A", Assignee: "Ben", BlockedBy: []string{"WEB-99"}})).refused(t, board.NotFound)
	w.told()
}

func TestAnOpenQuestionGetsAReminderAndThenGoesToReviewersOrAdmins(t *testing.T) {
	for want, membership := range map[string]account.Membership{"cy escalated": account.ReviewerMembership, "ana escalated": account.PlainMembership} {
		t.Run(want, func(t *testing.T) {
			w := newListeners(t)
			ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "cy@example.com", membership))
			try(w.Ask(ctx, w.rival, approval(w.add()))).must(t)
			w.told("ben asked", "slack asked")
			w.Clock.Advance(57 * time.Minute)
			w.told()
			w.told("ben reminder")
			w.Clock.Advance(58 * time.Minute)
			w.told()
			w.told(want, "slack escalated")
			w.Clock.Advance(48 * time.Hour)
			w.told()
		})
	}
}

func TestTheReminderTimeAppliesToOpenQuestionsAndSettledOnesGetNone(t *testing.T) {
	w := newListeners(t)
	id := w.ask(approval(w.add()))
	w.told("ana asked", "slack asked")
	ok(t, w.SetReminderTime(ctx, w.ana, "WEB", 0))
	w.Clock.Advance(5 * time.Hour)
	w.told()
	ok(t, w.SetReminderTime(ctx, w.ana, "WEB", 10*time.Minute))
	equal(t, try(w.ReminderTime(ctx, w.ana, "WEB")).must(t), 10*time.Minute)
	w.told("ana reminder")
	w.approve(id)
	w.Clock.Advance(time.Hour)
	w.told()

	refused(t, w.SetReminderTime(ctx, w.ana, "WEB", time.Second), board.Invalid, "1 minute")
	refused(t, w.SetReminderTime(ctx, w.ben, "WEB", time.Hour), board.Forbidden)
	refused(t, w.SetReminderTime(ctx, w.bot, "WEB", time.Hour), board.Forbidden)
}

func TestAQuestionThatNamesNobodyIsForWhoeverIsToldOfIt(t *testing.T) {
	w := newWorld(t)
	key := try(w.CreateTask(ctx, w.bot, board.NewTask{Title: "Plan"})).must(t).Key
	try(w.Ask(ctx, w.ben, approval(key))).must(t)
	equal(t, try(w.Arrivals(ctx, w.ana, nil)).must(t).Count, 1)
	equal(t, len(try(w.Inbox(ctx, w.ana, board.ForAnyone, board.Paging{})).must(t).Items), 0)
	equal(t, len(try(w.Inbox(ctx, w.ben, board.ForAnyone, board.Paging{})).must(t).Items), 1)
}
