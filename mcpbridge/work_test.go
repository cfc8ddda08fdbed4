package mcpbridge_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func TestAnAssistantPlansAsksAndFinishesInEveryProtocol(t *testing.T) {
	for _, protocol := range []string{newProtocol, "2025-11-25", oldProtocol, "2025-03-26"} {
		t.Run(protocol, func(t *testing.T) {
			w := newWorld(t)
			c := w.connect(w.token("claude"), "/mcp", protocol)
			if got := c.InitializeResult().ProtocolVersion; got != protocol {
				t.Fatalf("the protocol is %s", got)
			}
			c.do("get_board", nil).has(object{"you.name": "claude", "you.owner": "Ana", "projects.0.key": "WEB", "projects.0.columns.1.count": 0})
			c.do("create_task", object{"title": "Release", "description": "Version 2", "subtasks": []object{
				{"ref": "build", "title": "Build"}, {"title": "Deploy", "blocked_by": []string{"build"}},
			}}).has(object{"task.key": "WEB-1", "task.url": site + "/t/WEB-1", "task.subtasks.0.ref": "build", "task.subtask_counts": object{"working": 2}})

			claim := c.do("claim_task", nil).has(object{"task.key": "WEB-2", "task.column": "In progress"}).str("claim_id")
			c.do("finish_task", object{"claim_id": claim, "outcome": "completed", "summary": "Built", "result": object{"sha": "abc"}})
			claim = c.do("claim_task", nil).has(object{
				"task.key": "WEB-3", "task.blocked_by.0.result": `{"sha":"abc"}`, "task.parent": "WEB-1", "task.parent_description": "Version 2",
			}).str("claim_id")

			asked := c.do("ask_human", object{"claim_id": claim, "kind": "approval", "prompt": "Deploy?", "exact_action": "deploy abc", "editable": true})
			id := asked.str("question.id")
			asked.has(object{"task.status": "input_required", "task.column": "Needs input", "question.state": "open", "question.approved": nil})
			c.do("wait", object{"question": id, "timeout_seconds": 0}).has(object{"ended": false}).says(site + "/q/" + id)
			c.do("list_tasks", object{"status": "input_required"}).has(object{"tasks.0.question": "Deploy?", "tasks.0.claimed_by": "claude"})

			w.answer(board.NewAnswer{Question: id, ExactAction: new("deploy abc --canary")})
			c.do("wait", object{"question": id}).has(object{
				"ended": true, "question.approved": true, "question.exact_action": "deploy abc", "question.collected_at": w.Clock.Now(),
				"question.answer": object{"by": "Ana", "at": w.Clock.Now(), "exact_action": "deploy abc --canary", "edited": true},
			})
			c.do("finish_task", object{"claim_id": claim, "outcome": "completed"}).has(object{"task.column": "Done", "task.poll_interval_ms": nil})
			c.do("wait", object{"tasks": "web-1"}).has(object{"ended": true, "tasks.0.status": "completed"})
		})
	}
}

func TestLinksAreInRepliesAndResources(t *testing.T) {
	c := newWorld(t).assistant("claude")
	c.do("create_task", object{"title": "Linked", "links": "https://example.com/a,b"}).has(object{"task.links.0.url": "https://example.com/a,b"})
	c.do("update_task", object{"task": "WEB-1", "add_links": []string{"https://example.com/c"}, "remove_links": "https://example.com/a,b"}).
		has(object{"task.links.#": 1, "task.links.0.url": "https://example.com/c", "task.links.0.state": nil})
	wantIn(t, c.read("docket://tasks/WEB-1"), "- https://example.com/c")
}

