package mcpbridge_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/account"
)

func TestEachToolResourceAndTransferWithASubmitOnlyToken(t *testing.T) {
	w := newWorld(t)
	ctx, hidden := t.Context(), w.places()
	token := w.Assistant(w.ana, account.NewToken{Assistant: "partner", SubmitOnly: true, MayAnswer: true, Scope: board.Scope{Project: "WEB"}}).Token
	c := w.connect(token, "/mcp", newProtocol)
	listed := map[string]bool{}
	for _, tool := range must(c.ListTools(ctx, nil)).Tools {
		listed[tool.Name] = true
	}
	upload := func(key string) int {
		response := w.post(token, "/mcp/tasks/"+key+"/attachments?name=more.txt", strings.NewReader("More"))
		defer response.Body.Close()
		must(io.Copy(io.Discard, response.Body))
		return response.StatusCode
	}

	before := w.stored()
	missing := uses(place{key: "WEB-999", question: strings.Repeat("0", 32), file: strings.Repeat("0", 32), comment: strings.Repeat("0", 32)})
	for _, p := range hidden {
		for i, u := range uses(p) {
			got, want := c.try(u.tool, u.arguments), c.try(u.tool, missing[i].arguments)
			if !got.isError || names.ReplaceAllString(got.text, "") != names.ReplaceAllString(want.text, "") {
				t.Errorf("%s on %s gives %s, and on what does not exist %s", u.tool, p.name, got.text, want.text)
			}
		}
		for _, uri := range []string{"docket://tasks/" + p.key, "docket://projects/" + p.project} {
			if _, err := c.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri}); err == nil {
				t.Errorf("it reads %s", uri)
			}
		}
		if status := upload(p.key); status != http.StatusNotFound {
			t.Errorf("an upload to %s got HTTP %d", p.name, status)
		}
	}
	if w.stored() != before {
		t.Error("a call on another's task changed something")
	}
	c.do("get_board", nil).has(object{"you.submit_only": true, "people.#": 0, "projects.0.columns.#": 0})
	c.do("list_tasks", nil).has(object{"tasks.#": 0})
	if resources := must(c.ListResources(ctx, nil)).Resources; len(resources) > 0 {
		t.Errorf("it is offered %s", toJSON(resources))
	}

	own := place{key: c.do("create_task", object{"title": "Request"}).str("task.key")}
	own.file = c.do("attach_file", object{"task": own.key, "name": "input.txt", "text": "Input"}).str("attachment.id")
	own.comment = c.do("add_comment", object{"task": own.key, "body": "Hello"}).str("comment.id")
	own.question = w.assistant("maker").do("ask_human", object{"task": own.key, "kind": "text", "prompt": "Which?"}).str("question.id")
	if text := must(c.ReadResource(ctx, &mcp.ReadResourceParams{URI: "docket://tasks/" + own.key})).Contents[0].Text; !strings.Contains(text, "Which?") {
		t.Errorf("its task reads %s", text)
	}
	if status := upload(own.key); status != http.StatusOK {
		t.Errorf("an upload to its task got HTTP %d", status)
	}
	if status, _ := w.exchange(token, "/mcp/tasks/"+own.key, toolCall("get_board", "{}")); status != http.StatusNotFound {
		t.Errorf("its task's address gave HTTP %d", status)
	}
	for _, u := range uses(own) {
		if u.tool == "create_task" {
			delete(u.arguments, "parent")
		}
		if r := c.try(u.tool, u.arguments); r.isError == listed[u.tool] || r.isError && !strings.Contains(r.text, "submit-only") {
			t.Errorf("%s: listed is %v, and it gives %s", u.tool, listed[u.tool], r.text)
		}
	}
}
