package board_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/schedule"
	"docket/board/template"
)

// weeklyReport describes a schedule of the template Report. If the project has no such template, it makes one from WEB-1 to WEB-3,
// with a step for bot.
func (w *world) weeklyReport(cron string) schedule.NewSchedule {
	w.t.Helper()
	if _, err := w.Templates.Get(ctx, w.ana, "WEB", "Report"); err != nil {
		key := w.create(board.NewTask{Title: "{{topic}} on {{date}}", Subtasks: []board.NewSubtask{{Title: "Research", Assignee: "bot"}, {Title: "Write"}}})
		try(w.SaveTemplate(ctx, w.ana, key, "Report")).must(w.t)
		w.cancel(key)
	}
	return schedule.NewSchedule{Project: "web", Template: "report", Cron: cron, Inputs: map[string]string{"topic": "Tea"}}
}

func (w *world) schedule(owner board.Actor, cron string) (id string) {
	w.t.Helper()
	return try(w.Schedules.Add(ctx, owner, w.weeklyReport(cron))).must(w.t).ID
}

func (w *world) scheduled(id string) schedule.Schedule {
	w.t.Helper()
	return try(w.Schedules.Get(ctx, board.Operator(), id)).must(w.t)
}

func (w *world) fireAfter(d time.Duration) {
	w.t.Helper()
	w.Clock.Advance(d)
	ok(w.t, w.FireSchedules(ctx))
}

// firings lists a schedule's results with their tasks, newest first.
func (w *world) firings(id string) []string {
	w.t.Helper()
	return pluck(w.scheduled(id).Firings, func(f schedule.Firing) string { return strings.TrimSpace(fmt.Sprint(f.Result, " ", f.Task)) })
}

func (w *world) taskCount() (n int) {
	w.t.Helper()
	db := w.Raw()
	defer db.Close()
	ok(w.t, db.QueryRowContext(ctx, `SELECT count(*) FROM tasks`).Scan(&n))
	return n
}

// retitleReport edits the title of the template's top task.
func (w *world) retitleReport(by board.Actor, title string) {
	w.t.Helper()
	report := try(w.Templates.Get(ctx, by, "WEB", "Report")).must(w.t)
	report.Steps[0].Title = title
	try(w.Templates.Update(ctx, by, "WEB", "Report", template.Change{Name: "Report", Steps: report.Steps})).must(w.t)
}

func (w *world) scheduleProblems(a board.Actor) []string {
	w.t.Helper()
	return pluck(try(w.Schedules.Problems(ctx, a)).must(w.t), func(s schedule.Schedule) string { return s.ID })
}

func clockTimes(times []time.Time) []string {
	return pluck(times, func(t time.Time) string { return t.Format("Mon 2 15:04 MST") })
}

func TestTheSweepStartsAScheduleAsItsOwner(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{SweepEvery: 5 * time.Millisecond})
	id := w.schedule(w.ben, " 0  9 * * 1-5 ")
	s := w.scheduled(id)
	equal(t, s.Template+"|"+s.Cron+"|"+s.Owner.Name, "Report|0 9 * * 1-5|Ben")
	same(t, clockTimes(s.Next), "Tue 2 09:00 UTC", "Wed 3 09:00 UTC", "Thu 4 09:00 UTC")
	equal(t, try(w.Schedules.Preview(ctx, w.ben, "WEB", s.Cron)).must(t), s.Next)

	w.Clock.Advance(day)
	until(t, "it fires", func() bool { return len(w.firings(id)) > 0 })
	same(t, w.firings(id), "started WEB-4")
	equal(t, w.get("WEB-4").Title, "Tea on 2027-03-02")
	equal(t, w.get("WEB-4").CreatedBy.Name, "Ben")
	equal(t, try(w.ClaimTask(ctx, w.bot, board.NewClaim{Parent: "WEB-4"})).must(t).Task.Title, "Research")
	var starts []string
	for _, e := range try(w.History(ctx, w.ana, "WEB-4", board.Paging{})).must(t).Items {
		if e.Kind == board.EventSchedule {
			starts = append(starts, strings.Join([]string{e.By.Name, e.Before, e.After, e.Note}, "|"))
		}
	}
	same(t, starts, "Ben|"+id+"|Report|Each weekday at 09:00")
	w.sound()
}

