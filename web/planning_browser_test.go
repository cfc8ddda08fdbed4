package web_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"docket/board"
)

func TestPlanningNeedsOnlyTheKeyboard(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Book the studio"})
	ana := m.browse(m.ana, "/p/WEB")

	ana.findCommand("studio\r")
	ana.sees("#panel h1", "Book the studio")
	ana.findCommand("watch\r")
	ana.sees("#watch", "Stop watching")
	ana.typeKeys(kb.Escape)
	ana.focuses("#card-WEB-1 [data-stop]")
	ana.until(`location.pathname === "/p/WEB" && document.activeElement.blur() === undefined`)

	ana.typeKeys("c")
	ana.focuses("#new-title")
	ana.typeKeys("Call Mina\r")
	ana.focuses("#card-WEB-2 [data-stop]")

	ana.findCommand("group by label\r")
	ana.sees("#rows", "No label")
	ana.findCommand("save view\r")
	ana.sees("#prompt h1", "Save view")
	ana.focuses("#prompt [name=name]")
	ana.typeKeys("By label\r")
	ana.sees(".sidebar", "By label")
}

func TestEnterInAPickerWaitsForTheTasksThatMatch(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Spring issue"})
	m.add(board.NewTask{Title: "Book the studio"})
	release := m.holdBack("q=spring&project=WEB")
	ana := m.browse(m.ana, "/t/WEB-2")

	ana.findCommand("set parent\r")
	ana.sees("#picker li", "Spring issue")
	ana.typeKeys("spring\r")
	release[0]()
	ana.sees(".timeline", "subtask of WEB-1")
}
