package board

import (
	"slices"

	"docket/board/internal/store"
	"docket/board/notify"
	"docket/board/watch"
)

// tellWatchers puts a task's comment or ending in its watchers' inboxes, and queues it for their channels. told lists those who
// are notified of the event for another reason, such as a mention, and get no second notice.
func (tx *tx) tellWatchers(taskID store.RowID, e store.Event, told []store.RowID) error {
	if taskID == 0 {
		return nil
	}
	t, err := tx.task(taskID)
	if err != nil {
		return err
	}
	people, err := watch.Record(tx.Tx, t.id, t.attempt, e)
	if err != nil {
		return err
	}
	people = slices.DeleteFunc(people, func(id store.RowID) bool { return slices.Contains(told, id) })
	channels, err := notify.ChannelsTo(tx.Tx, t.project.ProjectRow, notify.Audience{People: people})
	if err != nil || len(channels) == 0 {
		return err
	}
	n, err := tx.notice(t.project.ProjectRow, t.id, e, tx.Me.ID)
	if err != nil {
		return err
	}
	n.Reason, n.Text = notify.ReasonCommented, "" // the text is read at sending, since it may be edited or deleted by then
	if e.Kind == EventEnded {
		n.Reason, n.After = notify.ReasonEnded, e.After
	}
	return notify.Enqueue(tx.Tx, channels, n, t.id, 0)
}
