package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"

	"docket/board"
)

func TestUndoWorksWithoutScripts(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan", Labels: []string{"<b>bug"}, Checklist: []string{"One"}})
	path := "/t/" + key

	moved := m.tab.get(path+"/move").press("Backlog", nil).follow().shows("Moved WEB-1 to")
	m.as(m.Person("Ben", board.Member)).get(moved.path).lacks("Moved WEB-1")
	for range 2 { // the second is a repeat, and gets the first reply
		moved.press("Undo", nil).follow().shows("Undone.").click("Dismiss").lacks("Undone.")
	}
	m.tab.get(moved.path).lacks("Moved WEB-1")
	m.tab.post(path+"/update", typing("remove_label", "<b>bug")).follow().shows("Removed the label").press("Undo", nil).follow()
	m.tab.post(path+"/update", typing("remove_checklist", "One")).follow().shows("from the checklist of WEB-1").press("Undo", nil).follow()
	if now := m.task(key); now.Column != "Ready" || len(now.Labels) != 1 || len(now.Checklist) != 1 {
		t.Errorf("it is in %s with %v and %v", now.Column, now.Labels, now.Checklist)
	}

	moved = m.tab.post(path+"/move", typing("place", "top")).follow()
	m.claim(key)
	m.staysUnchanged(func() { moved.press("Undo", nil).is(http.StatusConflict).shows("WEB-1 has been claimed since") })

	other := m.add(board.NewTask{Title: "Other"})
	for _, each := range []string{key, other} {
		m.tab.post("/t/"+each+"/move", typing("column", "Done")).follow().lacks("/undo/")
	}
	m.tab.get(path+"/archive").press("Archive", nil).follow().shows("Archived WEB-1.").press("Undo", nil).follow()
	list := m.tab.get("/p/WEB/list").press("Archive", url.Values{"task": {key, other}}).follow().shows("Archived 2 tasks.").lacks("Other", "undo=")
	list.press("Undo", nil).follow().shows("Plan", "Other")
}

func TestUndoAndWatchingInABrowser(t *testing.T) {
	m := newTeam(t)
	for _, title := range []string{"First", "Second", "Third"} {
		m.add(board.NewTask{Title: title, Checklist: []string{"One", "Two"}})
	}
	w := m.browse(m.ana, "/p/WEB")
	w.neverGivesUp()
	w.tabTo("#card-WEB-2 [data-stop]", "")
	w.keys("H")
	w.sees("#undo", "Moved WEB-2")
	w.audit("the offer of Undo")
	w.keys("z", chromedp.ModifierCtrl)
	w.sees("#toasts", "Undone.")
	w.order("Ready", "WEB-1", "WEB-2", "WEB-3")

	w.drag("WEB-3", w.find("#card-WEB-1", ""), func() {})
	w.sees("#undo", "Moved WEB-3")
	m.claim("WEB-3")
	w.click("#undo button", "Undo")
	w.sees("#toasts", "WEB-3 has been claimed since")

	w.click("#card-WEB-1 [data-stop]", "")
	w.tabTo("#panel [name=remove_checklist][value=One]", "")
	w.keys("\r")
	w.sees("#panel #undo", "from the checklist of WEB-1")
	w.tabTo("#undo button", "Undo")
	w.keys("\r")
	w.sees("#toasts", "Undone.")
	w.sees("#panel .checklist li:first-child", "One")

	w.click("#panel h2", "Checklist")
	w.keys("w")
	w.sees("#panel #watchers", "Ana")
	must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{Task: "WEB-1", Status: board.Completed, Summary: "All done"}))
	for _, path := range []string{"/my-tasks", "/inbox?open=watched-WEB-1"} {
		w.open(path).sees("button", "Stop watching")
		w.audit(path)
	}
}
