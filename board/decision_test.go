package board_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	approvals "docket/board/approval"
	"docket/board/decision"
	"docket/board/policy"
)

func (w *world) decision(id string) decision.Decision {
	w.t.Helper()
	return try(w.Decisions.Get(ctx, w.ana, id)).must(w.t)
}

// decisions lists ids, two to a page.
func (w *world) decisions(a board.Actor, f decision.Filter) (ids []string) {
	w.t.Helper()
	for p := (board.Paging{Limit: 2}); ; {
		page := try(w.Decisions.List(ctx, a, f, p)).must(w.t)
		ids = append(ids, pluck(page.Items, func(d decision.Listed) string { return d.ID })...)
		if p.Cursor = page.Next; p.Cursor == "" {
			return ids
		}
	}
}

func (w *world) changed(a board.Actor, f board.QuestionFilter) (all []board.ChangedQuestion) {
	w.t.Helper()
	for f.Limit = 2; ; {
		page := try(w.AllQuestions(ctx, a, f)).must(w.t)
		all = append(all, page.Items...)
		if f.Cursor = page.Next; f.Cursor == "" {
			return all
		}
	}
}

func (w *world) changedIDs(a board.Actor, f board.QuestionFilter) []string {
	w.t.Helper()
	return pluck(w.changed(a, f), func(q board.ChangedQuestion) string { return q.ID })
}

// approved asks for an approval that Ana gives.
func (w *world) approved(n board.NewQuestion) string {
	w.t.Helper()
	id := w.ask(n)
	w.approve(id)
	return id
}

func (w *world) needTwoApprovals() {
	w.t.Helper()
	ok(w.t, w.SetPolicy(ctx, w.ana, "WEB", approvals.NewPolicy{Policy: policy.Policy{Needed: 2}}))
}

func hashOfLines(texts ...string) string {
	var lines strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&lines, "%x\n", sha256.Sum256([]byte(text)))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(lines.String())))
}

func TestADecisionIsWholeAfterItsTreeIsDeleted(t *testing.T) {
	w := newWorld(t)
	w.needTwoApprovals()
	parent := w.add()
	key := w.create(board.NewTask{Parent: parent, Title: "Deploy"})
	w.attach(w.bot, board.NewAttachment{Task: key, Name: "plan.txt", Content: strings.NewReader("the plan")}).must(t)
	asked := w.Clock.Now()
	id := w.ask(board.NewQuestion{
		Task: key, Kind: board.Approval, Prompt: "Ship?", Details: "배포", ExactAction: "make ship", Editable: true, Attachments: []string{"plan.txt"},
	})
	w.answer(w.ben, board.NewAnswer{Question: id, ExactAction: new("make ship -j1"), Note: "Slowly"}).must(t)
	same(t, w.decisions(w.ana, decision.Filter{}))
	w.Clock.Advance(time.Minute)
	w.answer(w.ana, board.NewAnswer{Question: id, Shown: w.question(id).TextID}).must(t)
	open, other := w.ask(approval(parent)), w.ask(choice(parent))
	w.answer(w.ben, board.NewAnswer{Question: open, Note: "Fine"}).must(t)
	w.update(w.ana, board.TaskChange{Task: key, Title: "Renamed"})

	check := func() {
		d := w.decision(id)
		same(t, []string{d.Project, d.Task, d.TaskTitle, d.Prompt, d.Details, d.Proposed, d.Approved(), d.Note, d.AskedBy.Name, d.AskedBy.Owner, d.DecidedBy.Name},
			"WEB", key, "Deploy", "Ship?", "배포", "make ship", "make ship -j1", "Ben, approving: Slowly", "bot", "Ana", "Ana")
		same(t, pluck(d.Approvals, func(a approvals.Approval) string { return fmt.Sprint(a.By.Name, " ", a.At.Sub(asked)) }), "Ben 0s", "Ana 1m0s")
		equal(t, d.ApprovalsNeeded, 2)
		same(t, d.Files, decision.File{Name: "plan.txt", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("the plan")))})
		equal(t, d.SHA256, hashOfLines("Ship?", "배포", "make ship", "make ship -j1", "Ben, approving: Slowly", "the plan"))
		w.sound()
	}
	check()
	var stored string
	ok(t, w.file().QueryRowContext(ctx, `SELECT details || exact_action FROM decisions`).Scan(&stored))
	equal(t, stored, "") // the question has them

	ok(t, w.DeleteTask(ctx, w.ana, parent))
	check()
	equal(t, w.decision(id).TaskDeleted(), true)
	withdrawn := w.decision(open)
	same(t, []string{string(withdrawn.State), withdrawn.Note}, "withdrawn", "The task was deleted.\n\nBen, approving: Fine")
	try(w.Decisions.Get(ctx, w.ana, other)).refused(t, board.NotFound)
	try(w.Question(ctx, w.ana, id)).refused(t, board.NotFound)
	kept := w.changed(w.bot, board.QuestionFilter{})
	same(t, pluck(kept, func(q board.ChangedQuestion) string { return q.ID }), id, open)
	equal(t, kept[0].Answer.ExactAction, "make ship -j1")
}

