package board_test

import (
	"io/fs"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/colour"
	"docket/board/policy"
	"docket/board/reference"
	"docket/migrations"
)

func TestASentTreeArrivesWithItsCommentsAndFiles(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	top := w.create(board.NewTask{
		Title: "Launch", Labels: []string{"big"}, Checklist: []string{"One", "Two"}, Links: someLinks(1), Due: "2027-05-01", Assignee: "Ben",
		Subtasks: []board.NewSubtask{{Ref: "a", Title: "Draft"}, {Title: "Publish", BlockedBy: []string{"a"}, Assignee: "bot"}},
	})
	steps := w.stepsOf(top)
	w.update(w.bot, board.TaskChange{Task: top, Check: []string{"Two"}})
	w.comment(w.ben, board.NewComment{Task: top, Body: "A remark"}).must(t)
	_, _, err := w.Attach(ctx, w.bot, board.NewAttachment{Task: steps[0], Name: "draft.txt", Content: strings.NewReader("The draft")})
	ok(t, err)
	claimID := w.claim(w.bot, steps[0])
	w.unchanged(func() {
		try(w.SendTree(ctx, w.ana, top, "SEC")).refused(t, board.Conflict, steps[0])
		try(w.SendTree(ctx, w.ana, top, "WEB")).refused(t, board.Invalid)
		try(w.SendTree(ctx, w.ben, top, "SEC")).refused(t, board.NotFound)
		try(w.SendTree(ctx, w.bot, top, "SEC")).refused(t, board.Forbidden)
	})
	w.finish(w.bot, board.Finish{ClaimID: claimID, Status: board.Completed, Result: "Done well"})

	replies := together(3, func(int) (board.Task, error) { return w.SendTree(ctx, w.ana, top, "SEC") })
	made := replies[oneWins(t, replies, board.Conflict)].value
	equal(t, []any{made.Key, made.Title, made.Column, made.Due, made.Labels, len(made.Links), made.Assignee == nil, made.SentFrom},
		[]any{"SEC-1", "Launch", "Backlog", "2027-05-01", []string{"big"}, 1, true, top})
	same(t, pluck(made.Checklist, func(item board.ChecklistItem) bool { return item.Done }), false, true)
	equal(t, []string{made.Comments[0].By.Name, made.Comments[0].Body}, []string{"Ben", "A remark"})
	draft, publish := w.get("SEC-2"), w.get("SEC-3")
	equal(t, []any{draft.Status, draft.Outcome.Result, draft.Outcome.By.Name}, []any{board.Completed, "Done well", "bot"})
	equal(t, []any{publish.Assignee.Name, publish.BlockedBy[0].Key, publish.Blocked}, []any{"bot", "SEC-2", false})
	same(t, w.list(w.ana, board.TaskFilter{Project: "SEC", Query: "well"}), "SEC-2")
	original := w.get(top)
	equal(t, []any{original.Status, original.Archived, original.SentTo}, []any{board.Cancelled, true, "SEC-1"})
	w.passesCheck() // which also compares the file with its hash
	equal(t, draft.Attachments[0].SHA256, w.get(steps[0]).Attachments[0].SHA256)

	// Nothing tells Ben, or a reader of the export, of the private project.
	equal(t, try(w.Task(ctx, w.ben, top)).must(t).SentTo, "")
	equal(t, strings.Contains(exported(t, w.Board.Board, "WEB"), "SEC"), false)
	ok(t, w.DeleteTask(ctx, w.ana, top))
	equal(t, w.get("SEC-1").SentFrom, "")
}

func TestUnderAPolicyOnlyAnAdminSendsATree(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	w.govern(policy.Policy{Needed: 1})
	key, done := w.add(), w.create(board.NewTask{Project: "OPS", NeedsReview: true})
	w.end(done, board.Completed)
	try(w.SendTree(ctx, w.ben, key, "OPS")).refused(t, board.Forbidden, "admin")
	try(w.SendTree(ctx, w.ben, done, "WEB")).refused(t, board.Forbidden, "admin")
	sent := try(w.SendTree(ctx, w.ana, key, "OPS")).must(t)
	try(w.SendTree(ctx, w.ben, sent.Key, "WEB")).must(t)
}

