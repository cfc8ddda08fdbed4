package notify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/notify"
)

// devices lists a person's channels by name, with a star on that of the actor's own browser.
func (w *world) devices(a board.Actor) string {
	var names []string
	for _, c := range must(w.Notifications.Channels(w.t.Context(), a, "")) {
		if c.Device.Current {
			c.Device.Name += "*"
		}
		names = append(names, c.Device.Name)
	}
	return strings.Join(names, " ")
}

func (w *world) signIn(p boardtest.Person) boardtest.Person {
	p.Session = must(w.Accounts.SignIn(w.t.Context(), account.Credentials{Email: p.Email, Password: boardtest.Password})).Secret
	p.Actor = must(w.Accounts.ActorForSession(w.t.Context(), p.Session))
	return p
}

func wantRefused(t *testing.T, err error, code board.Code) {
	t.Helper()
	if err == nil || board.ErrorOf(err).Code != code {
		t.Errorf("got %v, want %s", err, code)
	}
}

func TestABrowserThatSubscribesAgainKeepsOneChannelAndItsNotices(t *testing.T) {
	w := newWorld(t)
	old, first := w.phone()
	w.ask("Ship?")
	wantEqual(t, w.subscribe(w.ana.Actor, "phone", old.Subscription).Device, first.Device)

	// Any one of the endpoint, the cookie and the session shows that it is the same browser.
	later, renewed := w.signIn(w.ana), boardtest.NewPhone(t)
	wantEqual(t, w.subscribe(later.Actor, "new cookie", old.Subscription).ID, first.ID)
	wantEqual(t, w.subscribe(w.ana.Actor, "new cookie", boardtest.NewPhone(t).Subscription).ID, first.ID)
	last := w.subscribe(w.ana.Actor, "phone", renewed.Subscription)
	wantEqual(t, last.ID, first.ID)
	wantEqual(t, last.Device.Fingerprint == first.Device.Fingerprint, false)
	wantEqual(t, w.devices(w.ana.Actor), "phone*")
	wantIn(t, w.pushed(renewed).Shown.Body, "Ship?")
	w.quiet(old)
}

func TestWhoeverUsesABrowserNextIsNotSentTheLastPersonsNotices(t *testing.T) {
	w := newWorld(t)
	ben := w.Person("Ben", board.Viewer)
	phone, _ := w.phone()
	w.ask("For Ana?")
	w.subscribe(ben.Actor, "cookies were cleared", phone.Subscription)
	wantEqual(t, w.devices(w.ana.Actor)+"|"+w.devices(ben.Actor), "|cookies were cleared*")
	w.quiet(phone)

	phone, _ = w.phone()
	w.ask("For Ana?")
	must(0, w.Notifications.ResumeDevice(t.Context(), w.signIn(ben).Actor, "phone"))
	wantEqual(t, w.devices(w.ana.Actor), "")
	w.quiet(phone)
}

func TestADeviceOutlivesItsSessionUntilItSignsOut(t *testing.T) {
	w := newWorld(t)
	phone, _ := w.phone()
	w.Restart(31 * 24 * time.Hour)
	_, err := w.Accounts.ActorForSession(t.Context(), w.ana.Session)
	if err == nil {
		t.Fatal("the session has not expired")
	}
	w.ask("Still there?")
	w.pushed(phone)

	again, laptop := w.signIn(w.ana), w.signIn(w.ana)
	must(0, w.Notifications.ResumeDevice(t.Context(), again.Actor, "phone"))
	wantEqual(t, w.devices(again.Actor)+" "+w.devices(laptop.Actor), "phone* phone")
	must(0, w.Accounts.SignOut(t.Context(), again.Session))
	wantEqual(t, w.devices(laptop.Actor), "")
	wantRefused(t, w.Notifications.RenewDevice(t.Context(), "phone", phone.Subscription), board.NotFound)
}

