package board

import (
	"context"
	"maps"
	"time"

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

// Pulse is for people only, since a task's scope must not learn that its project has changed.
func (b *Board) Pulse(ctx context.Context, a Actor) (Pulse, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Pulse, error) { return tx.pulse(func(...wake.Topic) {}) })
}

func (tx *tx) pulse(watch func(...wake.Topic)) (p Pulse, err error) {
	projects, err := tx.findProjects("")
	if err != nil {
		return p, err
	}
	if err := tx.Me.MustBePerson("follow the whole board"); err != nil {
		return p, err
	}
	p.Projects = map[string]int64{}
	for _, project := range projects {
		p.Projects[project.Key] = project.LastEvent
		watch(wake.Project(project.ID))
	}
	p.Waiting, err = tx.countQuestions(tx.inbox(ForMe, idsOf(projects)))
	return p, err
}

// FollowPulse tells the pulse, and then each change of it, until ctx ends, the board drains or the person is signed out.
// Changes that come while tell runs are told as one.
func (b *Board) FollowPulse(ctx context.Context, a Actor, tell func(Pulse) error) error {
	var told Pulse
	return b.follow(ctx, a, func(watch func(...wake.Topic)) (time.Duration, error) {
		var p Pulse
		var err error
		look := func() {
			p, err = inTxResult(ctx, b, a, store.Read, func(tx *tx) (Pulse, error) { return tx.pulse(watch) })
		}
		if err := b.pulses.Do(ctx, look); err != nil {
			return 0, err
		}
		if err != nil || told.Projects != nil && p.Waiting == told.Waiting && maps.Equal(p.Projects, told.Projects) {
			return 0, err
		}
		told = p
		return 0, tell(p)
	})
}
