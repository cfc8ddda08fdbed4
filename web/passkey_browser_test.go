package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

// keyedWindow is a browser at localhost with a virtual authenticator.
type keyedWindow struct {
	window
	key webauthn.AuthenticatorID
}

// newLocalTeam is a team whose server has its own address, 127.0.0.1, as the public one.
func newLocalTeam(t *testing.T) *team {
	s := newSiteAt(t, "")
	s.Project(board.NewProject{Key: "WEB", Name: "Website"})
	ana := s.Person("Ana", board.Admin)
	return &team{site: s, ana: ana, tab: s.as(ana), claude: s.Assistant(ana, account.NewToken{Assistant: "claude"})}
}

func (s *site) browseWithKey(p boardtest.Person) keyedWindow {
	local := *s
	local.url, local.asksForPasskeys = strings.Replace(s.url, "127.0.0.1", "localhost", 1), true
	w := local.browse(p, "/account")
	must(chromedp.Call(w.ctx, webauthn.Enable, webauthn.EnableParams{}))
	added := must(chromedp.Call(w.ctx, webauthn.AddVirtualAuthenticator, webauthn.AddVirtualAuthenticatorParams{Options: &webauthn.VirtualAuthenticatorOptions{
		Protocol: webauthn.AuthenticatorProtocolCtap2, Transport: webauthn.AuthenticatorTransportInternal,
		HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true,
	}}))
	return keyedWindow{w, added.AuthenticatorID}
}

// touches says whether the person touches their passkey when the browser asks.
func (w keyedWindow) touches(at bool) {
	must(chromedp.Call(w.ctx, webauthn.SetAutomaticPresenceSimulation, webauthn.SetAutomaticPresenceSimulationParams{AuthenticatorID: w.key, Enabled: at}))
}

func (w keyedWindow) addFirstPasskey() {
	w.site.t.Helper()
	w.open("/account")
	w.click("[name=passkey_name]", "")
	w.keys("Laptop\t" + boardtest.Password + "\r")
	w.sees("main", "The passkey is added")
}

// approve presses the button with the keyboard, which the guard against stray clicks lets through at once.
func (w keyedWindow) approve() {
	w.site.t.Helper()
	w.until(`!$("form[aria-busy]")`) // a form that is still showing its last reply takes a press for a double click
	w.tabTo(".decision button", "Approve")
	w.keys("\r")
}

// isRefused posts from the page, with its cookie and its proof, and wants a refusal with these words.
func (w keyedWindow) isRefused(path string, fields url.Values, words string) {
	w.site.t.Helper()
	got := must(evaluate[string](w.window, fmt.Sprintf(`fetch(%s, {
		method: "POST", body: new URLSearchParams(%s), headers: {"Docket-Proof": localStorage.getItem("proof"), "Docket-Script": "1"},
	}).then(async (reply) => reply.headers.get("Docket-Status") + " " +
		new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[role=alert]")?.textContent)`, jsString(path), jsString(fields.Encode()))))
	if !strings.HasPrefix(got, "403") || !strings.Contains(got, words) {
		w.site.t.Errorf("%s got %q, want 403 and %q", path, got, words)
	}
}

// recordAssertions keeps each assertion that the page posts. While window.withheld is set, the post goes without it.
const recordAssertions = `(() => {
	const send = fetch;
	window.fetch = (address, init) => {
		window.assertion = init?.body?.get("docket-passkey") ?? window.assertion;
		if (window.withheld && window.assertion && init?.body) init.body.set("docket-passkey", "withheld");
		return send(address, init);
	};
	return true;
})()`