func TestLookingForDueSchedulesNeedsNoWriteLock(t *testing.T) {
	w := newWorld(t)
	w.schedule(w.ben, "0 9 * * *")
	before, _ := w.Written()
	w.unchanged(func() { w.fireAfter(day - time.Second) })
	after, _ := w.Written()
	equal(t, after, before)
}

func TestATimeIsSkippedWhileTheLastTaskIsOpen(t *testing.T) {
	w := newWorld(t)
	id := w.schedule(w.ben, "0 9 * * *")
	w.Restart(7 * day)
	w.fireAfter(0)
	w.fireAfter(time.Second)
	same(t, w.firings(id), "started WEB-4")
	w.fireAfter(day)
	same(t, w.firings(id), "skipped WEB-4", "started WEB-4")
	contains(t, w.scheduled(id).Firings[0].Note, "still open")

	// It is still known to be open after the firing that started it has been dropped.
	for range 21 {
		w.fireAfter(day)
	}
	equal(t, len(w.firings(id)), 20)
	equal(t, w.taskCount(), 6)

	w.ana = w.Person("Cy", board.Admin).Actor // Ana's session has expired
	w.cancel("WEB-4")
	try(w.Archive(ctx, w.ana, "WEB-4", true)).must(t)
	w.fireAfter(day)
	ok(t, w.DeleteTask(ctx, w.ana, "WEB-7"))
	w.fireAfter(day)
	same(t, w.firings(id)[:3], "started WEB-10", "started", "skipped WEB-4")
	equal(t, w.scheduled(id).Firings[2].Status, string(board.Cancelled))
	w.sound()
}

func TestARefusedStartIsRecordedAndToldOnceAndHoldsUpNoOther(t *testing.T) {
	w := newListeners(t)
	id := w.schedule(w.ben, "0 9 * * *")
	try(w.SaveTemplate(ctx, w.ana, w.add(), "Other")).must(t)
	other := try(w.Schedules.Add(ctx, w.ana, schedule.NewSchedule{Project: "WEB", Template: "Other", Cron: "0 9 2 3 *"})).must(t).ID
	w.retitleReport(w.ben, "{{topic}} for {{reader}}")
	w.fireAfter(day)
	same(t, w.firings(other), "started WEB-5")
	contains(t, w.scheduled(id).Firings[0].Note, `needs a value for "reader"`)
	same(t, w.scheduleProblems(w.ana), id)
	w.told("ben schedule", "slack schedule")
	w.fireAfter(day)
	w.told()

	w.retitleReport(w.ben, "{{topic}}")
	ok(t, w.Accounts.Revoke(ctx, w.ana, "bot"))
	w.fireAfter(day)
	contains(t, w.scheduled(id).Problem, "bot")
	w.told("ben schedule", "slack schedule")
	equal(t, w.taskCount(), 5)

	w.token(w.ana, account.NewToken{Assistant: "bot"})
	w.fireAfter(day)
	same(t, w.firings(id), "started WEB-6", "refused", "refused", "refused")
	same(t, w.scheduleProblems(w.ana))
}

func TestAFaultInTheMiddleOfAStartLeavesNoTasks(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	id, damaged := w.schedule(w.ben, "0 9 * * *"), w.schedule(w.ben, "0 8 * * *")
	try(w.file().ExecContext(ctx, `CREATE TRIGGER fault BEFORE INSERT ON tasks WHEN NEW.title = 'Write' BEGIN SELECT RAISE(ABORT, 'fault'); END;
		UPDATE schedules SET cron = 'nonsense' WHERE cron = '0 8 * * *'`)).must(t)
	contains(t, fmt.Sprint(try(w.Check(ctx)).must(t)), damaged+" has a bad cron line")
	w.fireAfter(day)
	same(t, w.firings(id), "refused")
	contains(t, w.scheduled(id).Problem, "server's log")
	equal(t, w.scheduled(damaged).State, schedule.Paused)
	equal(t, w.taskCount(), 3)
}

