package web_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/board"
)

type networkState int32

const (
	networkUp networkState = iota
	networkDown
	// networkLosesReply lets a post through, and goes down before its reply.
	networkLosesReply
	// networkHangs holds posts until release is closed.
	networkHangs
	// networkHoldsUntilGivenUp delivers a post when the browser has given it up, and then closes release.
	networkHoldsUntilGivenUp
	// networkDeliversLate delivers a post when release is closed, with no sign of its age or that the browser has given it up.
	networkDeliversLate
	// networkStalls is like a server that is stopped for a minute, until release is closed. It then reads a post that may have been given up.
	networkStalls
	// networkCarriesOnlyPosts is a network that is back before the page has noticed.
	networkCarriesOnlyPosts
)

// badNetwork stands between browsers and the site.
type badNetwork struct {
	server  *httptest.Server
	state   atomic.Int32
	release chan struct{}
	// delivered is closed when the site has answered the post that networkStalls held.
	delivered chan struct{}
}

func (n *badNetwork) set(state networkState) {
	if n.state.Store(int32(state)); state == networkDown {
		n.server.CloseClientConnections()
	}
}

// browseBadly opens Ana's browser behind a network that the test can break.
func (m *team) browseBadly(path string) (window, *badNetwork) {
	n, site := &badNetwork{release: make(chan struct{}), delivered: make(chan struct{})}, m.server.Config.Handler
	n.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch state, post := networkState(n.state.Load()), r.Method == http.MethodPost; {
		case state == networkDown, state == networkCarriesOnlyPosts && !post:
			panic(http.ErrAbortHandler)
		case state == networkLosesReply && post:
			site.ServeHTTP(httptest.NewRecorder(), r)
			n.state.Store(int32(networkDown))
			go n.server.CloseClientConnections()
			panic(http.ErrAbortHandler)
		case state == networkHoldsUntilGivenUp && post && r.Header.Get("Docket-Check") == "":
			defer close(n.release)
			r.Body = io.NopCloser(bytes.NewReader(must(io.ReadAll(r.Body))))
			<-r.Context().Done()
		case state == networkStalls && post && r.Header.Get("Docket-Check") == "":
			defer close(n.delivered)
			sent := time.UnixMilli(must(strconv.ParseInt(r.Header.Get("Docket-Time"), 10, 64)))
			r.Header.Set("Docket-Time", fmt.Sprint(sent.Add(-time.Minute).UnixMilli()))
			fallthrough
		case state == networkDeliversLate && post && r.Header.Get("Docket-Check") == "":
			if state == networkDeliversLate {
				r.Header.Del("Docket-Time")
			}
			r = r.WithContext(context.WithoutCancel(r.Context()))
			r.Body = io.NopCloser(bytes.NewReader(must(io.ReadAll(r.Body))))
			fallthrough
		case state == networkHangs && post:
			select {
			case <-n.release:
			case <-m.t.Context().Done():
			}
		}
		site.ServeHTTP(w, r)
	}))
	m.t.Cleanup(n.server.Close)
	m.url = n.server.URL
	w := m.browse(m.ana, path)
	w.tab.AllowFailedRequests() // failed requests are meant; scripts' errors are still heard
	return w, n
}

func (w window) choose(selector, label string) {
	w.site.t.Helper()
	w.until(`(menu => {
		menu.value = [...menu.options].find(option => option.text.includes(%s)).value;
		return menu.dispatchEvent(new Event("change", {bubbles: true}));
	})($(%s))`, label, selector)
}

// comments are those of the first task.
func (m *team) comments() (bodies []string) {
	for _, e := range must(m.History(m.t.Context(), m.ana.Actor, "WEB-1", board.Paging{})).Items {
		if e.Comment != nil {
			bodies = append(bodies, e.Comment.Body)
		}
	}
	return bodies
}

