package board

import (
	"container/list"
	"sync"
	"time"
)

const (
	// heartbeat is how often an idle server notes that it is running.
	heartbeat = 100 * time.Millisecond
	// longestPause is the longest time without progress that does not count as downtime.
	longestPause = 2 * heartbeat
	// longestDrift is how far PostgreSQL's clock may move ahead of this node's at once before that counts as downtime.
	longestDrift = time.Second
)

// uptime finds the gaps in which a server could not have renewed a claim, whatever their cause.
//
// The server makes progress when its oldest queued operation ends or, with nothing queued, at each heartbeat. A time without
// progress is a gap: the process was stopped, the machine slept, or something held a lock. A long queue that moves has no gaps.
//
// Its times are from this node's wall clock, since the monotonic one stands still while a machine sleeps.
type uptime struct {
	clock *clock

	mu       sync.Mutex
	watching bool      // false in a command, and on a clock that a test moves
	queue    list.List // the instants at which the unfinished operations arrived, oldest first
	progress instant
	counted  instant       // a gap that is still going on has been counted up to here
	ahead    time.Duration // the clock's, when it was last looked at
	owed     downtime      // not yet made up to the holders
	paying   downtime      // being made up to them now
}

// downtime sums up gaps. Its zero value is none.
type downtime struct {
	since          instant // when the first began
	total, longest time.Duration
}

func (d downtime) plus(other downtime) downtime {
	if d.since == 0 || other.since != 0 && other.since < d.since {
		d.since = other.since
	}
	return downtime{d.since, d.total + other.total, max(d.longest, other.longest)}
}

func (u *uptime) now() instant { return instantOf(u.clock.local()) }

func (u *uptime) watch() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.watching, u.progress = true, u.now()
}

func (u *uptime) beat() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.queue.Len() == 0 {
		u.noteProgress()
	}
}

// enqueue notes that an operation has arrived. Calling leave more than once does no harm.
func (u *uptime) enqueue() (leave func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.watching {
		return func() {}
	}
	if u.queue.Len() == 0 {
		u.noteProgress()
	}
	place := u.queue.PushBack(u.now())
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.queue.Front() == place {
			u.noteProgress()
		}
		u.queue.Remove(place)
	}
}

func (u *uptime) noteProgress() {
	now := u.now()
	u.countGap(now)
	u.progress, u.counted = now, 0
}

// countGap leaves one heartbeat out of each gap, so that claims still run out on a server that has one gap after another.
func (u *uptime) countGap(now instant) {
	if gap := now.since(u.progress); gap > longestPause && now > u.counted {
		from := max(u.counted, u.progress.add(heartbeat))
		u.owed, u.counted = u.owed.plus(downtime{since: from, total: now.since(from), longest: gap}), now
	}
}

// catchUp counts what has not been counted yet, since a call can come before the first heartbeat after a gap.
func (u *uptime) catchUp() {
	if !u.watching {
		return
	}
	now := u.now()
	u.countGap(now)
	ahead := time.Duration(u.clock.ahead.Load())
	if step := ahead - u.ahead; step > longestDrift {
		u.owed = u.owed.plus(downtime{since: now.add(-step), total: step, longest: step})
	}
	u.ahead = ahead
}

// noteOutage is for downtime of unknown length: before the server started, or while the database failed.
func (u *uptime) noteOutage() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.owed = u.owed.plus(downtime{since: u.now(), longest: longOutage})
}

// queuedFor is how long ago the oldest unfinished operation arrived.
func (u *uptime) queuedFor() time.Duration {
	u.mu.Lock()
	defer u.mu.Unlock()
	if oldest := u.queue.Front(); oldest != nil {
		return max(0, u.now().since(oldest.Value.(instant)))
	}
	return 0
}

// owedFor is how long ago the first gap began that has not been made up to the holders, if there is one.
func (u *uptime) owedFor() (_ time.Duration, owed bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.catchUp()
	if first := u.owed.plus(u.paying).since; first != 0 {
		return max(0, u.now().since(first)), true
	}
	return 0, false
}

// startPaying gives all the downtime that is owed. It stays owed until paid is called.
func (u *uptime) startPaying() downtime {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.catchUp()
	u.paying, u.owed = u.paying.plus(u.owed), downtime{}
	return u.paying
}

func (u *uptime) paid() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.paying = downtime{}
}
