package board_test

import (
	"encoding/json"
	"strings"
	"testing"

	"docket/board"
)

// everyPage reads a list to its end, and calls between after each page.
func everyPage[T any](t *testing.T, limit int, list func(board.Paging) (board.Page[T], error), between func()) []T {
	t.Helper()
	var all []T
	for p := (board.Paging{Limit: limit}); ; between() {
		page := try(list(p)).must(t)
		if all, p.Cursor = append(all, page.Items...), page.Next; p.Cursor == "" {
			return all
		}
	}
}

func (w *world) pages(f board.TaskFilter) func(board.Paging) (board.Page[board.Card], error) {
	return func(p board.Paging) (board.Page[board.Card], error) {
		f.Paging = p
		return w.ListTasks(ctx, w.bot, f)
	}
}

func TestALongColumnIsCountedInFullAndListedInPages(t *testing.T) {
	w := newWorld(t)
	steps := plan(500)
	for i := range steps {
		steps[i].Description = strings.Repeat("-", 2048)
	}
	group := w.get(w.create(board.NewTask{Subtasks: steps}))
	equal(t, w.counts(w.ben), map[string]int{"Ready": 501})
	equal(t, len(w.list(w.bot, board.TaskFilter{})), 25)
	equal(t, len(w.list(w.bot, board.TaskFilter{Paging: board.Paging{Limit: 1000}})), 100)
	same(t, keys(everyPage(t, 100, w.pages(board.TaskFilter{}), func() {}))[1:], pluck(group.Subtasks, func(s board.Subtask) string { return s.Key })...)

	lane := try(w.Lanes(ctx, w.ben, "WEB", 2)).must(t).Cards[1]
	same(t, append(keys(lane.Items), w.list(w.ben, board.TaskFilter{Column: "Ready", Paging: board.Paging{Limit: 1, Cursor: lane.Next}})...),
		"WEB-1", "WEB-2", "WEB-3")
}

func TestABoardCarriesNoLongText(t *testing.T) {
	w := newWorld(t)
	long := strings.Repeat("-", 200<<10)
	n := approval(w.create(board.NewTask{Description: long}))
	n.Details = long
	w.ask(n)
	w.finish(w.bot, board.Finish{Task: w.add(), Status: board.Completed, Result: long})
	if size := len(try(json.Marshal(try(w.Lanes(ctx, w.ben, "WEB", 25)).must(t))).must(t)); size > 4<<10 {
		t.Errorf("a board of two cards has %d bytes", size)
	}
}

func TestPagesSkipNothingWhileTheListChanges(t *testing.T) {
	w := newWorld(t)
	for _, p := range []board.Priority{board.Low, board.High, board.Low, board.High, board.Normal} {
		w.create(board.NewTask{Priority: p})
	}
	cards := everyPage(t, 2, w.pages(board.TaskFilter{Ready: new(true)}), func() { try(w.ClaimTask(ctx, w.bot, board.NewClaim{})).must(t) })
	same(t, keys(cards), "WEB-2", "WEB-4", "WEB-5", "WEB-1", "WEB-3")

	remark := func(body string) { w.comment(w.ben, board.NewComment{Task: "WEB-1", Body: body}).must(t) }
	for _, body := range []string{"a", "b", "c"} {
		remark(body)
	}
	comments := everyPage(t, 1, func(p board.Paging) (board.Page[board.Comment], error) { return w.Comments(ctx, w.bot, "WEB-1", p) }, func() { remark("new") })
	same(t, pluck(comments, func(c board.Comment) string { return c.Body }), "c", "b", "a")
}

func TestABadCursorOrLimitIsInvalid(t *testing.T) {
	w := newWorld(t)
	for _, p := range []board.Paging{{Limit: -1}, {Cursor: "2"}, {Cursor: "c_1_2"}, {Cursor: "c_'"}, {Cursor: "c_" + strings.Repeat("z", 20)}} {
		try(w.pages(board.TaskFilter{})(p)).refused(t, board.Invalid)
	}
}

func TestACursorFromBeyondEveryTaskGivesAnEmptyPage(t *testing.T) {
	w := newWorld(t)
	w.add()
	for _, sort := range []board.Sort{board.ByPriority, board.ByDue, board.ByUpdate} {
		same(t, w.list(w.ana, board.TaskFilter{Sort: sort, Paging: board.Paging{Cursor: "c_zzzzzzzzzzzz_1"}}))
	}
}

// A list finds a common label or person in another way than a rare one.
func TestACommonLabelOrPersonKeepsTheSameTasksInEveryOrder(t *testing.T) {
	w := newWorld(t)
	ana := board.PortableWho{Name: "Ana", Email: "ana@example.com"}
	w.many(board.ManyHits+3, func(i int) board.PortableTask {
		if i == 2 {
			return board.PortableTask{Title: "Other"}
		}
		return board.PortableTask{Title: "Chore", Labels: []string{"common"}, Assignee: ana, CreatedBy: ana}
	})
	w.finish(w.ana, board.Finish{Task: "WEB-3", Status: board.Completed})
	for _, f := range []board.TaskFilter{{Label: "Common"}, {Assignee: "Ana"}, {CreatedBy: "Ana"}} {
		f.Limit = 3
		sorted, ready, done := f, f, f
		sorted.Sort, ready.Ready, done.Status = board.ByPriority, new(true), board.Completed
		same(t, w.list(w.ben, f), "WEB-1", "WEB-3", "WEB-4")
		same(t, w.list(w.ben, sorted), "WEB-1", "WEB-3", "WEB-4")
		same(t, w.list(w.ben, ready), "WEB-1", "WEB-4", "WEB-5")
		same(t, w.list(w.ben, done), "WEB-3")
	}
}

func TestListsKeepToTheirFilters(t *testing.T) {
	w := newWorld(t)
	parent := try(w.CreateTask(ctx, w.ben, board.NewTask{Title: "Parent"})).must(t).Key
	child, done := w.create(board.NewTask{Parent: parent, Assignee: "rival"}), w.create(board.NewTask{Labels: []string{"Bug"}})
	w.finish(w.bot, board.Finish{Task: done, Status: board.Completed, Result: "42"})
	for want, filters := range map[string][]board.TaskFilter{
		parent: {{CreatedBy: "Ben"}, {Column: "backlog"}, {Ready: new(false), Status: board.Working}},
		child:  {{Parent: parent}, {Assignee: "rival"}},
		done:   {{Status: board.Completed}, {Label: "BUG"}},
	} {
		for _, f := range filters {
			same(t, w.list(w.bot, f), want)
		}
	}
	for include, want := range map[bool]string{false: "", true: "42"} {
		equal(t, try(w.ListTasks(ctx, w.bot, board.TaskFilter{Column: "Done", IncludeResults: include})).must(t).Items[0].Outcome.Result, want)
	}
}
