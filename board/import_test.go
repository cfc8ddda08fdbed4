package board_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/board"
	"docket/board/account"
)

// foreign is another program's file. A task's id is also its title and its origin, unless it has those.
func foreign(tasks ...board.PortableTask) board.PortableProject {
	p := board.PortableProject{Source: "Elsewhere", Tasks: tasks, Columns: []board.PortableColumn{
		{Name: "To do", Stage: board.BacklogStage}, {Name: "Doing", Stage: board.ActiveStage}, {Name: "Shipped", Ends: board.Completed},
	}}
	for i := range tasks {
		t := &tasks[i]
		if t.Title == "" {
			t.Title = t.ID
		}
		if t.Column == "" {
			t.Column = "To do"
		}
		t.Where, t.Origins = fmt.Sprint("row ", i+1), []string{"from " + t.ID}
	}
	return p
}

func after(ids ...string) []board.PortableBlocker {
	return pluck(ids, func(id string) board.PortableBlocker { return board.PortableBlocker{Task: id} })
}

// imports does so as Ana, into WEB unless how says otherwise, and holds the result to every rule.
func (w *world) imports(p board.PortableProject, how board.Import) board.ImportReport {
	w.t.Helper()
	if how.Project == "" {
		how.Project = "WEB"
	}
	report := try(w.Import(ctx, w.ana, p, how)).must(w.t)
	w.sound()
	return report
}

func (w *world) sound() {
	w.t.Helper()
	if problems := try(w.Check(ctx)).must(w.t); len(problems) > 0 {
		w.t.Errorf("the check finds %v", problems)
	}
}

func (w *world) columnNames(project string) []string {
	columns := try(w.ProjectSettings(ctx, w.ana, project)).must(w.t).Columns
	return pluck(columns[:len(columns)-4], func(c board.Column) string { return c.Name })
}

func TestAnImportMakesItsProjectAndKeepsWhatTheFileSays(t *testing.T) {
	w := newWorld(t)
	then := time.Date(2024, time.May, 14, 8, 0, 0, 0, time.UTC)
	report := w.imports(foreign(
		board.PortableTask{
			ID: "child", Parent: "epic", BlockedBy: after("done", "other"), Place: 2, Labels: []string{"Bug", "bug"}, Priority: board.High, Due: "2024-06-01",
			Checklist: []board.ChecklistItem{{Text: "Test", Done: true}, {Text: "Test"}}, CreatedAt: then, SourceFields: []board.SourceField{{Name: "Id", Value: "OLD-77"}},
			Comments: []board.PortableComment{{By: board.PortableWho{Name: "Zoë"}, At: then.Add(time.Hour), Body: "Hello @Ben"}},
		},
		board.PortableTask{ID: "epic", Column: "Doing"},
		board.PortableTask{ID: "done", Column: "Shipped", Ending: board.PortableOutcome{At: then}},
		board.PortableTask{ID: "other", Place: 1},
		board.PortableTask{ID: "gone", Archived: true},
	), board.Import{Project: "new"})
	same(t, []int{report.Tasks, report.Comments, report.ChecklistItems, report.Blockers, report.Parents}, 5, 1, 2, 2, 1)
	same(t, report.Warnings)
	same(t, w.columnNames("NEW"), "To do", "Ready", "Doing")

	child := w.get("NEW-1")
	equal(t, fmt.Sprint(child.Parent, child.Labels, child.Priority, child.Due, child.Blocked, child.CreatedAt), fmt.Sprint("NEW-2", []string{"Bug"}, board.High, "2024-06-01", true, then))
	same(t, pluck(child.Checklist, func(c board.ChecklistItem) string { return fmt.Sprint(c.Text, c.Done) }), "Testtrue", "Test (2)false")
	equal(t, child.Comments[0].By.Name, "Zoë")
	same(t, w.list(w.ana, board.TaskFilter{Query: "OLD-77"}), "NEW-1")
	same(t, w.list(w.ana, board.TaskFilter{Project: "NEW", Column: "To do"}), "NEW-4", "NEW-1")
	w.is("NEW-3", board.Completed, "Done")
	equal(t, w.get("NEW-3").Outcome.At, then)
	w.is("NEW-5", board.Cancelled, "Cancelled")
	equal(t, w.get("NEW-5").Archived, true)
	equal(t, w.create(board.NewTask{Project: "NEW", Column: "To do"}), "NEW-6")
	same(t, w.list(w.ana, board.TaskFilter{Project: "NEW", Column: "To do"}), "NEW-4", "NEW-1", "NEW-6")
}

