package store

import (
	"container/list"
	"sync"
	"time"
)

const (
	// HeartbeatEvery is how often an idle server notes that it is running.
	HeartbeatEvery = 100 * time.Millisecond
	// longestPause is the longest time without progress that does not count as downtime.
	longestPause = 2 * HeartbeatEvery
	// longestDrift is how far PostgreSQL's clock may move ahead of this node's at once before that counts as downtime.
	longestDrift = time.Second
)

// LongOutage is the length of a gap after which every claim's lease starts afresh, however long that lease is.
const LongOutage = 3 * time.Second

// Uptime detects gaps: times in which the server could not have renewed a claim, whatever the cause. Package board then
// extends the claims by that downtime, so that nobody loses one through the server's fault.
//
// The server makes progress when its oldest queued operation ends or, with nothing queued, at each heartbeat. More than 200 ms
// without progress is a gap: the process was stopped, the machine slept, or something held a lock. A long queue that keeps
// moving has no gaps.
//
// Times are from this node's wall clock, since the monotonic one stands still while a machine sleeps.
type Uptime struct {
	clock *Clock

	mu        sync.Mutex
	watching  bool          // false in a command, and on a clock that a test moves
	queue     list.List     // the instants at which the unfinished operations arrived, oldest first
	progress  Instant       // when the server last made progress
	counted   Instant       // a gap that is still going on has been counted up to here
	ahead     time.Duration // Clock.ahead, as catchUp last saw it
	owed      Downtime      // not yet added to the claims
	crediting Downtime      // being added to them now
}

// Downtime sums up gaps. Its zero value is none.
type Downtime struct {
	since          Instant // when the first began
	Total, Longest time.Duration
}

func (d Downtime) plus(other Downtime) Downtime {
	if d.since == 0 || other.since != 0 && other.since < d.since {
		d.since = other.since
	}
	return Downtime{d.since, d.Total + other.Total, max(d.Longest, other.Longest)}
}

// NewUptime returns an Uptime that notices no gaps until [Uptime.Watch] is called.
func NewUptime(c *Clock) *Uptime { return &Uptime{clock: c} }

// Watch starts the detection of gaps.
func (u *Uptime) Watch() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.watching, u.progress = true, u.now()
}

// Heartbeat records that the server is running. It counts as progress only while no operation is queued.
func (u *Uptime) Heartbeat() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.queue.Len() == 0 {
		u.noteProgress()
	}
}

// Enqueue records that an operation has arrived. Call leave when it ends. Calling leave more than once does no harm.
func (u *Uptime) Enqueue() (leave func()) {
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

// RecordOutage records downtime of unknown length, such as the time before the server started or while the database was down.
// It counts as a [LongOutage].
func (u *Uptime) RecordOutage() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.owed = u.owed.plus(Downtime{since: u.now(), Longest: LongOutage})
}

// Queued returns the number of unfinished operations, and how long ago the oldest arrived.
func (u *Uptime) Queued() (count int, oldest time.Duration) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if first := u.queue.Front(); first != nil {
		oldest = max(0, u.now().Since(first.Value.(Instant)))
	}
	return u.queue.Len(), oldest
}

// Outstanding reports whether any downtime has yet to be added to the claims, and how long ago the first of it began.
func (u *Uptime) Outstanding() (_ time.Duration, owed bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.catchUp()
	if first := u.owed.plus(u.crediting).since; first != 0 {
		return max(0, u.now().Since(first)), true
	}
	return 0, false
}

// BeginCredit returns all the downtime that has yet to be added to the claims. It stays outstanding until [Uptime.EndCredit],
// so a failed attempt loses none.
func (u *Uptime) BeginCredit() Downtime {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.catchUp()
	u.crediting, u.owed = u.crediting.plus(u.owed), Downtime{}
	return u.crediting
}

// EndCredit records that the downtime from [Uptime.BeginCredit] has been added to the claims.
func (u *Uptime) EndCredit() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.crediting = Downtime{}
}

func (u *Uptime) now() Instant { return InstantOf(u.clock.local()) }

func (u *Uptime) noteProgress() {
	now := u.now()
	u.countGap(now)
	u.progress, u.counted = now, 0
}

// countGap adds the time since the last progress to what is owed, if it is long enough to be a gap. It leaves one heartbeat
// out of each gap, so that claims still run out on a server that has one gap after another.
func (u *Uptime) countGap(now Instant) {
	if gap := now.Since(u.progress); gap > longestPause && now > u.counted {
		from := max(u.counted, u.progress.Add(HeartbeatEvery))
		u.owed, u.counted = u.owed.plus(Downtime{since: from, Total: now.Since(from), Longest: gap}), now
	}
}

// catchUp counts a gap that is still open, since a call can arrive before the first heartbeat after it. It also counts a
// forward jump of the database's clock as a gap.
func (u *Uptime) catchUp() {
	if !u.watching {
		return
	}
	now := u.now()
	u.countGap(now)
	ahead := time.Duration(u.clock.ahead.Load())
	if step := ahead - u.ahead; step > longestDrift {
		u.owed = u.owed.plus(Downtime{since: now.Add(-step), Total: step, Longest: step})
	}
	u.ahead = ahead
}
