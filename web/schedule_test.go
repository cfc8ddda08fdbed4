package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/schedule"
)

func TestAScheduleIsSetInPlainTermsOrAsACronLine(t *testing.T) {
	m := newTeam(t)
	m.tab.get("/p/WEB/settings").press("Save settings", typing("time_zone", "Asia/Seoul")).is(http.StatusSeeOther)
	path := m.addStarter()
	form := func() page { return m.tab.get(path).click("Schedule") }
	form().shows("Each weekday at 09:00", "Asia/Seoul", "Tue Mar 2, 09:00", "Thu Mar 4, 09:00")

	for want, typed := range map[string]url.Values{
		"15 * * * *":    typing("repeat", "hour", "minute", "15"),
		"30 7 * * *":    typing("repeat", "day", "time", "07:30"),
		"0 9 * * 3,0":   typing("repeat", "week", "weekday", "3", "weekday", "0"),
		"0 18 L * *":    typing("repeat", "month", "day_of_month", "-1", "time", "18:00"),
		"*/5 9 * * 1-5": typing("repeat", "cron", "cron", "*/5 9 * * 1-5"),
	} {
		typed.Set("input_topic", "two\nlines")
		form().press("Show the times", typed).is(http.StatusOK).keeps(typed).shows(schedule.Describe(want))
		if n := len(m.schedules()); n != 0 {
			t.Fatalf("a preview left %d schedules", n)
		}
		saved := form().press("Save the schedule", typed).follow().shows(schedule.Describe(want), "Asia/Seoul", "as Ana")
		if got := m.schedules()[0].Cron; got != want {
			t.Errorf("%v gave %q", typed, got)
		}
		saved.click("Change").keeps(typed)
		saved.click("Remove").press("Remove the schedule", nil).follow().shows("The schedule is removed.")
	}

	for want, typed := range map[string]url.Values{
		"61":                typing("repeat", "cron", "cron", "61 9 * * *"),
		"at least one day":  typing("repeat", "week", "weekday", ""),
		"Give a time":       typing("time", ""),
		"minutes past":      typing("repeat", "hour", "minute", "60"),
		"needs a value for": typing("input_topic", ""),
	} {
		refused := form().press("Save the schedule", typed).is(http.StatusBadRequest).shows(want)
		if preview := refused.one(attr("id", "schedule-preview")).text(); strings.Contains(preview, want) {
			t.Errorf("the preview repeats the refusal: %s", preview)
		}
	}
}

func TestASchedulePausedOrStoppedSaysWhyAndOffersWhatMendsIt(t *testing.T) {
	m := newTeam(t)
	path, omar := m.addStarter(), m.as(m.Person("Omar", board.Member))
	amber := func(p page) string { return squeeze(p.one(attr("class", "notice needs-person")).text()) }
	omar.get(path).click("Schedule").press("Save the schedule", typing("input_topic", "owls")).is(http.StatusSeeOther)
	omar.get(path + "/step?step=1").lacks("This pauses")
	m.tab.get(path).click("Remove the template").shows("Its schedule is removed too", "Each weekday at 09:00, as Omar")

	paused := omar.get(path).press("Pause", nil).follow().shows("Paused").lacks("Mar 2")
	if words := amber(paused); words != "" {
		t.Errorf("a chosen pause says %q", words)
	}
	paused.press("Resume", nil).follow().shows("Tue Mar 2, 09:00")

	m.tab.get(path+"/step?step=1").shows("This pauses 1 schedule", "as Omar").press("Save", typing("title", "For {{reader}}")).is(http.StatusSeeOther)
	edited := omar.get("/p/WEB/templates").lacks("Resume")
	if words := amber(edited); words != "Ana edited the template. Check it, and then resume the schedule." {
		t.Errorf("after an edit it says %q", words)
	}
	edited.click("Update its inputs").keeps(typing("input_topic", "owls")).press("Save the schedule", typing("input_reader", "Bo")).follow().
		press("Resume", nil).follow().shows("Bo", "Mar 2")

	check(m.Accounts.UpdatePerson(t.Context(), m.ana.Actor, "omar@example.com", account.PersonChange{Disabled: new(true)}))
	m.tab.get(path).shows("Stopped", "Omar’s account is disabled").press("Resume as me", nil).follow().shows("as Ana", "Mar 2").lacks("Stopped")
	m.tab.get(path).click("Remove the template").press("Remove the template", nil).follow().shows("The template is removed.", "No templates yet")
}
