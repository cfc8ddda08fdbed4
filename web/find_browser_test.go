package web_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/board"
	"docket/board/account"
	"docket/board/colour"
)

const marked = "[role=option][aria-selected=true]"

// holdBack makes each request whose address has one of the endings wait, until the function for that ending is called.
func (m *team) holdBack(endings ...string) (release []func()) {
	site, gates := m.server.Config.Handler, map[string]chan struct{}{}
	for _, ending := range endings {
		gate := make(chan struct{})
		gates[ending], release = gate, append(release, sync.OnceFunc(func() { close(gate) }))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for ending, gate := range gates {
			if strings.HasSuffix(r.RequestURI, ending) {
				select {
				case <-gate:
				case <-m.t.Context().Done():
				}
			}
		}
		site.ServeHTTP(w, r)
	}))
	m.t.Cleanup(server.Close)
	m.url = server.URL
	return release
}

func (w window) typeKeys(keys string) { w.tab.Type(keys) }

func (w window) findCommand(typed string) {
	w.site.t.Helper()
	w.keys("k", chromedp.ModifierCtrl)
	w.typeKeys(typed)
}

func TestCtrlKFindsTasksPagesAndActions(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Check the <b>login</b>"})
	m.add(board.NewTask{Title: "Chart"})
	m.ask(board.NewQuestion{Task: "WEB-2", Kind: board.Approval, Prompt: "Ship?", ExactAction: "ship"})
	release := m.holdBack("/palette.js", "/find?q=cha", "/find?q=lis", "/picker.js")
	ana := m.browse(m.ana, "/p/WEB")

	// As a shortcut, the c would open the form for a new task.
	ana.findCommand("check\r")
	ana.holds("#palette input", "check")
	release[0]()
	ana.sees("#panel h1", "Check the <b>login</b>")
	ana.findCommand("assign\r")
	ana.focuses("#set-assignee select")
	ana.typeKeys("cla")
	release[3]()
	ana.sees(marked, "claude")
	ana.typeKeys("\r")
	ana.sees(".timeline", "assigned")
	ana.typeKeys(kb.Escape)
	ana.until(`!$("dialog") && location.pathname === "/p/WEB"`)

	ana.until(`($("#card-WEB-1 [data-stop]").focus(), true)`)
	ana.findCommand("dupl\r")
	ana.sees("#prompt h1", "Duplicate")

	ana.open("/t/WEB-2").findCommand("approve")
	ana.sees("#palette-status", "No tasks match")
	ana.until(`document.querySelectorAll("#palette [role=option]").length === 1 && $("#palette [role=option]", "Search for")`)
	ana.typeKeys(kb.Escape)

	// The reply for "cha" comes after that for "login".
	ana.until(`(window.asked = [], window.fetch = (send => (...args) => (asked.push(String(args[0])), send(...args)))(fetch))`)
	ana.findCommand("cha")
	ana.until(`asked.includes("/find?q=cha")`)
	ana.typeKeys(strings.Repeat(kb.Backspace, 3) + "login")
	ana.sees(marked, "WEB-1")
	release[1]()
	ana.until(`performance.getEntriesByName(location.origin + "/find?q=cha").length`)
	ana.audit("the palette")
	ana.until(`$(%s, "WEB-1") && !$("#palette li", "Chart")`, marked)
	ana.typeKeys(kb.Escape)

	// A page needs no reply, and the reply does not take the selection from it.
	m.add(board.NewTask{Title: "Lis"})
	ana.findCommand("lis")
	ana.sees(marked, "List")
	release[2]()
	ana.sees("#palette li", "WEB-3")
	ana.typeKeys("\r")
	ana.until(`location.pathname === "/p/WEB/list"`)
}

func TestCtrlKSaysWhenItIsOfflineAndRecovers(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Inbox zero"})
	ana, network := m.browseBadly("/t/WEB-1")
	network.set(networkDown)
	ana.click("#open-palette", "")
	ana.sees("#palette-status", "cannot be reached")
	ana.typeKeys(kb.Escape)
	network.set(networkUp)
	ana.findCommand("zero")
	ana.sees(marked, "WEB-1")
	ana.typeKeys(kb.Escape)
	network.set(networkDown)
	ana.findCommand("inbox")
	ana.sees("#palette-status", "Tasks were not searched")
	ana.sees(marked, "Inbox")
}

