package mcpbridge_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
)

// relaying is a handle on a group, made by an assistant that may relay answers, and a worker that asks on its subtask.
func relaying(t *testing.T) (w *world, requester modern, handle string, ask func(object) string) {
	w = newWorld(t)
	requester = w.withTasks(w.Assistant(w.ana, account.NewToken{Assistant: "requester", MayAnswer: true}).Token).withForms()
	handle = requester.handle("create_task", object{"title": "Launch", "subtasks": []object{{"title": "Mail"}}, "wait": true})
	worker := w.assistant("worker")
	return w, requester, handle, func(question object) string {
		question["task"], question["prompt"] = "WEB-2", "Well?"
		return worker.do("ask_human", question).str("question.id")
	}
}

func (w *world) question(id string) board.Question {
	return must(w.Question(w.t.Context(), w.ana.Actor, id))
}

func accept(content object) object { return object{"action": "accept", "content": content} }

func TestAFormIsRelayedWithItsTypesAndAnInvalidAnswerLeavesItOpen(t *testing.T) {
	w, requester, handle, ask := relaying(t)
	choice := ask(object{"kind": "choice", "options": []string{"Red", "Blue"}})
	form := ask(object{"kind": "form", "fields": []object{
		{"name": "size", "label": "Size", "type": "integer", "required": true}, {"name": "link", "type": "url"},
		{"name": "lists", "type": "multi_choice", "options": []string{"A", "B"}}, {"name": "dry", "type": "boolean", "default": false},
	}})
	requester.send("tasks/get", object{"taskId": handle}).has(object{
		"result.status": "input_required", "result.inputRequests." + form + ".method": "elicitation/create",
		"result.inputRequests." + choice + ".params.requestedSchema.properties.value.enum": []string{"Red", "Blue"},
	}).says(`Asked by worker on WEB-2: `+site+`/q/`+form, `"properties":{"size":{"type":"integer","title":"Size"},"link":{"type":"string","format":"uri"},`+
		`"lists":{"type":"array","items":{"type":"string","enum":["A","B"]}},"dry":{"type":"boolean","default":false}},"required":["size"]`)

	before := w.stored()
	for why, response := range map[string]any{
		"size: give a whole number": accept(object{"size": 1.5}), "size: this is required": object{"action": "accept"},
		"has no field": accept(object{"size": 1, "colour": "red"}), "accept, decline or cancel": object{"action": "approve"}, "an object": "yes",
	} {
		requester.update(handle, object{choice: accept(object{"value": "Red"}), form: response}).
			has(object{"error.code": -32602}).says("Question "+form+" is still open", why)
	}
	requester.update(handle, object{choice: accept(object{"value": "Green"})}).has(object{"error.code": -32602}).says("Choose one of")
	requester.update(handle, object{form: object{"action": "cancel"}, "unknown": 7}).has(object{"error": nil})
	if w.stored() != before {
		t.Error("a refused or dismissed answer changed something")
	}

	requester.update(handle, object{form: accept(object{"size": 3, "lists": []string{"B"}})}).has(object{"error": nil})
	if a := w.question(form).Answer; toJSON(a.Values) != `{"dry":false,"lists":["B"],"size":3}` || a.By.Name != "Ana" || a.RelayedBy.Name != "requester" {
		t.Errorf("the answer is %+v", a)
	}
	requester.get(handle).has(object{"status": "input_required", "inputRequests." + form: nil})
	requester.update(handle, object{form: accept(object{"size": 4}), choice: object{"action": "decline"}}).has(object{"error": nil})
	if state := w.question(choice).State; state != board.Declined {
		t.Errorf("the choice is %s", state)
	}
	requester.get(handle).has(object{"status": "working", "inputRequests": nil})
}

func TestUpdateCannotDecideAnApprovalOrAReview(t *testing.T) {
	w, requester, handle, ask := relaying(t)
	approval := ask(object{"kind": "approval"})
	requester.call("update_task", object{"task": "WEB-1", "add_subtasks": []object{{"title": "Copy", "needs_review": true}}})
	review := requester.call("finish_task", object{"task": "WEB-3", "outcome": "completed"}).str("structuredContent.question.id")
	own := requester.handle("ask_human", deploy)
	ask(object{"kind": "text"}) // so that there is something to relay

	requester.get(handle).has(object{"status": "input_required", "inputRequests." + approval: nil, "inputRequests." + review: nil})
	before := w.stored()
	for _, item := range must(w.Inbox(t.Context(), w.ana.Actor, board.ForMe, board.Paging{})).Items[:3] {
		for _, response := range []object{accept(object{"approved": true}), accept(object{"value": "yes"}), {"action": "accept"}, {"action": "decline"}} {
			requester.update(handle, object{item.ID: response})
			requester.update(own, object{item.ID: response})
		}
	}
	if w.stored() != before || w.question(approval).State != board.Unanswered {
		t.Error("tasks/update changed something")
	}
}

func TestAHandleAsksForInputOnlyWhereItCanBeGiven(t *testing.T) {
	w, requester, handle, ask := relaying(t)
	w.Person("Ben", board.Member)
	ask(object{"kind": "text", "to": "Ben"})
	requester.get(handle).has(object{"status": "working"}).says("WEB-2 is waiting for Ben to answer")

	text := ask(object{"kind": "text"})
	requester.get(handle).has(object{"status": "input_required"})
	w.withTasks(requester.token).get(handle).has(object{"status": "working", "inputRequests": nil})
	requester.get(requester.handle("wait", object{"tasks": "WEB-1"})).has(object{"status": "working"})
	plain := w.withTasks(w.token("requester")).withForms()
	plain.get(handle).has(object{"status": "working"})
	plain.update(handle, object{text: accept(object{"value": "No right to"})})

	w.answer(board.NewAnswer{Question: text, Value: "From the browser"})
	requester.get(handle).has(object{"status": "working"})
}

func TestLargeQuestionsAreOfferedAFewAtATime(t *testing.T) {
	_, requester, handle, ask := relaying(t)
	for i := range 10 {
		ask(object{"kind": "choice", "options": []string{strings.Repeat("a", 1000), strings.Repeat("b", 1000)}, "details": strings.Repeat("c", 1900+i)})
	}
	if r := requester.get(handle).has(object{"status": "input_required"}); len(r.text) > 24_000 || len(r.text) < 12_000 {
		t.Errorf("the reply has %d bytes", len(r.text))
	}
}
