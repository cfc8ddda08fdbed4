package web_test

import (
	"bytes"
	"image/png"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/board"
)

func TestTwoPeopleWhoEditOneDescriptionLoseNeitherText(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan", Description: "Start."})
	ana, ben := m.browse(m.ana, "/t/WEB-1"), m.browse(m.Person("Ben", board.Member), "/p/WEB")
	ben.click("#card-WEB-1", "")
	for w, text := range map[window]string{ana: "From Ana. ", ben: "From Ben. "} {
		w.click("#description .prose", "")
		w.focuses("#edit-description")
		w.keys(text)
	}
	ana.click("#editor button", "Save")
	ana.sees("#description", "From Ana. Start.")
	ben.sees(".timeline", "edited the description")

	ben.click("#editor button", "Save")
	ben.sees("#editor .source-text", "From Ana. Start.")
	ben.holds("#edit-description", "From Ben. Start.")
	m.update(board.TaskChange{Task: "WEB-1", Priority: board.High})
	ben.sees(".timeline", "set the priority")
	ben.sees("#editor .source-text", "From Ana. Start.")

	ben.until(`($("#edit-description").focus(), $("#edit-description").setSelectionRange(0, 0), true)`)
	ben.keys("From Ana. ")
	ben.click("#editor label", "Replace their description")
	ben.click("#editor button", "Save")
	ana.sees("#description", "From Ana. From Ben. Start.")
	ben.sees("#description", "From Ana. From Ben. Start.")
}

func TestFieldsAndListsEditInPlace(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	m.add(board.NewTask{Title: "Groundwork"})
	ana := m.browse(m.ana, "/t/WEB-1")
	for form, keys := range map[string]string{"add_checklist": "First\rSecond\r", "add_subtask": "Step\r", "add_label": "a, b\r"} {
		ana.click("#"+form+" input", "")
		ana.keys(keys)
		ana.until(`!$("[aria-busy]")`)
	}
	ana.click("[role=checkbox]", "First")
	ana.click("[role=checkbox]", "Second")
	ana.sees("[aria-checked=true]", "Second")
	ana.click("[name=remove_label][value=a]", "")
	ana.sees(".timeline", "removed the label")
	ana.tabTo("[name=priority]", "")
	ana.keys(kb.ArrowUp + kb.ArrowUp + "\t")
	ana.until(`$(".timeline", "set the priority to Urgent") && !$(".timeline", "set the priority to High")`)
	ana.tabTo("[name=column]", "")
	ana.keys(kb.End + "\t")
	ana.click("#prompt a", "Back")
	ana.holds("[name=column]", "Ready")

	ana.click("#add_blocker input", "")
	ana.keys("WEB-1\r")
	ana.sees("#add_blocker [role=alert]", "WEB-1")
	ana.holds("#add_blocker input", "WEB-1")
	ana.until(`($("#add_blocker input").select(), true)`)
	ana.keys("groundwork")
	ana.sees("#picker [aria-selected=true]", "WEB-2")

	got := m.task("WEB-1")
	if len(got.Checklist) != 2 || !got.Checklist[0].Done || got.Subtasks[0].Title != "Step" || !slices.Equal(got.Labels, []string{"b"}) {
		t.Errorf("got %+v", got)
	}
}

func TestTheListSelectsARunAndChangesItTogether(t *testing.T) {
	m := newTeam(t)
	for range 4 {
		m.add(board.NewTask{Title: "Plan"})
	}
	ana := m.browse(m.ana, "/p/WEB/list")
	ana.click("#row-WEB-4 input", "")
	m.add(board.NewTask{Title: "Arrives meanwhile"})
	ana.sees("#row-WEB-5", "")
	at := ana.find("#row-WEB-2 input", "")
	ana.tab.Click(at, chromedp.ModifierShift)
	ana.sees("#selected", "3 selected")
	ana.click("#bulk button", "Cancel tasks")
	ana.click("#prompt button", "Cancel them")
	ana.until(`[...document.querySelectorAll("tbody tr")].map(row => +row.innerText.includes("Cancelled")).join("") === "01110"`)
	ana.until(`!$("#tasks :checked") && !$("#bulk")`)
}

func TestConnectConfirmsTheFirstCallAndCopiesItsLine(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/connect")
	ana.click("button", "Create token")
	ana.sees("#connect-line", "")
	token := tokenPattern.FindString(must(evaluate[string](ana, `$("#connect-line").innerText`)))
	must(m.Accounts.ActorForToken(t.Context(), token, board.Scope{}))
	ana.sees("#first-call", "Connected.")
	ana.until(`navigator.clipboard.writeText = async text => { window.copied = text }`)
	ana.click("[data-copy=connect-line]", "")
	ana.until(`window.copied?.includes(%s)`, token)
}

func TestUnsentTextOutlivesAVisitElsewhereAndSentTextDoesNot(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan", Subtasks: []board.NewSubtask{{Title: "Step"}}})
	ana := m.browse(m.ana, "/t/WEB-1")
	ana.click("#field-body", "")
	ana.keys("Unsent")
	ana.open("/p/WEB").click("#card-WEB-1", "")
	ana.holds("#field-body", "Unsent")
	ana.click("#panel .row", "Step")
	ana.sees("#panel h1", "Step")
	ana.until(`(history.back(), true)`)
	ana.sees("#panel h1", "Plan")
	ana.click("#add-comment", "")
	ana.sees(".timeline", "Unsent")
	ana.open("/t/WEB-1").until(`document.readyState === "complete" && $("#field-body").value === ""`)
}

func TestTheDueFieldShowsNoSecondCalendar(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/t/"+m.add(board.NewTask{Title: "Plan", Due: "2027-03-04"}))
	ana.find("[name=due]", "")
	box := must(evaluate[struct{ Right, Top, Bottom float64 }](ana, `$("[name=due]").getBoundingClientRect()`))
	picture := must(png.Decode(bytes.NewReader(ana.tab.Screenshot())))
	// The browser's own button would be at the field's end, where a line through the middle would cross it.
	end, middle := int(box.Right)-1, int(box.Top+box.Bottom)/2
	for x := end - 26; x < end; x++ {
		if picture.At(x, middle) != picture.At(end, middle) {
			t.Fatalf("something is drawn %d px from the field's end", end-x)
		}
	}
}
