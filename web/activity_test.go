package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"docket/board"
)

func TestARunOfReportsIsOneLineAndHidesNoEarlierComment(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Index"})
	claim := m.claim(key)
	report := func(from, to int) {
		for i := from; i <= to; i++ {
			m.update(board.TaskChange{ClaimID: claim, StatusMessage: fmt.Sprint("Row ", i), Progress: new(i)})
			m.Clock.Advance(time.Second)
		}
	}
	report(1, 1)
	m.tab.post("/t/"+key+"/comment", typing("body", "Go on"))
	report(2, 61)
	activity := m.tab.get("/t/"+key).part("activity").shows("Go on", "reported “Row 1” at 1%", "“Row 30” at 30%").lacks("Show earlier activity")
	if summary := squeeze(activity.one(func(e element) bool { return e.Data == "summary" }).text()); !strings.Contains(summary, "“Row 61” at 61% · just now · 60 updates") {
		t.Errorf("the run is summed up as %q", summary)
	}
	if lines := activity.all(func(e element) bool { return strings.HasPrefix(e.get("id"), "event-") }); len(lines) != 5 {
		t.Errorf("there are %d lines", len(lines))
	}

	for i := range 29 {
		m.tab.post("/t/"+key+"/comment", typing("body", fmt.Sprint("Remark ", i)))
	}
	m.tab.get("/t/"+key).shows("60 updates").lacks("Go on").click("Show earlier activity").part("activity").shows("Go on").lacks("updates", "Remark")
}

func TestAStepsBreadcrumbHasItsParentsTitle(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Spring article", Subtasks: []board.NewSubtask{{Title: "Draft"}}})
	m.tab.get("/t/WEB-2").part("task-head").click("Spring article").part("task-head").shows("WEB-1")
}

func TestTheMainActionIsAButtonAndTheRestOpenByKeyboard(t *testing.T) {
	withAndWithoutScripts(t, func(m *team, ana window) {
		key := m.add(board.NewTask{Title: "Plan"})
		ana.open("/t/"+key).sees("#actions > a", "Complete")
		m.claim(key)
		ana.open("/t/" + key).until(`$("#send-message") && !$("#actions > a") && !$("#actions a", "Take back")`)
		ana.tabTo("#more-actions", "")
		ana.keys(kb.Enter)
		ana.tabTo("#action-menu a", "Take back")
		ana.keys(kb.Enter)
		ana.sees("#prompt-form", "loses its claim")
	})
}

func TestInThePanelTheActionsMenuTakesArrowsAndGivesBackTheFocus(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	ana := m.browse(m.ana, "/p/WEB")
	ana.click("#card-WEB-1 h3 a", "")
	ana.click("#more-actions", "")
	ana.audit("the menu of actions")
	ana.keys(kb.ArrowUp)
	ana.focuses("#action-delete")
	m.update(board.TaskChange{Task: key, Priority: board.High})
	ana.sees("#activity", "High")
	ana.keys(kb.Escape)
	ana.until(`!$("#action-menu") && $("#panel")`)
	ana.keys(kb.Enter + kb.ArrowDown + kb.ArrowDown + kb.Enter)
	ana.sees("#prompt", "Ask someone")
	ana.keys(kb.Escape)
	ana.focuses("#more-actions")
}
