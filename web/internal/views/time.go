package views

import (
	"context"
	"fmt"
	"strings"
	"time"
)

type nowKey struct{}

// WithNow gives a page the moment that its times are relative to. Its location is the reader's time zone.
func WithNow(ctx context.Context, now time.Time) context.Context {
	return context.WithValue(ctx, nowKey{}, now)
}

// Now is the moment that [WithNow] gave the page.
func Now(ctx context.Context) time.Time {
	t, _ := ctx.Value(nowKey{}).(time.Time)
	return t
}

// Day is 24 hours.
const Day = 24 * time.Hour

func relativeWords(t, now time.Time) string {
	switch d := now.Sub(t).Abs(); {
	case d < time.Minute:
		return If(t.After(now), "in under a minute", "just now")
	case d < 30*Day:
		return If(t.After(now), "in "+spanWords(roundedWait(d)), spanWords(d)+" ago")
	default:
		return "on " + Date(t.In(now.Location()), now)
	}
}

// roundedWait rounds hours and days to the nearest, so that what was just allowed for 8 hours does not end "in 7 hours".
func roundedWait(d time.Duration) time.Duration {
	if d < time.Hour-time.Minute {
		return d
	}
	return d.Round(If(d < Day, time.Hour, Day))
}

// ExactTime gives "Mar 1, 2027, 16:00 PST", in the reader's zone.
func ExactTime(ctx context.Context, t time.Time) string {
	t = t.In(Now(ctx).Location())
	if name, _ := t.Zone(); strings.ContainsAny(name, "+-") { // the zone has no abbreviation
		return t.Format("Jan 2, 2006, 15:04 UTC-07:00")
	}
	return t.Format("Jan 2, 2006, 15:04 MST")
}

// Today is the reader's day, written as a due date is.
func Today(ctx context.Context) string { return Now(ctx).Format(time.DateOnly) }

func spanWords(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "< 1 min"
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < Day:
		return Plural(int(d/time.Hour), "hour")
	default:
		return Plural(int(d/Day), "day")
	}
}

// Date gives "Mar 1", and adds the year if it is not the present one.
func Date(t, now time.Time) string {
	return t.Format(If(t.Year() == now.Year(), "Jan 2", "Jan 2, 2006"))
}

// DueDate is [Date] for a task's due date, which is stored as 2027-03-01.
func DueDate(due string, now time.Time) string {
	t, err := time.Parse(time.DateOnly, due)
	if err != nil {
		return due
	}
	return Date(t, now)
}
