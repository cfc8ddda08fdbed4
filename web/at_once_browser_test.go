package web_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"docket/board"
)

// gate stands between a browser and the site, and holds what the browser's scripts ask for until it is let through.
type gate struct {
	// posts wait before the site gets them. The replies to posts and to reads wait after the site has made them.
	posts, postReplies, readReplies sync.RWMutex
	// made gets the path of each script's request once the site has made its reply.
	made chan string
}

// hold keeps requests waiting until the function that it returns is called.
func (m *team) hold(part *sync.RWMutex) (release func()) {
	part.Lock()
	release = sync.OnceFunc(part.Unlock)
	m.t.Cleanup(release)
	return release
}

func (m *team) browseThroughGate(path string) (window, *gate) {
	g, site := &gate{made: make(chan string, 1000)}, m.server.Config.Handler
	pass := func(part *sync.RWMutex) {
		part.RLock()
		defer part.RUnlock()
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Docket-Script") == "" {
			site.ServeHTTP(w, r)
			return
		}
		reply, replies := httptest.NewRecorder(), &g.readReplies
		if r.Method == http.MethodPost {
			pass(&g.posts)
			replies = &g.postReplies
		}
		site.ServeHTTP(reply, r)
		g.made <- r.URL.Path
		pass(replies)
		maps.Copy(w.Header(), reply.Header())
		_, _ = reply.Body.WriteTo(w)
	}))
	m.t.Cleanup(server.Close)
	m.url = server.URL
	w := m.browse(m.ana, path)
	w.neverGivesUp()
	return w, g
}

// neverGivesUp keeps the page from calling a post slow or unsaved, and from taking a toast away, however slow the machine is.
func (w window) neverGivesUp() {
	w.until(`window.setTimeout = (start => (call, delay, ...rest) => delay >= 2000 ? 0 : start(call, delay, ...rest))(setTimeout)`)
}

// waitFor returns when the site has next made a reply for a path.
func (g *gate) waitFor(path string) {
	for made := range g.made {
		if made == path {
			return
		}
	}
}

func (g *gate) forget() {
	for len(g.made) > 0 {
		<-g.made
	}
}

const nothingPending = `!$("[data-pending], [aria-busy]")`

func TestEveryChangeIsConfirmedByItsOwnReply(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan", Checklist: []string{"Step"}})
	m.add(board.NewTask{Title: "Drag"})
	m.ask(board.NewQuestion{Task: "WEB-1", Kind: board.Approval, Prompt: "Go?"})
	ana, gate := m.browseThroughGate("/p/WEB?add=Backlog")
	ana.click("#card-WEB-1", "")
	ana.click("#edit-task", "")
	ana.sees("#editor", "")
	m.hold(&gate.readReplies)

	ana.click("#editor [name=title]", "")
	ana.keys(" more\r")
	ana.until(`$("#task h1", "Plan more") && $("#card-WEB-1", "Plan more")`)
	ana.click("[role=checkbox]", "Step")
	ana.until(`$("[aria-checked=true]") && ` + nothingPending)
	ana.choose("#task [name=priority]", "Urgent")
	ana.sees("#card-WEB-1", "Urgent")
	ana.click("#field-body", "")
	ana.keys("Said")
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.sees(".timeline", "Said")
	ana.click(".decision button", "Approve")
	ana.until(`$(".settlement", "Approved") && !$("#card-WEB-1 .asking") && !$("#inbox-count")`)

	ana.keys("\x1b")
	ana.click(".adding [name=title]", "")
	ana.keys("New\r")
	ana.order("Backlog", "WEB-3")
	ana.drag("WEB-2", ana.find("#card-WEB-3", ""), func() {})
	ana.sees(column("Backlog")+" .count", "2")
	ana.order("Backlog", "WEB-2", "WEB-3")
}

