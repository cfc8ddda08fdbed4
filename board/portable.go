package board

import (
	"cmp"
	"io"
	"time"

	"docket/board/colour"
	"docket/board/form"
	"docket/board/runs"
	"docket/board/spool"
	"docket/board/usage"
	"docket/board/zone"
)

// The types here are what every import is read into, and their JSON is Docket's export. They hold no secret.

// The limits of one import.
const (
	MaxImportSize  = 256 << 20 // bytes, unpacked, of any file but Docket's own JSON export
	MaxImportTasks = 1_000_000
	// MaxImportUpload is the size of the largest export that a browser can send.
	MaxImportUpload int64 = 16 << 30
)

// PortableProject is a project in a form that does not depend on any database.
type PortableProject struct {
	// Source names the other program that it is from, such as "Trello". It is empty for Docket's own export.
	Source string `json:"-"`
	// Warnings say what could not be read from the file, each with its place in the file.
	Warnings []string `json:"-"`
	// Spool holds its tasks' Texts and attachments, if it was read from Docket's own export.
	Spool *spool.File `json:"-"`

	Key          string           `json:"key"`
	Name         string           `json:"name"`
	Instructions string           `json:"instructions,omitempty"`
	Private      bool             `json:"private,omitempty"`
	NeedsReview  bool             `json:"needs_review,omitempty"`
	Policy       *PortablePolicy  `json:"policy,omitempty"`
	LeaseMS      int64            `json:"lease_ms"`
	TimeZone     zone.Name        `json:"time_zone,omitempty"` // empty for UTC
	Budget       usage.USD        `json:"budget_usd,omitempty"`
	ReminderMS   int64            `json:"reminder_ms"`
	LastNumber   int64            `json:"last_number"`
	CreatedAt    time.Time        `json:"created_at"`
	Members      []PortableMember `json:"members,omitempty"`
	Columns      []PortableColumn `json:"columns"`
	Labels       []string         `json:"labels,omitempty"`
	History      []PortableEvent  `json:"history,omitempty"`
	// LabelColours holds the colours that were set. Other labels have their defaults.
	LabelColours colour.Chosen `json:"label_colours,omitempty"`
	// Templates are in the order of their names.
	Templates []PortableTemplate `json:"templates,omitempty"`
	Schedules []PortableSchedule `json:"schedules,omitempty"`
	Views     []PortableView     `json:"views,omitempty"`
	// Decisions holds those of deleted tasks. The rest are with their questions.
	Decisions []PortableDecision `json:"decisions,omitempty"`
	// Deleted holds the hashes by which an import recognises the project's deleted tasks.
	Deleted []string       `json:"deleted,omitempty"`
	Tasks   []PortableTask `json:"tasks,omitempty"`
}

// PortableWho names a person by a name, an address or both. The zero PortableWho is nobody, or the board itself.
type PortableWho struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
	// Assistant is set if it is that person's assistant of this name.
	Assistant string `json:"assistant,omitempty"`
}

// String is the person's key in [Import.People]: the address, or else the name.
func (w PortableWho) String() string { return cmp.Or(w.Email, w.Name) }

// PortableMember is a member of the project.
type PortableMember struct {
	PortableWho
	Reviewer bool `json:"reviewer,omitempty"`
}

// PortablePolicy is a project's policy.
type PortablePolicy struct {
	Needed    int           `json:"approvals_needed"`
	Approvers []PortableWho `json:"approvers,omitempty"`
	NotOwn    bool          `json:"not_own,omitempty"`
	Passkey   bool          `json:"passkey,omitempty"`
}

// PortableApproval is one person's approval under a policy. Once imported, it counts for nothing.
type PortableApproval struct {
	By      PortableWho `json:"by"`
	At      time.Time   `json:"at"`
	Note    string      `json:"note,omitempty"`
	Passkey bool        `json:"passkey,omitempty"`
	Void    bool        `json:"void,omitempty"`
}

// PortableColumn is a column, or another program's list or status.
type PortableColumn struct {
	Name string `json:"name"`
	// Ends is set for a list of ended tasks, such as "Done", and is their status. Any other column has a Stage.
	Ends  Status `json:"-"`
	Stage Stage  `json:"stage"`
	Limit int    `json:"limit,omitempty"`
}

// PortableBlocker is a task that another waits for.
type PortableBlocker struct {
	Task        string `json:"task"`
	ByAssistant bool   `json:"by_assistant,omitempty"`
}