func TestImportingAgainAddsOnlyWhatIsNew(t *testing.T) {
	w := newWorld(t)
	old := func(more ...board.PortableTask) board.PortableProject {
		return foreign(append([]board.PortableTask{{ID: "a"}, {ID: "b", BlockedBy: after("a")}, {ID: "ended", Column: "Shipped"}}, more...)...)
	}
	w.imports(old(), board.Import{Columns: map[string]string{"to do": "ready"}})
	equal(t, w.get("WEB-1").Ready, true)
	w.unchanged(func() { equal(t, w.imports(old(), board.Import{}).AlreadyThere, 3) })

	report := w.imports(old(board.PortableTask{ID: "c", Parent: "a", BlockedBy: after("b", "ended")}, board.PortableTask{ID: "d", Parent: "ended"}), board.Import{})
	same(t, []int{report.Tasks, report.Blockers, report.Parents}, 2, 1, 1)
	contains(t, strings.Join(report.Warnings, "\n"), `row 4: Blocker "b" would make tasks wait`, `row 5: Parent "ended" takes no more`)
	equal(t, w.get("WEB-1").Ready, false)
	equal(t, w.imports(old(), board.Import{Project: "TWO"}).Tasks, 3)
}

func TestLinksReachEarlierImportsOrAreReported(t *testing.T) {
	w := newWorld(t)
	w.imports(foreign(board.PortableTask{ID: "A-1"}, board.PortableTask{ID: "A-2"}, board.PortableTask{ID: "3"}), board.Import{})
	report := w.imports(foreign(
		board.PortableTask{ID: "A-2", BlockedBy: after("A-5")}, board.PortableTask{ID: "A-4", Parent: "a-1", BlockedBy: after("3")}, board.PortableTask{ID: "A-5"},
	), board.Import{})
	equal(t, w.get("WEB-4").Parent, "WEB-1")
	contains(t, strings.Join(report.Warnings, "\n"), `row 3: It blocks "A-2"`, `row 2: Blocker "3" is not in the file`)
}

func TestNothingLandsInAReadyColumnUnasked(t *testing.T) {
	w := newWorld(t)
	file := func() board.PortableProject {
		p := foreign(board.PortableTask{ID: "a", Column: "READY"}, board.PortableTask{ID: "b", Column: "Needs input"}, board.PortableTask{ID: "c"})
		p.Columns = append(p.Columns, board.PortableColumn{Name: "READY", Stage: board.ReadyStage}, board.PortableColumn{Name: "Needs input"})
		return p
	}
	for _, key := range []string{"WEB", "NEW"} {
		contains(t, w.imports(file(), board.Import{Project: key}).Warnings[0], `"READY" go to Backlog`)
		same(t, w.list(w.ana, board.TaskFilter{Project: key, Ready: new(true)}))
	}
	same(t, w.columnNames("WEB"), "Backlog", "To do", "Ready", "In progress", "Doing")
	contains(t, fmt.Sprint(w.get("WEB-1").SourceFields), "Column READY")

	w.imports(file(), board.Import{Project: "ASKED", Columns: map[string]string{"READY": "Ready", "To do": "failed", "Needs input": "Parked"}})
	same(t, w.list(w.ana, board.TaskFilter{Ready: new(true)}), "ASKED-1")
	w.is("ASKED-2", board.Working, "Parked")
	w.is("ASKED-3", board.Failed, "Failed")
	w.unchanged(func() {
		try(w.Import(ctx, w.ana, file(), board.Import{Project: "X", Columns: map[string]string{"Nope": "Ready"}})).refused(t, board.Invalid, `no column "Nope"`, `"To do"`)
		try(w.Import(ctx, w.ana, file(), board.Import{Project: "X", Columns: map[string]string{"To do": "Needs input"}})).refused(t, board.Invalid, "cannot be put")
	})

	// Nor does an export's work, where a token could take it.
	w.claim(w.bot, w.add())
	w.add()
	report := try(importExport(w.Board.Board, exported(t, w.Board.Board, "WEB"), board.Import{Project: "COPY"})).must(t)
	contains(t, strings.Join(report.Warnings, "\n"), `"Ready" go to Backlog`, `claim of "bot" is left behind`)
	w.Clock.Advance(2 * lease)
	same(t, w.list(w.ana, board.TaskFilter{Project: "COPY", Ready: new(true)}))
	w.sound()
}

