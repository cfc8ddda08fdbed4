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

const day = 24 * time.Hour

var deploy = object{"kind": "approval", "prompt": "Deploy?", "exact_action": "make deploy", "wait": true}

// oldest is the id of the oldest question in Ana's inbox.
func (w *world) oldest() string {
	return must(w.Inbox(w.t.Context(), w.ana.Actor, board.ForMe, board.Paging{})).Items[0].ID
}

func (w *world) finish(task string, status board.Status, result string) {
	must(w.FinishTask(w.t.Context(), w.ana.Actor, board.Finish{Task: task, Status: status, Result: result, Confirmed: true}))
}

func TestAHandleOutlivesARestartAndItsToken(t *testing.T) {
	w := newWorld(t)
	id := w.withTasks(w.token("bot")).handle("ask_human", deploy)
	w.Restart(day)
	w.serve()
	bot := w.withTasks(w.token("bot"))
	bot.get(id).has(object{"resultType": "complete", "status": "working", "ttlMs": (30 * day).Milliseconds(), "pollIntervalMs": 30_000}).
		says("WEB-1 is waiting for Ana or another member to answer at " + site + "/q/" + w.oldest())
	w.answer(board.NewAnswer{Question: w.oldest()})
	bot.get(id).has(object{
		"status": "completed", "pollIntervalMs": nil, "result.resultType": "complete",
		"result.structuredContent.question.approved": true, "result.structuredContent.question.answer.exact_action": "make deploy",
	})
	bot.call("get_board", nil).has(object{"structuredContent.questions": nil})
}

func TestAHandleEndsWithExactlyThePlainCallsReply(t *testing.T) {
	for name, c := range map[string]struct {
		tool      string
		arguments object
		end       func(*world)
		isError   any
	}{
		"ask":       {"ask_human", object{"kind": "text", "prompt": "Name?", "task": "WEB-1", "wait": true, "request_id": "r"}, func(w *world) { w.answer(board.NewAnswer{Question: w.oldest(), Value: "<Atlas>"}) }, nil},
		"completed": {"create_task", object{"title": "B", "wait": true, "request_id": "r"}, func(w *world) { w.finish("WEB-2", board.Completed, strings.Repeat("long ", 9000)) }, nil},
		"failed":    {"create_task", object{"title": "B", "wait": true, "request_id": "r"}, func(w *world) { w.finish("WEB-2", board.Failed, "") }, true},
		"cancelled": {"create_task", object{"title": "B", "wait": true, "request_id": "r"}, func(w *world) { w.finish("WEB-2", board.Cancelled, "") }, true},
		"wait":      {"wait", object{"tasks": "WEB-1"}, func(w *world) { w.finish("WEB-1", board.Completed, "Done") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			bot := w.withTasks(w.token("bot"))
			bot.call("create_task", object{"title": "A"})
			id := bot.handle(c.tool, c.arguments)
			c.end(w)
			ended := bot.get(id).has(object{"status": "completed", "result.isError": c.isError, "result.structuredContent.ended": true})
			// With nothing left to wait for, a client that declares the extension gets the plain reply too.
			ended.has(object{"result": bot.withoutTasks().call(c.tool, c.arguments).value}).has(object{"result": bot.call(c.tool, c.arguments).value})
		})
	}
}

func TestOnlyARequestThatWouldBeHeldAndDeclaresTheExtensionGetsAHandle(t *testing.T) {
	w := newWorld(t)
	bot := w.withTasks(w.token("bot"))
	bot.result("server/discover", nil).has(object{"capabilities.extensions": bot.capabilities["extensions"]})
	bot.call("create_task", object{"title": "A"}).has(object{"resultType": "complete"})
	bot.call("wait", object{"tasks": "WEB-1", "timeout_seconds": 0}).has(object{"structuredContent.ended": false})
	bot.call("wait", object{"tasks": "WEB-1", "timeout_seconds": -1}).has(object{"isError": true})
	bot.call("wait", object{"tasks": "WEB-9"}).has(object{"isError": true}).says("not_found")
	id := bot.handle("wait", object{"tasks": "WEB-1"})
	bot.withoutTasks().send("tasks/get", object{"taskId": id}).has(object{"error.code": -32021})

	_, old := w.exchange(bot.token, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":`+
		toJSON(bot.capabilities)+`,"clientInfo":{"name":"old","version":"1"}}}`)
	if wantIn(t, old, `"instructions":"Docket is`); strings.Contains(old, "modelcontextprotocol/tasks") || strings.Contains(old, "subscribe") {
		t.Errorf("an older client is offered what it cannot get: %s", old)
	}
}

