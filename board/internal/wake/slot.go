package wake

import (
	"sync"

	"docket/board/internal/refusal"
)

// SlotKind says what a slot is used for.
type SlotKind int

// A wait ends with one reply. A stream sends many.
const (
	WaitSlot SlotKind = iota
	StreamSlot
)

// slots counts the waits and streams that this process holds, and keeps them within a limit.
type slots struct {
	limit int

	mu      sync.Mutex
	byKind  [2]int
	byActor map[int64]int
	refused int
}

// Slot is one call's share of the limit on held waits and streams. A nil *Slot is for the server's own waits, which are
// neither counted nor refused.
type Slot struct {
	pool  *slots
	actor int64
	kind  SlotKind
	taken bool
	// access holds the topics that are woken when the caller may have lost access.
	access []Topic
}

// Load counts the waits and streams that this process holds open.
type Load struct {
	// Waits are calls that end with one reply. Streams send many, as for a live page.
	Waits, Streams int
	// Limit is the most that are held at once, and Refused the number turned away since the board was opened.
	Limit, Refused int
}

// Slot returns a slot that is not taken yet, for the person or assistant with this row id.
func (h *Hub) Slot(actor int64, kind SlotKind, access ...Topic) *Slot {
	return &Slot{pool: &h.slots, actor: actor, kind: kind, access: access}
}

// Take takes the slot, or refuses if the server or the actor has too many. Taking it again does nothing.
func (s *Slot) Take() error {
	if s == nil || s.taken {
		return nil
	}
	all := s.pool
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := all.checkRoom(s.actor); err != nil {
		all.refused++
		return err
	}
	s.taken = true
	all.byKind[s.kind]++
	all.byActor[s.actor]++
	return nil
}

// Release frees the slot, if it was taken.
func (s *Slot) Release() {
	if s == nil || !s.taken {
		return
	}
	all := s.pool
	all.mu.Lock()
	defer all.mu.Unlock()
	s.taken = false
	all.byKind[s.kind]--
	all.byActor[s.actor]--
	if all.byActor[s.actor] == 0 {
		delete(all.byActor, s.actor)
	}
}

// checkRoom refuses a slot if the server is at its limit, or the actor holds three quarters of it: 750 of 1,000. So one actor
// cannot shut out all the others.
func (all *slots) checkRoom(actor int64) error {
	switch share := max(1, all.limit-(all.limit+3)/4); {
	case all.limit == 0:
	case all.byActor[actor] >= share:
		return refusal.RateLimited.Errorf("The limit is %d held waits and streams for each assistant or person. "+
			"Try again in a few seconds, or wait for many tasks in one call.", share)
	case all.byKind[WaitSlot]+all.byKind[StreamSlot] >= all.limit:
		return refusal.RateLimited.Errorf("The limit is %d held waits and streams on this server. Try again in a few seconds.", all.limit)
	}
	return nil
}

// Load counts the slots that are taken.
func (h *Hub) Load() Load {
	all := &h.slots
	all.mu.Lock()
	defer all.mu.Unlock()
	return Load{Waits: all.byKind[WaitSlot], Streams: all.byKind[StreamSlot], Limit: all.limit, Refused: all.refused}
}