func TestASentTreeKeepsItsEndingsReferencesAndColours(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	named, key := w.create(board.NewTask{Project: "OPS", Labels: []string{"old"}}), w.create(board.NewTask{Project: "WEB", Labels: []string{"old", "new"}})
	ok(t, w.SetLabelColour(ctx, w.ana, "WEB", "old", "red"))
	ok(t, w.SetLabelColour(ctx, w.ana, "WEB", "new", "teal"))
	w.comment(w.ben, board.NewComment{Task: key, Body: "Like " + named}).must(t)
	w.end(key, board.Completed)
	w.Clock.Advance(time.Hour)

	ok(t, w.ArchiveProject(ctx, w.ana, "OPS", true))
	try(w.SendTree(ctx, w.ben, key, "OPS")).refused(t, board.Conflict, "OPS is archived")
	ok(t, w.ArchiveProject(ctx, w.ana, "OPS", false))
	made := try(w.SendTree(ctx, w.ben, key, "OPS")).must(t).Key
	w.passesCheck() // which compares the time of the ending with its outcome's
	same(t, pluck(try(w.References.MentionedIn(ctx, w.ben, named)).must(t).Tasks, func(r reference.Task) string { return r.Key }), made, key)
	equal(t, try(w.LabelColours(ctx, w.ben, "OPS")).must(t), colour.Chosen{"new": "teal"})

	ok(t, w.ArchiveProject(ctx, w.ana, "OPS", true))
	try(w.SendTree(ctx, w.ben, made, "WEB")).refused(t, board.Conflict, "OPS is archived")
	ok(t, w.DeleteProject(ctx, w.ana, "OPS", "OPS"))
	equal(t, w.get(key).SentTo, "")
	ok(t, w.FinishDeleting(ctx))
	w.passesCheck()
}

func TestDeletingACommentDeletesTheCopiesThatSendingMade(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	w.Project(board.NewProject{Key: "SEC", Private: true})
	first := w.create(board.NewTask{Project: "WEB"})
	for _, body := range []string{"xyzzy", "Tpyo", "plugh", "Kept"} {
		w.comment(w.ben, board.NewComment{Task: first, Body: body}).must(t)
	}
	between := try(w.SendTree(ctx, w.ana, first, "OPS")).must(t).Key
	last := try(w.SendTree(ctx, w.ana, between, "SEC")).must(t).Key
	ok(t, w.DeleteTask(ctx, w.ana, between))
	originals, copies := w.get(first).Comments, w.get(last).Comments

	ok(t, w.ArchiveProject(ctx, w.ana, "SEC", true))
	try(w.DeleteComment(ctx, w.ana, copies[0].ID)).refused(t, board.Conflict, "archived")
	try(w.DeleteComment(ctx, w.ben, originals[0].ID)).must(t) // who does not see SEC
	w.holdsNo("xyzzy")
	ok(t, w.ArchiveProject(ctx, w.ana, "SEC", false))

	w.editComment(w.ben, originals[1].ID, "Typo")
	try(w.DeleteComment(ctx, w.ana, copies[1].ID)).must(t)
	try(w.DeleteComment(ctx, w.ana, copies[2].ID)).must(t)
	w.holdsNo("plugh")
	same(t, commentBodies(w.get(first).Comments), "Typo", "Kept")
	same(t, commentBodies(w.get(last).Comments), "Kept")
	w.passesCheck()
}

