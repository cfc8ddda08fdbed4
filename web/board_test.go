package web_test

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"docket/board"
)

func (p page) column(name string) element { return p.one(attr("data-column", name)) }

func (e element) count() string { return e.one(attr("class", "count")).text() }

func (e element) keys() []string {
	var keys []string
	for _, card := range e.all(func(e element) bool { return e.has("data-key") }) {
		keys = append(keys, card.get("data-key"))
	}
	return keys
}

// fill adds cards to Ready, by an import since that is one transaction.
func (m *team) fill(n int) {
	from := board.PortableProject{Source: "a test", Columns: []board.PortableColumn{{Name: "Ready", Stage: board.ReadyStage}}}
	for range n {
		from.Tasks = append(from.Tasks, board.PortableTask{ID: rand.Text(), Title: "Step", Column: "Ready"})
	}
	must(m.Import(m.t.Context(), m.ana.Actor, from, board.Import{Project: "WEB", Columns: map[string]string{"Ready": "Ready"}}))
}

func TestACardSaysWhatItWaitsForAndWhoHoldsIt(t *testing.T) {
	m := newTeam(t)
	held := m.add(board.NewTask{Title: "Ship", Priority: board.Urgent, Labels: []string{"release"}, Due: "2027-02-01"})
	must(m.UpdateTask(t.Context(), m.claude.Actor, board.TaskChange{ClaimID: m.claim(held), Progress: new(40)}))
	m.ask(board.NewQuestion{Task: held, Kind: board.Approval, Prompt: "Deploy?"})
	failed := m.add(board.NewTask{Title: "Build"})
	must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{Task: failed, Status: board.Failed}))
	blocked := m.add(board.NewTask{Title: "Announce", BlockedBy: []string{failed}, Subtasks: []board.NewSubtask{{Title: "Draft"}}})

	p := m.tab.get("/p/web")
	for _, c := range []struct {
		column, key string
		says        []string
	}{
		{"Needs input", held, []string{"Ship", "Urgent", "release", "Was due Feb 1", "40%", "Deploy?", "claude (Ana’s)", "active just now"}},
		{"Ready", blocked, []string{"Blocked by WEB-2, which failed", "0 of 1 done"}},
	} {
		card := p
		card.element = p.column(c.column).one(attr("data-key", c.key))
		card.shows(c.says...)
	}
	p.click("Decide").shows("Deploy?", "Approve")

	folded := p.column("Failed")
	opened := m.tab.get(element{folded.FirstChild}.get("href")).column("Failed")
	if folded.count() != "1" || folded.keys() != nil || !slices.Equal(opened.keys(), []string{failed}) {
		t.Errorf("Failed holds %v when narrow and %v when opened", folded.keys(), opened.keys())
	}
}

func TestAddingInAColumnLeadsBackToTheSameForm(t *testing.T) {
	m := newTeam(t)
	p := m.tab.get(m.tab.get("/p/WEB").one(attr("aria-label", "Add a task to Ready")).get("href"))
	p = p.press("Add task", typing("title", "One")).follow().press("Add task", typing("title", "Two")).follow()
	if keys := p.column("Ready").keys(); !slices.Equal(keys, []string{"WEB-1", "WEB-2"}) {
		t.Errorf("Ready holds %v", keys)
	}
}

func TestAColumnIsReadThirtyAtATimeWithEachCardOnce(t *testing.T) {
	m := newTeam(t)
	m.fill(65)
	first := m.tab.get("/p/WEB")
	second := first.click("Show more")
	third := second.click("Show more").lacks("Show more")
	keys := third.keys()
	slices.Sort(keys)
	if len(first.keys()) != 30 || len(second.keys()) != 60 || len(keys) != 65 || len(slices.Compact(keys)) != 65 || third.column("Ready").count() != "65" {
		t.Errorf("got %v, then %v, then %v", first.keys(), second.keys(), third.keys())
	}
}

func TestAHugeBoardHasTrueCountsOnAPageAsSmallAsASmallOnes(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Heavy"})
	m.fill(30)
	small := len(m.tab.get("/p/WEB").body)

	must(m.UpdateTask(t.Context(), m.ana.Actor, board.TaskChange{Task: key, Title: strings.Repeat("long ", 200), Description: strings.Repeat("word ", 40<<10)}))
	m.fill(10_000 - 31)
	huge := m.tab.get("/p/WEB")
	if ready := huge.column("Ready"); ready.count() != "10,000" || len(ready.keys()) != 30 || ready.keys()[0] != key {
		t.Errorf("Ready counts %s and shows %v", ready.count(), ready.keys())
	}
	if len(huge.body) > small+250 {
		t.Errorf("the page grew from %d to %d bytes", small, len(huge.body))
	}
}

func TestAnAdminAddsAProjectWithItsSettings(t *testing.T) {
	m := newTeam(t)
	typed := typing("project_name", "Operations", "project_key", "ops", "private", "on", "needs_review", "on")
	m.tab.get("/inbox").click("New project").press("Create project", typed).follow().shows("Operations", "Private", "This board is empty")
	if p := must(m.Projects(t.Context(), m.ana.Actor))[1]; p.Key != "OPS" || !p.Private || !p.NeedsReview {
		t.Errorf("got %+v", p)
	}
}
