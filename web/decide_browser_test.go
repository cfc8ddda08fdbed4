package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/form"
)

func (w window) asPhone() window {
	w.tab.BecomePhone(390, 844)
	return w
}

// tapAt lets the page start no timer as the finger lands, since a slow machine would make a long press of the tap.
func (w window) tapAt(at point) {
	w.site.t.Helper()
	w.until(`(addEventListener("touchstart", () => {
		const real = setTimeout;
		window.setTimeout = () => 0;
		addEventListener("touchstart", () => window.setTimeout = real, {once: true});
	}, {capture: true, once: true}), true)`)
	w.tab.Tap(at)
}

// pressBack is the browser's button, which also works without scripts.
func (w window) pressBack() { w.tab.Back() }

func TestAfterBackWhatIsApprovedIsWhatIsShown(t *testing.T) {
	for _, kept := range []bool{true, false} {
		t.Run(fmt.Sprint("page kept ", kept), func(t *testing.T) {
			withAndWithoutScripts(t, func(m *team, ana window) {
				id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Clean up?", ExactAction: "rm -r /data/tmp", Editable: true})
				ana.open("/q/" + id)
				ana.click(".opener", "Edit the action")
				ana.click("[name=exact_action]", "")
				ana.keys("\b\b\b")
				ana.holds("[name=exact_action]", "rm -r /data/")
				if kept {
					ana.click(".subject", "")
					ana.until(`location.pathname === "/t/WEB-1" && document.readyState === "complete"`)
					ana.pressBack()
					ana.until(`location.pathname.startsWith("/q/") && document.readyState === "complete"`)
				} else {
					ana.leaveAndComeBack(func() {})
				}

				shown := must(evaluate[string](ana, `$("[name=exact_action]")?.value ?? $(".verbatim").innerText`))
				if scripts := must(evaluate[bool](ana, `Boolean($("[data-undo]"))`)); scripts && shown != "rm -r /data/tmp" {
					ana.sees(".changes del", "tmp")
				}
				ana.click(".decision button", "Approve")
				ana.sees(".settlement", "Approved")
				if got := m.question(id).Answer.ExactAction; got != shown {
					m.t.Errorf("the page showed %q, and %q was approved", shown, got)
				}
			})
		})
	}
}

func TestAnEditThatIsOutOfSightIsShownInsteadOfApproved(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Clean up?", ExactAction: "rm -r /data/tmp", Editable: true})
	ana := m.browse(m.ana, "/inbox")
	ana.until(`document.querySelector("[name=exact_action]").value = "rm -r /data/"`)
	ana.click(".decision button", "Approve")
	ana.until(`$(".question [role=alert]") || $(".settlement")`)
	if state := m.question(id).State; state != board.Unanswered {
		t.Fatalf("it was %s", state)
	}
	ana.holds("[name=exact_action]", "rm -r /data/")
	ana.click(".decision button", "Approve")
	ana.sees(".settlement", "Approved with edits")
}

// decisionNear is true if a finger that comes down again at a point could land on a decision.
func decisionNear(at point) string {
	return fmt.Sprintf(`[-20, 0, 20].some(dy => document.elementFromPoint(%v, %v + dy)?.closest(".decision button"))`, at.X, at.Y)
}

