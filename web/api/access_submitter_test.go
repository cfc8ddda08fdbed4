package api_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
)

// openToSubmitters lists the rows of the access table that a submit-only token may use. It is refused every other.
var openToSubmitters = []string{
	"GET /openapi.json", "GET /board", "GET /projects", "GET /projects/{project}", "GET /projects/{project}/templates",
	"GET /tasks/{task}", "POST /tasks/{task}/cancel",
	"GET /tasks/{task}/comments", "POST /tasks/{task}/comments", "GET /comments/{comment}",
	"GET /tasks/{task}/questions", "GET /questions/{question}", "POST /questions/{question}/answer",
	"GET /tasks/{task}/attachments", "POST /tasks/{task}/attachments", "GET /attachments/{attachment}",
}

func TestEveryRouteKeepsASubmitOnlyTokenToItsOwnTasks(t *testing.T) {
	w := newWorld(t)
	partner := w.client(w.ana, account.NewToken{Assistant: "partner", SubmitOnly: true, MayAnswer: true})
	others := w.fixture()
	for route, row := range accessTable {
		task, own := partner.create(`{"title": "Request"}`), maps.Clone(others)
		own["{task}"], own["{claim}"] = task, w.bot.claim(task)
		own["{comment}"] = partner.post("/tasks/"+task+"/comments", `{"body": "Please"}`).at("comment.id")
		own["{attachment}"] = partner.post("/tasks/"+task+"/attachments?name=input.txt", "Input").at("attachment.id")
		own["{question}"] = w.bot.ask(fill(`{"kind": "text", "task": %q, "prompt": "Which?"}`, task))
		if !slices.Contains(openToSubmitters, route) {
			own.request(partner, route).refused(http.StatusForbidden, board.Forbidden, "submit-only")
			others.request(partner, route).refused(http.StatusForbidden, board.Forbidden, "submit-only")
			continue
		}
		own.request(partner, route).is(row.allowed)
		if row.needs == needsTask {
			others.request(partner, route).refused(http.StatusNotFound, board.NotFound)
		}
	}
	if r := partner.get("/tasks?limit=100").is(http.StatusOK); strings.Contains(r.body, secret) || !strings.Contains(r.body, "Request") {
		t.Errorf("its list is %s", r.body)
	}
}
