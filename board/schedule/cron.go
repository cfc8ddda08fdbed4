package schedule

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/adhocore/gronx"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
	"docket/board/zone"
)

const maxCron = 200 // characters

// The fields of a cron line, numbered as gronx numbers them. Its field 0 is the second.
const (
	minuteField = iota + 1
	hourField
	dayField
	monthField
	weekdayField
)

// field says what one field of a cron line may hold. gronx takes more, and reads some of it wrongly: MON as a minute, or
// 0/5 as a day of the month.
type field struct {
	name, values string
	largest      int
	part         *regexp.Regexp // one item of the list; the last group is its step
}

func partPattern(value, special string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:` + special + `(?:` + value + `)|(?:\*|(?:` + value + `)-(?:` + value + `))(?:/(\d\d?))?)$`)
}

var fields = [...]field{
	minuteField:  {"minute", "0 to 59", 59, partPattern(`\d\d?`, "")},
	hourField:    {"hour", "0 to 23", 23, partPattern(`\d\d?`, "")},
	dayField:     {"day of the month", "1 to 31, or L for the last", 31, partPattern(`\d\d?`, `L|`)},
	monthField:   {"month", "1 to 12, or JAN to DEC", 12, partPattern(`\d\d?|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC`, "")},
	weekdayField: {"day of the week", "0 to 7, or SUN to SAT", 7, partPattern(`\d|SUN|MON|TUE|WED|THU|FRI|SAT`, `(?:[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)#[1-5]|`)},
}

// Cron is a checked cron line of five fields, which is sure to fire.
//
// gronx only says whether a field matches a reading. Its own search for the next time is not used, since that
// passes over a time that daylight time skips, and finds a repeated one twice. A reading is what a clock on the wall
// shows, and is held as a time in UTC.
type Cron struct {
	line           string
	segments       []string // as gronx has them, with numbers for names
	minutes, hours []int
}

// ParseCron checks a cron line. A refusal names the field at fault.
func ParseCron(line string) (Cron, error) {
	if err := refusal.CheckLength("cron line", line, maxCron); err != nil {
		return Cron{}, err
	}
	words := strings.Fields(line)
	c := Cron{line: strings.Join(words, " ")}
	const five = "minute, hour, day of the month, month and day of the week, as in 0 9 * * 1"
	if strings.HasPrefix(c.line, "@") {
		return Cron{}, refusal.Invalid.Errorf("Names such as %s are not supported. Give five fields: %s.", textutil.Quote(words[0]), five)
	}
	if len(words) != weekdayField {
		return Cron{}, refusal.Invalid.Errorf("The cron line has %s, and needs five: %s.", textutil.Plural(len(words), "field"), five)
	}
	for i, word := range words {
		for part := range strings.SplitSeq(word, ",") {
			if err := checkPart(i+minuteField, part); err != nil {
				return Cron{}, err
			}
		}
	}
	var err error
	if c.segments, err = gronx.Segments(c.line); err != nil {
		return Cron{}, err
	}
	if c.segments[dayField] != "*" && c.segments[weekdayField] != "*" {
		return Cron{}, refusal.Invalid.Errorf("The cron line gives both a day of the month and a day of the week, which could mean either or both. " +
			"Make one of them *. For a month's first Monday, the day of the week is 1#1.")
	}
	for n := range 60 {
		reading := time.Date(2000, 1, 1, n, n, 0, 0, time.UTC)
		if c.matches(minuteField, reading) {
			c.minutes = append(c.minutes, n)
		}
		if n < 24 && c.matches(hourField, reading) {
			c.hours = append(c.hours, n)
		}
	}
	// Every date falls on every day of the week within 28 years.
	if start := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC); c.firstDay(start, 28).IsZero() {
		return Cron{}, refusal.Invalid.Errorf("The cron line never fires: month %s has no day %s.", words[monthField-1], words[dayField-1])
	}
	return c, nil
}

