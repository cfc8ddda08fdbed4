package record

import (
	"time"

	"docket/board"
)

// Comment is a remark on a task.
type Comment struct {
	ID   string    `json:"id"`
	Task string    `json:"task"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
	Body string    `json:"body"`
	// To holds the assistants to which the comment is a message.
	To       []Receipt `json:"to,omitempty"`
	EditedAt time.Time `json:"edited_at,omitzero"`
	// Deleted is set only in the reply to a deletion.
	Deleted bool `json:"deleted,omitempty"`
}

// Receipt says when an assistant saw a message, if it has.
type Receipt struct {
	Name   string    `json:"name"`
	SeenAt time.Time `json:"seen_at,omitzero"`
}

// Comment makes a comment's record.
func (m *Maker) Comment(c board.Comment) *Comment {
	whole := textRef{kind: ofComment, id: c.ID, field: "body"}.cut(c.Task)
	to := Each(first(m, c.Receipts, len(c.Receipts), Cut{What: "more receipts of messages; the task's page has them"}), func(r board.MessageReceipt) Receipt {
		return Receipt{r.To.Name, stamp(r.SeenAt)}
	})
	return &Comment{c.ID, c.Task, Author(c.By), stamp(c.At), m.text(c.Body, whole), to, stamp(c.EditedAt), c.Deleted}
}

// Event is one line of a task's history. It names its comment or question, which the other parts hold.
type Event struct {
	At       time.Time       `json:"at"`
	By       string          `json:"by"`
	Kind     board.EventKind `json:"kind"`
	Field    board.Property  `json:"field,omitempty"`
	Before   string          `json:"before,omitempty"`
	After    string          `json:"after,omitempty"`
	Note     string          `json:"note,omitempty"`
	Comment  string          `json:"comment,omitempty"`
	Question string          `json:"question,omitempty"`

	// These are for the use of a standing permission.
	StandingPermission string `json:"standing_permission,omitempty"`
	AllowedBy          string `json:"allowed_by,omitempty"`
	Tool               string `json:"tool,omitempty"`
	Imported           bool   `json:"imported,omitempty"`

	// These are for a start by a schedule: its id, and its template's name.
	Schedule string `json:"schedule,omitempty"`
	Template string `json:"template,omitempty"`
}

// Event makes an event's record.
func (m *Maker) Event(e board.Event) Event {
	whole := Cut{What: "an event's long text; the task's page has it"}
	r := Event{
		At: stamp(e.At), By: Author(e.By), Kind: e.Kind, Field: e.Field,
		Before: m.text(e.Before, whole), After: m.text(e.After, whole), Note: m.text(e.Note, whole),
	}
	if e.Kind == board.EventPermissionUsed {
		r.StandingPermission, r.AllowedBy, r.Tool, r.Imported = r.Before, r.After, string(r.Field), e.Imported
		r.Before, r.After, r.Field = "", "", ""
	}
	if e.Kind == board.EventSchedule {
		r.Schedule, r.Template = r.Before, r.After
		r.Before, r.After, r.Field = "", "", ""
	}
	if e.Comment != nil {
		r.Comment = e.Comment.ID
	}
	if e.Question != nil {
		r.Question = e.Question.ID
	}
	return r
}
