package web_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/board"
)

// addArticle makes a group of three steps in a chain, WEB-1 to WEB-4 on a new board.
func (m *team) addArticle(title string) string {
	return m.add(board.NewTask{Title: title, Subtasks: []board.NewSubtask{
		{Ref: "a", Title: "Research"}, {Ref: "b", Title: "Draft", BlockedBy: []string{"a"}}, {Title: "Publish", BlockedBy: []string{"b"}},
	}})
}

func (m *team) addBatch(items int) string {
	steps := make([]board.NewSubtask, items)
	for i := range steps {
		steps[i].Title = fmt.Sprint("Item ", i+1)
	}
	return m.add(board.NewTask{Title: "Photos", Subtasks: steps})
}

func (m *team) endStep(key string, status board.Status, result string) {
	must(m.FinishTask(m.t.Context(), m.claude.Actor, board.Finish{ClaimID: m.claim(key), Status: status, Result: result}))
}

// partOf narrows a page to the element with an id.
func (p page) partOf(id string) page {
	p.element = p.one(attr("id", id))
	return p
}

func (m *team) listsKeys(path string, want ...string) page {
	m.t.Helper()
	p := m.tab.get(path).is(http.StatusOK)
	if !slices.Equal(p.keys(), want) {
		m.t.Errorf("%s lists %v; want %v", path, p.keys(), want)
	}
	return p
}

func TestAStepIsInsideItsParentsCardUnlessItNeedsAPersonOrIsAskedFor(t *testing.T) {
	m := newTeam(t)
	m.addArticle("Tea")
	m.addArticle("Coffee")
	m.claim("WEB-2")
	m.ask(board.NewQuestion{Task: "WEB-6", Kind: board.Text, Prompt: "Which beans?"})

	p := m.listsKeys("/p/WEB", "WEB-5", "WEB-1", "WEB-6")
	p.partOf("card-WEB-1").shows("Research", "claude", "Draft", "Blocked")
	p.partOf("card-WEB-6").shows("in Coffee", "Which beans?")
	p.shows("4 steps are in their parents’ cards.")
	for _, name := range []string{"Ready", "In progress", "Needs input"} {
		if count := p.column(name).count(); count != "1" {
			t.Errorf("%s counts %s", name, count)
		}
	}
	if count := m.listsKeys("/p/WEB?q=draft", "WEB-3", "WEB-7").column("Ready").count(); count != "2 of 5" {
		t.Errorf("Ready counts %s", count)
	}
	m.listsKeys("/p/WEB?subtasks=yes", "WEB-3", "WEB-4", "WEB-5", "WEB-7", "WEB-8", "WEB-1", "WEB-2", "WEB-6")
}

func TestABarShowsEachStepInItsPlace(t *testing.T) {
	m := newTeam(t)
	short, long, ended := m.addBatch(4), m.addBatch(8), m.addBatch(2)
	m.claim("WEB-3")
	m.endStep("WEB-4", board.Failed, "")
	m.endStep("WEB-5", board.Completed, "")
	m.claim("WEB-7")
	m.endStep("WEB-14", board.Completed, "")
	m.endStep("WEB-16", board.Failed, "")
	m.endStep("WEB-17", board.Completed, "")
	for key, want := range map[string]string{
		short: "ready working failed completed", long: "working ready ready ready ready ready ready completed", ended: "failed completed",
	} {
		for path, id := range map[string]string{"/p/WEB?status=" + string(m.task(key).Status): "card-" + key, "/p/WEB/list": "row-" + key, "/t/" + key: "subtasks"} {
			var states []string
			for _, segment := range m.tab.get(path).partOf(id).one(attr("class", "steps")).all(named("i", "")) {
				states = append(states, segment.get("data-step"))
			}
			if got := strings.Join(states, " "); got != want {
				t.Errorf("%s shows %s as %q; want %q", path, key, got, want)
			}
		}
	}
}

func TestAGroupThatIsMovedToTheBacklogShowsAsPaused(t *testing.T) {
	m := newTeam(t)
	m.addArticle("Tea")
	m.endStep("WEB-2", board.Completed, "")
	m.tab.post("/t/WEB-1/move", typing("column", "Backlog")).is(http.StatusSeeOther)
	m.listsKeys("/p/WEB/list?ready=yes")
	m.tab.get("/p/WEB/pipelines").partOf("pipeline-WEB-1").shows("Backlog", "1 of 3 done").lacks("Ready")
}

