package web_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/board"
)

func TestJAndKOpenEachRowAndADraftStaysWithItsQuestion(t *testing.T) {
	m := newTeam(t)
	var ids []string
	for i := range 12 {
		ids = append(ids, m.ask(board.NewQuestion{Kind: board.Approval, Prompt: fmt.Sprint("Clean up ", i), ExactAction: "rm -r /data/tmp", Editable: true}))
	}
	ana := m.browse(m.ana, "/inbox")
	ana.until(`$(%s).getBoundingClientRect().bottom < innerHeight`, "#row-"+ids[11])
	showsOnly := func(i int) {
		t.Helper()
		ana.until(`$(%s) && document.querySelectorAll(".question").length === 1 && $(%s)`, "#question-"+ids[i], "#row-"+ids[i]+" [aria-current]")
	}
	ana.click(".opener", "Edit the action")
	ana.click("[name=exact_action]", "")
	ana.keys("/jk")
	ana.click("[name=note]", "")
	ana.keys("Only the old\rones")
	ana.click("h1", "Inbox")

	ana.keys("jj")
	showsOnly(2)
	ana.holds("[name=note]", "")
	ana.until(`location.search === %s && !$("[name=exact_action]")`, "?open="+ids[2])
	ana.keys("kk")
	showsOnly(0)
	ana.holds("[name=exact_action]", "rm -r /data/tmp/jk")
	ana.sees(".changes ins", "jk")
	ana.click(".decision button", "Approve")
	ana.sees(".settlement", "Approved with edits")
	if a := m.question(ids[0]).Answer; a.ExactAction != "rm -r /data/tmp/jk" || a.Note != "Only the old\nones" {
		t.Errorf("got %+v", a)
	}
	ana.keys("j")
	showsOnly(1)
}

func TestNothingTakesThePlaceOfTheQuestionBeingRead(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Deploy"})
	read := m.ask(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: "Staging?"})
	ana := m.browse(m.ana, "/inbox")
	at := ana.find(".decision button", "Approve")

	must(m.WithdrawQuestion(t.Context(), m.claude.Actor, read, ""))
	m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Production?"})
	ana.sees(".inbox-row", "Production?")
	ana.sees("#question-"+read+" .settlement", "Withdrawn")
	if must(evaluate[bool](ana, decisionNear(at)+` || !!$(".decision")`)) {
		t.Error("another question took its place")
	}

	check(m.DeleteTask(t.Context(), m.ana.Actor, key))
	ana.sees(".reading", "This is no longer here")
	ana.click("[data-next]", "")
	ana.sees(".question", "Production?")
}

func TestAReviewKeepsItsViewThroughAnUpdate(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Post", NeedsReview: true})
	m.attachText(key, "notes.txt", "Some notes")
	m.submit(key, "A **bold** claim")
	ana := m.browse(m.ana, "/inbox")
	ana.until(`$(".document strong", "bold") && !$(".document .verbatim")`)
	ana.click(".view-switch label", "Source")
	ana.click(".text-file summary", "")
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Later?"})
	ana.sees(".inbox-row", "Later?")
	ana.until(`$(".document .verbatim", "**bold**") && !$(".document strong") && !$(".text-file[open]")`)
}

func TestAQuestionCannotBeDecidedWhileAnotherIsOnItsWay(t *testing.T) {
	m := newTeam(t)
	first := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Run migration 14?"})
	second := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Run migration 19?"})
	ana := m.browse(m.ana, "/inbox")
	approve := ana.find("#question-"+first+" .decision button", "Approve")
	ana.until(`(send => window.fetch = (...args) => new Promise(go => window.release = go).then(() => (window.fetch = send)(...args)))(fetch.bind(window)) && true`)
	ana.click("#row-"+second+" a", "")
	ana.until(`!!window.release`)
	if must(evaluate[bool](ana, decisionNear(approve))) {
		t.Error("the first question's buttons can still be pressed")
	}
	ana.until(`(release(), true)`)
	ana.click("#question-"+second+" .decision button", "Approve")
	ana.sees(".settlement", "Approved")
	if state := m.question(first).State; state != board.Unanswered {
		t.Errorf("the first question was %s", state)
	}
}

func TestBackReturnsToTheQuestionBeforeWithItsFiltersAndItsDraft(t *testing.T) {
	m := newTeam(t)
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "First?"})
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Second?"})
	m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Third?"})
	ana := m.browse(m.ana, "/inbox")
	ana.click("[name=note]", "")
	ana.keys("Later")
	for _, prompt := range []string{"Second?", "Second?", "Third?"} {
		ana.click(".inbox-row a", prompt)
		ana.sees(".question", prompt)
	}
	ana.until(`($("[name=kind]").value = "approval", $("[name=kind]").dispatchEvent(new Event("input", {bubbles: true})))`)
	ana.until(`!$(".inbox-row", "First?")`)
	ana.pressBack()
	ana.until(`$(".question", "Second?") && $(".inbox-row", "First?")`)
	ana.holds("[name=kind]", "")
	ana.pressBack()
	ana.sees(".question", "First?")
	ana.holds("[name=note]", "Later")
	ana.until(`(history.forward(), true)`)
	ana.sees(".question", "Second?")
}

