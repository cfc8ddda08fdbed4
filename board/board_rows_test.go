package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
)

const (
	readyColumn = 1
	doneColumn  = 4
	foldAfter   = board.FoldDays * 24 * time.Hour
)

func (w *world) grouped(f board.TaskFilter, rows board.Rows) board.GroupedLanes {
	w.t.Helper()
	f.Project = "WEB"
	return try(w.GroupedLanes(ctx, w.ana, f, rows)).must(w.t)
}

// rowsOf writes each row as its name, its counts and its cards.
func rowsOf(g board.GroupedLanes) []string {
	return pluck(g.Rows, func(r board.Row) string {
		return strings.TrimSpace(fmt.Sprint(r.Name, " ", r.Counts[readyColumn], "+", r.Counts[doneColumn], " ", keys(slices.Concat(r.Cards...))))
	})
}

func TestABoardInRows(t *testing.T) {
	w := newWorld(t)
	parent := w.create(board.NewTask{Title: "Launch", Assignee: "Ben", Labels: []string{"web", "Api"}})
	w.create(board.NewTask{Parent: parent, Assignee: "Ana", Labels: []string{"web"}})
	w.add()
	w.end(w.create(board.NewTask{Title: "Shipped", Assignee: "Ben"}), board.Completed)

	for by, want := range map[board.Grouping][]string{
		board.ByAssignee: {"Ana 1+0 [WEB-2]", "Ben 1+1 [WEB-1 WEB-4]", "1+0 [WEB-3]"},
		board.ByLabel:    {"Api 1+0 [WEB-1]", "web 2+0 [WEB-1 WEB-2]", "1+1 [WEB-3 WEB-4]"},
		board.ByParent:   {"Launch 1+0 [WEB-2]", "2+1 [WEB-1 WEB-3 WEB-4]"},
	} {
		g := w.grouped(board.TaskFilter{TopLevel: true}, board.Rows{By: by})
		equal(t, rowsOf(g), want)
		equal(t, g.Matches[readyColumn], 3)
		for _, r := range g.Rows {
			alone := try(w.FilteredLanes(ctx, w.ana, board.TaskFilter{Project: "WEB", Row: board.RowFilter{By: by, ID: r.ID}})).must(t)
			equal(t, alone.Matches, r.Counts)
			equal(t, alone.Row.Name, r.Name)
		}
	}
	same(t, rowsOf(w.grouped(board.TaskFilter{Query: "shipped"}, board.Rows{By: board.ByAssignee})), "Ben 0+1 [WEB-4]")
	same(t, rowsOf(w.grouped(board.TaskFilter{Label: "api"}, board.Rows{By: board.ByLabel})), "Api 1+0 [WEB-1]", "web 1+0 [WEB-1]")
	folded := board.Rows{By: board.ByParent, Folded: []board.RowID{board.NoneRow}}
	same(t, rowsOf(w.grouped(board.TaskFilter{}, folded)), "Launch 1+0 [WEB-2]", "2+1 []")
	try(w.GroupedLanes(ctx, w.ana, board.TaskFilter{}, board.Rows{By: "title"})).refused(t, board.Invalid, "grouping")
	try(w.GroupedLanes(ctx, w.bot, board.TaskFilter{}, folded)).refused(t, board.Forbidden)
}

func TestARowOfAnotherProjectIsNotNamed(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "HUSH", Private: true})
	w.under(w.create(board.NewTask{Project: "HUSH", Labels: []string{"secret"}, Assignee: "bot"}))
	for _, by := range []board.Grouping{board.ByAssignee, board.ByLabel, board.ByParent} {
		row := try(w.GroupedLanes(ctx, w.ana, board.TaskFilter{Project: "HUSH"}, board.Rows{By: by})).must(t).Rows[0]
		try(w.FilteredLanes(ctx, w.ben, board.TaskFilter{Project: "WEB", Row: board.RowFilter{By: by, ID: row.ID}})).refused(t, board.NotFound, "gone")
	}
}

