package web_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/board"
)

// updated is the overview as a live update would show it.
func (p page) updated() page {
	return p.tab.with("Docket-Script", "1").get(p.one(attr("id", "overview")).get("data-live")).is(http.StatusOK)
}

// listsStuck checks the keys of the stuck rows, in order. That of a row beneath its cause starts with ">".
func (p page) listsStuck(want string) page {
	p.tab.site.t.Helper()
	var got []string
	for _, row := range p.all(func(e element) bool { return e.Data == "li" && strings.HasPrefix(e.get("id"), "stuck-") }) {
		id := row.get("id")
		key := id[len("stuck-"):strings.LastIndex(id, "-")]
		if slices.Contains(strings.Fields(row.get("class")), "held") {
			key = ">" + key
		}
		got = append(got, key)
	}
	if strings.Join(got, " ") != want {
		p.tab.site.t.Errorf("the stuck rows are %q, want %q", got, want)
	}
	return p
}

const stalled = "WEB-6 WEB-3 WEB-1 >WEB-2 WEB-4 WEB-5"

func TestASettledRowKeepsItsPlaceAndSaysWhatWasDone(t *testing.T) {
	m := newTeam(t)
	m.stall("Deploy")
	open := m.tab.get("/").listsStuck(stalled)
	open.part("stuck-WEB-2-blocked").click("Remove blocker").press("Remove blocker", nil)
	// Without scripts, the button itself leads to the receipt.
	open.part("stuck-WEB-1-failed").press("Retry", nil).follow().listsStuck(stalled).part("stuck-WEB-1-failed").shows("Retried")
	open.part("stuck-WEB-3-lapsed").click("Reassign").press("Reassign", typing("assignee", m.ana.Email))
	open.part("stuck-WEB-4-assignee_absent").click("Reassign").press("Reassign", nil)
	open.part("stuck-WEB-5-overdue").click("Reschedule").press("Reschedule", nil)
	open.part("stuck-WEB-6-unanswerable").click("Readdress").press("Readdress", typing("to", m.ana.Email))
	m.endAs(board.Failed, m.add(board.NewTask{Title: "Later", Priority: board.Urgent}), "No")

	open = open.updated().updated().listsStuck(stalled + " WEB-7")
	for id, receipt := range map[string]string{
		"WEB-1-failed": "Retried", "WEB-2-blocked": "Blocker removed", "WEB-3-lapsed": "Assigned to Ana", "WEB-4-assignee_absent": "Unassigned",
		"WEB-5-overdue": "Now due " + m.Now().Add(24*time.Hour).Format("Jan 2"), "WEB-6-unanswerable": "Now asked of Ana",
	} {
		open.part("stuck-" + id).shows(receipt).lacks("Dismiss")
	}
	open.click("Hide settled").listsStuck("WEB-7")
}

func TestEachKindOfRowSaysThatItWasDismissed(t *testing.T) {
	m := newTeam(t)
	m.stall("Deploy")
	open := m.tab.get("/")
	for _, id := range []string{"WEB-1-failed", "WEB-2-blocked", "WEB-3-lapsed", "WEB-4-assignee_absent", "WEB-5-overdue", "WEB-6-unanswerable"} {
		open = open.part("stuck-"+id).press("Dismiss", nil).follow().listsStuck(stalled)
		open.part("stuck-" + id).shows("Dismissed")
		if id == "WEB-1-failed" {
			m.tab.get("/").listsStuck("WEB-6 WEB-3 WEB-2 WEB-4 WEB-5").shows("Waits for WEB-1, which failed")
		}
	}
}

