package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// feedEnd is the cursor that skips every event so far.
const feedEnd = "now"

// Feed asks for what has happened to a project's tasks since a cursor. The cursor "now" skips every event so far.
type Feed struct {
	Project string
	Paging
	// Timeout is how long to wait for an event if there is none yet: at most 240 seconds. Zero does not wait.
	Timeout time.Duration
}

// TaskEvent is an event with the key of its task. For a deletion, that is the key of the deleted task.
// The use of a standing permission may have none.
type TaskEvent struct {
	Event
	Task string
}

// Events lists the events of a project's tasks in the actor's scope, oldest first. A feed has no last page, so Next is always set.
// Events are numbered under their project's lock, so none can turn up later behind a cursor.
func (b *Board) Events(ctx context.Context, a Actor, f Feed) (Page[TaskEvent], error) {
	var page Page[TaskEvent]
	slot := b.store.Slot(a, wake.WaitSlot)
	err := b.store.Waits.Hold(ctx, slot, f.Timeout, func(watch func(...wake.Topic)) (done bool, within time.Duration, err error) {
		page, err = inTxResult(ctx, b, a, store.Read, func(tx *tx) (Page[TaskEvent], error) {
			p, err := tx.findProject(f.Project)
			if err != nil {
				return Page[TaskEvent]{}, err
			}
			watch(wake.Project(p.ID))
			return tx.feed(p, f.Paging)
		})
		f.Cursor = page.Next
		return len(page.Items) > 0, 0, err
	})
	return page, err
}

func (tx *tx) feed(p *project, paging Paging) (page Page[TaskEvent], err error) {
	paging.Cursor, err = tx.feedStart(p, paging.Cursor)
	if err != nil {
		return page, err
	}
	listing := store.Listing{From: "events", Order: []string{"seq"}}
	page, err = store.PageOf(tx.Tx, listing, tx.feedCondition(p), paging, func(seq store.RowID) (TaskEvent, error) {
		return tx.taskEvent(p, int64(seq))
	})
	page.Next = paging.Cursor
	if len(page.Cursors) > 0 {
		page.Next = page.Cursors[len(page.Cursors)-1]
	}
	return page, err
}

// feedCondition selects the events of the caller's feed. It leaves out changes of settings, members and schedules,
// and spent budgets, which belong to no task.
func (tx *tx) feedCondition(p *project) *sqldb.Where {
	w := new(sqldb.Where)
	if tx.Me.TaskID == 0 {
		w.And(`project_id = ? AND kind NOT IN (?, ?) AND (kind <> ? OR task_id IS NOT NULL)`,
			p.ID, store.EventConfigured, store.EventBudgetSpent, EventSchedule)
	} else {
		// No condition on the project here: with one, a quiet task's feed would scan all of a busy project's events.
		w.And(`task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = ?)`, tx.Me.TaskID)
	}
	return w
}

// feedStart resolves the cursors "" and "now", and refuses one that is past the last event. It uses the last event in
// the caller's scope, since the project's last would reveal work outside it. That number falls only during a large deletion,
// which removes events. Its last step adds a later one on the parent.
func (tx *tx) feedStart(p *project, cursor string) (string, error) {
	if cursor == "" {
		return store.CursorOf([]int64{0}), nil
	}
	w := tx.feedCondition(p)
	last, err := tx.QueryID(`SELECT seq FROM events`+w.String()+`ORDER BY seq DESC LIMIT 1`, w.Args...)
	if err != nil || cursor == feedEnd {
		return store.CursorOf([]int64{int64(last)}), err
	}
	key, err := store.ParseCursor(cursor, 1)
	if err != nil {
		return cursor, err
	}
	if key[0] > int64(last) {
		if deleting, err := stepwise.DeletesTasks(tx.Tx, p.ID); err != nil || deleting && key[0] <= p.LastEvent {
			return cursor, err
		}
		// A reader with this cursor would silently miss events until the numbers caught up.
		return cursor, Invalid.Errorf(
			"That cursor is ahead of these events: it is from another project or scope, or the board was restored. Start again without it.")
	}
	return cursor, nil
}

func (tx *tx) taskEvent(p *project, seq int64) (e TaskEvent, err error) {
	var id, taskID store.RowID
	if err := tx.Row(`SELECT id, task_id FROM events WHERE project_id = $1 AND seq = $2`, p.ID, seq).Scan(&id, &taskID); err != nil {
		return e, err
	}
	e.Event, err = tx.event(id)
	if err != nil {
		return e, err
	}
	if e.Kind == EventDeleted { // which is recorded on the parent, if there is one
		e.Task = e.Before
		return e, nil
	}
	if taskID == 0 {
		return e, nil
	}
	t, err := tx.task(taskID)
	if err != nil {
		return e, err
	}
	e.Task = t.key()
	return e, nil
}
