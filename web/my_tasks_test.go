package web_test

import (
	"fmt"
	"testing"

	"docket/board"
)

func TestMyTasksListsMyOpenOnesFromEveryProjectMostUrgentFirst(t *testing.T) {
	m := newTeam(t)
	m.Project(board.NewProject{Key: "OPS", Name: "Operations"})
	m.tab.get("/my-tasks").shows("Nothing is assigned to you")
	for i := range 30 {
		m.add(board.NewTask{Project: "WEB", Title: fmt.Sprintf("Chore %02d", i), Assignee: "Ana"})
	}
	urgent := m.add(board.NewTask{Project: "OPS", Title: "Renew the certificate", Assignee: "Ana", Priority: board.Urgent})
	m.ask(board.NewQuestion{Task: m.add(board.NewTask{Project: "WEB", Title: "Pick a font", Assignee: "Ana"}), Kind: board.Text, Prompt: "Which?"})
	m.add(board.NewTask{Project: "WEB", Title: "Somebody else’s", Assignee: "claude"})
	done := m.add(board.NewTask{Project: "WEB", Title: "Finished already", Assignee: "Ana"})
	must(m.FinishTask(t.Context(), m.ana.Actor, board.Finish{Task: done, Status: board.Completed}))

	first := m.tab.get("/my-tasks").shows("Pick a font", "Chore 28").lacks("Chore 29", "Somebody else", "Finished already")
	if got := first.one(attr("id", "working")).one(attr("class", "entry mine")).get("data-key"); got != urgent {
		t.Errorf("the first task to do is %s", got)
	}
	first.click("Show more").shows("Chore 29", "Pick a font").lacks("Chore 28").click("Back to the first").shows("Chore 00")
}

func TestMyTasksIsLive(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/my-tasks")
	key := m.add(board.NewTask{Title: "Sign the contract", Assignee: "Ana"})
	ana.sees("#row-"+key, "Sign the contract")
	must(m.FinishTask(t.Context(), m.ana.Actor, board.Finish{Task: key, Status: board.Completed}))
	ana.sees("main", "Nothing is assigned to you")
}
