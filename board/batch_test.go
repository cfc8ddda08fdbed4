package board_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
)

// batch makes a group with some steps.
func (w *world) batch(project string, steps int) string {
	w.t.Helper()
	return w.create(board.NewTask{Project: project, Subtasks: slices.Repeat([]board.NewSubtask{{Title: "Check"}}, steps)})
}

func (w *world) claimBatch(a board.Actor, n board.NewBatch) board.Batch {
	w.t.Helper()
	return try(w.ClaimBatch(ctx, a, n)).must(w.t)
}

func (w *world) finishAll(a board.Actor, b board.Batch) []board.FinishedItem {
	w.t.Helper()
	return try(w.FinishBatch(ctx, a, completing(b.Claims...))).must(w.t)
}

func completing(claims ...board.BatchClaim) []board.FinishItem {
	return pluck(claims, func(c board.BatchClaim) board.FinishItem {
		return board.FinishItem{ClaimID: c.ClaimID, Ending: board.ClaimEnding(board.Completed), Result: "true"}
	})
}

func claimedKeys(b board.Batch) []string {
	return pluck(b.Claims, func(c board.BatchClaim) string { return c.Key })
}

// fates gives each item's status, or the code of its refusal.
func fates(items []board.FinishedItem) []string {
	return pluck(items, func(i board.FinishedItem) string {
		if i.Refusal != nil {
			return string(i.Refusal.Code)
		}
		return string(i.Status)
	})
}

func TestBatchClaimsAtOnceShareNoTaskAndKeepToTheLimit(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	ok(t, w.UpdateColumn(ctx, w.ana, "WEB", inProgress, board.ColumnPlan{Name: "In progress", Stage: board.ActiveStage, Limit: 17}))
	w.batch("WEB", 30)
	w.batch("OPS", 25)
	var all []string
	for _, r := range together(9, func(i int) (board.Batch, error) {
		n := board.NewBatch{NewClaim: board.NewClaim{Project: []string{"", "WEB", "OPS"}[i%3]}, Count: 10}
		return w.ClaimBatch(ctx, []board.Actor{w.bot, w.rival}[i%2], n)
	}) {
		all = append(all, claimedKeys(r.must(t))...)
	}
	slices.Sort(all)
	equal(t, len(all), 17+25)
	equal(t, len(slices.Compact(all)), 17+25)
	equal(t, w.counts(w.ana), map[string]int{"Ready": 13, "In progress": 17 + 1})
	same(t, w.claimBatch(w.bot, board.NewBatch{Count: 5}).AtLimit, "WEB In progress")
	w.sound()
}

func TestABatchClaimPassesOverASpentBudget(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	w.setBudget(1)
	w.batch("WEB", 3)
	w.spend(w.bot, "WEB-2", 2)
	w.batch("OPS", 2)
	var all []string
	for _, r := range together(3, func(int) (board.Batch, error) { return w.ClaimBatch(ctx, w.bot, board.NewBatch{Count: 10}) }) {
		all = append(all, claimedKeys(r.must(t))...)
		equal(t, r.must(t).SpentBudgets[0].Project, "WEB")
	}
	same(t, all, "OPS-2", "OPS-3")
}

func TestABatchTakesWhatSingleClaimsWouldInTheirOrder(t *testing.T) {
	// The larger group is searched in another way.
	for _, filler := range []int{3, 201} {
		t.Run("", func(t *testing.T) {
			w := newWorld(t)
			w.create(board.NewTask{Priority: board.Urgent, Subtasks: []board.NewSubtask{{Title: "Elsewhere", Priority: board.Urgent}}})
			group := w.batch("WEB", filler)
			step := func(n board.NewTask) string {
				n.Parent = group
				return w.create(n)
			}
			mine := step(board.NewTask{Priority: board.High, Assignee: "bot", Labels: []string{"x"}})
			step(board.NewTask{Priority: board.Urgent, Assignee: "rival"})
			step(board.NewTask{Priority: board.Urgent, BlockedBy: []string{mine}})
			deep := w.create(board.NewTask{Parent: step(board.NewTask{}), Priority: board.Urgent})
			want := []string{deep, mine, "WEB-4", "WEB-6"}
			n := board.NewBatch{NewClaim: board.NewClaim{Parent: group, Skip: []string{"WEB-5"}}, Count: 4}
			batch := w.claimBatch(w.bot, n)
			same(t, claimedKeys(batch), want...)
			for i, c := range batch.Claims {
				w.finish(w.bot, board.Finish{ClaimID: c.ClaimID, HandBack: true})
				equal(t, c.Parent.Key == group, i > 0)
			}
			labelled := w.claimBatch(w.bot, board.NewBatch{NewClaim: board.NewClaim{Parent: group, Label: "x"}, Count: 4})
			same(t, claimedKeys(labelled), mine)
			same(t, claimedKeys(w.claimBatch(w.scoped(group), board.NewBatch{Count: 3})), deep, "WEB-4", "WEB-5")
		})
	}
}

