package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"docket/board"
	"docket/board/account"
)

func TestAMessageShowsAsSentAndThenAsSeen(t *testing.T) {
	m := newTeam(t)
	key, name := m.add(board.NewTask{Title: "Migrate"}), m.claude.Actor.Who().Name
	ana := m.browse(m.ana, "/t/"+key)
	ana.until(`window.notReloaded = !$("#send-message")`)
	m.claim(key)
	ana.sees("#comment .primary", "Send to "+name)
	ana.click("#field-body", "")
	ana.keys("Use bigint")
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.sees(".receipts", "Sent to "+name)
	ana.holds("#field-body", "")

	ana.click("#field-body", "")
	ana.keys("Only a note")
	ana.click("#comment button", "Add comment")
	ana.sees(".timeline", "Only a note")
	unseen := must(m.Messages(t.Context(), m.claude.Actor, key))
	if len(unseen) != 1 || unseen[0].Body != "Use bigint" {
		t.Fatalf("the messages are %+v", unseen)
	}
	check(m.CollectMessages(t.Context(), m.claude.Actor, []string{unseen[0].ID}))
	ana.sees(".receipts", "Seen by "+name)
	ana.until(`window.notReloaded`)
}

func TestTheSendButtonFollowsTheHolderWhileOneTypes(t *testing.T) {
	m := newTeam(t)
	codex := m.Assistant(m.ana, account.NewToken{Assistant: "codex"})
	key := m.add(board.NewTask{Title: "Migrate"})
	m.claim(key)
	ana := m.browse(m.ana, "/t/"+key)
	ana.click("#field-body", "")
	ana.keys("Use ")
	must(m.TakeBack(t.Context(), m.ana.Actor, key))
	ana.sees("#send-message", "Send to the next holder")
	must(m.ClaimTask(t.Context(), codex.Actor, board.NewClaim{Task: key}))
	ana.sees("#send-message", "Send to codex")
	ana.keys("bigint")
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.sees(".receipts", "Sent to codex")
	ana.until(`$(".timeline", "Use bigint") && !$(".receipts", "claude")`)

	ana.keys("And an index")
	must(m.CancelTasks(t.Context(), m.ana.Actor, board.Cancel{Tasks: []string{key}, Force: true}))
	ana.until(`!$("#send-message") && $("#comment", "This task has ended")`)
	ana.holds("#field-body", "And an index")
	ana.sees(".receipts", "Not seen by codex, and the task has ended")
}

func TestAMessageThatIsRetriedIsStillAMessage(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Migrate"})
	m.claim(key)
	ana, network := m.browseBadly("/t/" + key)
	ana.click("#field-body", "")
	ana.keys("Use bigint")
	network.set(networkDown)
	ana.click("#send-message", "")
	ana.sees("#comment", "Not saved")
	network.set(networkUp)
	ana.click("#comment button", "Retry")
	ana.sees(".timeline", "Use bigint")
	if got := must(m.Messages(t.Context(), m.claude.Actor, key)); len(got) != 1 {
		t.Errorf("the messages are %+v", got)
	}
}

func TestOnAPhoneTheBoxOfAHeldTaskIsInReachWithoutScrolling(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Migrate", Description: strings.Repeat("A paragraph.\n\n", 60)})
	m.claim(key)
	ana := m.browse(m.ana, "/p/WEB").asPhone()
	ana.open("/t/" + key).until(inReach("#field-body"))
	ana.open("/p/WEB").click("#card-WEB-1 h3 a", "")
	ana.until(inReach("#panel #field-body"))
	ana.click("#field-body", "")
	ana.until(inReach("#send-message"))
	ana.keys("Use bigint")
	ana.click("#send-message", "")
	ana.sees("#last-message", "Sent to claude")
	ana.until(inReach("#last-message") + " && " + inReach("#holder"))
}

// inReach is true if an element is on the screen as it is scrolled now, and nothing covers it.
func inReach(selector string) string {
	return `(e => (box => e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)))(e.getBoundingClientRect()))($(` + jsString(selector) + `))`
}

func TestRetryKeepsAMessageAMessageAfterItsClaimHasEnded(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Migrate"})
	m.claim(key)
	ana, network := m.browseBadly("/t/" + key)
	ana.click("#field-body", "")
	ana.keys("Use bigint")
	network.set(networkDown)
	ana.click("#send-message", "")
	ana.sees("#comment", "Not saved")
	must(m.CancelTasks(t.Context(), m.ana.Actor, board.Cancel{Tasks: []string{key}, Force: true}))
	network.set(networkUp)
	ana.until(`!$("#send-message")`)
	ana.click("#comment button", "Retry")
	ana.sees(".timeline", "Not seen by claude")
}

func TestAMessageThatIsSentAfterAHandBackGoesToTheNextHolder(t *testing.T) {
	m := newTeam(t)
	ctx, codex := t.Context(), m.Assistant(m.ana, account.NewToken{Assistant: "codex"})
	key := m.add(board.NewTask{Title: "Migrate"})
	claim := m.claim(key)
	ana := m.browse(m.ana, "/t/"+key)
	ana.click("#field-body", "")
	ana.keys("Use bigint")
	must(m.FinishTask(ctx, m.claude.Actor, board.Finish{ClaimID: claim, HandBack: true}))
	ana.sees("#send-message", "Send to the next holder")
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.sees(".receipts", "Sent to the next holder")

	must(m.ClaimTask(ctx, codex.Actor, board.NewClaim{Task: key}))
	unseen := must(m.Messages(ctx, codex.Actor, key))
	if len(unseen) != 1 {
		t.Fatalf("the next holder has the messages %+v", unseen)
	}
	check(m.CollectMessages(ctx, codex.Actor, []string{unseen[0].ID}))
	must(m.CancelTasks(ctx, m.ana.Actor, board.Cancel{Tasks: []string{key}, Force: true}))
	m.tab.get("/t/" + key).shows("Seen by codex").lacks("Not seen")
}

func TestAHolderThatLostItsAccessIsNotOfferedAMessage(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Migrate"})
	m.claim(key)
	check(m.Accounts.Revoke(t.Context(), m.ana.Actor, "claude"))
	m.tab.get("/t/" + key).shows("No assistant holds this task").lacks("Send to")
}

func TestTheSendButtonStaysStillWhileTheActivityGrows(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Migrate"})
	claim := m.claim(key)
	ana := m.browse(m.ana, "/t/"+key)
	const top = `$("#send-message").getBoundingClientRect().top`
	for i, reach := range []func(){func() {}, func() { ana.open("/p/WEB").click("#card-WEB-1 h3 a", "") }} {
		reach()
		ana.click("#field-body", "")
		ana.keys("Use bigint")
		ana.until(`window.was = ` + top)
		for _, word := range []string{"First", "Second"} {
			word += strings.Repeat("!", i+1)
			_, _, err := m.AddComment(t.Context(), m.claude.Actor, board.NewComment{ClaimID: claim, Body: word + "\n\nAnd more."})
			check(err)
			ana.sees(".timeline", word)
			ana.until(`Math.abs(` + top + ` - was) < 2`)
		}
		ana.click("#send-message", "")
		ana.until(`$("#field-body").value === "" && !$("#comment[aria-busy]") && $(".receipts")`)
	}
}
