package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"docket/board"
	"docket/board/account"
)

func (m *team) update(c board.TaskChange) { must(m.UpdateTask(m.t.Context(), m.claude.Actor, c)) }

func TestTwoPeopleAndAnAssistantSeeEachOthersChanges(t *testing.T) {
	m := newTeam(t)
	ana, ben := m.browse(m.ana, "/p/WEB"), m.browse(m.Person("Ben", board.Member), "/p/WEB")
	for _, w := range []window{ana, ben} {
		w.until(`window.notReloaded = true`)
	}

	ana.click(column("Ready")+" header a", "")
	ana.focuses(".adding input")
	ana.keys("One\rTwo\rThr")
	ben.order("Ready", "WEB-1", "WEB-2")
	ana.holds(".adding [name=title]", "Thr")

	m.update(board.TaskChange{ClaimID: m.claim("WEB-1"), StatusMessage: "Halfway"})
	ana.sees(column("In progress"), "Halfway")
	ben.sees(column("In progress"), "Halfway")
	ben.click("#card-WEB-1", "")
	ben.click("#field-body", "")
	ben.keys("Over to you @an")
	ben.sees("#mention-menu", "Ana")
	ben.keys("\r")
	ben.keys("\r", chromedp.ModifierCtrl)
	ben.sees(".timeline .mention", "@Ana")
	ben.holds("#field-body", "")

	id := m.ask(board.NewQuestion{Task: "WEB-1", Kind: board.Approval, Prompt: "Ship it?"})
	ana.sees(column("Needs input"), "Ship it?")
	ana.until(`document.title === "(1) Website · Docket" && $("#inbox-count", "1")`)
	ben.click("#panel button", "Approve")
	ana.sees(column("In progress"), "Answer not collected yet")
	must(m.Wait(t.Context(), m.claude.Actor, board.Wait{Question: id}))
	ana.sees(column("In progress"), "Answer collected")
	ana.until(`document.title === "Website · Docket" && !$("#inbox-count")`)

	ben.until(`location.pathname === "/t/WEB-1"`)
	ben.keys("\x1b")
	ben.until(`location.pathname === "/p/WEB" && !$("#panel")`)
	for _, w := range []window{ana, ben} {
		w.until(`window.notReloaded`)
	}
}

func TestAnUpdateDuringTypingTakesNoTextFocusOrScroll(t *testing.T) {
	m := newTeam(t)
	m.fill(40)
	ana := m.browse(m.ana, "/p/WEB")
	ana.until(`$(%s).scrollTop = 600`, column("Ready")+" .cards")
	ana.click("#card-WEB-12", "")
	ana.click("#field-body", "")
	ana.keys("Half a thought")
	ana.until(`(document.activeElement.setSelectionRange(4, 4), window.top12 = $("#card-WEB-12").getBoundingClientRect().top)`)

	m.update(board.TaskChange{Task: "WEB-12", Title: "Renamed", AddChecklist: []string{"New step"}})
	m.claim("WEB-2")
	ana.sees("#panel", "New step")
	ana.sees(column("In progress"), "WEB-2")
	ana.keys(" of")
	ana.holds("#field-body", "Half of a thought")
	ana.until(`Math.abs($("#card-WEB-12").getBoundingClientRect().top - top12) < 2`)

	ana.keys("\x1b")
	ana.until(`location.pathname === "/p/WEB"`)
	ana.click("#card-WEB-12", "")
	ana.holds("#field-body", "Half of a thought")
}

// drag holds a card over a point while meanwhile runs, and then drops it.
func (w window) drag(key string, to point, meanwhile func()) {
	w.tab.Drag(w.find("#card-"+key, ""), to, meanwhile)
}

func TestAnUpdateDuringADragWaitsForTheDrop(t *testing.T) {
	m := newTeam(t)
	for _, name := range []string{"Backlog", "Ready", "Ready"} {
		m.add(board.NewTask{Title: "Plan", Column: name})
	}
	ana := m.browse(m.ana, "/p/WEB")
	ana.drag("WEB-1", ana.find("#card-WEB-3", ""), func() {
		m.add(board.NewTask{Title: "Arrives mid-drag"})
		m.ask(board.NewQuestion{Task: "WEB-2", Kind: board.Text, Prompt: "Well?"})
		ana.sees("#inbox-count", "1") // the page has heard
		ana.order("Ready", "WEB-2", "WEB-3")
		ana.sees("#card-WEB-3[data-drop=above]", "")
	})
	ana.order("Ready", "WEB-1", "WEB-3", "WEB-4")
	ana.order("Needs input", "WEB-2")
	ana.open("/p/WEB").order("Ready", "WEB-1", "WEB-3", "WEB-4")
}

