package mcpbridge_test

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"time"

	"docket/board"
)

// held starts a call and returns once its stream is open. rest reads the remainder.
func (w *world) held(token, body string) (firstEvent string, rest func() string) {
	response := w.post(token, "/mcp", strings.NewReader(body)) //nolint:bodyclose // rest closes it
	lines := bufio.NewReader(response.Body)
	for !strings.HasSuffix(firstEvent, "\n\n") {
		firstEvent += must(lines.ReadString('\n'))
	}
	return firstEvent, func() string {
		defer response.Body.Close()
		return string(must(io.ReadAll(lines)))
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	reply{t: t, text: text}.says(parts...)
}

func TestAHeldCallOpensItsStreamAtOnceAndReturnsWithTheAnswer(t *testing.T) {
	w := newWorld(t)
	token := w.token("claude")
	first, rest := w.held(token, toolCall("ask_human", `{"kind":"text","prompt":"Name?","wait":true,"timeout_seconds":240}`))
	if first != ":\n\n" {
		t.Errorf("the stream began with %q", first)
	}
	id := must(w.Inbox(t.Context(), w.ana.Actor, board.ForMe, board.Paging{})).Items[0].ID

	first, restOfSecond := w.held(token, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"wait",`+
		`"arguments":{"question":"`+id+`"},"_meta":{"progressToken":"p"}}}`)
	wantIn(t, first, `"notifications/progress"`, `"progressToken":"p"`)

	w.answer(board.NewAnswer{Question: id, Value: "Atlas"})
	wantIn(t, rest(), `"ended":true`, `"value":"Atlas"`, `"status":"completed"`)
	wantIn(t, restOfSecond(), `"ended":true`, `"value":"Atlas"`)
}

func TestCancellingATaskEndsTheWaitsOnBothItsQuestions(t *testing.T) {
	w := newWorld(t)
	token := w.token("claude")
	c := w.connect(token, "/mcp", newProtocol)
	c.do("create_task", object{"title": "Job"})
	var waits []func() string
	for _, prompt := range []string{"One?", "Two?"} {
		_, rest := w.held(token, toolCall("ask_human", `{"task":"WEB-1","kind":"approval","wait":true,"prompt":"`+prompt+`"}`))
		waits = append(waits, rest)
	}
	c.do("cancel_task", object{"task": "WEB-1"})
	for _, rest := range waits {
		wantIn(t, rest(), `"ended":true`, `"state":"withdrawn"`, `"approved":false`)
	}
	c.do("get_board", nil).has(object{"waiting_on_owner": nil})
}

func TestWaitingForANewTaskGivesItsOutcome(t *testing.T) {
	w := newWorld(t)
	worker, token := w.assistant("worker"), w.token("planner")
	for outcome, isError := range map[string]bool{"completed": false, "failed": true} {
		_, rest := w.held(token, toolCall("create_task", `{"title":"Job","wait":true}`))
		worker.do("finish_task", object{"claim_id": worker.do("claim_task", nil).str("claim_id"), "outcome": outcome, "result": "42"})
		text := rest()
		wantIn(t, text, `"ended":true`, `"result":"42"`, `"status":"`+outcome+`"`)
		if strings.Contains(text, `"isError":true`) != isError {
			t.Errorf("%s: isError should be %v in %s", outcome, isError, text)
		}
	}
}

func TestAWaitForAnyEndsWithTheFirstTask(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("claude")
	c.do("create_task", object{"title": "A"})
	c.do("create_task", object{"title": "B", "wait": true, "timeout_seconds": 0}).has(object{"ended": false, "task.key": "WEB-2"})
	c.do("finish_task", object{"task": "WEB-2", "outcome": "completed", "result": "b"})
	both := []string{"WEB-1", "WEB-2"}
	c.do("wait", object{"tasks": both, "until": "ANY"}).has(object{"ended": true, "tasks.1.result": "b"})
	c.do("wait", object{"tasks": both, "timeout_seconds": 0}).has(object{"ended": false, "tasks.#": 2})
}

func TestAHeldClaimTakesTheNextReadyTask(t *testing.T) {
	w := newWorld(t)
	_, rest := w.held(w.token("worker"), toolCall("claim_task", `{"timeout_seconds":240}`))
	w.assistant("planner").do("create_task", object{"title": "Job"})
	wantIn(t, rest(), `"claimed_by":"worker"`)
}

func TestRevokingOrStoppingEndsAWait(t *testing.T) {
	w := newWorld(t)
	w.assistant("planner").do("create_task", object{"title": "Job"})
	wait := toolCall("wait", `{"tasks":["WEB-1"],"timeout_seconds":240}`)
	_, revoked := w.held(w.token("one"), wait)
	_, drained := w.held(w.token("two"), wait)
	must(0, w.Accounts.Revoke(t.Context(), w.ana.Actor, "one"))
	wantIn(t, revoked(), "forbidden: ")
	w.Drain()
	wantIn(t, drained(), `"ended":false`)
}

// A claim that outlived its caller would take a task that nobody works on.
func TestAnOlderClientThatHangsUpClaimsNothing(t *testing.T) {
	w := newWorld(t)
	response := w.post(w.token("gone"), "/mcp", strings.NewReader(toolCall("claim_task", `{"timeout_seconds":240}`)))
	response.Body.Close()
	giveUp := time.AfterFunc(time.Minute, w.Drain)
	w.server.Close() // returns only when the held call has
	if !giveUp.Stop() {
		t.Error("the call outlived its client")
	}
	must(w.CreateTask(t.Context(), w.ana.Actor, board.NewTask{Title: "Job", Column: "Ready"}))
	if task := must(w.Task(t.Context(), w.ana.Actor, "WEB-1")); task.Claim != nil {
		t.Errorf("claimed by %s", task.Claim.Holder.Name)
	}
}

func TestOnlyAReplyThatCarriesAnAnswerCollectsIt(t *testing.T) {
	w := newWorld(t)
	bot := w.assistant("bot")
	id := bot.do("ask_human", object{"kind": "approval", "prompt": "May I?"}).str("question.id")
	w.answer(board.NewAnswer{Question: id, Decline: true, Note: "Not on a Friday"})
	for _, part := range []string{"description", "result", "comments", "subtasks", "checklist", "blockers", "questions"} {
		carried := strings.Contains(bot.do("get_task", object{"task": "WEB-1", "part": part}).text, "Not on a Friday")
		if listed := bot.do("get_board", nil).count("questions") == 1; listed == carried {
			t.Errorf("after part %s: carried %t, still listed %t", part, carried, listed)
		}
	}
}

func TestASubAgentsWaitEndsWhenItsTaskIsToBeCancelled(t *testing.T) {
	w := newWorld(t)
	bot := w.assistant("bot")
	bot.do("create_task", object{"title": "Work"})
	sub := w.connect(bot.do("claim_task", object{"with_token": true}).str("token"), "/mcp", newProtocol)
	bot.do("cancel_task", object{"task": "WEB-1"})
	sub.do("wait", nil).has(object{"ended": false, "cancel_requested": true})
}

func TestAQuickCallInABatchIsNotHeldBackByAWait(t *testing.T) {
	w := newWorld(t)
	token := w.token("claude")
	id := w.connect(token, "/mcp", newProtocol).do("ask_human", object{"kind": "text", "prompt": "Name?"}).str("question.id")
	wait := toolCall("wait", `{"question":"`+id+`","timeout_seconds":30}`)
	response := w.post(token, "/mcp", strings.NewReader(`[`+wait+`,{"jsonrpc":"2.0","id":2,"method":"ping"}]`), "Mcp-Protocol-Version", "2025-03-26")
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	for line := ""; !strings.Contains(line, `"id":2`); {
		line = must(lines.ReadString('\n'))
	}
	w.answer(board.NewAnswer{Question: id, Value: "Atlas"})
	wantIn(t, string(must(io.ReadAll(lines))), `"value":"Atlas"`)
}