func TestColumnsPastTheLimitJoinTheFirstOfTheirStage(t *testing.T) {
	w := newWorld(t)
	p := foreign(board.PortableTask{ID: "a", Column: "List 29"})
	for i := range 30 {
		p.Columns = append(p.Columns, board.PortableColumn{Name: fmt.Sprint("List ", i)})
	}
	same(t, w.imports(p, board.Import{}).Warnings)
	w.is("WEB-1", board.Working, "List 29")
	p = foreign(board.PortableTask{ID: "b", Column: "One more"})
	p.Columns = append(p.Columns, board.PortableColumn{Name: "One more", Stage: board.ActiveStage})
	contains(t, w.imports(p, board.Import{}).Warnings[0], "at most 20 columns", "go to In progress")
}

func TestLinksThatCannotBeMadeAreReportedAndKeptReadable(t *testing.T) {
	w := newWorld(t)
	tasks := []board.PortableTask{
		{ID: "a", BlockedBy: after("b", "b", "outside")}, {ID: "b", BlockedBy: after("a")}, {ID: "self", Parent: "self"},
		{ID: "closed", Column: "Shipped", BlockedBy: after("open")}, {ID: "open", Parent: "closed", BlockedBy: after("closed")},
	}
	for i := range 10 {
		tasks = append(tasks, board.PortableTask{ID: fmt.Sprint("level", i), Parent: fmt.Sprint("level", i-1)})
	}
	report := w.imports(foreign(tasks...), board.Import{})
	same(t, []int{report.Blockers, report.Parents}, 1, 9)
	contains(t, strings.Join(report.Warnings, "\n"), `row 1: Blocker "outside" is not in the file`, `row 2: Blocker "a" would make`, `row 3: Parent "self" is itself`,
		"row 4: It had ended", `row 4: Blocker "open" would make`, `row 5: Blocker "closed" was closed`, `row 6: Parent "level-1" is not in the file`, `row 15: Parent "level8" is as deep`)
	contains(t, fmt.Sprint(w.get("WEB-1").SourceFields), "Blocker outside")
	w.is("WEB-4", board.Working, "In progress")
	contains(t, fmt.Sprint(w.get("WEB-4").SourceFields), "Column Shipped")
}

func TestAnyTangleOfLinksImportsAsTasksThatCanAllEnd(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		g := newGame(t, rt, map[string]int{})
		links := 0
		tasks := make([]board.PortableTask, 30)
		for i := range tasks {
			tasks[i] = board.PortableTask{ID: fmt.Sprint(i), Column: oneOf(g, "To do", "Doing", "Shipped"), Archived: g.chance(10)}
			if g.chance(60) {
				tasks[i].Parent, links = fmt.Sprint(g.roll(32)), links+1
			}
			for j := range g.roll(3) {
				tasks[i].BlockedBy, links = append(tasks[i].BlockedBy, after(fmt.Sprint(j*16+g.roll(16)))...), links+1
			}
		}
		g.imports(foreign(slices.Clone(tasks[:10])...), board.Import{Project: "TWICE", Columns: map[string]string{"To do": "Ready"}})
		g.imports(foreign(slices.Clone(tasks)...), board.Import{Project: "TWICE"})
		report := g.imports(foreign(tasks...), board.Import{Project: "ONCE"})
		g.require(links == report.Parents+report.Blockers+strings.Count(fmt.Sprint(report.Warnings), "not linked"), "no link is dropped in silence", report)
		g.now = load(rt, g.db)
		g.checkState()
	})
}