func TestChangesShowBeforeTheyArriveAndStayThroughUpdates(t *testing.T) {
	const markup = "<img src=x> & **text**"
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan", Checklist: []string{"First", "Second", "Third"}})
	id := m.ask(board.NewQuestion{Task: "WEB-1", Kind: board.Approval, Prompt: "Go?"})
	ana, gate := m.browseThroughGate("/p/WEB?add=Backlog")
	release := m.hold(&gate.posts)
	ana.click(".adding [name=title]", "")
	ana.keys("One\r" + markup + "\r")
	ana.click("#card-WEB-1", "")
	for _, item := range []string{"Second", "Third", "Second", "Second"} {
		ana.until(`($("[role=checkbox]", %s).click(), true)`, item)
	}
	ana.choose("#task [name=priority]", "High")
	ana.click("#field-body", "")
	ana.keys(markup)
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.click(".decision button", "Approve")

	const shown = `$(".card.pending", "One") && $(".card.pending", %[1]s) && $("#activity .pending", %[1]s) && !$(".pending img") &&
		$("[aria-checked=true]", "Second") && $("[aria-checked=true]", "Third") && $("#task [name=priority]").value === "high" &&
		getComputedStyle($(".decision button", "Approve"), "::after").content.includes("Sending") && !$(".settlement")`
	ana.until(shown, markup)
	m.update(board.TaskChange{Task: "WEB-1", Title: "Renamed", RemoveChecklist: []string{"First"}})
	ana.until(`$("#task h1", "Renamed") && $("#card-WEB-1", "Renamed") && `+shown, markup)

	release()
	ana.until(`$(".settlement", "Approved") && ` + nothingPending)
	ana.order("Backlog", "WEB-2", "WEB-3")
	task := m.task("WEB-1")
	if !task.Checklist[0].Done || !task.Checklist[1].Done || task.Priority != board.High || m.task("WEB-3").Title != markup ||
		!slices.Equal(m.comments(), []string{markup}) || m.question(id).State != board.Accepted {
		t.Errorf("got %+v", task)
	}
	ana.until(`/priority[^]*commented[^]*approved/.test($(".timeline").innerText)`)
}

func TestAnOlderReadNeverReplacesANewerOne(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan", Checklist: []string{"Step"}})
	ana, gate := m.browseThroughGate("/t/WEB-1")
	watch := func(wrong string) {
		ana.until(`(document.addEventListener("docket:updated", () => window.wentBack ||= Boolean(` + wrong + `)), true)`)
	}

	// A live update overtakes the reply to a comment, and brings the comment itself.
	release := m.hold(&gate.postReplies)
	ana.click("#field-body", "")
	ana.keys("**Said**")
	ana.keys("\r", chromedp.ModifierCtrl)
	gate.waitFor("/t/WEB-1/comment")
	m.update(board.TaskChange{Task: "WEB-1", Title: "Renamed"})
	ana.until(`$("h1", "Renamed") && $(".timeline", "Said") && !$(".pending")`)
	watch(`$("h1", "Plan")`)
	release()
	ana.until(nothingPending)

	// The reply to a tick overtakes a live update.
	release = m.hold(&gate.readReplies)
	gate.forget()
	m.update(board.TaskChange{Task: "WEB-1", Title: "Again"})
	gate.waitFor("/t/WEB-1")
	ana.click("[role=checkbox]", "Step")
	ana.until(`$("h1", "Again") && $("[aria-checked=true]") && ` + nothingPending)
	watch(`$("[aria-checked=false]")`)
	release()
	m.update(board.TaskChange{Task: "WEB-1", Title: "Last"})
	ana.sees("h1", "Last")
	if must(evaluate[bool](ana, `window.wentBack === true`)) {
		t.Error("the page went back to an earlier state")
	}
}

func TestWhatFailsIsMarkedWhereItStands(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan", Checklist: []string{"Step"}})
	ana, network := m.browseBadly("/p/WEB?add=Backlog")
	ana.click("#card-WEB-1", "")
	ana.sees("#checklist", "Step")
	network.set(networkDown)
	ana.click("[role=checkbox]", "Step")
	ana.until(`$("[aria-checked=false][data-pending=failed]") && $("#checklist .unsaved", "Step")`)
	network.set(networkUp)
	ana.click("#checklist button", "Retry")
	ana.until(`$("[aria-checked=true]") && ` + nothingPending)

	ana.keys("\x1b")
	network.set(networkHangs)
	ana.click(".adding [name=title]", "")
	ana.keys("Lost\rNext")
	network.set(networkDown)
	ana.until(`$(".card[data-pending=failed]", "Lost") && $(".adding .unsaved", "Lost")`)
	network.set(networkUp)
	ana.click(".adding button", "Retry")
	ana.until(`$("#card-WEB-2", "Lost") && ` + nothingPending)
	ana.holds(".adding [name=title]", "Next")
}