func TestDecisionsAreFiltered(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	ok(t, w.Accounts.ChangeTimeZone(ctx, w.ana, "Asia/Seoul"))
	seoul := try(time.LoadLocation("Asia/Seoul")).must(t)
	tomorrow := w.Clock.Now().In(seoul).AddDate(0, 0, 1)
	midnight := time.Date(tomorrow.Year(), tomorrow.Month(), tomorrow.Day(), 0, 0, 0, 0, seoul)
	w.Clock.Advance(midnight.Sub(w.Clock.Now()) - time.Millisecond)

	first := w.approved(approval(w.add()))
	w.Clock.Advance(time.Millisecond)
	declined := try(w.Ask(ctx, w.rival, board.NewQuestion{Project: "OPS", Kind: board.Approval, Prompt: "May I?"})).must(t).Question.ID
	w.answer(w.ben, board.NewAnswer{Question: declined, Decline: true, Note: "No"}).must(t)
	prompt, ended := w.prompting(ctx, permission(w.add(), ""))
	w.approve(prompt)
	ended().must(t)
	w.answer(w.ana, board.NewAnswer{Question: w.ask(choice(w.add())), Value: "Red"}).must(t)
	w.needTwoApprovals()
	review := w.finish(w.bot, board.Finish{Task: w.create(board.NewTask{NeedsReview: true}), Status: board.Completed}).Review.ID
	w.answer(w.ben, board.NewAnswer{Question: review}).must(t)
	w.approve(review)
	expiring := approval(w.add())
	expiring.ExpiresIn = time.Second
	expired := w.ask(expiring)
	w.Clock.Advance(time.Second)

	day := midnight.Format(time.DateOnly)
	for f, want := range map[decision.Filter][]string{
		{}:                                      {expired, review, prompt, declined, first},
		{Project: "ops"}:                        {declined},
		{Kind: decision.Review}:                 {review},
		{State: decision.Expired}:               {expired},
		{Permissions: decision.OnlyPermissions}: {prompt},
		{Permissions: decision.WithoutPermissions, State: decision.Accepted}: {review, first},
		{DecidedBy: "ben@example.com"}:                                       {review, declined},
		{DecidedBy: "nobody"}:                                                nil,
		{AskedBy: "rival@assistant"}:                                         {declined},
		{AskedBy: "Ana", DecidedBy: "Ben"}:                                   {review},
		{From: day, To: day}:                                                 {expired, review, prompt, declined},
		{To: midnight.AddDate(0, 0, -1).Format(time.DateOnly)}:               {first},
	} {
		same(t, w.decisions(w.ana, f), want...)
	}
	for _, f := range []decision.Filter{{Kind: "choice"}, {State: "open"}, {Permissions: "yes"}, {From: "2027-02-30"}} {
		try(w.Decisions.List(ctx, w.ana, f, board.Paging{})).refused(t, board.Invalid)
	}
	people := try(w.Decisions.People(ctx, w.ana)).must(t)
	same(t, pluck(people.Deciders, board.Who.Address), "ana@example.com", "ben@example.com")
	same(t, pluck(people.Askers, board.Who.Address), "ana@example.com", "ben@example.com", "bot@assistant", "rival@assistant")
}

