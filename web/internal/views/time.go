package views

import (
	"context"
	"fmt"
	"time"
)

type nowKey struct{}

// WithNow gives a page the moment that its times are relative to.
func WithNow(ctx context.Context, now time.Time) context.Context {
	return context.WithValue(ctx, nowKey{}, now)
}

func now(ctx context.Context) time.Time {
	t, _ := ctx.Value(nowKey{}).(time.Time)
	return t
}

const day = 24 * time.Hour

func relative(t, now time.Time) string {
	var span string
	switch d := now.Sub(t).Abs(); {
	case d < time.Minute:
		return pick(t.After(now), "in under a minute", "just now")
	case d < time.Hour:
		span = fmt.Sprintf("%d min", d/time.Minute)
	case d < day:
		span = plural(int(d/time.Hour), "hour")
	case d < 30*day:
		span = plural(int(d/day), "day")
	default:
		return "on " + date(t.UTC(), now)
	}
	return pick(t.After(now), "in "+span, span+" ago")
}

func date(t, now time.Time) string {
	return t.Format(pick(t.Year() == now.Year(), "Jan 2", "Jan 2, 2006"))
}

func dueDate(due string, now time.Time) string {
	t, err := time.Parse(time.DateOnly, due)
	if err != nil {
		return due
	}
	return date(t, now)
}

func spanWords(span time.Duration) string {
	switch {
	case span%time.Hour == 0:
		return plural(int(span/time.Hour), "hour")
	case span%time.Minute == 0:
		return plural(int(span/time.Minute), "minute")
	}
	return plural(int(span/time.Second), "second")
}
