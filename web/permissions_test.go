package web_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"testing"
	"time"

	"docket/board"
	"docket/board/policy"
)

func promptToRun(task, command string) board.NewPermission {
	at := policy.Place{Folder: "/srv/website", Checkout: "/srv/website", Repository: "/srv/website"}
	a := policy.ReadAction(policy.Bash, policy.Input{"command": json.RawMessage(strconv.Quote(command))}, at)
	return board.NewPermission{Task: task, Prompt: "Run this command once?", ExactAction: command, Action: &a, Timeout: time.Hour}
}

// prompt has claude wait at a permission prompt until that ends or the test does, and returns the question.
func (m *team) prompt(n board.NewPermission) (q board.Question, ended func() board.QuestionState) {
	ctx, hangUp := context.WithCancel(m.t.Context())
	cursor := must(m.Events(ctx, m.ana.Actor, board.Feed{Project: m.task(n.Task).Project, Paging: board.Paging{Cursor: "now"}})).Next
	var result board.Question
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, _ = m.AskPermission(ctx, m.claude.Actor, n) // an error leaves it with no state
	}()
	m.t.Cleanup(func() { hangUp(); <-done })
	for {
		events := must(m.Events(ctx, m.ana.Actor, board.Feed{Project: m.task(n.Task).Project, Paging: board.Paging{Cursor: cursor}, Timeout: time.Minute}))
		for _, e := range events.Items {
			if e.Kind == board.EventAsked {
				return *e.Question, func() board.QuestionState { <-done; return result.State }
			}
		}
		cursor = events.Next
	}
}

// furnishPermission makes a standing permission on a task, and uses it.
func (m *team) furnishPermission(task, word string) {
	n := promptToRun(task, "echo "+word)
	q, ended := m.prompt(n)
	answer := board.NewAnswer{Question: q.ID}
	answer.Standing.Scope, answer.Standing.Rule = "task", n.Action.Offers()[0].ID()
	must(m.AnswerQuestion(m.t.Context(), m.ana.Actor, answer))
	ended()
	must(m.AskPermission(m.t.Context(), m.claude.Actor, n))
}

func TestAPromptShowsWhatAPermissionWouldCoverBeforeItIsMade(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Add coupons"})
	q, ended := m.prompt(promptToRun(key, "npm test -- '<b>'"))
	ana := m.browse(m.ana, "/inbox")
	ana.sees(".question .kind", "Permission")
	ana.until(`$(".standing") && !$(".standing-terms")`)
	ana.click(".standing label", "For this task")
	ana.sees(".standing-terms", "npm test -- '<b>' exactly")
	ana.sees(".standing-terms", "until "+key+" ends")
	ana.click(".standing label", "For this project")
	ana.click(".standing label", "npm test with any further arguments")
	ana.sees(".standing-terms", "/srv/website and its worktrees")
	ana.sees(".standing-terms", "Links and edited scripts are not checked")
	ana.audit("a prompt's standing permissions")
	ana.click(".decision button", "Approve")
	ana.sees(".settlement", "npm test with any further arguments")
	if ended() != board.Accepted || m.question(q.ID).Answer.StandingPermission == "" {
		t.Fatal("no permission was made")
	}
	must(m.AskPermission(t.Context(), m.claude.Actor, promptToRun("", "npm test -- '<i>'")))

	list := m.tab.get("/assistants").click("Standing permissions").shows("Project WEB", "in 8 h")
	list.click("1 use").shows("npm test -- '<i>'").press("Revoke", nil).follow().shows("is revoked", "None is in force").click("Ended").shows("Revoked by Ana")
}

func TestAPromptIsAllowedOnceUnlessMoreIsChosen(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Add coupons"})
	q, _ := m.prompt(promptToRun(key, "npm test"))
	m.tab.get("/q/"+q.ID).press("Approve", typing("allow", "project", "covers", "another")).is(http.StatusBadRequest).shows("does not offer")
	m.tab.get("/q/"+q.ID).press("Approve", nil).follow().shows("Approved")
	m.tab.get("/permissions").shows("None is in force")
	q, _ = m.prompt(promptToRun(key, "npm test > out"))
	m.tab.get("/q/" + q.ID).shows("can only be allowed once").lacks("For this project")
}

func TestUsesAndReportsFoldInATasksHistory(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Add coupons"})
	claim := m.claim(key)
	m.furnishPermission(key, "a")
	for i := range 99 {
		m.update(board.TaskChange{ClaimID: claim, StatusMessage: "Step " + strconv.Itoa(i)})
		must(m.AskPermission(t.Context(), m.claude.Actor, promptToRun(key, "echo a")))
	}
	m.tab.get("/t/"+key).shows("100 uses", "99 updates", "allowed by Ana", "asked for permission", "made a standing permission", "created the task")
}
