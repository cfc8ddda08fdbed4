package notify_test

import (
	"net/http"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/notify"
)

func TestAReceiverThatAnswers410IsSentNothingMore(t *testing.T) {
	for _, kind := range []notify.ChannelKind{notify.WebhookChannel, notify.SlackChannel, notify.NtfyChannel} {
		t.Run(string(kind), func(t *testing.T) {
			w := newWorld(t)
			r := w.receive(func(rw http.ResponseWriter, _ request) { rw.WriteHeader(http.StatusGone) })
			c := w.channel(kind, r.url+"/topic")
			for range 3 {
				w.ask("Ship?")
				w.flush()
				w.Clock.Advance(2 * time.Hour)
			}
			next(t, r.got, 1)
			if s := w.state(c); s.Waiting != 0 {
				t.Errorf("the channel is %+v", s)
			}
		})
	}
}

func TestAnEventAboutAPersonNamesThem(t *testing.T) {
	w := newWorld(t)
	ben, r := w.Person("Ben", board.Member), w.receive(nil)
	w.channel(notify.WebhookChannel, r.url)
	must(0, w.Accounts.SetMembership(t.Context(), w.ana.Actor, "WEB", ben.Email, account.ReviewerMembership))
	must(0, w.Accounts.UpdatePerson(t.Context(), w.ana.Actor, ben.Email, account.PersonChange{Role: board.Viewer, Disabled: new(true)}))
	w.flush()
	for _, event := range next(t, r.got, 3) {
		wantIn(t, event.body, `"person":"Ben"`, `"person_email":"ben@example.com"`, `"by":"Ana"`)
	}
}