func TestOnAPhoneTheReceiptStaysUnderTheFingerThatApproved(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Deploy"})
	ana := m.browse(m.ana, "/p/WEB").asPhone()
	for _, path := range []string{"/inbox", "/t/" + key} {
		inInbox := path == "/inbox"
		var ids []string
		for i := range 6 {
			ids = append(ids, m.ask(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: fmt.Sprint("Step ", i, " from ", path), ExactAction: "deploy"}))
		}
		// The finger is lifted away, since a button that a new page puts under it is ignored for a moment.
		ana.until(`document.body.dispatchEvent(new PointerEvent("pointermove", {clientX: -100, clientY: -100}))`)
		ana.open(path)
		next, focused := "#row-"+ids[0]+" a", ".question.open"
		for i, id := range ids[:5] {
			if inInbox {
				ana.until(`!$(".question") || !$(".inbox-row")`) // one after the other
				opener := ana.find(next, "")
				ana.tapAt(opener)
				ana.until(`$(%s) && document.readyState === "complete"`, "#question-"+id)
				if must(evaluate[bool](ana, decisionNear(opener))) {
					t.Fatal("a question's buttons came under the finger that opened it")
				}
				next, focused = "[data-next]", "[data-next]"
			}
			at := ana.find("#question-"+id+" .decision button", "Approve")
			at.X += float64(i%2*100 - 50) // two quick taps on one spot are a double tap, whose second half is ignored
			ana.tapAt(at)
			ana.until(`$(%s) && document.activeElement.matches(%s)`, "#question-"+id+":not(:has(form)) .settlement", focused)
			if !must(evaluate[bool](ana, fmt.Sprintf(`!(%s) && !!document.elementFromPoint(%v, %v).closest("#question-%s")`, decisionNear(at), at.X, at.Y, id))) {
				t.Fatalf("on %s, another question came under the finger", path)
			}
		}
		must(m.WithdrawQuestion(t.Context(), m.claude.Actor, ids[5], ""))
	}
}

func TestTheFocusMovesOnEvenIfALiveUpdateOvertakesTheReply(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Deploy"})
	first := m.ask(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: "Staging?"})
	second := m.ask(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: "Production?"})
	ana := m.browse(m.ana, "/t/"+key)
	ana.neverGivesUp()
	ana.until(`(send => window.fetch = async (address, options) => {
		const reply = await send(address, options);
		if (options?.method?.toUpperCase() === "POST") await new Promise(resolve => window.deliver = resolve);
		return reply;
	})(fetch)`)
	ana.click("#question-"+first+" .decision button", "Approve")
	ana.until(`window.deliver && $(%s)`, "#question-"+first+":not(:has(form)) .settlement")
	ana.until(`(deliver(), document.activeElement.matches(%s))`, "#question-"+second)
}

func TestASecondTapDoesNotApproveWhatTheFirstOpened(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Task: m.add(board.NewTask{Title: "Deploy"}), Kind: board.Approval, Prompt: "Go?"})
	ana := m.browse(m.ana, "/p/WEB").asPhone().open("/p/WEB")
	ana.click("#card-WEB-1", "")
	at := ana.find("#panel .decision button", "Approve")
	ana.click("#panel .closer", "")
	ana.until(`!$("#panel") && location.pathname === "/p/WEB"`)
	// The card goes where Approve will be, and the page's clock stops, so that the second tap is a quick one on any machine.
	ana.until(fmt.Sprintf(`(performance.now = () => 1e9, Object.assign($("#card-WEB-1").style, {position: "fixed", left: "%vpx", top: "%vpx"}))`, at.X-40, at.Y-20))
	ana.tapAt(at)
	ana.find("#panel .decision button", "Approve")
	ana.tapAt(point{at.X + 12, at.Y + 12})
	ana.until(`$(".toast", "changed under") || $(".settlement")`)
	if state := m.question(id).State; state != board.Unanswered {
		t.Errorf("it was %s", state)
	}
}

func TestWithoutScriptsANewPagesDecisionsIgnoreATapAtFirst(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Go?"})
	ana := m.browse(m.ana, "/p/WEB").asPhone().withoutScripts().open("/inbox?open=" + id)
	// A tap 600 ms after the page came: its animations are put back to that moment.
	takesTaps := must(evaluate[bool](ana, `(button => {
		button.parentElement.append(button);
		for (const animation of button.getAnimations()) animation.pause(), animation.currentTime = 600;
		return getComputedStyle(button).pointerEvents !== "none";
	})($(".decision button", "Approve"))`))
	if takesTaps {
		t.Error("Approve takes a tap that was meant for the page before")
	}
}