func TestChromiumAddsAPasskeySignsInAndConfirmsWithIt(t *testing.T) {
	m := newLocalTeam(t)
	ana := m.browseWithKey(m.ana)
	ana.addFirstPasskey()
	ana.sees("#passkeys .row", "never used")
	ana.audit("a passkey")
	m.needPasskeys()

	ana.click("[name=passkey_name]", "")
	ana.keys("The same again\r")
	ana.sees("#passkey", "already has a passkey for your account")
	ana.click("#passkey button", "Cancel")

	ana.open("/login")
	check(m.Accounts.SignOut(t.Context(), m.ana.Session))
	ana.audit("signing in with a passkey")
	ana.click("button", "Sign in with a passkey")
	ana.until(`location.pathname === "/"`)

	// A plain form keeps its choices when the dialog is cancelled.
	ana.open("/people")
	ana.touches(false)
	ana.click("[name=email]", "")
	ana.keys("cy@example.com")
	ana.click(".choice", "Viewer")
	ana.click("button", "Create invitation")
	ana.sees("#passkey:modal", "invite cy@example.com as viewer")
	ana.audit("a confirmation")
	ana.click("#passkey button", "Cancel")
	ana.until(`!$("#passkey")`)
	ana.holds("[name=role]:checked", "viewer")
	ana.holds("[name=email]", "cy@example.com")
	ana.touches(true)
	ana.click("[name=email]", "")
	ana.keys("\r")
	ana.sees("main", "/join?link=")

	// So does a quick one, which here is in the task's panel.
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?", ExactAction: "deploy"})
	ana.open("/p/WEB")
	ana.click(".card a", "")
	ana.click("#panel [name=note]", "")
	ana.keys("Staging is green")
	ana.until(`!performance.getEntriesByType("resource").some(({name}) => name.includes("passkey.js"))`)
	ana.touches(false)
	ana.approve()
	ana.sees("#passkey:modal", `approve "Deploy?" on WEB-1`)
	ana.keys(kb.Escape)
	ana.sees("#panel [role=alert]", "Confirm with your passkey")
	ana.holds("#panel [name=note]", "Staging is green")
	ana.touches(true)
	ana.approve()
	ana.sees(".settlement", "Approved")
	if answer := must(m.Question(t.Context(), m.claude.Actor, id)).Answer; !answer.Passkey || answer.Note != "Staging is green" {
		t.Errorf("the answer is %+v", answer)
	}

	ana.withoutScripts()
	ana.open("/p/WEB/settings/access/private")
	ana.do(chromedp.Click("main form button"))
	ana.sees("#passkey", "Passkeys need scripts")
}

func TestAStolenCookieAndProofApproveNothingAndMakeNoApprover(t *testing.T) {
	m := newLocalTeam(t)
	m.Person("Ben", board.Member)
	thief := m.browseWithKey(m.ana)
	thief.isRefused("/account/passkeys", typing("passkey_name", "Mine"), "not your password")
	ana := m.browseWithKey(m.ana)
	ana.addFirstPasskey()
	m.needPasskeys()
	harmless := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "List the files?", ExactAction: "ls", Editable: true})
	harmful := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Drop the database?", ExactAction: "dropdb"})
	changesBefore := must(m.Accounts.Changes(t.Context(), m.ana.Actor, board.Paging{})).Items

	// The thief's own authenticator has nothing to offer.
	thief.open("/q/" + harmful)
	thief.approve()
	thief.sees("#passkey", "No passkey was used")
	cannotApprove := func(id, assertion, words string, more ...string) {
		t.Helper()
		thief.isRefused("/q/"+id, typing(append(more, "decision", "accept", "shown", m.question(id).TextID, "docket-passkey", assertion)...), words)
	}
	cannotApprove(harmful, "", "Confirm with your passkey to approve")

	// An assertion that Ana has made, and the server has not seen yet, is good for neither another question nor another text.
	ana.open("/q/" + harmless)
	ana.until(recordAssertions + ` && (window.withheld = true)`)
	ana.approve()
	ana.sees("#passkey", "was not accepted")
	unused := must(evaluate[string](ana.window, `window.assertion`))
	cannotApprove(harmful, unused, "not accepted")
	cannotApprove(harmless, unused, "not accepted", "editing", "on", "exact_action", "dropdb")

	ana.until(`!(window.withheld = false)`)
	ana.click("#passkey button", "Use passkey")
	ana.sees(".settlement", "Approved")
	used := must(evaluate[string](ana.window, `window.assertion`))
	again := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "List the files?", ExactAction: "ls"})
	cannotApprove(again, used, "not accepted")

	passkey := must(m.Accounts.Passkeys(t.Context(), m.ana.Actor))[0]
	for _, assertion := range []string{"", unused, used} {
		for path, fields := range map[string]url.Values{
			"/account/passkeys":                         typing("passkey_name", "Mine", "current", boardtest.Password),
			"/account/passkeys/remove?id=" + passkey.ID: typing(),
			"/people":                             typing("email", "thief@example.com", "role", "admin"),
			"/people/reset?email=ben@example.com": typing(),
			"/people/role?email=ben@example.com":  typing("role", "admin"),
			"/p/WEB/settings/access":              typing("email", "ben@example.com", "membership", "reviewer"),
		} {
			fields.Set("docket-passkey", assertion)
			thief.isRefused(path, fields, "Confirm with your passkey")
		}
	}
	thief.open(policyPage)
	thief.click("[name=passkey]", "")
	thief.click("button", "Save policy")
	thief.sees("#passkey", "No passkey was used")
	thief.open(policyPage + "/remove")
	thief.click("button", "Remove the policy")
	thief.sees("#passkey", "No passkey was used")
	if changes := must(m.Accounts.Changes(t.Context(), m.ana.Actor, board.Paging{})).Items; len(changes) != len(changesBefore) {
		t.Errorf("the thief %s", changes[0].What)
	}
	for _, id := range []string{harmful, again} {
		if q := m.question(id); q.State != board.Unanswered || len(q.Approvals) > 0 {
			t.Errorf("%q is %s, with %d approvals", q.Prompt, q.State, len(q.Approvals))
		}
	}
}