func TestManyRowsArePagedAndTheirCardsBounded(t *testing.T) {
	w := newWorld(t)
	const labels, each = 30, 12
	from := board.PortableProject{Source: "a test"}
	for c, name := range []string{"Backlog", "Ready", "In progress"} {
		from.Columns = append(from.Columns, board.PortableColumn{Name: name, Stage: board.BacklogStage})
		for i := range (labels + 1) * each {
			task := board.PortableTask{ID: fmt.Sprint(c, "-", i), Title: "Chore", Column: name}
			if i >= each {
				task.Labels = []string{fmt.Sprintf("area %02d", i/each)}
			}
			from.Tasks = append(from.Tasks, task)
		}
	}
	w.imports(from, board.Import{Project: "WEB", Columns: map[string]string{"Backlog": "Backlog", "Ready": "Ready", "In progress": "In progress"}})
	var names []string
	for rows := (board.Rows{By: board.ByLabel}); ; {
		g, cards := w.grouped(board.TaskFilter{}, rows), 0
		for _, r := range g.Rows {
			equal(t, r.Counts[:3], []int{each, each, each})
			cards += len(slices.Concat(r.Cards...))
			if r.ID != board.NoneRow {
				names = append(names, r.Name)
			}
		}
		equal(t, g.Rows[len(g.Rows)-1].ID, board.NoneRow)
		equal(t, len(names)+g.Later, labels)
		if cards < 200 || cards > 300 {
			t.Errorf("a page has %d cards", cards)
		}
		if rows.After = g.Next; g.Next == "" {
			break
		}
	}
	equal(t, len(slices.Compact(names)), labels)
	equal(t, slices.IsSorted(names), true)
}

func TestTasksThatEndedLongAgoAreFoldedAway(t *testing.T) {
	w := newWorld(t)
	done := func(n board.NewTask) string {
		key := w.create(n)
		w.end(key, board.Completed)
		return key
	}
	old, again, parent := done(board.NewTask{Title: "Ancient"}), done(board.NewTask{}), w.add()
	done(board.NewTask{Parent: parent})
	w.Clock.Advance(time.Millisecond)
	edge := done(board.NewTask{})
	w.Clock.Advance(foldAfter)
	w.comment(w.ana, board.NewComment{Task: old, Body: "A change does not bring it back"}).must(t)
	try(w.Reopen(ctx, w.ana, again, "")).must(t)
	w.end(again, board.Completed)
	latest := done(board.NewTask{})
	w.imports(board.PortableProject{
		Source: "a test", Columns: []board.PortableColumn{{Name: "Done", Ends: board.Completed}},
		Tasks: []board.PortableTask{{ID: "1", Title: "Imported", Column: "Done", Ending: board.PortableOutcome{At: w.Clock.Now().AddDate(-1, 0, 0)}}},
	}, board.Import{Project: "WEB"})

	is := func(f board.TaskFilter, matches, folded int, cards ...string) board.Lanes {
		t.Helper()
		f.Project, f.EndedLately = "WEB", true
		l := try(w.FilteredLanes(ctx, w.ana, f)).must(t)
		equal(t, []int{l.Matches[doneColumn], l.Old[doneColumn], l.Old[readyColumn]}, []int{matches, folded, 0})
		same(t, keys(l.Cards[doneColumn].Items), cards...)
		return l
	}
	is(board.TaskFilter{}, 6, 3, latest, again, edge)
	is(board.TaskFilter{Query: "ancient"}, 1, 0, old)
	first := is(board.TaskFilter{TopLevel: true, Paging: board.Paging{Limit: 1}}, 5, 2, latest)
	rest := board.TaskFilter{Column: "Done", TopLevel: true, EndedLately: true, Paging: board.Paging{Cursor: first.Cards[doneColumn].Next}}
	same(t, w.list(w.ana, rest), again, edge)

	g := w.grouped(board.TaskFilter{EndedLately: true}, board.Rows{By: board.ByAssignee})
	same(t, rowsOf(g), fmt.Sprint("1+3 ", []string{parent, latest, again, edge}))
	equal(t, g.Old[doneColumn], 3)
	equal(t, len(try(w.Lanes(ctx, w.bot, "WEB", 10)).must(t).Cards[doneColumn].Items), 6)
	w.sound()
}