func TestARefusedMoveSpringsBackAndOthersAskForWhatTheyNeed(t *testing.T) {
	m := newTeam(t)
	m.ask(board.NewQuestion{Task: m.add(board.NewTask{Title: "Waiting"}), Kind: board.Text, Prompt: "Well?"})
	m.add(board.NewTask{Title: "Free"})
	ana := m.browse(m.ana, "/p/WEB")
	drop := func(key, name string) { ana.drag(key, ana.find(column(name)+" .cards", ""), func() {}) }

	drop("WEB-1", "Backlog")
	ana.sees(".toast", "WEB-1 is waiting for an answer")
	ana.order("Needs input", "WEB-1")
	ana.order("Backlog")

	drop("WEB-1", "Done")
	ana.sees("#prompt", "withdraws 1 open question")
	ana.click("#prompt button", "Confirm and complete")
	ana.until(`!$("#prompt") && $("#card-WEB-1.ended")`)
	drop("WEB-1", "Backlog")
	ana.sees(column("Backlog")+" #card-WEB-1:not(.ended)", "")

	drop("WEB-2", "Needs input")
	ana.focuses("#prompt [name=prompt]")
	ana.keys("Is this still needed?\r")
	ana.sees(column("Needs input"), "Is this still needed?")
	if attempt := m.task("WEB-1").Attempt; attempt != 2 {
		t.Errorf("WEB-1 is at attempt %d", attempt)
	}
}

func TestTenTabsStayLiveOverHTTP1(t *testing.T) {
	m := newTeam(t)
	tabs := []window{m.browse(m.ana, "/p/WEB")}
	for len(tabs) < 10 {
		tabs = append(tabs, tabs[0].newTab().open([]string{"/p/WEB", "/inbox"}[len(tabs)%2]))
	}
	tabs[9].until(`performance.getEntriesByType("navigation")[0].nextHopProtocol === "http/1.1"`)
	m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Seen in all ten?"})
	for _, tab := range tabs {
		tab.sees("main", "Seen in all ten?")
	}
	// The tab that opened the stream is not needed to keep it.
	tabs[0].tab.Open("about:blank")
	tabs[9].click("button", "Approve")
	for _, tab := range tabs[1:] {
		tab.until(`!document.title.startsWith("(")`)
	}
}

func TestAPageSaysThatItIsCutOffAndCatchesUpAfterARestart(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Before"})
	ana := m.browse(m.ana, "/t/WEB-1")
	ana.click("#field-body", "")
	ana.keys("Typed before")
	m.stop()
	ana.sees("#connection", "Reconnecting")
	m.Restart(0)
	m.update(board.TaskChange{Task: "WEB-1", Title: "While it was down"})
	m.serve(strings.TrimPrefix(m.url, "http://"))
	ana.sees("h1", "While it was down")
	ana.until(`!$("#connection", "Reconnecting")`)
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.sees(".timeline", "Typed before")
}

func TestAnOpenPageLosesWhatItsPersonMayNoLongerSee(t *testing.T) {
	m := newTeam(t)
	m.Project(board.NewProject{Key: "HUSH", Private: true})
	m.add(board.NewTask{Project: "HUSH", Title: secret})
	person := m.Person("Ben", board.Member)
	check(m.Accounts.SetMembership(t.Context(), m.ana.Actor, "HUSH", person.Email, account.PlainMembership))
	ben := m.browse(person, "/p/HUSH")
	ben.sees("main", secret)
	check(m.Accounts.SetMembership(t.Context(), m.ana.Actor, "HUSH", person.Email, account.NoMembership))
	ben.until(`$("main", "Not found") && !$("main", %s)`, secret)
}

func TestAColumnReadsOnAsItIsScrolledAndFiltersGoInTheAddress(t *testing.T) {
	m := newTeam(t)
	m.fill(70)
	m.update(board.TaskChange{Task: "WEB-70", Title: "Needle"})
	ana := m.browse(m.ana, "/p/WEB")
	ana.until(`($(%s).scrollTop = 1e6, $("#card-WEB-70"))`, column("Ready")+" .cards")
	ana.until(`document.querySelectorAll(".card").length === 70`)

	ana.click("#filters [name=q]", "")
	ana.keys("needle")
	ana.order("Ready", "WEB-70")
	ana.until(`location.search === "?q=needle" && $(".count", "1 of 70")`)
	ana.focuses("#filters [name=q]")
	ana.open("/p/WEB?q=needle").order("Ready", "WEB-70")
}
