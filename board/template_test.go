package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/notify"
	"docket/board/template"
)

// saveWeekly saves the template Weekly: a group with two steps, of which the second has one of its own.
func (w *world) saveWeekly() template.Template {
	w.t.Helper()
	day := func(n int) string { return w.Clock.Now().UTC().AddDate(0, 0, n).Format(time.DateOnly) }
	top := w.create(board.NewTask{
		Title: "{{topic}} on {{date}}", Priority: board.High, Due: day(7), Retries: new(2), ResultSchema: `{"type":"object"}`,
		Subtasks: []board.NewSubtask{
			{Ref: "find", Title: "Find", Description: "All about {{topic}}", Assignee: "rival", Labels: []string{"on {{topic}}"}, Retries: new(0), Due: day(-3)},
			{
				Ref: "write", Title: "Write", Assignee: "Ben", BlockedBy: []string{"find"}, NeedsReview: true,
				Checklist: []string{"Fit for {{독자}}"}, ResultSchema: `{"title":"{{topic}}"}`,
			},
		},
	})
	w.create(board.NewTask{Title: "Proofread", Parent: w.get(top).Subtasks[1].Key})
	return try(w.SaveTemplate(ctx, w.ana, top, "Weekly")).must(w.t).Template
}

func weeklyInputs(topic string) []template.Input {
	return []template.Input{{Name: "topic", Value: topic}, {Name: "독자", Value: "all"}}
}

func (w *world) startWeekly(a board.Actor, topics ...string) reply[[]board.Card] {
	s := board.TemplateStart{Project: "WEB", Template: "weekly"}
	for i, topic := range topics {
		s.Sets = append(s.Sets, template.Set{Line: i + 1, Inputs: weeklyInputs(topic)})
	}
	return try(w.StartTemplate(ctx, a, s))
}

func (w *world) editSteps(t template.Template, edit func([]template.Step) []template.Step) reply[template.Template] {
	return try(w.Templates.Update(ctx, w.ben, "WEB", t.ID, template.Change{Version: t.Version, Name: t.Name, Steps: edit(slices.Clone(t.Steps))}))
}

func TestATemplateStartsItsTreeReadyWithEverythingThatItKept(t *testing.T) {
	w := newWorld(t)
	same(t, w.saveWeekly().Inputs, "topic", "독자")
	ok(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{TimeZone: "Asia/Seoul"}))
	evening := w.Clock.Now().UTC().Truncate(24 * time.Hour).Add(44 * time.Hour) // it is then the next day in Seoul
	w.Clock.Advance(evening.Sub(w.Clock.Now()))
	day := func(n int) string { return evening.AddDate(0, 0, 1+n).Format(time.DateOnly) }
	saved := try(w.Templates.Get(ctx, w.ana, "WEB", "Weekly")).must(t)

	top := w.get(w.startWeekly(w.ana, "Tea,\n{{독자}}").must(t)[0].Key)
	same(t, []string{top.Title, top.Due, top.Column, string(top.Priority)}, "Tea, {{독자}} on "+day(0), day(*saved.Steps[0].DueInDays), "Ready", "high")
	equal(t, *saved.Steps[0].DueInDays, 7)
	find, write := w.get(top.Subtasks[0].Key), w.get(top.Subtasks[1].Key)
	same(t, []string{find.Ref, find.Description, find.Assignee.Name, find.Due, find.ResultSchema},
		"find", "All about Tea,\n{{독자}}", "rival", day(0), `{"type":"object"}`)
	same(t, find.Labels, "on Tea {{독자}}")
	same(t, []string{write.BlockedBy[0].Key, write.Checklist[0].Text, write.Assignee.Name, write.ResultSchema, write.Subtasks[0].Title},
		find.Key, "Fit for all", "Ben", `{"title":"Tea,\n{{독자}}"}`, "Proofread")
	same(t, []int{top.Retries, find.Retries, write.Retries}, 2, 0, 2)
	same(t, []bool{top.Group, find.Ready, write.Ready, write.NeedsReview, write.Group}, true, true, false, true, false)
	same(t, []bool{saved.Steps[2].Retries == nil, saved.Steps[1].ResultSchema == ""}, true, true) // they still inherit

	// A step that is saved alone keeps what its group gave it.
	alone := try(w.SaveTemplate(ctx, w.ana, write.Key, "Writing")).must(t)
	equal(t, *alone.Steps[0].Retries, 2)
	same(t, alone.Notes, "The template leaves out 1 blocker from outside the task.")

	copied := try(w.Duplicate(ctx, w.ana, top.Key)).must(t)
	copiedFind := w.get(copied.Subtasks[0].Key)
	same(t, []string{copied.Due, copiedFind.Due, copiedFind.Column, copiedFind.Description}, top.Due, find.Due, "Backlog", find.Description)
	equal(t, copiedFind.Assignee, nil)
	w.sound()
}

