package notify

import (
	"time"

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
	ReasonStuck     Reason = "stuck"
	ReasonEvent     Reason = "event"    // for a webhook
	ReasonProgress  Reason = "progress" // for a callback
	ReasonTest      Reason = "test"
	ReasonConfirm   Reason = "confirm" // the link for a new email address
	// These two are about a task that the person watches. [Notice.After] is how it ended.
	ReasonCommented Reason = "commented"
	ReasonEnded     Reason = "ended"
	// ReasonBudgetSpent is about a project, and no task.
	ReasonBudgetSpent Reason = "budget_spent"
	// ReasonSchedule is about a schedule that no longer starts its template. [Notice.Title] is the headline.
	ReasonSchedule Reason = "schedule"
	// These two are about the OAuth client of the assistant named in [Notice.By].
	ReasonTokenReused  Reason = "token_reused"
	ReasonDisconnected Reason = "disconnected"
	// These two are about the passkey named in [Notice.Title], or about all of a person's if that is empty.
	ReasonPasskeyAdded   Reason = "passkey_added"
	ReasonPasskeyRemoved Reason = "passkey_removed"
)

// QuestionKind is the kind of the question that a notice is about, as package board names it.
type QuestionKind string

// The kinds of question whose messages are worded differently from the rest.
const (
	approvalQuestion QuestionKind = "approval"
	reviewQuestion   QuestionKind = "review"
)

// Notice is one thing to tell somebody, with the texts as they were when it happened, cut to 1,000 characters. It is stored as
// JSON.
type Notice struct {
	// ID stays the same when a sending is retried, so that a receiver can drop duplicates.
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
	// Text is a question's prompt or a comment's text. Comment and Question are their ids.
	Text         string       `json:"text,omitempty"`
	Comment      string       `json:"comment,omitempty"`
	Question     string       `json:"question,omitempty"`
	QuestionKind QuestionKind `json:"question_kind,omitempty"`
	// Permission is set if the question is a permission prompt.
	Permission bool `json:"permission,omitempty"`
	// For names those whom a question waits for.
	For []string `json:"for,omitempty"`

	// These are copied from the event. Seq is its number in the project, and Note is, for example, the summary of a failure.
	Seq    int64           `json:"seq,omitempty"`
	Event  store.EventKind `json:"event,omitempty"`
	Field  store.Property  `json:"field,omitempty"`
	Before string          `json:"before,omitempty"`
	After  string          `json:"after,omitempty"`
	Note   string          `json:"note,omitempty"`
	// Person and PersonEmail say whose account or membership an event changed.
	Person      string `json:"person,omitempty"`
	PersonEmail string `json:"person_email,omitempty"`

	// Progress is all that a callback's notice holds.
	Progress Progress `json:"progress,omitzero"`
}

// Audience is who hears of something: people, and perhaps the project's Slack.
type Audience struct {
	People []store.RowID
	Slack  bool
}

type queuedNotice struct {
	id store.RowID
	Notice
}

// ChannelsTo lists the active channels of an audience. p may be nil unless the audience includes Slack.
func ChannelsTo(tx *store.Tx, p *store.ProjectRow, to Audience) (channels []store.RowID, err error) {
	if to.Slack {
		channels, err = tx.QueryIDs(`SELECT id FROM channels WHERE project_id = $1 AND kind = 'slack' AND state = 'active'`, p.ID)
		if err != nil {
			return nil, err
		}
	}
	for _, person := range sliceutil.Unique(to.People) {
		if person == 0 {
			continue
		}
		own, err := tx.QueryIDs(`SELECT id FROM channels WHERE person_id = $1 AND state = 'active'`, person)
		if err != nil {
			return nil, err
		}
		channels = append(channels, own...)
	}
	return channels, nil
}

// Webhooks lists the project's webhooks that are switched on.
func Webhooks(tx *store.Tx, projectID store.RowID) ([]store.RowID, error) {
	return tx.QueryIDs(`SELECT id FROM channels WHERE project_id = $1 AND kind = 'webhook' AND state = 'active'`, projectID)
}

// Enqueue queues a notice for each of the channels. taskID and questionID say what it is about, and may be zero. An unsent
// notice is dropped if that task is deleted or that question is no longer open.
func Enqueue(tx *store.Tx, channels []store.RowID, n Notice, taskID, questionID store.RowID) error {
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

// BlankNoticesOf erases the texts of deleted tasks, given by their keys, from the events still queued for a project's
// webhooks. The events are still sent, so that their numbers have no gaps. Notices to people are deleted with their task.
func BlankNoticesOf(tx *store.Tx, p *store.ProjectRow, keys map[string]bool) error {
	var blanked []queuedNotice
	err := tx.Rows(func(r sqldb.Row) error {
		n, err := scanNotice(r)
		if keys[n.Task] && n.Event != store.EventDeleted {
			n.Title, n.Text, n.Note, n.Before, n.After = "", "", "", "", ""
			blanked = append(blanked, n)
		}
		return err
	}, `SELECT d.id, d.notice FROM channels c JOIN deliveries d ON d.channel_id = c.id WHERE c.project_id = $1`, p.ID)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(blanked, func(n queuedNotice) error {
		return tx.Exec(`UPDATE deliveries SET notice = $2 WHERE id = $1`, n.id, store.JSON(&n.Notice))
	})
}

func scanNotice(r sqldb.Row) (n queuedNotice, err error) {
	err = r.Scan(&n.id, store.JSON(&n.Notice))
	return n, err
}

// DropRequestsOf deletes the queued notices that ask somebody to act in a project, which is being archived.
func DropRequestsOf(tx *store.Tx, p *store.ProjectRow) error {
	return tx.Exec(`DELETE FROM deliveries WHERE reason IN ($2, $3, $4, $5) AND (SELECT project_id FROM tasks WHERE id = task_id) = $1`,
		p.ID, ReasonAsked, ReasonReminder, ReasonEscalated, ReasonStuck)
}

// DropSchedulesOf deletes the queued notices about the schedules of a project that is being deleted. They belong to no task, so
// they would not go with one.
func DropSchedulesOf(tx *store.Tx, p *store.ProjectRow) error {
	queued, err := sqldb.All(tx.SQL, scanNotice, `SELECT id, notice FROM deliveries WHERE reason = $1`, ReasonSchedule)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(queued, func(n queuedNotice) error {
		if n.Project != p.Key {
			return nil
		}
		return tx.Exec(`DELETE FROM deliveries WHERE id = $1`, n.id)
	})
}
