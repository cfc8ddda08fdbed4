package web_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/notify"
)

const axeRun = `axe.run({runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"], resultTypes: ["violations"], preload: false})
	.then(({violations}) => violations.filter(v => ["serious", "critical"].includes(v.impact))
		.map(v => v.id + ": " + v.nodes.slice(0, 3).map(n => n.html.slice(0, 150) + " " + n.failureSummary).join("; ")))`

// audit runs axe-core on what a window shows, light and dark, and checks that nothing makes the page scroll sideways.
func (w window) audit(name string) {
	t := w.site.t
	t.Helper()
	axe, err := os.ReadFile("../node_modules/axe-core/axe.min.js")
	if err != nil {
		missing(t, "this test needs `npm ci` run in the project's folder")
	}
	w.until(`document.readyState === "complete" && ` + nothingMoves)
	must(w.tab.Evaluate(string(axe) + `;""`))
	for scheme, width := range map[string]int{"light": 1440, "dark": 390} {
		if w.site.audits%2 == 1 { // so that both schemes meet both widths over the pages
			width = 1440 + 390 - width
		}
		w.tab.SetDark(scheme == "dark")
		w.tab.Resize(width, 900)
		// Tables are fitted in the frame after a resize. A hidden tab has no frames.
		w.until(`document.hidden || (await new Promise(requestAnimationFrame), await new Promise(requestAnimationFrame))`)
		w.until(`(scrollTo(0, 0), true)`) // or the phone's top bar covers whatever has scrolled under it
		for _, problem := range must(evaluate[[]string](w, axeRun)) {
			t.Errorf("%s, %s at %d: %s", name, scheme, width, problem)
		}
		if must(evaluate[bool](w, `document.documentElement.scrollWidth > innerWidth`)) {
			t.Errorf("%s scrolls sideways at %d", name, width)
		}
	}
	w.site.audits++
	w.tab.Resize(1440, 900)
}

var taskAction = regexp.MustCompile(`^/t/[\w-]+(/\w+|$)|\?.*`)

func TestAxeFindsNothingSeriousOnAnyPage(t *testing.T) {
	m := newTeam(t)
	m.Person("Omar", board.Member)
	m.Project(board.NewProject{Key: "NEW"})
	m.furnish("WEB", "Plan")
	m.Clock.Advance(time.Minute)
	m.report(notify.Report{Error: "HTTP 429", RetryAfter: time.Hour})
	ana, audited := m.browse(m.ana, "/p/WEB"), map[string]bool{}
	pages := m.tab.crawl("/p/WEB", "/search?q=plan", "/search")
	for _, path := range slices.Sorted(maps.Keys(pages)) {
		// Every task's own page, but each prompt and each sort of a list once.
		kind := path
		if m := taskAction.FindStringSubmatch(path); m != nil && m[1] != "" {
			kind = m[1]
		} else if strings.HasPrefix(path, "/p/NEW/") || strings.HasPrefix(path, "/connect?") {
			kind, _, _ = strings.Cut(path, "?")
		}
		if p := pages[path]; p.status == 200 && strings.HasPrefix(p.header.Get("Content-Type"), "text/html") && !audited[kind] {
			audited[kind] = true
			ana.open(path).audit(path)
		}
	}
	for path, delivered := range map[string]string{ownChannels: "Confirmation link delivered", projectChannels: "Stuck task delivered"} {
		pages[path].shows(delivered, "HTTP 429", "next try", "1 earlier")
		if !audited[path] {
			t.Errorf("%s was not audited", path)
		}
	}
	if len(audited) < 40 {
		t.Errorf("only %d pages were found", len(audited))
	}
}

func TestAxeFindsNothingSeriousInDialogsRefusalsAndSignedOutPages(t *testing.T) {
	m := newTeam(t)
	m.furnish("WEB", "Plan")
	ana := m.browse(m.ana, "/p/WEB")
	for key, shown := range map[string]string{"c": "#prompt", "?": "#keys"} {
		ana.open("/p/WEB").keys(key)
		ana.sees(shown, "")
		ana.audit(shown)
	}
	ana.open("/p/WEB").click("#card-WEB-4", "")
	ana.click("#field-body", "")
	ana.keys("@")
	ana.sees("#mention-menu", "")
	ana.audit("the panel")

	ana.open("/p/WEB/list").click("#select-all", "")
	ana.click("#bulk button", "Archive")
	ana.sees(".toast", "")
	ana.audit("a refused bulk change")

	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Scale?", ExactAction: `{"replicas": 30}`, Editable: true})
	approval := "#question-" + id
	ana.open("/inbox?open="+id).click(approval+" .opener", "Edit the action")
	ana.click(approval+" [name=exact_action]", "")
	ana.keys("\b\bnew")
	ana.click(approval+" .decision button", "Approve")
	ana.sees(approval+" [role=alert]", "must stay JSON")
	ana.audit("an edited and refused approval")

	ana.open("/connect").click("button", "Create token")
	ana.sees("#connect-line", "")
	ana.audit("a new token")
	ana.open(ownChannels).click("button", "Add ntfy")
	ana.sees("#topic", "")
	ana.audit("a new topic")
	ana.open(projectChannels).click("#webhook-address", "")
	ana.keys("https://example.com/new\r")
	ana.sees("#signing-secret", "")
	ana.audit("a new webhook")
	ana.open("/refused").audit("not found")

	ana.open("/people").click("[name=email]", "")
	ana.keys("new@example.com\r")
	ana.sees("main", "/join?")
	ana.audit("a new invitation")
	invitation := regexp.MustCompile(`/join\?\S+`).FindString(must(evaluate[string](ana, `$("main").innerText`)))
	stranger := m.browse(boardtest.Person{}, "/login")
	stranger.audit("sign-in")
	stranger.open(invitation).audit("joining")
}

func TestAxeFindsNothingSeriousInTheFirstRun(t *testing.T) {
	s := newSiteAt(t, publicURL)
	s.browse(boardtest.Person{}, "/setup?link="+must(s.Accounts.NewSetupSecret(t.Context()))).audit("set-up")
}

func TestAxeFindsNothingSeriousInSingleSignOn(t *testing.T) {
	for name, off := range map[string]bool{"with passwords": false, "without": true} {
		t.Run(name, func(t *testing.T) {
			c := newCompany(t, account.SignOn{Domains: []string{"example.com"}, NoPasswords: off})
			c.link("bo@example.com")
			w := c.browse(c.ana, "/login")
			for _, path := range []string{
				"/login", "/login/sso/callback?state=refused", "/join?link=" + must(c.Accounts.Invite(t.Context(), c.ana.Actor, "cat@example.com", board.Member)).Secret,
				"/account", "/people", "/people/manage?email=bo@example.com", "/people/unlink?email=bo@example.com",
			} {
				w.open(path).audit(path)
			}
		})
	}
}
