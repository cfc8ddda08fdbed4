package web_test

import (
	"net/http"
	"slices"
	"testing"

	"docket/board"
	"docket/board/account"
)

func TestAPersonChangesAParentOnTheTasksPage(t *testing.T) {
	m := newTeam(t)
	key, epic := m.add(board.NewTask{Title: "Logo"}), m.add(board.NewTask{Title: "Rebrand"})
	set := func(parent string) page { return m.tab.post("/t/"+key+"/update", typing("parent", parent)) }
	set(epic).follow().shows("Rebrand", "made the task a subtask of "+epic)
	set("WEB-99").is(http.StatusNotFound).shows("There is no task").keeps(typing("parent", "WEB-99"))
	set("").follow().shows("moved the task out of " + epic)
	m.tab.get("/t/" + epic).shows("removed the subtask " + key)
}

func TestStepsAreReorderedByKeyboard(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Launch", Subtasks: []board.NewSubtask{{Title: "Draft"}, {Title: "Edit"}, {Title: "Publish"}}})
	w := m.browse(m.ana, "/t/"+key)
	w.tabTo("#move-WEB-4-up", "")
	for _, above := range []string{"WEB-3", "WEB-2"} {
		w.keys("\r")
		w.until(`document.querySelector("#step-WEB-4").nextElementSibling?.id === %s`, "step-"+above)
		w.focuses("#move-WEB-4-up")
	}
	w.click("#move-WEB-2-down", "")
	w.until(`document.querySelector("#step-WEB-3").nextElementSibling?.id === %s`, "step-WEB-2")
	var titles []string
	for _, s := range m.task(key).Subtasks {
		titles = append(titles, s.Title)
	}
	if !slices.Equal(titles, []string{"Publish", "Edit", "Draft"}) {
		t.Errorf("the steps are %v", titles)
	}
}

func TestAPersonSendsATreeOutOfAPrivateProject(t *testing.T) {
	m := newTeam(t)
	m.tab.get("/t/" + m.add(board.NewTask{Title: "Alone"})).lacks("Send to another project")
	m.Project(board.NewProject{Key: "SEC", Name: "Security", Private: true})
	key := must(m.CreateTask(t.Context(), m.ana.Actor, board.NewTask{Project: "SEC", Title: "Audit"})).Key
	prompt := m.tab.get("/t/"+key).click("Send to another project").shows("become visible to everybody", "These stay behind")
	prompt.press("Send", nil).is(http.StatusBadRequest)
	for range 2 { // a second click gets the first reply
		prompt.press("Send", typing("project", "WEB")).follow().shows("WEB-2", "Audit", "Sent from", key)
	}
	m.tab.get("/t/WEB-3").is(http.StatusNotFound)
	m.tab.get("/t/"+key).shows("Sent to", "WEB-2").lacks("Send to another project")

	ben := m.Person("Ben", board.Member)
	m.as(ben).get("/t/WEB-2").shows("sent the task here from another project").lacks("SEC", "Security")
	check(m.Accounts.SetMembership(t.Context(), m.ana.Actor, "SEC", "ben@example.com", account.PlainMembership))
	m.as(ben).get("/t/WEB-2").shows(key)
}
