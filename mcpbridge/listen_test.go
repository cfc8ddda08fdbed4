package mcpbridge_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"docket/board"
)

const subscription = "io.modelcontextprotocol/subscriptionId"

func TestAListenGivesEachHandlesStateAndThenItsChanges(t *testing.T) {
	w, requester, handle, ask := relaying(t)
	foreign := w.withTasks(w.token("rival")).handle("wait", object{"tasks": "WEB-1"})
	stream := requester.listen(object{"taskIds": []string{handle, foreign, handle}})
	stream.next().has(object{
		"method": "notifications/subscriptions/acknowledged", "params": object{"_meta": object{subscription: 7}, "notifications": object{"taskIds": []string{handle}}},
	})
	stream.next().has(object{"method": "notifications/tasks", "params.taskId": handle, "params.status": "working", "params._meta": object{subscription: 7}})

	question := ask(object{"kind": "text"})
	stream.next().has(object{"params.status": "input_required", "params.inputRequests." + question + ".method": "elicitation/create"})
	w.answer(board.NewAnswer{Question: question, Value: "Yes"})
	stream.next().has(object{"params.status": "working"})
	w.finish("WEB-2", board.Completed, "Sent")
	stream.next().has(object{"params.status": "completed", "params.result": requester.get(handle).at("result")})

	w.Drain()
	stream.next().has(object{"id": 7, "result.resultType": "complete"})
}

func TestAListenEndsWhenItsTokenOrItsTaskIsGone(t *testing.T) {
	w := newWorld(t)
	for says, remove := range map[string]func(key string) error{
		"not_found": func(key string) error { return w.DeleteTask(t.Context(), w.ana.Actor, key) },
		"forbidden": func(string) error { return w.Accounts.Revoke(t.Context(), w.ana.Actor, "bot") },
	} {
		bot := w.withTasks(w.token("bot"))
		key := bot.call("create_task", object{"title": "A"}).str("structuredContent.task.key")
		stream := bot.listen(object{"taskIds": []string{bot.handle("wait", object{"tasks": key})}})
		stream.until("params.status", "working")
		must(0, remove(key))
		stream.until("id", 7).has(object{"error.code": -31000}).says(says)
	}
	w.withTasks(w.token("bot")).listen(object{"taskIds": make([]string, 501)}).next().says("too_large", "500")
}

// blockedWriting reports whether a listen is stuck in a write to its client.
func blockedWriting() bool {
	stacks := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "waitWrite") && strings.Contains(stack, "listen.(*Outlet).Send") {
			return true
		}
	}
	return false
}

func TestAListenerThatStopsReadingHoldsUpNobodyAndThenCatchesUp(t *testing.T) {
	w := newWorld(t)
	bot := w.withTasks(w.token("bot"))
	bot.call("create_task", object{"title": "A"})
	var ids []string
	for range 200 {
		ids = append(ids, bot.handle("wait", object{"tasks": "WEB-1"}))
	}
	stream := bot.listen(object{"taskIds": ids})
	for n := 0; !blockedWriting(); n++ {
		if n == 20_000 {
			t.Fatal("the listen never blocked")
		}
		bot.call("update_task", object{"task": "WEB-1", "status_message": fmt.Sprint(n, strings.Repeat("<", 900))})
	}
	other := bot.listen(object{"taskIds": ids[:1]})
	w.finish("WEB-1", board.Completed, "")
	other.until("params.status", "completed")
	for range ids {
		stream.until("params.status", "completed")
	}
}

func TestClientsThatVanishLeaveNoGoroutine(t *testing.T) {
	w := newWorld(t)
	bot := w.withTasks(w.token("bot"))
	handle := bot.handle("create_task", object{"title": "A", "wait": true})
	w.server.Client().CloseIdleConnections()
	before := goleak.IgnoreCurrent()
	// After a slow write pgx leaves a reader on the connection, which is the pool's and no client's.
	pooled := goleak.IgnoreAnyFunction("github.com/jackc/pgx/v5/pgconn/internal/bgreader.(*BGReader).bgRead")

	wait := object{"tasks": "WEB-1", "timeout_seconds": 240}
	var open []io.Closer
	for range 5 {
		open = append(open,
			bot.listen(object{"taskIds": []string{handle}, "resourceSubscriptions": []string{"docket://tasks/WEB-1"}}).Body,
			bot.withoutTasks().open("tools/call", object{"name": "wait", "arguments": wait}).Body,
			w.post(bot.token, "/mcp", strings.NewReader(toolCall("wait", toJSON(wait)))).Body) //nolint:bodyclose // below
	}
	if goleak.Find(before, pooled) == nil {
		t.Fatal("no call is being held")
	}
	for _, body := range open {
		must(0, body.Close())
	}
	goleak.VerifyNone(t, before, pooled)
}
