package board_test

import (
	"slices"
	"testing"
	"time"

	"docket/board"
)

// article makes a group of three steps in a chain, WEB-1 to WEB-4 on a new board.
func (w *world) article(column string) string {
	return w.create(board.NewTask{Title: "Article", Column: column, Subtasks: []board.NewSubtask{
		{Ref: "a", Title: "Research"}, {Ref: "b", Title: "Draft", BlockedBy: []string{"a"}}, {Title: "Publish", BlockedBy: []string{"b"}},
	}})
}

func (w *world) isSound() {
	w.t.Helper()
	same(w.t, try(w.Check(ctx)).must(w.t))
}

func TestAGroupStartsWithItsFirstStepAndCountsAgainstNoLimit(t *testing.T) {
	w := newWorld(t)
	active := board.ColumnPlan{Name: "In progress", Stage: board.ActiveStage}
	limited := active
	limited.Limit = 2
	ok(t, w.UpdateColumn(ctx, w.ana, "WEB", active, limited))
	epic := w.create(board.NewTask{EndsWithSubtasks: new(true)})
	inner := w.create(board.NewTask{Parent: epic, Subtasks: slices.Repeat([]board.NewSubtask{{Title: "Step"}}, 3)})

	w.claim(w.bot, "WEB-3")
	w.is(epic, board.Working, "In progress")
	w.is(inner, board.Working, "In progress")
	w.claim(w.bot, "WEB-4")
	try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: "WEB-5"})).refused(t, board.Conflict, "limit of 2")
	moves := slices.DeleteFunc(w.history(w.ana, epic), func(e board.Event) bool { return e.Field != board.PropColumn })
	equal(t, len(moves), 1)

	other := w.article("")
	equal(t, w.update(w.bot, board.TaskChange{Task: other, Column: "In progress"}).Column, "In progress")
	equal(t, try(w.Lanes(ctx, w.ana, "WEB", 1)).must(t).Loads[2], 2)
	w.isSound()
}

func TestMovingAGroupToReadyTakesItsBacklogStepsAlong(t *testing.T) {
	w := newWorld(t)
	dragged, updated := w.article("Backlog"), w.article("Backlog")
	deep := w.create(board.NewTask{Parent: "WEB-4", Column: "Backlog"})
	plain := w.create(board.NewTask{Column: "Backlog", EndsWithSubtasks: new(false), Subtasks: []board.NewSubtask{{Title: "Later"}}})

	try(w.MoveTask(ctx, w.ana, board.Move{Task: dragged, Column: "Ready"})).must(t)
	w.update(w.bot, board.TaskChange{Task: updated, Column: "Ready"})
	try(w.MoveTask(ctx, w.ana, board.Move{Task: plain, Column: "Ready"})).must(t)
	same(t, w.list(w.ana, board.TaskFilter{Column: "Ready"}), dragged, "WEB-2", "WEB-3", "WEB-4", deep, updated, "WEB-6", "WEB-7", "WEB-8", plain)
	same(t, w.list(w.ana, board.TaskFilter{Ready: new(true)}), "WEB-2", "WEB-6")

	// A step that was put back stays there when its group only changes place. The group passes the steps between.
	try(w.MoveTask(ctx, w.ana, board.Move{Task: "WEB-6", Column: "Backlog"})).must(t)
	try(w.MoveTask(ctx, w.ana, board.Move{Task: updated, Up: true})).must(t)
	w.is("WEB-6", board.Working, "Backlog")
	same(t, w.list(w.ana, board.TaskFilter{Column: "Ready", TopLevel: true}), updated, dragged, plain)
	w.isSound()
}

func TestStepsHaveCardsOnlyWhileTheyNeedAPerson(t *testing.T) {
	w := newWorld(t)
	first, second := w.article(""), w.article("")
	w.claim(w.bot, "WEB-2")
	w.ask(approval("WEB-6"))
	w.end("WEB-8", board.Failed)
	lanes := func(a board.Actor, f board.TaskFilter) (shown []board.Card) {
		f.Project, f.TopLevel, f.IncludeOutlines = "WEB", true, true
		l := try(w.FilteredLanes(ctx, a, f)).must(t)
		for i, cards := range l.Cards {
			equal(t, l.Matches[i], len(cards.Items))
			shown = append(shown, cards.Items...)
		}
		return shown
	}

	cards := lanes(w.ana, board.TaskFilter{})
	same(t, keys(cards), second, first, "WEB-6", "WEB-8")
	steps := cards[1].Outline.Steps
	same(t, pluck(steps, func(s board.Step) board.StepState { return s.State }), board.StepWorking, board.StepBlocked, board.StepBlocked)
	equal(t, steps[0].Who.Name, "bot")
	equal(t, cards[2].Outline.ParentTitle, "Article")
	same(t, keys(lanes(w.ana, board.TaskFilter{Query: "draft"})), "WEB-3", "WEB-7")

	own := lanes(w.scoped("WEB-3"), board.TaskFilter{})
	same(t, keys(own), "WEB-3")
	equal(t, own[0].Outline.ParentTitle, "")

	ok(t, w.DeleteTask(ctx, w.ana, second))
	w.isSound()
}

