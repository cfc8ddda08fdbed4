package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"docket/board"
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