func TestSavingLeavesOutTasksThatOnlyCarryAQuestion(t *testing.T) {
	w := newWorld(t)
	top := w.add()
	question := try(w.Ask(ctx, w.bot, board.NewQuestion{Project: "WEB", Kind: board.Approval, Prompt: "May I?"})).must(t).Question.Task
	try(w.SaveTemplate(ctx, w.ana, question, "Question")).refused(t, board.Conflict, "only carries a question")
	w.update(w.ana, board.TaskChange{Task: top, AddBlockedBy: []string{question}})
	// Only an imported file can make such a task a subtask.
	w.under(top)
	try(w.file().ExecContext(ctx, `UPDATE tasks SET question_only = TRUE WHERE parent_id IS NOT NULL`)).must(t)
	saved := try(w.SaveTemplate(ctx, w.ana, top, "Plain")).must(t)
	same(t, saved.Notes, "The template leaves out 1 blocker from outside the task.", "The template leaves out 1 subtask that only carried a question.")
	equal(t, try(w.StartTemplate(ctx, w.ana, board.TemplateStart{Template: "Plain"})).must(t)[0].Ready, true)
}

func TestABadStartNamesItsCauseAndStartsNothing(t *testing.T) {
	w := newWorld(t)
	start := func(name string, inputs ...template.Input) reply[board.Task] {
		return try(w.CreateTask(ctx, w.bot, board.NewTask{Template: name, Inputs: inputs}))
	}
	start("Weekly").refused(t, board.NotFound, "nor any other")
	saved, good := w.saveWeekly(), weeklyInputs("Tea")
	w.unchanged(func() {
		start("Daily").refused(t, board.NotFound, `"Daily"`, `are: "Weekly"`)
		start("Weekly", good[0]).refused(t, board.Invalid, `needs a value for "독자"`, `"topic", "독자"`)
		start("Weekly", weeklyInputs(" \n")...).refused(t, board.Invalid, `needs a value for "topic"`)
		start("Weekly", template.Input{Name: "topik", Value: "Tea"}).refused(t, board.Invalid, `no input "topik"`, `"topic", "독자"`)
		start("Weekly", template.Input{Name: "date", Value: "2027-01-01"}).refused(t, board.Invalid, "day of the start")
		start("Weekly", good[0], good[0]).refused(t, board.Invalid, "twice")
		start("Weekly", weeklyInputs("a\x00")...).refused(t, board.Invalid, `input "topic"`, "NUL")
		start("", good...).refused(t, board.Invalid, "Name the template")
		w.startWeekly(w.ana, "Tea", "", "Coffee").refused(t, board.Invalid, "Line 2: ", `"topic"`)
		w.startWeekly(w.ana, "Tea", "Coffee", strings.Repeat("x", 200)).refused(t, board.TooLarge, "Line 3: Step 1: The label")
		w.startWeekly(w.ana, slices.Repeat([]string{"Tea"}, template.MaxSets+1)...).refused(t, board.TooLarge, "limit is 100")
		try(w.StartTemplate(ctx, w.ana, board.TemplateStart{Template: saved.ID, Version: 2})).refused(t, board.Conflict, "edited")
	})
	same(t, pluck(w.startWeekly(w.ana, "Tea", "Coffee").must(t), func(c board.Card) string { return c.Title[:3] }), "Tea", "Cof")

	w.editSteps(saved, func(s []template.Step) []template.Step { return append(s, slices.Repeat(s[3:], 7)...) }).must(t)
	w.startWeekly(w.ana, slices.Repeat([]string{"Tea"}, 91)...).refused(t, board.TooLarge, "1001 tasks")
}

