package web_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/web/internal/browsertest"
)

// leaveAndComeBack has the browser render the page anew after a change, as Back does with a page that it has not kept.
func (w window) leaveAndComeBack(change func()) {
	w.site.t.Helper()
	path := must(evaluate[string](w, `(window.kept = true, location.pathname)`))
	w.open("/account")
	// Chromium drops a no-store page that it has kept when a cookie changes.
	w.tab.SetCookie(w.site.url, http.Cookie{Name: "other", Value: rand.Text(), HttpOnly: true})
	change()
	w.pressBack()
	w.until(`location.pathname === %s && document.readyState === "complete" && !window.kept`, path)
}

// keepsTextOnBack is false in Firefox without scripts, which keeps nothing of a no-store page.
func (w window) keepsTextOnBack() bool {
	return !browsertest.InFirefox() || must(evaluate[bool](w, `matchMedia("(scripting: enabled)").matches`))
}

func withAndWithoutScripts(t *testing.T, test func(*team, window)) {
	for _, scripts := range []bool{true, false} {
		t.Run(fmt.Sprint("scripts ", scripts), func(t *testing.T) {
			m := newTeam(t)
			ana := m.browse(m.ana, "/p/WEB")
			if !scripts {
				ana.withoutScripts()
			}
			test(m, ana)
		})
	}
}

func TestAfterBackNoTickOrChoiceIsPutOnOtherData(t *testing.T) {
	withAndWithoutScripts(t, func(m *team, ana window) {
		key := m.add(board.NewTask{Title: "Write", NeedsReview: true})
		ana.open("/p/WEB/list").click("#row-WEB-1 [name=task]", "")
		ana.leaveAndComeBack(func() { m.add(board.NewTask{Title: "Legal check"}) })
		if ticked := must(evaluate[string](ana, `$("[name=task]:checked")?.value ?? ""`)); ticked != "" {
			m.t.Errorf("%s is ticked", ticked)
		}

		ana.open("/t/WEB-2").choose("[name=priority]", "High")
		ana.until(`($("[name=due]").value = "2027-01-15", !$("[aria-busy]"))`)
		ana.leaveAndComeBack(func() { m.update(board.TaskChange{Task: "WEB-2", Priority: board.Low}) })
		if shown := must(evaluate[string](ana, `$("[name=priority]").value + $("[name=due]").value`)); shown != "low" {
			m.t.Errorf("the priority and the due date show %q", shown)
		}

		must(m.FinishTask(m.t.Context(), m.claude.Actor, board.Finish{Task: key, Status: board.Completed, Result: "Draft"}))
		block := func() {
			must(m.UpdateTask(m.t.Context(), m.ana.Actor, board.TaskChange{Task: key, AddBlockedBy: []string{m.add(board.NewTask{Title: "Check"})}}))
		}
		block()
		ana.open("/inbox").click("[name=past_blockers]", "")
		ana.click("[name=note]", "")
		ana.keys("Good")
		ana.leaveAndComeBack(block)
		if ana.keepsTextOnBack() {
			ana.holds("[name=note]", "Good")
		}
		ana.holds("[name=past_blockers]", "WEB-3 WEB-4")
		if must(evaluate[bool](ana, `$("[name=past_blockers]").checked`)) {
			m.t.Error("the box is ticked for a blocker that came later")
		}
	})
}

func TestAfterBackAnEditIsStillWithItsOwnQuestion(t *testing.T) {
	withAndWithoutScripts(t, func(m *team, ana window) {
		var ids []string
		for i := range 3 {
			ids = append(ids, m.ask(board.NewQuestion{Kind: board.Approval, Prompt: fmt.Sprint("Clean up ", i), ExactAction: "rm -r /data/tmp", Editable: true}))
		}
		edited := "#question-" + ids[1]
		ana.open("/inbox").click("#row-"+ids[1]+" a", "")
		ana.click(edited+" .opener", "")
		ana.click(edited+" [name=exact_action]", "")
		ana.keys("/old")
		ana.leaveAndComeBack(func() { must(m.WithdrawQuestion(m.t.Context(), m.claude.Actor, ids[0], "")) })
		if !ana.keepsTextOnBack() {
			m.t.Skip("nothing comes back in Firefox without scripts")
		}
		ana.holds(edited+" [name=exact_action]", "rm -r /data/tmp/old")
		ana.until(`document.querySelectorAll("[name=editing]:checked").length === 1`)
	})
}

