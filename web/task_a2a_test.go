package web_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/delegation"
)

func TestATaskSentOverA2ASaysWhatItsSenderGets(t *testing.T) {
	m := newTeam(t)
	m.tab.get("/t/" + m.add(board.NewTask{Title: "Plan"})).lacks("A2A")
	sender := m.Assistant(m.Person("Olga", board.Member), account.NewToken{Assistant: "partner", SubmitOnly: true})
	message := delegation.Message{ID: "m", Parts: []delegation.Part{{Kind: delegation.TextPart, Text: "Translate"}}}
	sent := must(m.Delegate(t.Context(), sender.Actor, delegation.Send{Project: "WEB", Message: message}, delegation.Parts{}))
	m.tab.get("/t/"+sent.Key).shows("Over A2A", "not your comments")
	must(m.CancelDelegation(t.Context(), sender.Actor, sent.ID))
	m.tab.get("/t/" + sent.Key).shows("later work is not sent")
	m.tab.get("/t/" + sent.Key + "/reopen").shows("its sender is not sent the new result")
}
