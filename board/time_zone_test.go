package board_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/transfer"
	"docket/board/zone"
)

const (
	seoul      zone.Name = "Asia/Seoul"
	losAngeles zone.Name = "America/Los_Angeles"
)

// at moves the clock on to a time in UTC.
func (w *world) at(utc string) {
	w.t.Helper()
	w.Clock.Advance(try(time.Parse(time.DateTime, utc)).must(w.t).Sub(w.Clock.Now()))
}

func (w *world) setZone(name zone.Name) {
	w.t.Helper()
	ok(w.t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{TimeZone: name}))
}

func TestADueDateLastsFromTheFirstMomentOfItsDayToTheLast(t *testing.T) {
	for _, c := range []struct {
		zone zone.Name
		// The times are in UTC. A week before it starts, the day comes within "due in a week".
		due, weekBefore, starts, ends string
	}{
		{zone.UTC, "2027-03-10", "2027-03-03 00:00:00", "2027-03-10 00:00:00", "2027-03-11 00:00:00"},
		{seoul, "2027-03-10", "2027-03-02 15:00:00", "2027-03-09 15:00:00", "2027-03-10 15:00:00"},
		{"Pacific/Kiritimati", "2027-03-10", "2027-03-02 10:00:00", "2027-03-09 10:00:00", "2027-03-10 10:00:00"},
		{"Pacific/Pago_Pago", "2027-03-10", "2027-03-03 11:00:00", "2027-03-10 11:00:00", "2027-03-11 11:00:00"},
		{losAngeles, "2027-03-14", "2027-03-07 08:00:00", "2027-03-14 08:00:00", "2027-03-15 07:00:00"},       // 23 hours
		{"Europe/Berlin", "2027-03-28", "2027-03-20 23:00:00", "2027-03-27 23:00:00", "2027-03-28 22:00:00"},  // 23 hours
		{"America/Havana", "2027-03-13", "2027-03-06 05:00:00", "2027-03-13 05:00:00", "2027-03-14 05:00:00"}, // no midnight ends it
	} {
		t.Run(string(c.zone), func(t *testing.T) {
			w := newListeners(t)
			w.setZone(c.zone)
			w.Project(board.NewProject{Key: "OPS"})
			ok(t, w.Accounts.ChangeTimeZone(ctx, w.ben, string(c.zone)))
			key := w.create(board.NewTask{Due: c.due})
			w.create(board.NewTask{Project: "OPS", Due: c.due})
			// The assistant reads a project in the zone, and Ben, who is in it, one in UTC.
			keptBy := func(want board.DueFilter) {
				t.Helper()
				for _, due := range []board.DueFilter{board.Overdue, board.DueInWeek} {
					equal(t, len(w.list(w.bot, board.TaskFilter{Project: "WEB", Due: due})) == 1, due == want)
					equal(t, len(w.list(w.ben, board.TaskFilter{Project: "OPS", Due: due})) == 1, due == want)
				}
				_, state, err := w.StuckFor(ctx, w.ana, key, board.StuckOverdue)
				ok(t, err)
				equal(t, state == board.StillStuck, want == board.Overdue)
			}
			for _, step := range []struct {
				at            string
				before, after board.DueFilter
			}{{c.weekBefore, "", board.DueInWeek}, {c.starts, board.DueInWeek, board.DueInWeek}, {c.ends, board.DueInWeek, board.Overdue}} {
				w.at(step.at)
				w.Clock.Advance(-time.Millisecond)
				keptBy(step.before)
				w.Clock.Advance(time.Millisecond)
				keptBy(step.after)
			}
		})
	}
}

func TestADayOfTwentyFiveHoursIsDueToItsEnd(t *testing.T) {
	w := newWorld(t)
	w.setZone(losAngeles)
	w.create(board.NewTask{Due: "2027-11-07"})
	w.at("2027-11-08 07:59:59")
	w.stuck(w.bot)
	w.Clock.Advance(time.Second)
	equal(t, w.stuck(w.bot, "WEB-1 overdue")[0].Since, w.Clock.Now())
}

func TestAnAssistantCountsEachProjectsDaysInItsZone(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "KR", TimeZone: seoul})
	w.Project(board.NewProject{Key: "LA", TimeZone: losAngeles})
	w.at("2027-03-01 16:00:00") // March 2 in Seoul
	for _, project := range []string{"WEB", "KR", "LA"} {
		w.create(board.NewTask{Project: project, Due: "2027-03-01"})
	}
	same(t, w.list(w.bot, board.TaskFilter{Due: board.Overdue}), "KR-1")
	same(t, w.list(w.bot, board.TaskFilter{Due: board.DueInWeek}), "WEB-1", "LA-1")
	same(t, w.list(w.ana, board.TaskFilter{Due: board.Overdue}))
	same(t, w.list(w.bot, board.TaskFilter{UpdatedSince: "2027-03-02"}), "KR-1")
	same(t, w.list(w.bot, board.TaskFilter{UpdatedSince: "2027-03-01T12:00"}), "WEB-1", "KR-1")
	same(t, w.list(w.bot, board.TaskFilter{UpdatedSince: "1h"}), "WEB-1", "KR-1", "LA-1")

	for _, c := range []struct{ project, since, want string }{
		{"KR", "2027-03-01", "2027-02-28 15:00:00"}, {"LA", "2027-03-01", "2027-03-01 08:00:00"}, {"WEB", "2027-03-01", "2027-03-01 00:00:00"},
		{"", "2027-03-01", "2027-02-28 15:00:00"}, {"KR", "2027-03-01T10:00", "2027-03-01 01:00:00"}, {"KR", "2027-03-01T10:00:00Z", "2027-03-01 10:00:00"},
	} {
		equal(t, try(w.News(ctx, w.bot, c.project, c.since)).must(t).Changes.Since.Format(time.DateTime), c.want)
	}
}

