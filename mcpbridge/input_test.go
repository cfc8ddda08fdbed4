package mcpbridge_test

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/board"
)

func TestArgumentsAreReadAsLooselyAsModelsSendThem(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("claude")
	c.do("create_task", object{
		"title": 2027, "description": "Keep", "assignee": "me", "labels": `["a","b"]`, "priority": " URGENT", "needs_review": "True",
		"checklist": "[WIP] one", "subtasks": `[{"title":"Sub","labels":"x"}]`, "due": nil, "wait_for_previous": true,
	}).has(object{
		"task.title": "2027", "task.labels": []string{"a", "b"}, "task.priority": "urgent", "task.needs_review": true,
		"task.checklist.0.text": "[WIP] one", "task.subtasks.0.title": "Sub",
	})
	c.do("list_tasks", object{"limit": "1", "status": "Working", "label": ""}).has(object{"tasks.#": 1})
	c.do("list_tasks", `{"limit":1.0}`).has(object{"tasks.#": 1})
	c.do("update_task", json.RawMessage(`{"task":"WEB-1","title":"New","description":"","assignee":null}`)).
		has(object{"task.title": "New", "task.description": "Keep", "task.assignee": "claude"})
	c.do("finish_task", json.RawMessage(`{"task":"WEB-2","outcome":"completed","result":{"b":12345678901234567890,"a":null}}`)).
		has(object{"task.result": `{"b":12345678901234567890,"a":null}`})
}

func TestCommasSeparateLabels(t *testing.T) {
	c := newWorld(t).assistant("claude")
	c.do("create_task", object{"title": "Job", "labels": "infra,login"}).has(object{"task.labels": []string{"infra", "login"}})
	c.do("update_task", object{"task": "WEB-1", "add_labels": []string{"a, b"}, "remove_labels": "login,infra"}).has(object{"task.labels": []string{"a", "b"}})
}

func TestBadArgumentsGetAClearErrorAndChangeNothing(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("claude")
	c.do("create_task", object{"title": "Job"})
	before, long := w.stored(), func(n int) string { return strings.Repeat("x", n+1) }
	for _, bad := range []struct {
		code      board.Code
		tool      string
		arguments any
		says      string
	}{
		{board.Invalid, "create_task", nil, "title is required"},
		{board.Invalid, "create_task", []int{1}, "must be an object"},
		{board.Invalid, "create_task", object{"title": "  "}, "title"},
		{board.Invalid, "create_task", object{"title": object{"a": 1}}, "title must be text"},
		{board.Invalid, "create_task", object{"title": "A", "tags": "x"}, "labels, assignee"},
		{board.Invalid, "create_task", object{"title": "A", long(100_000): 1}, "no argument"},
		{board.Invalid, "create_task", object{"title": "A", "priority": "asap"}, "urgent, high, normal, low"},
		{board.Invalid, "create_task", object{"title": "A", "needs_review": "perhaps"}, "true or false"},
		{board.Invalid, "create_task", object{"title": "A", "due": "soon"}, "2026-12-31"},
		{board.Invalid, "create_task", object{"title": "A", "description": "a\x00b"}, "NUL"},
		{board.Invalid, "create_task", object{"title": "A", "wait": true, "timeout_seconds": -1}, "0 or more"},
		{board.Invalid, "create_task", object{"title": "A", "subtasks": []any{object{"title": "B"}, "C"}}, "subtasks[1] must be an object"},
		{board.Invalid, "create_task", object{"title": "A", "subtasks": object{"title": "B", "colour": "x"}}, "subtasks[0].colour"},
		{board.NotFound, "create_task", object{"title": "A", "subtasks": []object{{"title": "B"}, {"title": "C", "blocked_by": "WEB-77"}}}, "WEB-77"},
		{board.Invalid, "list_tasks", object{"limit": 2.5}, "whole number"},
		{board.Invalid, "list_tasks", object{"limit": "NaN"}, "whole number"},
		{board.Invalid, "list_tasks", object{"cursor": "1 OR 1"}, "cursor"},
		{board.Invalid, "get_task", nil, "which task"},
		{board.Invalid, "get_task", object{"task": "WEB-1", "cursor": "t~~nothing~0~0~"}, "cursor"},
		{board.Invalid, "get_task", object{"task": "WEB-1", "part": "checklist", "cursor": "-1"}, "cursor"},
		{board.Conflict, "get_task", object{"task": "WEB-1", "cursor": "t~~title~99~0~"}, "from the start"},
		{board.Invalid, "update_task", object{"task": "WEB-1", "progress": 101}, "100"},
		{board.Invalid, "wait", nil, "question or tasks"},
		{board.Invalid, "ask_human", object{"kind": "review", "prompt": "Good?"}, "approval, choice"},
		{board.Invalid, "ask_human", object{"kind": "choice", "prompt": "Which?"}, "options"},
		{board.Invalid, "answer_question", object{"question": "x", "values": []object{{"name": "a"}, {"name": "a"}}}, "twice"},
		{board.NotFound, "get_task", object{"task": "WEB-99999999999999999999"}, "no task"},
		{board.NotFound, "get_board", object{"project": "'; DROP TABLE tasks; --"}, "project"},
		{board.NotFound, "wait", object{"question": long(1 << 20)}, "question"},
		{board.ClaimLost, "finish_task", object{"claim_id": "nope", "outcome": "failed"}, "claim"},
		{board.TooLarge, "create_task", object{"title": long(1000)}, "1000"},
		{board.TooLarge, "create_task", object{"title": "A", "subtasks": slices.Repeat([]object{{"title": "B"}}, 501)}, "500"},
		{board.TooLarge, "create_task", object{"title": "A", "labels": make([]int, 100_000)}, "limit"},
		{board.TooLarge, "add_comment", object{"task": "WEB-1", "body": long(256 << 10)}, "256 KiB"},
		{board.TooLarge, "finish_task", object{"task": "WEB-1", "outcome": "completed", "result": long(1 << 20)}, "1024 KiB"},
		{board.TooLarge, "claim_task", object{"lease_seconds": "1e300"}, "24 hours"},
		{board.TooLarge, "wait", object{"tasks": slices.Repeat([]string{"WEB-1"}, 101)}, "100"},
	} {
		c.refused(bad.code, bad.tool, bad.arguments, bad.says)
	}
	if w.stored() != before {
		t.Error("a refused call changed something")
	}
}

