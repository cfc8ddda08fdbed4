package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/zone"
	"docket/web"
)

// at moves the clock on to a time in UTC.
func (s *site) at(utc string) {
	s.Clock.Advance(must(time.Parse(time.DateTime, utc)).Sub(s.Clock.Now()))
}

// in is the tab with the cookie that a script in that zone would set.
func (b tab) in(name string) tab {
	return b.with("Cookie", "docket_zone="+name+"; "+b.header.Get("Cookie"))
}

func (b tab) chooseZone(name string) page {
	return b.get("/account").press("Save zone", typing("time_zone", name))
}

func (s *site) zoneOf(project string) zone.Name {
	return must(s.ProjectSettings(s.t.Context(), board.Operator(), project)).TimeZone
}

func TestPagesCountDaysInTheReadersZone(t *testing.T) {
	for _, c := range []struct{ name, zone, due, shown, starts, ends string }{
		{"west", "America/Los_Angeles", "2027-03-02", "Mar 2", "2027-03-02 08:00:00", "2027-03-03 08:00:00"},
		{"east", "Asia/Seoul", "2027-03-02", "Mar 2", "2027-03-01 15:00:00", "2027-03-02 15:00:00"},
		{"daylight time", "America/Los_Angeles", "2027-03-14", "Mar 14", "2027-03-14 08:00:00", "2027-03-15 07:00:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newTeam(t)
			m.tab.chooseZone(c.zone).follow().shows("Your time zone is saved")
			m.add(board.NewTask{Title: "Pay rent", Due: c.due})
			reschedule := func() page { return m.tab.get("/t/WEB-1/reschedule").press("Reschedule", typing("due", c.due)) }
			dueToday := func() {
				t.Helper()
				m.tab.get("/p/WEB").shows("Due " + c.shown).lacks("Was due")
				m.tab.get("/p/WEB?due=overdue").lacks("Pay rent")
				m.tab.get("/p/WEB/list?due=week").shows("Pay rent")
				m.tab.get("/").lacks("Was due")
				if least := m.tab.get("/t/WEB-1/reschedule").one(attr("name", "due")).get("min"); least != c.due {
					t.Errorf("the earliest date on offer is %s", least)
				}
				reschedule().is(http.StatusSeeOther)
			}
			m.at(c.starts)
			dueToday()
			m.at(c.ends)
			m.Clock.Advance(-time.Second)
			dueToday()

			m.Clock.Advance(time.Second)
			m.tab.get("/p/WEB").shows("Was due " + c.shown)
			m.tab.get("/p/WEB?due=overdue").shows("Pay rent")
			m.tab.get("/p/WEB/list?due=week").lacks("Pay rent")
			reschedule().is(http.StatusBadRequest).shows("That date has passed")
		})
	}
}

func TestAReaderBehindTheProjectIsToldWhyTodaysTaskIsStuck(t *testing.T) {
	m := newTeam(t)
	m.tab.chooseZone("America/Los_Angeles").is(http.StatusSeeOther)
	m.add(board.NewTask{Title: "Pay rent", Due: "2027-03-01"})
	m.at("2027-03-02 00:00:00") // 16:00 in Los Angeles
	m.tab.get("/").shows("Due Mar 1, which has ended in the project’s time zone").part("stuck-WEB-1-overdue").click("Reschedule").
		shows("It is already Mar 2 in UTC").keeps(typing("due", "2027-03-02"))
}

func TestExactTimesAreInTheReadersZone(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Pay rent"})
	for name, want := range map[string]string{
		"UTC": "Mar 1, 2027, 09:00 UTC", "Asia/Seoul": "Mar 1, 2027, 18:00 KST", "Pacific/Pago_Pago": "Feb 28, 2027, 22:00 SST",
		"Asia/Kathmandu": "Mar 1, 2027, 14:45 UTC+05:45",
	} {
		m.tab.chooseZone(name).is(http.StatusSeeOther)
		if got := m.tab.get("/t/WEB-1").one(attr("datetime", "2027-03-01T09:00:00Z")).get("title"); got != want {
			t.Errorf("in %s the time is %q; want %q", name, got, want)
		}
	}
}