func TestBlankingAReviewErasesItsOutcomeWhereThatWasSent(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	key := w.create(board.NewTask{Project: "WEB", NeedsReview: true})
	review := w.finish(w.bot, board.Finish{Task: key, Status: board.Completed, Summary: "xyzzysummary", Result: "xyzzyresult"}).Review.ID
	w.approve(review)
	w.Clock.Advance(time.Hour)
	between := try(w.SendTree(ctx, w.ana, key, "OPS")).must(t).Key
	last := try(w.SendTree(ctx, w.ana, between, "WEB")).must(t)
	equal(t, last.Outcome.Result, "xyzzyresult")
	ok(t, w.ArchiveProject(ctx, w.ana, "OPS", true))

	ok(t, w.BlankDecision(ctx, w.ana, review))
	w.holdsNo("xyzzy")
	equal(t, w.get(last.Key).Outcome.Summary, w.get(key).Outcome.Summary)
	w.passesCheck()
}

func TestBlankingReachesASentCopyWhateverIsGoneBeforeIt(t *testing.T) {
	t.Parallel()
	deleting := func(w *world, keys ...string) {
		for _, key := range keys {
			ok(w.t, w.DeleteTask(ctx, w.ana, key))
		}
	}
	for name, lose := range map[string]func(*world){
		"the original":        func(w *world) { deleting(w, "WEB-1") },
		"the copy in between": func(w *world) { deleting(w, "OPS-1") },
		"both their projects": func(w *world) {
			for _, key := range []string{"WEB", "OPS"} {
				ok(w.t, w.ArchiveProject(ctx, w.ana, key, true))
				ok(w.t, w.DeleteProject(ctx, w.ana, key, key))
			}
			ok(w.t, w.FinishDeleting(ctx))
		},
		"both, before the upgrade": func(w *world) {
			deleting(w, "WEB-1", "OPS-1")
			file := "sqlite/0021_sent_outcomes.sql"
			if boardtest.OnPostgres() {
				file = "postgres/0011_sent_outcomes.sql"
			}
			try(w.file().ExecContext(ctx, `DROP TABLE sent_outcomes;`+string(try(fs.ReadFile(migrations.Files, file)).must(w.t)))).must(w.t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			key := w.create(board.NewTask{NeedsReview: true})
			w.Project(board.NewProject{Key: "OPS"})
			w.Project(board.NewProject{Key: "END"})
			review := w.finish(w.bot, board.Finish{Task: key, Status: board.Completed, Summary: "xyzzysummary", Result: "xyzzyresult"}).Review.ID
			w.answer(w.ana, board.NewAnswer{Question: review, ExactAction: new("xyzzyedit")}).must(t)
			w.Clock.Advance(time.Hour)
			last := try(w.SendTree(ctx, w.ana, try(w.SendTree(ctx, w.ana, key, "OPS")).must(t).Key, "END")).must(t)
			equal(t, last.Outcome.Result, "xyzzyedit")
			// Its handle's stored reply shows the copy's outcome.
			next := try(w.CreateWithHandle(ctx, w.bot, board.NewTask{Project: "END", Title: "Next", BlockedBy: []string{last.Key}})).must(t)
			w.cancel(next.Pending.Task.Key)
			lose(w)

			ok(t, w.BlankDecision(ctx, w.ana, review))
			w.holdsNo("xyzzy")
			contains(t, w.get(last.Key).Outcome.Summary, "Do not act on it")
			w.passesCheck()
		})
	}
}

func TestBlankingReachesEachCopyOfAStepAndNoOtherTasks(t *testing.T) {
	w := newWorld(t)
	top := w.add()
	var steps, reviews []string
	for range 2 {
		step := w.create(board.NewTask{Parent: top, NeedsReview: true})
		review := w.finish(w.bot, board.Finish{Task: step, Status: board.Completed, Summary: "Done", Result: "Text"}).Review.ID
		w.approve(review)
		steps, reviews = append(steps, step), append(reviews, review)
	}
	w.Project(board.NewProject{Key: "OPS"})
	for _, key := range []string{steps[0], top} {
		try(w.SendTree(ctx, w.ana, key, "OPS")).must(t)
	}
	ok(t, w.BlankDecision(ctx, w.ana, reviews[0]))
	same(t, pluck([]string{"OPS-1", "OPS-3", "OPS-4"}, func(key string) string { return w.get(key).Outcome.Result }), "", "", "Text")
}
