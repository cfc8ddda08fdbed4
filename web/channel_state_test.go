package web_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"docket/board"
	"docket/board/notify"
)

// delivered lets any pause pass, and stands in for a sender that delivers all that is due.
func (m *team) delivered() []notify.Delivery {
	m.Clock.Advance(time.Minute)
	due := must(m.Notifications.TakeDeliveries(m.t.Context(), 0))
	for _, d := range due {
		check(m.Notifications.ReportDelivery(m.t.Context(), d, notify.Report{}))
	}
	return due
}

func TestAnotherAddressGetsNothingButItsLinkUntilItsOwnerPressesConfirm(t *testing.T) {
	m := newTeam(t)
	list := m.tab.get(ownChannels).press("Add email", typing("address", "home@example.org")).follow()
	id := m.channels("")[0].ID
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: secret})
	mails := m.delivered()
	if len(mails) != 1 || len(mails[0].Notices) != 1 || mails[0].Notices[0].Text != "" {
		t.Fatalf("the address is sent %+v", mails)
	}
	list.shows("Not confirmed").lacks("Send test", mails[0].Secret)

	link, omar := ownChannels+"/confirm?channel="+id+"&link=", m.as(m.Person("Omar", board.Admin))
	var prompt page
	m.staysUnchanged(func() {
		m.tab.post(ownChannels+"/test?channel="+id, nil).is(http.StatusConflict)
		m.tab.post(ownChannels+"/switch-on?channel="+id, nil).is(http.StatusConflict)
		m.tab.post(link, nil).is(http.StatusNotFound)
		m.tab.post(link+"guess", nil).is(http.StatusNotFound)
		link += mails[0].Secret
		sentToSignIn(t, m.stranger().get(link))
		omar.post(link, nil).is(http.StatusNotFound).lacks("home@example.org")
		prompt = m.tab.get(link).shows("home@example.org")
	})
	prompt.press("Confirm", nil).follow().shows("The address is confirmed", "Send test")
	m.tab.get(link).press("Confirm", nil).follow().shows("The address is confirmed")

	m.tab.get(ownChannels).press("Add email", typing("address", "ANA@example.com")).follow().lacks("Not confirmed")
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Now?"})
	mails = m.delivered()
	if len(mails) != 2 || mails[0].Notices[0].Text != "Now?" || mails[1].Notices[0].Text != "Now?" {
		t.Errorf("the addresses are sent %+v", mails)
	}
}

func TestConfirmationMailsAreLimitedForEachMailboxAndEachPerson(t *testing.T) {
	m := newTeam(t)
	add := func(b tab, address string) page {
		return b.get(ownChannels).press("Add email", typing("address", address))
	}
	remove := func() { check(m.Notifications.RemoveChannel(t.Context(), m.ana.Actor, m.channels("")[0].ID)) }
	add(m.tab, "eve@example.org").follow().press("Send link again", nil).is(http.StatusSeeOther)
	remove()
	omar := m.as(m.Person("Omar", board.Viewer))
	add(omar, "Eve+1@example.org").follow().press("Send link again", nil).is(http.StatusTooManyRequests)
	add(m.tab, "e.ve@example.org").is(http.StatusTooManyRequests).shows("None yet")
	for i := range 8 {
		add(m.tab, fmt.Sprint(i, "@example.org")).is(http.StatusSeeOther)
		remove()
	}
	add(m.tab, "more@example.org").is(http.StatusTooManyRequests)
	m.Clock.Advance(24 * time.Hour)
	add(m.tab, "eve@example.org").is(http.StatusSeeOther)
}

func TestAWebhookThatAnswers410IsShownAsOffAndCanBeSwitchedOn(t *testing.T) {
	m := newTeam(t)
	var gone atomic.Bool
	gone.Store(true)
	hook := m.channel("WEB", notify.WebhookChannel, m.receiver(func(w http.ResponseWriter, _ *http.Request) {
		if gone.Load() {
			w.WriteHeader(http.StatusGone)
		}
	}))
	try := func() {
		m.Clock.Advance(time.Minute)
		check(m.Notifications.TestChannel(t.Context(), m.ana.Actor, hook.ID))
		check(m.Notifications.AwaitTest(t.Context(), m.ana.Actor, hook.ID, time.Minute))
	}
	try()
	m.add(board.NewTask{Title: "Plan"})
	list := m.tab.get(projectChannels).shows("Switched off", "HTTP 410").lacks("waiting to be sent", "Send test")
	m.as(m.Person("Max", board.Member)).post(ownChannels+"/switch-on?channel="+hook.ID, nil).is(http.StatusNotFound)
	gone.Store(false)
	list.press("Switch on", nil).follow().shows("The channel is switched on").lacks("Switched off")
	try()
	m.tab.get(projectChannels).shows("Test delivered")
}
