package api_test

import (
	"net/http"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func TestAQuestionIsAcceptedAndItsLocationGivesTheAnswer(t *testing.T) {
	w := newWorld(t)
	asked := w.bot.post("/questions", `{"kind": "approval", "prompt": "Go?", "exact_action": "deploy --all", "editable": true, "to": ["owner"]}`).
		is(http.StatusAccepted).hasHeader("Retry-After", "1").has("ended", "false").has("question.approved", "")
	id := asked.at("question.id")
	w.bot.get(asked.location()).hasHeader("Retry-After", "1").has("question.state", "open").has("question.url", site+"/q/"+id)

	wait := w.held(func() reply { return w.bot.get(asked.location() + "?wait=240") })
	w.answer(board.NewAnswer{Question: id, ExactAction: new("deploy --canary")})
	wait().hasHeader("Retry-After", "").has("ended", "true").has("question.approved", "true").
		has("question.answer.by", "Ana").has("question.answer.exact_action", "deploy --canary").has("question.answer.edited", "true")
}

func TestAnApprovalThatEndsAnyOtherWayIsNotApproved(t *testing.T) {
	w := newWorld(t)
	for state, end := range map[string]func(id string){
		"declined": func(id string) { w.answer(board.NewAnswer{Question: id, Decline: true, Note: "No"}) },
		"expired":  func(string) { w.Clock.Advance(time.Minute) },
		"withdrawn": func(id string) {
			w.bot.post("/questions/"+id+"/withdraw", `{"reason": "Moot"}`).has("question.reason", "Moot")
		},
	} {
		id := w.bot.ask(`{"kind": "approval", "prompt": "Go?", "expires_in_seconds": 60}`)
		end(id)
		w.bot.get("/questions/"+id+"?wait=240").has("ended", "true").has("question.state", state).has("question.approved", "false")
	}
}

func TestOnlyAReplyThatCarriesAnAnswerCollectsIt(t *testing.T) {
	w := newWorld(t)
	task := w.bot.create(`{"title": "Ship"}`)
	for _, collector := range []string{"question", "task"} {
		id := w.bot.ask(fill(`{"task": %q, "kind": "text", "prompt": "When?"}`, task))
		path := map[string]string{"question": "/questions/" + id, "task": "/tasks/" + task}[collector]
		w.answer(board.NewAnswer{Question: id, Value: "Now"})
		w.bot.do(http.MethodHead, path, "").is(http.StatusOK)
		w.bot.get("/tasks/" + task + "/attachments").is(http.StatusOK)
		w.bot.get("/board").has("questions.0.id", id)
		w.bot.get(path).is(http.StatusOK)
		w.bot.get("/board").has("questions", "")
	}
}

func TestARelayedAnswerNeedsTheGrantAndKeepsItsTypes(t *testing.T) {
	w := newWorld(t)
	relay := w.client(w.ana, account.NewToken{Assistant: "relay", MayAnswer: true})
	answer := "/questions/" + w.bot.ask(`{"kind": "form", "prompt": "How?", "fields": [
		{"name": "n", "type": "integer", "required": true}, {"name": "dry", "type": "boolean", "default": false},
		{"name": "to", "type": "multi_choice", "options": ["eu", "us"]}]}`) + "/answer"
	values := `{"values": [{"name": "n", "value": 0}, {"name": "to", "value": ["eu"]}]}`
	w.bot.post(answer, values).refused(http.StatusForbidden, board.Forbidden, "may-answer")
	if r := relay.post(answer, `{"values": [{"name": "n", "value": "many"}]}`).refused(http.StatusBadRequest, board.Invalid); r.at("fields.n") == "" {
		t.Errorf("%s does not name the field", r.body)
	}
	relay.post(answer, values).has("question.answer.values", `{"dry":false,"n":0,"to":["eu"]}`).has("question.answer.relayed_by", "relay")
	relay.post(answer, values).refused(http.StatusConflict, board.Conflict, "already")
}