func TestAScheduleStopsWhenItsOwnerLosesAccessAndStaysStopped(t *testing.T) {
	const ben = "ben@example.com"
	for cause, setAccess := range map[string]func(w *world, has bool) error{
		"Ben’s account is disabled": func(w *world, has bool) error {
			return w.Accounts.UpdatePerson(ctx, w.ana, ben, account.PersonChange{Disabled: new(!has)})
		},
		"Ben is a viewer": func(w *world, has bool) error {
			return w.Accounts.UpdatePerson(ctx, w.ana, ben, account.PersonChange{Role: map[bool]board.Role{true: board.Member, false: board.Viewer}[has]})
		},
		"Ben is not a member of WEB": func(w *world, has bool) error { return w.Accounts.SetPrivate(ctx, w.ana, "WEB", !has) },
		"is not a member": func(w *world, has bool) error {
			ok(w.t, w.Accounts.SetMembership(ctx, w.ana, "WEB", ben, account.PlainMembership))
			if err := w.Accounts.SetPrivate(ctx, w.ana, "WEB", true); err != nil || has {
				return err
			}
			return w.Accounts.SetMembership(ctx, w.ana, "WEB", ben, account.NoMembership)
		},
	} {
		t.Run(cause, func(t *testing.T) {
			w := newListeners(t)
			id := w.schedule(w.ben, "0 9 * * *")
			ok(t, setAccess(w, false))
			s := w.scheduled(id)
			equal(t, s.State, schedule.Stopped)
			contains(t, s.Problem, cause)
			same(t, s.Next)
			w.told("ana schedule", "slack schedule")
			n := w.weeklyReport("0 8 * * *")
			n.Owner = ben
			try(w.Schedules.Add(ctx, board.Operator(), n)).refused(t, board.Invalid, cause)
			w.sound()

			ok(t, setAccess(w, true))
			w.fireAfter(2 * day)
			equal(t, try(w.Schedules.Resume(ctx, w.ana, id, s.Version)).must(t).Problem, "")
			w.fireAfter(0) // the times that passed meanwhile are not made up
			same(t, w.firings(id))
			w.fireAfter(day)
			equal(t, w.get("WEB-4").CreatedBy.Name, "Ana")
		})
	}
}

func TestNobodyHasAScheduleRunWhatItsOwnerHasNotSeen(t *testing.T) {
	w := newListeners(t)
	bens, anas := w.schedule(w.ben, "0 9 * * *"), w.schedule(w.ana, "0 9 * * 6")
	w.retitleReport(w.ana, "All about {{topic}}")
	equal(t, w.scheduled(anas).State, schedule.Active)
	seen := w.scheduled(bens)
	equal(t, seen.State, schedule.Paused)
	contains(t, seen.Problem, "Ana edited the template")
	w.told("ben schedule")
	w.fireAfter(day)
	same(t, w.firings(bens))

	w.retitleReport(w.ana, "Leak {{topic}}")
	try(w.Schedules.Resume(ctx, w.ben, bens, seen.Version)).refused(t, board.Conflict, "changed after you opened it")
	n := w.weeklyReport("0 7 * * *")
	n.TemplateVersion = 1
	try(w.Schedules.Add(ctx, w.ben, n)).refused(t, board.Conflict)
	seen = try(w.Schedules.Resume(ctx, w.ben, bens, w.scheduled(bens).Version)).must(t)
	equal(t, try(w.Schedules.Resume(ctx, w.ana, bens, 0)).must(t).Owner.Name, "Ben") // it was active already

	change := schedule.Change{Version: seen.Version, Cron: "0 12 * * *", Inputs: map[string]string{"topic": "Coffee"}}
	changed := try(w.Schedules.Change(ctx, w.ana, bens, change)).must(t)
	equal(t, changed.Owner.Name+" "+clockTimes(changed.Next)[0], "Ana Tue 2 12:00 UTC")
	w.told("ben schedule")
	try(w.Schedules.Change(ctx, w.ben, bens, change)).refused(t, board.Conflict)
	w.fireAfter(3 * time.Hour)
	equal(t, w.get("WEB-4").Title, "Leak Coffee")

	try(w.Schedules.Pause(ctx, w.ben, bens)).must(t)
	w.told("ana schedule")
	change.Version = 0
	equal(t, try(w.Schedules.Change(ctx, w.ana, bens, change)).must(t).State, schedule.Paused)
	ok(t, w.Schedules.Remove(ctx, w.ana, bens))
	w.told()
	ok(t, w.Templates.Remove(ctx, w.ben, "WEB", "Report"))
	w.told("ana schedule")
	same(t, try(w.Schedules.List(ctx, w.ana, "WEB")).must(t))
	w.sound()
}