func TestARowThatSomebodyElseSettledKeepsItsPlaceAndItsPromptSaysSo(t *testing.T) {
	m := newTeam(t)
	m.stall("Deploy")
	old := m.tab.get("/")
	readdress := old.part("stuck-WEB-6-unanswerable").click("Readdress")
	must(m.Reopen(t.Context(), m.ana.Actor, "WEB-1", ""))
	m.claim("WEB-3")
	m.endAs(board.Completed, "WEB-4", "")
	m.endAs(board.Completed, "WEB-5", "")
	must(m.Readdress(t.Context(), m.ana.Actor, m.task("WEB-6").Asking.ID, []string{m.Person("Ben", board.Member).Email}))

	old.part("stuck-WEB-4-assignee_absent").click("Reassign").shows("already ended").lacks("Assign to")
	old.part("stuck-WEB-5-overdue").click("Reschedule").shows("already ended").lacks("New due date")
	m.staysUnchanged(func() {
		readdress.press("Readdress", typing("to", m.ana.Email)).shows("somebody who can answer").lacks("Ask instead")
	})
	check(m.DeleteTask(t.Context(), m.ana.Actor, "WEB-4"))
	now := old.updated().listsStuck(stalled)
	for id, receipt := range map[string]string{
		"WEB-2-blocked": "Waits for the retry", "WEB-3-lapsed": "Claimed by claude", "WEB-4-assignee_absent": "no longer here", "WEB-5-overdue": "Done",
	} {
		now.part("stuck-" + id).shows(receipt)
	}
}

func TestAnAddressKeepsNoRowThatThePersonCannotSee(t *testing.T) {
	m := newTeam(t)
	omar := m.as(m.Person("Omar", board.Member))
	m.add(board.NewTask{Title: "Open"})
	const path = "/?shown=HUSH-1.failed+HUSH-1.failed+.blocked+WEB-1.nonsense+WEB-1.blocked.Call+me"
	before := omar.get(path).is(http.StatusOK).withoutKeys()
	m.Project(board.NewProject{Key: "HUSH", Name: secret, Private: true})
	key := must(m.CreateTask(t.Context(), m.ana.Actor, board.NewTask{Project: "HUSH", Title: secret})).Key
	must(m.FinishTask(t.Context(), m.ana.Actor, board.Finish{Task: key, Status: board.Failed, Summary: secret}))
	if omar.get(path).withoutKeys() != before {
		t.Error("the page changed with the private task")
	}
}

func TestAFailureComesFirstEvenIfWhatItHoldsUpFillsThePage(t *testing.T) {
	m := newTeam(t)
	failed := m.add(board.NewTask{Title: "Set up"})
	want := failed
	for i := range 31 {
		if key := m.add(board.NewTask{Title: "Label", BlockedBy: []string{failed}}); i < 30 {
			want += " >" + key
		}
	}
	m.endAs(board.Failed, failed, "No disk")
	open := m.tab.get("/").listsStuck(want).shows("No disk", "27 more held up")
	open.part("stuck-WEB-1-failed").press("Retry", nil).follow().listsStuck(want).shows("Retried").lacks("Remove blocker")
}

func TestReceiptsNeverFoldAwayWhatIsStillStuck(t *testing.T) {
	m := newTeam(t)
	for i := range 10 {
		m.endAs(board.Failed, m.add(board.NewTask{Title: fmt.Sprint("Job ", i)}), "No")
	}
	open := m.tab.get("/")
	open.part("more-stuck").shows("Job 8", "Job 9").lacks("Job 7")
	open.part("stuck-WEB-1-failed").press("Retry", nil).follow().part("more-stuck").shows("Job 9").lacks("Job 8")
}

func TestOnAPhoneARepeatedTapFindsTheReceiptAndNoRowMoves(t *testing.T) {
	m := newTeam(t)
	for range 3 {
		m.endAs(board.Failed, m.add(board.NewTask{Title: "Job"}), strings.Repeat("A long reason. ", 9))
	}
	ana := m.browse(m.ana, "/").asPhone().open("/")
	const tops = `[...document.querySelectorAll("#stuck .entry")].map(row => Math.round(row.getBoundingClientRect().top)).join()`
	for i, verb := range []string{"Retry", "Dismiss"} {
		row := fmt.Sprintf("#stuck-WEB-%d-failed", i+1)
		at := ana.find(row+" button", verb)
		before := must(evaluate[string](ana, tops))
		ana.tapAt(at)
		ana.sees(row+" .entry-receipt", verb[:4])
		ana.until(tops+` === %s`, before)
		ana.until(fmt.Sprintf(`(e => e.closest(%%s) && !e.closest("a, button"))(document.elementFromPoint(%v, %v))`, at.X, at.Y), row)
	}
	ana.tabTo("#stuck-WEB-3-failed button", "Retry")
	ana.keys(kb.Enter)
	ana.focuses("#stuck-WEB-3-failed .entry-receipt")
}

