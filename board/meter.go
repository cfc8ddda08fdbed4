package board

import (
	"sync"
	"time"
)

// meter counts by the second.
type meter struct {
	mu            sync.Mutex
	second        int64
	now, previous int
}

func (m *meter) count(at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turn(at)
	m.now++
}

func (m *meter) rate(at time.Time) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turn(at)
	return max(m.now, m.previous)
}

func (m *meter) turn(at time.Time) {
	switch second := at.Unix(); {
	case second == m.second+1:
		m.second, m.now, m.previous = second, 0, m.now
	case second > m.second:
		m.second, m.now, m.previous = second, 0, 0
	}
}
