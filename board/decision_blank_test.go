package board_test

import (
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/notify"
	"docket/board/policy"
	"docket/board/standing"
)

// holdsNo checks that a word is nowhere in SQLite's files, or in any of PostgreSQL's rows.
func (w *world) holdsNo(word string) {
	w.t.Helper()
	if !boardtest.OnPostgres() {
		equal(w.t, inFiles(w.t, w.Path, word), false)
		return
	}
	var tables string
	ok(w.t, w.file().QueryRowContext(ctx, `SELECT COALESCE(string_agg(tablename, ' '), '') FROM pg_tables WHERE schemaname = current_schema()
		AND strpos(CAST(query_to_xml('SELECT * FROM ' || tablename, TRUE, TRUE, '') AS TEXT), $1) > 0`, word).Scan(&tables))
	equal(w.t, tables, "")
}

func TestBlankedTextIsGoneFromEverywhere(t *testing.T) {
	t.Parallel()
	secret := func(task string) board.NewQuestion {
		return board.NewQuestion{
			Task: task, Project: "WEB", Kind: board.Approval, Prompt: "xyzzyprompt", Details: "xyzzydetails", Editable: true,
			ExactAction: strings.Repeat("xyzzyaction ", 5000),
		}
	}
	// watched makes a task that waits for key, and a handle on each. end ends key, and the other then ends too.
	watched := func(w *world, key string, end func()) {
		dependent := try(w.CreateWithHandle(ctx, w.bot, board.NewTask{Project: "WEB", Title: "Next", BlockedBy: []string{key}})).must(w.t).Pending.Task.Key
		w.handleFor(w.bot, board.Wait{Tasks: []string{key}})
		end()
		w.cancel(dependent)
	}
	submit := func(w *world) (key, review string) {
		parent := try(w.CreateWithHandle(ctx, w.bot, board.NewTask{Project: "WEB", Title: "Plan"})).must(w.t).Pending.Task.Key
		key = w.create(board.NewTask{Parent: parent, NeedsReview: true})
		review = w.finish(w.bot, board.Finish{Task: key, Status: board.Completed, Summary: "xyzzysummary", Result: strings.Repeat("xyzzyresult ", 5000)}).Review.ID
		w.handleFor(w.bot, board.Wait{Question: review})
		return key, review
	}
	for name, decide := range map[string]func(*world) string{
		"an approval with its own task": func(w *world) string {
			q := try(w.AskWithHandle(ctx, w.bot, secret(""))).must(w.t).Pending.Question
			watched(w, q.Task, func() {
				w.answer(w.ana, board.NewAnswer{Question: q.ID, ExactAction: new("xyzzyedit"), Note: "xyzzynote"}).must(w.t)
			})
			return q.ID
		},
		"one whose task was cancelled": func(w *world) string {
			q := try(w.AskWithHandle(ctx, w.bot, secret(""))).must(w.t).Pending.Question
			watched(w, q.Task, func() { w.cancel(q.Task) })
			return q.ID
		},
		"one under a policy, beside another": func(w *world) string {
			w.needTwoApprovals()
			key := w.add()
			id := w.ask(secret(key))
			w.answer(w.ben, board.NewAnswer{Question: id, ExactAction: new("xyzzyedit"), Note: "xyzzyfirst"}).must(w.t)
			w.decline(try(w.AskWithHandle(ctx, w.bot, choice(key))).must(w.t).Pending.Question.ID, "Neither")
			w.decline(id, "xyzzynote")
			return id
		},
		"an accepted review": func(w *world) string {
			key, review := submit(w)
			watched(w, key, func() { w.approve(review) })
			w.end(w.get(key).Parent, board.Completed)
			return review
		},
		"an accepted review with a long summary, among many awaited tasks": func(w *world) string {
			key := w.create(board.NewTask{NeedsReview: true})
			long := strings.Repeat("xyzzy ", 150)
			review := w.finish(w.bot, board.Finish{Task: key, Status: board.Completed, Summary: long, Result: long}).Review.ID
			awaited := []string{key}
			for range 40 {
				other := w.add()
				w.finish(w.bot, board.Finish{Task: other, Status: board.Completed, Summary: "Done", Result: strings.Repeat("plain ", 200)})
				awaited = append(awaited, other)
			}
			w.handleFor(w.bot, board.Wait{Tasks: awaited})
			w.approve(review)
			return review
		},
		"a review that was sent back": func(w *world) string {
			_, review := submit(w)
			w.decline(review, "xyzzynote\nmore")
			return review
		},
		"a review that a person completed past": func(w *world) string {
			key, review := submit(w)
			w.end(key, board.Completed)
			w.reopen(key)
			w.decline(try(w.AskWithHandle(ctx, w.bot, choice(key))).must(w.t).Pending.Question.ID, "Neither")
			return review
		},
		"a deleted task's": func(w *world) string {
			key := w.create(board.NewTask{Title: "xyzzytitle"})
			w.attach(w.bot, board.NewAttachment{Task: key, Name: "xyzzy.txt", Content: strings.NewReader("xyzzycontent")}).must(w.t)
			asked := secret(key)
			asked.Attachments = []string{"xyzzy.txt"}
			id := w.approved(asked)
			ok(w.t, w.DeleteTask(ctx, w.ana, key))
			return id
		},
		"a review of claimed work, edited under a policy": func(w *world) string {
			w.needTwoApprovals()
			key, claim := w.claimed(board.NewTask{NeedsReview: true})
			id := w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed, Summary: "xyzzysummary", Result: "xyzzyresult"}).Review.ID
			w.handleFor(w.bot, board.Wait{Tasks: []string{key}})
			shown := w.answer(w.ben, board.NewAnswer{Question: id, ExactAction: new("xyzzyedit"), Note: "xyzzyfirst"}).must(w.t).TextID
			w.answer(w.ana, board.NewAnswer{Question: id, Shown: shown, Note: "xyzzynote"}).must(w.t)
			return id
		},
		"one that was partly approved when its task was deleted": func(w *world) string {
			w.needTwoApprovals()
			q := try(w.AskWithHandle(ctx, w.bot, secret(""))).must(w.t).Pending.Question
			w.answer(w.ben, board.NewAnswer{Question: q.ID, ExactAction: new("xyzzyedit"), Note: "xyzzyfirst"}).must(w.t)
			ok(w.t, w.DeleteTask(ctx, w.ana, q.Task))
			return q.ID
		},
		"a prompt that made a standing permission": func(w *world) string { return w.permitAndUse(w.add(), "xyzzy") },
		"a deleted task's prompt that made one": func(w *world) string {
			key := w.add()
			id := w.permitAndUse(key, "xyzzy")
			ok(w.t, w.DeleteTask(ctx, w.ana, key))
			return id
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.WebhookChannel, Project: "WEB", Address: "https://hooks.example.com/"})).must(t)
			try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.EmailChannel, Address: "ana@example.com"})).must(t)
			id := decide(w)
			before := w.decision(id)
			contains(t, exported(t, w.Board.Board, ""), "xyzzy")
			w.Clock.Advance(time.Second)

			ok(t, w.BlankDecision(ctx, w.ana, id))
			w.holdsNo("xyzzy")
			same(t, w.list(w.ana, board.TaskFilter{Query: "xyzzyprompt"}))
			after := w.decision(id)
			same(t, []string{after.SHA256, after.Task, string(after.State), after.BlankedBy.Name}, before.SHA256, before.Task, string(before.State), "Ana")
			same(t, []time.Time{after.EndedAt, after.BlankedAt}, before.EndedAt, w.Clock.Now())
			equal(t, after.DecidedBy, before.DecidedBy)
			w.unchanged(func() { ok(t, w.BlankDecision(ctx, w.ana, id)) })
			w.sound()
			try(importExport(w.Board.Board, exported(t, w.Board.Board, "WEB"), board.Import{Project: "COPY"})).must(t)
		})
	}
}