func TestEveryArgumentOfATaskReachesTheBoard(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("claude")
	c.do("create_task", object{"title": "Parent"})
	c.do("create_task", object{"title": "Blocker"})
	c.do("create_task", object{
		"title": "Full", "project": "web", "description": "Text", "column": "Backlog", "priority": "high", "labels": []string{"a"},
		"assignee": "owner", "due": "2027-04-01", "parent": "WEB-1", "blocked_by": []string{"WEB-2"}, "checklist": []string{"one", "two"},
		"needs_review": true, "subtasks": []object{{"title": "Sub", "assignee": "me"}}, "ends_with_subtasks": false,
	}).has(object{
		"task.description": "Text", "task.column": "Backlog", "task.priority": "high", "task.labels": []string{"a"}, "task.assignee": "Ana",
		"task.due": "2027-04-01", "task.parent": "WEB-1", "task.blocked_by.0.key": "WEB-2", "task.checklist.1.text": "two",
		"task.needs_review": true, "task.ends_with_subtasks": nil, "task.version": 1, "task.attempt": 1,
	})
	c.do("update_task", object{
		"task": site + "/t/WEB-3", "version": 1, "title": "Fuller", "description": "More", "column": "Ready", "priority": "low", "assignee": "me",
		"add_labels": "b", "remove_labels": "a", "remove_blocked_by": "WEB-2", "add_subtasks": object{"title": "Sub 2"},
		"add_checklist": "three", "check": []any{1, "two"}, "status_message": "Starting", "progress": 0, "clear": "due",
	}).has(object{
		"task.title": "Fuller", "task.description": "More", "task.column": "Ready", "task.priority": "low", "task.assignee": "claude",
		"task.labels": []string{"b"}, "task.blocked_by": nil, "task.subtasks.#": 2, "task.checklist.#": 3, "task.checklist.1.done": true,
		"task.status_message": "Starting", "task.progress": 0, "task.due": nil,
	})
	c.do("update_task", object{"task": "WEB-3", "uncheck": "one", "add_blocked_by": "WEB-2", "due": "2027-05-01"}).
		has(object{"task.checklist.0.done": false, "task.blocked": true, "task.due": "2027-05-01"})
	for filter, want := range map[string]object{
		"WEB-3": {"label": "b", "assignee": "me", "created_by": "claude", "parent": "WEB-1", "column": "ready", "ready": false, "project": "WEB"},
		"WEB-2": {"query": "blocker", "ready": true},
	} {
		c.do("list_tasks", want).has(object{"tasks.#": 1, "tasks.0.key": filter})
	}
	c.do("list_tasks", object{"query": "nothing"}).has(object{"tasks": []string{}})
	c.refused(board.Invalid, "update_task", object{"task": "WEB-2", "column": "Done"}, "finish_task")
}

func TestAnswersKeepTheirTypesAndAreMarkedWhenRelayed(t *testing.T) {
	w := newWorld(t)
	asker := w.assistant("asker")
	relay := w.connect(w.Assistant(w.ana, account.NewToken{Assistant: "relay", MayAnswer: true}).Token, "/mcp", newProtocol)
	id := asker.do("ask_human", object{"kind": "form", "prompt": "Size?", "to": "ana@example.com", "expires_in_seconds": 60, "fields": []object{
		{"name": "count", "type": "integer", "required": true}, {"name": "rush", "type": "boolean", "default": false},
		{"name": "tags", "type": "multi_choice", "options": []string{"x", "y"}},
	}}).has(object{"question.to": []string{"Ana"}, "question.expires_at": w.Clock.Now().Add(time.Minute)}).str("question.id")

	asker.refused(board.Forbidden, "answer_question", object{"question": id}, "may-answer", site+"/q/"+id)
	relay.refused(board.Invalid, "answer_question", object{"question": id, "values": object{"name": "count", "value": "many"}}, "count")
	relay.do("answer_question", object{"question": id, "note": "As said", "values": []object{{"name": "count", "value": "0"}, {"name": "tags", "value": `["y"]`}}})
	asker.do("wait", object{"question": id}).has(object{
		"question.answer.values": object{"count": 0, "rush": false, "tags": []string{"y"}},
		"question.answer.by":     "Ana", "question.answer.relayed_by": "relay", "question.answer.note": "As said", "question.approved": nil,
	})

	id = asker.do("ask_human", object{"kind": "choice", "prompt": "Which?", "options": []string{"a", "b"}}).str("question.id")
	relay.do("answer_question", object{"question": id, "decision": "Decline"}).has(object{"question.state": "declined"})
}