func TestPickersChooseOnlyWhatWasMeant(t *testing.T) {
	m := newTeam(t)
	check(m.Accounts.AddPerson(t.Context(), board.Operator(), account.NewPerson{Email: "other@example.com", Name: "Ana", Role: board.Member, Password: "a long enough password"}))
	m.add(board.NewTask{Title: "Plan"})
	m.add(board.NewTask{Title: "Groundwork", Labels: []string{"긴급", "bugfix"}})
	for _, c := range colour.Palette {
		key := m.add(board.NewTask{Title: "Twin", Labels: []string{string(c)}})
		check(m.SetLabelColour(t.Context(), m.ana.Actor, "WEB", m.task(key).Labels[0], c))
	}
	ana := m.browse(m.ana, "/t/WEB-1")

	ana.click("#set-assignee select", "")
	ana.focuses("#picker input")
	ana.typeKeys("ana\r")
	ana.sees("#picker", "Several have that name")
	ana.typeKeys(kb.ArrowDown + kb.ArrowDown)
	m.update(board.TaskChange{Task: "WEB-1", Title: "Renamed"})
	ana.sees("h1", "Renamed")
	ana.sees(marked, "other@example.com")
	ana.audit("the picker of people")
	ana.typeKeys("\r")
	ana.sees(".timeline", "assigned")
	ana.focuses("#set-assignee select")

	// Half a syllable finds the label, and the Enter that ends it picks nothing.
	ana.click("#add_label input", "")
	ana.sees("#picker", "bugfix")
	ana.tab.Compose("기")
	ana.sees(marked, "긴급")
	ana.until(`(field => {
		const enter = (isComposing) => field.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", isComposing, bubbles: true, cancelable: true}));
		const end = new CompositionEvent("compositionend", {bubbles: true}), echo = new KeyboardEvent("keydown", {key: "Enter", bubbles: true, cancelable: true});
		return enter(true), field.dispatchEvent(end), field.dispatchEvent(echo), true;
	})(document.activeElement)`)
	ana.holds("#add_label input", "기")
	ana.click("#picker li", "긴급")
	ana.sees("#labels", "긴급")
	ana.typeKeys("bug" + kb.ArrowDown)
	ana.sees(marked, "Create")
	ana.audit("the picker of labels")
	ana.typeKeys("\r")
	ana.sees("#labels", "bug")

	ana.click("#add_blocker input", "")
	ana.typeKeys("twin\r")
	ana.sees("#picker", "Several have that name")
	ana.until(`($("#add_blocker input").select(), true)`)
	ana.typeKeys("web-1") // the task itself, which is also the start of WEB-10
	ana.until(`$("#picker li", "WEB-10") && $("#picker", "cannot be chosen") && !$(%s)`, marked)
	ana.until(`($("#add_blocker input").select(), true)`)
	ana.typeKeys("gro")
	ana.sees(marked, "Groundwork")
	ana.typeKeys("\r")
	ana.sees("#blockers .rows", "Groundwork")
	ana.until(`!$("[aria-busy]")`)
	got := m.task("WEB-1")
	if got.Assignee.Email != "other@example.com" || !slices.Equal(got.Labels, []string{"긴급", "bug"}) || len(got.BlockedBy) != 1 {
		t.Errorf("got %+v", got)
	}

	ana.open("/p/WEB/list").click("#filters [name=label]", "")
	ana.focuses("#picker input")
	ana.typeKeys("tea\r")
	ana.until(`location.search.includes("label=teal") && document.querySelectorAll("tbody tr").length === 1 && $("tbody .tint-teal")`)

	ana.open("/p/WEB/settings/labels").click(`[aria-label="Make bug grey"]`, "")
	ana.sees(".chip.tint-grey", "bug")
	ana.audit("every colour")
	ana.open("/p/WEB").audit("every colour on cards")
}
