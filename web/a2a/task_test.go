package a2a_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/delegation"
)

func TestAStreamFollowsATaskToItsArtifacts(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		next := w.pull(w.client.SendStreamingMessage(t.Context(), &a2a.SendMessageRequest{Message: first(text("Draw"), file("brief.txt", "a cat"))}))
		task := next().must(t).(*a2a.Task)
		claim := w.claim()
		equal(t, stateOf(next().must(t)), a2a.TaskStateWorking)
		w.ask(claim, board.NewQuestion{Kind: board.Text, Prompt: "Which cat?"})
		equal(t, stateOf(next().must(t)), a2a.TaskStateInputRequired)
		equal(t, next().must(t), nil)

		next = w.subscribe(task)
		equal(t, stateOf(next().must(t)), a2a.TaskStateInputRequired)
		w.post(to(task, text("Ours"))).must(t)
		equal(t, stateOf(next().must(t)), a2a.TaskStateWorking)
		w.attach(claim, "cat.txt", "=^.^=")
		w.finish(claim, board.Completed, "Drawn")
		equal(t, contents(next().must(t).(*a2a.TaskArtifactUpdateEvent).Artifact), []string{"result: Drawn"})
		equal(t, contents(next().must(t).(*a2a.TaskArtifactUpdateEvent).Artifact), []string{"cat.txt: =^.^="})
		equal(t, stateOf(next().must(t)), a2a.TaskStateCompleted)
		equal(t, next().must(t), nil)
		w.subscribe(task)().refused(t, a2a.ErrUnsupportedOperation, "has ended")
	})
}

// block starts a blocking send.
func (w *world) block(ctx context.Context) <-chan result[a2a.SendMessageResult] {
	replied := make(chan result[a2a.SendMessageResult], 1)
	go func() {
		replied <- try(w.client.SendMessage(ctx, &a2a.SendMessageRequest{Message: first(text("Wait"))}))
	}()
	return replied
}

func TestABlockingSendEndsWithItsTaskOrTheServer(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		replied := w.block(t.Context())
		w.finish(w.claim(), board.Completed, "Waited")
		equal(t, contents((<-replied).must(t).(*a2a.Task).Artifacts...), []string{"result: Waited"})

		ctx, giveUp := context.WithCancel(t.Context())
		replied = w.block(ctx)
		claim := w.claim()
		giveUp()
		(<-replied).refused(t, context.Canceled)
		equal(t, w.finish(claim, board.Completed, "").Task.Status, board.Completed)

		replied = w.block(t.Context())
		w.claim()
		next := w.subscribe(w.start("Stream"))
		next().must(t)
		w.Drain()
		equal(t, (<-replied).must(t).(*a2a.Task).Status.State.Terminal(), false)
		equal(t, next().must(t), nil)
	})
}

func TestAStreamEndsWithItsAccess(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		deleted, revoked := w.subscribe(w.start("One")), w.subscribe(w.start("Two"))
		deleted().must(t)
		revoked().must(t)
		equal(t, w.DeleteTask(t.Context(), w.ana.Actor, "WEB-1"), nil)
		deleted().refused(t, a2a.ErrTaskNotFound)
		equal(t, w.Accounts.Revoke(t.Context(), w.ana.Actor, "sender"), nil)
		revoked().refused(t, a2a.ErrUnauthenticated)
	})
}

