// Package wake holds calls open until something changes, and limits how many are held.
//
// A wait runs a [Check] against the database, and names the topics that could change its result. After a commit, the
// writer wakes the topics that it touched, and those waits check again. A wake-up is only a hint: every wait also polls,
// so a lost one costs time and never a result. Each held wait takes a [Slot], of which a server has a fixed number.
package wake

import (
	"hash/crc32"
	"math"
	"sync"
	"time"
)

// Topic is something that a wait can watch: a task, a project, a credential, or one of the constants.
type Topic int64

// The topics that belong to no task or project.
const (
	// DeliveryDue is woken when a notification is queued or sent.
	DeliveryDue Topic = 0
	// WorkReady is woken when a task may have become free to claim, or a budget has been spent.
	WorkReady Topic = -1
	// AccessChanged is woken when anybody may have lost access, as when a project turns private. Every wait watches it, so
	// a change that knows whom it concerns wakes [Credential] or [Task] instead.
	AccessChanged Topic = -2
)

// Task is the topic of the task with this row id.
func Task[ID ~int64](id ID) Topic { return Topic(id) }

// Project is the topic of the project with this row id. Projects take the numbers below the constants, and tasks those above.
func Project[ID ~int64](id ID) Topic { return AccessChanged - Topic(id) }

// Credential is the topic of the token or session with this hash. These take the lowest numbers. Two may share one, which
// costs only a needless check.
func Credential(hash string) Topic { return math.MinInt64 + Topic(crc32.ChecksumIEEE([]byte(hash))) }

// Hub passes wake-ups from writers to the waits of one process. It never blocks a writer.
type Hub struct {
	// PollEvery is how often a wait polls while there are few. Change it only before the first wait.
	PollEvery time.Duration

	pollLimiter Limiter
	slots       slots
	draining    chan struct{}
	drain       func()

	mu       sync.Mutex
	watchers map[Topic]map[chan struct{}]bool
}

// NewHub returns a hub that holds at most maxWaits waits and streams. Zero allows any number.
func NewHub(maxWaits int) *Hub {
	h := &Hub{
		PollEvery: time.Second, pollLimiter: NewLimiter(pollsAtOnce), slots: slots{limit: maxWaits, byActor: map[int64]int{}},
		draining: make(chan struct{}), watchers: map[Topic]map[chan struct{}]bool{},
	}
	h.drain = sync.OnceFunc(func() { close(h.draining) })
	return h
}

// Drain makes every wait, now and from now on, return as if its time were up.
func (h *Hub) Drain() { h.drain() }

// Draining returns a channel that [Hub.Drain] closes.
func (h *Hub) Draining() <-chan struct{} { return h.draining }

// Watch subscribes a channel to a topic: each [Hub.Wake] of the topic calls [Signal] on it.
func (h *Hub) Watch(woken chan struct{}, t Topic) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers[t] == nil {
		h.watchers[t] = map[chan struct{}]bool{}
	}
	h.watchers[t][woken] = true
}

func (h *Hub) unwatch(woken chan struct{}, topics map[Topic]bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for t := range topics {
		delete(h.watchers[t], woken)
		if len(h.watchers[t]) == 0 {
			delete(h.watchers, t)
		}
	}
}

// Wake signals every wait that watches one of the topics.
func (h *Hub) Wake(topics map[Topic]bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for t := range topics {
		for woken := range h.watchers[t] {
			Signal(woken)
		}
	}
}

// Count is the number of waits in progress.
func (h *Hub) Count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.watchers[AccessChanged])
}

// Signal sends on a channel with a buffer of one, unless a signal is already waiting there.
func Signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