func TestAnAssigneeSurvivesARenameAndOneWhoHasGoneStopsTheTemplate(t *testing.T) {
	w := newWorld(t)
	saved := w.saveWeekly()
	try(w.file().ExecContext(ctx, `UPDATE actors SET name = 'Benjamin', name_key = 'benjamin' WHERE name = 'Ben'`)).must(t)
	equal(t, w.get(w.get(w.startWeekly(w.ana, "Tea").must(t)[0].Key).Subtasks[1].Key).Assignee.Name, "Benjamin")

	gone := func(who string) {
		t.Helper()
		w.unchanged(func() {
			w.startWeekly(w.ana, "Tea").refused(t, board.Conflict, `"Weekly"`, "to "+who+", who can no longer work in WEB")
		})
		equal(t, try(w.Templates.List(ctx, w.ana, "WEB")).must(t)[0].AssigneeGone, true)
	}
	ok(t, w.Accounts.Revoke(ctx, w.ana, "rival"))
	gone("rival")
	w.editSteps(saved, func(s []template.Step) []template.Step { s[1].Assignee = &board.Who{Name: "rival"}; return s }).
		refused(t, board.NotFound, "Step 1: Nobody here")
	w.editSteps(saved, func(s []template.Step) []template.Step { s[1].Assignee = &board.Who{Name: "bot"}; return s }).must(t)
	w.startWeekly(w.ana, "Tea").must(t)

	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	gone("Benjamin")
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", false))
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Role: board.Viewer}))
	gone("Benjamin")
}

func TestArgumentsBesideATemplateReplaceItsTopTasks(t *testing.T) {
	w := newWorld(t)
	w.saveWeekly()
	parent, blocker := w.add(), w.add()
	n := board.NewTask{
		Template: "Weekly", Inputs: weeklyInputs("Tea"), RequestID: "one", Title: "{{topic}} as typed", Description: "Mine", Priority: board.Low,
		Labels: []string{"a,b"}, Assignee: "owner", Due: "2020-02-29", Parent: parent, BlockedBy: []string{blocker}, Checklist: []string{"Tick"},
		Links: someLinks(1), NeedsReview: true, Retries: new(0), ResultSchema: `{"type":"array"}`, Column: "Backlog",
	}
	top := try(w.CreateTask(ctx, w.bot, n)).must(t)
	same(t, []string{top.Title, top.Description, string(top.Priority), top.Assignee.Name, top.Due, top.Parent, top.BlockedBy[0].Key, top.Checklist[0].Text},
		n.Title, "Mine", "low", "Ana", n.Due, parent, blocker, "Tick")
	same(t, append(top.Labels, top.Links[0].URL, top.ResultSchema), "a", "b", n.Links[0], n.ResultSchema)
	same(t, []bool{top.NeedsReview, top.Retries == 0}, true, true)
	w.is(top.Subtasks[0].Key, board.Working, "Backlog")

	w.unchanged(func() {
		equal(t, try(w.CreateTask(ctx, w.bot, n)).must(t).Key, top.Key)
		n.Inputs = weeklyInputs("Coffee")
		try(w.CreateTask(ctx, w.bot, n)).refused(t, board.Conflict, "other arguments")
		n.RequestID, n.BlockedBy = "", []string{parent}
		contains(t, fmt.Sprint(try(w.CreateTask(ctx, w.bot, n)).err), "wait", parent)
		n.Subtasks = []board.NewSubtask{{Title: "More"}}
		try(w.CreateTask(ctx, w.bot, n)).refused(t, board.Invalid, "leave out subtasks")
	})
	w.sound()
}

func TestOnlyMentionsThatATemplateHoldsTellAnybody(t *testing.T) {
	w := newListeners(t)
	try(w.SaveTemplate(ctx, w.ana, w.create(board.NewTask{Description: "@Cy, see {{post}}"}), "Post")).must(t)
	w.told("cy mentioned")
	try(w.CreateTask(ctx, w.bot, board.NewTask{Template: "Post", Inputs: []template.Input{{Name: "post", Value: "@Ben said so"}}})).must(t)
	w.told("cy mentioned")
}

