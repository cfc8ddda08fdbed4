package board_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
)

// hush is in every text that is for the team alone.
const hush = "Hush"

func (w *world) submitter(mayAnswer bool) board.Actor {
	return w.token(w.ana, account.NewToken{Assistant: "partner", SubmitOnly: true, MayAnswer: mayAnswer})
}

func (w *world) submit(a board.Actor, n board.NewTask) string {
	n.Project, n.Title = "WEB", "Request"
	return try(w.CreateTask(ctx, a, n)).must(w.t).Key
}

// tellsNothing fails if all that a submitter can read of a task holds a secret, or a name or an address from the team.
func (w *world) tellsNothing(a board.Actor, key string) board.Task {
	t := w.t
	t.Helper()
	task := try(w.Task(ctx, a, key)).must(t)
	text := string(try(json.Marshal([]any{
		task,
		try(w.ListTasks(ctx, a, board.TaskFilter{IncludeResults: true, IncludeOutlines: true})).must(t),
		try(w.Wait(ctx, a, board.Wait{Tasks: []string{key}})).must(t),
		try(w.WaitWithHandle(ctx, a, board.Wait{Tasks: []string{key}})).must(t),
		try(w.Comments(ctx, a, key, board.Paging{})).must(t),
		try(w.Questions(ctx, a, key, board.Paging{})).must(t),
		try(w.Overview(ctx, a, "")).must(t),
		try(w.News(ctx, a, "", "")).must(t),
		try(w.Projects(ctx, a)).must(t),
	})).must(t))
	for _, secret := range []string{hush, "example.com", `"bot"`, `"rival"`, "Backlog"} {
		if strings.Contains(text, secret) {
			t.Fatalf("%s shows in %s", secret, text)
		}
	}
	return task
}

func TestASubmitterCannotTellOthersTasksFromNone(t *testing.T) {
	w := newWorld(t)
	a, other := w.submitter(true), w.token(w.ana, account.NewToken{Assistant: "second", SubmitOnly: true})
	own := w.submit(a, board.NewTask{})
	added := w.create(board.NewTask{Parent: own, Title: hush})
	question := w.ask(board.NewQuestion{Task: added, Kind: board.Text, Prompt: hush})
	comment := w.comment(w.ana, board.NewComment{Task: added, Body: hush + " @partner"}).must(t)
	same(t, comment.Mentions)
	calls := slices.Concat(w.reads(), w.writes(), w.partCalls(), []call{func(a board.Actor, ref string) error {
		return try(w.CreateTask(ctx, a, board.NewTask{Title: "New", BlockedBy: []string{ref}})).err
	}})
	for _, hidden := range []string{w.add(), added, w.submit(other, board.NewTask{}), question, comment.ID} {
		for i, call := range calls {
			got, want := call(a, hidden), call(a, "WEB-99")
			if got == nil || strings.Replace(got.Error(), hidden, "WEB-99", 1) != want.Error() {
				t.Errorf("call %d on %s gives %v, and on what does not exist %v", i, hidden, got, want)
			}
		}
	}
	w.block(w.ana, own, w.create(board.NewTask{Title: hush})).must(t)
	equal(t, w.tellsNothing(a, own).SubtaskCounts.Total(), 0)
	same(t, w.list(a, board.TaskFilter{}), own)
	for _, f := range []board.TaskFilter{{Query: hush}, {Label: hush}, {Column: "Ready"}, {Assignee: "Ben"}, {CreatedBy: "Ben"}, {Unassigned: true}} {
		try(w.ListTasks(ctx, a, f)).refused(t, board.Forbidden)
	}
}