func TestAnAnswerThatFailsAfterItsQuestionIsLeftIsMarkedAndNamed(t *testing.T) {
	m := newTeam(t)
	first := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Run migration 14?"})
	second := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Run migration 19?"})
	ana := m.browse(m.ana, "/inbox")
	// Each post waits, until the test lets it through or breaks it.
	ana.until(`(send => window.fetch = (address, options) => options?.method === "POST" && !new Headers(options.headers).has("Docket-Check")
		? new Promise((go, fail) => window.post = {go, fail}).then(() => send(address, options)) : send(address, options))(fetch.bind(window)) && true`)
	for _, try := range []struct{ button, end string }{{"Approve", "fail"}, {"Decline", "go"}} { // a decline without a note is refused
		ana.click(".decision button", try.button)
		ana.click("#row-"+second+" a", "")
		ana.sees(".question", "migration 19")
		ana.until(`(post[%s](), window.post = null, true)`, try.end)
		ana.sees(".toast", "Not saved: your answer to “Run migration 14?”")
		ana.sees("#row-"+first, "Not saved")
		ana.click(".toast", "")
		ana.click("#row-"+first+" a", "")
		ana.sees("#question-"+first+" [role=alert]", "")
	}
	ana.click("[name=note]", "")
	ana.keys("No")
	ana.click(".decision button", "Decline")
	ana.until(`(post.go(), true)`)
	ana.until(`$(%s, "Declined") && !$(".not-saved")`, "#row-"+first)
}

func TestOnAPhoneALongReviewsButtonsAreInReachAndItsTablesKeepTheirWords(t *testing.T) {
	m := newTeam(t)
	wide := "| Environment | Responsibility | Recommendation | Justification |\n|-|-|-|-|\n| Production | Infrastructure | Decommission | Unmaintainable |\n\n"
	narrow := "| Region | Note |\n|-|-|\n| Frankfurt | " + strings.Repeat("Many more words. ", 9) + "|\n\n"
	id := m.submit(m.add(board.NewTask{Title: "Post", NeedsReview: true}), wide+narrow+strings.Repeat("A paragraph.\n\n", 60))
	m.submit(m.add(board.NewTask{Title: "Another", NeedsReview: true}), strings.Repeat("A paragraph.\n\n", 60))
	ana := m.browse(m.ana, "/p/WEB").asPhone()
	for _, path := range []string{"/q/" + id, "/inbox?open=" + id} {
		ana.open(path).until(inReach(".decision .primary"))
		for _, word := range []string{"Infrastructure", "Frankfurt"} {
			ana.until(`(range => (range.selectNodeContents($("td", %s)), range.getClientRects().length === 1))(new Range())`, word)
		}
		ana.until(`[...document.querySelectorAll(".question table")].every(table => table.scrollWidth <= table.clientWidth)`)
	}
	ana.audit("a long review")
	ana.asPhone().open("/inbox?open=" + id)
	at := ana.find(".decision button", "Approve")
	ana.tapAt(at)
	ana.until(inReach(".settlement") + fmt.Sprintf(` && document.elementFromPoint(%v, %v).closest(".settlement")`, at.X, at.Y))

	ana.click("[data-next]", "")
	ana.sees(".question.open", "Another")
	ana.click(".opener", "Edit the result")
	ana.sees("[name=exact_action]", "")
	ana.until(`($(".reading-body").scrollTop = 0, !` + inReach(".decision .primary") + `)`)
}

func TestADeclineWithoutANoteShowsTheNoteAndFocusesIt(t *testing.T) {
	m := newTeam(t)
	id := m.submit(m.add(board.NewTask{Title: "Post", NeedsReview: true}), strings.Repeat("A paragraph.\n\n", 60))
	ana := m.browse(m.ana, "/p/WEB").asPhone()
	declineAt := func(path string) {
		ana.open(path).until(`($(".decision button", "Decline").focus({preventScroll: true}), true)`)
		ana.keys(" ")
		ana.focuses("[name=note]")
		ana.until(inReach("[role=alert]") + " && " + inReach("[name=note]"))
		ana.until(`$("[name=note]").getBoundingClientRect().bottom <= $(".decision").getBoundingClientRect().top`)
	}
	declineAt("/q/" + id)
	declineAt("/inbox?open=" + id)
	ana.keys(" Too long")
	ana.holds("[name=note]", " Too long")
}

func TestOnAPhoneBackDoesNotReopenAQuestionThatWasLeftForTheList(t *testing.T) {
	m := newTeam(t)
	first := m.ask(board.NewQuestion{Kind: board.Text, Prompt: "First?"})
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Second?"})
	ana := m.browse(m.ana, "/").asPhone()
	reads := func(prompt string) {
		ana.until(`$(".question", %s) && document.readyState === "complete"`, prompt)
	}
	leaves := func() {
		ana.click(".to-list", "")
		ana.until(`$(".inbox-row") && document.readyState === "complete"`)
		ana.pressBack()
		ana.sees("h1", "My tasks")
	}
	ana.open("/my-tasks").open("/inbox").click(".inbox-row a", "First?")
	reads("First?")
	ana.click("[data-next]", "")
	reads("Second?")
	leaves()

	ana.open("/inbox?open=" + first)
	reads("First?")
	leaves()
}