func TestAChangeOfZoneMovesWhatIsOverdueAndItsNotice(t *testing.T) {
	w := newListeners(t)
	key := w.create(board.NewTask{Due: "2027-03-01"})
	w.setZone(losAngeles)
	w.at("2027-03-02 01:00:00")
	w.stuck(w.ana)
	w.told()

	w.setZone(seoul)
	equal(t, w.stuck(w.ana, "WEB-1 overdue")[0].Since.Format(time.DateTime), "2027-03-01 15:00:00")
	w.told("ana stuck", "slack stuck")

	w.setZone(losAngeles)
	w.stuck(w.ana)
	w.at("2027-03-02 08:00:00")
	w.stuck(w.ana, "WEB-1 overdue")
	w.told() // not twice

	w.dismiss(key, board.StuckOverdue)
	w.setZone(zone.UTC)
	w.stuck(w.ana)
	w.told()
}

func TestInsightsWeeksStartOnTheProjectsMonday(t *testing.T) {
	for name, mondays := range map[zone.Name][2]string{
		losAngeles: {"2027-03-08 08:00:00", "2027-03-15 07:00:00"}, seoul: {"2027-03-07 15:00:00", "2027-03-14 15:00:00"},
	} {
		t.Run(string(name), func(t *testing.T) {
			w := newWorld(t)
			w.setZone(name)
			for _, monday := range mondays {
				w.at(monday)
				w.Clock.Advance(-time.Millisecond)
				w.end(w.add(), board.Failed)
				equal(t, w.insights(w.ben, 1).Whole.Ended[board.Failed], 1)
				w.Clock.Advance(time.Millisecond)
				w.end(w.add(), board.Completed)
			}
			weeks := w.insights(w.ben, 3).Weeks
			same(t, pluck(weeks, func(p board.Period) string { return p.Start.Format(time.DateTime) }),
				"2027-03-01 00:00:00", "2027-03-08 00:00:00", "2027-03-15 00:00:00")
			same(t, pluck(weeks, func(p board.Period) board.Counts { return p.Ended }),
				board.Counts{board.Failed: 1}, board.Counts{board.Completed: 1, board.Failed: 1}, board.Counts{board.Completed: 1})
		})
	}
}

func TestWhoSetsAZoneAndWhatANewProjectGets(t *testing.T) {
	w := newWorld(t)
	refused(t, w.UpdateProject(ctx, w.ben, "WEB", board.ProjectChange{TimeZone: seoul}), board.Forbidden)
	refused(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{TimeZone: "Local"}), board.Invalid, "not a time zone")
	refused(t, w.Accounts.ChangeTimeZone(ctx, w.bot, "Asia/Seoul"), board.Forbidden)
	refused(t, w.Accounts.ChangeTimeZone(ctx, w.ana, ""), board.Invalid)
	try(w.AddProject(ctx, w.ana, board.NewProject{Key: "BAD", Name: "Bad", TimeZone: "Seoul"})).refused(t, board.Invalid)

	ok(t, w.Accounts.ChangeTimeZone(ctx, w.ana, "asia/seoul"))
	try(w.AddProject(ctx, w.ana, board.NewProject{Key: "NEW", Name: "New"})).must(t)
	w.imports(foreign(board.PortableTask{ID: "a", Title: "Imported"}), board.Import{Project: "IMP"})
	same(t, pluck(try(w.Projects(ctx, w.ana)).must(t), func(p board.Project) zone.Name { return p.TimeZone }), zone.UTC, seoul, seoul)
}

func TestAnExportKeepsItsProjectsZone(t *testing.T) {
	w := newWorld(t)
	ok(t, w.Accounts.ChangeTimeZone(ctx, w.ana, string(seoul)))
	w.create(board.NewTask{Due: "2027-03-01"})
	for key, name := range map[string]zone.Name{"LA": losAngeles, "ZERO": zone.UTC} {
		w.setZone(name)
		text := exported(t, w.Board.Board, "WEB")
		read := try(transfer.Read(strings.NewReader(text), int64(len(text)), transfer.Options{})).must(t)
		w.imports(read, board.Import{Project: key})
		equal(t, try(w.ProjectSettings(ctx, w.ana, key)).must(t).TimeZone, name)
	}
	w.at("2027-03-02 01:00:00")
	equal(t, try(w.Stuck(ctx, w.ana, "LA", board.Paging{})).must(t).Count, 0)
	equal(t, try(w.Stuck(ctx, w.ana, "ZERO", board.Paging{})).must(t).Count, 1)
}

func TestCheckNamesAZoneThatIsUnknown(t *testing.T) {
	w := newWorld(t)
	try(w.file().Exec(`UPDATE projects SET time_zone = 'Mars/Olympus'`)).must(t)
	try(w.file().Exec(`UPDATE actors SET time_zone = 'Mars/Hellas' WHERE name = 'Ben'`)).must(t)
	problems := fmt.Sprint(try(w.Check(ctx)).must(t))
	contains(t, problems, "WEB: The time zone", "Mars/Olympus", "ben@example.com: The time zone")
	w.setZone(seoul)
	ok(t, w.Accounts.ChangeTimeZone(ctx, w.ben, "UTC"))
	w.sound()
}