// PortableComment is a comment.
type PortableComment struct {
	ID   string      `json:"id"`
	By   PortableWho `json:"by,omitzero"`
	At   time.Time   `json:"at"`
	Body string      `json:"body"`
	// EditedAt is when its text last changed, if it has.
	EditedAt time.Time `json:"edited_at,omitzero"`
	// To holds the assistants to which it is a message.
	To []PortableReceipt `json:"to,omitempty"`
}

// PortableReceipt is an assistant that was sent a message, and when it saw that.
type PortableReceipt struct {
	PortableWho
	SeenAt time.Time `json:"seen_at,omitzero"`
}

// PortableClaim is a task's current claim. Exports leave out the claim's id.
type PortableClaim struct {
	By       PortableWho `json:"by"`
	Instance string      `json:"instance,omitempty"`
	LeaseMS  int64       `json:"lease_ms"`
}

// PortableRun is a run, without its log.
type PortableRun struct {
	By PortableWho `json:"by"`
	runs.Portable
}

// PortableOutcome is how one attempt ended.
type PortableOutcome struct {
	Status  Status      `json:"status"`
	By      PortableWho `json:"by,omitzero"`
	At      time.Time   `json:"at"`
	ReadyAt time.Time   `json:"ready_at,omitzero"`
	Summary string      `json:"summary,omitempty"`
	Result  string      `json:"result,omitempty"`
	Retried bool        `json:"retried,omitempty"`
}

// PortableQuestion is a question with its answer.
type PortableQuestion struct {
	ID          string       `json:"id"`
	Attempt     int          `json:"attempt"`
	Kind        QuestionKind `json:"kind"`
	Prompt      string       `json:"prompt"`
	Details     string       `json:"details,omitempty"`
	ExactAction string       `json:"exact_action,omitempty"`
	Editable    bool         `json:"editable,omitempty"`
	Permission  bool         `json:"permission,omitempty"`
	Options     []string     `json:"options,omitempty"`
	Fields      []form.Field `json:"fields,omitempty"`
	// Attachments holds the ids of the files that it shows.
	Attachments []string    `json:"attachments,omitempty"`
	AskedBy     PortableWho `json:"asked_by,omitzero"`
	// Owner is who is told if To names nobody.
	Owner     PortableWho   `json:"owner,omitzero"`
	To        []PortableWho `json:"to,omitempty"`
	AskedAt   time.Time     `json:"asked_at"`
	ExpiresAt time.Time     `json:"expires_at,omitzero"`

	State       QuestionState         `json:"state"`
	EndedAt     time.Time             `json:"ended_at,omitzero"`
	AnsweredBy  PortableWho           `json:"answered_by,omitzero"`
	RelayedBy   PortableWho           `json:"relayed_by,omitzero"`
	Note        string                `json:"note,omitempty"`
	Value       string                `json:"value,omitempty"`
	Values      map[string]form.Value `json:"values,omitzero"`
	Edited      *string               `json:"edited_action,omitempty"`
	CollectedAt time.Time             `json:"collected_at,omitzero"`

	// ApprovalsNeeded is set only once it has ended, since until then the project's policy decides.
	ApprovalsNeeded int                `json:"approvals_needed,omitempty"`
	Approvals       []PortableApproval `json:"approvals,omitempty"`
	// Decision is set for an approval or a review that has ended.
	Decision *PortableRecord `json:"decision,omitempty"`
}

// PortableAttachment is a file. One that was removed has no Content.
type PortableAttachment struct {
	ID       string      `json:"id"`
	Name     string      `json:"name"`
	Size     int64       `json:"size"`
	SHA256   string      `json:"sha256"`
	By       PortableWho `json:"by,omitzero"`
	At       time.Time   `json:"at"`
	Removed  bool        `json:"removed,omitempty"`
	Replaced bool        `json:"replaced,omitempty"`
	// Content is "content" in JSON, as base64. It is written and read as a stream.
	Content *io.SectionReader `json:"-"`
}

// PortableEvent is a line of history.
type PortableEvent struct {
	At    time.Time   `json:"at"`
	By    PortableWho `json:"by,omitzero"`
	Kind  EventKind   `json:"kind"`
	Field Property    `json:"field,omitempty"`
	// Subject is the id of the comment, question or other task that it is about.
	Subject string `json:"subject,omitempty"`
	Before  string `json:"before,omitempty"`
	After   string `json:"after,omitempty"`
	Note    string `json:"note,omitempty"`
}
