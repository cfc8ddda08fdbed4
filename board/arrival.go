package board

import (
	"context"

	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// Arrivals is what has come to the [ForMe] of a person's inbox between two pulses, and is still open.
type Arrivals struct {
	// Pulse is the later one, from which to go on.
	Pulse Pulse
	// Count leaves out what the person asked themselves.
	Count int
	// Latest is set unless Count is zero.
	Latest Question
}

// Arrivals takes an earlier [Pulse.Projects]. All of a project that is not in it is new.
func (b *Board) Arrivals(ctx context.Context, a Actor, since map[string]int64) (Arrivals, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (arrived Arrivals, err error) {
		arrived.Pulse, err = tx.pulse(func(...wake.Topic) {})
		if err != nil {
			return arrived, err
		}
		projects, err := tx.findProjects("")
		if err != nil {
			return arrived, err
		}
		var latest store.RowID
		for _, p := range projects {
			ids, err := tx.askedOfMe(p, since[p.Key])
			if err != nil {
				return arrived, err
			}
			arrived.Count += len(ids)
			if len(ids) > 0 {
				latest = max(latest, ids[0])
			}
		}
		if latest != 0 {
			arrived.Latest, err = tx.showQuestion(latest)
		}
		return arrived, err
	})
}

// askedOfMe is newest first.
func (tx *tx) askedOfMe(p *project, afterEvent int64) ([]store.RowID, error) {
	if p.LastEvent <= afterEvent {
		return nil, nil
	}
	w := tx.inbox(ForMe, []store.RowID{p.ID})
	w.And(`q.id IN (SELECT subject_id FROM events WHERE project_id = ? AND seq > ? AND kind = ?)`, p.ID, afterEvent, EventAsked)
	w.And(`COALESCE(q.asked_by, 0) <> ? AND NOT q.imported`, tx.Me.ID)
	return tx.QueryIDs(`SELECT q.id FROM questions q`+w.String()+`ORDER BY q.id DESC`, w.Args...)
}