// permitAndUse makes a standing permission for make TARGET from a prompt on a task, and uses it on another. It returns the prompt's id.
func (w *world) permitAndUse(key, target string) string {
	n := permission(key, "")
	n.ExactAction, n.Action = "make "+target, &policy.Action{Tool: policy.Bash, Commands: []policy.Command{{Dir: ".", Words: []string{"make", target}}}}
	id, ended := w.prompting(ctx, n)
	w.answer(w.ana, board.NewAnswer{Question: id, Standing: standing.Choice{Scope: standing.ForProject, Rule: n.Action.Offers()[0].ID(), Life: time.Hour}}).must(w.t)
	ended().must(w.t)
	n.Task = w.add()
	equal(w.t, try(w.AskPermission(ctx, w.bot, n)).must(w.t).State, board.Accepted)
	return id
}

func TestBlankingAnImportedPromptErasesOnlyItsOwnUses(t *testing.T) {
	w := newWorld(t)
	w.permitAndUse(w.add(), "xyzzy")
	w.permitAndUse(w.add(), "plugh")
	try(importExport(w.Board.Board, exported(t, w.Board.Board, "WEB"), board.Import{Project: "COPY"})).must(t)
	ok(t, w.BlankDecision(ctx, w.ana, w.get("COPY-1").Questions[0].ID))
	noteOfUse := func(key string) string { return w.history(w.ana, key)[0].Note }
	same(t, []string{noteOfUse("COPY-2"), noteOfUse("COPY-4"), noteOfUse("WEB-2")}, "", "make plugh", "make xyzzy")
}