func TestAfterBackANewTaskHasItsChoicesAsWellAsItsText(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/p/WEB/new")
	ana.click("[name=title]", "")
	ana.keys("Plan")
	ana.click("[name=needs_review]", "")
	ana.until(`($("[name=priority]").focus(), true)`)
	ana.keys("H")
	ana.holds("[name=priority]", "high")
	ana.leaveAndComeBack(func() {})
	ana.holds("[name=title]", "Plan")
	ana.holds("[name=priority]", "high")
	ana.until(`$("[name=needs_review]").checked`)
}

func TestAfterBackAProjectsTypedInstructionsAreStillThere(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/p/WEB/settings")
	ana.click("[name=instructions]", "")
	ana.keys("Run the tests")
	ana.leaveAndComeBack(func() {})
	ana.holds("[name=instructions]", "Run the tests")
	ana.click("button", "Save settings")
	ana.sees("main", "The settings are saved")
	ana.until(`document.querySelector("[name=seen_instructions]").value === "Run the tests"`)
}

func TestSigningOutLeavesNoTypedTextInTheTab(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/q/"+m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Go?"}))
	ana.click("[name=note]", "")
	ana.keys("Between us")
	ana.click("button[aria-label^='Your account']", "")
	ana.click("button", "Sign out")
	ana.sees("h1", "Sign in to Docket")
	if kept := must(evaluate[string](ana, `Object.values(sessionStorage).join()`)); strings.Contains(kept, "Between") {
		t.Errorf("the tab keeps %s", kept)
	}
}

// holdsState is true of a control that shows or confirms stored data, as opposed to text that the person typed.
func holdsState(e element) bool {
	// The box that opens an edit comes back with the edit. Browsers match both by their form's address, which names the question.
	if e.Data == "input" && e.get("name") != "editing" && !e.has("disabled") {
		kind := e.get("type")
		return slices.Contains([]string{"checkbox", "radio", "hidden"}, kind) || kind == "date" && e.has("aria-label")
	}
	return e.Data == "select"
}

func TestNoPageLetsTheBrowserRestoreATickOrAChoice(t *testing.T) {
	m := newCompany(t, account.SignOn{})
	m.Person("Vera", board.Member)
	m.furnish("WEB", "word")
	pages := m.tab.crawl("/p/WEB", "/people/manage?email=vera@example.com")
	pages["an import's preview"] = m.tab.importing(plan, typing("project", "WEB"))
	pages["a collision"] = m.tab.post("/t/WEB-1/edit", typing("title", "Mine", "seen_title", "Older"))
	found, restored := 0, map[string]string{}
	for path, p := range pages {
		if strings.Contains(path, "/new") {
			continue // a new task's choices are the person's own, like its text
		}
		for _, control := range p.all(holdsState) {
			if found++; control.get("autocomplete") != "off" {
				restored[control.Data+" "+control.get("type")+" "+control.get("name")] = path
			}
		}
	}
	for control, path := range restored {
		t.Errorf(`%s: %s needs autocomplete="off"`, path, control)
	}
	if found < 500 {
		t.Errorf("only %d controls were found", found)
	}
}

func TestBackToAPageThatShowedASecretLeadsToAnOrdinaryPage(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/p/WEB/settings/github")
	ana.click("[name=repository]", "")
	ana.keys("octo/website\r")
	ana.sees("#signing-secret", "")
	secret := must(evaluate[string](ana, `(window.old = true, $("#signing-secret").textContent)`))
	ana.tab.Reload()
	ana.until(`!window.old && $("#signing-secret", %s) && document.readyState === "complete"`, secret)
	ana.click("a", "Done")
	ana.sees("h2", "Last delivery")
	ana.goBackTo("h2", "Last delivery")

	ana.open("/connect").click("main form .primary", "")
	ana.until(`$("#connect-line") && document.readyState === "complete"`)
	ana.open("/account").goBackTo("h1", "Assistants")
}

// goBackTo presses Back, and waits for another page that shows a text.
func (w window) goBackTo(selector, text string) {
	w.site.t.Helper()
	w.until(`window.left = true`)
	w.pressBack()
	w.until(`!window.left && $(%s, %s)`, selector, text)
}
