package api_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
)

// bustle makes a group that is overdue, with a failed step, a blocked one, and a held one with a message and a question that
// shows a file. place is the JSON field that says where. It returns the group's key and what belongs to the held step.
func (w *world) bustle(place string) (group string, held fixture) {
	group = w.bot.create(fill(`{%s, "title": "Group", "due": "2020-01-01", "ends_with_subtasks": true}`, place))
	step := fill(`{"parent": %q, "title": "Step"}`, group)
	failed, task := w.bot.create(step), w.bot.create(step)
	w.bot.create(fill(`{"parent": %q, "title": "Later", "blocked_by": [%q]}`, group, failed))
	w.bot.post("/tasks/"+failed+"/finish", `{"outcome": "failed"}`).is(http.StatusOK)
	w.bot.claim(task)
	file := w.bot.post("/tasks/"+task+"/attachments?name=plan.md", "Plan").at("attachment.id")
	question := w.bot.ask(fill(`{"kind": "text", "task": %q, "prompt": "Well?", "attachments": [%q]}`, task, file))
	message, _, err := w.AddComment(w.t.Context(), w.ana.Actor, board.NewComment{Task: task, To: "bot", Body: "Use bigint"})
	w.ok(err)
	return group, fixture{"{task}": task, "{attachment}": file, "{question}": question, "{comment}": message.ID}
}

func TestWorkOutsideItsScopeChangesNoNewsOrListThatATokenReads(t *testing.T) {
	w := newWorld(t)
	epic := w.bot.create(`{"project": "WEB", "title": "Epic"}`)
	group, _ := w.bustle(fill(`"parent": %q`, epic))
	// Reading only, they collect no message, so one reply is like the next.
	reader := func(scope board.Scope) client {
		return w.client(w.ana, account.NewToken{Assistant: "bot", ReadOnly: true, Scope: scope})
	}
	all, ofProject, ofTask := reader(board.Scope{}), reader(board.Scope{Project: "WEB"}), reader(board.Scope{Task: group})
	outsider := w.client(w.Person("Ben", board.Member), account.NewToken{Assistant: "outsider"})
	paths := []string{"/board", "/board?since=24h", "/tasks?updated_since=1h&sort=updated", "/tasks?sort=due", "/tasks?sort=priority"}
	look := func(c client) (bodies []string) {
		for _, path := range paths {
			bodies = append(bodies, c.get(path).is(http.StatusOK).body)
		}
		return bodies
	}
	hides := func(work func() (string, fixture), callers ...client) {
		var before [][]string
		for _, c := range callers {
			before = append(before, look(c))
		}
		open := look(all)
		parent, hidden := work()
		for i, body := range look(all) {
			if body == open[i] {
				t.Errorf("%s does not show the work to a token that sees it", paths[i])
			}
		}
		for n, c := range callers {
			for i, body := range look(c) {
				if body != before[n][i] {
					t.Errorf("caller %d, %s:\nwas %s\nnow %s", n, paths[i], before[n][i], body)
				}
			}
			for _, path := range []string{
				"/tasks?parent=" + parent, "/comments/" + hidden["{comment}"], "/questions/" + hidden["{question}"], "/attachments/" + hidden["{attachment}"],
			} {
				all.get(path).is(http.StatusOK)
				c.get(path).refused(http.StatusNotFound, board.NotFound)
			}
		}
	}

	hides(func() (string, fixture) { return w.bustle(fill(`"parent": %q`, epic)) }, ofTask)
	hides(func() (string, fixture) {
		w.Project(board.NewProject{Key: "SEC", Private: true})
		return w.bustle(`"project": "SEC"`)
	}, ofTask, ofProject, outsider)

	// A row names the parent of the token's own task, as that task's brief does, but the key opens nothing.
	ofTask.get("/tasks?sort=due").has("tasks.0.parent", epic)
	ofTask.get("/tasks/"+group).has("task.parent", epic)
	hidden, missing := ofTask.get("/tasks?parent="+epic).is(http.StatusNotFound), ofTask.get("/tasks?parent=WEB-999")
	if strings.Replace(hidden.body, epic, "WEB-999", 1) != missing.body {
		t.Errorf("got %s; what does not exist gets %s", hidden.body, missing.body)
	}
}