func TestWhatPassesALimitIsCutAndKeptWholeInAFile(t *testing.T) {
	w := newWorld(t)
	long := strings.Repeat("긴", 100_000) + "END"
	task := board.PortableTask{
		ID: "a", Title: long + "title", Description: long + "description", Due: "soon", Labels: []string{long + "label"},
		Comments: []board.PortableComment{{Body: long + "comment"}, {Body: "a\x00b"}}, SourceFields: []board.SourceField{{Name: "Big", Value: long + "field"}},
	}
	for i := range 501 {
		task.Labels, task.Checklist = append(task.Labels, fmt.Sprint("label", i)), append(task.Checklist, board.ChecklistItem{Text: fmt.Sprint("item", i)})
	}
	report := w.imports(foreign(task, board.PortableTask{Title: " \n", Description: "Only this"}), board.Import{})
	equal(t, len(report.Warnings), 10)
	got := w.get("WEB-1")
	same(t, []int{len([]rune(got.Title)), len(got.Labels), len(got.Checklist)}, 1000, 50, 500)
	equal(t, got.Comments[1].Body, "a\uFFFDb")
	whole := string(try(io.ReadAll(try(w.OpenAttachment(ctx, w.ana, got.Attachments[0].ID)).must(t).Content)).must(t))
	for _, lost := range []string{long + "title", long + "description", long + "label", long + "comment", long + "field", "label500", "item500", "Due: soon"} {
		if !strings.Contains(whole, lost) {
			t.Errorf("the file lacks …%s", lost[max(0, len(lost)-20):])
		}
	}
	equal(t, w.get("WEB-2").Title, "Untitled")
}

func TestPeopleAreMatchedOrStoodInFor(t *testing.T) {
	w := newWorld(t)
	file := func() board.PortableProject {
		return foreign(
			board.PortableTask{ID: "a", Assignee: board.PortableWho{Name: "Annie", Email: "ANA@example.com"}},
			board.PortableTask{ID: "b", Assignee: board.PortableWho{Name: "ben"}},
			board.PortableTask{ID: "c", Assignee: board.PortableWho{Name: "Ben", Email: "ben@elsewhere.example"}},
			board.PortableTask{ID: "d", Assignee: board.PortableWho{Name: "zed"}},
		)
	}
	same(t, pluck(w.imports(file(), board.Import{}).People, func(m board.PersonMatch) string { return m.To }), "ana@example.com", "ben@example.com", "", "")
	equal(t, w.get("WEB-4").Assignee.StandIn, true)
	same(t, w.list(w.ana, board.TaskFilter{Assignee: "zed"}), "WEB-4")
	same(t, w.list(w.ana, board.TaskFilter{Assignee: "Ben"}), "WEB-2")
	try(w.UpdateTask(ctx, w.ana, board.TaskChange{Task: "WEB-1", Assignee: "zed"})).refused(t, board.NotFound, "Nobody here")
	equal(t, w.update(w.bot, board.TaskChange{Task: "WEB-4", Assignee: "zed", Priority: board.High}).Assignee.StandIn, true)
	equal(t, w.token(w.ben, account.NewToken{Assistant: "zed"}).Who().StandIn, false)

	w.imports(file(), board.Import{Project: "TWO", People: map[string]string{"ZED": "ben@example.com", "ana@example.com": ""}})
	equal(t, w.get("TWO-4").Assignee.Email, "ben@example.com")
	equal(t, w.get("TWO-1").Assignee.StandIn, true)
	try(w.Import(ctx, w.ana, file(), board.Import{Project: "X", People: map[string]string{"zed": "no@example.com"}})).refused(t, board.NotFound, "no@example.com")
	try(w.Import(ctx, w.ana, file(), board.Import{Project: "X", People: map[string]string{"zeb": "ben@example.com"}})).refused(t, board.Invalid, `"zeb"`)
}

