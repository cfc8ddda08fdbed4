package web_test

import (
	"regexp"
	"testing"

	"docket/board"
)

func TestAHandoverThatTheServerWouldRefuseSaysWhy(t *testing.T) {
	m := newTeam(t)
	m.Person("Ben", board.Member)
	task := func(n board.NewTask) string {
		n.Title = "Plan"
		return m.add(n)
	}
	after := func(n board.NewTask, step func(key string)) string {
		key := task(n)
		step(key)
		return key
	}
	finish := func(key string) {
		must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{ClaimID: m.claim(key), Status: board.Completed}))
	}
	ask := func(key string) { m.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: "Which?"}) }
	bensStep := func(key string) { task(board.NewTask{Parent: key, Assignee: "Ben"}) }
	steps := []board.NewSubtask{{Title: "Build"}}
	for key, why := range map[string]string{
		task(board.NewTask{Assignee: "Ben"}): "is assigned to Ben",
		after(board.NewTask{Assignee: "Ben"}, func(key string) { task(board.NewTask{Parent: key}) }): "is assigned to Ben",
		after(board.NewTask{NeedsReview: true}, finish):                                              "is under review",
		after(board.NewTask{}, finish):                                                               "has ended",
		after(board.NewTask{}, ask):                                                                  "is waiting for an answer",
		after(board.NewTask{}, func(key string) { m.claim(key) }):                                    "claude holds",
		after(board.NewTask{}, bensStep):                                                             "is assigned to Ben",
		task(board.NewTask{BlockedBy: []string{task(board.NewTask{})}}):                              "is blocked",
		task(board.NewTask{BlockedBy: []string{task(board.NewTask{})}, Subtasks: steps}):             "is blocked",
		m.question(m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Why?"})).Task:                  "only carries a question",
	} {
		m.tab.get("/connect?task="+key).shows(why).press("Create token", nil).shows(why, "Read "+key).lacks("Claim "+key, "Work through", "docket work")
	}

	free := task(board.NewTask{})
	m.tab.get("/connect?task="+free).press("Create token", typing("access", "read")).shows("This token is read-only", "Read "+free)
	claudes := task(board.NewTask{Assignee: "claude"})
	m.tab.get("/connect?task="+claudes).press("Create token", typing("name", "other")).shows("is assigned to claude").lacks("Claim " + claudes)
	m.tab.get("/p/WEB/settings/columns/edit?column=In+progress").press("Save column", typing("limit", "1")).follow()
	m.tab.get("/connect?task="+free).shows("is at its limit").press("Create token", nil).shows("is at its limit").lacks("Claim " + free)
}

var firstClaim = regexp.MustCompile(`(?:Claim|starting with) (WEB-\d+)`)

func TestTheTaskThatAHandoverNamesCanBeClaimedWithItsToken(t *testing.T) {
	m := newTeam(t)
	m.Person("Ben", board.Member)
	parent := m.add(board.NewTask{Title: "Parent"})
	m.add(board.NewTask{Title: "Ben's step", Parent: parent, Assignee: "Ben"})
	m.add(board.NewTask{Title: "Free step", Parent: parent})
	for key, worker := range map[string]bool{
		parent: true,
		m.add(board.NewTask{Title: "Its own", Assignee: "claude"}):                           true,
		m.add(board.NewTask{Title: "Group", Subtasks: []board.NewSubtask{{Title: "Build"}}}): true,
		m.add(board.NewTask{Title: "The owner's", Assignee: "Ana"}):                          false,
		m.add(board.NewTask{Title: "Later", Column: "Backlog"}):                              false,
	} {
		p := m.tab.get("/connect?task="+key).press("Create token", nil)
		if worker {
			p.shows("docket work")
		} else {
			p.shows("A worker would find nothing").lacks("docket work")
		}
		_, token := p.connectLine()
		named := firstClaim.FindStringSubmatch(p.one(attr("id", "errand")).text())
		if named == nil {
			t.Errorf("%s: the page names nothing to claim", key)
		} else if _, err := m.ClaimTask(t.Context(), must(m.Accounts.ActorForToken(t.Context(), token, board.Scope{})), board.NewClaim{Task: named[1]}); err != nil {
			t.Errorf("%s: %v", key, err)
		}
	}
}
