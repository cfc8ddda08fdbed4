package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/notify"
	"docket/web/internal/browsertest"
)

// offline keeps Chromium from its real push service, and from every other host.
var offline = chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")

// fakeSubscriptions stands in for the part of the browser that talks to a push service. It hands out localStorage.next.
const fakeSubscriptions = `{
	const current = () => localStorage.subscription ? {
		options: {applicationServerKey: Uint8Array.fromBase64(localStorage.serverKey, {alphabet: "base64url"}).buffer},
		toJSON: () => JSON.parse(localStorage.subscription),
		unsubscribe: async () => delete localStorage.subscription,
	} : null;
	PushManager.prototype.getSubscription = async () => current();
	PushManager.prototype.subscribe = async ({userVisibleOnly, applicationServerKey}) => {
		if (!localStorage.next || !userVisibleOnly) throw new DOMException("Registration failed", "AbortError");
		if (localStorage.subscription && localStorage.serverKey !== applicationServerKey) throw new DOMException("Another key", "InvalidStateError");
		localStorage.subscription ??= localStorage.next;
		localStorage.serverKey = applicationServerKey;
		return current();
	};
}`

const deviceSwitch = "#browser-notifications"

// pushable is Ana's browser at her Notifications page.
func (m *team) pushable() window {
	return m.browse(m.ana, "/account", offline).permit(browser.PermissionSettingGranted).running(fakeSubscriptions).running(spy).open(ownChannels)
}

// stores puts a new phone's subscription under a key of localStorage, for fakeSubscriptions.
func (w window) stores(key string) *boardtest.Phone {
	phone := boardtest.NewPhone(w.site.t)
	w.until(`localStorage[%s] = %s`, key, subscriptionJSON(phone))
	return phone
}

func subscriptionJSON(p *boardtest.Phone) string {
	return fmt.Sprintf(`{"endpoint": %q, "keys": {"p256dh": %q, "auth": %q}}`, p.Endpoint, p.Key, p.Auth)
}

func (w window) turnOnPush() *boardtest.Phone {
	phone := w.stores("next")
	w.click("button", "Notify this device")
	w.sees(deviceSwitch, "On, even while Docket is closed")
	return phone
}

// awaitPush runs the real sender until a push arrives. It then moves the clock past the channel's pause.
func (m *team) awaitPush(phone *boardtest.Phone) boardtest.Push {
	m.t.Helper()
	ctx, stop := context.WithTimeout(m.t.Context(), time.Minute)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		notify.Run(ctx, m.Notifications, notify.Options{PublicURL: m.public, Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}})
	}()
	defer func() {
		stop()
		<-stopped
		m.Clock.Advance(time.Minute)
	}()
	select {
	case push := <-phone.Pushes:
		return push
	case <-ctx.Done():
		m.t.Fatal("no push came")
		return boardtest.Push{}
	}
}

// worker is the site's service worker, as a window to run scripts in.
func (w window) worker() window {
	for _, each := range must(chromedp.Targets(w.ctx)) {
		if each.URL == w.site.url+"/service-worker.js" {
			return w.attach(each.TargetID)
		}
	}
	w.site.t.Fatal("no service worker is running")
	return w
}

func (w window) attach(id target.ID) window {
	ctx, detach := chromedp.NewContext(w.ctx, chromedp.WithTargetID(id))
	w.site.t.Cleanup(detach)
	return w.site.window(browsertest.Attached(ctx, w.site.t))
}

// deliverer gives a function that hands a decrypted push to the service worker, as the browser would.
func (w window) deliverer() func(payload string) {
	registrations := chromedp.Events(w.ctx, serviceworker.WorkerRegistrationUpdated)
	must(chromedp.Call(w.ctx, serviceworker.Enable, cdp.Empty{}))
	for event, err := range registrations {
		check(err)
		for _, r := range event.Registrations {
			if r.ScopeURL == w.site.url+"/" {
				return func(payload string) {
					must(chromedp.Call(w.ctx, serviceworker.DeliverPushMessage,
						serviceworker.DeliverPushMessageParams{Origin: w.site.url, RegistrationID: r.RegistrationID, Data: payload}))
				}
			}
		}
	}
	panic("no service worker is registered")
}