func TestARetryIsNoEndAndAReopeningUndoesNone(t *testing.T) {
	w := onOneBinding(t)
	task := w.start("Draw")
	try(w.UpdateTask(t.Context(), w.ana.Actor, board.TaskChange{Task: "WEB-1", Retries: new(1)})).must(t)
	w.finish(w.claim(), board.Failed, "")
	equal(t, w.get(task).Status.State, a2a.TaskStateWorking)
	claim, large := w.claim(), strings.Repeat("a", 4<<20)
	w.attach(claim, "small.txt", "first")
	w.attach(claim, "large.txt", large)
	equal(t, w.get(task).Artifacts, nil)

	// The stream is busy sending while the task ends and is reopened.
	var states []string
	equal(t, w.FollowDelegation(t.Context(), w.sender.Actor, string(task.ID), func(v delegation.View) bool {
		if states = append(states, string(v.Status.State)); len(states) == 1 {
			w.finish(claim, board.Completed, "One")
			try(w.Reopen(t.Context(), w.ana.Actor, "WEB-1", "Again")).must(t)
		}
		return true
	}), nil)
	equal(t, states, []string{"working", "completed"})

	ended := w.get(task)
	equal(t, contents(ended.Artifacts...), []string{"result: One", "small.txt: first", "large.txt: "})
	w.Clock.Advance(time.Minute)
	claim = w.claim()
	w.attach(claim, "small.txt", "second")
	w.attach(claim, "large.txt", "second")
	_, _, content := w.raw(w.sender.Token, "GET", strings.TrimPrefix(string(ended.Artifacts[2].Parts[0].URL()), w.url), "")
	equal(t, content == large, true)
	w.post(to(task, text("More"))).refused(t, a2a.ErrUnsupportedOperation)
	try(w.client.CancelTask(t.Context(), &a2a.CancelTaskRequest{ID: task.ID})).refused(t, a2a.ErrTaskNotCancelable)
	w.finish(claim, board.Completed, "Two")
	equal(t, w.get(task), ended)

	try(w.RemoveAttachment(t.Context(), w.ana.Actor, "WEB-1", string(ended.Artifacts[1].ID))).must(t)
	equal(t, contents(w.get(task).Artifacts...), []string{"result: One", "large.txt: "})
	equal(t, w.DeleteTask(t.Context(), w.ana.Actor, "WEB-1"), nil)
	var left int
	equal(t, w.Raw().QueryRowContext(t.Context(), `SELECT (SELECT count(*) FROM delegations) + (SELECT count(*) FROM delegation_messages)
		+ (SELECT count(*) FROM delegation_artifacts)`).Scan(&left), nil)
	equal(t, left, 0)
}

func TestWorkInReviewIsNoArtifact(t *testing.T) {
	w := onOneBinding(t)
	w.client = w.clientOf(w.Assistant(w.ana, account.NewToken{Assistant: "insider", MayAnswer: true}))
	submit := func() (*a2a.Task, string) {
		task := w.start("Draw")
		try(w.UpdateTask(t.Context(), w.ana.Actor, board.TaskChange{Task: string(task.ID), NeedsReview: new(true)})).must(t)
		claim := w.claim()
		w.attach(claim, "cat.txt", "=^.^=")
		return task, w.finish(claim, board.Completed, "Drawn").Review.ID
	}
	task, review := submit()
	w.get(task)
	inReview := w.post(to(task, text("accept"))).must(t)
	equal(t, inReview.Status.State, a2a.TaskStateWorking)
	equal(t, inReview.Artifacts, nil)
	contains(t, inReview.Status.Message.Parts[0].Text(), "/q/"+review)
	try(w.AnswerQuestion(t.Context(), w.ana.Actor, board.NewAnswer{Question: review})).must(t)
	equal(t, contents(w.get(task).Artifacts...), []string{"result: Drawn", "cat.txt: =^.^="})

	task, _ = submit()
	equal(t, try(w.client.CancelTask(t.Context(), &a2a.CancelTaskRequest{ID: task.ID})).must(t).Artifacts, nil)
}

func TestCancellingWaitsALittleForTheHolder(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		cancel := func(task *a2a.Task) result[*a2a.Task] {
			return try(w.client.CancelTask(t.Context(), &a2a.CancelTaskRequest{ID: task.ID}))
		}
		task := w.start("Unclaimed")
		equal(t, cancel(task).must(t).Status.State, a2a.TaskStateCanceled)
		cancel(task).refused(t, a2a.ErrTaskNotCancelable)

		task = w.start("Claimed")
		claim, replied := w.claim(), make(chan result[*a2a.Task], 1)
		go func() { replied <- cancel(task) }()
		waited := try(w.Wait(t.Context(), w.worker.Actor, board.Wait{Tasks: []string{"WEB-2"}, ClaimID: claim, Timeout: patience})).must(t)
		equal(t, waited.CancelRequested, "WEB-2")
		w.finish(claim, board.Cancelled, "")
		equal(t, (<-replied).must(t).Status.State, a2a.TaskStateCanceled)

		task = w.start("Slow to stop")
		w.claim()
		w.Drain() // which cuts the wait short
		status := cancel(task).must(t).Status
		equal(t, status.State, a2a.TaskStateWorking)
		contains(t, status.Message.Parts[0].Text(), "Cancelling was requested")
	})
}

