package schedule_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board/schedule"
	"docket/board/zone"
)

const layout = "2006-01-02 15:04 -0700"

func parse(t *testing.T, line string) schedule.Cron {
	t.Helper()
	c, err := schedule.ParseCron(line)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return c
}

func TestABadCronLineIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for line, cause := range map[string]string{
		"":                          "has 0 fields, and needs five",
		"0 9 * *":                   "has 4 fields",
		"0 0 9 * * 1":               "has 6 fields",
		"0 9 * * 1 2027":            "has 6 fields",
		"0 0 9 * * 1 2027":          "has 7 fields",
		"@daily":                    `"@daily" are not supported`,
		"60 9 * * *":                `"60" as its minute`,
		"*,60 9 * * *":              `"60" as its minute`,
		"MON 9 * * *":               `"MON" as its minute`,
		"0, 9 * * *":                `"" as its minute`,
		"0/15 * * * *":              `"0/15" as its minute`,
		"*/0 * * * *":               `"*/0" as its minute`,
		"*/90 * * * *":              "step of 90, and the most is 59",
		"0 24 * * *":                `"24" as its hour`,
		"0 22-2 * * *":              `"22-2" as its hour`,
		"0 1-2-3 * * *":             `"1-2-3" as its hour`,
		"0 9 0 * *":                 `"0" as its day of the month`,
		"0 9 15W * *":               `"15W" as its day of the month`,
		"0 9 ? * 1":                 `"?" as its day of the month`,
		"0 9 * 13 *":                `"13" as its month`,
		"0 9 * SUN *":               `"SUN" as its month`,
		"0 9 * * 8":                 `"8" as its day of the week`,
		"0 9 * * JAN":               `"JAN" as its day of the week`,
		"0 9 * * 1#6":               `"1#6" as its day of the week`,
		"0 9 * * \x00":              "NUL",
		"0 9 13 * 5":                "both a day of the month and a day of the week",
		"0 9 */2 * 5":               "both a day of the month and a day of the week",
		"0 9 30 2 *":                "never fires: month 2 has no day 30",
		"0 9 31 apr,jun *":          "never fires",
		strings.Repeat("1,", 10000): "200",
	} {
		if _, err := schedule.ParseCron(line); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.30q: got %v; want %q", line, err, cause)
		}
	}
}

