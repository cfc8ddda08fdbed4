package web_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"docket/board"
)

func TestClosingThePanelOrTheMoveMenuLeavesNotSavedOnTheCard(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	m.add(board.NewTask{Title: "Write"})
	ana, network := m.browseBadly("/p/WEB")
	ana.click("#card-WEB-1 h3 a", "")
	ana.sees("#panel", "Plan")
	network.set(networkDown)
	ana.choose("#panel [name=priority]", "High")
	ana.sees("#set-priority", "Not saved")
	ana.click("#panel .closer", "")
	ana.sees("#card-WEB-1", "Not saved")

	network.set(networkUp)
	ana.until(`($("#card-WEB-2 h3 a").focus(), true)`)
	ana.keys("m")
	ana.sees("#prompt", "Backlog")
	network.set(networkDown)
	ana.click("#prompt button", "Backlog")
	ana.sees("#prompt", "Not saved: the move to Backlog.")
	ana.keys(kb.Escape)
	ana.sees("#card-WEB-2", "Not saved: the move to Backlog.")

	network.set(networkUp)
	ana.click("#card-WEB-2 button", "Retry")
	ana.order("Backlog", "WEB-2")
	ana.click("#card-WEB-1 button", "Discard")
	ana.until(`!$("body", "Not saved")`)
}