func TestATapMeantForAPromptDoesNotPressTheRowBeneathIt(t *testing.T) {
	m := newTeam(t)
	m.stall("Deploy")
	ana := m.browse(m.ana, "/")
	ana.click("#stuck-WEB-5-overdue a", "Reschedule")
	at := ana.find("#prompt button", "Reschedule")
	// Retry goes beneath the prompt's button, and the page's clock stops, so that the second click is a quick one on any machine.
	ana.until(fmt.Sprintf(`(performance.now = () => 1e9, Object.assign($("#stuck-WEB-1-failed button").style, {position: "fixed", zIndex: 1, left: "%vpx", top: "%vpx"}))`, at.X-30, at.Y-10))
	ana.click("#prompt button", "Reschedule")
	ana.sees("#stuck-WEB-5-overdue", "Now due")
	// By its own time this click is too late to be half of a double click, which would be ignored anyway.
	later := input.TimeSinceEpoch(float64(time.Now().Add(time.Second).UnixMilli()) / 1000)
	for _, kind := range []input.DispatchMouseEventType{chromedp.MousePressed, chromedp.MouseReleased} {
		must(chromedp.Call(ana.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, ClickCount: 1, Timestamp: later,
		}))
	}
	ana.until(`$(".toast", "changed under") || $(".entry-receipt", "Retried")`)
	if m.task("WEB-1").Status != board.Failed {
		t.Error("the task was retried")
	}
}

func TestAPromptDoesNotOverwriteADateOrAnAssigneeThatWasSetMeanwhile(t *testing.T) {
	m := newTeam(t)
	for prompt, meanwhile := range map[string]board.TaskChange{"reschedule": {Due: "2031-01-01"}, "reassign": {Assignee: "Ana"}} {
		meanwhile.Task = m.add(board.NewTask{Title: "Renew", Due: "2020-01-01", Assignee: "claude"})
		path := "/t/" + meanwhile.Task + "/" + prompt
		ana := m.browse(m.ana, path)
		m.update(meanwhile)
		ana.click("main form button", "Re")
		ana.sees("[role=alert]", "since you saw it")
		if got := must(m.Task(t.Context(), m.ana.Actor, meanwhile.Task)); got.Due != cmp.Or(meanwhile.Due, "2020-01-01") || got.Assignee == nil {
			t.Errorf("%s overwrote the change", prompt)
		}
	}
}

func TestADismissedFailureStaysDismissedHoweverMuchFollows(t *testing.T) {
	m := newTeam(t)
	failed := m.add(board.NewTask{Title: "Cause"})
	for range 35 {
		m.add(board.NewTask{Title: "Held", BlockedBy: []string{failed}})
	}
	m.endAs(board.Failed, failed, "no")
	must(m.Dismiss(t.Context(), m.ana.Actor, failed, board.StuckFailed))
	for i := range 20 {
		_, _, err := m.AddComment(t.Context(), m.ana.Actor, board.NewComment{Task: failed, Body: fmt.Sprint(i)})
		check(err)
	}
	m.tab.get("/").shows("Waits for WEB-1").lacks("Retry")
}