// recordShown lists in self.shown the notifications that the browser has accepted from the worker. Asking the browser for them
// while one is being shown can make it forget that one.
const recordShown = `(self.shown = [], (show => registration.showNotification = async (...args) => {
	await show(...args);
	shown.push(...await registration.getNotifications({tag: args[1].tag}));
})(registration.showNotification.bind(registration)))`

// clickShown clicks the latest notification, and gives what the worker did. Only a real click may focus or open a window, so
// those two steps are recorded and not taken.
const clickShown = `await new Promise(done => {
	clients.openWindow = async (url) => done("open " + url);
	WindowClient.prototype.focus = async function () { done("focus " + this.url); return this; };
	dispatchEvent(Object.assign(new NotificationEvent("notificationclick", {notification: shown.at(-1)}), {waitUntil() {}}));
})`

func TestChromiumWouldInstallDocket(t *testing.T) {
	m := newTeam(t)
	visitor := m.browse(boardtest.Person{}, "/login", offline)
	for _, problem := range must(chromedp.Call(visitor.ctx, cdppage.GetInstallabilityErrors, cdp.Empty{})).InstallabilityErrors {
		t.Errorf("Chromium says %s", problem.ErrorID)
	}
	read := must(chromedp.Call(visitor.ctx, cdppage.GetAppManifest, cdppage.GetAppManifestParams{}))
	for _, problem := range read.Errors {
		t.Error(problem.Message)
	}
	type icon struct{ Src, Sizes string }
	var manifest struct{ Icons []icon }
	check(json.Unmarshal([]byte(read.Data), &manifest))
	apple := m.stranger().get("/login").one(attr("rel", "apple-touch-icon")).get("href")
	for _, icon := range append(manifest.Icons, icon{apple, "180x180"}, icon{"/icon-badge.png", "96x96"}) {
		size := must(png.DecodeConfig(strings.NewReader(m.stranger().get(icon.Src).is(http.StatusOK).body)))
		if fmt.Sprintf("%dx%d", size.Width, size.Height) != icon.Sizes {
			t.Errorf("%s is not %s", icon.Src, icon.Sizes)
		}
	}
}

func TestAPushIsShownOnceAndAClickOnlyOpensItsQuestion(t *testing.T) {
	m := newTeam(t)
	ana := m.pushable()
	ana.click("button", "Only in open tabs")
	ana.until(`shown.pop()`)
	phone := ana.turnOnPush()
	ana.sees(".channel", "Chrome on Linux")
	ana.focuses("#notify-off")
	ana.audit("a device that gets pushes")

	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "배포할까요 <b>now</b>?"})
	push := m.awaitPush(phone)
	if push.ServerKey != must(evaluate[string](ana, `localStorage.serverKey`)) {
		t.Error("the browser subscribed with another key than the one that signs")
	}
	deliver, worker := ana.deliverer(), ana.worker()
	worker.until(recordShown)
	deliver(string(push.Payload))
	worker.until(`shown.map(n => [n.title, n.body, n.actions.length]).join() === %s`, "claude (Ana’s) asks for approval,WEB-1 · 배포할까요 <b>now</b>?,0")
	// The tab has heard of the question too, and its own notifications are now off.
	ana.sees("#inbox-count", "1")
	ana.until(`!localStorage.notify && shown.length === 0`)

	clicked := func(want string) {
		t.Helper()
		if got := strings.Replace(must(evaluate[string](worker, clickShown)), m.url, "", 1); got != want {
			t.Errorf("the click did %q, want %q", got, want)
		}
	}
	clicked("open /q/" + id)
	ana.open("/q/" + id)
	clicked("focus /q/" + id)
	if state := m.question(id).State; state != board.Unanswered {
		t.Errorf("the approval is %s", state)
	}

	ana.open("/p/WEB")
	for _, payload := range []string{`{"path": "https://example.com/q/1"}`, `{"path": "//example.com"}`, `{"path": "javascript:1"}`, "not JSON"} {
		worker.until(`shown = []`)
		deliver(payload)
		worker.until(`shown[0]?.title === "Docket"`)
		clicked("open /inbox")
	}
	ana.until(`(await caches.keys()).length === 0 && !(await indexedDB.databases()).length`)
}

