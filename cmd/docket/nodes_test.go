package main

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"docket/board/boardtest"
	"docket/cmd/docket/internal/client"
)

func TestAnAnswerOnOneNodeWakesAWaitAListenAndABrowserOnAnotherEvenIfTheAskersNodeIsKilled(t *testing.T) {
	h := newHome(t).on(boardtest.Postgres(t)).withTeam()
	a, b, c, token := h.serve(), h.serve(), h.serve(), h.token("claude")
	page, ana := watchBoard(t, c), signInAna(t, a)
	ana.site = b.url
	onA, onB := connect(t, a.url+"/mcp", token), connect(t, b.url+"/mcp", token)

	for _, killed := range []bool{false, true} {
		key := onA.call("create_task", object{"title": "Name the release"}).Task.Key
		claim := onA.call("claim_task", object{"task": key}).ClaimID
		question := onA.call("ask_human", object{"claim_id": claim, "kind": "text", "prompt": "Which name?"}).Question.ID
		wait := fmt.Sprintf(`{"name":"wait","arguments":{"question":%q,"timeout_seconds":60}}`, question)
		asker := overHTTP(t, a, token)
		asker.send(takesHandles, client.CallTool, wait)
		handle := asker.result().Text("taskId")

		page.sees(cardIn("Needs input", key))
		held, listen, began := overHTTP(t, c, token), overHTTP(t, c, token), time.Now()
		held.send(isHeld, client.CallTool, wait)
		held.next(client.Progress)
		listen.send(takesHandles, client.Listen, `{"notifications":{"taskIds":["`+handle+`"]}}`)
		listen.next(client.Acknowledged)
		listen.next(client.HandleChanged)

		if killed {
			a.kill()
		}
		ana.answer("Which name?", url.Values{"value": {"Juniper"}})
		woken := held.result()
		if time.Since(began) >= time.Minute {
			t.Fatalf("killed=%t: the held wait on C found the answer only when its time was up", killed)
		}
		for what, result := range map[string]client.Object{
			"the held wait on C": woken,
			"the listen on C":    listen.next(client.HandleChanged).Params.At("result"),
			"the handle on B":    overHTTP(t, b, token).poll(handle).Result.At("result"),
		} {
			if answerIn(result) != "Juniper" {
				t.Errorf("killed=%t: %s gave %s", killed, what, client.JSON(result))
			}
		}
		page.sees(cardIn("In progress", key))
		onB.call("finish_task", object{"claim_id": claim, "outcome": "completed"})
		page.sees(cardIn("Done", key))
	}
	wantWakeUps(t, b, c, token)
}

// watchBoard is Ana's browser, signed in and left on the board of WEB.
func watchBoard(t *testing.T, server *process) browser {
	page := newBrowser(t)
	page.open(server.url + "/login")
	page.signIn()
	page.open(server.url + "/p/WEB")
	return page
}

func cardIn(column, key string) string {
	return fmt.Sprintf(`//*[@data-column=%q]//*[@data-key=%q]`, column, key)
}

// wantWakeUps tells wake-ups from the poll behind them, which looks once a second. It cannot bring three changes
// within a second if each is made only when the last has been heard of. A busy machine gets many tries.
func wantWakeUps(t *testing.T, writing, listening *process, token string) {
	t.Helper()
	writer, listen := script{writing.url, token}, overHTTP(t, listening, token)
	key := writer.do(t, apiCall{path: "/tasks", body: object{"project": "WEB", "title": "Wake up"}}).Task.Key
	listen.send(isHeld, client.Listen, `{"notifications":{"resourceSubscriptions":["docket://tasks/`+key+`"]}}`)
	listen.next(client.Acknowledged)
	for range 20 {
		began := time.Now()
		for range 3 {
			writer.do(t, apiCall{path: "/tasks/" + key + "/comments", body: object{"body": "Now"}})
			listen.next(client.ResourceUpdated)
		}
		if time.Since(began) < time.Second {
			return
		}
	}
	t.Fatal("changes reach a listen no sooner than its poll would find them")
}