func TestOnlyAdminsImportAndADryRunOrAStopChangesNothing(t *testing.T) {
	w := newWorld(t)
	file := func() board.PortableProject { return foreign(board.PortableTask{ID: "a"}, board.PortableTask{ID: "b"}) }
	w.unchanged(func() {
		try(w.Import(ctx, w.ben, file(), board.Import{Project: "WEB"})).refused(t, board.Forbidden, "admin")
		try(w.Import(ctx, w.bot, file(), board.Import{Project: "WEB", DryRun: true})).refused(t, board.Forbidden, "admin")
		equal(t, w.imports(file(), board.Import{Project: "NEW", DryRun: true}).Tasks, 2)
		stoppable, stop := context.WithCancel(ctx)
		try(w.Import(stoppable, w.ana, file(), board.Import{Project: "NEW", Progress: func(int, int) { stop() }})).refused(t, board.Unavailable, "nothing of it was kept")
		stop()
	})
}

func TestAnImportNotifiesNobody(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OLD"})
	question := approval(w.create(board.NewTask{Project: "OLD", Assignee: "Ben"}))
	w.ask(question)
	text := exported(t, w.Board.Board, "OLD")
	w.cancel("OLD-1")
	_, err := w.file().ExecContext(ctx, `INSERT INTO channels (public_id, kind, person_id, project_id, address, secret, next_at, held_until)
		SELECT 'p' || id, 'ntfy', id, NULL, '', '', 0, 0 FROM actors WHERE owner_id IS NULL UNION ALL SELECT 'hook', 'webhook', NULL, 1, '', '', 0, 0`)
	ok(t, err)
	before := try(w.Arrivals(ctx, w.ana, nil)).must(t)
	try(importExport(w.Board.Board, text, board.Import{Project: "WEB"})).must(t)
	w.imports(foreign(board.PortableTask{ID: "a", Assignee: board.PortableWho{Name: "Ben"}, Comments: []board.PortableComment{{Body: "@Ben look"}}}), board.Import{})
	var told int
	ok(t, w.file().QueryRowContext(ctx, `SELECT (SELECT count(*) FROM deliveries) + (SELECT count(*) FROM mentions)
		+ (SELECT count(*) FROM questions WHERE state = 'open' AND remind_at IS NOT NULL)`).Scan(&told))
	equal(t, told, 0)
	equal(t, try(w.Arrivals(ctx, w.ana, before.Pulse.Projects)).must(t).Count, 0)
	equal(t, len(w.inbox(w.ana, board.ForMe)), 1)
}

func TestReadsGoOnDuringAnImportAndWritesWait(t *testing.T) {
	w := newWorld(t)
	key, _ := w.claimed(board.NewTask{})
	token := try(w.Accounts.AddToken(ctx, w.ana, account.NewToken{Assistant: "reader"})).must(t)
	written := make(chan error, 1)
	during := func() {
		go func() {
			_, _, err := w.AddComment(ctx, w.ana, board.NewComment{Task: key, Body: "Meanwhile"})
			written <- err
		}()
		// Both give a read something to write: a first call to note, and a claim to lapse.
		w.Clock.Advance(2 * lease)
		reader := try(w.Accounts.ActorForToken(ctx, token, board.Scope{})).must(t)
		same(t, w.list(reader, board.TaskFilter{}), key)
		equal(t, len(try(w.command().Projects(ctx, board.Operator())).must(t)), 1)
		equal(t, len(written), 0)
	}
	w.imports(foreign(board.PortableTask{ID: "a"}), board.Import{Progress: func(done, total int) {
		if done == total {
			during()
		}
	}})
	ok(t, <-written)
	equal(t, w.get(key).CommentCount, 1)
	w.is(key, board.Working, "Ready")
}
