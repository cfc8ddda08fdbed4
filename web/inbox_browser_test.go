package web_test

import (
	"fmt"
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
