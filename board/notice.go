package board

import (
	"slices"
	"time"

	"docket/board/internal/sqldb"
)

// Reason says why somebody is told something.
type Reason string

// The reasons for a notice.
const (
	ReasonAsked     Reason = "asked"
	ReasonReminder  Reason = "reminder"
	ReasonEscalated Reason = "escalated"
	ReasonAssigned  Reason = "assigned"
	ReasonMentioned Reason = "mentioned"
	ReasonFailed    Reason = "failed"
	ReasonEvent     Reason = "event" // for a webhook
	ReasonTest      Reason = "test"
	ReasonConfirm   Reason = "confirm" // the link for a new email address
	// These are about the OAuth client of the assistant in By.
	ReasonTokenReused  Reason = "token_reused"
	ReasonDisconnected Reason = "disconnected"
)

// Notice is one thing to tell, as it was when it happened. Its texts are cut to 1,000 characters. It is stored as JSON.
type Notice struct {
	// ID is the same at every try.
	ID      string    `json:"id"`
	Reason  Reason    `json:"reason"`
	At      time.Time `json:"at"`
	Project string    `json:"project,omitempty"`
	Task    string    `json:"task,omitempty"`
	Title   string    `json:"title,omitempty"`
	// Parent is set for a subtask that was deleted.
	Parent string `json:"parent,omitempty"`
	// By is empty for the board itself, and Owner is set if it names an assistant.
	By    string `json:"by,omitempty"`
	Owner string `json:"owner,omitempty"`
	// Text is a question's prompt or a comment, and Note an event's, such as the summary of a failure.
	Text         string       `json:"text,omitempty"`
	Comment      string       `json:"comment,omitempty"`
	Question     string       `json:"question,omitempty"`
	QuestionKind QuestionKind `json:"question_kind,omitempty"`
	// For names those whom a question waits for.
	For []string `json:"for,omitempty"`

	// These are an event's. Seq counts the project's events.
	Seq    int64     `json:"seq,omitempty"`
	Event  EventKind `json:"event,omitempty"`
	Field  Property  `json:"field,omitempty"`
	Before string    `json:"before,omitempty"`
	After  string    `json:"after,omitempty"`
	Note   string    `json:"note,omitempty"`
	// Person and PersonEmail say whose account or membership an event changed.
	Person      string `json:"person,omitempty"`
	PersonEmail string `json:"person_email,omitempty"`
}

// audience is who hears of something: people, and perhaps the project's Slack.
type audience struct {
	people []rowID
	slack  bool
}

// announce writes an event's deliveries, in the event's own transaction.
func (tx *tx) announce(p *project, taskID rowID, e event) error {
	hooks, err := tx.ids(`SELECT id FROM channels WHERE project_id = $1 AND kind = 'webhook' AND state = 'active'`, p.id)
	if err != nil {
		return err
	}
	reason, to, err := tx.concerned(taskID, e)
	if err != nil {
		return err
	}
	to.people = slices.DeleteFunc(to.people, func(id rowID) bool { return id == tx.cause })
	channels, err := tx.channelsTo(p, to)
	if err != nil || len(hooks)+len(channels) == 0 {
		return err
	}
	n, err := tx.notice(p, taskID, e, tx.me.id)
	if err != nil {
		return err
	}
	var questionID rowID
	if n.Reason = reason; reason == ReasonAsked {
		questionID = e.subject
	}
	if err := tx.enqueue(channels, n, taskID, questionID); err != nil {
		return err
	}
	n.Reason, n.Seq, n.Event, n.Field, n.Before, n.After = ReasonEvent, p.lastEvent, e.kind, e.field, excerpt(e.before, maxLine), excerpt(e.after, maxLine)
	return tx.enqueue(hooks, n, 0, 0)
}

func (tx *tx) concerned(taskID rowID, e event) (reason Reason, to audience, err error) {
	if taskID == 0 {
		return "", to, nil
	}
	t, err := tx.task(taskID)
	switch {
	case err != nil:
	case e.kind == EventAsked:
		reason, to.slack = ReasonAsked, true
		to.people, err = tx.awaitedPeople(t, e.subject)
	case e.kind == EventCreated, e.kind == EventChanged && e.field == PropAssignee:
		reason, to.people = ReasonAssigned, []rowID{t.assigneeID}
	case e.kind == EventCommented:
		reason = ReasonMentioned
		to.people, err = tx.ids(`SELECT actor_id FROM mentions WHERE comment_id = $1`, e.subject)
	case e.kind == EventEnded && Status(e.after) == Failed && !t.questionOnly: // one that only carried a question fails when it is declined
		reason, to.slack = ReasonFailed, true
		to.people, err = tx.maker(t)
	}
	return reason, to, err
}

