package notify_test

import (
	"crypto/ecdh"
	"encoding/base64"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/notify"
)

// phone subscribes Ana's browser.
func (w *world) phone() (*boardtest.Phone, notify.Channel) {
	phone := boardtest.NewPhone(w.t)
	return phone, w.subscribe(w.ana.Actor, "phone", phone.Subscription)
}

// subscribe uses the browser's name for its cookie too.
func (w *world) subscribe(a board.Actor, browser string, s notify.Subscription) notify.Channel {
	return must(w.Notifications.Subscribe(w.t.Context(), a, notify.NewDevice{Subscription: s, Name: browser, Cookie: browser}))
}

// pushed lets any pause or first retry pass, and wants one push.
func (w *world) pushed(phone *boardtest.Phone) boardtest.Push {
	w.t.Helper()
	w.Clock.Advance(time.Minute)
	w.flush()
	return next(w.t, phone.Pushes, 1)[0]
}

func (w *world) quiet(phone *boardtest.Phone) {
	w.t.Helper()
	w.Clock.Advance(time.Minute)
	w.flush()
	next(w.t, phone.Pushes, 0)
}

func wantEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheTestsPhoneDecryptsTheExampleOfRFC8291(t *testing.T) {
	decode := func(text string) []byte { return must(base64.RawURLEncoding.DecodeString(text)) }
	key, auth := must(ecdh.P256().NewPrivateKey(decode("q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94"))), decode("BTBZMqHH6r4Tts7J_aSIgg")
	body := decode("DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_" +
		"yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN")
	wantEqual(t, string(must(boardtest.DecryptPush(body, key, auth))), "When I grow up, I want to be a watermelon")
	auth[0]++
	if _, err := boardtest.DecryptPush(body, key, auth); err == nil {
		t.Error("it was decrypted with another secret")
	}
}

func TestAQuestionIsPushedSignedAndEncryptedAndItsReminderReplacesIt(t *testing.T) {
	w := newWorld(t)
	phone, c := w.phone()
	link := w.ask("Ship\u202e it?\nNow")
	push := w.pushed(phone)
	wantEqual(t, push.Shown.Title, "bot (Ana’s) asks for approval")
	wantEqual(t, push.Shown.Body, "WEB-1 · Ship it? Now")
	wantEqual(t, site+push.Shown.Path, link)
	wantEqual(t, push.ServerKey, must(w.Notifications.PushKey(t.Context())))
	wantEqual(t, push.Contact, site)
	wantEqual(t, push.Header.Get("TTL")+" "+push.Header.Get("Urgency"), "86400 high")
	topic := push.Header.Get("Topic")
	if !regexp.MustCompile(`^[\w-]{32}$`).MatchString(topic) || topic != push.Shown.Tag || topic == path.Base(link) {
		t.Errorf("the topic is %q, and the tag %q", topic, push.Shown.Tag)
	}
	if strings.Contains(string(push.Payload), "deploy") {
		t.Errorf("the exact action is in %s", push.Payload)
	}

	w.Clock.Advance(time.Hour)
	reminder := w.pushed(phone)
	wantEqual(t, reminder.Shown.Title, "Still waiting: bot (Ana’s) asks for approval")
	wantEqual(t, reminder.Header.Get("Topic"), topic)

	must(w.CreateTask(t.Context(), w.bot, board.NewTask{Title: "Plan", Assignee: "Ana"}))
	assigned := w.pushed(phone)
	wantEqual(t, assigned.Shown.Title+" "+assigned.Shown.Path, "bot (Ana’s) assigned you WEB-2 Plan /t/WEB-2")
	wantEqual(t, assigned.Header.Get("Urgency"), "normal")
	wantEqual(t, assigned.Header.Get("Topic") == topic, false)

	must(0, w.Notifications.TestChannel(t.Context(), w.ana.Actor, c.ID))
	test := w.pushed(phone)
	wantEqual(t, test.Shown.Title+" "+test.Header.Get("TTL"), "A test from Docket 300")
}