func TestTasksAreListedByTheirLatestChange(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		var tasks []*a2a.Task
		for range 4 {
			tasks = append(tasks, w.start("Task"))
			w.Clock.Advance(time.Second)
		}
		w.finish(w.claim(), board.Completed, "Done")
		w.Clock.Advance(time.Second)
		w.ask(w.claim(), board.NewQuestion{Kind: board.Text, Prompt: "What?"})
		w.Clock.Advance(time.Second)
		w.claim()
		list := func(r a2a.ListTasksRequest) (string, *a2a.ListTasksResponse) {
			page := try(w.client.ListTasks(t.Context(), &r)).must(t)
			var keys []any
			for _, task := range page.Tasks {
				keys = append(keys, task.Metadata["key"])
			}
			return fmt.Sprint(keys, " of ", page.TotalSize), page
		}
		keys, page := list(a2a.ListTasksRequest{PageSize: 3})
		equal(t, keys, "[WEB-3 WEB-2 WEB-1] of 4")
		equal(t, page.Tasks[2].Artifacts, nil)
		since := page.Tasks[1].Status.Timestamp
		keys, page = list(a2a.ListTasksRequest{PageSize: 3, PageToken: page.NextPageToken})
		equal(t, keys+page.NextPageToken, "[WEB-4] of 4")
		for want, r := range map[string]a2a.ListTasksRequest{
			"[WEB-3] of 1":       {Status: a2a.TaskStateWorking},
			"[WEB-2] of 1":       {Status: a2a.TaskStateInputRequired},
			"[] of 0":            {Status: a2a.TaskStateRejected},
			"[WEB-4] of 1":       {ContextID: tasks[3].ContextID},
			"[WEB-3 WEB-2] of 2": {StatusTimestampAfter: since},
		} {
			keys, _ = list(r)
			equal(t, keys, want)
		}
		_, page = list(a2a.ListTasksRequest{Status: a2a.TaskStateCompleted, IncludeArtifacts: true})
		equal(t, contents(page.Tasks[0].Artifacts...), []string{"result: Done"})
		for _, r := range []a2a.ListTasksRequest{{PageSize: 101}, {PageToken: "x"}, {HistoryLength: new(-1)}, {Status: "DONE"}} {
			try(w.client.ListTasks(t.Context(), &r)).refused(t, a2a.ErrInvalidParams)
		}

		w.client = w.clientOf(w.worker)
		keys, _ = list(a2a.ListTasksRequest{})
		equal(t, keys, "[] of 0")
		try(w.client.GetTask(t.Context(), &a2a.GetTaskRequest{ID: tasks[0].ID})).refused(t, a2a.ErrTaskNotFound)
	})
}

func TestHistoriesAndPagesAreBounded(t *testing.T) {
	w := onOneBinding(t)
	long := text("Long\n" + strings.Repeat("-", 250<<10))
	for range 4 {
		task := w.post(first(long)).must(t)
		for range 4 {
			task = w.post(to(task, long)).must(t)
		}
		equal(t, len(task.History), 4)
	}
	page := try(w.client.ListTasks(t.Context(), &a2a.ListTasksRequest{})).must(t)
	equal(t, len(page.Tasks), 3)
	equal(t, try(w.client.ListTasks(t.Context(), &a2a.ListTasksRequest{PageToken: page.NextPageToken})).must(t).Tasks[0].Metadata["key"], "WEB-1")
}

func TestThePublicCardTellsNothingOfAProject(t *testing.T) {
	w := onOneBinding(t)
	_, _, card := w.raw("", "GET", cardPath, "")
	_, _, missing := w.raw("", "GET", strings.Replace(cardPath, "WEB", "NOPE", 1), "")
	equal(t, strings.ReplaceAll(missing, "NOPE", "WEB"), card)
	_, header, card := w.raw(w.sender.Token, "GET", cardPath, "")
	contains(t, card, `"name":"Website"`)
	contains(t, header.Get("Cache-Control"), "private")
	_, _, card = w.raw(w.sender.Token, "POST", "/a2a/projects/web/jsonrpc", `{"jsonrpc":"2.0","id":1,"method":"GetExtendedAgentCard"}`)
	contains(t, card, `"name":"Website"`)
}