func TestAChangeDuringAnOutageSaysSoUntilItIsRetriedOrDiscarded(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan", Checklist: []string{"First", "Second"}})
	ana, network := m.browseBadly("/t/WEB-1")
	network.set(networkDown)
	ana.choose("[name=assignee]", "Ana")
	ana.sees("#set-assignee", "Not saved")
	ana.choose("[name=priority]", "High")
	ana.click("#set-priority button", "Discard")
	ana.holds("[name=priority]", "normal")
	ana.click("[role=checkbox]", "Second")
	ana.sees("#checklist .unsaved", "Second")
	ana.click("#more-actions", "")
	ana.click("#actions a", "Duplicate")
	ana.sees(".toast", "cannot be reached")

	network.set(networkUp)
	m.update(board.TaskChange{Task: "WEB-1", Title: "Renamed", RemoveChecklist: []string{"First"}})
	ana.sees("h1", "Renamed")
	ana.until(`!$("body", "cannot be reached") && !$("#connection", "Reconnecting")`)
	ana.sees("#set-assignee", "Not saved")
	if m.task("WEB-1").Assignee != nil {
		t.Error("the change was sent again unasked")
	}
	ana.click("#set-assignee button", "Retry")
	ana.sees(".timeline", "assigned")
	ana.click("#checklist button", "Retry")
	ana.until(`$("[aria-checked=true]", "Second") && !$(".unsaved")`)
	if got := m.task("WEB-1"); got.Assignee == nil || got.Priority != board.Normal {
		t.Errorf("got %+v", got)
	}
}

func TestACardThatIsDraggedDuringAnOutageGoesBackAndSaysSo(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	ana, network := m.browseBadly("/p/WEB")
	network.set(networkDown)
	ana.drag("WEB-1", ana.find(column("Backlog")+" .cards", ""), func() {})
	ana.sees(column("Ready")+" #card-WEB-1", "Not saved")

	network.set(networkUp)
	m.update(board.TaskChange{Task: "WEB-1", Title: "Renamed"})
	ana.sees("#card-WEB-1", "Renamed")
	ana.click("#card-WEB-1 button", "Retry")
	ana.order("Backlog", "WEB-1")
	ana.until(`!$(".unsaved")`)
}

func TestAChangeThatHangsSaysSoUntilItArrives(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	ana, network := m.browseBadly("/t/WEB-1")
	network.set(networkHangs)
	ana.choose("[name=priority]", "High")
	ana.sees("#set-priority", "Not saved")
	close(network.release)
	ana.until(`$(".timeline", "set the priority to High") && !$(".unsaved")`)
}

func TestADiscardedChangeIsNotMadeWhenTheServerGetsToIt(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	ana, network := m.browseBadly("/t/WEB-1")
	network.set(networkHoldsUntilGivenUp)
	ana.choose("[name=priority]", "High")
	ana.sees("#set-priority", "Not saved")
	network.set(networkUp)
	ana.click("#set-priority button", "Discard")
	<-network.release
	if got := must(m.Task(t.Context(), m.ana.Actor, "WEB-1")).Priority; got != board.Normal {
		t.Errorf("the priority is %s", got)
	}
}

func TestACommentWhoseReplyWasLostIsPostedOnce(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	ana, network := m.browseBadly("/t/WEB-1")
	lose := func(text string) {
		network.set(networkLosesReply)
		ana.click("#field-body", "")
		ana.keys(text)
		ana.click("#comment button", "Add comment")
		ana.sees("#comment", "Not saved")
		ana.holds("#field-body", text)
	}
	lose("Found by itself")
	network.set(networkUp)
	ana.until(`$(".timeline", "Found by itself") && !$(".unsaved") && $("#field-body").value === ""`)

	lose("Sent again ")
	ana.tab.Open("about:blank")
	network.set(networkUp)
	ana.open("/t/WEB-1").holds("#field-body", "Sent again ")
	ana.click("#comment button", "Add comment")
	ana.until(`$("#field-body").value === "" && !$("[aria-busy]")`)
	if got := m.comments(); len(got) != 2 {
		t.Errorf("the comments are %q", got)
	}

	// The same words, typed anew, are a new comment.
	ana.click("#field-body", "")
	ana.keys("Sent again ")
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.until(`document.querySelectorAll(".timeline .panel").length === 3`)
}

