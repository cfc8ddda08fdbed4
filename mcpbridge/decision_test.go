package mcpbridge_test

import (
	"testing"

	"docket/board"
)

func TestAnAssistantIsToldToAskAgainForAnApprovalThatWasBlanked(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("claude")
	id := c.do("ask_human", object{"kind": "approval", "prompt": "Deploy?", "exact_action": "deploy", "editable": true}).str("question.id")
	w.answer(board.NewAnswer{Question: id, ExactAction: new("deploy --canary")})
	must(0, w.BlankDecision(t.Context(), w.ana.Actor, id))
	c.do("wait", object{"question": id}).has(object{"question.approved": false, "question.blanked": true, "question.answer.exact_action": nil}).
		says("Not approved", "Ask again")
}