func TestDecisionsKeepToTheCallersScope(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	parent := w.add()
	gone, hiddenTask := w.under(parent), w.create(board.NewTask{Project: "SEC"})
	inTree, deleted := w.approved(approval(w.under(parent))), w.approved(approval(gone))
	beside, hidden := w.approved(approval(w.add())), w.approved(approval(hiddenTask))
	ok(t, w.DeleteTask(ctx, w.ana, gone))
	ok(t, w.DeleteTask(ctx, w.ana, hiddenTask))
	viewer, scoped := w.Person("Vera", board.Viewer).Actor, w.scoped(parent)

	for _, a := range []board.Actor{w.ben, w.rival, viewer, w.token(w.ana, account.NewToken{Assistant: "web", Scope: board.Scope{Project: "WEB"}})} {
		same(t, w.decisions(a, decision.Filter{}), beside, deleted, inTree)
		same(t, w.changedIDs(a, board.QuestionFilter{}), inTree, deleted, beside)
		try(w.Decisions.Get(ctx, a, hidden)).refused(t, board.NotFound)
		try(w.Decisions.List(ctx, a, decision.Filter{Project: "SEC"}, board.Paging{})).refused(t, board.NotFound)
		try(w.AllQuestions(ctx, a, board.QuestionFilter{Project: "SEC"})).refused(t, board.NotFound)
	}
	same(t, w.decisions(scoped, decision.Filter{}), inTree)
	same(t, w.changedIDs(scoped, board.QuestionFilter{}), inTree)
	for _, id := range []string{deleted, beside, hidden} {
		try(w.Decisions.Get(ctx, scoped, id)).refused(t, board.NotFound)
	}
	w.unchanged(func() {
		refused(t, w.BlankDecision(ctx, w.ben, hidden), board.NotFound)
		for _, a := range []board.Actor{w.ben, w.bot, viewer} {
			refused(t, w.BlankDecision(ctx, a, beside), board.Forbidden)
		}
	})
}

func TestAPollerMissesNoEndingThoughTheClockGoesBackOrAFileIsOld(t *testing.T) {
	w := newWorld(t)
	early := w.ask(approval(w.add()))
	imported := w.approved(approval(w.add()))
	file := exported(t, w.Board.Board, "WEB")
	w.Clock.Advance(time.Hour)
	late := w.ask(choice(w.add()))
	poll := func(after board.ChangedQuestion) []board.ChangedQuestion {
		all := w.changed(w.bot, board.QuestionFilter{Since: after.ChangedAt.Format(time.RFC3339Nano)})
		equal(t, all[0].ID, after.ID)
		return all[1:]
	}
	seen := w.changed(w.bot, board.QuestionFilter{Since: "30m"})
	same(t, pluck(seen, func(q board.ChangedQuestion) string { return q.ID }), late)

	w.Clock.Advance(-10 * time.Minute)
	w.approve(early)
	seen = poll(seen[0])
	same(t, pluck(seen, func(q board.ChangedQuestion) string { return q.ID + string(q.State) }), early+"accepted")
	equal(t, w.question(early).CollectedAt.IsZero(), true)

	ok(t, w.BlankDecision(ctx, w.ana, imported))
	seen = poll(seen[0])
	same(t, pluck(seen, func(q board.ChangedQuestion) bool { return q.Blanked }), true)

	try(importExport(w.Board.Board, file, board.Import{Project: "OLD"})).must(t)
	same(t, pluck(poll(seen[0]), func(q board.ChangedQuestion) string { return q.Task }), "OLD-1", "OLD-2")
	same(t, w.changedIDs(w.bot, board.QuestionFilter{Project: "WEB", State: board.Unanswered}), late)
	same(t, w.changedIDs(w.bot, board.QuestionFilter{Project: "WEB", Kind: board.Approval}), early, imported)
	for _, f := range []board.QuestionFilter{{Kind: "vote"}, {State: "done"}, {Since: "lately"}} {
		try(w.AllQuestions(ctx, w.bot, f)).refused(t, board.Invalid)
	}
}

