package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/board"
)

func TestTakeBackSaysWhenTheTaskCanBeClaimedAgain(t *testing.T) {
	m := newTeam(t)
	blocker := m.add(board.NewTask{Title: "Groundwork"})
	for says, prepare := range map[string]func(key string){
		"until its open question is settled": func(key string) { m.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: "When?"}) },
		"until its subtasks have ended": func(key string) {
			m.update(board.TaskChange{Task: key, AddSubtasks: []board.NewSubtask{{Title: "Step"}}})
		},
		"until what blocks it is completed": func(key string) { m.update(board.TaskChange{Task: key, AddBlockedBy: []string{blocker}}) },
		"stays assigned to claude":          func(key string) { m.update(board.TaskChange{Task: key, Assignee: "claude"}) },
		"the task is cancelled": func(key string) {
			must(m.CancelTasks(t.Context(), m.ana.Actor, board.Cancel{Tasks: []string{key}}))
		},
	} {
		key := m.add(board.NewTask{Title: "Plan"})
		m.claim(key)
		m.tab.get("/t/" + key + "/take-back").shows("ready for another")
		prepare(key)
		m.tab.get("/t/" + key + "/take-back").shows(says).lacks("ready for another")
	}
	group := m.add(board.NewTask{Title: "Article", Column: "Ready", EndsWithSubtasks: new(true)})
	step := m.add(board.NewTask{Title: "Draft", Parent: group, Column: "Ready"})
	m.claim(step)
	m.update(board.TaskChange{Task: group, Column: "Backlog"})
	m.tab.get("/t/" + step + "/take-back").shows("until its group leaves the backlog")
}

func TestStepsAndBlockersSayWhereTheyStand(t *testing.T) {
	m := newTeam(t)
	later := m.add(board.NewTask{Title: "Later", Column: "Backlog"})
	parent := m.add(board.NewTask{Title: "Plan", Subtasks: []board.NewSubtask{
		{Title: "Draft", Ref: "draft"}, {Title: "Publish", BlockedBy: []string{"draft", later}}, {Title: "Translate"},
	}})
	m.add(board.NewTask{Title: "Korean", Parent: "WEB-5"})
	m.add(board.NewTask{Title: "Print", Parent: parent, Column: "Backlog"})
	// The graph, the list and a batch's table each work out a step's state, so one must not answer for another.
	stepsIn := func(part func(element) bool) {
		t.Helper()
		shown := m.tab.get("/t/" + parent).one(attr("id", "subtasks")).one(part)
		for key, state := range map[string]string{"WEB-3": "Ready", "WEB-4": "Blocked", "WEB-5": "Waiting", "WEB-7": "Backlog"} {
			step := shown.one(attr("href", "/t/"+key))
			if step.Parent != nil && step.Parent.Data == "td" {
				step = element{step.Parent.Parent}
			}
			if !strings.Contains(step.text(), state) {
				t.Errorf("the %s says %q of %s; want %s", shown.get("class"), squeeze(step.text()), key, state)
			}
		}
	}
	stepsIn(attr("id", "graph"))
	stepsIn(attr("class", "rows"))
	m.tab.get("/t/WEB-4").shows("Later Backlog", "Draft Ready")
	m.tab.get("/search?q=publish").shows("Publish Blocked")
	if row := m.tab.get("/p/WEB/list?open=" + parent).one(attr("id", "row-WEB-4")).text(); strings.Contains(row, "Ready") {
		t.Errorf("the list says %q", row)
	}
	m.update(board.TaskChange{Task: parent, AddSubtasks: slices.Repeat([]board.NewSubtask{{Title: "One of a batch"}}, 12)})
	stepsIn(attr("class", "results"))
}

func TestACardDropsTextThatNoLongerHolds(t *testing.T) {
	m := newTeam(t)
	ctx := t.Context()
	parent := m.add(board.NewTask{Title: "Plan", Subtasks: []board.NewSubtask{{Title: "Step"}}})
	const step = "WEB-2"
	m.update(board.TaskChange{ClaimID: m.claim(step), Progress: new(60)})
	must(m.TakeBack(ctx, m.ana.Actor, step))
	m.tab.get("/p/WEB?subtasks=yes").lacks("60%")

	for _, start := range []func(){
		func() { m.tab.get("/t/"+step).press("Move", typing("column", "In progress")).follow() },
		func() { m.update(board.TaskChange{Task: step, Column: "In progress"}) },
	} {
		must(m.CancelTasks(ctx, m.ana.Actor, board.Cancel{Tasks: []string{parent}}))
		must(m.Reopen(ctx, m.ana.Actor, step, "Not quite"))
		m.tab.get("/p/WEB?subtasks=yes").shows("Not quite")
		start()
		m.tab.get("/p/WEB?subtasks=yes").lacks("Not quite", "A subtask was reopened")
	}
}

func TestATaskThatOnlyEndedOnesDependOnCanBeDeleted(t *testing.T) {
	m := newTeam(t)
	first := m.add(board.NewTask{Title: "Groundwork"})
	second := m.add(board.NewTask{Title: "Plan", BlockedBy: []string{first}})
	m.completeAsClaude(first)
	m.tab.get("/t/"+first+"/delete").press("Delete", nil).is(http.StatusConflict).shows(second + " depends on " + first)
	m.completeAsClaude(second)
	m.tab.get("/t/"+first+"/delete").press("Delete", nil).follow().lacks("Groundwork")
	m.tab.get("/t/" + second).shows("removed the blocker " + first)
}

func TestFormsOfferOnlyWhatCanBeChosen(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	m.Person("Ben", board.Member)
	m.Person("Vera", board.Viewer)
	m.tab.get("/t/" + key + "/ask").shows("Ben").lacks("Vera")

	check(m.UpdateProject(t.Context(), m.ana.Actor, "WEB", board.ProjectChange{NeedsReview: new(true)}))
	m.tab.get("/t/" + key).shows("By a person").lacks("Not needed")
	if box := m.tab.get("/p/WEB/new").one(attr("name", "needs_review")); !box.has("checked") || !box.has("disabled") {
		t.Errorf("the box for review has %v", box.Attr)
	}
}

func TestAProjectWhoseTasksAreAllArchivedSaysSo(t *testing.T) {
	m := newTeam(t)
	m.tab.get("/p/WEB/list").shows("No tasks yet")
	key := m.add(board.NewTask{Title: "Plan"})
	m.completeAsClaude(key)
	must(m.Archive(t.Context(), m.ana.Actor, key, true))
	for _, path := range []string{"/p/WEB/list", "/p/WEB"} {
		m.tab.get(path).shows("Every task is archived").lacks("No tasks yet").click("Show the archived tasks").shows("Plan")
	}
}