func TestAPersonGetsTheirBrowsersZoneOnlyWhileTheyHaveNone(t *testing.T) {
	m := newTeam(t)
	vera := m.as(m.Person("Vera", board.Viewer))
	m.staysUnchanged(func() {
		for _, name := range []string{"UTC", "Etc/Unknown", "undefined", "Local", ""} {
			vera.in(name).get("/account").keeps(typing("time_zone", "UTC"))
		}
	})
	vera.in("Asia/Seoul").get("/account").keeps(typing("time_zone", "Asia/Seoul")).shows("18:00 on Monday").lacks("This browser is in")
	vera.in("Europe/Berlin").get("/account").keeps(typing("time_zone", "Asia/Seoul")).shows("This browser is in Europe/Berlin")

	vera.chooseZone("Seoul").is(http.StatusBadRequest).shows("is not a time zone").keeps(typing("time_zone", "Seoul"))
	vera.chooseZone("UTC").is(http.StatusSeeOther)
	vera.in("Asia/Seoul").get("/account").keeps(typing("time_zone", "UTC"))
	m.tab.get("/account").keeps(typing("time_zone", "UTC"))
}

func TestAProjectTakesItsMakersZoneUntilItsSettingsChangeIt(t *testing.T) {
	s := newSiteAt(t, publicURL)
	ana := s.stranger().in("Asia/Seoul").get(web.SetupPath(must(s.Accounts.NewSetupSecret(t.Context())))).press("Create board",
		typing("name", "Ana", "email", "ana@example.com", "password", boardtest.Password, "project_name", "Website", "project_key", "WEB")).tab
	ana.chooseZone("Europe/Berlin").is(http.StatusSeeOther)
	ana.get("/projects/new").press("Create project", typing("project_name", "Ops", "project_key", "OPS")).is(http.StatusSeeOther)
	if first, second := s.zoneOf("WEB"), s.zoneOf("OPS"); first != "Asia/Seoul" || second != "Europe/Berlin" {
		t.Errorf("the zones are %s and %s", first, second)
	}

	form := ana.get("/p/WEB/settings").keeps(typing("time_zone", "Asia/Seoul"))
	stale, untouched := ana.get("/p/WEB/settings"), ana.get("/p/WEB/settings")
	form.press("Save settings", typing("time_zone", "")).is(http.StatusBadRequest).
		press("Save settings", typing("time_zone", "PST")).is(http.StatusBadRequest).shows("is not a time zone").
		press("Save settings", typing("time_zone", "america/los angeles")).follow().keeps(typing("time_zone", "America/Los_Angeles"))
	stale.press("Save settings", typing("time_zone", "Asia/Tokyo")).is(http.StatusConflict).shows("It is now: America/Los_Angeles")
	untouched.press("Save settings", typing("name", "Site")).is(http.StatusSeeOther)
	ben := s.Person("Ben", board.Member).Actor
	task := must(s.CreateTask(t.Context(), ben, board.NewTask{Project: "WEB", Title: "Plan"}))
	must(s.CancelTasks(t.Context(), ben, board.Cancel{Tasks: []string{task.Key}, Reason: "Not needed"}))
	ana.get("/p/WEB/insights?weeks=1").shows("Weeks start on Monday, in America/Los_Angeles.", "Since Monday, Mar 1")
}

func TestABrowserGivesItsZoneAndSuggestsOthers(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Pay rent", Due: "2027-03-01"})
	m.at("2027-03-02 00:00:00") // 16:00 in Los Angeles
	ana := m.browse(m.ana, "/p/WEB")
	ana.sees(".card", "Was due Mar 1")
	must(chromedp.Call(ana.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "America/Los_Angeles"}))
	ana.open("/p/WEB").sees(".card", "Due Mar 1")
	ana.open("/account").holds("[name=time_zone]", "America/Los_Angeles")
	ana.until(`[...$("[name=time_zone]").list.options].some(option => option.value === "Asia/Seoul")`)
}
