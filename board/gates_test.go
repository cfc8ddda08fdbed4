package board_test

import (
	"testing"

	"docket/board"
)

func TestAcceptingAReviewPassesOnlyTheBlockersThatThePersonConfirmed(t *testing.T) {
	w := newWorld(t)
	key, review := w.submitted()
	first, second := w.add(), w.add()
	w.update(w.ana, board.TaskChange{Task: key, AddBlockedBy: []string{first}})
	w.answer(w.ben, board.NewAnswer{Question: review}).refused(t, board.Conflict, first)

	shown := try(w.InboxItem(ctx, w.ben, review)).must(t).BlockedBy
	same(t, pluck(shown, func(b board.Blocker) string { return b.Key }), first)
	w.update(w.ana, board.TaskChange{Task: key, AddBlockedBy: []string{second}})
	w.answer(w.ben, board.NewAnswer{Question: review, PastBlockers: []string{first}}).refused(t, board.Conflict, second)
	w.is(key, board.InputRequired, "Needs input")

	w.answer(w.ben, board.NewAnswer{Question: review, PastBlockers: []string{first, second}}).must(t)
	w.is(key, board.Completed, "Done")
}

func TestABlockerThatIsReopenedDuringAReviewNeedsConfirmingToo(t *testing.T) {
	w := newWorld(t)
	blocker := w.add()
	w.end(blocker, board.Completed)
	key := w.create(board.NewTask{NeedsReview: true, BlockedBy: []string{blocker}})
	review := w.finish(w.bot, board.Finish{Task: key, Status: board.Completed}).Review.ID
	w.reopen(blocker)
	w.answer(w.ana, board.NewAnswer{Question: review}).refused(t, board.Conflict, blocker)
	w.decline(review, "Wait for it")
}

func TestAGroupWaitsForItsOwnBlockersAndQuestions(t *testing.T) {
	w := newWorld(t)
	for name, holdUp := range map[string]func(group string) (free func()){
		"a blocker that completes": func(group string) func() {
			blocker := w.add()
			w.update(w.ana, board.TaskChange{Task: group, AddBlockedBy: []string{blocker}})
			return func() { w.end(blocker, board.Completed) }
		},
		"a blocker that is removed": func(group string) func() {
			blocker := []string{w.add()}
			w.update(w.ana, board.TaskChange{Task: group, AddBlockedBy: blocker})
			return func() {
				equal(t, w.update(w.ana, board.TaskChange{Task: group, RemoveBlockedBy: blocker}).Status, board.Completed)
			}
		},
		"its parent's blocker": func(group string) func() {
			change := board.TaskChange{Task: w.get(group).Parent, AddBlockedBy: []string{w.add()}}
			w.update(w.ana, change)
			return func() { w.update(w.ana, board.TaskChange{Task: change.Task, RemoveBlockedBy: change.AddBlockedBy}) }
		},
		"a question": func(group string) func() {
			question := w.ask(approval(group))
			return func() { w.approve(question) }
		},
	} {
		outer := w.create(board.NewTask{EndsWithSubtasks: new(true)})
		group, first, last := w.group(board.NewTask{Parent: outer})
		w.end(first, board.Completed)
		free := holdUp(group)
		try(w.CancelTasks(ctx, w.bot, board.Cancel{Tasks: []string{last}})).must(t)
		if w.get(group).Status.Ended() {
			t.Errorf("the group ended past %s", name)
			continue
		}
		free()
		w.is(group, board.Completed, "Done")
		w.is(outer, board.Completed, "Done")
	}
	w.sound()
}

func TestABlockerDoesNotKeepAGroupFromFailing(t *testing.T) {
	w := newWorld(t)
	group, first, last := w.group(board.NewTask{BlockedBy: []string{w.add()}})
	w.end(first, board.Failed)
	w.cancel(last)
	w.is(group, board.Failed, "Failed")
}

func TestAnAnswerEndsAReopenedGroupOnlyIfAStepHasEndedSince(t *testing.T) {
	w := newWorld(t)
	group, first, last := w.group(board.NewTask{})
	w.end(first, board.Completed)
	w.end(last, board.Completed)
	w.reopen(group)
	w.approve(w.ask(approval(group)))
	equal(t, w.get(group).Status, board.Working)

	question := w.ask(approval(group))
	w.end(w.under(group), board.Completed)
	equal(t, w.get(group).Status, board.InputRequired)
	w.approve(question)
	equal(t, w.get(group).Status, board.Completed)
}

func TestARefusalToCompleteNamesWhatIsInTheWay(t *testing.T) {
	w := newWorld(t)
	complete := func(key string) reply[board.Finished] {
		return try(w.FinishTask(ctx, w.bot, board.Finish{Task: key, Status: board.Completed}))
	}
	key := w.add()
	first, second := w.ask(approval(key)), w.ask(choice(key))
	complete(key).refused(t, board.Conflict, first, "May I?", second, "Which?")

	key = w.add()
	step := w.under(key)
	complete(key).refused(t, board.Conflict, step)

	key, review := w.submitted()
	complete(key).refused(t, board.Forbidden, review)
}
