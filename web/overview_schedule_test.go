package web_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/schedule"
)

func TestTheOverviewSaysThatAScheduleHasStoppedUntilSomebodyDealsWithIt(t *testing.T) {
	m := newTeam(t)
	ctx, ben := t.Context(), m.Person("Ben", board.Member)
	task := must(m.CreateTask(ctx, ben.Actor, board.NewTask{Project: "WEB", Title: "Report"}))
	must(m.SaveTemplate(ctx, ben.Actor, task.Key, "Weekly"))
	s := must(m.Schedules.Add(ctx, ben.Actor, schedule.NewSchedule{Project: "WEB", Template: "Weekly", Cron: "0 9 * * 1"}))
	m.tab.get("/").lacks("A schedule of")
	must(0, m.Accounts.UpdatePerson(ctx, m.ana.Actor, ben.Email, account.PersonChange{Role: board.Viewer}))
	m.tab.get("/").part("schedule-problem-"+s.ID).shows("Weekly", "in WEB is stopped", "Ben is a viewer").click("See the schedule").partOf("schedule-" + s.ID).shows("Resume as me")
	must(m.Schedules.Pause(ctx, m.ana.Actor, s.ID))
	m.tab.get("/").lacks("A schedule of")
}
