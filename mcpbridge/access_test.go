package mcpbridge_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

// place is a task with an open question and a file. Each of its texts holds its mark, which must not show outside a scope.
type place struct{ name, project, key, question, file, comment, mark string }

// places makes, in order: a task, its subtask, its neighbour, a task of another project, and one of a private project.
func (w *world) places() []place {
	w.Project(board.NewProject{Key: "OPS", Name: "othermark"})
	w.Project(board.NewProject{Key: "SEC", Name: "privatemark", Private: true})
	ctx, maker := w.t.Context(), w.Assistant(w.ana, account.NewToken{Assistant: "maker"}).Actor
	all := []place{{name: "own", project: "WEB"}, {name: "sub", project: "WEB"}, {name: "near", project: "WEB"}, {name: "other", project: "OPS"}, {name: "private", project: "SEC"}}
	for i := range all {
		p := &all[i]
		p.mark = p.name + "mark"
		n := board.NewTask{Project: p.project, Title: p.mark, Description: "common " + p.mark, Labels: []string{p.mark}}
		if p.name == "sub" {
			n.Parent = all[0].key
		}
		p.key = must(w.CreateTask(ctx, maker, n)).Key
		p.question = must(w.Ask(ctx, maker, board.NewQuestion{Task: p.key, Kind: board.Text, Prompt: p.mark})).Question.ID
		comment, _, err := w.AddComment(ctx, maker, board.NewComment{Task: p.key, Body: p.mark})
		p.comment = must(comment, err).ID
		p.file = w.attach(p.key, p.mark, []byte(p.mark))
	}
	return all
}

type toolUse struct {
	tool      string
	arguments object
	// want is what a caller who may write gets on a task that it sees, if that is a refusal.
	want board.Code
}

// uses calls every tool on a place. The first four only read.
func uses(p place) []toolUse {
	return []toolUse{
		{tool: "get_task", arguments: object{"task": p.key}},
		{tool: "list_tasks", arguments: object{"parent": p.key}},
		{tool: "wait", arguments: object{"question": p.question, "timeout_seconds": 0}},
		{tool: "read_attachment", arguments: object{"attachment": p.file}},
		{tool: "attach_file", arguments: object{"task": p.key, "name": "notes.txt", "text": "Hello"}},
		{tool: "add_comment", arguments: object{"task": p.key, "body": "Hello"}},
		{tool: "edit_comment", arguments: object{"comment": p.comment, "body": "Mine"}, want: board.Forbidden},
		{tool: "update_task", arguments: object{"task": p.key, "priority": "high"}},
		{tool: "withdraw_question", arguments: object{"question": p.question}, want: board.Forbidden},
		{tool: "answer_question", arguments: object{"question": p.question, "value": "Yes"}},
		{tool: "claim_task", arguments: object{"task": p.key}},
		{tool: "create_task", arguments: object{"title": "Child", "parent": p.key}},
		{tool: "ask_human", arguments: object{"task": p.key, "kind": "text", "prompt": "Well?"}},
		{tool: "cancel_task", arguments: object{"task": p.key}},
		{tool: "finish_task", arguments: object{"task": p.key, "outcome": "cancelled"}},
	}
}

func TestEachToolAtEachScopeAndRole(t *testing.T) {
	web, own := board.Scope{Project: "WEB"}, board.Scope{Task: "WEB-1"}
	for _, scope := range []struct {
		name    string
		token   board.Scope
		address string
		sees    int // the first so many places
	}{
		{"workspace", board.Scope{}, "/mcp", 5},
		{"project token", web, "/mcp", 3},
		{"project address", board.Scope{}, "/mcp/projects/web", 3},
		{"task token", own, "/mcp", 2},
		{"task address", board.Scope{}, "/mcp/tasks/WEB-1", 2},
		{"task token at its project's address", own, "/mcp/projects/WEB", 2},
	} {
		for _, holder := range []struct {
			role     board.Role
			readOnly bool
		}{{board.Admin, false}, {board.Admin, true}, {board.Member, false}, {board.Viewer, false}} {
			t.Run(fmt.Sprintf("%s, %s, read-only %v", scope.name, holder.role, holder.readOnly), func(t *testing.T) {
				w := newWorld(t)
				places, owner, sees := w.places(), w.ana, scope.sees
				if holder.role != board.Admin {
					owner, sees = w.Person("Bo", board.Member), min(sees, 4)
				}
				token := w.Assistant(owner, account.NewToken{Assistant: "caller", Scope: scope.token, ReadOnly: holder.readOnly, MayAnswer: !holder.readOnly}).Token
				w.setRole(owner, holder.role) // after the token is made, since its owner's rights now are what count
				checkAccess(w, w.connect(token, scope.address, newProtocol), places[:sees], places[sees:], holder.readOnly || holder.role == board.Viewer)
			})
		}
	}
}

