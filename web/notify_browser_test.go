package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"docket/board"
)

// spy lists in window.shown the real notifications that a page makes.
const spy = `window.shown = []; window.Notification = class extends Notification { constructor(...args) { super(...args); shown.push(this); } };`

// running runs a script before those of every page that the tab opens from now on.
func (w window) running(script string) window {
	must(chromedp.Call(w.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: script}))
	return w
}

func (w window) permit(setting browser.PermissionSetting) window {
	must(chromedp.CallBrowser(w.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: setting, Origin: w.site.url,
	}))
	return w
}

// notified is Ana's browser, with notifications turned on and a question that it has heard of before that.
func (m *team) notified() window {
	w := m.browse(m.ana, "/account").permit(browser.PermissionSettingGranted).running(spy).open(ownChannels)
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Before?"})
	w.sees("#inbox-count", "1")
	w.click("#browser-notifications button", "Only in open tabs")
	w.until(`shown.pop()?.title === "Notifications are on"`)
	return w
}

// showed waits until a tab has shown just these notifications, given by their bodies.
func (w window) showed(bodies ...string) {
	w.site.t.Helper()
	w.until(`shown.map(n => n.body).join("|") === %s`, strings.Join(bodies, "|"))
}

// clickLast clicks the latest notification, and gives the path of the tab that opens.
func (w window) clickLast() string {
	opened := chromedp.WaitNewTarget(w.ctx, func(i *target.Info) bool { return strings.HasPrefix(i.URL, w.site.url) })
	w.until(`shown.at(-1).dispatchEvent(new Event("click"))`)
	id, tabs := <-opened, must(chromedp.Targets(w.ctx))
	return strings.TrimPrefix(tabs[slices.IndexFunc(tabs, func(i *target.Info) bool { return i.TargetID == id })].URL, w.site.url)
}

func TestANewQuestionNotifiesOnceAmongTabsAndAClickOnlyOpensIt(t *testing.T) {
	m := newTeam(t)
	m.Person("Ben", board.Member)
	first := m.notified()
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "For Ben?", To: []string{"Ben"}})
	must(m.Ask(t.Context(), m.ana.Actor, board.NewQuestion{Kind: board.Text, Prompt: "To myself?", To: []string{"Ana"}}))
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?"})
	first.showed("WEB-4 · Deploy?")
	first.until(`shown[0].title === "claude (Ana’s) asks for approval"`)
	if path := first.clickLast(); path != "/q/"+id || m.question(id).State != board.Unanswered {
		t.Errorf("the click opened %s, and the approval is %s", path, m.question(id).State)
	}

	second := first.newTab().running(spy).open("/p/WEB")
	m.Clock.Advance(time.Minute)
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Which?"})
	second.sees("#inbox-count", "4")
	first.showed("WEB-4 · Deploy?", "WEB-5 · Which?")
	second.showed()
}

func TestAnotherTabTakesOverAndRepeatsNothing(t *testing.T) {
	m := newTeam(t)
	first := m.notified()
	second := first.newTab().running(spy).open("/p/WEB")
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "One?"})
	second.sees("#inbox-count", "2")
	second.until(`(await navigator.locks.query()).pending.length === 1`)
	// Either may have won the lock. A second lock tells whether its holder is this tab.
	leader, other := first, second
	if must(evaluate[bool](second, `navigator.locks.request("who", async () => new Set((await navigator.locks.query()).held.map(lock => lock.clientId)).size === 1)`)) {
		leader, other = second, first
	}
	leader.showed("WEB-2 · One?")
	leader.do(chromedp.Navigate("about:blank"))
	m.Clock.Advance(time.Minute)
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Two?"})
	other.showed("WEB-3 · Two?")
}