func TestTheTimesOfACronLine(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		zone zone.Name
		line string
		// times holds where to start, and then what must follow.
		times string
	}{
		"weekdays":          {"Asia/Seoul", "0 9 * * mon-FRI", "2027-03-05 09:00 +0900, 2027-03-08 09:00 +0900, 2027-03-09 09:00 +0900"},
		"Sunday as 7":       {"UTC", "0 0 * * 6-7", "2027-03-01 00:00 +0000, 2027-03-06 00:00 +0000, 2027-03-07 00:00 +0000, 2027-03-13 00:00 +0000"},
		"steps":             {"UTC", "10-50/40 */12 * * *", "2027-03-01 00:10 +0000, 2027-03-01 00:50 +0000, 2027-03-01 12:10 +0000"},
		"the 31st":          {"UTC", "0 9 31 * *", "2027-01-31 09:00 +0000, 2027-03-31 09:00 +0000, 2027-05-31 09:00 +0000"},
		"the last day":      {"UTC", "0 9 L * *", "2028-01-31 09:00 +0000, 2028-02-29 09:00 +0000, 2028-03-31 09:00 +0000"},
		"the first Monday":  {"UTC", "0 9 * * MON#1", "2027-03-01 09:00 +0000, 2027-04-05 09:00 +0000"},
		"29 February":       {"UTC", "0 9 29 2 *", "2096-02-29 09:00 +0000, 2104-02-29 09:00 +0000"},
		"the longest wait":  {"UTC", "0 9 * 2 1#5", "2072-02-29 09:00 +0000, 2112-02-29 09:00 +0000"},
		"a leap year's end": {"Europe/Berlin", "0 9 * * *", "2040-12-30 09:00 +0100, 2040-12-31 09:00 +0100, 2041-01-01 09:00 +0100"},

		"a skipped time":         {"America/New_York", "30 2 * * *", "2027-03-13 02:30 -0500, 2027-03-14 03:00 -0400, 2027-03-15 02:30 -0400"},
		"several skipped times":  {"America/New_York", "0,30 2,3 * * *", "2027-03-14 01:59 -0500, 2027-03-14 03:00 -0400, 2027-03-14 03:30 -0400"},
		"a repeated time":        {"America/New_York", "30 1 * * *", "2027-11-06 01:30 -0400, 2027-11-07 01:30 -0400, 2027-11-08 01:30 -0500"},
		"from within the repeat": {"America/New_York", "30 1 * * *", "2027-11-07 01:10 -0500, 2027-11-08 01:30 -0500"},
		"hourly in spring":       {"America/New_York", "30 * * * *", "2027-03-14 01:30 -0500, 2027-03-14 03:30 -0400"},
		"hourly in autumn":       {"America/New_York", "30 * * * *", "2027-11-07 01:30 -0400, 2027-11-07 01:30 -0500, 2027-11-07 02:30 -0500"},

		"half an hour skipped":  {"Australia/Lord_Howe", "15 2 * * *", "2027-10-02 02:15 +1030, 2027-10-03 02:30 +1100, 2027-10-04 02:15 +1100"},
		"half an hour repeated": {"Australia/Lord_Howe", "45 1 * * *", "2027-04-03 01:45 +1100, 2027-04-04 01:45 +1100, 2027-04-05 01:45 +1030"},
		"midnight skipped":      {"America/Santiago", "0 0 * * 0", "2027-08-29 00:00 -0400, 2027-09-05 01:00 -0300, 2027-09-12 00:00 -0300"},
		"midnight repeated":     {"America/Havana", "0 0 * * *", "2027-11-06 00:00 -0400, 2027-11-07 00:00 -0400, 2027-11-08 00:00 -0500"},
		"a day's end skipped":   {"America/Nuuk", "30 23 * * 6", "2027-03-20 23:30 -0200, 2027-03-28 00:00 -0100, 2027-04-03 23:30 -0100"},
		"a whole day skipped":   {"Pacific/Apia", "0 9 * * *", "2011-12-29 09:00 -1000, 2011-12-31 00:00 +1400, 2011-12-31 09:00 +1400"},
	} {
		times := strings.Split(c.times, ", ")
		at, err := time.Parse(layout, times[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range times[1:] {
			if at = parse(t, c.line).Next(at, c.zone); at.Format(layout) != want {
				t.Errorf("%s: got %s; want %s", name, at.Format(layout), want)
			}
		}
	}
}

// The expected times come from watching a zone's clock minute by minute, which shares no arithmetic with Next.
func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	t.Parallel()
	lines := map[string]func(hour, minute int) bool{
		"*/20 * * * *":         func(_, m int) bool { return m%20 == 0 },
		"45 * * * *":           func(_, m int) bool { return m == 45 },
		"0,15,45 0-3,23 * * *": func(h, m int) bool { return (h <= 3 || h == 23) && (m == 0 || m == 15 || m == 45) },
		"10 */2 * * *":         func(h, m int) bool { return h%2 == 0 && m == 10 },
	}
	for _, z := range []zone.Name{
		"America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "America/Santiago", "America/Havana", "America/Nuuk", "Africa/Cairo",
		"Pacific/Chatham", "Antarctica/Troll",
	} {
		change := time.Date(2027, 1, 1, 0, 0, 0, 0, z.Location())
		for range 2 {
			_, change = change.ZoneBounds()
			from := change.Add(-6 * time.Hour)
			for line, matches := range lines {
				c, want := parse(t, line), watch(from, matches, strings.Fields(line)[1] == "*")
				for at := from; at.Before(change.Add(6 * time.Hour)); at = at.Add(150 * time.Second) {
					if got, next := c.Next(at, z), want[slices.IndexFunc(want, at.Before)]; !got.Equal(next) {
						t.Fatalf("%s in %s after %s: got %s; want %s", line, z, at, got, next)
					}
				}
			}
		}
	}
}

