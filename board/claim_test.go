package board_test

import (
	"fmt"
	"slices"
	"testing"

	"docket/board"
	"docket/board/account"
)

func TestOfTwentyWhoClaimOneTaskOneWinsAndTheRestLearnWho(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	var callers []board.Actor
	for i := range 20 {
		callers = append(callers, w.token(w.ben, account.NewToken{Assistant: fmt.Sprintf("worker-%02d", i)}))
	}
	replies := together(20, func(i int) (board.Claimed, error) { return w.ClaimTask(ctx, callers[i], board.NewClaim{Task: key}) })
	winner := oneWins(t, replies, board.Conflict)
	for _, lost := range slices.Delete(replies, winner, winner+1) {
		contains(t, lost.err.Error(), callers[winner].Who().Name)
	}
	w.is(key, board.Working, "In progress")
}

func TestTwoProgramsOnOneFileNeverClaimTheSameTask(t *testing.T) {
	w := newWorld(t)
	w.create(board.NewTask{Subtasks: plan(12)})
	beside := w.command()
	replies := together(16, func(i int) (board.Claimed, error) {
		return []*board.Board{w.Board.Board, beside}[i%2].ClaimTask(ctx, w.bot, board.NewClaim{})
	})
	got := map[string]int{}
	for _, r := range replies {
		got[r.must(t).Task.Key]++
	}
	equal(t, got[""], 4)
	equal(t, len(got), 13)
}

func TestAClaimIDWorksOnlyForItsAssistant(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	equal(t, try(w.Task(ctx, w.bot, key)).must(t).Claim.ID, claim)
	equal(t, try(w.Task(ctx, w.rival, key)).must(t).Claim.ID, "")
	try(w.FinishTask(ctx, w.rival, board.Finish{ClaimID: claim, Status: board.Completed})).refused(t, board.ClaimLost)
	try(w.ClaimTask(ctx, w.ana, board.NewClaim{Task: w.add()})).refused(t, board.Forbidden)
}

func TestCopiesOfAnAssistantTellTheirClaimsApartByInstance(t *testing.T) {
	w := newWorld(t)
	one := board.NewClaim{Task: w.add(), Instance: "one"}
	first := try(w.ClaimTask(ctx, w.bot, one)).must(t)
	equal(t, try(w.ClaimTask(ctx, w.bot, one)).must(t).ClaimID, first.ClaimID)
	for _, instance := range []string{"two", ""} {
		try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: one.Task, Instance: instance})).refused(t, board.Conflict, "instance one")
	}
}

func TestOnlyTheHolderOrAPersonFinishesMovesOrReports(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	otherClaim := w.claim(w.rival, w.add())
	for _, c := range []board.TaskChange{{Column: "Backlog"}, {StatusMessage: "Busy"}, {Progress: new(0)}, {Clear: []board.Property{board.PropProgress}}} {
		c.Task = key
		try(w.UpdateTask(ctx, w.bot, c)).refused(t, board.Conflict, "claim_id")
		w.update(w.ben, c)
		c.ClaimID = otherClaim
		try(w.UpdateTask(ctx, w.rival, c)).refused(t, board.Conflict, "bot")
		c.ClaimID = claim
		w.update(w.bot, c)
	}
	w.update(w.rival, board.TaskChange{Task: key, AddLabels: []string{"seen"}})
	try(w.FinishTask(ctx, w.bot, board.Finish{Task: key, Status: board.Failed})).refused(t, board.Conflict)
	try(w.FinishTask(ctx, w.rival, board.Finish{Task: key, ClaimID: otherClaim, Status: board.Failed})).refused(t, board.Invalid)
}