func TestOnlyTheButtonAnswersAFormAndWhatWasTypedGoesWithADecline(t *testing.T) {
	for _, scripts := range []bool{true, false} {
		t.Run(fmt.Sprint("scripts ", scripts), func(t *testing.T) {
			m := newTeam(t)
			id := m.ask(board.NewQuestion{Kind: board.Form, Prompt: "Budget?", Fields: []form.Field{
				{Name: "amount", Type: form.NumberField}, {Name: "zone", Options: []string{"eu", "us"}, Default: form.TextValue("eu")},
			}})
			ana := m.browse(m.ana, "/p/WEB")
			if !scripts {
				ana.withoutScripts()
			}
			ana.open("/q/" + id)
			ana.click("[name=field-0]", "")
			ana.keys("12\r")
			ana.click("[value=us]", "")
			ana.keys("\r")
			ana.click(".decision button", "Decline")
			ana.sees(".settlement", "Declined")
			if note := m.question(id).Answer.Note; !strings.Contains(note, "amount: 12\nzone: us") {
				t.Errorf("the assistant gets %q", note)
			}
		})
	}
}

func TestAReviewerConfirmsABlockerThatCameWhileTheyRead(t *testing.T) {
	m := newTeam(t)
	key, blocker := m.add(board.NewTask{Title: "Write", NeedsReview: true}), m.add(board.NewTask{Title: "Legal check"})
	must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{Task: key, Status: board.Completed, Result: "Draft"}))
	ana := m.browse(m.ana, "/inbox")
	ana.click("[name=note]", "")
	ana.keys("Good")
	must(m.UpdateTask(t.Context(), m.ana.Actor, board.TaskChange{Task: key, AddBlockedBy: []string{blocker}}))
	ana.click(".decision button", "Approve")
	ana.until(`$(".question [role=alert]", %s) || $(".settlement")`, blocker)
	ana.holds("[name=note]", "Good")
	ana.until(`$(".blockers", %s)`, "blocked by "+blocker+" “Legal check”")
	if !must(evaluate[bool](ana, `getComputedStyle($(".blockers .key") ?? $(".blockers")).whiteSpace === "nowrap"`)) {
		t.Error("the key can be broken across lines")
	}
	ana.click(".question label", "Legal check")
	ana.click(".decision button", "Approve")
	ana.sees(".settlement", "Approved")
}

func TestAnAdminReaddressesAStrandedQuestionFromTheInbox(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Member)
	m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Go?", To: []string{"Ben"}})
	check(m.Accounts.UpdatePerson(t.Context(), m.ana.Actor, ben.Email, account.PersonChange{Disabled: new(true)}))
	ana := m.browse(m.ana, "/inbox")
	ana.sees(".question", "Ben can no longer answer")
	ana.click(".question button", "Readdress")
	ana.sees(".decision button", "Approve")
}

func TestAnApprovalThatItsAgentNeverGotSaysNotDelivered(t *testing.T) {
	m := newTeam(t)
	m.Drain() // which leaves the prompt as a server does that has stopped
	if _, err := m.AskPermission(t.Context(), m.claude.Actor, board.NewPermission{Prompt: "Run?", ExactAction: "ls", Timeout: time.Hour, RequestID: "r"}); err == nil {
		t.Fatal("the prompt ended")
	}
	id := must(m.Inbox(t.Context(), m.ana.Actor, board.ForMe, board.Paging{})).Items[0].ID
	must(m.AnswerQuestion(t.Context(), m.ana.Actor, board.NewAnswer{Question: id}))
	ana := m.browse(m.ana, "/p/WEB").withoutScripts()
	for _, want := range []string{"Not delivered yet", "Not delivered: the agent had stopped waiting"} {
		if got := must(evaluate[string](ana.open("/q/"+id), `$(".receipt").innerText`)); !strings.Contains(got, want) {
			t.Errorf("the receipt says %q; want %q", got, want)
		}
		m.Clock.Advance(time.Minute)
	}
}

func TestAnInboxThatShowsAnOpenQuestionIsNotCalledEmpty(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Member)
	m.Person("Cat", board.Member)
	m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Go?", To: []string{"Ben"}})
	check(m.Accounts.UpdatePerson(t.Context(), m.ana.Actor, ben.Email, account.PersonChange{Disabled: new(true)}))
	ana := m.browse(m.ana, "/inbox")
	ana.choose("[name=to]", "Cat")
	ana.click(".question button", "Readdress")
	ana.sees(".question", "Waiting for Cat")
	if must(evaluate[bool](ana, `!!$("main", "Nothing needs you")`)) {
		t.Error("the inbox is called empty")
	}
}