func TestTwentyCallersClaimOneTaskAndOneWins(t *testing.T) {
	w := newWorld(t)
	replies := make([]reply, 20)
	var clients []*client
	for i := range replies {
		clients = append(clients, w.assistant(fmt.Sprint("worker-", i, "-x")))
	}
	clients[0].do("create_task", object{"title": "One"})
	var all sync.WaitGroup
	for i, c := range clients {
		all.Go(func() { replies[i] = c.try("claim_task", object{"task": "WEB-1"}) })
	}
	all.Wait()
	holder, winners := clients[0].do("get_task", object{"task": "WEB-1"}).str("task.claimed_by"), 0
	for _, r := range replies {
		if r.isError {
			r.says("conflict: ", holder)
		} else {
			winners++
		}
	}
	if winners != 1 {
		t.Errorf("%d callers won", winners)
	}
}

func TestEightWritersLoseNoAcknowledgedChange(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("claude")
	c.do("create_task", object{"title": "Shared", "description": "first"})
	rewrites := make([]reply, 8)
	var all sync.WaitGroup
	for i := range rewrites {
		all.Go(func() {
			c.try("add_comment", object{"task": "WEB-1", "body": fmt.Sprint(i)})
			c.try("update_task", object{"task": "WEB-1", "add_labels": fmt.Sprint("l", i)})
			rewrites[i] = c.try("update_task", object{"task": "WEB-1", "version": 1, "description": fmt.Sprint("by ", i)})
		})
	}
	all.Wait()
	task := c.do("get_task", object{"task": "WEB-1"}).has(object{"task.comments.#": 8, "task.labels.#": 8, "task.version": 2})
	for i, r := range rewrites {
		if r.isError {
			r.says("conflict: ", "2")
		} else {
			task.has(object{"task.description": fmt.Sprint("by ", i)})
		}
	}
}

func TestAHolderThatComesBackLateHasLostItsClaim(t *testing.T) {
	w := newWorld(t)
	first, second := w.assistant("first"), w.assistant("second")
	first.do("create_task", object{"title": "Job"})
	claim := first.do("claim_task", object{"lease_seconds": 60, "instance": "a"}).has(object{"task.instance": "a"}).str("claim_id")
	w.Clock.Advance(61 * time.Second)
	second.do("claim_task", nil).has(object{"task.key": "WEB-1"})
	first.refused(board.ClaimLost, "finish_task", object{"claim_id": claim, "outcome": "completed"})
	first.do("wait", object{"tasks": "WEB-1", "claim_id": claim}).has(object{"ended": false, "claim_lost": true})
	first.do("get_task", object{"task": "WEB-1"}).has(object{"task.claimed_by": "second", "task.claim_id": nil})
	first.do("claim_task", nil).has(object{"claim_id": nil, "task": nil}).says("No task is ready")
}

func TestNoToolCompletesATaskUnderReview(t *testing.T) {
	w := newWorld(t)
	c := w.connect(w.Assistant(w.ana, account.NewToken{Assistant: "claude", MayAnswer: true}).Token, "/mcp", newProtocol)
	c.do("create_task", object{"title": "Draft", "needs_review": true})
	submitted := c.do("finish_task", object{"task": "WEB-1", "outcome": "completed", "result": "v1"})
	id := submitted.has(object{"question.kind": "review"}).says("Not done yet: waiting for review at " + site + "/q/").str("question.id")
	before := w.stored()
	for _, attempt := range []struct {
		tool      string
		arguments object
	}{
		{"finish_task", object{"task": "WEB-1", "outcome": "completed"}},
		{"update_task", object{"task": "WEB-1", "column": "Done"}},
		{"update_task", object{"task": "WEB-1", "needs_review": false}},
		{"withdraw_question", object{"question": id}},
		{"answer_question", object{"question": id, "decision": "accept"}},
	} {
		if r := c.try(attempt.tool, attempt.arguments); !r.isError || w.stored() != before {
			t.Errorf("%v went through: %s", attempt, r.text)
		}
	}

	w.answer(board.NewAnswer{Question: id, Decline: true, Note: "Shorter, please"})
	c.do("wait", object{"question": id}).has(object{"question.approved": false, "question.answer.note": "Shorter, please"})
	c.do("get_task", object{"task": "WEB-1"}).has(object{"task.questions.0.answer.note": "Shorter, please"})
	c.do("claim_task", nil).has(object{"task.questions.0.answer.note": "Shorter, please", "task.questions.0.exact_action": "v1"})
}