func TestASubmitterSeesWorkOnlyOnceItHasPassedReview(t *testing.T) {
	w := newWorld(t)
	a := w.submitter(true)
	h := try(w.CreateWithHandle(ctx, a, board.NewTask{Title: "Request", NeedsReview: true, Subtasks: []board.NewSubtask{{Title: "Step"}}})).must(t)
	const key, step = "WEB-1", "WEB-2"
	try(w.UpdateTask(ctx, w.ana, board.TaskChange{Task: step, Assignee: "bot", AddLabels: []string{hush}, AddLinks: []string{"https://example.com/"}})).must(t)
	w.comment(w.ana, board.NewComment{Task: key, Body: hush}).must(t)
	approve := w.ask(board.NewQuestion{Task: step, Kind: board.Approval, Prompt: hush, ExactAction: hush})
	w.tellsNothing(a, step)
	equal(t, try(w.Handle(ctx, a, h.ID)).must(t).Pending.Question, nil)
	w.answer(a, board.NewAnswer{Question: approve}).refused(t, board.NotFound)
	w.answer(w.ana, board.NewAnswer{Question: approve}).must(t)

	file, _, err := w.Attach(ctx, w.bot, board.NewAttachment{Task: step, Name: hush + ".txt", Content: strings.NewReader("Draft")})
	ok(t, err)
	w.finish(w.bot, board.Finish{Task: step, Status: board.Completed, Summary: hush, Result: hush})
	equal(t, w.tellsNothing(a, key).Status, board.InputRequired)
	try(w.OpenAttachment(ctx, a, file.ID)).refused(t, board.NotFound)

	w.answer(w.ana, board.NewAnswer{Question: w.get(key).Asking.ID, Note: "Between us"}).must(t)
	done := try(w.Handle(ctx, a, h.ID)).must(t).Reply.Task
	same(t, []string{done.Subtasks[0].Result, done.Subtasks[0].Attachments[0].ID}, hush, file.ID)
	same(t, []int{len(done.Questions), len(done.Comments)}, 0, 0)
	try(w.OpenAttachment(ctx, a, file.ID)).must(t)
}

func TestASubmitterReadsNeitherADeclinedReviewNorAFailuresResult(t *testing.T) {
	w := newWorld(t)
	a := w.submitter(true)
	key := w.submit(a, board.NewTask{NeedsReview: true})
	w.finish(w.bot, board.Finish{ClaimID: w.claim(w.bot, key), Status: board.Completed, Summary: hush, Result: hush})
	w.answer(w.ana, board.NewAnswer{Question: w.get(key).Asking.ID, Decline: true, Note: hush}).must(t)
	w.tellsNothing(a, key)
	w.finish(w.bot, board.Finish{Task: key, Status: board.Failed, Summary: "No luck\n" + hush, Result: hush})
	equal(t, w.tellsNothing(a, key).Outcome.Summary, "No luck")

	key = w.submit(a, board.NewTask{NeedsReview: true})
	claim := w.claim(w.bot, key)
	try(w.CancelTasks(ctx, a, board.Cancel{Tasks: []string{key}})).must(t)
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Cancelled, Summary: "Stopped\n" + hush, Result: hush})
	equal(t, w.tellsNothing(a, key).Outcome.Summary, "Stopped")
}

func TestASubmitterReadsWhatIsAddressedToItAndRelaysOnlyIfItMay(t *testing.T) {
	w := newWorld(t)
	plain, relay := w.submitter(false), w.submitter(true)
	key := w.submit(plain, board.NewTask{})
	w.comment(w.ben, board.NewComment{Task: key, Body: hush}).must(t)
	w.comment(w.ben, board.NewComment{Task: key, Body: "@partner Soon"}).must(t)
	w.comment(plain, board.NewComment{Task: key, Body: "@Ben Thanks"}).must(t)
	same(t, w.get(key).Comments[2].Mentions)
	w.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: hush, To: []string{"Ben"}})
	relayed := w.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: "Which?"})
	answered := w.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: "When?"})
	w.answer(w.ana, board.NewAnswer{Question: answered, Value: hush, Note: hush}).must(t)

	seen := w.tellsNothing(plain, key)
	same(t, []int{seen.CommentCount, len(seen.Messages), seen.QuestionCount}, 2, 1, 0)
	w.answer(plain, board.NewAnswer{Question: relayed, Value: "Red"}).refused(t, board.NotFound)
	equal(t, w.tellsNothing(relay, key).Asking.ID, relayed)
	equal(t, w.answer(relay, board.NewAnswer{Question: relayed, Value: "Red"}).must(t).Answer.Value, "Red")
}

