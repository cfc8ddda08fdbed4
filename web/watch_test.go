package web_test

import (
	"net/http"
	"testing"

	"docket/board"
)

func TestAViewerWatchesATaskUntilTheyLoseAccess(t *testing.T) {
	m := newTeam(t)
	vera := m.as(m.Person("Vera", board.Viewer))
	key := m.add(board.NewTask{Title: "Launch plan"})
	watch := func() { vera.get("/t/"+key).press("Watch", nil).follow().shows("Stop watching") }
	watch()
	m.tab.get("/t/" + key).shows("Vera").lacks("Stop watching")
	vera.post("/watching/"+key, typing("watch", "maybe")).is(http.StatusBadRequest)
	vera.get("/my-tasks").shows("Launch plan").press("Stop watching", nil).follow().lacks("Launch plan")

	watch()
	for _, body := range []string{"First thought", "Second thought"} {
		m.tab.post("/t/"+key+"/comment", typing("body", body)).follow()
	}
	inbox := vera.get("/inbox").shows("Watched tasks this week", "2 updates", "First thought", "Second thought")
	if rows := inbox.all(func(e element) bool { return e.has("data-row") }); len(rows) != 1 {
		t.Errorf("the inbox has %d rows", len(rows))
	}
	vera.get("/inbox?kind=watched").shows("Launch plan")
	vera.get("/inbox?kind=mention").lacks("Launch plan")

	check(m.Accounts.SetPrivate(t.Context(), m.ana.Actor, "WEB", true))
	for _, path := range []string{"/inbox?open=watched-" + key, "/my-tasks"} {
		vera.get(path).lacks("Launch plan", "thought")
	}
	vera.post("/watching/"+key, typing("watch", "yes")).is(http.StatusNotFound).lacks("Launch plan")
}