func TestRefusalsHaveTheirHTTPStatus(t *testing.T) {
	t.Parallel()
	w := newWorld(t, a2a.TransportProtocolJSONRPC, board.Options{MaxWaits: 1})
	reader := w.Assistant(w.ana, account.NewToken{Assistant: "reader", ReadOnly: true})
	w.subscribe(w.start("Holds the only slot"))().must(t)
	const send = `{"message":{"messageId":"m","role":"ROLE_USER","parts":[{"text":"A"}]}}`
	const call = `{"jsonrpc":"2.0","id":7,"method":"SendMessage","params":` + send + `}`
	for _, c := range []struct {
		token, path, body string
		status            int
		says              string
	}{
		{"", "WEB/jsonrpc", call, 401, `"code":-31401`},
		{"wrong", "WEB/message:send", send, 401, "UNAUTHENTICATED"},
		{reader.Token, "WEB/jsonrpc", `{"jsonrpc":"2.0","id":7,"method":"CancelTask","params":{"id":"x"}}`, 403, `"id":7`},
		{reader.Token, "NOPE/message:send", send, 404, "no project"},
		{w.sender.Token, "WEB/jsonrpc", call, 429, `"id":7`},
		{w.sender.Token, "WEB/message:stream", send, 429, "RESOURCE_EXHAUSTED"},
		{w.sender.Token, "WEB/message:send", strings.Repeat(" ", 5<<20), 413, "4 MiB"},
		{w.sender.Token, "WEB/jsonrpc?", call, 200, `"code":-32009`},
		{w.sender.Token, "WEB/message:send?A2A-Version=0.3", send, 400, "VERSION_NOT_SUPPORTED"},
		{w.sender.Token, "WEB/tasks/x:cancel?A2A-Version=1.0.1", "", 404, "TASK_NOT_FOUND"},
		{w.sender.Token, "WEB/message:send", `{"message":{"messageId":"m","role":"ROLE_USER","parts":[null]}}`, 400, "null"},
		{w.sender.Token, "WEB/jsonrpc?", `{"jsonrpc":"2.0","id":7,"method":"message/send"}`, 200, `A2A-Version: 1.0, without which 0.3 is meant."},"id":7`},
		{w.sender.Token, "WEB/v1/message:send?", send, 400, "VERSION_NOT_SUPPORTED"},
		{w.sender.Token, "WEB/message:send", strings.Replace(send, `"A"`, "\"\xc7\xd1\"", 1), 400, "not UTF-8"},
		{w.sender.Token, "WEB/jsonrpc", strings.Replace(call, `"A"`, "\"\xc7\xd1\"", 1), 200, "not UTF-8"},
		{w.sender.Token, "WEB/message:stream", strings.Replace(send, `"text"`, `"raw"`, 1), 400, "base64"},
		{w.sender.Token, "WEB/jsonrpc", "{", 200, `"code":-32700`},
	} {
		status, header, body := w.raw(c.token, "POST", "/a2a/projects/"+c.path, c.body)
		equal(t, fmt.Sprint(c.path, status), fmt.Sprint(c.path, c.status))
		contains(t, body, c.says)
		equal(t, header.Get("Retry-After") != "", status == http.StatusTooManyRequests)
		equal(t, header.Get("WWW-Authenticate") != "", status == http.StatusUnauthorized)
	}
	equal(t, try(w.client.ListTasks(t.Context(), &a2a.ListTasksRequest{})).must(t).TotalSize, 1)

	try(w.Raw().ExecContext(t.Context(), `UPDATE delegation_messages SET message = 'secret'`)).must(t)
	status, _, body := w.raw(w.sender.Token, "GET", "/a2a/projects/WEB/tasks", "")
	equal(t, status, http.StatusServiceUnavailable)
	contains(t, body, `"message":"Docket could not complete that just now. Try again shortly."`)
}

func TestTheRateLimitHolds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, a2a.TransportProtocolJSONRPC, board.Options{RateLimit: 1})
	for range 100 {
		if status, header, _ := w.raw(w.sender.Token, "GET", "/a2a/projects/WEB/tasks", ""); status == http.StatusTooManyRequests {
			equal(t, header.Get("Retry-After"), "1")
			return
		}
	}
	t.Fatal("no request was refused")
}

func TestCheckFindsADelegationThatDisagreesWithItsTask(t *testing.T) {
	w := onOneBinding(t)
	w.start("Draw")
	try(w.Raw().ExecContext(t.Context(), `UPDATE delegations SET state = 'completed'`)).must(t)
	contains(t, try(w.Check(t.Context())).must(t)[0].String(), "WEB-1", "A2A state")
	try(w.Raw().ExecContext(t.Context(), `UPDATE delegations SET state = 'submitted'`)).must(t)
}

func TestACopyKeepsDelegations(t *testing.T) {
	if boardtest.OnPostgres() {
		t.Skip("a copy starts from SQLite")
	}
	w := onOneBinding(t)
	target := boardtest.New(t, board.Options{Path: boardtest.Postgres(t)})
	task := w.start("Draw")
	claim := w.claim()
	w.attach(claim, "cat.txt", "=^.^=")
	w.finish(claim, board.Completed, "Drawn")
	try(w.CopyTo(t.Context(), target.Board)).must(t)
	parts := delegation.Parts{History: 1, Artifacts: true}
	copied := try(target.Delegation(t.Context(), w.sender.Actor, string(task.ID), parts)).must(t)
	equal(t, copied, try(w.Delegation(t.Context(), w.sender.Actor, string(task.ID), parts)).must(t))
	equal(t, len(copied.Artifacts), 2)
}