func TestEveryPushFitsAndKeepsTheEndsOfItsText(t *testing.T) {
	w := newWorld(t)
	phone, _ := w.phone()
	for _, letter := range []string{"a", "회", "😀", "<", `"`} {
		text := "Start" + strings.Repeat(letter, 990) + "end?"
		w.ask(text)
		one := w.pushed(phone)
		wantIn(t, one.Shown.Body, "Start"+strings.Repeat(letter, 100), "…", letter+"end?")

		key := must(w.CreateTask(t.Context(), w.bot, board.NewTask{Title: text})).Key
		_, _, err := w.AddComment(t.Context(), w.bot, board.NewComment{Task: key, Body: "@Ana " + text})
		must(0, err)
		mention := w.pushed(phone)
		wantIn(t, mention.Shown.Title, "mentioned you", "Start"+letter)
		wantIn(t, mention.Shown.Body, "@Ana Start"+letter)

		for range 12 {
			w.ask(text)
		}
		batch := w.pushed(phone)
		wantEqual(t, batch.Shown.Title+" "+batch.Shown.Path, "12 questions wait for an answer /inbox")
		wantEqual(t, strings.Count(batch.Shown.Body, "asks for approval"), 4)
		wantEqual(t, [3]int{one.Size, mention.Size, batch.Size}, [3]int{2048, 2048, 2048})
	}
}

func TestAPushNamesAContactThatCouldBeOnTheInternet(t *testing.T) {
	w := newWorld(t)
	phone, c := w.phone()
	const placeholder = "mailto:docket@example.com"
	for publicURL, want := range map[string]string{
		"https://Board.example.org:8443": "https://board.example.org", "https://laptop.tail1234.ts.net": "https://laptop.tail1234.ts.net",
		"http://localhost:7070": placeholder, "http://127.0.0.1:7070": placeholder, "https://[::1]": placeholder,
		"https://docket.local": placeholder, "https://docket.internal": placeholder, "https://dev": placeholder,
	} {
		w.options.PublicURL = publicURL // only named in the push, and never dialled
		must(0, w.Notifications.TestChannel(t.Context(), w.ana.Actor, c.ID))
		push := w.pushed(phone)
		wantEqual(t, push.Contact+" "+push.Shown.Path, want+" /inbox")
	}
}

func TestThePushKeyIsMadeOnceAndKept(t *testing.T) {
	w := newWorld(t)
	var keys [8]string
	var asking sync.WaitGroup
	for i := range keys {
		asking.Go(func() { keys[i] = must(w.Notifications.PushKey(t.Context())) })
	}
	asking.Wait()
	w.Restart(time.Hour)
	for _, key := range keys {
		wantEqual(t, key, must(w.Notifications.PushKey(t.Context())))
	}
}

func TestAGoneSubscriptionIsDropped(t *testing.T) {
	w := newWorld(t)
	for _, status := range []int32{http.StatusNotFound, http.StatusGone} {
		phone, _ := w.phone()
		phone.Status.Store(status)
		w.ask("Ship?")
		w.pushed(phone)
		wantEqual(t, w.devices(w.ana.Actor), "")
		w.ask("Again?")
		w.quiet(phone)
	}
}

func TestAPushThatFailsIsRetriedAndFollowsNoRedirect(t *testing.T) {
	w := newWorld(t)
	phone, c := w.phone()
	w.ask("Ship?")
	for _, status := range []int32{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusServiceUnavailable, http.StatusTemporaryRedirect} {
		phone.Status.Store(status)
		w.pushed(phone)
		state := w.state(c)
		if shown := state.Address + state.Sendings[0].Error; state.Waiting != 1 || state.RetryAt.IsZero() || strings.Contains(shown, path.Base(phone.Endpoint)) {
			t.Errorf("after %d the channel is %+v", status, state)
		}
	}
	phone.Status.Store(http.StatusCreated)
	wantIn(t, w.pushed(phone).Shown.Body, "Ship?")
	w.quiet(phone)
}

func TestAPushDoesNotReachThisMachineUnlessAllowed(t *testing.T) {
	w := newWorld(t)
	w.options.Allowed = nil
	phone, c := w.phone()
	w.ask("Ship?")
	w.quiet(phone)
	wantIn(t, w.state(c).Sendings[0].Error, "--allow-network")
}

func TestAQuestionThatHasEndedIsNotPushed(t *testing.T) {
	w := newWorld(t)
	phone, _ := w.phone()
	must(w.AnswerQuestion(t.Context(), w.ana.Actor, board.NewAnswer{Question: path.Base(w.ask("Ship?"))}))
	w.quiet(phone)
}

func TestASubscriptionThatIsRenewedDuringASendingIsKept(t *testing.T) {
	w := newWorld(t)
	w.phone()
	w.ask("Ship?")
	sending := must(w.Notifications.TakeDeliveries(t.Context(), 0))[0]
	renewed := boardtest.NewPhone(t)
	must(0, w.Notifications.RenewDevice(t.Context(), "phone", renewed.Subscription))
	must(0, w.Notifications.ReportDelivery(t.Context(), sending, notify.Report{Error: "HTTP 410", Gone: true}))
	wantIn(t, w.pushed(renewed).Shown.Body, "Ship?")
}