func TestBrokenRequestsAreRefusedAndTheServerGoesOn(t *testing.T) {
	w := newWorld(t)
	token, before := w.token("claude"), w.stored()
	for name, body := range map[string]string{
		"empty": "", "cut short": `{"jsonrpc":"2.0","id":1,"meth`, "not JSON": "<html>", "null": "null", "empty batch": "[]",
		"no params":       `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`,
		"null params":     `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":null}`,
		"unknown method":  `{"jsonrpc":"2.0","id":1,"method":"tasks/list"}`,
		"unknown tool":    toolCall("delete_everything", "{}"),
		"not UTF-8":       toolCall("create_task", "{\"title\":\"caf\xe9\"}"),
		"deeply nested":   toolCall("create_task", `{"title":"A","labels":`+strings.Repeat("[", 1<<20)+strings.Repeat("]", 1<<20)+`}`),
		"nested unclosed": strings.Repeat(`{"a":`, 800_000),
	} {
		status, text := w.exchange(token, "/mcp", body)
		if status != http.StatusBadRequest && !strings.Contains(text, `"error":`) && !strings.Contains(text, `"isError":true`) {
			t.Errorf("%s: HTTP %d, %.200s", name, status, text)
		}
	}
	huge := toolCall("create_task", `{"title":"`+strings.Repeat("x", 4<<20)+`"}`)
	for name, body := range map[string]io.Reader{"with a length": strings.NewReader(huge), "chunked": io.MultiReader(strings.NewReader(huge))} {
		response := w.post(token, "/mcp", body)
		text := string(must(io.ReadAll(response.Body)))
		response.Body.Close()
		if response.StatusCode != http.StatusRequestEntityTooLarge || !strings.HasPrefix(text, "too_large: The limit for a request is 4 MiB") {
			t.Errorf("a huge request %s: HTTP %d, %s", name, response.StatusCode, text)
		}
	}
	if w.stored() != before {
		t.Error("a broken request changed something")
	}
	w.connect(token, "/mcp", newProtocol).do("get_board", nil)
}

func TestMarkupInEveryTextComesBackAsItWasSent(t *testing.T) {
	const text = `<script>alert("x")</script> '); -- $(id) %s {{.}} \u202e 한글`
	w := newWorld(t)
	c := w.assistant("claude")
	c.do("create_task", object{"title": text, "description": text, "labels": text, "checklist": text})
	claim := c.do("claim_task", object{"instance": text}).str("claim_id")
	c.do("update_task", object{"claim_id": claim, "status_message": text}).has(object{"task.status_message": text, "task.instance": text})
	c.do("add_comment", object{"claim_id": claim, "body": text}).has(object{"comment.body": text})
	c.do("ask_human", object{"claim_id": claim, "kind": "approval", "prompt": text, "details": text, "exact_action": text})
	c.do("ask_human", object{"claim_id": claim, "kind": "form", "prompt": "?", "fields": object{"name": text, "label": text, "options": text}})
	c.do("finish_task", object{"claim_id": claim, "outcome": "failed", "summary": text, "result": text})
	task := c.do("get_task", object{"task": "WEB-1"})
	for _, path := range []string{
		"title", "description", "labels.0", "checklist.0.text", "comments.0.body", "summary", "result", "questions.0.prompt",
		"questions.0.details", "questions.0.exact_action", "questions.1.fields.0.name", "questions.1.fields.0.label", "questions.1.fields.0.options.0",
	} {
		task.has(object{"task." + path: text})
	}
	c.do("list_tasks", object{"query": text, "label": text}).has(object{"tasks.#": 1})
}
