package worker

import "time"

const (
	firstDelay = 30 * time.Second
	// firstAskingDelay is shorter, since a person may answer the new question at once.
	firstAskingDelay = 5 * time.Second
	longestDelay     = 10 * time.Minute
	longestHold      = 4 * time.Minute
	// maxPutOff tasks waiting is a sign that the next would only join them.
	maxPutOff = 100 - MaxParallel
)

// putOff holds the tasks whose command asked to be tried later, or keeps coming back. They are ready, so without it this worker would take them at once.
type putOff map[string]delay

type delay struct {
	length time.Duration
	until  time.Time
}

// add doubles the delay each time in a row.
func (p putOff) add(key string, first time.Duration, now time.Time) time.Duration {
	length := min(max(2*p[key].length, first), longestDelay)
	p[key] = delay{length, now.Add(length)}
	return length
}

// now gives the tasks that are still put off, and how soon that changes.
func (p putOff) now(now time.Time) (keys []string, within time.Duration) {
	within = longestHold
	for key, d := range p {
		if left := d.until.Sub(now); left > 0 {
			keys, within = append(keys, key), min(within, left)
		} else if -left > longestDelay {
			delete(p, key) // somebody else took it
		}
	}
	return keys, within
}