func TestAnApprovalIsAskedOnceAndKeepsItsAction(t *testing.T) {
	w := newWorld(t)
	c := w.connect(w.Assistant(w.ana, account.NewToken{Assistant: "claude", MayAnswer: true}).Token, "/mcp", newProtocol)
	c.do("create_task", object{"title": "Deploy to staging"})
	ask := object{"task": "WEB-1", "kind": "approval", "prompt": "Go?", "exact_action": "deploy staging"}
	id := c.do("ask_human", ask).str("question.id")
	for range 3 {
		c.do("ask_human", ask).has(object{"question.id": id, "task.questions.#": 1})
	}
	c.refused(board.Forbidden, "answer_question", object{"question": id}, "signed-in person", site+"/q/"+id)
	w.answer(board.NewAnswer{Question: id})
	c.do("update_task", object{"task": "WEB-1", "title": "Deploy to production"})
	c.do("wait", object{"question": id}).has(object{"question.answer.exact_action": "deploy staging"})
}

func TestGetBoardLeadsAnAssistantBackAfterARestart(t *testing.T) {
	w := newWorld(t)
	token := w.token("claude")
	c := w.connect(token, "/mcp", newProtocol)
	create := object{"title": "Job", "request_id": "r1"}
	c.do("create_task", create)
	claim := c.do("claim_task", nil).str("claim_id")
	id := c.do("ask_human", object{"claim_id": claim, "kind": "text", "prompt": "Name?"}).str("question.id")
	c.do("get_board", nil).has(object{"waiting_on_owner.0.id": id})

	w.Restart(time.Hour)
	w.serve()
	w.answer(board.NewAnswer{Question: id, Value: "Atlas"})
	c = w.connect(token, "/mcp", oldProtocol)
	c.do("get_board", nil).has(object{"claims.0.claim_id": claim, "claims.0.latest_question.id": id, "questions.0.id": id, "waiting_on_owner": nil})
	c.do("wait", object{"question": id}).has(object{"question.answer.value": "Atlas"})
	c.do("get_board", nil).has(object{"questions": nil})
	c.do("create_task", create).has(object{"task.key": "WEB-1"})
	c.refused(board.Conflict, "create_task", object{"title": "Other", "request_id": "r1"})
}

func TestEveryReplyTellsTheHolderToStop(t *testing.T) {
	w := newWorld(t)
	holder, other := w.assistant("holder"), w.assistant("other")
	holder.do("create_task", object{"title": "Job"})
	claim := holder.do("claim_task", nil).str("claim_id")
	other.do("cancel_task", object{"task": "WEB-1", "reason": "Not needed"}).has(object{"tasks.0.cancel_requested": true, "tasks.0.status": "working"})
	for tool, arguments := range map[string]object{
		"get_board": nil, "get_task": {"task": "WEB-1"}, "update_task": {"claim_id": claim, "progress": 5},
		"add_comment": {"claim_id": claim, "body": "Hi"}, "wait": {"tasks": "WEB-1", "claim_id": claim}, "cancel_task": {"tasks": "WEB-1"},
	} {
		if r := holder.do(tool, arguments).says(`"cancel_requested":true`); !strings.Contains(r.str("next"), "Stop") {
			t.Errorf("%s does not say to stop: %s", tool, r.text)
		}
	}
	holder.do("finish_task", object{"claim_id": claim, "outcome": "handed back"}).has(object{"task.status": "cancelled"})
}

func TestAClaimsTokenReachesItsTaskAndDiesWithTheClaim(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("claude")
	c.do("create_task", object{"title": "Mine", "labels": "x"})
	c.do("create_task", object{"title": "Other", "priority": "urgent"})
	claimed := c.do("claim_task", object{"with_token": true, "label": "x"})
	sub := w.connect(claimed.str("token"), "/mcp", newProtocol)
	sub.do("get_task", nil).has(object{"task.key": "WEB-1"})
	sub.refused(board.NotFound, "get_task", object{"task": "WEB-2"})
	sub.do("finish_task", object{"claim_id": claimed.str("claim_id"), "outcome": "failed"})
	if status, _ := w.exchange(claimed.str("token"), "/mcp", toolCall("get_task", "{}")); status != 401 {
		t.Errorf("the dead token got HTTP %d", status)
	}
}