// checkPart checks one item of a field's list. gronx stops at the first item that matches, so it would miss a bad one after that.
func checkPart(position int, part string) error {
	f := fields[position]
	bad := refusal.Invalid.Errorf("The cron line cannot have %s as its %s. Give %s, a rising range such as 1-5, *, a step such as */2, or a list of those.",
		textutil.Quote(part), f.name, f.values)
	found := f.part.FindStringSubmatch(part)
	if found == nil {
		return bad
	}
	if step, _ := strconv.Atoi(found[1]); step > f.largest {
		return refusal.Invalid.Errorf("The cron line's %s has a step of %d, and the most is %d.", f.name, step, f.largest)
	}
	alone := slices.Repeat([]string{"*"}, weekdayField)
	alone[position-minuteField] = part
	if !gronx.IsValid(strings.Join(alone, " ")) {
		return bad
	}
	return nil
}

// String returns the line, with one space between its fields.
func (c Cron) String() string { return c.line }

func (c Cron) matches(position int, reading time.Time) bool {
	var checker gronx.SegmentChecker
	checker.SetRef(reading)
	due, _ := checker.CheckDue(c.segments[position], position) // ParseCron has refused what would be an error
	return due
}

// firstDay returns the first day that matches, from the given one on. It is zero if there is none within that many years.
func (c Cron) firstDay(day time.Time, years int) time.Time {
	for end := day.AddDate(years, 0, 0); day.Before(end); {
		switch {
		case !c.matches(monthField, day):
			day = day.AddDate(0, 1, 1-day.Day())
		case c.matches(dayField, day) && c.matches(weekdayField, day):
			return day
		default:
			day = day.AddDate(0, 0, 1)
		}
	}
	return time.Time{}
}

// nextReading returns the first reading of the clock that matches, after the given one.
func (c Cron) nextReading(after time.Time) time.Time {
	const longestWait = 41 // years, for a fifth Monday in February across 2100
	for day := after.Truncate(24 * time.Hour); ; day = day.AddDate(0, 0, 1) {
		day = c.firstDay(day, longestWait)
		for _, hour := range c.hours {
			for _, minute := range c.minutes {
				if reading := day.Add(time.Duration(hour*60+minute) * time.Minute); reading.After(after) {
					return reading
				}
			}
		}
	}
}

// Next returns the first time after the given one at which the line fires in a zone.
//
// When clocks go forward, the times that they skip fire once, at the end of the gap. When clocks go back, a repeated time fires
// only the first time. A line that has every hour is different: it fires whenever the clock shows one of its times, so that
// it keeps its pace through both changes.
func (c Cron) Next(after time.Time, z zone.Name) time.Time {
	location, everyHour := z.Location(), len(c.hours) == 24
	// If clocks are about to go back, readings that have passed will come again.
	reading := after.UTC().Add(min(offsetAt(after, location), offsetAt(after.Add(24*time.Hour), location)))
	var later []time.Time
	for {
		reading = c.nextReading(reading)
		times, skipped := timesOf(reading, location)
		if everyHour && skipped {
			continue
		}
		if !everyHour {
			times = times[:1]
		}
		if i := slices.IndexFunc(times, after.Before); i >= 0 {
			later = append(later, times[i])
		}
		if times[0].After(after) { // no later reading can come sooner
			return slices.MinFunc(later, time.Time.Compare).In(location)
		}
	}
}

// nextThree returns first and the two times that follow it.
func (c Cron) nextThree(first, now time.Time, z zone.Name) []time.Time {
	// A time that is overdue fires now, and stands for any others that were missed.
	second := c.Next(slices.MaxFunc([]time.Time{first, now}, time.Time.Compare), z)
	return []time.Time{first.In(z.Location()), second, c.Next(second, z)}
}

func offsetAt(t time.Time, location *time.Location) time.Duration {
	_, seconds := t.In(location).Zone()
	return time.Duration(seconds) * time.Second
}

// timesOf returns the one or two times at which a zone's clocks show a reading. If they skip it, it returns the end of the gap.
func timesOf(reading time.Time, location *time.Location) (times []time.Time, skipped bool) {
	before, after := offsetAt(reading.Add(-24*time.Hour), location), offsetAt(reading.Add(24*time.Hour), location)
	for _, offset := range slices.Compact([]time.Duration{before, after}) {
		if t := reading.Add(-offset); offsetAt(t, location) == offset {
			times = append(times, t)
		}
	}
	if len(times) > 0 {
		return times, false
	}
	end, _ := reading.Add(-before).In(location).ZoneBounds() // the gap ends where the new offset starts
	return []time.Time{end}, true
}
