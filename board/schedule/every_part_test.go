package schedule

import (
	"fmt"
	"testing"
	"time"
)

// gronx reads some parts wrongly, so each range and step that a line may hold is compared with plain counting.
func TestEveryRangeAndStepMatchesWhatItCounts(t *testing.T) {
	t.Parallel()
	for position := minuteField; position <= weekdayField; position++ {
		least, most := 0, fields[position].largest
		if position == dayField || position == monthField {
			least = 1
		}
		reading := func(n int) time.Time {
			return [...]time.Time{
				minuteField:  time.Date(2001, 1, 1, 0, n, 0, 0, time.UTC),
				hourField:    time.Date(2001, 1, 1, n, 0, 0, 0, time.UTC),
				dayField:     time.Date(2001, 1, n, 0, 0, 0, 0, time.UTC),
				monthField:   time.Date(2001, time.Month(n), 1, 0, 0, 0, 0, time.UTC),
				weekdayField: time.Date(2001, 1, 7+n%7, 0, 0, 0, 0, time.UTC), // the 7th was a Sunday
			}[position]
		}
		check := func(part string, from, to, step int) {
			valid := least <= from && from <= to && to <= most && step > 0 && step <= most
			if err := checkPart(position, part); (err == nil) != valid {
				t.Errorf("%s %s: %v", fields[position].name, part, err)
			}
			if !valid {
				return
			}
			counted := map[time.Time]bool{}
			for n := from; n <= to; n += step {
				counted[reading(n)] = true
			}
			c := Cron{segments: make([]string, len(fields))}
			c.segments[position] = part
			for n := least; n <= most; n++ {
				if got := c.matches(position, reading(n)); got != counted[reading(n)] {
					t.Errorf("%s %s matches %d: %t", fields[position].name, part, n, got)
				}
			}
		}
		ends := []int{0, 1, 2, 5, most - 1, most, most + 1}
		for _, from := range ends {
			check(fmt.Sprint(from), from, from, 1)
			check(fmt.Sprint("*/", from), least, most, from)
			for _, to := range ends {
				if position == weekdayField && from == 7 && to < 7 {
					check(fmt.Sprint("7-", to), 0, to, 1) // from Sunday
				} else {
					check(fmt.Sprint(from, "-", to), from, to, 1)
				}
				for _, step := range ends {
					check(fmt.Sprint(from, "-", to, "/", step), from, to, step)
				}
			}
		}
	}
}
