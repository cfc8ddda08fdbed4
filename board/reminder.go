package board

import (
	"context"
	"slices"
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/notify"
)

const (
	maxReminderTime    = 30 * 24 * time.Hour
	maxRemindersAtOnce = 1000
)

// ReminderTime returns how long a question stays open before a reminder is sent. After as long again, reviewers or admins
// are told: with 4 hours, that is 8 hours after it was asked. Zero sends neither. Only admins can read it.
func (b *Board) ReminderTime(ctx context.Context, a Actor, project string) (time.Duration, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (time.Duration, error) {
		p, err := tx.findProjectAsAdmin(project)
		if err != nil {
			return 0, err
		}
		return tx.reminderTime(p)
	})
}

// SetReminderTime changes a project's [Board.ReminderTime], also for the questions that are already open. Only admins can.
func (b *Board) SetReminderTime(ctx context.Context, a Actor, key string, d time.Duration) error {
	return b.inProjectAsAdmin(ctx, a, key, func(tx *tx, p *project) error {
		if err := checkReminderTime(d); err != nil {
			return err
		}
		old, err := tx.reminderTime(p)
		if err != nil || old == d {
			return err
		}
		if err := tx.Exec(`UPDATE projects SET remind_ms = $2 WHERE id = $1`, p.ID, d.Milliseconds()); err != nil {
			return err
		}
		err = tx.Exec(`UPDATE questions SET remind_at = asked_at + NULLIF(CAST($2 AS BIGINT), 0) * (reminders + 1)
			WHERE state = 'open' AND reminders < 2 AND (SELECT project_id FROM tasks WHERE id = task_id) = $1`, p.ID, d.Milliseconds())
		if err != nil {
			return err
		}
		return tx.RecordSetting(p.ProjectRow, propReminderTime, old.String(), d.String())
	})
}

func (tx *tx) reminderTime(p *project) (time.Duration, error) {
	ms, err := sqldb.Value[int64](tx.SQL, `SELECT remind_ms FROM projects WHERE id = $1`, p.ID)
	return store.Milliseconds(ms), err
}

func checkReminderTime(d time.Duration) error {
	if d != 0 && (d < time.Minute || d > maxReminderTime) {
		return Invalid.Errorf("A reminder comes after 1 minute to 30 days.")
	}
	return nil
}

// scheduleReminder sets when a question's next reminder is due, given how many were sent. There are at most two. It counts
// from now, so that a late first reminder is not followed at once by the second.
func (tx *tx) scheduleReminder(p *project, questionID store.RowID, sent int) error {
	after, err := tx.reminderTime(p)
	if err != nil {
		return err
	}
	var at store.Instant
	if after > 0 && sent < 2 {
		at = tx.Now.Add(after)
	}
	return tx.Exec(`UPDATE questions SET reminders = $2, remind_at = $3 WHERE id = $1`, questionID, sent, at)
}

// sendReminders queues the reminders that are due in one project. It takes one project at a time, since a write locks its
// project.
func (tx *tx) sendReminders() error {
	const due = ` FROM questions q JOIN tasks t ON t.id = q.task_id WHERE q.state = 'open' AND q.remind_at IS NOT NULL AND q.remind_at <= $1`
	id, err := tx.QueryID(`SELECT t.project_id`+due+` LIMIT 1`, tx.Now)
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
	questions, err := store.LoadAll(tx.Tx, tx.question, `SELECT q.id`+due+` AND t.project_id + 0 = $2 ORDER BY q.remind_at, q.id LIMIT $3`,
		tx.Now, id, maxRemindersAtOnce)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(questions, tx.remind)
}

// remind queues a question's next reminder: the first to those whom it waits for, and the second to reviewers or admins.
// Under a policy nobody else could decide, so both go to those who are awaited.
func (tx *tx) remind(q *question) error {
	t, err := tx.task(q.taskID)
	if err != nil {
		return err
	}
	if !t.project.IsActive() { // bringing it back sets the time again
		return tx.Exec(`UPDATE questions SET remind_at = NULL WHERE id = $1`, q.id)
	}
	sent, err := tx.Count(`SELECT reminders FROM questions WHERE id = $1`, q.id)
	if err != nil {
		return err
	}
	reason := notify.ReasonReminder
	people, err := tx.awaitedPeople(t, q.id)
	if err != nil {
		return err
	}
	if sent > 0 {
		reason = notify.ReasonEscalated
	}
	if sent > 0 && q.approvalsNeeded == 0 {
		people, err = tx.escalateTo(t.project, people)
		if err != nil {
			return err
		}
	}
	people = slices.DeleteFunc(people, func(id store.RowID) bool { return id == q.askedBy && q.approvalsNeeded == 0 })
	if err := tx.queueQuestionNotice(q, t, reason, notify.Audience{People: people, Slack: sent > 0}); err != nil {
		return err
	}
	return tx.scheduleReminder(t.project, q.id, sent+1)
}

// queueQuestionNotice queues a notice of a question that was asked earlier.
func (tx *tx) queueQuestionNotice(q *question, t *task, reason notify.Reason, to notify.Audience) error {
	n, err := tx.notice(t.project.ProjectRow, t.id, store.Event{Kind: EventAsked, Subject: q.id}, q.askedBy)
	if err != nil {
		return err
	}
	n.Reason = reason
	channels, err := notify.ChannelsTo(tx.Tx, t.project.ProjectRow, to)
	if err != nil {
		return err
	}
	return notify.Enqueue(tx.Tx, channels, n, t.id, q.id)
}

// escalateTo returns who gets a second reminder: the reviewers who did not get the first, or the admins if there are none.
func (tx *tx) escalateTo(p *project, told []store.RowID) ([]store.RowID, error) {
	reviewers, err := tx.reviewers(p)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(reviewers, func(id store.RowID) bool { return slices.Contains(told, id) })
	if len(others) > 0 {
		return others, nil
	}
	return tx.admins()
}
