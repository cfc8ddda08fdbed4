package web_test

import (
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"docket/board"
)

func TestTheNewTaskFormSetsEveryFieldThatItHas(t *testing.T) {
	m := newTeam(t)
	m.tab.get("/p/WEB").click("New task").press("Add task", typing(
		"title", "Plan", "description", "One\n**two**", "column", "Ready", "priority", "high",
		"assignee", "claude", "due", "2027-03-04", "labels", "a, b,", "needs_review", "on",
	)).follow().shows("Plan", "Ana created the task").keeps(typing("due", "2027-03-04"))
	got := m.task("WEB-1")
	if got.Description != "One\n**two**" || got.Column != "Ready" || got.Priority != board.High || got.Assignee.Name != "claude" ||
		!slices.Equal(got.Labels, []string{"a", "b"}) || !got.NeedsReview {
		t.Errorf("got %+v", got)
	}
}

func TestAnEditThatCollidesShowsBothTextsAndLosesNeither(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan", Description: "First"})
	form := m.tab.get("/t/" + key).click("Edit")
	must(m.UpdateTask(t.Context(), m.claude.Actor, board.TaskChange{Task: key, Version: 1, Description: "Theirs"}))

	// Another refusal comes first, which must not let the next try pass over the edit unseen.
	form = form.press("Save", typing("title", "", "description", "Mine")).is(http.StatusBadRequest)
	mine := typing("title", "My plan", "description", "Mine")
	form = form.press("Save", mine).is(http.StatusConflict).shows("Theirs").keeps(mine)
	if got := m.task(key).Description; got != "Theirs" {
		t.Errorf("the description is %q", got)
	}
	merged := form.ticking("Replace their description")
	merged.Set("description", "Theirs and mine")
	p := form.press("Save", merged).follow().shows("My plan", "Theirs and mine")
	p.click("Edit").press("Save", typing("description", "")).follow().shows("Add a description")
}

func TestCompletingAsksFirstWhenItWouldEndOtherWork(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan", Subtasks: []board.NewSubtask{{Title: "Step"}}})
	m.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: "When?"})
	typed := typing("note", "Enough", "result", "All **done**")
	prompt := m.tab.get("/t/" + key).click("Complete").shows("withdraws 1 open question and cancels 1 open subtask")
	m.tab.post("/t/"+key+"/complete", typed).is(http.StatusConflict).keeps(typed).shows("cancels 1 open subtask", "Confirm and complete")
	if m.task(key).Status.Ended() {
		t.Fatal("it was completed without a confirmation")
	}
	otherTab := m.tab.get("/t/" + key + "/complete")
	done := prompt.press("Confirm and complete", typed).follow().shows("Ana completed the task", "All done", "Cancelled")
	otherTab.press("Confirm and complete", nil).is(http.StatusConflict).shows("has ended").lacks("Confirm and complete")
	done.click("Reopen").press("Reopen", typing("note", "Not quite")).follow().shows("Attempt 1: Done", "All done", "Not quite")
}

func TestAPersonCanTakeBackCancelAndForceAClaimedTask(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	m.claim(key)
	m.tab.get("/t/"+key).click("Take back").press("Take back", nil).follow().shows("Ana took the task back from claude").lacks("Held by")
	m.claim(key)
	p := m.tab.get("/t/"+key).click("Cancel task").press("Cancel task", typing("note", "Not needed")).follow().shows("Cancel requested", "Held by")
	m.tab.get("/p/WEB").shows("Cancel requested")
	p.click("Force cancel").press("Force cancel", nil).follow().shows("Ana cancelled the task").lacks("Held by")
}

func TestMovesTicksAndCommentsReadAsSentences(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan", Checklist: []string{"Step"}})
	p := m.tab.get("/t/"+key).press("Move", typing("column", "Backlog")).follow()
	p = p.press("Step", nil).follow().press("Step", nil).follow()
	p.press("Add comment", typing("body", "Looks *good*")).follow()
	must(m.UpdateTask(t.Context(), m.claude.Actor, board.TaskChange{Task: key, Priority: board.Urgent, Assignee: "owner", NeedsReview: new(true)}))
	m.claim(key)
	m.Clock.Advance(3 * time.Hour)
	m.tab.get("/t/"+key).shows(
		"claude (Ana’s) created the task · 3 hours ago", "Ana moved the task from Ready to Backlog",
		"Ana ticked “Step”", "Ana unticked “Step”", "Looks good", "set the priority to Urgent", "assigned the task to Ana",
		"turned review on", "claimed the task", "Docket ended the claim of claude, which had lapsed",
	)
}

func TestTheTimelineIsPagedFromTheLatest(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	for i := range 31 {
		_, _, err := m.AddComment(t.Context(), m.ana.Actor, board.NewComment{Task: key, Body: "Remark " + strconv.Itoa(i+1) + "."})
		check(err)
	}
	latest := m.tab.get("/t/"+key).shows("Remark 2.", "Remark 31.").lacks("Remark 1.")
	latest.click("Show earlier activity").shows("created the task", "Remark 1.").lacks("Remark 2.", "Show earlier activity")
}

func TestSearchFindsTasksByWordsOrKeyAndIsPaged(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "검색 결과 개선", Subtasks: slices.Repeat([]board.NewSubtask{{Title: "Step"}}, 31)})
	m.tab.get("/search?" + typing("q", "결과").Encode()).shows("검색 결과 개선").lacks("Step")
	m.tab.get("/search?q=web-1").shows("검색 결과 개선")
	m.tab.get("/search?q=nothing").shows("No tasks match")
	m.tab.get("/search?q=step").lacks("/t/WEB-2\"").click("Show more").shows("WEB-2").lacks("WEB-31")
}

func TestAnEditLeavesAloneTheFieldThatItDidNotTouch(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan", Description: "\nFirst\r\n"})
	form := m.tab.get("/t/" + key).click("Edit")
	m.update(board.TaskChange{Task: key, Title: "Their title"})
	form = form.press("Save", typing("description", "Mine")).follow().shows("Their title", "Mine").click("Edit")
	m.update(board.TaskChange{Task: key, Version: 3, Description: "Their description"})
	form.press("Save", typing("title", "My title")).follow().shows("My title", "Their description")
}
