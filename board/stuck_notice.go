package board

import (
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/notify"
)

// sendStuckNotices queues the notices of what has become stuck in one project, as [tx.sendReminders] does for questions.
func (tx *tx) sendStuckNotices() error {
	const due = ` WHERE k.notify_at IS NOT NULL AND k.notify_at <= $1`
	id, err := tx.QueryID(`SELECT k.project_id FROM stuck k`+due+` ORDER BY k.notify_at LIMIT 1`, tx.Now)
	if err != nil {
		return err
	}
	if id == 0 {
		return nil
	}
	if err := tx.MustWrite(); err != nil {
		return err
	}
	if _, err := tx.project(id); err != nil {
		return err
	}
	rows, err := sqldb.All(tx.SQL, scanStuck, selectStuck+due+` AND k.project_id + 0 = $2 ORDER BY k.notify_at, k.id LIMIT $3`,
		tx.Now, id, maxRemindersAtOnce)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(rows, tx.notifyStuck)
}

func (tx *tx) notifyStuck(row stuckRow) error {
	t, err := tx.task(row.taskID)
	if err != nil {
		return err
	}
	assignee, err := tx.Who(t.assigneeID)
	if err != nil {
		return err
	}
	if row.reason == StuckAssigneeAbsent {
		// Calls do not touch the row, so this is where its time is put back if the assistant has called.
		if absent := store.InstantOf(assignee.LastCall.Add(absentAfter)); absent > tx.Now {
			return tx.Exec(`UPDATE stuck SET since = $2, notify_at = $2 WHERE id = $1`, row.id, absent)
		}
	}
	why, to, err := tx.stuckNotice(row, t, assignee)
	if err != nil {
		return err
	}
	to.People = slices.DeleteFunc(to.People, func(id store.RowID) bool { return id == row.causedBy })
	channels, err := notify.ChannelsTo(tx.Tx, t.project.ProjectRow, to)
	if err != nil {
		return err
	}
	n := notify.Notice{Reason: notify.ReasonStuck, Project: t.project.Key, Task: t.key(), Title: t.title, Note: why}
	if err := notify.Enqueue(tx.Tx, channels, n, t.id, 0); err != nil {
		return err
	}
	return tx.Exec(`UPDATE stuck SET notify_at = NULL WHERE id = $1`, row.id)
}

// stuckNotice says why a task is stuck, and who is told: mostly its creator, its assignee and the project's Slack. An
// assistant's owner stands in for it. assignee may be nil.
func (tx *tx) stuckNotice(row stuckRow, t *task, assignee *Who) (why string, to notify.Audience, err error) {
	to.Slack = true
	to.People, err = tx.creator(t)
	if err != nil {
		return "", to, err
	}
	if assignee != nil {
		to.People = append(to.People, assignee.PersonID)
	}
	switch row.reason {
	case StuckUnanswerable:
		to.People, err = tx.admins() // only they can readdress it
		return "None of the people whom its question names can answer any more.", to, err
	case StuckLapsed:
		holder, err := tx.lapsedHolder(t.id)
		if holder != nil {
			to.People = append(to.People, holder.PersonID)
		}
		return "Its claim lapsed, and nobody has taken it since.", to, err
	case StuckBlocked:
		return tx.blockedNotice(row.subject, to)
	case StuckAssigneeAbsent:
		return "It is assigned to " + assignee.Name + ", which has not called for an hour.", to, nil
	default:
		return "It was due on " + t.due + ".", to, nil
	}
}

// blockedNotice leaves out of an audience those who were told that the blocker failed.
func (tx *tx) blockedNotice(blockerID store.RowID, to notify.Audience) (string, notify.Audience, error) {
	blocker, err := tx.task(blockerID)
	if err != nil {
		return "", to, err
	}
	if blocker.status == Cancelled {
		return "It waits for " + blocker.key() + ", which was cancelled.", to, nil
	}
	if !blocker.questionOnly {
		told, err := tx.creator(blocker)
		if err != nil {
			return "", to, err
		}
		to = notify.Audience{People: slices.DeleteFunc(to.People, func(id store.RowID) bool { return slices.Contains(told, id) })}
	}
	return "It waits for " + blocker.key() + ", which failed.", to, nil
}