// maker is the person who made a task, or whose assistant did.
func (tx *tx) maker(t *task) ([]rowID, error) {
	who, err := tx.who(t.createdBy)
	if who == nil {
		return nil, err
	}
	return []rowID{who.personID}, nil
}

// awaitedPeople is those whom a question names, or else its asker's owner, or else the task's maker.
func (tx *tx) awaitedPeople(t *task, questionID rowID) ([]rowID, error) {
	named, err := tx.ids(`SELECT person_id FROM addressees WHERE question_id = $1 ORDER BY person_id`, questionID)
	if len(named) > 0 || err != nil {
		return named, err
	}
	if owner, err := tx.id(`SELECT owner_id FROM questions WHERE id = $1`, questionID); owner != 0 || err != nil {
		return []rowID{owner}, err
	}
	return tx.maker(t)
}

func (tx *tx) channelsTo(p *project, to audience) (channels []rowID, err error) {
	if to.slack {
		channels, err = tx.ids(`SELECT id FROM channels WHERE project_id = $1 AND kind = 'slack' AND state = 'active'`, p.id)
	}
	for _, person := range unique(to.people) {
		if person != 0 && err == nil {
			var own []rowID
			own, err = tx.ids(`SELECT id FROM channels WHERE person_id = $1 AND state = 'active'`, person)
			channels = append(channels, own...)
		}
	}
	return channels, err
}

func (tx *tx) notice(p *project, taskID rowID, e event, by rowID) (n Notice, err error) {
	n = Notice{Project: p.key, Note: excerpt(e.note, maxLine)}
	who, err := tx.who(by)
	if who != nil {
		n.By, n.Owner = who.Name, who.Owner
	}
	if e.kind == EventDeleted {
		n.Task = e.before
	}
	if err == nil && e.isAboutPerson() {
		err = tx.Row(`SELECT name, email FROM actors WHERE email = $1`, e.note).Scan(&n.Person, &n.PersonEmail)
	}
	if err != nil || taskID == 0 {
		return n, err
	}
	t, err := tx.task(taskID)
	if err != nil {
		return n, err
	}
	if e.kind == EventDeleted { // which is recorded on the parent
		n.Parent = t.key()
		return n, nil
	}
	n.Task, n.Title = t.key(), t.title
	switch e.kind {
	case EventCommented:
		err = tx.Row(`SELECT public_id, substr(body, 1, $2) FROM comments WHERE id = $1`, e.subject, maxLine).Scan(&n.Comment, &n.Text)
	case EventAsked, EventSettled, EventCollected:
		err = tx.describeQuestion(&n, t, e.subject)
	}
	return n, err
}

func (tx *tx) describeQuestion(n *Notice, t *task, id rowID) error {
	people, err := tx.awaitedPeople(t, id)
	if err != nil {
		return err
	}
	if n.For, err = each(people, tx.nameOf); err != nil {
		return err
	}
	return tx.Row(`SELECT public_id, kind, prompt FROM questions WHERE id = $1`, id).Scan(&n.Question, &n.QuestionKind, &n.Text)
}

// enqueue takes the task and the question whose end makes the notice needless, if there are any.
func (tx *tx) enqueue(channels []rowID, n Notice, taskID, questionID rowID) error {
	lane := 0
	if n.Reason == ReasonTest {
		lane = testLane
	}
	return forEach(channels, func(id rowID) error {
		n.ID, n.At, tx.topics[deliveryDue] = newID(), tx.now.time(), true
		return tx.Exec(`INSERT INTO deliveries (channel_id, reason, task_id, question_id, at, not_before, lane, notice) VALUES ($1, $2, $3, $4, $5, $5, $6, $7)`,
			id, n.Reason, taskID, questionID, tx.now, lane, stored(&n))
	})
}

func scanNotice(r sqldb.Row) (n queuedNotice, err error) {
	err = r.Scan(&n.id, stored(&n.Notice))
	return n, err
}

type queuedNotice struct {
	id rowID
	Notice
}