func TestAnEditIsCheckedAndVersioned(t *testing.T) {
	w := newWorld(t)
	saved := w.saveWeekly()
	try(w.Templates.AddStarter(ctx, w.ben, "WEB", "article")).must(t)
	type steps = []template.Step
	w.unchanged(func() {
		equal(t, w.editSteps(saved, func(s steps) steps { return s }).must(t).Version, 1)
		try(w.Templates.Update(ctx, w.ben, "WEB", "Weekly", template.Change{Name: " ARTICLE "})).refused(t, board.Conflict, "already has")
		try(w.SaveTemplate(ctx, w.ben, "WEB-1", "weekly")).refused(t, board.Conflict, "already has")
		for says, edit := range map[string]func(steps) steps{
			"at least its top":           func(steps) steps { return steps{} },
			"Step 1: The title is empty": func(s steps) steps { s[1].Title = " "; return s },
			"Step 1: Its parent":         func(s steps) steps { s[1].Parent = 1; return s },
			"of the same template":       func(s steps) steps { s[1].BlockedBy = []int{4}; return s },
			"would wait for itself":      func(s steps) steps { s[1].BlockedBy = []int{3}; return s }, // 3 inherits 2's blocker
			"wait for itself":            func(s steps) steps { s[1].BlockedBy = []int{0}; return s },
			"not -1":                     func(s steps) steps { s[0].DueInDays = new(-1); return s },
			"priority":                   func(s steps) steps { s[0].Priority = "soon"; return s },
			"Retries":                    func(s steps) steps { s[0].Retries = new(6); return s },
			"result schema":              func(s steps) steps { s[2].ResultSchema = "{"; return s },
			"501 steps":                  func(s steps) steps { return append(s, slices.Repeat(s[3:], 498)...) },
			"at most 1 MiB": func(s steps) steps {
				return append(s, slices.Repeat(steps{{Title: "Long", Description: strings.Repeat("x", 250_000)}}, 5)...)
			},
			"8 levels": func(s steps) steps {
				for range 7 {
					s = append(s, template.Step{Title: "Deep", Parent: len(s) - 1})
				}
				return s
			},
			"at most 20 inputs": func(s steps) steps {
				for i := range 19 {
					s[0].Description += fmt.Sprintf("{{n%d}}", i)
				}
				return s
			},
		} {
			contains(t, fmt.Sprint(w.editSteps(saved, edit).err), says)
		}
	})
	edited := w.editSteps(saved, func(s steps) steps { s[0].Title = "{{week}}"; return s[:2] }).must(t)
	same(t, append(edited.Inputs, edited.Title, edited.UpdatedBy.Name), "week", "topic", "{{week}}", "Ben")
	same(t, []int{edited.Version, edited.Tasks}, 2, 2)
	w.editSteps(saved, func(s steps) steps { return s }).refused(t, board.Conflict, "version 2")
	w.sound()
	try(w.file().ExecContext(ctx, `UPDATE template_steps SET step = '{' WHERE position = 4`)).must(t)
	equal(t, fmt.Sprint(try(w.Check(ctx)).must(t)), `[WEB: The steps of the template "Article" are damaged.]`)
}

func TestAProjectHasALimitOfTemplates(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	for _, saved := range together(template.MaxInProject, func(i int) (board.SavedTemplate, error) { return w.SaveTemplate(ctx, w.ana, key, fmt.Sprint(i)) }) {
		saved.must(t)
	}
	try(w.SaveTemplate(ctx, w.ana, key, "More")).refused(t, board.TooLarge, "limit is 100")
}

func TestEachStarterStartsReadyWork(t *testing.T) {
	w := newWorld(t)
	same(t, try(w.Templates.List(ctx, w.ben, "WEB")).must(t))
	for _, starter := range template.Starters() {
		added := try(w.Templates.AddStarter(ctx, w.ben, "WEB", starter.Name)).must(t)
		try(w.CreateTask(ctx, w.ben, board.NewTask{Template: added.Name, Inputs: []template.Input{{Name: added.Inputs[0], Value: "tea"}}})).must(t)
	}
	same(t, pluck(w.drain(w.bot, board.NewClaim{}), func(key string) string { return w.get(key).Title }), "Find the trends in tea", "Check: tea", "Reproduce: tea")
	try(w.Templates.AddStarter(ctx, w.ben, "WEB", "Poem")).refused(t, board.NotFound, `"Article"`)
}

func TestWebhooksHearOfChangesToTemplates(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	try(w.Notifications.AddChannel(ctx, w.ana, webhook("a"))).must(t)
	try(w.SaveTemplate(ctx, w.ana, key, "Old")).must(t)
	try(w.Templates.Update(ctx, w.ana, "WEB", "old", template.Change{Name: "New"})).must(t)
	ok(t, w.Templates.Remove(ctx, w.ana, "WEB", "new"))
	var heard []string
	for due := w.take(); len(due) > 0; due = w.take() {
		for _, d := range due {
			for _, n := range d.Notices {
				heard = append(heard, fmt.Sprintf("%s %s>%s", n.Field, n.Before, n.After))
			}
			ok(t, w.Notifications.ReportDelivery(ctx, d, notify.Report{}))
		}
	}
	same(t, heard, "template >Old", "template Old>New", "template New>")
	w.is(key, board.Working, "Ready")
}