func (w *world) setRole(p boardtest.Person, role board.Role) {
	must(0, w.Accounts.UpdatePerson(w.t.Context(), board.Operator(), p.Email, account.PersonChange{Role: role}))
}

var names = regexp.MustCompile(`"[^"]*"`)

func checkAccess(w *world, c *client, seen, hidden []place, readOnly bool) {
	t := w.t
	try := func(tool string, arguments object) reply {
		r := c.try(tool, arguments)
		for _, p := range hidden {
			if strings.Contains(r.text, p.mark) || !r.isError && strings.Contains(r.text, p.key) {
				t.Errorf("%s %v shows %s: %s", tool, arguments, p.name, r.text)
			}
		}
		return r
	}
	listed := map[string]bool{}
	for _, tool := range must(c.ListTools(t.Context(), nil)).Tools {
		listed[tool.Name] = true
	}
	tried, counted := map[string]bool{"get_board": true}, 0
	overview := try("get_board", nil)
	for i := range overview.count("projects") {
		counted += int(overview.at(fmt.Sprintf("projects.%d.columns.3.count", i)).(float64))
	}
	if counted != len(seen) {
		t.Errorf("get_board counts %d tasks that need input, want %d", counted, len(seen))
	}
	try("list_tasks", nil).has(object{"tasks.#": len(seen)})
	try("list_tasks", object{"query": "common"}).has(object{"tasks.#": len(seen)})

	before := w.stored()
	missing := uses(place{key: "WEB-999", question: strings.Repeat("0", 32), file: strings.Repeat("0", 32), comment: strings.Repeat("0", 32)})
	for _, p := range hidden {
		try("list_tasks", object{"query": p.mark}).has(object{"tasks.#": 0})
		for i, u := range uses(p) {
			got, want := try(u.tool, u.arguments), try(u.tool, missing[i].arguments)
			if !got.isError || names.ReplaceAllString(got.text, "") != names.ReplaceAllString(want.text, "") {
				t.Errorf("%s on %s gives %s, and on what does not exist %s", u.tool, p.name, got.text, want.text)
			}
		}
	}
	if w.stored() != before {
		t.Error("a call outside the scope changed something")
	}

	for _, p := range slices.Backward(seen) { // a subtask before its parent, whose end would cancel it
		var claim string
		for i, u := range uses(p) {
			tried[u.tool] = true
			if listed[u.tool] != (i < 4 || !readOnly) {
				t.Errorf("%s: listed is %v", u.tool, listed[u.tool])
			}
			if i >= 4 && readOnly {
				u.want = board.Forbidden
			}
			if u.tool == "finish_task" {
				u.arguments["claim_id"] = claim
			}
			r := try(u.tool, u.arguments)
			if r.isError != (u.want != "") || r.isError && !strings.HasPrefix(r.text, string(u.want)) {
				t.Errorf("%s on %s: want %q, got %s", u.tool, p.name, u.want, r.text)
			}
			claim += r.str("claim_id")
		}
	}
	if readOnly && w.stored() != before {
		t.Error("a caller who can only read changed something")
	}
	for tool := range listed {
		if !tried[tool] {
			t.Errorf("this table does not try %s", tool)
		}
	}
}

func TestAnAddressOutsideTheTokensScopeIsLikeOneThatDoesNotExist(t *testing.T) {
	w := newWorld(t)
	w.places()
	token := w.Assistant(w.ana, account.NewToken{Assistant: "claude", Scope: board.Scope{Project: "WEB"}}).Token
	for hidden, missing := range map[string]string{"/mcp/projects/OPS": "/mcp/projects/NIL", "/mcp/tasks/OPS-1": "/mcp/tasks/NIL-1"} {
		status, got := w.exchange(token, hidden, toolCall("get_board", "{}"))
		_, want := w.exchange(token, missing, toolCall("get_board", "{}"))
		if status != http.StatusNotFound || !strings.HasPrefix(got, "not_found: ") || strings.ReplaceAll(got, "OPS", "NIL") != want {
			t.Errorf("%s: HTTP %d, %s; %s gives %s", hidden, status, got, missing, want)
		}
	}
}