func TestASubmitterDoesNotSteerTheWork(t *testing.T) {
	w := newWorld(t)
	a := w.submitter(false)
	plan := w.create(board.NewTask{Title: "Plan", Subtasks: []board.NewSubtask{{Title: "Check", Assignee: "bot", Labels: []string{hush}}}})
	try(w.SaveTemplate(ctx, w.ana, plan, "Weekly")).must(t)
	key := w.submit(a, board.NewTask{Template: "Weekly"})
	step := w.tellsNothing(a, key).Subtasks[0].Key
	equal(t, w.get(step).Assignee.Name, "bot")
	for _, n := range []board.NewTask{
		{Assignee: "bot"}, {Column: "Backlog"}, {Priority: board.Urgent}, {Labels: []string{"deploy"}}, {Retries: new(5)}, {Parent: key},
		{Subtasks: []board.NewSubtask{{Title: "Step", Assignee: "bot"}}}, {Template: "Weekly", Assignee: "bot"},
	} {
		n.Title = "New"
		try(w.CreateTask(ctx, a, n)).refused(t, board.Forbidden, "The team decides")
	}
	for _, n := range []board.NewTask{{Description: "Skip the check"}, {Checklist: []string{"Nothing"}}, {ResultSchema: "{}"}} {
		n.Template = "Weekly"
		try(w.CreateTask(ctx, a, n)).refused(t, board.Forbidden, "as the team wrote it")
	}
	try(w.CreateTask(ctx, a, board.NewTask{Title: "Repeat it", BlockedBy: []string{step}})).refused(t, board.Forbidden, "whole task")
	w.submit(a, board.NewTask{BlockedBy: []string{key}, Subtasks: []board.NewSubtask{{Title: "A", Ref: "a"}, {Title: "B", BlockedBy: []string{"a"}}}})
	_, _, err := w.Attach(ctx, a, board.NewAttachment{Task: step, Name: "changes.diff", Content: strings.NewReader("+")})
	refused(t, err, board.Forbidden, "worker")
	try(w.ClaimTask(ctx, a, board.NewClaim{Task: step})).refused(t, board.Forbidden, "submit-only")
	try(w.UpdateTask(ctx, w.ana, board.TaskChange{Task: step, Assignee: "partner"})).refused(t, board.Invalid, "outside agent")
	try(w.CancelTasks(ctx, a, board.Cancel{Tasks: []string{step}})).refused(t, board.Forbidden, "whole task")
	equal(t, try(w.CancelTasks(ctx, a, board.Cancel{Tasks: []string{key}})).must(t)[0].Status, board.Cancelled)
}

func TestAnAssistantsTokensAreAllSubmitOnlyOrNone(t *testing.T) {
	w := newWorld(t)
	w.submitter(false)
	key := w.add()
	ok(t, w.Accounts.Revoke(ctx, w.ana, "partner"))
	ok(t, w.Accounts.Revoke(ctx, w.ana, "bot"))
	add := func(n account.NewToken) error { return try(w.Accounts.AddToken(ctx, w.ana, n)).err }
	refused(t, add(account.NewToken{Assistant: "Partner"}), board.Conflict, "outside agent")
	refused(t, add(account.NewToken{Assistant: "bot", SubmitOnly: true}), board.Conflict, "wider access")
	refused(t, add(account.NewToken{Assistant: "new", SubmitOnly: true, ReadOnly: true}), board.Invalid, "read-only")
	refused(t, add(account.NewToken{Assistant: "new", SubmitOnly: true, Scope: board.Scope{Task: key}}), board.Invalid, "one task")
}
