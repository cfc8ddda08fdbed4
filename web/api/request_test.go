package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func TestARepeatWithItsKeyDoesNothingNewEvenAfterARestart(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "Parent"}`)
	for _, r := range []struct{ method, path, body, other, made string }{
		{http.MethodPost, "/tasks", `{"title": "Once"}`, `{"title": "Other"}`, "task.key"},
		{http.MethodPost, "/claims", `{}`, `{"label": "other"}`, "claim_id"},
		{http.MethodPatch, "/tasks/WEB-1", `{"add_subtasks": [{"title": "Once"}]}`, `{"title": "Other"}`, "task.subtasks"},
		{http.MethodPost, "/tasks/WEB-1/comments", `{"body": "Once"}`, `{"body": "Other"}`, "comment.id"},
		{http.MethodPost, "/questions", `{"kind": "text", "prompt": "Once?"}`, `{"kind": "text", "prompt": "Other?"}`, "question.id"},
		{http.MethodPost, "/tasks/WEB-2/finish", `{"outcome": "failed"}`, `{"outcome": "completed"}`, "task.status"},
	} {
		first := w.bot.with("Idempotency-Key", r.path).do(r.method, r.path, r.body)
		if first.at(r.made) == "" {
			t.Fatalf("%s made nothing: %s", first.request, first.body)
		}
		w.Restart(time.Second)
		w.serve(w.newAPI())
		w.unchangedBy(func() {
			again := w.bot.with("Idempotency-Key", `"`+r.path+`"`)
			again.do(r.method, r.path, r.body).is(first.status).has(r.made, first.at(r.made)).hasHeader("Location", first.header.Get("Location"))
			again.do(r.method, r.path, r.other).refused(http.StatusConflict, board.Conflict, "other arguments")
		})
	}
}

func TestAnIdempotencyKeyIsTheToolsRequestID(t *testing.T) {
	w := newWorld(t)
	tool := w.Assistant(w.ana, account.NewToken{Assistant: "bot"})
	made, _, err := w.AddComment(t.Context(), tool.Actor, board.NewComment{Task: w.bot.create(`{"title": "One"}`), Body: "Once", RequestID: "k"})
	w.ok(err)
	w.bot.with("Idempotency-Key", "k").post("/tasks/WEB-1/comments", `{"body": "Once"}`).has("comment.id", made.ID)
}

func TestARepeatedClaimThatHasEndedSaysSo(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "One"}`)
	keyed := w.bot.with("Idempotency-Key", "k")
	keyed.post("/claims", "").is(http.StatusOK).has("claim_lost", "")
	w.Clock.Advance(time.Hour)
	keyed.post("/claims", "").has("claim_lost", "true")
}

func TestEveryGetIsNotModifiedWhileItsETagHolds(t *testing.T) {
	w := newWorld(t)
	f := w.fixture()
	for route := range accessTable {
		if strings.HasPrefix(route, http.MethodGet) {
			tag := f.request(w.bot, route).is(http.StatusOK).header.Get("ETag")
			f.request(w.bot.with("If-None-Match", `"other", `+tag), route).is(http.StatusNotModified).hasHeader("ETag", tag)
			f.request(w.bot.with("If-None-Match", `"other"`), route).is(http.StatusOK)
		}
	}
}

func TestATasksETagChangesWithTheTaskAndNotWithTime(t *testing.T) {
	w := newWorld(t)
	task := "/tasks/" + w.bot.create(`{"title": "One"}`)
	cached := w.bot.with("If-None-Match", w.bot.get(task).header.Get("ETag"))
	w.Clock.Advance(time.Hour)
	cached.get(task).is(http.StatusNotModified).hasHeader("Retry-After", "30")
	wait := w.held(func() reply { return cached.get(task + "?wait=240") })
	w.bot.post(task+"/cancel", "").is(http.StatusOK)
	wait().is(http.StatusOK).has("task.status", "cancelled")
}