func TestARetriedBatchClaimIsNotDoubled(t *testing.T) {
	w := newWorld(t)
	w.batch("WEB", 12)
	n := board.NewBatch{NewClaim: board.NewClaim{RequestID: "once"}, Count: 4}
	replies := together(4, func(int) (board.Batch, error) { return w.ClaimBatch(ctx, w.bot, n) })
	first := replies[0].must(t)
	for _, r := range replies {
		equal(t, r.must(t), first)
	}
	equal(t, w.counts(w.ana), map[string]int{"Ready": 8, "In progress": 4 + 1})

	w.finishAll(w.bot, board.Batch{Claims: first.Claims[:2]})
	ok(t, w.DeleteTask(ctx, w.ana, first.Claims[0].Key))
	w.unchanged(func() {
		same(t, w.claimBatch(w.bot, n).Claims, board.BatchClaim{ClaimID: first.Claims[0].ClaimID, Ended: true},
			board.BatchClaim{ClaimID: first.Claims[1].ClaimID, Key: "WEB-3", Title: "Check", Ended: true}, first.Claims[2], first.Claims[3])
		try(w.ClaimTask(ctx, w.bot, n.NewClaim)).refused(t, board.Conflict, "other arguments")
	})
	w.sound()
}

func TestABatchClaimRefusesWhatIsForOneClaim(t *testing.T) {
	w := newWorld(t)
	group := w.batch("WEB", 2)
	w.unchanged(func() {
		try(w.ClaimBatch(ctx, w.bot, board.NewBatch{})).refused(t, board.Invalid, "1 to 100")
		try(w.ClaimBatch(ctx, w.bot, board.NewBatch{Count: 101})).refused(t, board.TooLarge, "100")
		try(w.ClaimBatch(ctx, w.bot, board.NewBatch{NewClaim: board.NewClaim{Task: group}, Count: 2})).refused(t, board.Invalid, "as parent")
		try(w.ClaimBatch(ctx, w.bot, board.NewBatch{NewClaim: board.NewClaim{WithToken: true}, Count: 2})).refused(t, board.Invalid, "with_token")
		try(w.ClaimBatch(ctx, w.ana, board.NewBatch{Count: 2})).refused(t, board.Forbidden)
		try(w.FinishBatch(ctx, w.bot, make([]board.FinishItem, 101))).refused(t, board.TooLarge, "100")
	})
}

func TestAWaitingBatchClaimTakesWhatBecomesReady(t *testing.T) {
	w := newWorld(t)
	waiting := held(w, func() (board.Batch, error) {
		return w.ClaimBatch(ctx, w.rival, board.NewBatch{NewClaim: board.NewClaim{Timeout: time.Minute}, Count: 10})
	})
	w.batch("WEB", 2)
	same(t, claimedKeys(waiting().must(t)), "WEB-2", "WEB-3")
}

func TestABatchsLeaseGrowsWithItAndFinishingSomeRenewsTheRest(t *testing.T) {
	w := newWorld(t)
	w.batch("WEB", 32)
	batch := w.claimBatch(w.bot, board.NewBatch{Count: 30})
	equal(t, batch.Lease, 2*lease)
	w.Clock.Advance(time.Second)
	other := w.claimBatch(w.bot, board.NewBatch{NewClaim: board.NewClaim{Lease: 3 * lease}, Count: 30})
	equal(t, other.Lease, 3*lease)
	for _, c := range batch.Claims[:3] {
		w.Clock.Advance(2*lease - time.Minute)
		same(t, fates(w.finishAll(w.bot, board.Batch{Claims: []board.BatchClaim{c}})), "completed")
	}
	same(t, fates(w.finishAll(w.bot, other)), "claim_lost", "claim_lost")
}

func TestEachItemOfABatchFinishStandsOrFallsAlone(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS", NeedsReview: true})
	group := w.create(board.NewTask{Project: "WEB", ResultSchema: `{"type": "boolean"}`, Subtasks: slices.Repeat([]board.NewSubtask{{Title: "Check"}}, 6)})
	w.create(board.NewTask{Project: "OPS"})
	claims := w.claimBatch(w.bot, board.NewBatch{Count: 100}).Claims
	_, rivals := w.add(), w.claimBatch(w.rival, board.NewBatch{Count: 1}).Claims
	w.send(claims[2].Key, "bot", "Use the new figures")
	items := completing(slices.Concat(claims, rivals, []board.BatchClaim{{ClaimID: "no\x00such"}, claims[0]})...)
	items[1].Result, items[3].Summary = "nope, not json", strings.Repeat("x", 1001)
	items[4].Ending, items[4].Result = board.HandedBack, ""
	for range 2 {
		done := try(w.FinishBatch(ctx, w.bot, items)).must(t)
		same(t, fates(done), "completed", "invalid", "conflict", "too_large", "working", "completed", "input_required", "claim_lost", "invalid", "completed")
		same(t, pluck(done, func(i board.FinishedItem) string { return i.Key }), "WEB-2", "WEB-3", "WEB-4", "WEB-5", "WEB-6", "WEB-7", "OPS-1", "", "", "WEB-2")
		equal(t, done[2].Unseen[0].Body, "Use the new figures")
		equal(t, w.get(group).SubtaskCounts, board.Counts{board.Completed: 2, board.Working: 4})
		equal(t, w.counts(w.ana), map[string]int{"Ready": 1, "In progress": 3 + 1 + 1, "Done": 2})
	}
	w.sound()
}

