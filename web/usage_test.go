package web_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/board"
	"docket/board/runs"
)

// completeAtCost has the team's assistant do a task, and report 12,000 tokens in, 800 out and a cost.
func (m *team) completeAtCost(key string, dollars float64) {
	must(m.FinishTask(m.t.Context(), m.claude.Actor, board.Finish{
		ClaimID: m.claim(key), Status: board.Completed,
		Usage: runs.UsageReport{InputTokens: new(int64(12_000)), OutputTokens: new(int64(800)), Dollars: &dollars},
	}))
}

func TestPagesShowUsageAsReported(t *testing.T) {
	m := newTeam(t)
	group := m.add(board.NewTask{Title: "Release", Subtasks: []board.NewSubtask{{Title: "Build"}, {Title: "Test"}, {Title: "Lint"}, {Title: "Ship"}}})
	m.tab.get("/t/" + group).lacks("As reported")
	m.completeAtCost("WEB-2", 1.2)
	m.completeAtCost("WEB-3", 1000)
	m.completeAtCost("WEB-4", 0)
	m.tab.get("/t/"+group).shows("$1,001.20 with subtasks", "36,000 tokens in, 2,400 out", "As reported by assistants")
	m.tab.get("/p/WEB/pipelines").shows("$1,001.20 reported")
	m.tab.get("/").shows("$1,001.20 reported", "$1.20 reported", "12,800 tokens reported")
	m.tab.get("/assistants").shows("Reported $1,001.20 this month, $1,001.20 in all")
	insights := m.tab.get("/p/WEB/insights").shows("As reported by assistants: $1,001.20 in these weeks", "Week of Mar 1: $1,001.20")
	if got := strings.Join(insights.cells("All assistants"), "|"); got != "$1,001.20|–|$1,001.20|36,000|2,400" {
		t.Errorf("the totals are %s", got)
	}
}

func TestABudgetIsSetOnItsPageAndShownOnceSpent(t *testing.T) {
	m := newTeam(t)
	const settings, spent = "/p/WEB/settings", "WEB has spent its monthly budget"
	stale := m.tab.get(settings)
	m.tab.get(settings).press("Save settings", typing("budget", "1,5", "name", "Site")).
		is(http.StatusBadRequest).shows("is not a budget").keeps(typing("budget", "1,5", "name", "Site")).
		press("Save settings", typing("budget", "$2.50")).follow().keeps(typing("budget", "2.5", "name", "Site"))
	stale.press("Save settings", typing("budget", "9")).is(http.StatusConflict).shows("It is now: $2.50")
	m.tab.get("/").lacks(spent)

	m.completeAtCost(m.add(board.NewTask{Title: "Costly"}), 3)
	vera := m.as(m.Person("Vera", board.Viewer))
	for _, path := range []string{"/", "/p/WEB"} {
		m.tab.get(path).shows(spent, "$3.00 of $2.50", "April 1", "Raise the budget")
		vera.get(path).shows(spent).lacks("Raise the budget")
	}
	check(m.Accounts.SetPrivate(t.Context(), m.ana.Actor, "WEB", true))
	vera.get("/").lacks(spent, "$3.00")

	m.tab.get(settings).shows("Reported this month: $3.00").press("Save settings", typing("budget", "")).is(http.StatusSeeOther)
	m.tab.get("/").lacks(spent)
}
