package board

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

const maxFollowed = 500

// changeMark sums up the state of a project or a task, as far as the caller sees it. If two marks differ, something has changed.
type changeMark struct {
	seen    bool
	event   int64
	blocked bool
	// projectEvent is the project's last event. While it stays the same, the task's subtree need not be searched again.
	projectEvent int64
}

// KnownHandles returns those of up to 500 handle ids that the actor can use. It does not poll them.
func (b *Board) KnownHandles(ctx context.Context, a Actor, ids []string) ([]string, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (known []string, err error) {
		if err := refusal.CheckCount("handles in one listen", len(ids), maxFollowed); err != nil {
			return nil, err
		}
		for _, id := range ids {
			h, err := tx.findHandle(id)
			if errors.Is(err, errNoHandle) {
				continue
			}
			if err != nil {
				return nil, err
			}
			known = append(known, h.publicID)
		}
		return sliceutil.Unique(known), nil
	})
}

// FollowHandles polls handles, whenever they may have changed, until ctx ends or the board drains. tell is first called
// with no handles, so that the caller can still back out before a poll collects an answer. Then it gets them all, and
// after that those that were still working at the previous call. It runs outside any transaction, so it may be slow.
//
// If a working handle disappears, the stream ends with [NotFound], since nothing else would tell its assistant to stop waiting.
func (b *Board) FollowHandles(ctx context.Context, a Actor, ids []string, tell func([]Handle) error) error {
	begin := sync.OnceValue(func() error { return tell(nil) })
	return b.follow(ctx, a, func(watch func(...wake.Topic)) (time.Duration, error) {
		if err := begin(); err != nil {
			return 0, err
		}
		within := wake.MaxWait
		handles, err := inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) ([]Handle, error) {
			return sliceutil.Map(ids, func(id string) (Handle, error) {
				h, err := tx.findHandle(id)
				if err != nil {
					return Handle{}, err
				}
				watch(h.topics()...)
				within = min(within, h.maxPollGap())
				return tx.pollHandle(h)
			})
		})
		if err != nil {
			return 0, err
		}
		ids = nil
		for _, h := range handles {
			if h.Status == Working {
				ids = append(ids, h.ID)
			}
		}
		return within, tell(handles)
	})
}

// FollowChanges watches up to 500 projects and tasks until ctx ends or the board drains.
// tell first gets those that the actor sees, and then those that have changed or that it no longer sees.
func (b *Board) FollowChanges(ctx context.Context, a Actor, subjects []Scope, tell func([]Scope) error) error {
	var known map[Scope]changeMark
	if err := refusal.CheckCount("resources in one listen", len(subjects), maxFollowed); err != nil {
		return err
	}
	return b.follow(ctx, a, func(watch func(...wake.Topic)) (time.Duration, error) {
		now, err := inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (map[Scope]changeMark, error) { return tx.changeMarks(subjects, known, watch) })
		if err != nil {
			return 0, err
		}
		began := known == nil
		changed := slices.DeleteFunc(sliceutil.Unique(subjects), func(s Scope) bool { return now[s].sameAs(known[s]) })
		subjects, known = slices.DeleteFunc(sliceutil.Unique(subjects), func(s Scope) bool { return !now[s].seen }), now
		if len(changed) == 0 && !began {
			return 0, nil
		}
		return 0, tell(changed)
	})
}

// follow runs a stream. It calls look at once, and again when a watched topic is woken or the time that look returned has passed,
// until look fails, ctx ends or the board drains. If no stream slot is free, it refuses before the first call.
func (b *Board) follow(ctx context.Context, a Actor, look func(watch func(...wake.Topic)) (within time.Duration, err error)) error {
	s := b.store.Slot(a, wake.StreamSlot)
	if err := s.Take(); err != nil {
		return err
	}
	return b.store.Waits.HoldUntil(ctx, s, time.Now().Add(math.MaxInt64/2), func(watch func(...wake.Topic)) (bool, time.Duration, error) {
		within, err := look(watch)
		return false, within, refusal.Wrap(err)
	})
}

// changeMarks returns the present mark of each subject. One that the caller cannot see gets the zero mark.
func (tx *tx) changeMarks(subjects []Scope, known map[Scope]changeMark, watch func(...wake.Topic)) (map[Scope]changeMark, error) {
	now := map[Scope]changeMark{}
	for _, s := range subjects {
		p, err := tx.changeMark(s, known[s], watch)
		if err != nil && ErrorOf(err).Code == Unavailable {
			return nil, err
		}
		now[s] = p
	}
	return now, nil
}

func (tx *tx) changeMark(s Scope, was changeMark, watch func(...wake.Topic)) (changeMark, error) {
	if s == (Scope{}) || s.Task == "" && tx.Me.SubmitOnly {
		return changeMark{}, nil
	}
	if s.Task == "" {
		p, err := tx.findProject(s.Project)
		if err != nil {
			return changeMark{}, err
		}
		if tx.Me.TaskID == 0 {
			watch(wake.Project(p.ID))
			return changeMark{seen: true, event: p.LastEvent}, nil
		}
	}
	t, err := tx.findTask(s.Task)
	if err != nil {
		return changeMark{}, err
	}
	watch(wake.Project(t.project.ID))
	if was.projectEvent == t.project.LastEvent {
		return was, nil
	}
	now := changeMark{seen: true, blocked: t.blocked, projectEvent: t.project.LastEvent}
	w := new(sqldb.Where)
	if tx.Me.SubmitOnly {
		w = tx.ofTasks("l.task_id", []store.RowID{t.project.ID})
	}
	w.And(`l.ancestor_id = ?`, t.id)
	return now, tx.Row(`SELECT max((SELECT seq FROM events WHERE task_id = l.task_id ORDER BY id DESC LIMIT 1))
		FROM lineage l`+w.String(), w.Args...).Scan(&now.event)
}

func (p changeMark) sameAs(other changeMark) bool {
	p.projectEvent = other.projectEvent
	return p == other
}