func TestAPressWhileTheLastChangeIsUnderWayIsNotLost(t *testing.T) {
	ana := newTeam(t).pushable()
	ana.stores("next")
	ana.until(`[$("#notify-tabs"), $("#notify-push")].map(button => button.click())`)
	ana.sees(deviceSwitch+":not([aria-busy])", "On, even while Docket is closed")
}

func TestThePageMendsAChangedSubscriptionAndTurnsItOff(t *testing.T) {
	m := newTeam(t)
	ana := m.pushable()
	ana.click("button", "Notify this device")
	ana.sees(deviceSwitch+" .problem", "could not reach its push service")
	ana.turnOnPush()
	channel := m.channels("")[0].ID

	for name, c := range map[string]struct{ key, script string }{
		"replaced":    {"subscription", `true`},
		"lost":        {"next", `delete localStorage.subscription`},
		"another key": {"next", `localStorage.serverKey = "AAAA"`},
	} {
		before, phone := m.channels("")[0].Device.Fingerprint, ana.stores(c.key)
		ana.until(c.script)
		ana.open(ownChannels).until(`$("[data-fingerprint]").dataset.fingerprint !== %s`, before)
		m.ask(board.NewQuestion{Kind: board.Text, Prompt: name})
		if push := m.awaitPush(phone); !strings.Contains(push.Shown.Body, name) || m.channels("")[0].ID != channel {
			t.Errorf("%s: the push is %s, and the channels are %+v", name, push.Payload, m.channels(""))
		}
	}
	m.staysUnchanged(func() { ana.open(ownChannels).sees(deviceSwitch+":not([aria-busy])", "On, even") })

	ana.click("button", "Turn off")
	ana.sees("#channels", "None yet")
	ana.until(`$("#notify-push") && !localStorage.subscription`)

	// A device that is removed elsewhere stays removed.
	ana.turnOnPush()
	check(m.Notifications.RemoveChannel(t.Context(), m.ana.Actor, m.channels("")[0].ID))
	ana.open(ownChannels).sees(deviceSwitch+":not([aria-busy])", "Off.")
}

func TestTheServiceWorkerRenewsASubscriptionAfterTheSessionHasExpired(t *testing.T) {
	// Chromium keeps secure cookies from loopback, so the site can believe that it is on HTTPS.
	s := newSiteAt(t, "https://docket.example.com")
	m := &team{site: s, ana: s.Person("Ana", board.Admin)}
	ana := s.browse(boardtest.Person{}, "/login", offline).permit(browser.PermissionSettingGranted).running(fakeSubscriptions)
	ana.until(`document.cookie = %s`, "__Host-docket_session="+m.ana.Session+"; Secure; Path=/")
	ana.open(ownChannels).turnOnPush()
	worker := ana.worker()
	ana.do(chromedp.Navigate("about:blank"))
	s.Clock.Advance(31 * 24 * time.Hour)

	renewed := boardtest.NewPhone(t)
	worker.until(`await new Promise(done => {
		PushManager.prototype.subscribe = async ({applicationServerKey}) => applicationServerKey === %s && {toJSON: () => JSON.parse(%s)};
		dispatchEvent(Object.assign(new Event("pushsubscriptionchange"), {newSubscription: null, waitUntil: (work) => done(work.then(() => true))}));
	})`, must(s.Notifications.PushKey(t.Context())), subscriptionJSON(renewed))
	laptop := s.stranger().signInAs("ana").with("Docket-Script", "1")
	laptop.get(ownChannels).press("Send test", nil)
	if push := m.awaitPush(renewed); push.Shown.Title != "A test from Docket" {
		t.Errorf("the push is %s", push.Payload)
	}
}