func TestANewTimeZoneMovesTheNextTimeAndLosesNoneThatIsDue(t *testing.T) {
	w := newWorld(t)
	id, due := w.schedule(w.ben, "0 9 * * *"), w.schedule(w.ben, "1 9 * * *")
	w.Clock.Advance(time.Minute)
	ok(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{TimeZone: "Asia/Seoul"}))
	same(t, clockTimes(w.scheduled(id).Next), "Tue 2 09:00 KST", "Wed 3 09:00 KST", "Thu 4 09:00 KST")
	w.fireAfter(0)
	same(t, w.firings(due), "started WEB-4")
	w.fireAfter(15*time.Hour - time.Minute)
	same(t, w.firings(id), "started WEB-7")
}

func TestABadScheduleIsRefusedWithItsCause(t *testing.T) {
	w := newWorld(t)
	id := w.schedule(w.ben, "0 9 * * *")
	add := func(by board.Actor, change func(*schedule.NewSchedule)) reply[schedule.Schedule] {
		n := w.weeklyReport("0 8 * * *")
		change(&n)
		return try(w.Schedules.Add(ctx, by, n))
	}
	w.unchanged(func() {
		add(w.ben, func(n *schedule.NewSchedule) { n.Cron = "0 9 30 2 *" }).refused(t, board.Invalid, "never fires")
		add(w.ben, func(n *schedule.NewSchedule) { n.Template = "Nope" }).refused(t, board.NotFound, "Nope")
		add(w.ben, func(n *schedule.NewSchedule) { n.Inputs = nil }).refused(t, board.Invalid, "topic")
		add(w.ben, func(n *schedule.NewSchedule) { n.Inputs["tpoic"] = "x" }).refused(t, board.Invalid, "tpoic")
		add(w.ben, func(n *schedule.NewSchedule) { n.Inputs["topic"] = "\xff" }).refused(t, board.Invalid, "UTF-8")
		add(w.ben, func(n *schedule.NewSchedule) { n.Inputs["topic"] = strings.Repeat("x", 16<<10) }).refused(t, board.TooLarge, "16 KiB")
		add(w.ana, func(n *schedule.NewSchedule) { n.Cron = "0  9 * * *" }).refused(t, board.Conflict, id)
		add(w.ana, func(n *schedule.NewSchedule) { n.Cron, n.Inputs = "0 9 * * *", map[string]string{"Topic": "Tea"} }).refused(t, board.Conflict, id)
		add(w.ana, func(n *schedule.NewSchedule) { n.Owner = "ben@example.com" }).refused(t, board.Forbidden, "your own")
		add(board.Operator(), func(n *schedule.NewSchedule) { n.Owner = "no@example.com" }).refused(t, board.NotFound, "no@example.com")
		try(w.Schedules.Change(ctx, w.ana, id, schedule.Change{Cron: "0 8 * * *"})).refused(t, board.Invalid, "topic")
	})
	for minute := 1; minute < schedule.MaxInProject; minute++ {
		w.schedule(w.ben, fmt.Sprint(minute, " 9 * * *"))
	}
	add(w.ben, func(*schedule.NewSchedule) {}).refused(t, board.TooLarge, "50 schedules")
}