func TestWithTheExtensionOffEveryWaitIsHeld(t *testing.T) {
	w := newWorld(t)
	w.noTasks = true
	w.serve()
	bot := w.withTasks(w.token("bot"))
	bot.result("server/discover", nil).has(object{"capabilities.extensions": nil, "capabilities.resources.subscribe": true})
	held := bot.open("tools/call", object{"name": "ask_human", "arguments": deploy})
	w.answer(board.NewAnswer{Question: w.oldest()})
	held.next().has(object{"result.resultType": "complete", "result.structuredContent.question.approved": true})
	bot.send("tasks/get", object{"taskId": "any"}).has(object{"error.code": -32601})
	bot.listen(object{"taskIds": []string{"any"}, "resourceSubscriptions": []string{"docket://projects/WEB"}}).next().
		has(object{"params.notifications": object{"resourceSubscriptions": []string{"docket://projects/WEB"}}})
}

func TestAnotherAssistantOrANarrowerScopeHasNoSuchHandle(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	bot := w.withTasks(w.token("bot"))
	id := bot.handle("create_task", object{"project": "WEB", "title": "A", "wait": true, "subtasks": []object{{"title": "B"}}})
	narrower := func(s board.Scope) modern {
		return w.withTasks(w.Assistant(w.ana, account.NewToken{Assistant: "bot", Scope: s}).Token)
	}
	for _, other := range []modern{
		w.withTasks(w.token("rival")), bot.at("/mcp/projects/OPS"), bot.at("/mcp/projects/WEB"), bot.at("/mcp/tasks/WEB-2"),
		narrower(board.Scope{Project: "OPS"}), narrower(board.Scope{Task: "WEB-1"}),
	} {
		other.lacks(id)
	}
	bot.get(id).has(object{"status": "working"})
	inner := narrower(board.Scope{Task: "WEB-2"}).handle("wait", nil)
	for _, wider := range []modern{bot, narrower(board.Scope{Project: "WEB"}), narrower(board.Scope{Task: "WEB-1"})} {
		wider.get(inner).has(object{"status": "working"})
	}
}

func TestOnlyAReplyThatCarriesAHandlesAnswerCollectsIt(t *testing.T) {
	w := newWorld(t)
	bot := w.withTasks(w.token("bot"))
	id := bot.handle("ask_human", deploy)
	w.answer(board.NewAnswer{Question: w.oldest()})
	bot.update(id, object{})
	bot.cancel(id)
	for range 10 { // feeds start in any order
		bot.listen(object{"taskIds": []string{id}, "resourceSubscriptions": make([]string, 501)}).next().says("too_large")
	}
	bot.call("get_board", nil).has(object{"structuredContent.questions.#": 1})
}

func TestAnEndedHandleNeverChanges(t *testing.T) {
	w := newWorld(t)
	bot := w.withTasks(w.token("bot"))
	read := bot.handle("create_task", object{"title": "A", "wait": true})
	unread := bot.handle("wait", object{"tasks": "WEB-1"})
	w.Clock.Advance(time.Hour)
	w.finish("WEB-1", board.Completed, "First")
	before := bot.get(read).has(object{"lastUpdatedAt": "2027-03-01T10:00:00.000Z"})

	w.Clock.Advance(28 * day)
	bot.cancel(read)
	must(w.Reopen(t.Context(), w.ana.Actor, "WEB-1", "Again"))
	w.finish("WEB-1", board.Failed, "Second")
	if after := bot.get(read); after.text != before.text {
		t.Errorf("it was %s\nand is %s", before.text, after.text)
	}
	bot.get(unread).has(object{"status": "completed", "lastUpdatedAt": before.at("lastUpdatedAt"), "result.structuredContent.tasks.0.result": "First"})
}

