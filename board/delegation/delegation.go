// Package delegation describes a task as the assistant that sent it over A2A sees it, and stores what the task itself does not:
// its context, the messages that were exchanged, and how it first ended. It knows nothing of the protocol's encoding.
//
// The functions that take a transaction run in an operation of package board, which has already checked access.
package delegation

import (
	"encoding/json"
	"time"

	"docket/board/form"
	"docket/board/internal/refusal"
)

// ErrEnded is matched by the refusal of something that needs an open task.
var ErrEnded = &refusal.Error{Code: refusal.Conflict, Message: "The task has ended."}

// State is where a delegation stands.
type State string

// The states. InputRequired depends on the caller's token, so it is never stored. The last three are final.
const (
	Submitted     State = "submitted"
	Working       State = "working"
	InputRequired State = "input_required"
	Completed     State = "completed"
	Failed        State = "failed"
	Cancelled     State = "cancelled"
)

// Ended reports whether the state is final.
func (s State) Ended() bool { return s == Completed || s == Failed || s == Cancelled }

// Parts says how much a [View] holds beside its status.
type Parts struct {
	// History is the most messages to give, from the latest back.
	History   int
	Artifacts bool
}

// The limits on one [View].
const (
	MaxHistory      = 100
	MaxHistoryBytes = 1 << 20
	MaxArtifacts    = 1000
	// MaxContent is how many bytes of results and files are included. The others are only named.
	MaxContent = 3 << 20
)

// View is a delegation as one caller sees it.
type View struct {
	// ID is the task's id, and Key its key, such as WEB-12.
	ID, Key   string
	ContextID string
	Status    Status
	History   []Message
	// Artifacts is empty until the task has ended.
	Artifacts []Artifact
}

// Size is roughly how many bytes the view holds.
func (v View) Size() int {
	size := len(v.Status.Note) + v.Status.Question.size()
	for _, m := range v.History {
		size += m.Size()
	}
	for _, a := range v.Artifacts {
		size += len(a.Content) + len(a.Name)
	}
	return size
}

// Status is a delegation's state, with what there is to say about it.
type Status struct {
	State State
	At    time.Time
	// Note is the holder's status message, or the summary of an ended task.
	Note string
	// Question is set exactly if the state is [InputRequired].
	Question *Question
	// Awaited is the id of an open question that people must settle on the board.
	Awaited string
	// Stopping is set once cancelling was requested, until the holder has stopped.
	Stopping bool
}

// Same reports whether two statuses say the same, whatever their times.
func (s Status) Same(other Status) bool {
	return s.State == other.State && s.Note == other.Note && s.Awaited == other.Awaited && s.Stopping == other.Stopping &&
		(s.Question == nil || s.Question.ID == other.Question.ID)
}

// Question is one that the caller may answer. Its JSON is what the caller is sent as data.
type Question struct {
	ID      string       `json:"question"`
	Kind    string       `json:"kind"`
	Prompt  string       `json:"prompt"`
	Details string       `json:"details,omitempty"`
	Options []string     `json:"options,omitempty"`
	Fields  []form.Field `json:"fields,omitempty"`
}

func (q *Question) size() int {
	if q == nil {
		return 0
	}
	return len(form.ValueOf(q))
}

// Artifact is a result or a file, of the task or of one of its steps.
type Artifact struct {
	ID string
	// Task is the key of the task that it comes from.
	Task string
	// Name is a file's name, or else the title of the step whose result this is. It is empty for the task's own result.
	Name string
	// MediaType is set only for a file, whose ID is that of its attachment.
	MediaType string
	// IsJSON is set for a result that is JSON and that a schema applied to.
	IsJSON bool
	// Content is nil if there was no room for it.
	Content []byte
}

// Message is one from the sender, or a question that it was sent. Its JSON is a stored format.
type Message struct {
	ID       string    `json:"id"`
	Parts    []Part    `json:"parts,omitempty"`
	Question *Question `json:"-"`
}

// Size is roughly how many bytes the message holds.
func (m Message) Size() int {
	size := m.Question.size()
	for _, p := range m.Parts {
		size += len(p.Text) + len(p.Data) + len(p.Link) + len(p.Name) + len(p.MediaType)
	}
	return size
}

// PartKind says which field of a [Part] holds its content.
type PartKind string

// The kinds of part.
const (
	TextPart PartKind = "text"
	DataPart PartKind = "data"
	FilePart PartKind = "file"
	LinkPart PartKind = "link"
)

// Part is one piece of a message.
type Part struct {
	Kind PartKind        `json:"kind"`
	Text string          `json:"text,omitempty"`
	Data json.RawMessage `json:"data,omitempty"`
	Link string          `json:"link,omitempty"`
	// A file arrives with Content, and is stored with the id of its Attachment in place of that.
	Content    []byte `json:"content,omitempty"`
	Attachment string `json:"attachment,omitempty"`
	Name       string `json:"name,omitempty"`
	MediaType  string `json:"media_type,omitempty"`
}

// Filter chooses among the caller's delegations. Its zero fields choose all.
type Filter struct {
	ContextID string
	State     State
	// Since keeps those whose status changed then or later.
	Since time.Time
}

// Page is part of a list of delegations, latest change first.
type Page struct {
	Views []View
	// Total counts all that match, and Next is the cursor of the next page, or "" on the last.
	Total int
	Next  string
}

// Agent is what a project offers a caller.
type Agent struct {
	Key, Name string
	Templates []Template
}

// Template is one that a first message can start.
type Template struct {
	Name   string
	Inputs []string
}
