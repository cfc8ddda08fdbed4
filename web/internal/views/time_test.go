package views

import (
	"testing"
	"time"
)

func TestATimeToComeIsRoundedAndAPastOneIsNot(t *testing.T) {
	now := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	for d, want := range map[time.Duration]string{
		5*time.Minute + 50*time.Second: "in 5 min",
		time.Hour - time.Second:        "in 1 hour",
		8*time.Hour - time.Second:      "in 8 hours",
		7*time.Hour + 20*time.Minute:   "in 7 hours",
		Day - time.Second:              "in 1 day",
		47 * time.Hour:                 "in 2 days",
		30*Day - time.Second:           "in 30 days",
		-8*time.Hour + time.Second:     "7 hours ago",
	} {
		if got := relativeWords(now.Add(d), now); got != want {
			t.Errorf("%s from now is %q, want %q", d, got, want)
		}
	}
}