func TestABatchsResultsShareOneLimitOnTheTimeToCheckThem(t *testing.T) {
	w := newWorld(t)
	schema := `{"anyOf": [{}` + strings.Repeat(`, {}`, 900) + `]}`
	w.create(board.NewTask{ResultSchema: schema, Subtasks: slices.Repeat([]board.NewSubtask{{Title: "Check"}}, 2)})
	items := completing(w.claimBatch(w.bot, board.NewBatch{Count: 2}).Claims...)
	items[0].Result = `"` + strings.Repeat("x", 200_000) + `"`
	same(t, fates(try(w.FinishBatch(ctx, w.bot, items)).must(t)), "invalid", "too_large")
	same(t, fates(try(w.FinishBatch(ctx, w.bot, items[1:])).must(t)), "completed")
}

func TestAGroupOutlastsABatchWithRetriedDeferredAndReviewedSteps(t *testing.T) {
	w := newWorld(t)
	group, _ := w.groupOf(board.NewTask{Retries: new(1)}, board.NewSubtask{NeedsReview: true}, board.NewSubtask{}, board.NewSubtask{}, board.NewSubtask{Retries: new(0)})
	items := completing(w.claimBatch(w.bot, board.NewBatch{Count: 4}).Claims...)
	try(w.DeferFinish(ctx, w.bot, items[1].ClaimID)).must(t)
	changedItsMind := board.FinishItem{ClaimID: items[1].ClaimID, Ending: board.HandedBack}
	items[2].Ending, items[3].Ending = board.ClaimEnding(board.Failed), board.ClaimEnding(board.Failed)
	for range 2 {
		same(t, fates(try(w.FinishBatch(ctx, w.bot, append(items, changedItsMind))).must(t)), "input_required", "working", "working", "failed", "conflict")
		equal(t, w.get(group).SubtaskCounts, board.Counts{board.InputRequired: 1, board.Working: 2, board.Failed: 1})
	}
	w.sound()
}

func TestARetriedStepComesBackInABatchWithItsFailure(t *testing.T) {
	w := newWorld(t)
	group := w.create(board.NewTask{Retries: new(1), Subtasks: []board.NewSubtask{{Title: "Check"}}})
	for _, want := range []struct{ lastFailure, status string }{{"", "working"}, {"The site was down", "failed"}} {
		c := w.claimBatch(w.bot, board.NewBatch{Count: 5}).Claims[0]
		equal(t, []any{c.LastFailure, c.Retries, len(c.Omitted)}, []any{want.lastFailure, 1, 0})
		failure := []board.FinishItem{{ClaimID: c.ClaimID, Ending: board.ClaimEnding(board.Failed), Summary: "The site was down"}}
		for range 2 {
			same(t, fates(try(w.FinishBatch(ctx, w.bot, failure)).must(t)), want.status)
		}
	}
	equal(t, w.get(group).Status, board.Failed)
}

func TestABatchClaimSaysWhatItOmitsAndMarksNothingAsSeen(t *testing.T) {
	w := newWorld(t)
	done := w.add()
	w.end(done, board.Completed)
	key, claim := w.claimed(board.NewTask{BlockedBy: []string{done}, Checklist: []string{"Test"}, Links: []string{"https://example.com"}})
	w.attached(key, "a.txt")
	w.end(w.under(key), board.Completed)
	w.approve(w.ask(approval(key)))
	w.finish(w.bot, board.Finish{ClaimID: claim, HandBack: true})
	w.send(key, "bot", "Slowly")
	w.end(key, board.Cancelled)
	w.reopen(key)
	c := w.claimBatch(w.rival, board.NewBatch{Count: 5}).Claims[0]
	same(t, c.Omitted, "messages", "comments", "questions", "blocked_by", "subtasks", "checklist", "attachments", "links", "earlier_attempts")
	equal(t, slices.ContainsFunc(w.history(w.ana, key), func(e board.Event) bool { return e.Kind == board.EventCollected }), false)
	equal(t, len(w.unseen(w.rival, key)), 1)
}
