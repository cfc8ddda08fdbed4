package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/board/internal/refusal"
)

// Repeat says how often a schedule in plain terms fires.
type Repeat string

// The ways to repeat.
const (
	Hourly   Repeat = "hour"
	Daily    Repeat = "day"
	Weekdays Repeat = "weekday" // Monday to Friday
	Weekly   Repeat = "week"
	Monthly  Repeat = "month"
)

// LastDay is the [Plain.DayOfMonth] of each month's last day.
const LastDay = -1

// Plain is a schedule's times in plain terms. Each [Repeat] ignores the fields that it does not need.
type Plain struct {
	Repeat Repeat
	// Days is for [Weekly].
	Days []time.Weekday
	// DayOfMonth is for [Monthly]: 1 to 31, or [LastDay]. A month that has no such day is passed over.
	DayOfMonth int
	// Hour is for all but [Hourly].
	Hour, Minute int
}

// Cron returns the cron line that means the same.
func (p Plain) Cron() (string, error) {
	if err := refusal.CheckOneOf("way to repeat", p.Repeat, Hourly, Daily, Weekdays, Weekly, Monthly); err != nil {
		return "", err
	}
	if p.Minute < 0 || p.Minute > 59 || p.Repeat != Hourly && (p.Hour < 0 || p.Hour > 23) {
		return "", refusal.Invalid.Errorf("Give a time from 00:00 to 23:59.")
	}
	hour, day, weekday := strconv.Itoa(p.Hour), "*", "*"
	switch p.Repeat {
	case Hourly:
		hour = "*"
	case Daily:
	case Weekdays:
		weekday = "1-5"
	case Weekly:
		var days []string
		for _, d := range week {
			if slices.Contains(p.Days, d) {
				days = append(days, strconv.Itoa(int(d)))
			}
		}
		if len(days) == 0 {
			return "", refusal.Invalid.Errorf("Choose at least one day of the week.")
		}
		weekday = strings.Join(days, ",")
	case Monthly:
		day = strconv.Itoa(p.DayOfMonth)
		if p.DayOfMonth == LastDay {
			day = "L"
		} else if p.DayOfMonth < 1 || p.DayOfMonth > 31 {
			return "", refusal.Invalid.Errorf("Choose a day of the month from 1 to 31, or the last.")
		}
	}
	return fmt.Sprintf("%d %s %s * %s", p.Minute, hour, day, weekday), nil
}

var week = []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday, time.Sunday}

// PlainOf returns the plain terms that mean the same as a cron line, and reports whether there are any.
func PlainOf(line string) (Plain, bool) {
	c, err := ParseCron(line)
	if err != nil || len(c.minutes) != 1 || c.segments[monthField] != "*" || strings.Contains(c.segments[weekdayField], "#") {
		return Plain{}, false
	}
	var days []time.Weekday
	for i, d := range week {
		if c.matches(weekdayField, time.Date(2001, 1, 1+i, 0, 0, 0, 0, time.UTC)) { // that year began on a Monday
			days = append(days, d)
		}
	}
	p, day := Plain{Hour: c.hours[0], Minute: c.minutes[0]}, c.segments[dayField]
	everyDay := day == "*" && len(days) == len(week)
	switch {
	case everyDay && len(c.hours) == 24:
		p.Repeat = Hourly
	case len(c.hours) != 1:
		return Plain{}, false
	case everyDay:
		p.Repeat = Daily
	case day == "*" && slices.Equal(days, week[:5]):
		p.Repeat = Weekdays
	case day == "*":
		p.Repeat, p.Days = Weekly, days
	case day == "L":
		p.Repeat, p.DayOfMonth = Monthly, LastDay
	default:
		p.Repeat = Monthly
		if p.DayOfMonth, err = strconv.Atoi(day); err != nil {
			return Plain{}, false
		}
	}
	return p, true
}

// Describe puts a cron line into words, such as "Each weekday at 09:00". One that has no plain terms gives "Cron line */5 * * * *".
func Describe(line string) string {
	p, ok := PlainOf(line)
	at := fmt.Sprintf(" at %02d:%02d", p.Hour, p.Minute)
	switch {
	case !ok:
		return "Cron line " + line
	case p.Repeat == Hourly && p.Minute == 0:
		return "Every hour, on the hour"
	case p.Repeat == Hourly:
		return fmt.Sprintf("Every hour at %d past", p.Minute)
	case p.Repeat == Daily:
		return "Every day" + at
	case p.Repeat == Weekdays:
		return "Each weekday" + at
	case p.Repeat == Weekly:
		return "Each " + listOfDays(p.Days) + at
	case p.DayOfMonth == LastDay:
		return "Each month on the last day" + at
	case p.DayOfMonth > 28:
		return fmt.Sprintf("Each month that has a day %d, on that day%s", p.DayOfMonth, at)
	default:
		return fmt.Sprintf("Each month on day %d%s", p.DayOfMonth, at)
	}
}

// listOfDays gives, for example, "Monday, Wednesday and Friday".
func listOfDays(days []time.Weekday) string {
	var names []string
	for _, d := range days {
		names = append(names, d.String())
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