func TestAnUnclaimedTaskCanBeFinishedUnlessItIsSomebodyElses(t *testing.T) {
	w := newWorld(t)
	for assignee, allowed := range map[string]bool{"": true, "bot": true, "Ana": true, "Ben": false, "rival": false} {
		r := try(w.FinishTask(ctx, w.bot, board.Finish{Task: w.create(board.NewTask{Assignee: assignee}), Status: board.Completed}))
		if allowed {
			equal(t, r.must(t).Task.Status, board.Completed)
		} else {
			r.refused(t, board.Forbidden, assignee)
		}
	}
}

func TestFinishingAgainWithTheSameClaimAndOutcomeIsNoError(t *testing.T) {
	w := newWorld(t)
	_, claim := w.claimed(board.NewTask{})
	first := w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed, Result: "first"})
	w.unchanged(func() {
		equal(t, w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed, Result: "second"}), first)
		try(w.FinishTask(ctx, w.bot, board.Finish{ClaimID: claim, Status: board.Failed})).refused(t, board.ClaimLost)
	})
}

func TestEveryReleaseSendsTheTaskToReadyWithItsQuestions(t *testing.T) {
	w := newWorld(t)
	for _, release := range []func(key, claim string){
		func(_, claim string) { w.finish(w.rival, board.Finish{ClaimID: claim, HandBack: true}) },
		func(key, _ string) { try(w.TakeBack(ctx, w.ben, key)).must(t) },
		func(_, _ string) { ok(t, w.Accounts.Revoke(ctx, w.ben, "rival")) },
	} {
		key := w.create(board.NewTask{Column: "Backlog"})
		claim, question := w.claim(w.rival, key), w.ask(approval(key))
		try(w.TakeBack(ctx, w.bot, key)).refused(t, board.Forbidden)
		release(key, claim)
		equal(t, w.get(key).Claim, nil)
		try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: key})).refused(t, board.Conflict, "answer")
		w.approve(question)
		w.is(key, board.Working, "Ready")
	}
}

func TestAClaimsReplyIsTheBrief(t *testing.T) {
	w := newWorld(t)
	blocker := w.add()
	w.finish(w.bot, board.Finish{Task: blocker, Status: board.Completed, Result: "blocker's result"})
	parent := w.create(board.NewTask{Description: "The whole"})
	key := w.create(board.NewTask{Parent: parent, Description: "The part", Checklist: []string{"Test"}, BlockedBy: []string{blocker}})
	w.finish(w.bot, board.Finish{Task: w.under(key), Status: board.Completed, Result: "subtask's result"})
	w.answer(w.ben, board.NewAnswer{Question: w.ask(choice(key)), Value: "Blue"}).must(t)
	for i := range 11 {
		w.comment(w.ben, board.NewComment{Task: key, Body: fmt.Sprint(i)}).must(t)
	}
	b := try(w.ClaimTask(ctx, w.rival, board.NewClaim{Task: key})).must(t).Task
	same(t, []string{b.Description, b.ParentDescription, b.Checklist[0].Text, b.BlockedBy[0].Result, b.Subtasks[0].Result, b.Questions[0].Answer.Value},
		"The part", "The whole", "Test", "blocker's result", "subtask's result", "Blue")
	same(t, []string{b.Comments[0].Body, b.Comments[9].Body}, "1", "10")
	equal(t, b.CommentCount, 11)
}

func TestTheNextTaskWithACommonLabelIsTheFirstThatHasIt(t *testing.T) {
	w := newWorld(t)
	w.many(board.ManyHits+10, func(i int) board.PortableTask {
		if i <= 2 {
			return board.PortableTask{Title: "Other", Labels: []string{"docs"}}
		}
		return board.PortableTask{Title: "Work", Labels: []string{"Agent"}}
	})
	w.update(w.ana, board.TaskChange{Task: "WEB-3", Assignee: "rival"})
	w.update(w.ana, board.TaskChange{Task: "WEB-5", Assignee: "bot"})
	for _, want := range []string{"WEB-4", "WEB-5", "WEB-6"} {
		equal(t, try(w.ClaimTask(ctx, w.bot, board.NewClaim{Label: "agent"})).must(t).Task.Key, want)
	}
}