// watch lists the times at which a line fires in the two days after from.
func watch(from time.Time, matches func(hour, minute int) bool, everyHour bool) (times []time.Time) {
	reading := func(t time.Time) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
	}
	latest := reading(from)
	for at := from; at.Before(from.Add(48 * time.Hour)); at = at.Add(time.Minute) {
		fires := everyHour && matches(at.Hour(), at.Minute())
		for !everyHour && latest.Before(reading(at)) {
			latest = latest.Add(time.Minute)
			fires = fires || matches(latest.Hour(), latest.Minute())
		}
		if fires {
			times = append(times, at)
		}
	}
	return times
}

func TestPlainTermsGoBothWays(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		plain       schedule.Plain
		line, words string
	}{
		{schedule.Plain{Repeat: schedule.Hourly}, "0 * * * *", "Every hour, on the hour"},
		{schedule.Plain{Repeat: schedule.Hourly, Minute: 15}, "15 * * * *", "Every hour at 15 past"},
		{schedule.Plain{Repeat: schedule.Daily, Hour: 23, Minute: 5}, "5 23 * * *", "Every day at 23:05"},
		{schedule.Plain{Repeat: schedule.Weekdays, Hour: 9}, "0 9 * * 1-5", "Each weekday at 09:00"},
		{schedule.Plain{Repeat: schedule.Weekly, Days: []time.Weekday{1}}, "0 0 * * 1", "Each Monday at 00:00"},
		{schedule.Plain{Repeat: schedule.Weekly, Days: []time.Weekday{1, 3, 0}}, "0 0 * * 1,3,0", "Each Monday, Wednesday and Sunday at 00:00"},
		{schedule.Plain{Repeat: schedule.Monthly, DayOfMonth: 1}, "0 0 1 * *", "Each month on day 1 at 00:00"},
		{schedule.Plain{Repeat: schedule.Monthly, DayOfMonth: 31}, "0 0 31 * *", "Each month that has a day 31, on that day at 00:00"},
		{schedule.Plain{Repeat: schedule.Monthly, DayOfMonth: schedule.LastDay}, "0 0 L * *", "Each month on the last day at 00:00"},
	} {
		line, err := c.plain.Cron()
		back, _ := schedule.PlainOf(c.line)
		if words := schedule.Describe(c.line); err != nil || line != c.line || !reflect.DeepEqual(back, c.plain) || words != c.words {
			t.Errorf("%+v: got %q (%v), %+v and %q", c, line, err, back, words)
		}
	}
	for line, words := range map[string]string{
		"00 09 * * mon-fri": "Each weekday at 09:00", "0 9 * * 0-7": "Every day at 09:00", "0 9 * * 7": "Each Sunday at 09:00",
		"*/5 * * * *": "", "0 * * * 1": "", "0 9,17 * * *": "", "0 9 1,15 * *": "", "0 9 1 1 *": "", "0 9 * * 1#1": "", "nonsense": "",
	} {
		if _, plain := schedule.PlainOf(line); plain != (words != "") || plain && schedule.Describe(line) != words {
			t.Errorf("%s: got %q; want %q", line, schedule.Describe(line), words)
		}
	}
	for _, p := range []schedule.Plain{
		{}, {Repeat: schedule.Daily, Hour: 24}, {Repeat: schedule.Hourly, Minute: -1}, {Repeat: schedule.Weekly}, {Repeat: schedule.Monthly, DayOfMonth: 32},
	} {
		if line, err := p.Cron(); err == nil {
			t.Errorf("%+v gave %s", p, line)
		}
	}
}
