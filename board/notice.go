package board

import (
	"slices"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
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
	people []store.RowID
	slack  bool
}

// announce writes an event's deliveries, in the event's own transaction.
func (tx *tx) announce(p *store.ProjectRow, taskID store.RowID, e store.Event) error {
	hooks, err := sqldb.Recall(tx.SQL, sqldb.ScanValue[store.RowID], `SELECT id FROM channels WHERE project_id = $1 AND kind = 'webhook' AND state = 'active'`, p.ID)
	if err != nil {
		return err
	}
	reason, to, err := tx.concerned(taskID, e)
	if err != nil {
		return err
	}
	to.people = slices.DeleteFunc(to.people, func(id store.RowID) bool { return id == tx.Cause })
	channels, err := tx.channelsTo(p, to)
	if err != nil || len(hooks)+len(channels) == 0 {
		return err
	}
	n, err := tx.notice(p, taskID, e, tx.Me.ID)
	if err != nil {
		return err
	}
	var questionID store.RowID
	n.Reason = reason
	if reason == ReasonAsked {
		questionID = e.Subject
	}
	if err := tx.enqueue(channels, n, taskID, questionID); err != nil {
		return err
	}
	n.Reason, n.Seq, n.Event, n.Field, n.Before, n.After = ReasonEvent, p.LastEvent, e.Kind, e.Field, textutil.Excerpt(e.Before, refusal.MaxLine), textutil.Excerpt(e.After, refusal.MaxLine)
	return tx.enqueue(hooks, n, 0, 0)
}

func (tx *tx) concerned(taskID store.RowID, e store.Event) (reason Reason, to audience, err error) {
	if taskID == 0 {
		return "", to, nil
	}
	t, err := tx.task(taskID)
	switch {
	case err != nil:
	case e.Kind == EventAsked:
		reason, to.slack = ReasonAsked, true
		to.people, err = tx.awaitedPeople(t, e.Subject)
	case e.Kind == EventCreated, e.Kind == EventChanged && e.Field == PropAssignee:
		reason, to.people = ReasonAssigned, []store.RowID{t.assigneeID}
	case e.Kind == EventCommented:
		reason = ReasonMentioned
		to.people, err = tx.QueryIDs(`SELECT actor_id FROM mentions WHERE comment_id = $1`, e.Subject)
	case e.Kind == EventEnded && Status(e.After) == Failed && !t.questionOnly: // one that only carried a question fails when it is declined
		reason, to.slack = ReasonFailed, true
		to.people, err = tx.maker(t)
	}
	return reason, to, err
}

// maker is the person who made a task, or whose assistant did.
func (tx *tx) maker(t *task) ([]store.RowID, error) {
	who, err := tx.Who(t.createdBy)
	if who == nil {
		return nil, err
	}
	return []store.RowID{who.PersonID}, nil
}

// awaitedPeople is those whom a question names, or else its asker's owner, or else the task's maker.
func (tx *tx) awaitedPeople(t *task, questionID store.RowID) ([]store.RowID, error) {
	named, err := tx.QueryIDs(`SELECT person_id FROM addressees WHERE question_id = $1 ORDER BY person_id`, questionID)
	if len(named) > 0 || err != nil {
		return named, err
	}
	if owner, err := tx.QueryID(`SELECT owner_id FROM questions WHERE id = $1`, questionID); owner != 0 || err != nil {
		return []store.RowID{owner}, err
	}
	return tx.maker(t)
}

func (tx *tx) channelsTo(p *store.ProjectRow, to audience) (channels []store.RowID, err error) {
	if to.slack {
		channels, err = tx.QueryIDs(`SELECT id FROM channels WHERE project_id = $1 AND kind = 'slack' AND state = 'active'`, p.ID)
	}
	for _, person := range sliceutil.Unique(to.people) {
		if person != 0 && err == nil {
			var own []store.RowID
			own, err = tx.QueryIDs(`SELECT id FROM channels WHERE person_id = $1 AND state = 'active'`, person)
			channels = append(channels, own...)
		}
	}
	return channels, err
}

func (tx *tx) notice(p *store.ProjectRow, taskID store.RowID, e store.Event, by store.RowID) (n Notice, err error) {
	n = Notice{Project: p.Key, Note: textutil.Excerpt(e.Note, refusal.MaxLine)}
	who, err := tx.Who(by)
	if who != nil {
		n.By, n.Owner = who.Name, who.Owner
	}
	if e.Kind == EventDeleted {
		n.Task = e.Before
	}
	if err == nil && isAboutPerson(e) {
		err = tx.Row(`SELECT name, email FROM actors WHERE email = $1`, e.Note).Scan(&n.Person, &n.PersonEmail)
	}
	if err != nil || taskID == 0 {
		return n, err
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
	case EventCommented:
		err = tx.Row(`SELECT public_id, substr(body, 1, $2) FROM comments WHERE id = $1`, e.Subject, refusal.MaxLine).Scan(&n.Comment, &n.Text)
	case EventAsked, EventSettled, EventCollected:
		err = tx.describeQuestion(&n, t, e.Subject)
	}
	return n, err
}

func (tx *tx) describeQuestion(n *Notice, t *task, id store.RowID) error {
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

// enqueue takes the task and the question whose end makes the notice needless, if there are any.
func (tx *tx) enqueue(channels []store.RowID, n Notice, taskID, questionID store.RowID) error {
	lane := 0
	if n.Reason == ReasonTest {
		lane = testLane
	}
	return sliceutil.ForEach(channels, func(id store.RowID) error {
		n.ID, n.At = textutil.NewID(), tx.Now.Time()
		tx.Wake(wake.DeliveryDue)
		return tx.Exec(`INSERT INTO deliveries (channel_id, reason, task_id, question_id, at, not_before, lane, notice) VALUES ($1, $2, $3, $4, $5, $5, $6, $7)`,
			id, n.Reason, taskID, questionID, tx.Now, lane, store.JSON(&n))
	})
}

func scanNotice(r sqldb.Row) (n queuedNotice, err error) {
	err = r.Scan(&n.id, store.JSON(&n.Notice))
	return n, err
}

type queuedNotice struct {
	id store.RowID
	Notice
}
