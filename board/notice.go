package board

import (
	"slices"

	"docket/board/approval"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/notify"
)

// queueNotices queues an event's notifications, for the people whom it concerns and for the project's webhooks. It runs in
// the event's own transaction. Nobody is notified of what they did themselves.
func (tx *tx) queueNotices(p *store.ProjectRow, taskID store.RowID, e store.Event) error {
	tx.Ahead(func() {
		if e.Kind == EventCommented || e.Kind == EventEnded {
			_, _, _ = tx.audienceOf(taskID, e)
			_ = tx.tellWatchers(taskID, e, nil)
		}
	})
	webhooks, err := notify.Webhooks(tx.Tx, p.ID)
	if err != nil {
		return err
	}
	reason, to, err := tx.audienceOf(taskID, e)
	if err != nil {
		return err
	}
	if err := tx.tellWatchers(taskID, e, to.People); err != nil {
		return err
	}
	to.People = slices.DeleteFunc(to.People, func(id store.RowID) bool { return id == tx.Cause })
	channels, err := notify.ChannelsTo(tx.Tx, p, to)
	if err != nil || len(webhooks)+len(channels) == 0 {
		return err
	}
	n, err := tx.notice(p, taskID, e, tx.Me.ID)
	if err != nil {
		return err
	}
	var questionID store.RowID
	n.Reason = reason
	if reason == notify.ReasonAsked {
		questionID = e.Subject
	}
	if err := notify.Enqueue(tx.Tx, channels, n, taskID, questionID); err != nil {
		return err
	}
	n.Reason, n.Seq, n.Event, n.Field = notify.ReasonEvent, p.LastEvent, e.Kind, e.Field
	n.Before, n.After = textutil.Excerpt(e.Before, refusal.MaxLine), textutil.Excerpt(e.After, refusal.MaxLine)
	return notify.Enqueue(tx.Tx, webhooks, n, 0, 0)
}

// audienceOf says who is notified of an event, and why. For most events that is nobody.
func (tx *tx) audienceOf(taskID store.RowID, e store.Event) (reason notify.Reason, to notify.Audience, err error) {
	if e.Kind == store.EventBudgetSpent {
		to.People, err = tx.admins()
		return notify.ReasonBudgetSpent, to, err
	}
	if taskID == 0 {
		return "", to, nil
	}
	t, err := tx.task(taskID)
	if err != nil {
		return "", to, err
	}
	switch {
	case e.Kind == EventAsked:
		reason, to.Slack = notify.ReasonAsked, true
		to.People, err = tx.awaitedPeople(t, e.Subject)
	case e.Kind == EventCreated, e.Kind == EventChanged && e.Field == PropAssignee:
		reason, to.People = notify.ReasonAssigned, []store.RowID{t.assigneeID}
	case e.Kind == EventCommented:
		reason = notify.ReasonMentioned
		to.People, err = tx.QueryIDs(`SELECT actor_id FROM mentions WHERE comment_id = $1`, e.Subject)
	case e.Kind == EventEnded && Status(e.After) == Failed && !t.questionOnly: // declining a question is no failure to report
		reason, to.Slack = notify.ReasonFailed, true
		to.People, err = tx.creator(t)
	}
	return reason, to, err
}

// creator returns the person who made a task, or whose assistant did, as a list of at most one.
func (tx *tx) creator(t *task) ([]store.RowID, error) {
	who, err := tx.Who(t.createdBy)
	if err != nil {
		return nil, err
	}
	if who == nil {
		return nil, nil
	}
	return []store.RowID{who.PersonID}, nil
}

// awaitedPeople returns whom a question waits for: the people that it names, or else its asker's owner, or else the task's
// creator. Under a policy it waits only for those whose approval would count.
func (tx *tx) awaitedPeople(t *task, questionID store.RowID) ([]store.RowID, error) {
	governed, err := tx.isGoverned(t, questionID)
	if err != nil {
		return nil, err
	}
	if governed {
		return approval.AwaitedBy(tx.Tx, questionID)
	}
	named, err := tx.QueryIDs(`SELECT person_id FROM addressees WHERE question_id = $1 ORDER BY person_id`, questionID)
	if len(named) > 0 || err != nil {
		return named, err
	}
	if owner, err := tx.QueryID(`SELECT owner_id FROM questions WHERE id = $1`, questionID); owner != 0 || err != nil {
		return []store.RowID{owner}, err
	}
	return tx.creator(t)
}

func (tx *tx) isGoverned(t *task, questionID store.RowID) (bool, error) {
	if !t.project.Policy.IsSet() {
		return false, nil
	}
	return tx.Exists(`SELECT 1 FROM questions WHERE id = $1 AND approvals_needed > 0`, questionID)
}

// notice builds the content of a notification about an event. by is who caused the event.
func (tx *tx) notice(p *store.ProjectRow, taskID store.RowID, e store.Event, by store.RowID) (n notify.Notice, err error) {
	n = notify.Notice{Project: p.Key, Note: textutil.Excerpt(e.Note, refusal.MaxLine)}
	who, err := tx.Who(by)
	if err != nil {
		return n, err
	}
	if who != nil {
		n.By, n.Owner = who.Name, who.Owner
	}
	if e.Kind == EventDeleted {
		n.Task = e.Before
	}
	if isAboutPerson(e) {
		err := tx.Row(`SELECT name, email FROM actors WHERE email = $1`, e.Note).Scan(&n.Person, &n.PersonEmail)
		if err != nil {
			return n, err
		}
	}
	if taskID == 0 {
		return n, nil
	}
	t, err := tx.task(taskID)
	if err != nil {
		return n, err
	}
	if e.Kind == EventDeleted { // which is recorded on the parent
		n.Parent = t.key()
		return n, nil
	}
	n.Task, n.Title = t.key(), t.title
	switch e.Kind {
	case EventCommented, EventSeen, EventCommentEdited, EventCommentDeleted:
		err = tx.Row(`SELECT public_id, substr(body, 1, $2) FROM comments WHERE id = $1`, e.Subject, refusal.MaxLine).Scan(&n.Comment, &n.Text)
	case EventAsked, EventAgreed, EventSettled, EventCollected:
		err = tx.describeQuestion(&n, t, e.Subject)
	}
	return n, err
}

func (tx *tx) describeQuestion(n *notify.Notice, t *task, id store.RowID) error {
	people, err := tx.awaitedPeople(t, id)
	if err != nil {
		return err
	}
	n.For, err = sliceutil.Map(people, tx.NameOf)
	if err != nil {
		return err
	}
	return tx.Row(`SELECT public_id, kind, permission, prompt FROM questions WHERE id = $1`, id).Scan(&n.Question, &n.QuestionKind, &n.Permission, &n.Text)
}

// isAboutPerson reports whether a change of settings is about one person, such as a change of membership. Package account
// puts the person's address in such an event's note, and no other change of settings has a note.
func isAboutPerson(e store.Event) bool { return e.Kind == store.EventConfigured && e.Note != "" }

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
	if !t.project.IsActive() {
		return tx.Exec(`UPDATE stuck SET notify_at = NULL WHERE id = $1`, row.id)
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
		governed, err := tx.isGoverned(t, row.subject)
		if err != nil {
			return "", to, err
		}
		to.People, err = tx.admins() // only they can readdress it, or change the policy
		if governed {
			return "Too few people may approve its question to meet the project's policy.", to, err
		}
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