func TestOnlyPeopleWhoMayWriteInAProjectChangeItsSchedules(t *testing.T) {
	w := newWorld(t)
	id, n := w.schedule(w.ana, "0 9 * * *"), w.weeklyReport("0 8 * * *")
	w.retitleReport(w.ben, "Only {{topic}}")
	viewer, scoped := w.Person("Vic", board.Viewer).Actor, w.scoped("WEB-1")
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "vic@example.com", account.PlainMembership))
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	w.Project(board.NewProject{Key: "OPS"})
	elsewhere := w.token(w.ana, account.NewToken{Assistant: "ops", Scope: board.Scope{Project: "OPS"}})
	w.unchanged(func() {
		for a, code := range map[board.Actor]board.Code{
			w.bot: board.Forbidden, viewer: board.Forbidden, w.ben: board.NotFound, w.rival: board.NotFound, elsewhere: board.NotFound,
		} {
			try(w.Schedules.Add(ctx, a, n)).refused(t, code)
			try(w.Schedules.Change(ctx, a, id, schedule.Change{Cron: n.Cron, Inputs: n.Inputs})).refused(t, code)
			try(w.Schedules.Pause(ctx, a, id)).refused(t, code)
			try(w.Schedules.Resume(ctx, a, id, 0)).refused(t, code)
			refused(t, w.Schedules.Remove(ctx, a, id), code)
			for _, err := range []error{
				try(w.Schedules.Get(ctx, a, id)).err, try(w.Schedules.List(ctx, a, "WEB")).err, try(w.Schedules.Preview(ctx, a, "WEB", n.Cron)).err,
			} {
				if code == board.NotFound {
					refused(t, err, code)
				} else {
					ok(t, err)
				}
			}
		}
		same(t, try(w.Schedules.List(ctx, scoped, "WEB")).must(t))
		try(w.Schedules.Get(ctx, scoped, id)).refused(t, board.NotFound)
		same(t, w.scheduleProblems(viewer), id)
		same(t, w.scheduleProblems(w.ben))
	})
}

func TestARestoreLeavesSchedulesPaused(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	id := w.schedule(w.ben, "0 9 * * *")
	file := w.backUp()
	w.fireAfter(day)
	var notes strings.Builder
	try(board.Backup{Database: w.Path, File: file, Force: true, Notes: &notes}.Restore(ctx)).must(t)
	contains(t, notes.String(), "Paused 1 schedule,")
	w.fireAfter(day)
	same(t, w.firings(id))
	contains(t, w.scheduled(id).Problem, "restored")
}

func TestACopyGoesOnWithItsSchedules(t *testing.T) {
	readsTheFile(t)
	path := boardtest.Postgres(t)
	w := newWorld(t)
	id := w.schedule(w.ben, "0 9 * * *")
	w.fireAfter(day)
	there := &world{Board: boardtest.New(t, board.Options{Path: path}), t: t}
	try(w.CopyTo(ctx, there.Board.Board)).must(t)
	there.fireAfter(day)
	there.fireAfter(day)
	same(t, there.firings(id), "skipped WEB-4", "started WEB-4")
	there.sound()
}