func TestQuestionsThatWereThereAtLoadOrCameWhileOffDoNotNotify(t *testing.T) {
	m := newTeam(t)
	ana := m.notified()
	ana.do(chromedp.Navigate("about:blank"))
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "While closed?"})
	ana.open(ownChannels).until(`(await navigator.locks.query()).held.length === 1`)
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "While open?"})
	ana.showed("WEB-3 · While open?")

	m.Clock.Advance(time.Minute)
	ana.click("#browser-notifications button", "Turn off")
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "While off?"})
	ana.sees("#inbox-count", "4")
	ana.click("#browser-notifications button", "Only in open tabs")
	ana.until(`shown.length === 2 && shown.pop()`)
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "On again?"})
	ana.showed("WEB-3 · While open?", "WEB-5 · On again?")
}

func TestABurstOfQuestionsIsOneNotificationThatOpensTheInbox(t *testing.T) {
	m := newTeam(t)
	ana := m.notified()
	for _, total := range []string{"20", "40"} {
		for i := range 20 {
			m.ask(board.NewQuestion{Kind: board.Text, Prompt: fmt.Sprint(total, i)})
		}
		ana.until(`shown.at(-1)?.title === %s`, total+" new questions for you")
	}
	// A notification replaces the one that has its tag.
	ana.until(`shown.every(n => n.tag && n.tag === shown[0].tag && !n.renotify)`)
	if path := ana.clickLast(); path != "/inbox" {
		t.Errorf("the click opened %s", path)
	}
}

func TestABrowserThatWillNotNotifySaysWhy(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/account").permit(browser.PermissionSettingDenied)
	explains := func(w window, why string) {
		t.Helper()
		w.sees("#browser-notifications", why)
		w.until(`!$("#browser-notifications button")`)
	}
	explains(ana.open(ownChannels), "blocks notifications")
	ana.permit(browser.PermissionSettingGranted)
	explains(ana.newTab().running(`delete window.Notification`).open(ownChannels), "cannot show notifications")
	explains(ana.newTab().running(`Object.defineProperty(window, "isSecureContext", {value: false})`).open(ownChannels), "HTTPS")

	explains(ana.newTab().running(`delete window.Notification; navigator.standalone = false`).open(ownChannels), "Add to Home Screen")
	explains(ana.newTab().running(`delete window.Notification; navigator.standalone = true`).open(ownChannels), "16.4 or later")

	old := ana.newTab().running(`delete window.PushManager`).open(ownChannels)
	old.sees("#browser-notifications", "has no Web Push")
	old.until(`$("#notify-tabs") && !$("#notify-push")`)

	phone := ana.newTab().running(`window.Notification = class extends Notification { constructor() { throw new TypeError("Illegal constructor"); } }`).open(ownChannels)
	phone.click("#browser-notifications button", "Only in open tabs")
	phone.sees("#browser-notifications .problem", "cannot show notifications from a tab")
	phone.sees("#browser-notifications", "Off.")
}

func TestNewQuestionsAreOnlyThePersonsOpenOnesSinceTheGivenStamps(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Member)
	type arrivals struct {
		Stamps      map[string]string
		Count       int
		Title, Body string
	}
	read := func(b tab, query string) (a arrivals) {
		check(json.Unmarshal([]byte(b.get("/inbox/arrivals?"+query).is(http.StatusOK).body), &a))
		return a
	}
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Old?"})
	since := "WEB=" + read(m.tab, "").Stamps["WEB"]
	must(m.AnswerQuestion(t.Context(), m.ana.Actor, board.NewAnswer{Question: m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Settled?"}), Value: "Yes"}))
	must(m.Ask(t.Context(), ben.Actor, board.NewQuestion{Kind: board.Text, Prompt: "Anybody?"}))
	if got := read(m.tab, since); got.Count != 0 {
		t.Errorf("got %+v", got)
	}
	must(m.Ask(t.Context(), ben.Actor, board.NewQuestion{Kind: board.Text, Prompt: "Left\u202e or right?", To: []string{"Ana", "Ben"}}))
	if got := read(m.tab, since); got.Count != 1 || got.Title != "Ben asks" || got.Body != "WEB-4 · Left or right?" {
		t.Errorf("Ana got %+v", got)
	}
	if got := read(m.as(ben), since); got.Count != 0 {
		t.Errorf("Ben got %+v", got)
	}
}