func TestBadInputGetsAProblemThatSaysWhyAndChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "One"}`)
	w.unchangedBy(func() {
		for _, bad := range []struct{ request, body, says string }{
			{"POST /tasks", "", "title is required"},
			{"POST /tasks", "title=One", "not JSON"},
			{"POST /tasks", `{"title": "One"`, "not JSON"},
			{"POST /tasks", `{"title": "One"} {"title": "Two"}`, "not JSON"},
			{"POST /tasks", `["One"]`, "must be an object"},
			{"POST /tasks", "{\"title\": \"\xff\"}", "UTF-8"},
			{"POST /tasks", `{"title": "\u0000"}`, "NUL"},
			{"POST /tasks", `{"titel": "One"}`, "title, project"},
			{"POST /tasks", `{"title": "One", "priority": "soon"}`, "urgent, high"},
			{"POST /tasks?wait=5", `{"title": "One"}`, "none in the query"},
			{"PATCH /tasks/WEB-1", `{"task": "WEB-2", "title": "Two"}`, `no argument "task"`},
			{"POST /questions", `{"kind": "review", "prompt": "Fine?"}`, "approval, choice"},
			{"GET /tasks/WEB-1?wait=soon", "", "whole number"},
			{"GET /tasks/WEB-1?wait=-1", "", "whole number"},
			{"GET /tasks?label=a&label=b", "", "more than once"},
			{"GET /tasks?query=%zz", "", "Percent-encode"},
			{"GET /tasks?query=%ff", "", "UTF-8"},
			{"GET /tasks?cursor=2", "", "cursor"},
			{"GET /projects?limit=1", "", "are: archived"},
		} {
			method, path, _ := strings.Cut(bad.request, " ")
			w.bot.do(method, path, bad.body).refused(http.StatusBadRequest, board.Invalid, bad.says)
		}
		w.bot.with("If-Match", `"stale"`).do(http.MethodPatch, "/tasks/WEB-1", `{"title": "Two"}`).refused(http.StatusBadRequest, board.Invalid, "version")
		w.bot.with("Idempotency-Key", "").post("/tasks", `{"title": "One"}`).refused(http.StatusBadRequest, board.Invalid, "Idempotency-Key is empty")
		w.bot.post("/tasks", fill(`{"title": %q}`, strings.Repeat("x", 1001))).refused(http.StatusRequestEntityTooLarge, board.TooLarge, "1000")
		w.bot.post("/tasks", strings.Repeat(" ", 5<<20)).refused(http.StatusRequestEntityTooLarge, board.TooLarge, "4 MiB")
	})
}

func TestABodyIsJSONWhateverItsLabelOrByteOrderMark(t *testing.T) {
	w := newWorld(t)
	w.bot.with("Content-Type", "application/x-www-form-urlencoded").post("/tasks", "\uFEFF"+`{"title": "a=b&c"}`+"\r\n").has("task.title", "a=b&c")
}

func TestAnUnknownRouteOrMethodIsAProblemToo(t *testing.T) {
	w := newWorld(t)
	for _, path := range []string{"", "/", "/task", "/tasks/", "/tasks/WEB-1/approve", "x/tasks"} {
		w.bot.get(path).refused(http.StatusNotFound, board.NotFound, "openapi.json")
	}
	w.bot.do(http.MethodDelete, "/tasks/WEB-1", "").refused(http.StatusMethodNotAllowed, board.Invalid).hasHeader("Allow", "GET, HEAD, PATCH")
	w.bot.get("/tasks/WEB-1/cancel").refused(http.StatusMethodNotAllowed, board.Invalid).hasHeader("Allow", "POST")
	w.stranger().with("Origin", "https://other.test").do(http.MethodOptions, "/tasks", "").
		refused(http.StatusMethodNotAllowed, board.Invalid).hasHeader("Access-Control-Allow-Origin", "")
}

func TestAFaultIsUnavailableAndKeepsItsCauseFromTheCaller(t *testing.T) {
	w := newWorld(t)
	w.ok(w.Close())
	r := w.bot.get("/projects").refused(http.StatusServiceUnavailable, board.Unavailable).hasHeader("Retry-After", "1")
	if strings.Contains(r.body, "sql") {
		t.Errorf("%s shows the fault", r.body)
	}
}