func TestWithoutScriptsEachPromptLeadsBackToItsReceipt(t *testing.T) {
	m := newTeam(t)
	m.stall("Deploy")
	open := m.tab.get("/")
	for _, try := range []struct {
		id, verb, receipt string
		typed             url.Values
	}{
		{"stuck-WEB-2-blocked", "Remove blocker", "Blocker removed", nil},
		{"stuck-WEB-4-assignee_absent", "Reassign", "Unassigned", nil},
		{"stuck-WEB-5-overdue", "Reschedule", "Now due", typing("due", m.Now().UTC().Format(time.DateOnly))},
		{"stuck-WEB-6-unanswerable", "Readdress", "Now asked of Ana", typing("to", m.ana.Email)},
	} {
		prompt := open.part(try.id).click(try.verb)
		prompt.click("Back").listsStuck(stalled)
		sent := prompt.press(try.verb, try.typed)
		if !strings.HasSuffix(sent.location(), "#"+try.id) {
			t.Errorf("%s leads to %q", try.verb, sent.location())
		}
		open = sent.follow().listsStuck(stalled)
		open.part(try.id).shows(try.receipt)
	}
}

func TestRetrySaysThatAStepOfAPausedGroupWaits(t *testing.T) {
	m := newTeam(t)
	group := m.add(board.NewTask{Title: "Article", EndsWithSubtasks: new(true)})
	step := m.add(board.NewTask{Title: "Draft", Parent: group})
	m.add(board.NewTask{Title: "Edit", Parent: group})
	m.endAs(board.Failed, step, "No")
	must(m.MoveTask(t.Context(), m.ana.Actor, board.Move{Task: group, Column: "Backlog"}))
	m.tab.get("/").part("stuck-"+step+"-failed").press("Retry", nil).follow().shows("Retried, but waits in Backlog")
}

func TestOnAPhoneStuckRowsStayPutWhileTheQuestionsAboveChange(t *testing.T) {
	m := newTeam(t)
	var ids []string
	for i := range 8 {
		ids = append(ids, m.ask(board.NewQuestion{Kind: board.Text, Prompt: fmt.Sprint("Prompt ", i)}))
		m.endAs(board.Failed, m.add(board.NewTask{Title: "Job"}), "No")
	}
	ana := m.browse(m.ana, "/").asPhone().open("/")
	ana.until(`(scrollBy(0, $("#needs").getBoundingClientRect().bottom - 190), scrollY > 0)`)
	ana.until(`window.before = $("#stuck .entry").getBoundingClientRect().top`)
	// At first another question takes the place of each, and then the list gets shorter.
	for _, id := range ids[:5] {
		must(m.WithdrawQuestion(t.Context(), m.claude.Actor, id, ""))
		ana.until(`!$(%s)`, "#needs-"+id)
		if moved := must(evaluate[float64](ana, `Math.abs($("#stuck .entry").getBoundingClientRect().top - before)`)); moved > 2 {
			t.Fatalf("the rows moved by %v pixels", moved)
		}
	}
}

func TestATapOnARowThatHasJustMovedDoesNothing(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Job"})
	m.endAs(board.Failed, key, "No")
	ana := m.browse(m.ana, "/").asPhone().open("/")
	ana.until(`performance.now = () => 1e9`) // so that the tap is a quick one on any machine
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "New?"})
	ana.sees("#needs", "New?")
	ana.tapAt(ana.find("#stuck button", "Retry"))
	ana.until(`$(".toast", "changed under") || $(".entry-receipt")`)
	if m.task(key).Status != board.Failed {
		t.Fatal("the task was retried")
	}
	ana.until(`performance.now = () => 2e9`)
	ana.click("#stuck button", "Retry")
	ana.sees(".entry-receipt", "Retried")
}

func TestNotSavedTakesThePlaceOfAStuckRowsButtons(t *testing.T) {
	m := newTeam(t)
	m.endAs(board.Failed, m.add(board.NewTask{Title: "Job"}), "No")
	ana, network := m.browseBadly("/")
	const offers = `[...document.querySelectorAll(".mends button")].filter(b => b.checkVisibility()).map(b => b.innerText).join() === %s`
	network.set(networkDown)
	ana.click("#stuck button", "Retry")
	ana.until(offers, "Retry,Discard")
	ana.tabTo("#stuck button", "Discard")
	ana.keys(kb.Enter)
	ana.until(offers, "Retry,Dismiss")
}
