package main

import (
	"strings"
	"testing"
)

func TestProjectSetChangesTheBudget(t *testing.T) {
	h := newTeam(t)
	h.refuses("is not a budget", "project", "set", "WEB", "--time-zone", "Asia/Seoul", "--budget", "1,500")
	h.refuses("is not a budget", "project", "set", "WEB", "--budget=-5")
	h.run("project", "set", "web", "--budget", "12.50")
	wantIn(t, h.run("export", "--project", "WEB"), `"budget_usd":12.5`)
	h.run("project", "set", "WEB", "--budget", "0")
	if export := h.run("export", "--project", "WEB"); strings.Contains(export, "budget_usd") || strings.Contains(export, "Seoul") {
		t.Errorf("the export is %s", export)
	}
}

func TestAWorkerWaitsOutASpentBudget(t *testing.T) {
	s := newShop(t)
	s.run("project", "set", "WEB", "--budget", "5")
	first, second := s.add("First"), s.add("Second")
	w := s.work(`$CALL finish_task '{"outcome":"completed","claim_id":"'$DOCKET_CLAIM_ID'","usage":{"cost_usd":6}}'`)
	const reason = "WEB has spent its monthly budget of $5.00"
	s.ends(first, "completed")
	w.log.await(t, "Waiting for a ready task")
	if log := w.log.String(); strings.Count(log, reason) != 1 || strings.Contains(log, second) {
		t.Fatalf("the worker logged %s", log)
	}
	s.run("project", "set", "WEB", "--budget", "100")
	s.ends(second, "completed")
	w.log.await(t, "WEB has budget again.")
	if log := w.log.String(); strings.Count(log, reason) != 1 {
		t.Errorf("the worker logged %s", log)
	}
}

func TestAWaitingWorkerSaysAtOnceThatABudgetIsSpent(t *testing.T) {
	s := newShop(t)
	s.run("project", "set", "WEB", "--budget", "5")
	key := s.add("For somebody else")
	w := s.work("true", "--label", "mine")
	w.log.await(t, "Waiting for a ready task")
	claim := s.planner.call("claim_task", object{"task": key}).ClaimID
	s.planner.call("finish_task", object{"claim_id": claim, "outcome": "completed", "usage": object{"cost_usd": 6}})
	const reason = "WEB has spent its monthly budget of $5.00"
	says := func(w runningWorker, text string) {
		s.until("the worker says "+text, func() bool { return strings.Contains(w.log.String(), text) }) // which gives up before a wait would end
	}
	says(w, reason)
	says(s.work("true"), reason)
	s.run("project", "set", "WEB", "--budget", "100")
	says(w, "WEB has budget again.")
}
