package board

import "sync"

type seatKind int

const (
	waitSeat seatKind = iota
	streamSeat
)

// seats counts the waits and streams that this process holds, and keeps them within [Options.MaxWaits].
type seats struct {
	limit int

	mu      sync.Mutex
	byKind  [2]int
	byActor map[rowID]int
	refused int
}

// seat is one call's place among them. The nil seat is for the server's own waits, which are neither counted nor refused.
type seat struct {
	among *seats
	actor rowID
	kind  seatKind
	taken bool
}

// seatFor gives a seat that is not taken yet.
func (b *Board) seatFor(a Actor, kind seatKind) *seat {
	return &seat{among: &b.seats, actor: a.self, kind: kind}
}

// take does nothing to a seat that is taken.
func (s *seat) take() error {
	if s == nil || s.taken {
		return nil
	}
	all := s.among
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

func (s *seat) leave() {
	if s == nil || !s.taken {
		return
	}
	all := s.among
	all.mu.Lock()
	defer all.mu.Unlock()
	s.taken = false
	all.byKind[s.kind]--
	all.byActor[s.actor]--
	if all.byActor[s.actor] == 0 {
		delete(all.byActor, s.actor)
	}
}

func (all *seats) checkRoom(actor rowID) error {
	switch share := max(1, all.limit-(all.limit+3)/4); {
	case all.limit == 0:
	case all.byActor[actor] >= share:
		return RateLimited.Errorf("The limit is %d held waits and streams for each assistant or person. Try again in a few seconds, or wait for many tasks in one call.", share)
	case all.byKind[waitSeat]+all.byKind[streamSeat] >= all.limit:
		return RateLimited.Errorf("The limit is %d held waits and streams on this server. Try again in a few seconds.", all.limit)
	}
	return nil
}

// Load is what this process holds open.
type Load struct {
	// Waits are calls that end with one reply. Streams are live pages and listens.
	Waits, Streams int
	// Limit is [Options.MaxWaits], and Refused the number turned away since the board was opened.
	Limit, Refused int
}

// Load does not need the database.
func (b *Board) Load() Load {
	all := &b.seats
	all.mu.Lock()
	defer all.mu.Unlock()
	return Load{Waits: all.byKind[waitSeat], Streams: all.byKind[streamSeat], Limit: all.limit, Refused: all.refused}
}