// Ben's edit voids Ana's approval, and his return to her text must not let her assertion count a second time.
func TestAnApprovalsAssertionCannotBeReplayedForTheSameQuestionAndText(t *testing.T) {
	m := newLocalTeam(t)
	ben := m.Person("Ben", board.Member)
	bens, ana := m.Passkey(ben), m.browseWithKey(m.ana)
	ana.addFirstPasskey()
	ana.open(policyPage)
	ana.until(`($("[name=needed]").value = "2")`)
	ana.click("[name=passkey]", "")
	ana.click("button", "Save policy")
	ana.sees("#policy", "with a passkey")

	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?", ExactAction: "deploy", Editable: true})
	ana.open("/q/" + id)
	ana.until(recordAssertions)
	ana.approve()
	ana.sees(".approvals", "By passkey")
	used := must(evaluate[string](ana.window, `window.assertion`))
	for _, text := range []string{"deploy --force", "deploy"} {
		check(bens.Confirm(ben.Actor, func(a board.Actor) error {
			_, err := m.AnswerQuestion(t.Context(), a, board.NewAnswer{Question: id, ExactAction: &text, Shown: m.question(id).TextID})
			return err
		}))
	}
	ana.isRefused("/q/"+id, typing("decision", "accept", "shown", m.question(id).TextID, "docket-passkey", used), "not accepted")
	if q := m.question(id); q.State != board.Unanswered || len(q.Approvals) != 1 {
		t.Errorf("the question is %s, with %d approvals", q.State, len(q.Approvals))
	}
}

func TestBackAfterAPasskeyOrARefusalLeadsToTheFormsPage(t *testing.T) {
	m := newLocalTeam(t)
	ana := m.browseWithKey(m.ana)
	ana.click("[name=passkey_name]", "")
	ana.keys("Laptop\twrong\r")
	ana.sees("[role=alert]", "not your password")
	ana.until(`document.readyState === "complete"`)
	ana.click("#passkeys [type=password]", "")
	ana.keys(boardtest.Password + "\r")
	ana.sees("main", "The passkey is added")
	for range 2 { // past the dialog, and then the refusal
		ana.goBackTo("h1", "Your account")
		ana.until(`location.pathname === "/account" && !$("#passkey")`)
	}

	ana.open(policyPage)
	ana.click("[name=passkey]", "")
	ana.click("button", "Save policy")
	ana.sees("main", "The policy is saved")
	ana.goBackTo("#policy", "with a passkey")
}
