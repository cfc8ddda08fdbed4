package zone_test

import (
	"strings"
	"testing"
	"time"

	"docket/board/zone"
)

func TestOnlyAZonesNameIsTaken(t *testing.T) {
	for typed, want := range map[string]zone.Name{
		"Asia/Seoul": "Asia/Seoul", " america/new york ": "America/New_York", "utc": zone.UTC, "Asia/Calcutta": "Asia/Calcutta",
		"America/Argentina/Buenos_Aires": "America/Argentina/Buenos_Aires", "America/Port-au-Prince": "America/Port-au-Prince", "Etc/GMT+5": "Etc/GMT+5",
		"": "", " ": "", "Local": "", "EST": "", "Seoul": "", "+09:00": "", "Asia": "", "Asia/": "", "Asia//Seoul": "", "America/Argentina": "",
		"Mars/Olympus": "", "Asia/../Asia/Seoul": "", "posix/Asia/Seoul": "", "Asia/Seoul\x00": "", "아시아/서울": "", strings.Repeat("A/", 5000): "",
	} {
		got, err := zone.Parse(typed)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%.40q gave %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestANameThatIsUnknownActsAsUTC(t *testing.T) {
	if name := zone.Name("Mars/Olympus"); name.Known() || name.Location() != time.UTC {
		t.Errorf("it is in %s", name.Location())
	}
}

func TestADayStartsAtItsFirstMoment(t *testing.T) {
	for _, c := range []struct {
		zone      zone.Name
		day, want string
	}{
		{"", "2027-03-01", "2027-03-01 00:00:00"},
		{"Asia/Kathmandu", "2027-03-01", "2027-02-28 18:15:00"},
		{"Pacific/Kiritimati", "2027-03-01", "2027-02-28 10:00:00"},
		{"Pacific/Pago_Pago", "2027-03-01", "2027-03-01 11:00:00"},
		{"America/Los_Angeles", "2027-03-14", "2027-03-14 08:00:00"},
		{"America/Los_Angeles", "2027-03-15", "2027-03-15 07:00:00"},
		{"America/Santiago", "2024-09-08", "2024-09-08 04:00:00"}, // midnight was skipped
		{"America/Santiago", "2024-04-07", "2024-04-07 04:00:00"}, // the hour before it came twice
		{"America/Havana", "2024-11-03", "2024-11-03 04:00:00"},   // midnight came twice
		{"Asia/Amman", "2021-10-29", "2021-10-28 21:00:00"},       // the same, east of UTC
		{"Pacific/Apia", "2011-12-30", "2011-12-30 10:00:00"},     // the whole day was skipped
	} {
		day, err := time.Parse(time.DateOnly, c.day)
		if got := c.zone.StartOf(day).UTC().Format(time.DateTime); err != nil || got != c.want {
			t.Errorf("%s starts in %s at %s UTC (%v); want %s", c.day, c.zone, got, err, c.want)
		}
	}
}