func TestOnlyALiveTokenGetsIn(t *testing.T) {
	w := newWorld(t)
	bo := w.Person("Bo", board.Member)
	tokens := map[string]string{
		"none": "", "made up": "dk_nonsense", "a person's session": w.ana.Session, "revoked": w.token("revoked"),
		"expired":        w.Assistant(w.ana, account.NewToken{Assistant: "brief", ExpiresIn: time.Minute}).Token,
		"disabled owner": w.Assistant(bo, account.NewToken{Assistant: "bos"}).Token,
	}
	must(0, w.Accounts.Revoke(t.Context(), w.ana.Actor, "revoked"))
	must(0, w.Accounts.UpdatePerson(t.Context(), w.ana.Actor, bo.Email, account.PersonChange{Disabled: new(true)}))
	w.Clock.Advance(time.Minute)
	for name, token := range tokens {
		response := w.post(token, "/mcp", strings.NewReader(toolCall("get_board", "{}")))
		response.Body.Close()
		if response.StatusCode != http.StatusUnauthorized || !strings.HasPrefix(response.Header.Get("WWW-Authenticate"), "Bearer") {
			t.Errorf("%s: HTTP %d, %v", name, response.StatusCode, response.Header)
		}
	}
	if status, _ := w.exchange(w.token("live"), "/mcp", toolCall("get_board", "{}"), "Origin", "https://elsewhere.test"); status != http.StatusForbidden {
		t.Errorf("a call from another site's page got HTTP %d", status)
	}
}

func TestEachTokenHasItsOwnRateLimit(t *testing.T) {
	w := newWorldWith(t, board.Options{RateLimit: 3})
	busy, calm := w.assistant("busy"), w.assistant("calm")
	w.Clock.Advance(time.Second)
	for range 3 {
		busy.do("get_board", nil)
	}
	busy.refused(board.RateLimited, "create_task", object{"title": "Job"}, "3 requests a second")
	calm.do("list_tasks", nil).has(object{"tasks.#": 0})
	w.Clock.Advance(time.Second)
	busy.do("get_board", nil)
}

func TestNarrowingATokenToASubtaskShowsNoBlockerThatItCouldNotSee(t *testing.T) {
	w := newWorld(t)
	planner := w.assistant("planner")
	planner.do("create_task", object{"title": "Secret"})
	planner.do("finish_task", object{"task": "WEB-1", "outcome": "completed", "result": "Secret"})
	planner.do("create_task", object{"title": "Epic", "subtasks": []object{{"ref": "a", "title": "Sibling"}, {"title": "Child", "blocked_by": []string{"a", "WEB-1"}}}})
	planner.do("finish_task", object{"task": "WEB-3", "outcome": "completed"})
	epic := w.Assistant(w.ana, account.NewToken{Assistant: "epic", Scope: board.Scope{Task: "WEB-2"}}).Token
	sub := w.connect(epic, "/mcp", newProtocol).do("claim_task", object{"task": "WEB-4", "with_token": true}).str("token")
	child := w.Assistant(w.ana, account.NewToken{Assistant: "child", Scope: board.Scope{Task: "WEB-4"}}).Token

	for _, c := range []struct {
		token, address string
		blockers       int
	}{{epic, "/mcp", 1}, {epic, "/mcp/tasks/WEB-4", 1}, {sub, "/mcp", 1}, {child, "/mcp", 2}, {w.token("wide"), "/mcp/tasks/WEB-4", 2}} {
		r := w.connect(c.token, c.address, newProtocol).do("get_task", object{"task": "WEB-4"}).says("Sibling")
		if r.count("task.blocked_by") != c.blockers || strings.Contains(r.text, "Secret") != (c.blockers == 2) {
			t.Errorf("at %s, want %d blockers in %s", c.address, c.blockers, r.text)
		}
	}
}
