package web_test

import (
	"slices"
	"testing"
	"time"

	"docket/board"
)

// pressTwice clicks or taps one point twice, 400 ms apart by the events' own times, however long the page takes to show between.
func (w window) pressTwice(at point, touch bool, between string) {
	w.site.t.Helper()
	began := time.Now()
	for i := range 2 {
		w.tab.Press(at, touch, i+1, began.Add(time.Duration(i)*400*time.Millisecond))
		w.until(between + ` && !$("[aria-busy]")`)
	}
}

func TestADoubleClickOrTapRemovesOneItem(t *testing.T) {
	m := newTeam(t)
	blockers := []string{m.add(board.NewTask{Title: "One"}), m.add(board.NewTask{Title: "Two"})}
	ana := m.browse(m.ana, "/p/WEB")
	for _, touch := range []bool{false, true} {
		ana.tab.SetTouch(touch)
		key := m.add(board.NewTask{Title: "Plan", Checklist: []string{"a1", "a2"}, Labels: []string{"a1", "a2"}, BlockedBy: blockers})
		ana.open("/t/" + key)
		for _, remover := range []string{"[name=remove_checklist][value=a1]", "[name=remove_label][value=a1]", "[name=remove_blocker][value=WEB-1]"} {
			ana.pressTwice(ana.find(remover, ""), touch, `!$("`+remover+`")`)
		}
		if got := m.task(key); len(got.Checklist) != 1 || !slices.Equal(got.Labels, []string{"a2"}) || len(got.BlockedBy) != 1 {
			t.Errorf("with touch %t, this is left: %v, %v, %v", touch, got.Checklist, got.Labels, got.BlockedBy)
		}
	}
}

func TestADoubleClickOpensAPromptAndDuplicatesOnce(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/t/"+m.add(board.NewTask{Title: "Plan"}))
	ana.click("#more-actions", "")
	ana.pressTwice(ana.find("#actions a", "Duplicate"), false, `$("#prompt")`)
	ana.pressTwice(ana.find("#prompt button", "Duplicate"), false, `location.pathname === "/t/WEB-2" && document.readyState === "complete"`)
	m.tab.get("/p/WEB/list").shows("WEB-2").lacks("WEB-3")
}

func TestTickUntickAndTickAreThreeChanges(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/t/"+m.add(board.NewTask{Title: "Plan", Checklist: []string{"Step"}}))
	for _, ticked := range []string{"true", "false", "true"} {
		ana.click("[role=checkbox]", "Step")
		ana.until(`$("[role=checkbox]").ariaChecked === %s && !$("[aria-busy]")`, ticked)
	}
}