func TestAPollerMissesNoEndingAmongProjectsThatWriteAtOnce(t *testing.T) {
	w := newWorld(t)
	const projects, each = 4, 15
	var writers sync.WaitGroup
	for p := range projects {
		key := fmt.Sprint("P", p)
		w.Project(board.NewProject{Key: key})
		writers.Go(func() {
			for range each {
				asked, err := w.Ask(ctx, w.bot, board.NewQuestion{Project: key, Kind: board.Approval, Prompt: "May I?"})
				if err == nil {
					_, err = w.AnswerQuestion(ctx, w.ana, board.NewAnswer{Question: asked.Question.ID})
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	done := make(chan struct{})
	go func() {
		writers.Wait()
		close(done)
	}()
	ended, f := map[string]bool{}, board.QuestionFilter{}
	for last := false; !last; {
		select {
		case <-done:
			last = true
		default:
		}
		for _, q := range w.changed(w.bot, f) {
			f.Since = q.ChangedAt.Format(time.RFC3339Nano)
			if q.State == board.Accepted {
				ended[q.ID] = true
			}
		}
	}
	equal(t, len(ended), projects*each)
}

func TestAnExportCarriesKeptAndBlankedDecisionsAndAnImportMarksThem(t *testing.T) {
	w := newWorld(t)
	w.needTwoApprovals()
	var ids []string
	for range 4 {
		id := w.ask(board.NewQuestion{Task: w.add(), Kind: board.Approval, Prompt: "Ship?", ExactAction: "make ship", Editable: true})
		w.answer(w.ben, board.NewAnswer{Question: id, Note: "Fine"}).must(t)
		w.approve(id)
		ids = append(ids, id)
	}
	ok(t, w.DeleteTask(ctx, w.ana, "WEB-1"))
	ok(t, w.DeleteTask(ctx, w.ana, "WEB-2"))
	ok(t, w.BlankDecision(ctx, w.ana, ids[1]))
	ok(t, w.BlankDecision(ctx, w.ana, ids[2]))
	file := exported(t, w.Board.Board, "WEB")

	there := openWorld(t, board.Options{})
	for _, added := range []int{2, 0} {
		equal(t, try(importExport(there.Board.Board, file, board.Import{Project: "WEB"})).must(t).Decisions, added)
		equal(t, try(importExport(w.Board.Board, file, board.Import{Project: "COPY"})).must(t).Decisions, added)
		equal(t, try(importExport(w.Board.Board, file, board.Import{Project: "WEB"})).must(t).Decisions, 0)
	}
	equal(t, len(there.decisions(there.ana, decision.Filter{})), 4)
	equal(t, len(w.decisions(w.ana, decision.Filter{})), 8)
	for _, id := range ids {
		made, got := w.decision(id), there.decision(id)
		same(t, []bool{made.Imported, got.Imported}, false, true)
		got.Imported, got.QuestionID, made.QuestionID = false, min(got.QuestionID, 1), min(made.QuestionID, 1)
		equal(t, string(try(json.Marshal(got)).must(t)), string(try(json.Marshal(made)).must(t)))
	}
	for _, q := range there.changed(there.bot, board.QuestionFilter{}) {
		equal(t, q.Answer.Imported && len(q.Approvals) == 0, true)
	}
	// The copies have other ids, and are still known for what they are.
	equal(t, try(importExport(w.Board.Board, exported(t, w.Board.Board, "COPY"), board.Import{Project: "WEB"})).must(t).Decisions, 0)
	w.sound()
	there.sound()
}

func TestAnExportFromBeforeDecisionsGivesThemFromItsQuestions(t *testing.T) {
	w := newWorld(t)
	made := w.decision(w.approved(board.NewQuestion{Task: w.add(), Kind: board.Approval, Prompt: "Ship?", ExactAction: "make ship"}))
	before, rest, found := strings.Cut(exported(t, w.Board.Board, "WEB"), `,"decision":{`)
	equal(t, found, true)
	_, after, _ := strings.Cut(rest, "}")
	try(importExport(w.Board.Board, before+after, board.Import{Project: "OLD"})).must(t)
	got := w.decision(w.decisions(w.ana, decision.Filter{Project: "OLD"})[0])
	same(t, []string{got.Origin, got.Task, got.TaskTitle, got.SHA256}, made.ID, "OLD-1", "A task", made.SHA256)
	equal(t, got.Imported, true)
}

func TestARestoredTaskRejoinsItsDecisionsAndWhatWasBlankedStaysSo(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	whole := w.approved(approval(key))
	blanked := w.approved(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: "xyzzyprompt", ExactAction: "xyzzyaction"})
	file := exported(t, w.Board.Board, "WEB")
	ok(t, w.DeleteTask(ctx, w.ana, key))
	ok(t, w.BlankDecision(ctx, w.ana, blanked))

	try(importExport(w.Board.Board, file, board.Import{Project: "WEB", RestoreDeleted: true})).must(t)
	same(t, w.decisions(w.ana, decision.Filter{}), blanked, whole)
	d := w.decision(whole)
	same(t, []string{d.Task, d.Prompt}, "WEB-2", "May I?")
	equal(t, d.Imported || d.TaskDeleted(), false)
	equal(t, w.question(blanked).Blanked, true)
	w.holdsNo("xyzzy")
	w.sound()
}

func TestADecisionThatWasEditedInAFileIsRefusedOrWarnedOf(t *testing.T) {
	w := newWorld(t)
	w.approved(board.NewQuestion{Task: w.add(), Kind: board.Approval, Prompt: "Ship?", ExactAction: "make ship"})
	ok(t, w.DeleteTask(ctx, w.ana, "WEB-1"))
	file := exported(t, w.Board.Board, "WEB")
	edited := func(from, to string) reply[board.ImportReport] {
		contains(t, file, from)
		return try(importExport(w.Board.Board, strings.Replace(file, from, to, 1), board.Import{Project: "NEW"}))
	}
	w.unchanged(func() {
		for _, edit := range [][2]string{
			{`"kind":"approval"`, `"kind":"choice"`}, {`"state":"accepted"`, `"state":"open"`}, {`"state":"accepted"`, `"state":"expired"`},
			{`"answered_by":{`, `"answered_by":{"assistant":"bot",`}, {`"task":"WEB-1"`, `"task":"<b>"`}, {`make ship`, `make\u0000`},
			{`"sha256"`, `"blanked_at":"2027-01-01T00:00:00Z","sha256"`}, {`"sha256"`, `"approvals":[{"by":{}}],"sha256"`},
		} {
			edited(edit[0], edit[1]).refused(t, board.Invalid, "damaged")
		}
	})
	contains(t, fmt.Sprint(edited("make ship", "make clean").must(t).Warnings), "does not match its hash")
	w.sound()
}

func TestTheCheckFindsADecisionThatWasTamperedWith(t *testing.T) {
	t.Parallel()
	for fault, says := range map[string]string{
		`UPDATE questions SET exact_action = 'rm -rf /'`:                  "does not match its hash",
		`UPDATE decisions SET prompt = 'Other' WHERE question_id IS NULL`: "does not match its hash",
		`UPDATE decisions SET blanked_at = 1 WHERE question_id IS NULL`:   "or was not blanked",
		`DELETE FROM decisions WHERE question_id IS NOT NULL`:             "WEB-1: Its questions and their decisions",
		`DELETE FROM question_changes WHERE question_id IS NOT NULL`:      "WEB-1: One of its questions is listed",
		`DELETE FROM question_changes WHERE question_id IS NULL`:          "WEB: A deleted task's decision",
	} {
		t.Run(fault, func(t *testing.T) {
			w := newWorld(t)
			w.approved(approval(w.add()))
			w.approved(approval(w.add()))
			ok(t, w.DeleteTask(ctx, w.ana, "WEB-2"))
			try(w.file().ExecContext(ctx, fault)).must(t)
			contains(t, fmt.Sprint(try(w.Check(ctx)).must(t)), says)
		})
	}
}