func TestAFocusedCardOpensWithoutARequestAndAStaleOneCannotBeActedOn(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "One"})
	m.add(board.NewTask{Title: "Two"})
	ana, gate := m.browseThroughGate("/p/WEB")
	m.ask(board.NewQuestion{Task: "WEB-2", Kind: board.Approval, Prompt: "Go?"})
	ana.sees("#card-WEB-2", "Go?")
	ana.until(`Date.now = (now => () => now)(Date.now())`) // so that nothing fetched grows too old
	fetched := func(key string) {
		ana.until(`performance.getEntriesByName(location.origin + %s).length > 0`, "/t/"+key)
	}
	m.staysUnchanged(func() {
		ana.keys("j")
		fetched("WEB-1")
	})
	release := m.hold(&gate.readReplies)
	ana.keys("\r")
	ana.until(`$("#task:not([inert]) h1", "One") && getComputedStyle($("#task")).display === "grid"`)
	ana.keys("\x1b")
	ana.until(`location.pathname === "/p/WEB"`)
	release()

	ana.tab.Hover(ana.find("#card-WEB-2", ""))
	fetched("WEB-2")
	m.update(board.TaskChange{Task: "WEB-2", Title: "Renamed"})
	ana.sees("#card-WEB-2", "Renamed")
	release = m.hold(&gate.readReplies)
	ana.click("#card-WEB-2", "")
	ana.sees("#task[inert] h1", "Two")
	release()
	ana.sees("#task:not([inert]) h1", "Renamed")
}

func (w window) touch(kind input.DispatchTouchEventType, at ...point) {
	points := []*input.TouchPoint{}
	for _, p := range at {
		points = append(points, &input.TouchPoint{X: p.X, Y: p.Y})
	}
	must(chromedp.Call(w.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points}))
}

func TestOnAPhoneALongPressDragsACardAndASwipeScrolls(t *testing.T) {
	m := newTeam(t)
	m.fill(20)
	ana := m.browse(m.ana, "/").asPhone().open("/p/WEB")
	ana.until(`import(document.querySelector("script[src$='main.js']").src.replace("main", "touch-drag")).then(() => true)`)
	ana.neverGivesUp() // a note on one card would move the next
	pickUp := func(key string) point {
		at := ana.find("#card-"+key+" h3", "")
		ana.touch("touchStart", at)
		ana.sees(".lifted", key)
		return at
	}

	pickUp("WEB-3")
	ana.touch("touchMove", ana.find("#card-WEB-1", ""))
	ana.sees("#card-WEB-1[data-drop=above]", "")
	ana.touch("touchEnd")
	ana.until(`$("#card-WEB-3 + #card-WEB-1") && !$(".lifted") && !$("#panel")`)

	at := pickUp("WEB-2")
	ana.touch("touchMove", point{2, at.Y})
	ana.until(`$("#columns").scrollLeft === 0`)
	ana.touch("touchMove", point{150, at.Y})
	ana.sees(column("Backlog")+"[data-drop]", "")
	ana.touch("touchEnd")
	ana.sees(column("Backlog")+" .count", "1")

	at = pickUp("WEB-1")
	ana.touch("touchMove", point{at.X, must(evaluate[float64](ana, `$("#columns").getBoundingClientRect().bottom - 20`))})
	ana.until(`$(%s).scrollTop > 100`, column("Ready")+" .cards")
	ana.touch("touchCancel")
	ana.until(`!$(".lifted, .dragged, [data-drop]") && ($(%s).scrollTop = 0, true)`, column("Ready")+" .cards")

	// Timers stand still, so that a slow machine cannot make a long press of the swipe.
	at = ana.find("#card-WEB-6 h3", "")
	ana.until(`window.setTimeout = () => 0`)
	ana.touch("touchStart", at)
	for step := 1.0; step <= 5; step++ {
		ana.touch("touchMove", point{at.X, at.Y - 30*step})
	}
	ana.touch("touchEnd")
	ana.until(`$(%s).scrollTop > 50`, column("Ready")+" .cards")

	var keys []string
	for _, card := range must(m.ListTasks(t.Context(), m.ana.Actor, board.TaskFilter{Project: "WEB", Column: "Ready", Paging: board.Paging{Limit: 3}})).Items {
		keys = append(keys, card.Key)
	}
	if got := strings.Join(keys, " "); got != "WEB-3 WEB-1 WEB-4" {
		t.Errorf("Ready starts with %s", got)
	}
}

func TestAPanelIsPaintedFirstAndThenTakesAndReturnsTheFocus(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "One"})
	ana := m.browse(m.ana, "/p/WEB")
	ana.until(`(new MutationObserver(([{target}], observer) => {
		window.first = {modal: target.matches(":modal"), box: JSON.stringify([target.offsetLeft, target.offsetTop, target.offsetWidth, target.offsetHeight])};
		observer.disconnect();
	}).observe(document.getElementById("panel"), {attributeFilter: ["open"]}), true)`)
	ana.keys("j\r")
	ana.focuses("#panel:modal .closer")
	ana.until(`!first.modal && first.box === JSON.stringify(["Left", "Top", "Width", "Height"].map(side => $("#panel")["offset" + side]))`)
	ana.keys("\x1b")
	ana.focuses("#card-WEB-1 h3 a")
}
