package board

import (
	"sync"
)

// topic is something that a wait can watch: a task's row id, a project's topic, or one of the constants.
type topic int64

const (
	deliveryDue   topic = 0
	workReady     topic = -1
	accessChanged topic = -2 // every wait watches it
)

func projectTopic(p *project) topic { return accessChanged - topic(p.id) }

// wakeAncestors is for questions, which a handle reports from anywhere beneath its task.
func (tx *tx) wakeAncestors(t *task) error {
	if t.parentID == 0 {
		return nil
	}
	ancestors, err := tx.ids(`SELECT ancestor_id FROM lineage WHERE task_id = $1`, t.id)
	for _, id := range ancestors {
		tx.topics[topic(id)] = true
	}
	return err
}

// waker passes hints from writers to waits. It never blocks a writer.
type waker struct {
	mu       sync.Mutex
	watchers map[topic]map[chan struct{}]bool
}

func (w *waker) watch(woken chan struct{}, t topic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watchers == nil {
		w.watchers = map[topic]map[chan struct{}]bool{}
	}
	if w.watchers[t] == nil {
		w.watchers[t] = map[chan struct{}]bool{}
	}
	w.watchers[t][woken] = true
}

func (w *waker) forget(woken chan struct{}, topics map[topic]bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for t := range topics {
		delete(w.watchers[t], woken)
		if len(w.watchers[t]) == 0 {
			delete(w.watchers, t)
		}
	}
}

func (w *waker) wake(topics map[topic]bool) {
	if len(topics) == 0 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for t := range topics {
		for woken := range w.watchers[t] {
			nudge(woken)
		}
	}
}

// count is the number of waits.
func (w *waker) count() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.watchers[accessChanged])
}

func nudge(woken chan struct{}) {
	select {
	case woken <- struct{}{}:
	default:
	}
}