func TestAnAnswerWhoseReplyWasLostIsNeverCalledUnsent(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Which colour?"})
	ana, network := m.browseBadly("/q/" + id)
	ana.until(`(new MutationObserver(() => {
		const form = $(".question:not(.open) > form");
		window.calledUnsent ||= form && /not (sent|saved)/i.test(getComputedStyle(form, "::before").content + form.innerText);
	}).observe(document.body, {subtree: true, childList: true, attributes: true}), true)`)
	ana.click("[name=value]", "")
	ana.keys("Teal")
	network.set(networkLosesReply)
	ana.click(".decision button", "Answer")
	ana.sees("#connection", "Reconnecting")
	// The page shows the answer before it hears that it was its own. In the other order there is no form left to call unsent.
	ana.until(`(fetch = (send => async (address, init) => {
		const reply = await send(address, init);
		while (init.headers.has("Docket-Check") && !$(".settlement")) await new Promise(resume => setTimeout(resume, 20));
		return reply;
	})(fetch.bind(window)))`)
	network.set(networkUp)
	ana.until(`$(".settlement", "Teal") && !$(".question form") && !window.calledUnsent`)
}

func TestAPageSaysThatItWasSignedOutFromAnotherBrowser(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/p/WEB")
	m.add(board.NewTask{Title: "Shows that the page is live"})
	ana.sees("#card-WEB-1", "")
	check(m.Accounts.SignOut(t.Context(), m.ana.Session))
	ana.sees("#connection a[href^='/login']", "Signed out")
}

func TestADueDateIsSavedClearedOrSaidToBeUnsaved(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	ana := m.browse(m.ana, "/t/WEB-1")
	typeDue := func(keys string) {
		ana.until(`($("[name=due]").focus(), true)`)
		ana.keys(keys)
		ana.until(`($("#field-body").focus(), true)`)
	}
	for keys, problem := range map[string]string{"011527": "four digits", "0115": "incomplete"} {
		typeDue(keys)
		ana.sees("#set-due .unsaved", problem)
		ana.click("#set-due button", "Discard")
		ana.until(`!$(".unsaved") && $("[name=due]").value === "" && $("[name=due]").validity.valid`)
	}
	typeDue("011527")
	typeDue("01152027")
	ana.until(`$("[name=due]").defaultValue === "2027-01-15" && !$(".unsaved")`)
	typeDue(kb.Backspace)
	ana.until(`$("[name=due]").defaultValue === "" && !$(".unsaved")`)
	if due := m.task("WEB-1").Due; due != "" {
		t.Errorf("it is due %s", due)
	}
	for _, path := range []string{"/t/WEB-1/update", "/p/WEB/new", "/p/WEB/list"} {
		m.tab.post(path, typing("title", "New", "task", "WEB-1", "act", "change", "due", "0027-01-15")).is(http.StatusBadRequest).shows("four digits")
	}
}

func TestAddCommentWorksWhileAMentionIsSuggested(t *testing.T) {
	m := newTeam(t)
	m.Person("Ben", board.Member)
	ana := m.browse(m.ana, "/t/"+m.add(board.NewTask{Title: "Plan"}))
	ana.click("#field-body", "")
	ana.keys("Over to @Ben")
	ana.sees("#mention-menu", "Ben")
	at := ana.find("#comment button", "Add comment")
	ana.tab.Click(at)
	ana.sees(".timeline .mention", "@Ben")
	if got := m.comments(); !slices.Equal(got, []string{"Over to @Ben"}) {
		t.Errorf("the comments are %q", got)
	}
}

