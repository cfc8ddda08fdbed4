package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"docket/board"
)

// send sends bot a message, and returns its id.
func (w *world) send(task, body string) string {
	w.t.Helper()
	c, _, err := w.AddComment(w.t.Context(), w.ana.Actor, board.NewComment{Task: task, Body: "@bot " + body})
	w.ok(err)
	return c.ID
}

func (w *world) wantSeen(id string, want bool) {
	w.t.Helper()
	if at := w.bot.get("/comments/"+id).has("comment.to.0.name", "bot").at("comment.to.0.seen_at"); (at != "") != want {
		w.t.Errorf("the message was seen at %q", at)
	}
}

func TestOnlyAReplyWithABodyCollectsAMessage(t *testing.T) {
	w := newWorld(t)
	key := w.bot.create(`{"title": "Migrate"}`)
	id := w.send(key, "Use bigint")
	w.bot.do(http.MethodHead, "/tasks/"+key, "").is(http.StatusOK)
	w.bot.with("If-None-Match", "*").get("/tasks/" + key).is(http.StatusNotModified)
	w.bot.with("Docket-Worker", "1").get("/tasks/"+key).has("messages.0.id", id)
	w.bot.get("/board").has("messages.0.id", id)
	w.wantSeen(id, false)
	claim := w.bot.post("/claims", `{}`).has("messages.0.body", "@bot Use bigint").at("claim_id")
	w.wantSeen(id, true)
	w.bot.get("/tasks/"+key+"/history").has("events.0.kind", "seen").has("events.0.comment", id)

	for _, c := range [][2]string{
		{"/claims/" + claim + "/renew", ""},
		{"/tasks/" + key + "/comments", `{"body": "Going on"}`},
		{"/tasks/" + key + "/attachments?name=a.txt", "A"},
		{"/questions", fill(`{"task": %q, "kind": "text", "prompt": "Which?"}`, key)},
		{"/tasks/" + key + "/cancel", ""},
	} {
		id := w.send(key, "Again")
		w.bot.post(c[0], c[1]).has("messages.#", "1").has("messages.0.id", id)
		w.wantSeen(id, true)
	}
}

func TestAMessageEndsAHoldersWaitAndRefusesItsFinishOnce(t *testing.T) {
	w := newWorld(t)
	key := w.bot.create(`{"title": "Migrate"}`)
	claim := w.bot.claim(key)
	wait := w.held(func() reply { return w.bot.get("/tasks/" + key + "?wait=240&claim_id=" + claim) })
	id := w.send(key, "Use bigint")
	wait().is(http.StatusOK).has("ended", "false").has("messages.#", "1").has("messages.0.id", id)

	id = w.send(key, "And an index")
	finish, body := w.bot.with("Idempotency-Key", "once"), fill(`{"claim_id": %q, "outcome": "completed"}`, claim)
	finish.post("/tasks/"+key+"/finish", body).refused(http.StatusConflict, board.Conflict, "not completed").has("messages.0.body", "@bot And an index")
	w.wantSeen(id, true)
	finish.post("/tasks/"+key+"/finish", body).is(http.StatusOK).has("task.status", "completed")
}

type brokenPipe struct{ http.ResponseWriter }

func (brokenPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestAMessageIsUnseenAgainIfItsReplyFailsOrIsReportedLost(t *testing.T) {
	w := newWorld(t)
	key := w.bot.create(`{"title": "Migrate"}`)
	id := w.send(key, "Use bigint")
	request := httptest.NewRequest(http.MethodGet, w.server.URL+root+"/tasks/"+key, nil)
	request.Header = w.bot.header
	w.newAPI()(brokenPipe{httptest.NewRecorder()}, request)
	w.wantSeen(id, false)

	w.bot.with("Docket-Call", "a1").get("/tasks/"+key).has("messages.0.id", id)
	w.wantSeen(id, true)
	w.bot.with("Docket-Lost", "a0 a1").get("/tasks/"+key).has("messages.0.id", id)
	w.bot.with("Docket-Lost", "a0 a1").get("/tasks/"+key).has("messages", "")
	w.bot.with("Docket-Lost", strings.Repeat("a ", 101)).get("/tasks/" + key).is(http.StatusRequestEntityTooLarge)
}