func TestBlankingOneDecisionLeavesTheTasksOthers(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{Title: "Essay", NeedsReview: true})
	submit := func() string {
		return w.finish(w.bot, board.Finish{Task: key, Status: board.Completed, Summary: "Done", Result: "Text"}).Review.ID
	}
	first := submit()
	w.decline(first, "Again")
	w.Clock.Advance(time.Second)
	second := submit()
	w.approve(second)
	ok(t, w.BlankDecision(ctx, w.ana, first))
	task := w.get(key)
	same(t, []string{task.Title, task.Outcome.Summary, task.Outcome.Result, w.decision(second).Approved()}, "Essay", "Done", "Text", "Text")
}

func TestNobodyCollectsABlankedApprovalAsIfItWereWhole(t *testing.T) {
	w := newWorld(t)
	handle := try(w.AskWithHandle(ctx, w.bot, board.NewQuestion{Kind: board.Approval, Prompt: "Ship?", ExactAction: "make ship"})).must(t)
	asked := handle.Pending.Question
	next := w.create(board.NewTask{BlockedBy: []string{asked.Task}})
	w.approve(asked.ID)
	ok(t, w.BlankDecision(ctx, w.ana, asked.ID))
	reply := w.poll(handle.ID).Reply
	same(t, []bool{reply.Waited.Question.Blanked, reply.Task.Questions[0].Blanked, w.question(asked.ID).Blanked}, true, true, true)
	contains(t, reply.Task.Outcome.Summary, "Do not act on it")
	contains(t, w.get(next).BlockedBy[0].Summary, "Do not act on it")

	n := permission(w.add(), "back")
	prompt := w.stranded(n)
	w.approve(prompt)
	ok(t, w.BlankDecision(ctx, w.ana, prompt))
	try(w.AskPermission(ctx, w.bot, n)).refused(t, board.Conflict, "Ask again")
}

func TestBlankingNeedsAPasskeyWhereAPolicyDoes(t *testing.T) {
	w := newWorld(t)
	id := w.approved(approval(w.add()))
	try(w.file().ExecContext(ctx, `UPDATE projects SET approvals_needed = 1, approvals_need_passkey = TRUE`)).must(t)
	w.unchanged(func() {
		refused(t, w.BlankDecision(ctx, w.ana, id), board.Forbidden, "passkey to blank a decision of WEB-1")
	})
}