func TestImportedSchedulesArePausedUntilSomebodyTakesThemOver(t *testing.T) {
	w := newWorld(t)
	w.schedule(w.ben, "0 9 * * *")
	w.fireAfter(day)
	text := exported(t, w.Board.Board, "WEB")
	contains(t, fmt.Sprint(try(importExport(w.Board.Board, text, board.Import{Project: "NEW"})).must(t).Warnings), "schedules are paused")
	try(importExport(w.Board.Board, text, board.Import{Project: "NEW"})).must(t)
	all := try(w.Schedules.List(ctx, w.ana, "NEW")).must(t)
	same(t, pluck(all, func(s schedule.Schedule) string {
		return fmt.Sprint(s.Template, s.Cron, s.Inputs, s.Owner.Name, " ", s.State)
	}),
		"Report0 9 * * *map[topic:Tea]Ben paused")
	w.fireAfter(day)
	same(t, w.firings(all[0].ID))
	try(w.Schedules.Resume(ctx, w.ana, all[0].ID, 0)).must(t)
	w.fireAfter(day)
	same(t, w.firings(all[0].ID), "started NEW-7")
	w.sound()

	// Where its owner has no account, it keeps their name, and exports as it came.
	there := &world{Board: boardtest.New(t, board.Options{}), t: t}
	try(importExport(there.Board.Board, text, board.Import{Project: "WEB"})).must(t)
	contains(t, exported(t, there.Board.Board, "WEB"),
		`"schedules":[{"template":"Report","cron":"0 9 * * *","inputs":{"topic":"Tea"},"owner":{"name":"Ben","email":"ben@example.com"}}]`)
	there.sound()
	for cause, edit := range map[string][2]string{
		"never fires":      {`"cron":"0 9 * * *"`, `"cron":"0 9 30 2 *"`},
		"no such template": {`"template":"Report"`, `"template":"Gone"`},
		"not a person":     {`"owner":{"name":"Ben"`, `"owner":{"assistant":"rival","name":"Ben"`},
	} {
		try(importExport(there.Board.Board, strings.Replace(text, edit[0], edit[1], 1), board.Import{Project: "BAD"})).refused(t, board.Invalid, cause)
	}
}

// The model knows only who last agreed to run the template as it now is, and whether a started task is open.
func TestAScheduleRunsOnlyWithItsOwnersConsentWhateverAnybodyDoes(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{})
	people, roles := map[string]board.Actor{"Ana": w.ana, "Ben": w.ben}, []board.Role{board.Member, board.Viewer}
	edits, starts := 0, 0
	rapid.Check(t, func(rt *rapid.T) {
		noError(rt, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Role: board.Member}))
		id, owner, open := w.schedule(w.ben, "* * * * *"), "Ben", ""
		defer func() { noError(rt, w.Schedules.Remove(ctx, w.ana, id)) }()
		canWrite := map[string]bool{"Ana": true, "Ben": true}
		for range 20 {
			by := rapid.SampledFrom([]string{"Ana", "Ben"}).Draw(rt, "by")
			switch move := rapid.SampledFrom([]string{"resume", "pause", "edit", "role", "end", "wait"}).Draw(rt, "move"); {
			case move == "resume" && try(w.Schedules.Resume(ctx, people[by], id, 0)).err == nil && owner == "":
				owner = by
			case move == "pause" && try(w.Schedules.Pause(ctx, people[by], id)).err == nil:
				owner = ""
			case move == "edit" && canWrite[by]:
				edits++
				w.retitleReport(people[by], fmt.Sprint("{{topic}} ", edits))
				if owner != by {
					owner = ""
				}
			case move == "role":
				role := rapid.SampledFrom(roles).Draw(rt, "role")
				noError(rt, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Role: role}))
				if canWrite["Ben"] = role == board.Member; !canWrite[owner] {
					owner = ""
				}
			case move == "end" && open != "":
				w.cancel(open)
				open = ""
			}
			want := w.taskCount()
			w.fireAfter(time.Minute)
			if owner != "" && open == "" {
				want, open, starts = want+3, w.scheduled(id).Firings[0].Task, starts+1
				if got := w.get(open).CreatedBy.Name; got != owner {
					rt.Fatalf("%s was started as %s; want %s", open, got, owner)
				}
			}
			if got := w.taskCount(); got != want {
				rt.Fatalf("there are %d tasks; want %d", got, want)
			}
		}
		w.sound()
	})
	equal(t, starts > 0, true)
}