func TestCancellingAHandleDoesWhatItsCallSays(t *testing.T) {
	w := newWorld(t)
	bot, worker := w.withTasks(w.token("bot")), w.assistant("worker")

	asked := bot.handle("ask_human", deploy)
	question := w.oldest()
	waiting, watching := bot.handle("wait", object{"question": question}), bot.handle("wait", object{"question": question})
	bot.cancel(waiting)
	bot.get(waiting).has(object{"status": "cancelled", "result": nil})
	bot.get(watching).has(object{"status": "working"})
	bot.cancel(asked)
	bot.get(asked).has(object{"status": "cancelled"})
	bot.get(watching).has(object{"status": "completed", "result.structuredContent.question.state": "withdrawn"})

	unclaimed := bot.handle("create_task", object{"title": "Unclaimed", "wait": true})
	bot.cancel(unclaimed)
	bot.get(unclaimed).has(object{"status": "cancelled"})

	for _, outcome := range []string{"cancelled", "completed"} {
		id := bot.handle("create_task", object{"title": "Claimed", "wait": true})
		claim := worker.do("claim_task", nil).str("claim_id")
		worker.do("update_task", object{"claim_id": claim, "progress": 40, "status_message": "Copying"})
		bot.cancel(id)
		bot.get(id).has(object{"status": "working"}).says("is in In progress, held by worker, asked to cancel, 40%: Copying")
		worker.do("finish_task", object{"claim_id": claim, "outcome": outcome})
		bot.get(id).has(object{"status": outcome})
	}

	late := bot.handle("ask_human", deploy)
	w.answer(board.NewAnswer{Question: w.oldest()})
	bot.cancel(late)
	bot.get(late).has(object{"status": "completed", "result.structuredContent.question.approved": true})
}

func TestAHandlePastItsTimeIsGoneAndItsQuestionIsNot(t *testing.T) {
	w := newWorldWith(t, board.Options{HandleTTL: 4 * time.Hour})
	bot := w.withTasks(w.token("bot"))
	id := bot.handle("ask_human", deploy)
	w.Clock.Advance(3 * time.Hour)
	bot.get(id).has(object{"ttlMs": (4 * time.Hour).Milliseconds()})
	w.Clock.Advance(30 * time.Minute)
	bot.get(id).has(object{"ttlMs": (450 * time.Minute).Milliseconds()})
	w.Clock.Advance(4 * time.Hour)
	bot.lacks(id)
	bot.call("get_board", nil).has(object{"structuredContent.questions.0.state": "open"})
	w.answer(board.NewAnswer{Question: w.oldest()})
	bot.lacks(id)
}

func TestABatchOfThreeHundredIsHalfDoneHalfCancelledAndReadInAFewCalls(t *testing.T) {
	w := newWorld(t)
	planner := w.withTasks(w.token("planner"))
	var subtasks []object
	for i := range 300 {
		subtasks = append(subtasks, object{"title": fmt.Sprint("Page ", i)})
	}
	id := planner.handle("create_task", object{"title": "Translate", "subtasks": subtasks, "wait": true})

	// Each worker takes one more task after the 150th is done, so that the cancel meets claims.
	turns, cancelled := make(chan struct{}, 150), make(chan struct{})
	var holding, workers sync.WaitGroup
	for n := range 4 {
		worker := w.assistant(fmt.Sprint("worker-", n))
		holding.Add(1)
		workers.Go(func() {
			for {
				claimed := worker.try("claim_task", nil)
				claim := claimed.str("claim_id")
				select {
				case turns <- struct{}{}:
					worker.try("finish_task", object{"claim_id": claim, "outcome": "completed", "result": "Translated " + claimed.str("task.title")})
				default:
					holding.Done()
					<-cancelled
					worker.try("update_task", object{"claim_id": claim, "progress": 50}).has(object{"task.cancel_requested": true})
					worker.try("finish_task", object{"claim_id": claim, "outcome": "cancelled"})
					return
				}
			}
		})
	}
	holding.Wait()
	planner.get(id).says("150 of 300 subtasks ended")
	planner.cancel(id)
	close(cancelled)
	workers.Wait()
	planner.get(id).has(object{"status": "cancelled"})
	planner.call("get_task", object{"task": "WEB-1"}).has(object{"structuredContent.task.subtask_counts": object{"completed": 150, "cancelled": 150}})

	results, calls := map[string]bool{}, 0
	for cursor := ""; calls == 0 || cursor != ""; calls++ {
		page := planner.call("list_tasks", object{"parent": "WEB-1", "status": "completed", "include_results": true, "limit": 100, "cursor": cursor})
		for _, row := range page.at("structuredContent.tasks").([]any) {
			if row := row.(object); row["result"] == "Translated "+row["title"].(string) {
				results[row["key"].(string)] = true
			}
		}
		cursor = page.str("structuredContent.next_cursor")
	}
	if len(results) != 150 || calls != 2 {
		t.Errorf("read %d results in %d calls", len(results), calls)
	}
}