func TestABatchIsCountedByState(t *testing.T) {
	w := newWorld(t)
	batch := w.create(board.NewTask{Subtasks: slices.Repeat([]board.NewSubtask{{Title: "Item"}}, 50)})
	w.end("WEB-2", board.Completed)
	w.update(w.bot, board.TaskChange{Task: "WEB-3", Column: "Backlog"})
	w.update(w.bot, board.TaskChange{Task: "WEB-4", AddBlockedBy: []string{"WEB-3"}})
	for _, key := range []string{"WEB-20", "WEB-21", "WEB-22", "WEB-23"} {
		w.claim(w.bot, key)
	}
	w.add()

	groups := try(w.ListTasks(ctx, w.ana, board.TaskFilter{OpenGroups: true, IncludeOutlines: true})).must(t).Items
	same(t, keys(groups), batch)
	want := map[board.StepState]int{board.StepCompleted: 1, board.StepBacklog: 1, board.StepBlocked: 1, board.StepWorking: 4, board.StepReady: 43}
	equal(t, groups[0].Outline.Counts, want)
	same(t, pluck(groups[0].Outline.Steps, func(s board.Step) string { return s.Key }), "WEB-20", "WEB-21", "WEB-22")
	equal(t, try(w.Plan(ctx, w.ana, batch)).must(t), board.Plan{Counts: want})
}

func TestAPlanAndItsResultsKeepToTheScope(t *testing.T) {
	w := newWorld(t)
	group, outside := w.article(""), w.add()
	w.update(w.bot, board.TaskChange{Task: "WEB-3", AddBlockedBy: []string{outside}})

	nodes := try(w.Plan(ctx, w.ana, group)).must(t).Nodes
	same(t, pluck(nodes, func(n board.PlanNode) []int { return n.After }), nil, []int{0, 3}, []int{1}, nil)
	equal(t, nodes[3].Outside, true)
	scoped := w.scoped(group)
	same(t, pluck(try(w.Plan(ctx, scoped, group)).must(t).Nodes, func(n board.PlanNode) []int { return n.After }), nil, []int{0}, []int{1})

	w.Project(board.NewProject{Key: "SEC", Private: true})
	secret := try(w.CreateTask(ctx, w.ana, board.NewTask{Project: "SEC", Title: "Secret", Subtasks: []board.NewSubtask{{Title: "Step"}}})).must(t).Key
	for a, key := range map[*board.Actor]string{&scoped: outside, &w.ben: secret, &w.rival: secret} {
		try(w.Plan(ctx, *a, key)).refused(t, board.NotFound)
		try(w.StepResults(ctx, *a, key, "", board.Paging{})).refused(t, board.NotFound)
		same(t, w.list(*a, board.TaskFilter{OpenGroups: true, UpdatedSince: "1h"}), group)
	}
}

func TestTasksAreListedByWhenTheyChanged(t *testing.T) {
	w := newWorld(t)
	old, changed := w.add(), w.add()
	w.Clock.Advance(48 * time.Hour)
	w.update(w.bot, board.TaskChange{Task: changed, Title: "Changed"})
	at := w.get(changed).UpdatedAt
	for since, want := range map[string][]string{
		"24h": {changed}, "3d": {old, changed}, "1970-01-01": {old, changed}, at.Format(time.RFC3339): {changed},
		at.Add(time.Second).Format(time.RFC3339): nil,
	} {
		same(t, w.list(w.ana, board.TaskFilter{UpdatedSince: since, Sort: board.ByUpdate}), want...)
	}
	for _, since := range []string{"yesterday", "-1h", "d", "99999999d"} {
		try(w.ListTasks(ctx, w.ana, board.TaskFilter{UpdatedSince: since})).refused(t, board.Invalid, "24h")
	}
}
