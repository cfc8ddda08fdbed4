package web_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"docket/board"
)

func TestAPersonMakesAGroupAndPausesAndResumesIt(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Launch", Column: "Ready"})
	act := func(name string) page { return m.tab.get("/t/"+key).click(name).press(name, nil).follow() }
	m.tab.get("/t/" + key).lacks("Make it a group")
	m.update(board.TaskChange{Task: key, AddSubtasks: []board.NewSubtask{{Title: "Draft"}, {Title: "Publish"}}})
	m.claim("WEB-2")
	m.tab.get("/t/"+key).shows("Waiting for its subtasks", "has a row in Pipelines")
	m.listsKeys("/p/WEB/pipelines").shows("Make it a group")

	act("Make it a group").shows("from Ready to In progress").lacks("Make it a group", "Paused", "Resume")
	m.listsKeys("/p/WEB/pipelines", key).shows("Make it a group")
	act("Pause").shows("Paused")
	m.tab.get("/t/" + key + "/pause").shows("is already paused")
	lists := map[string]string{"/p/WEB": "card-", "/p/WEB/list": "row-", "/p/WEB/pipelines": "pipeline-"}
	for path, prefix := range lists {
		m.tab.get(path).partOf(prefix + key).shows("Paused")
	}
	act("Resume").lacks("Paused")
	for path := range lists {
		m.tab.get(path).lacks("Paused")
	}
	act("Ungroup").shows("Make it a group")
}

func TestAFailedStepIsRetriedFromItsParentsPage(t *testing.T) {
	m := newTeam(t)
	vera := m.as(m.Person("Vera", board.Viewer))
	for _, steps := range []int{2, 20} {
		key := m.addBatch(steps)
		step := m.task(key).Subtasks[0].Key
		m.endStep(step, board.Failed, "")
		vera.get("/t/" + key).lacks("Retry")
		stale := m.tab.get("/t/" + key)
		m.tab.get("/t/"+key).press("Retry", nil).follow().shows("Photos", "Item 2").lacks("Retry")
		m.endStep(step, board.Failed, "")
		stale.press("Retry", nil).is(http.StatusConflict).shows("has been reopened")
	}
}

func TestPromptsSpeakOfSubtasksOnlyIfThereAreSome(t *testing.T) {
	m := newTeam(t)
	alone, parent := m.add(board.NewTask{Title: "Plan"}), m.addArticle("Tea")
	for _, action := range []string{"/complete", "/cancel", "/force-cancel", "/fail", "/delete"} {
		m.tab.get("/t/" + alone + action).lacks("subtask")
		m.tab.get("/t/" + parent + action).shows("subtasks")
	}
}

func TestAnOpenMenuKeepsItsItemsUntilItCloses(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	ana := m.browse(m.ana, "/t/"+key)
	ana.click("#more-actions", "")
	const place = `JSON.stringify($("#action-duplicate").getBoundingClientRect())`
	ana.until(`$("#action-menu") && (window.was = ` + place + `)`)
	m.claim(key)
	ana.sees("#activity", "claimed the task")
	ana.until(place + ` === was && !$("#action-force-cancel")`)
	ana.keys(kb.Escape)
	ana.until(`!$("#actions > a")`)
	ana.click("#more-actions", "")
	ana.sees("#action-menu", "Force cancel")
}

func TestADeletionIsToldToWhoDidItAndToWhoIsTyping(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	ben := m.browse(m.Person("Ben", board.Member), "/t/"+key)
	ben.click("#field-body", "")
	ben.keys("A thought")
	m.tab.get("/t/"+key+"/delete").press("Delete", nil).follow().shows("The task is deleted")
	ben.until(`$("main", "WEB-1 was deleted, or you no longer have access") && !$("main", "Check the key") && !$("#add-comment")`)
	ben.holds("#field-body", "A thought")
}
