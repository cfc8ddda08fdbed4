package web_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"docket/board"
	"docket/board/account"
)

func TestOfTwoPeopleWhoAnswerAtOnceOneWinsAndTheOtherSeesWho(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Which name?"})
	windows := map[string]window{"Ana": m.browse(m.ana, "/inbox"), "Ben": m.browse(m.Person("Ben", board.Member), "/inbox")}
	buttons := map[string]point{}
	for name, w := range windows {
		w.click("[name=value]", "")
		w.keys("Name from " + name)
		buttons[name] = w.find(".decision button", "Answer")
	}
	var together sync.WaitGroup
	for name, w := range windows {
		together.Go(func() { w.tab.Click(buttons[name]) })
	}
	together.Wait()

	windows["Ana"].sees(".settlement", "Answered")
	winner := m.question(id).Answer.By.Name
	for name, w := range windows {
		w.sees(".settlement", "Name from "+winner)
		w.until(`!$(".decision")`)
		if name != winner {
			w.holds("[name=value]", "Name from "+name)
		}
	}
}

func TestTheInboxNeverMovesAButtonUnderThePointer(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Member)
	mine := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Settled by Ben?", ExactAction: "deploy", Editable: true})
	theirs := must(m.Ask(t.Context(), m.Assistant(ben, account.NewToken{Assistant: "codex"}).Actor, board.NewQuestion{Kind: board.Approval, Prompt: "For anyone?"})).Question.ID
	ana := m.browse(m.ana, "/inbox")
	ana.click("#row-"+theirs+" a", "")
	button, row := "#question-"+theirs+" .decision button", "#row-"+theirs+" a"
	before := [2]point{ana.find(button, "Approve"), ana.find(row, "")}

	arrived := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "New and for me?"})
	ana.sees("#arrived", "New and for me?")
	must(m.AnswerQuestion(t.Context(), ben.Actor, board.NewAnswer{Question: mine}))
	ana.sees("#row-"+mine, "Approved")
	if now := [2]point{ana.find(button, "Approve"), ana.find(row, "")}; now != before {
		t.Errorf("the button and the row went from %v to %v", before, now)
	}

	ana.click(button, "Approve")
	ana.sees("#question-"+theirs, "Answer not collected yet")
	ana.focuses(`[data-next="` + arrived + `"]`)
	ana.keys("\r")
	ana.sees("#question-"+arrived+" .decision", "Approve")
	ana.focuses(".reading-body")
	ana.keys("\r")
	ana.click("#row-"+mine+" a", "")
	ana.sees("#question-"+mine+" .settlement", "Ben")
	if state := m.question(arrived).State; state != board.Unanswered {
		t.Errorf("a second Enter made the next question %s", state)
	}
}

func TestAnEditBeforeApprovingShowsItsDiffAndARefusalKeepsIt(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Scale?", ExactAction: `{"replicas": 30}`, Editable: true})
	ana := m.browse(m.ana, "/inbox")
	replace := func(text string) {
		ana.until(`($("[name=exact_action]").select(), true)`)
		ana.keys(text)
	}
	ana.click(".opener", "Edit")
	ana.click("[name=exact_action]", "")
	replace(`{"replicas": 3`)
	ana.click(".decision button", "Approve")
	ana.sees(".question [role=alert]", "must stay JSON")
	ana.holds("[name=exact_action]", `{"replicas": 3`)
	ana.click("[data-undo]", "")
	ana.holds("[name=exact_action]", `{"replicas": 30}`)

	replace(`{"replicas": 3}`)
	ana.until(`$(".changes del")?.textContent === "30" && $(".changes ins").textContent === "3"`)
	ana.click(".decision button", "Approve")
	ana.until(`$(".settlement", "Approved with edits") && !$(".question form")`)
	if got := m.question(id).Answer.ExactAction; got != `{"replicas": 3}` {
		t.Errorf("approved %s", got)
	}
}

func TestAnsweringKeepsAnActionExactWithScriptsOnAndOff(t *testing.T) {
	m := newTeam(t)
	const action = "\n\tone\r\ntwo\u202e\n"
	ana := m.browse(m.ana, "/inbox")
	for _, scripts := range []bool{true, false} {
		id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Run?", Details: "| a |\n|--:|\n| b |", ExactAction: action, Editable: true})
		if !scripts {
			ana.withoutScripts()
		}
		ana.open("/inbox")
		ana.click(".decision button", "Approve")
		ana.sees("main", "Approved")
		ana.until(`location.search.includes("just-answered") === ` + map[bool]string{true: "false", false: "true"}[scripts])
		if a := m.question(id).Answer; a.Edited || a.ExactAction != action {
			t.Errorf("with scripts %t, approved as %q, edited: %t", scripts, a.ExactAction, a.Edited)
		}
	}
}

func TestCreatingMovingAndApprovingByKeyboardAlone(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Already ready"})
	ana := m.browse(m.ana, "/p/WEB")
	ana.keys("c")
	ana.focuses("#prompt [name=title]")
	ana.keys("Typed with j and k\r")
	ana.sees(".toast", "Added WEB-2")

	ana.keys("j")
	ana.focuses("#card-WEB-2 *")
	ana.keys("L")
	ana.order("Ready", "WEB-2", "WEB-1")
	ana.keys("J")
	ana.order("Ready", "WEB-1", "WEB-2")
	ana.keys("m")
	ana.tabTo("#prompt button", "In progress")
	ana.keys("\r")
	ana.order("In progress", "WEB-2")
	ana.focuses("#card-WEB-2 *")

	id := m.ask(board.NewQuestion{Task: "WEB-2", Kind: board.Approval, Prompt: "Go?"})
	ana.keys("?")
	ana.sees("#keys", "Go to the inbox")
	ana.keys("\x1b")
	ana.keys("gi")
	ana.until(`location.pathname === "/inbox" && document.readyState === "complete"`)
	ana.keys("jay")
	ana.tabTo("[name=note]", "")
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.tabTo(".decision button", "Approve")
	if state := m.question(id).State; state != board.Unanswered {
		t.Fatalf("a key made it %s", state)
	}
	ana.keys("\r")
	ana.sees(".settlement", "Approved")
}

func TestOnATaskNoOtherQuestionTakesThePlaceOfTheOneThatWasRead(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Deploy"})
	ask := func(action string) string {
		return m.ask(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: "Deploy?", ExactAction: action, Editable: true})
	}
	read := ask("deploy staging")
	ana := m.browse(m.ana, "/p/WEB")
	ana.click("#card-"+key, "")
	ana.click("#panel [name=note]", "")
	ana.keys("Looks fine")
	at := ana.find("#panel .decision button", "Approve")

	must(m.WithdrawQuestion(t.Context(), m.claude.Actor, read, ""))
	swapped := ask("deploy production")
	ana.sees("#question-"+swapped, "deploy production")
	ana.sees("#question-"+read, "Withdrawn")
	ana.holds("#question-"+read+" [name=note]", "Looks fine")
	if must(evaluate[bool](ana, fmt.Sprintf(`document.elementFromPoint(%v, %v).matches("button")`, at.X, at.Y))) {
		t.Error("there is a button where Approve was")
	}

	ana.tabTo("#question-"+swapped+" [name=editing]", "")
	ana.keys(" ")
	ana.until(`document.activeElement.name === "exact_action" && !$("#question-` + swapped + ` .opener")`) // so an edit cannot be folded away
}
