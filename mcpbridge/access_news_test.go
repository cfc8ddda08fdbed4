package mcpbridge_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
)

func TestWorkOutsideItsScopeChangesNoNewsOrListThatAToolGives(t *testing.T) {
	w := newWorld(t)
	ctx, maker := t.Context(), w.Assistant(w.ana, account.NewToken{Assistant: "caller"}).Actor
	// bustle makes an overdue group with a failed step, a blocked one, and a held one that has a message for the caller.
	bustle := func(n board.NewTask) string {
		n.Title, n.Due = "Group", "2020-01-01"
		n.Subtasks = []board.NewSubtask{{Ref: "a", Title: "Fails"}, {Title: "Held"}, {Title: "Later", BlockedBy: []string{"a"}}}
		group := must(w.CreateTask(ctx, maker, n))
		must(w.FinishTask(ctx, maker, board.Finish{Task: group.Subtasks[0].Key, Status: board.Failed}))
		must(w.ClaimTask(ctx, maker, board.NewClaim{Task: group.Subtasks[1].Key}))
		_, _, err := w.AddComment(ctx, w.ana.Actor, board.NewComment{Task: group.Subtasks[1].Key, To: "caller", Body: "Use bigint"})
		must(0, err)
		return group.Key
	}
	epic := must(w.CreateTask(ctx, maker, board.NewTask{Project: "WEB", Title: "Epic"})).Key
	group := bustle(board.NewTask{Parent: epic})
	// Reading only, they collect no message, so one reply is like the next.
	reader := func(scope board.Scope, address string) *client {
		return w.connect(w.Assistant(w.ana, account.NewToken{Assistant: "caller", ReadOnly: true, Scope: scope}).Token, address, newProtocol)
	}
	all, ofTask, atTask := reader(board.Scope{}, "/mcp"), reader(board.Scope{Task: group}, "/mcp"), reader(board.Scope{}, "/mcp/tasks/"+group)
	outsider := w.connect(w.Assistant(w.Person("Bo", board.Member), account.NewToken{Assistant: "outsider"}).Token, "/mcp", newProtocol)
	look := func(c *client) []string {
		return []string{
			c.do("get_board", object{"since": "24h"}).says("stuck", "changes").text,
			c.do("list_tasks", object{"updated_since": "1h", "sort": "updated"}).says("parent", "due", "updated_at").text,
			c.do("list_tasks", object{"sort": "due"}).text,
			c.do("list_tasks", object{"sort": "priority"}).text,
		}
	}
	hides := func(work func() string, callers ...*client) {
		var before [][]string
		for _, c := range callers {
			before = append(before, look(c))
		}
		open := look(all)
		hidden := work()
		for i, text := range look(all) {
			if text == open[i] {
				t.Errorf("call %d does not show the work to a token that sees it", i)
			}
		}
		for n, c := range callers {
			for i, text := range look(c) {
				if text != before[n][i] {
					t.Errorf("caller %d:\nwas %s\nnow %s", n, before[n][i], text)
				}
			}
			c.refused(board.NotFound, "list_tasks", object{"parent": hidden})
		}
	}

	hides(func() string { return bustle(board.NewTask{Parent: epic}) }, ofTask, atTask)
	hides(func() string {
		w.Project(board.NewProject{Key: "SEC", Private: true})
		return bustle(board.NewTask{Project: "SEC"})
	}, ofTask, atTask, outsider)
	ofTask.do("get_board", nil).has(object{"messages.#": 1})
	ofTask.refused(board.NotFound, "list_tasks", object{"parent": epic})
}