func TestTheListIsATreeThatFolds(t *testing.T) {
	m := newTeam(t)
	m.addArticle("Tea")
	m.add(board.NewTask{Title: "Outline", Parent: "WEB-3"})
	batch := m.addBatch(40)
	toggle := func(p page, key string) string {
		address, _, _ := strings.Cut(p.one(attr("id", "fold-"+key)).get("href"), "#")
		return address
	}

	p := m.listsKeys("/p/WEB/list", batch, "WEB-1")
	p = m.listsKeys(toggle(p, "WEB-1"), batch, "WEB-1", "WEB-2", "WEB-3", "WEB-4")
	p = m.listsKeys(toggle(p, "WEB-3"), batch, "WEB-1", "WEB-2", "WEB-3", "WEB-5", "WEB-4")
	p = m.listsKeys(toggle(p, "WEB-1"), batch, "WEB-1")
	if all := m.tab.get(toggle(p, batch)).lacks("Item 40").click("All 40 subtasks").keys(); len(all) != 40 {
		t.Errorf("got %v", all)
	}
	m.listsKeys("/p/WEB/list?q=outline", "WEB-5").shows("in Draft")
}

func TestPipelinesHasARowForEachOpenGroup(t *testing.T) {
	m := newTeam(t)
	m.tab.get("/p/WEB").click("Pipelines").shows("No pipelines are open")
	m.addArticle("Tea")
	batch := m.addBatch(20)
	m.add(board.NewTask{Title: "Alone"})
	must(m.CancelTasks(t.Context(), m.ana.Actor, board.Cancel{Tasks: []string{m.addArticle("Dropped")}}))
	m.endStep("WEB-2", board.Completed, "")
	m.claim("WEB-3")
	m.endStep("WEB-6", board.Failed, "")
	m.claim("WEB-7")

	p := m.listsKeys("/p/WEB/pipelines", "WEB-1", batch)
	p.partOf("pipeline-WEB-1").shows("1 of 3 done", "Done", "Working", "claude", "Blocked")
	p.partOf("pipeline-"+batch).shows("1 failed", "1 working", "18 ready")
	m.tab.get("/t/WEB-1").partOf("graph").shows("After “Research”", "After “Draft”")
}

func TestAnOutsiderFindsNoPipelinesOrResults(t *testing.T) {
	m := newTeam(t)
	m.Project(board.NewProject{Key: "HUSH", Private: true})
	m.add(board.NewTask{Project: "HUSH", Title: secret, Subtasks: []board.NewSubtask{{Title: secret}}})
	omar := m.as(m.Person("Omar", board.Member))
	for _, path := range []string{"/p/HUSH/pipelines", "/t/HUSH-1/results.csv", "/p/HUSH/list?open=HUSH-1"} {
		m.tab.get(path).is(http.StatusOK).shows(secret)
		omar.get(path).is(http.StatusNotFound).lacks(secret)
	}
	for _, path := range []string{"/p/WEB?parent=HUSH-1", "/p/WEB/list?parent=HUSH-1", "/p/WEB/list?open=HUSH-1"} {
		omar.get(path).lacks(secret, "HUSH-2")
	}
}

func TestStepsInABrowser(t *testing.T) {
	m := newTeam(t)
	m.addArticle("Tea")
	m.addArticle("Coffee")
	batch := m.addBatch(14)
	m.endStep("WEB-2", board.Completed, "")
	m.endStep("WEB-6", board.Failed, "")

	ana := m.browse(m.ana, "/p/WEB/pipelines")
	m.claim("WEB-3")
	ana.sees("#pipeline-WEB-1 [data-step=working]", "claude")
	m.ask(board.NewQuestion{Task: "WEB-10", Kind: board.Text, Prompt: "Which size?"})
	ana.click("#pipeline-WEB-1 h2 a", "Tea")
	ana.click("#panel #graph a", "Publish")
	ana.sees("#panel h1", "Publish")

	ana.open("/p/WEB/list").click("#fold-WEB-1", "")
	ana.sees("#row-WEB-3", "Draft")
	ana.focuses("#fold-WEB-1")
	for _, path := range []string{"/p/WEB", "/p/WEB/list?open=WEB-1", "/p/WEB/pipelines", "/t/WEB-1", "/t/" + batch} {
		ana.open(path).audit(path)
	}

	ana.open("/p/WEB/list").until(`(() => {
		const heading = document.createRange();
		heading.selectNodeContents($("th.at-title"));
		return heading.getBoundingClientRect().left === $("#row-WEB-1 a.clipped").getBoundingClientRect().left;
	})()`)

	ana.tab.Resize(390, 800)
	ana.open("/p/WEB/list?open=WEB-1").until(`$("#row-WEB-1 .at-title").offsetWidth > 280`)
	ana.open("/t/WEB-1").until(`!$(".rightward") && $(".downward").scrollWidth === $("#graph").clientWidth`)
	ana.open("/p/WEB").until(`Math.abs($(%s).getBoundingClientRect().left - 16) < 2`, column("Needs input"))
}