func TestWhoReadsStartsAndEditsTemplates(t *testing.T) {
	w := newWorld(t)
	w.saveWeekly()
	vic, scoped := w.Person("Vic", board.Viewer).Actor, w.scoped("WEB-1")
	reads := []call{
		func(a board.Actor, project string) error { return try(w.Templates.Get(ctx, a, project, "Weekly")).err },
		func(a board.Actor, project string) error { return try(w.Templates.List(ctx, a, project)).err },
	}
	starts := []call{
		func(a board.Actor, project string) error {
			return try(w.StartTemplate(ctx, a, board.TemplateStart{Project: project, Template: "Weekly", Sets: []template.Set{{Inputs: weeklyInputs("Tea")}}})).err
		},
		func(a board.Actor, project string) error {
			return try(w.CreateTask(ctx, a, board.NewTask{Project: project, Template: "Weekly", Inputs: weeklyInputs("Tea")})).err
		},
	}
	edits := []call{
		func(a board.Actor, project string) error {
			return try(w.Templates.Update(ctx, a, project, "Weekly", template.Change{Name: "Mine"})).err
		},
		func(a board.Actor, project string) error { return w.Templates.Remove(ctx, a, project, "Weekly") },
		func(a board.Actor, project string) error {
			return try(w.Templates.AddStarter(ctx, a, project, "Article")).err
		},
		func(a board.Actor, project string) error {
			return try(w.SaveTemplate(ctx, a, project+"-1", "Mine")).err
		},
	}
	for _, call := range slices.Concat(reads, starts) {
		ok(t, call(w.bot, "WEB"))
	}
	w.unchanged(func() {
		for _, read := range reads {
			ok(t, read(vic, "WEB"))
		}
		for _, write := range slices.Concat(starts, edits) {
			refused(t, write(vic, "WEB"), board.Forbidden)
		}
		for _, edit := range edits {
			refused(t, edit(w.bot, "WEB"), board.Forbidden, "Only a person")
		}
		same(t, try(w.Templates.List(ctx, scoped, "WEB")).must(t))
		same(t, try(w.Overview(ctx, scoped, "")).must(t).Templates["WEB"])
		alike(t, scoped, []call{
			func(a board.Actor, name string) error { return try(w.Templates.Get(ctx, a, "WEB", name)).err },
			func(a board.Actor, name string) error { return w.Templates.Remove(ctx, a, "WEB", name) },
			func(a board.Actor, name string) error {
				return try(w.CreateTask(ctx, a, board.NewTask{Template: name})).err
			},
			func(a board.Actor, name string) error {
				return try(w.StartTemplate(ctx, a, board.TemplateStart{Template: name})).err
			},
		}, "Weekly", "Other")
	})
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	for _, outsider := range []board.Actor{w.ben, w.rival} {
		alike(t, outsider, slices.Concat(reads, starts, edits), "WEB", "NONE")
	}
}

func TestTemplatesAreExportedAndImportedWithTheirAssignees(t *testing.T) {
	w := newWorld(t)
	w.saveWeekly()
	ok(t, w.DeleteTask(ctx, w.ana, "WEB-1"))
	text := exported(t, w.Board.Board, "WEB")
	equal(t, try(importExport(w.Board.Board, text, board.Import{Project: "TWO"})).must(t).Templates, 1)
	made := try(w.CreateTask(ctx, w.bot, board.NewTask{Project: "TWO", Template: "Weekly", Inputs: weeklyInputs("Tea")})).must(t)
	same(t, pluck(made.Subtasks, func(s board.Subtask) string { return w.get(s.Key).Assignee.Name }), "rival", "Ben")

	empty := boardtest.New(t, board.Options{})
	try(importExport(empty.Board, strings.Replace(text, `"blocked_by":[1]`, `"blocked_by":[2]`, 1), board.Import{Project: "WEB", DryRun: true})).
		refused(t, board.Invalid, `the template "Weekly"`, "wait for itself")
	try(importExport(empty.Board, text, board.Import{Project: "WEB"})).must(t)
	equal(t, exported(t, empty.Board, "WEB"), text)
	try(empty.StartTemplate(ctx, board.Operator(), board.TemplateStart{Template: "Weekly"})).refused(t, board.Conflict, "rival, who can no longer")
}