func TestWhatEndsASignInEndsItsDevice(t *testing.T) {
	type scene struct {
		*world
		phone, laptop boardtest.Person
	}
	change := func(c account.PersonChange) func(scene) error {
		return func(s scene) error { return s.Accounts.UpdatePerson(s.t.Context(), s.ana.Actor, s.phone.Email, c) }
	}
	for name, c := range map[string]struct {
		act  func(scene) error
		left string
	}{
		"signing out": {func(s scene) error { return s.Accounts.SignOut(s.t.Context(), s.phone.Session) }, "laptop"},
		"signing it out from another": {func(s scene) error {
			return s.Accounts.SignOutBrowser(s.t.Context(), s.laptop.Actor, must(s.Accounts.Browsers(s.t.Context(), s.phone.Actor))[0].ID)
		}, "laptop"},
		"signing out all others": {func(s scene) error { return s.Accounts.SignOutOtherBrowsers(s.t.Context(), s.laptop.Actor) }, "laptop"},
		"a new password":         {change(account.PersonChange{Password: new(boardtest.Password)}), ""},
		"revoking all":           {change(account.PersonChange{RevokeAll: true}), ""},
		"a new role":             {change(account.PersonChange{Role: board.Viewer}), "phone laptop"},
		"a reset": {func(s scene) error {
			link := must(s.Accounts.NewResetLink(s.t.Context(), s.ana.Actor, s.phone.Email))
			_, err := s.Accounts.ResetPassword(s.t.Context(), account.PasswordReset{Secret: link.Secret, Password: boardtest.Password})
			return err
		}, ""},
		"disabling": {func(s scene) error {
			must(0, change(account.PersonChange{Disabled: new(true)})(s))
			return change(account.PersonChange{Disabled: new(false)})(s)
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := scene{world: w, phone: w.Person("Ben", board.Member)}
			s.laptop = w.signIn(s.phone)
			w.subscribe(w.ana.Actor, "Ana's", boardtest.NewPhone(t).Subscription)
			w.subscribe(s.phone.Actor, "phone", boardtest.NewPhone(t).Subscription)
			w.subscribe(s.laptop.Actor, "laptop", boardtest.NewPhone(t).Subscription)
			wantEqual(t, must(w.Accounts.Leftovers(t.Context(), w.ana.Actor, s.phone.Email)).Channels, 0)
			must(0, c.act(s))
			wantEqual(t, w.devices(w.signIn(s.phone).Actor), c.left)
			wantEqual(t, w.devices(w.ana.Actor), "Ana's*")
		})
	}
}

func TestABadSubscriptionIsRefusedAndLosesNothing(t *testing.T) {
	w := newWorld(t)
	phone, c := w.phone()
	good := phone.Subscription
	for _, bad := range []notify.Subscription{
		{},
		{Endpoint: "javascript:alert(1)", Key: good.Key, Auth: good.Auth},
		{Endpoint: strings.Replace(good.Endpoint, "//", "//user:password@", 1), Key: good.Key, Auth: good.Auth},
		{Endpoint: good.Endpoint + "\x00", Key: good.Key, Auth: good.Auth},
		{Endpoint: good.Endpoint, Key: "B" + strings.Repeat("A", 86), Auth: good.Auth}, // not on the curve
		{Endpoint: good.Endpoint, Key: good.Key + "\n", Auth: good.Auth},
		{Endpoint: good.Endpoint, Key: good.Key, Auth: good.Auth[:20]},
	} {
		_, err := w.Notifications.Subscribe(t.Context(), w.ana.Actor, notify.NewDevice{Subscription: bad, Name: "phone", Cookie: "phone"})
		wantRefused(t, err, board.Invalid)
		wantRefused(t, w.Notifications.RenewDevice(t.Context(), "phone", bad), board.Invalid)
	}
	long := good
	long.Endpoint += strings.Repeat("a", 2048)
	wantRefused(t, w.Notifications.RenewDevice(t.Context(), "phone", long), board.TooLarge)
	wantRefused(t, w.Notifications.RenewDevice(t.Context(), "", good), board.NotFound)
	for _, a := range []board.Actor{w.bot, board.Operator()} {
		_, err := w.Notifications.Subscribe(t.Context(), a, notify.NewDevice{Subscription: good, Name: "phone", Cookie: "phone"})
		wantRefused(t, err, board.Forbidden)
	}
	_, err := w.Notifications.AddChannel(t.Context(), w.ana.Actor, notify.NewChannel{Kind: notify.PushChannel, Address: good.Endpoint})
	wantRefused(t, err, board.Invalid)
	wantRefused(t, w.Notifications.RemoveChannel(t.Context(), w.Person("Ben", board.Admin).Actor, c.ID), board.NotFound)
	wantEqual(t, w.state(c).Device, c.Device)
}

func TestDevicesCountTowardTheLimitOnChannels(t *testing.T) {
	w := newWorld(t)
	phone, _ := w.phone()
	for i := range 9 {
		w.channel(notify.NtfyChannel, fmt.Sprint(phone.Endpoint, "/", i))
	}
	w.phone() // the same browser again
	_, err := w.Notifications.Subscribe(t.Context(), w.signIn(w.ana).Actor, notify.NewDevice{Subscription: phone.Subscription, Name: "laptop", Cookie: "laptop"})
	wantRefused(t, err, board.TooLarge)
}
