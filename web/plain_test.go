package web_test

import (
	"net/http"
	"net/url"
	"slices"
	"testing"

	"docket/board"
)

func TestTheMoveMenuDoesAllThatDraggingDoes(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan", Subtasks: []board.NewSubtask{{Title: "One"}, {Title: "Two"}}})
	menu := func(key string) page {
		return m.tab.get(m.tab.get("/p/WEB?subtasks=yes").one(attr("aria-label", "Move "+key)).get("href"))
	}
	menu("WEB-3").press("Up", nil).follow()
	menu("WEB-1").press("To the bottom", nil).follow()
	if keys := m.tab.get("/p/WEB?subtasks=yes").column("Ready").keys(); !slices.Equal(keys, []string{"WEB-3", "WEB-2", "WEB-1"}) {
		t.Errorf("Ready holds %v", keys)
	}
	menu("WEB-2").press("Needs input", nil).press("Ask", typing("prompt", "Which?", "kind", "choice", "options", "Red\n\nBlue\n", "to", m.ana.Email)).
		follow().shows("Which?", "Red", "Blue", "Ana asked for a choice")
	menu("WEB-2").press("Backlog", nil).is(http.StatusConflict).shows("waiting for an answer", "Move WEB-2")
	if m.Changes(func() { menu("WEB-1").press("Cancelled", nil).shows("also cancels its open subtasks") }) {
		t.Error("subtasks were cancelled without a prompt")
	}
}

func TestATaskIsDuplicatedArchivedPutBackAndDeleted(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan", Subtasks: []board.NewSubtask{{Title: "Step"}}})
	act := func(p page, name string) page { return p.click(name).press(name, nil).follow() }
	copied := act(m.tab.get("/t/"+key), "Duplicate").shows("Copy of Plan", "WEB-4 Step")
	copied = act(act(copied, "Mark failed"), "Archive").shows("Failed, archived")
	m.tab.get("/p/WEB/list").lacks("Copy of Plan")
	m.tab.get("/p/WEB/list?archived=yes").shows("Copy of Plan")
	m.as(m.Person("Ben", board.Member)).get(copied.path).lacks("/delete")
	act(act(copied, "Put back"), "Delete").shows("Website").lacks("Copy of Plan")
	m.tab.get("/t/WEB-4").is(http.StatusNotFound)
}

func TestFieldsAreSetAndClearedWithoutScripts(t *testing.T) {
	m := newTeam(t)
	path := "/t/" + m.add(board.NewTask{Title: "Plan", Checklist: []string{"Old"}})
	m.add(board.NewTask{Title: "Groundwork"})
	m.tab.post(path+"/update", typing("assignee", "claude", "due", "2027-04-01", "needs_review", "yes", "add_blocker", "web-2")).
		follow().keeps(typing("assignee", "claude@assistant", "due", "2027-04-01", "needs_review", "yes")).shows("Blocked by")
	m.tab.post(path+"/update", typing("assignee", "", "due", "", "needs_review", "", "remove_blocker", "WEB-2", "remove_checklist", "Old")).follow()
	if got := m.task("WEB-1"); got.Assignee != nil || got.Due != "" || got.NeedsReview || got.Blocked || len(got.Checklist) > 0 {
		t.Errorf("got %+v", got)
	}
	m.tab.post(path+"/update", typing("add_blocker", "WEB-9")).is(http.StatusNotFound).shows("no task").keeps(typing("add_blocker", "WEB-9"))
}

func TestTheListSortsFiltersAndChangesManyOrNone(t *testing.T) {
	m := newTeam(t)
	for _, p := range []board.Priority{board.Low, board.Urgent, board.Normal} {
		m.add(board.NewTask{Title: "Plan", Priority: p, Assignee: "owner"})
	}
	want := func(p page, keys ...string) page {
		t.Helper()
		if !slices.Equal(p.keys(), keys) {
			t.Errorf("%s lists %v, want %v", p.path, p.keys(), keys)
		}
		return p
	}
	list := want(want(m.tab.get("/p/WEB/list"), "WEB-3", "WEB-2", "WEB-1").click("Priority"), "WEB-2", "WEB-3", "WEB-1")
	list.press("Apply", nil).is(http.StatusBadRequest).shows("Select some tasks")
	list = list.press("Apply", url.Values{"task": {"WEB-1", "WEB-3"}, "priority": {"high"}, "assignee": {"@"}, "add_label": {"q2"}}).follow()
	want(list, "WEB-2", "WEB-1", "WEB-3")
	want(m.tab.get("/p/WEB/list?assignee=@&label=q2"), "WEB-3", "WEB-1").click("Board").shows("2 of 3")

	list.press("Cancel tasks", typing("task", "WEB-1")).shows("Cancel 1 task", "open subtasks").press("Cancel them", nil).follow()
	typed := url.Values{"task": {"WEB-2", "WEB-1"}, "column": {"Backlog"}}
	if m.Changes(func() { list.press("Apply", typed).is(http.StatusConflict).shows("No task was changed").keeps(typed) }) {
		t.Error("a refused change was half made")
	}
	want(list.press("Reopen", typed).follow(), "WEB-2", "WEB-1", "WEB-3").lacks("icon-cancelled")
}

func TestADeepColumnGoesOnInANewWindowWithEachCardOnce(t *testing.T) {
	m := newTeam(t)
	m.fill(310)
	deep := m.tab.get("/p/WEB?show-1=100000")
	rest := deep.click("Show the next cards")
	if keys := slices.Concat(deep.keys(), rest.keys()); len(deep.keys()) != 300 || len(slices.Compact(slices.Sorted(slices.Values(keys)))) != 310 {
		t.Errorf("%d cards and then %d", len(deep.keys()), len(rest.keys()))
	}
}

func TestAMentionIsInTheInboxOfWhoeverItNames(t *testing.T) {
	m := newTeam(t)
	ben := m.as(m.Person("Ben", board.Member))
	m.tab.get("/t/"+m.add(board.NewTask{Title: "Plan"})).press("Add comment", typing("body", "Yours, @Ben?")).follow()
	ben.get("/inbox").shows("Mentions this week", "WEB-1 Plan", "Yours, @Ben?")
	m.tab.get("/inbox").lacks("Mentions")
}
