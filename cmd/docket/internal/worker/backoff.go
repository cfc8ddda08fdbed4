package worker

import "time"

const (
	firstBackoff = 30 * time.Second
	// firstAskingBackoff is for a command that asked again after a question went unanswered. It is short, since a person may answer at once.
	firstAskingBackoff = 5 * time.Second
	maxBackoff         = 10 * time.Minute
	// maxWait is the longest that the server holds a call open.
	maxWait = 4 * time.Minute
	// With maxTasksInBackoff tasks in backoff, the worker stops claiming until one is due: the next task would probably only join them.
	maxTasksInBackoff = 100 - MaxParallel
)

// backoffs holds, by key, the tasks that this worker should not claim again yet, such as one whose command asked to be run later. They
// are ready on the board, so the worker would otherwise take them again at once.
type backoffs map[string]backoff

type backoff struct {
	length time.Duration
	until  time.Time
}

// add starts a task's backoff and returns its length, which doubles each time in a row: 30 seconds, 1 minute, and so on up to 10 minutes.
func (b backoffs) add(key string, first time.Duration, now time.Time) time.Duration {
	length := min(max(2*b[key].length, first), maxBackoff)
	b[key] = backoff{length, now.Add(length)}
	return length
}

// active returns the tasks that are still in backoff, and the time until the first is due, up to maxWait.
func (b backoffs) active(now time.Time) (keys []string, within time.Duration) {
	within = maxWait
	for key, d := range b {
		if left := d.until.Sub(now); left > 0 {
			keys, within = append(keys, key), min(within, left)
		} else if -left > maxBackoff {
			delete(b, key) // somebody else took it
		}
	}
	return keys, within
}
