package notify_test

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/board/notify"
)

func TestAReceiverThatFailsIsTriedLessOftenAndGetsEverythingWhenItRecovers(t *testing.T) {
	w := newWorld(t)
	var recovered atomic.Bool
	r := w.receive(func(rw http.ResponseWriter, _ request) {
		if !recovered.Load() {
			http.Error(rw, "down for now", http.StatusBadGateway)
		}
	})
	c := w.channel(notify.WebhookChannel, r.url)
	w.ask("Ship?")
	w.flush()
	id := next(t, r.got, 1)[0].Header.Get("Webhook-Id")
	for _, pause := range []time.Duration{2 * time.Second, 4 * time.Second, 8 * time.Second} {
		w.Clock.Advance(pause - time.Millisecond)
		w.flush()
		next(t, r.got, 0)
		w.Clock.Advance(time.Millisecond)
		w.flush()
		next(t, r.got, 1)
	}
	if s := w.state(c); s.Waiting != 2 || s.RetryAt.Sub(w.Now()) != 16*time.Second || s.Sendings[0].Error != "HTTP 502: down for now" {
		t.Errorf("the channel is %+v", s)
	}
	recovered.Store(true)
	w.Restart(16 * time.Second)
	w.flush()
	if got := next(t, r.got, 2); got[0].Header.Get("Webhook-Id") != id || got[1].Header.Get("Webhook-Id") == id {
		t.Error("a repeat has another id, or the next event the same")
	}
	if s := w.state(c); s.Waiting != 0 || s.Sendings[0].Error != "" {
		t.Errorf("the channel is %+v", s)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Tue, 01 Jan 2030 00:05:00 GMT": 5 * time.Minute, "99999999999999": 24 * time.Hour, "-1": 2 * time.Second, "soon": 2 * time.Second,
	} {
		t.Run(value, func(t *testing.T) {
			w := newWorld(t)
			c := w.channel(notify.SlackChannel, w.receive(func(rw http.ResponseWriter, _ request) {
				rw.Header().Set("Retry-After", value)
				rw.Header().Set("Date", "Tue, 01 Jan 2030 00:00:00 GMT")
				rw.WriteHeader(http.StatusTooManyRequests)
			}).url)
			w.ask("Ship?")
			w.flush()
			if got := w.state(c).RetryAt.Sub(w.Now()); got != want {
				t.Errorf("the next try is in %s", got)
			}
		})
	}
}

func TestAnEventThatIsRefusedHoldsUpNoLaterOne(t *testing.T) {
	w := newWorld(t)
	r := w.receive(func(rw http.ResponseWriter, r request) {
		if strings.Contains(r.body, "task.created") {
			rw.WriteHeader(http.StatusBadRequest)
		}
	})
	c := w.channel(notify.WebhookChannel, r.url)
	w.ask("Ship?")
	for _, step := range []struct {
		after time.Duration
		comes string
	}{{0, "task.created"}, {2 * time.Second, "question.asked"}, {time.Hour, "task.created"}} {
		w.Clock.Advance(step.after)
		w.flush()
		wantIn(t, next(t, r.got, 1)[0].body, step.comes)
	}
	if wait := w.state(c).RetryAt.Sub(w.Now()); wait != time.Hour {
		t.Errorf("the next try is in %s", wait)
	}
	must(0, w.Notifications.TestChannel(t.Context(), w.ana.Actor, c.ID))
	w.Clock.Advance(3 * time.Second)
	w.flush()
	got := next(t, r.got, 2)
	wantIn(t, got[0].body, "webhook.test")
	wantIn(t, got[1].body, "task.created")
}

func TestATryThatGetsNoAnswerEndsAndIsMadeAgain(t *testing.T) {
	w := newWorld(t)
	var awake atomic.Bool
	r := w.receive(func(_ http.ResponseWriter, r request) {
		if !awake.Load() {
			<-r.Context().Done()
		}
	})
	mute := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer mute.Close()
	w.options.Mail = must(notify.NewMail("smtp+plain://"+mute.Addr().String(), "docket@example.com"))
	slack, email := w.channel(notify.SlackChannel, r.url), w.channel(notify.EmailChannel, "ana@example.com")
	w.ask("Ship?")
	must(0, notify.FlushWithin(t.Context(), w.Notifications, w.options, 50*time.Millisecond))
	wantIn(t, w.state(slack).Sendings[0].Error, "No answer came")
	wantIn(t, w.state(email).Sendings[0].Error, "No answer came")
	awake.Store(true)
	w.options.Mail = nil
	w.Clock.Advance(2 * time.Second)
	w.flush()
	if s := w.state(slack); s.Waiting != 0 || s.Sendings[0].Error != "" {
		t.Errorf("the channel is %+v", s)
	}
}

func TestAReceiverThatHangsDelaysNobodyElse(t *testing.T) {
	w := newWorld(t)
	var hanging atomic.Bool
	dead := w.receive(func(_ http.ResponseWriter, r request) {
		hanging.Store(true)
		<-r.Context().Done()
		hanging.Store(false)
	})
	live := w.receive(nil)
	c := w.channel(notify.WebhookChannel, dead.url)
	w.channel(notify.WebhookChannel, live.url)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var running sync.WaitGroup
	running.Go(func() { notify.Run(ctx, w.Notifications, w.options) })
	w.ask("First?")
	<-dead.got
	w.ask("Second?")
	for range 4 {
		<-live.got
	}
	if tries := w.state(c).Sendings; !hanging.Load() || len(tries) > 0 {
		t.Errorf("the others came only after %+v", tries)
	}
	stop()
	running.Wait()
	if s := w.state(c); s.Waiting != 4 || s.Sendings[0].Error != "The server stopped while it was sending." {
		t.Errorf("the channel is %+v", s)
	}
}

func TestLoopbackIsNotDialledUnlessAllowedAndNoRedirectIsFollowed(t *testing.T) {
	w := newWorld(t)
	inner := w.receive(nil)
	outer := w.receive(func(rw http.ResponseWriter, r request) {
		http.Redirect(rw, r.Request, inner.url, http.StatusTemporaryRedirect)
	})
	c := w.channel(notify.SlackChannel, outer.url+"/hush")
	w.ask("Ship?")
	w.flush()
	next(t, outer.got, 1)
	wantIn(t, w.state(c).Sendings[0].Error, "redirects are not followed")

	w.options.Allowed = nil
	byName := w.channel(notify.NtfyChannel, strings.Replace(inner.url, "127.0.0.1", "localhost", 1)+"/hush")
	w.Clock.Advance(time.Minute)
	w.ask("Again?")
	w.flush()
	next(t, outer.got, 0)
	next(t, inner.got, 0)
	for _, c := range []notify.Channel{c, byName} {
		wantIn(t, w.state(c).Sendings[0].Error, "--allow-network")
	}
}
