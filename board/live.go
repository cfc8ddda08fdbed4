package board

import (
	"context"
	"maps"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// Pulse is enough for a live page to know whether it is out of date.
type Pulse struct {
	// Projects holds the number of the latest event of each project that the person sees, by key.
	Projects map[string]int64
	// Waiting is the count of their inbox's [ForMe].
	Waiting int
}

// Arrivals describes the questions that came to [ForMe] in a person's inbox between two pulses, and are still open.
type Arrivals struct {
	// Pulse is the later of the two. Pass its Projects to the next call.
	Pulse Pulse
	// Count leaves out what the person asked themselves.
	Count int
	// Latest is set unless Count is zero.
	Latest Question
}

// Pulse returns the actor's pulse now. Only people can, since a token that is limited to one task must not learn that the
// rest of its project has changed.
func (b *Board) Pulse(ctx context.Context, a Actor) (Pulse, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Pulse, error) { return tx.pulse(func(...wake.Topic) {}) })
}

// ProjectPulse is the part of the actor's pulse that a page of one project needs. It has no count of the inbox.
func (b *Board) ProjectPulse(ctx context.Context, a Actor, key string) (Pulse, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Pulse, error) {
		p, err := tx.FindProject(key)
		if err != nil {
			return Pulse{}, err
		}
		if err := tx.Me.MustBePerson("follow the whole board"); err != nil {
			return Pulse{}, err
		}
		return Pulse{Projects: map[string]int64{p.Key: p.LastEvent}}, nil
	})
}

func (tx *tx) pulse(watch func(...wake.Topic)) (p Pulse, err error) {
	if err := tx.Me.MustBePerson("follow the whole board"); err != nil {
		return p, err
	}
	p.Projects = map[string]int64{}
	var active []store.RowID
	from, w := tx.SeenProjects()
	err = tx.Rows(func(r sqldb.Row) error {
		var row store.ProjectRow
		if err := r.Scan(&row.ID, &row.Key, &row.LastEvent, &row.State); err != nil {
			return err
		}
		p.Projects[row.Key] = row.LastEvent
		watch(wake.Project(row.ID))
		if row.IsActive() {
			active = append(active, row.ID)
		}
		return nil
	}, `SELECT p.id, p.key, p.last_event, p.state FROM `+from+w.String(), w.Args...)
	if err != nil {
		return p, err
	}
	p.Waiting, err = tx.countQuestions(tx.inbox(ForMe, active))
	return p, err
}

// FollowPulse calls send with the pulse, and again whenever it changes, until ctx ends, the board drains or the person is
// signed out. Changes made while send runs are combined into one call.
func (b *Board) FollowPulse(ctx context.Context, a Actor, send func(Pulse) error) error {
	var sent Pulse
	return b.follow(ctx, a, func(watch func(...wake.Topic)) (time.Duration, error) {
		var p Pulse
		var err error
		poll := func() {
			p, err = inTxResult(ctx, b, a, store.Read, func(tx *tx) (Pulse, error) { return tx.pulse(watch) })
		}
		if err := b.liveLimiter.Do(ctx, poll); err != nil {
			return 0, err
		}
		if err != nil || sent.Projects != nil && p.Waiting == sent.Waiting && maps.Equal(p.Projects, sent.Projects) {
			return 0, err
		}
		sent = p
		return 0, send(p)
	})
}

// Arrivals returns the questions that have come for the actor since an earlier [Pulse.Projects]. For a project that since
// lacks, every open question counts as new.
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

// askedOfMe lists the questions in the caller's [ForMe] that others asked in a project after an event, newest first.
func (tx *tx) askedOfMe(p *project, afterEvent int64) ([]store.RowID, error) {
	if p.LastEvent <= afterEvent {
		return nil, nil
	}
	w := tx.inbox(ForMe, []store.RowID{p.ID})
	w.And(`q.id IN (SELECT subject_id FROM events WHERE project_id = ? AND seq > ? AND kind = ?)`, p.ID, afterEvent, EventAsked)
	w.And(`COALESCE(q.asked_by, 0) <> ? AND NOT q.imported`, tx.Me.ID)
	return tx.QueryIDs(`SELECT q.id FROM questions q`+w.String()+`ORDER BY q.id DESC`, w.Args...)
}