func TestAnImportGivesAnExistingProjectTheTemplatesThatItLacks(t *testing.T) {
	w := newWorld(t)
	w.schedule(w.ben, "0 9 * * *")
	ok(t, w.DeleteTask(ctx, w.ana, "WEB-1"))
	text := exported(t, w.Board.Board, "WEB")
	try(w.AddProject(ctx, w.ana, board.NewProject{Key: "TWO", Name: "Two"})).must(t)
	imports := func(how board.Import, templates, schedules int) (warnings string) {
		t.Helper()
		how.Project = "TWO"
		report := try(importExport(w.Board.Board, text, how)).must(t)
		same(t, []int{report.Templates, len(try(w.Schedules.List(ctx, w.ana, "TWO")).must(t))}, templates, schedules)
		return strings.Join(report.Warnings, "\n")
	}
	w.unchanged(func() { imports(board.Import{DryRun: true}, 1, 0) })
	contains(t, imports(board.Import{}, 1, 1), "schedules are paused")
	report := try(w.Templates.Get(ctx, w.ana, "TWO", "Report")).must(t)
	equal(t, report.Steps[1].Assignee.Name, "bot")
	w.unchanged(func() { equal(t, imports(board.Import{}, 0, 1), "") })

	report.Steps[1].Title = "Edited"
	try(w.Templates.Update(ctx, w.ana, "TWO", "Report", template.Change{Name: "Report", Steps: report.Steps})).must(t)
	w.unchanged(func() { contains(t, imports(board.Import{}, 0, 1), `keeps its own template "Report"`) })
	ok(t, w.Templates.Remove(ctx, w.ana, "TWO", "Report"))
	w.unchanged(func() { contains(t, imports(board.Import{}, 0, 0), "removed or renamed", "Every day at 09:00") })
	imports(board.Import{RestoreDeleted: true}, 1, 1)
	w.sound()
}

func TestAnAssistantThatStartsATemplateCannotRemoveItsBlockers(t *testing.T) {
	w := newWorld(t)
	try(w.Templates.AddStarter(ctx, w.ana, "WEB", "Article")).must(t)
	top := try(w.CreateTask(ctx, w.bot, board.NewTask{Template: "Article", Inputs: []template.Input{{Name: "topic", Value: "tea"}}})).must(t)
	reviewed, after := top.Subtasks[2].Key, top.Subtasks[3].Key
	try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: after, RemoveBlockedBy: []string{reviewed}})).refused(t, board.Forbidden, "only a person")
}

func TestWhatAnArgumentReplacesCannotStopATemplate(t *testing.T) {
	w := newWorld(t)
	check := try(w.Templates.AddStarter(ctx, w.ana, "WEB", "Fact check")).must(t)
	w.editSteps(check, func(s []template.Step) []template.Step { s[0].Assignee = &board.Who{Name: "rival"}; return s }).must(t)
	ok(t, w.Accounts.Revoke(ctx, w.ana, "rival"))
	claim := strings.Repeat("long ", 500)
	n := board.NewTask{Template: check.Name, Inputs: []template.Input{{Name: "claim", Value: claim}}, ResultSchema: " "}
	try(w.CreateTask(ctx, w.bot, n)).refused(t, board.Conflict, "rival")
	n.Assignee = "me"
	try(w.CreateTask(ctx, w.bot, n)).refused(t, board.TooLarge, "title")
	n.Title = "A long claim"
	made := try(w.CreateTask(ctx, w.bot, n)).must(t)
	same(t, []string{made.Title, made.Assignee.Name, made.ResultSchema}, n.Title, "bot", check.Steps[0].ResultSchema)
	contains(t, made.Description, strings.TrimSpace(claim))
}

func TestAnAssigneeWhoCannotWorkIsNotedOnSavingAndRefusedInAnEdit(t *testing.T) {
	w := newWorld(t)
	weekly := w.saveWeekly()
	w.Person("Vic", board.Viewer)
	w.unchanged(func() {
		w.editSteps(weekly, func(s []template.Step) []template.Step { s[1].Assignee = &board.Who{Name: "Vic"}; return s }).
			refused(t, board.Invalid, "Step 1: Vic cannot work in WEB")
	})
	ok(t, w.Accounts.Revoke(ctx, w.ana, "rival"))
	w.editSteps(weekly, func(s []template.Step) []template.Step { s[1].Title = "Still rival's"; return s }).must(t)
	contains(t, fmt.Sprint(try(w.SaveTemplate(ctx, w.ana, w.create(board.NewTask{Assignee: "Vic"}), "His")).must(t).Notes), "to Vic, who")
}