func TestEntriesTypedInARowDuringAnOutageAreEachKept(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	ana, network := m.browseBadly("/t/WEB-1")
	network.set(networkHangs)
	ana.click("#add_checklist input", "")
	ana.keys("First\rSecond\r")
	network.set(networkDown)
	ana.sees("#add_checklist .unsaved", "Second")
	ana.holds("#add_checklist input", "First")

	network.set(networkUp)
	for _, item := range []string{"First", "Second"} {
		ana.click("#add_checklist .unsaved button", "Retry")
		ana.until(`$(".checklist", %s) && !$("[aria-busy]")`, item)
	}
	if got := m.task("WEB-1").Checklist; len(got) != 2 {
		t.Errorf("the checklist is %v", got)
	}
}

func TestAStalledServerMakesAChangeOnlyIfItIsStillWanted(t *testing.T) {
	for _, discard := range []bool{true, false} {
		t.Run(fmt.Sprint("discard ", discard), func(t *testing.T) {
			m := newTeam(t)
			id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Go?"})
			ana, network := m.browseBadly("/q/" + id)
			network.set(networkStalls)
			ana.click(".decision button", "Approve")
			ana.sees(".unsaved", "Not saved")
			network.set(networkUp)
			want := board.Accepted
			if discard {
				ana.click(".unsaved button", "Discard")
				want = board.Unanswered
			}
			close(network.release)
			<-network.delivered
			if !discard {
				ana.sees(".settlement", "Approved")
			}
			if got := m.question(id).State; got != want {
				t.Errorf("the question is %s", got)
			}
		})
	}
}

func TestABrowserWhoseClockIsWrongCanSave(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/t/"+m.add(board.NewTask{Title: "Plan"}))
	for priority, hours := range map[string]string{"High": "3", "Low": "-3"} {
		ana.until(`(Date.now = () => new Date().getTime() + %s * 3_600_000)`, hours)
		ana.choose("[name=priority]", priority)
		ana.until(`$(".timeline", %s) && !$("[aria-busy]")`, "priority to "+priority)
	}
}

func TestADiscardedApprovalThatArrivesLaterSaysSo(t *testing.T) {
	m := newTeam(t)
	ana, network := m.browseBadly("/q/" + m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Go?"}))
	network.set(networkDeliversLate)
	ana.click(".decision button", "Approve")
	ana.sees(".unsaved", "Not saved")
	// The change arrives only after the server has told the page that it has not.
	ana.until(`(fetch = (send => async (address, init) => {
		const reply = await send(address, init);
		window.answered ||= init.headers.has("Docket-Check");
		return reply;
	})(fetch.bind(window)))`)
	ana.click(".unsaved button", "Discard")
	ana.until(`window.answered`)
	close(network.release)
	ana.sees(".toast", "not discarded")
}

func TestLeavingWarnsWhileAChangeIsOnItsWayOrUnsaved(t *testing.T) {
	m := newTeam(t)
	ana, network := m.browseBadly("/t/" + m.add(board.NewTask{Title: "Plan"}))
	const warns = `!dispatchEvent(new Event("beforeunload", {cancelable: true}))`
	network.set(networkHangs)
	ana.click("#add_checklist input", "")
	ana.keys("First\rSecond\rThird\r")
	if !must(evaluate[bool](ana, warns)) {
		t.Fatal("there is no warning while entries are queued")
	}
	close(network.release)
	ana.until(`$(".checklist", "Third") && !` + warns)

	network.set(networkDown)
	ana.choose("[name=priority]", "High")
	ana.until(`$(".unsaved", "Not saved") && ` + warns)
	ana.click(".unsaved button", "Discard")
	ana.until(`!` + warns)
}

func TestARefusalGoesWhenItsFormSucceeds(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	ana, _ := m.browseBadly("/t/WEB-1")
	ana.click("#add_blocker input", "")
	ana.keys("WEB-2\r")
	ana.until(`$("#add_blocker [role=alert]") && !$("[aria-busy]")`)
	m.add(board.NewTask{Title: "Write"})
	ana.keys("\r")
	ana.until(`$("h2", "Blocked by") && !$("[aria-busy]")`)
	if must(evaluate[bool](ana, `!!$("#add_blocker [role=alert]")`)) {
		t.Error("the refusal is still shown")
	}
}
