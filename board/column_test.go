package board_test

import (
	"strings"
	"testing"

	"docket/board"
)

var (
	backlog    = board.ColumnPlan{Name: "Backlog", Stage: board.BacklogStage}
	ready      = board.ColumnPlan{Name: "Ready", Stage: board.ReadyStage}
	inProgress = board.ColumnPlan{Name: "In progress", Stage: board.ActiveStage}
)

func TestPeopleAddToTheBacklogAndAssistantsToReady(t *testing.T) {
	w := newWorld(t)
	equal(t, try(w.CreateTask(ctx, w.ben, board.NewTask{Title: "Idea"})).must(t).Column, "Backlog")
	w.is(w.add(), board.Working, "Ready")
	same(t, pluck(try(w.Projects(ctx, w.ben)).must(t)[0].Columns, func(c board.Column) string { return c.Name }),
		"Backlog", "Ready", "In progress", "Needs input", "Done", "Failed", "Cancelled")
}

func TestAPlanStartsWhereItCanBePickedUpUnlessItIsInTheBacklog(t *testing.T) {
	w := newWorld(t)
	for column, want := range map[string]string{"Backlog": "Backlog", "Ready": "Ready", "In progress": "Ready"} {
		w.is(w.get(w.create(board.NewTask{Column: column, Subtasks: plan(1)})).Subtasks[0].Key, board.Working, want)
	}
}

func TestMovingToAFixedColumnNamesTheWayIn(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	for column, tool := range map[string]string{"done": "finish_task", "Failed": "finish_task", "cancelled": "cancel_task", "input_required": "ask_human"} {
		_, moving := w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, Column: column})
		_, creating := w.CreateTask(ctx, w.bot, board.NewTask{Title: "New", Column: column})
		for _, e := range []*board.Error{board.ErrorOf(moving), board.ErrorOf(creating)} {
			equal(t, e.Code, board.Invalid)
			contains(t, e.MessageForTools(), tool)
			equal(t, strings.Contains(e.Message, tool), false)
		}
	}
	try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, Column: "Nowhere"})).refused(t, board.Invalid, "Backlog, Ready")
	equal(t, w.update(w.bot, board.TaskChange{Task: key, Column: "in_progress"}).Column, "In progress")
}

func TestALimitStopsClaimsButNotPeople(t *testing.T) {
	w := newWorld(t)
	ok(t, w.UpdateColumn(ctx, w.ana, "WEB", inProgress, board.ColumnPlan{Name: "In progress", Stage: board.ActiveStage, Limit: 1}))
	first, _ := w.claimed(board.NewTask{})
	second, third := w.add(), w.add()
	try(w.ClaimTask(ctx, w.rival, board.NewClaim{Task: second})).refused(t, board.Conflict, "limit of 1")
	equal(t, try(w.ClaimTask(ctx, w.rival, board.NewClaim{})).must(t), board.Claimed{PassedOver: board.PassedOver{AtLimit: []string{"WEB In progress"}}})
	try(w.UpdateTask(ctx, w.rival, board.TaskChange{Task: second, Column: "In progress"})).refused(t, board.Conflict, "limit of 1")
	try(w.CreateTask(ctx, w.rival, board.NewTask{Project: "WEB", Title: "New", Column: "In progress"})).refused(t, board.Conflict, "limit of 1")
	w.end(first, board.Completed)
	w.claim(w.rival, second)
	w.update(w.ben, board.TaskChange{Task: third, Column: "In progress"})
	equal(t, w.counts(w.ben), map[string]int{"In progress": 2, "Done": 1})
}

func TestAProjectKeepsOneColumnOfEachStage(t *testing.T) {
	w := newWorld(t)
	w.unchanged(func() {
		refused(t, w.RemoveColumn(ctx, w.ana, "WEB", "In progress"), board.Invalid)
		refused(t, w.UpdateColumn(ctx, w.ana, "WEB", ready, board.ColumnPlan{Name: "Ready", Stage: board.BacklogStage}), board.Invalid)
		refused(t, w.AddColumn(ctx, w.ana, "WEB", ready), board.Invalid, "taken")
		refused(t, w.AddColumn(ctx, w.ana, "WEB", board.ColumnPlan{Name: "done", Stage: board.ActiveStage}), board.Invalid, "taken")
		refused(t, w.AddColumn(ctx, w.ben, "WEB", board.ColumnPlan{Name: "Doing", Stage: board.ActiveStage}), board.Forbidden)
	})
}

func TestTasksFollowTheirColumnOrItsStage(t *testing.T) {
	w := newWorld(t)
	idea, paused := w.create(board.NewTask{Column: "Backlog"}), w.add()
	question := w.ask(approval(paused))
	ok(t, w.AddColumn(ctx, w.ana, "WEB", board.ColumnPlan{Name: "Later", Stage: board.BacklogStage}))
	ok(t, w.AddColumn(ctx, w.ana, "WEB", board.ColumnPlan{Name: "Next", Stage: board.ReadyStage}))
	ok(t, w.RemoveColumn(ctx, w.ana, "WEB", "Ready"))
	ok(t, w.UpdateColumn(ctx, w.ana, "WEB", backlog, board.ColumnPlan{Name: "Soon", Stage: board.ReadyStage}))
	equal(t, w.get(idea).Ready, true)
	w.approve(question)
	equal(t, w.counts(w.ana), map[string]int{"Soon": 1, "Next": 1})
}

func TestANewColumnCanTakeTheNameOfOneThatIsRenamed(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	ok(t, w.UpdateColumn(ctx, w.ana, "WEB", ready, board.ColumnPlan{Name: "Later", Stage: board.ReadyStage}))
	ok(t, w.AddColumn(ctx, w.ana, "WEB", ready))
	w.is(key, board.Working, "Later")
}

func TestEndedTasksComeLatestFirstUntilArchived(t *testing.T) {
	w := newWorld(t)
	first, second := w.add(), w.add()
	try(w.Archive(ctx, w.ben, first, true)).refused(t, board.Conflict)
	w.end(first, board.Completed)
	w.end(second, board.Completed)
	same(t, w.list(w.ben, board.TaskFilter{Column: "Done"}), second, first)
	try(w.Archive(ctx, w.bot, first, true)).refused(t, board.Forbidden)
	try(w.Archive(ctx, w.ben, first, true)).must(t)
	same(t, w.list(w.ben, board.TaskFilter{}), second)
	equal(t, w.counts(w.ben), map[string]int{"Done": 1})
	w.reopen(first)
	equal(t, w.counts(w.ben), map[string]int{"Done": 1, "Ready": 1})
}
