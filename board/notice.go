package board

import (
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/notify"
)

// queueNotices queues an event's notifications, for the people whom it concerns and for the project's webhooks. It runs in
// the event's own transaction. Nobody is notified of what they did themselves.
func (tx *tx) queueNotices(p *store.ProjectRow, taskID store.RowID, e store.Event) error {
	webhooks, err := notify.Webhooks(tx.Tx, p.ID)
	if err != nil {
		return err
	}
	reason, to, err := tx.audienceOf(taskID, e)
	if err != nil {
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
// creator.
func (tx *tx) awaitedPeople(t *task, questionID store.RowID) ([]store.RowID, error) {
	named, err := tx.QueryIDs(`SELECT person_id FROM addressees WHERE question_id = $1 ORDER BY person_id`, questionID)
	if len(named) > 0 || err != nil {
		return named, err
	}
	if owner, err := tx.QueryID(`SELECT owner_id FROM questions WHERE id = $1`, questionID); owner != 0 || err != nil {
		return []store.RowID{owner}, err
	}
	return tx.creator(t)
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
	case EventCommented, EventSeen:
		err = tx.Row(`SELECT public_id, substr(body, 1, $2) FROM comments WHERE id = $1`, e.Subject, refusal.MaxLine).Scan(&n.Comment, &n.Text)
	case EventAsked, EventSettled, EventCollected:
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
	return tx.Row(`SELECT public_id, kind, prompt FROM questions WHERE id = $1`, id).Scan(&n.Question, &n.QuestionKind, &n.Text)
}

// isAboutPerson reports whether a change of settings is about one person, such as a change of membership. Package account
// puts the person's address in such an event's note, and no other change of settings has a note.
func isAboutPerson(e store.Event) bool { return e.Kind == store.EventConfigured && e.Note != "" }
