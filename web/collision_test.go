package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/board"
)

func (m *team) describe(key, description string) {
	m.update(board.TaskChange{Task: key, Version: m.task(key).Version, Description: description})
}

func (m *team) isDescribed(key, want string) {
	m.t.Helper()
	if got := m.task(key).Description; got != want {
		m.t.Errorf("the description is %.200q, want %.200q", got, want)
	}
}

func TestEditsThatDoNotOverlapAreMerged(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan", Description: "Buy milk. Buy eggs.\r\nCook."})
	form := m.tab.get("/t/" + key + "/edit")
	m.describe(key, "Buy oat milk. Buy eggs.\r\nCook.")
	form.press("Save", typing("description", "Buy milk. Buy six eggs.\nCook.\nEat.")).follow()
	m.isDescribed(key, "Buy oat milk. Buy six eggs.\nCook.\nEat.")

	anas, dans := m.tab.get(webSettings), m.tab.get(webSettings)
	anas.press("Save settings", typing("instructions", "Test.\nShip.")).follow()
	dans = dans.press("Save settings", typing("instructions", "Ask.")).is(http.StatusConflict)
	dans.press("Save settings", nil).is(http.StatusConflict)
	anas, dans = m.tab.get(webSettings), m.tab.get(webSettings)
	anas.press("Save settings", typing("instructions", "Test twice.\nShip.")).follow()
	dans.press("Save settings", typing("instructions", "Test.\nShip early.")).follow().keeps(typing("instructions", "Test twice.\nShip early."))
}

func TestAnOverlapReplacesTheirTextOnlyWhenThatIsTicked(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan", Description: "Start."})
	ben := m.browse(m.Person("Ben", board.Member), "/t/WEB-1/edit")
	ben.until(`($("#edit-description").focus(), $("#edit-description").setSelectionRange(0, 0), true)`)
	ben.keys("Soon: ")
	const theirs = "Start ❤️ 👩‍💻."
	m.update(board.TaskChange{Task: key, Version: 1, Title: "Their title", Description: theirs})
	refused := func(text string) {
		ben.until(`($("#editor [role=alert]")?.remove(), $("#edit-description").focus(), true)`)
		ben.keys(kb.Enter, chromedp.ModifierCtrl)
		ben.until(`$("#editor [role=alert]") && !$("[aria-busy]") && $("#editor pre").textContent === %s`, text)
		m.isDescribed(key, text)
	}
	ben.open("/t/WEB-1/edit").holds("#edit-description", "Soon: Start.")
	refused(theirs)
	refused(theirs)

	// A tick is for the text that was on show.
	ben.click("#editor label", "Replace their description")
	m.describe(key, "Start again.")
	refused("Start again.")
	refused("Start again.")

	ben.click("#editor label", "Replace their description")
	ben.click("#editor button", "Save")
	ben.sees("#description", "Soon: Start.")
	ben.sees("h1", "Their title")
}

func TestAnEarlierDescriptionIsShownWholeAndPutBack(t *testing.T) {
	m := newTeam(t)
	first := strings.Repeat("A long *text*. ", 200) + "The end."
	key := m.add(board.NewTask{Title: "Plan", Description: first})
	m.describe(key, "Second")
	m.describe(key, "Third")
	earlier := m.tab.get("/t/" + key).click("Earlier description").shows(first).lacks("Second")
	other := m.add(board.NewTask{Title: "Other"})
	m.tab.get(strings.Replace(earlier.path, key, other, 1)).is(http.StatusNotFound)
	m.as(m.Person("Vera", board.Viewer)).post(earlier.path, typing("seen_description", "Third")).is(http.StatusForbidden)
	m.describe(key, "Fourth")
	earlier = earlier.press("Put back", nil).is(http.StatusConflict).shows("Fourth")
	m.isDescribed(key, "Fourth")
	earlier.press("Put back", earlier.ticking("Replace their description")).follow()
	m.isDescribed(key, first)
}
