package record

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"docket/board"
	"docket/board/tasklink"
)

// Task is a task with its brief, or one part of it.
type Task struct {
	ID                string                `json:"id,omitempty"`
	Key               string                `json:"key"`
	URL               string                `json:"url,omitempty"`
	Project           string                `json:"project,omitempty"`
	Title             string                `json:"title,omitempty"`
	Status            board.Status          `json:"status,omitempty"`
	StatusMessage     string                `json:"status_message,omitempty"`
	Column            string                `json:"column,omitempty"`
	Priority          board.Priority        `json:"priority,omitempty"`
	Labels            []string              `json:"labels,omitempty"`
	Assignee          string                `json:"assignee,omitempty"`
	Due               string                `json:"due,omitempty"`
	Progress          *int                  `json:"progress,omitempty"`
	NeedsReview       bool                  `json:"needs_review,omitempty"`
	EndsWithSubtasks  bool                  `json:"ends_with_subtasks,omitempty"`
	Retries           int                   `json:"retries,omitempty"`
	ResultSchema      string                `json:"result_schema,omitempty"`
	Blocked           bool                  `json:"blocked,omitempty"`
	ClaimedBy         string                `json:"claimed_by,omitempty"`
	ClaimID           string                `json:"claim_id,omitempty"`
	Instance          string                `json:"instance,omitempty"`
	ClaimExpiresAt    time.Time             `json:"claim_expires_at,omitzero"`
	CancelRequested   bool                  `json:"cancel_requested,omitempty"`
	CancelReason      string                `json:"cancel_reason,omitempty"`
	Description       string                `json:"description,omitempty"`
	Checklist         []board.ChecklistItem `json:"checklist,omitempty"`
	SourceFields      []board.SourceField   `json:"source_fields,omitempty"`
	Links             []tasklink.Link       `json:"links,omitempty"`
	Parent            string                `json:"parent,omitempty"`
	SentTo            string                `json:"sent_to,omitempty"`
	SentFrom          string                `json:"sent_from,omitempty"`
	ParentTitle       string                `json:"parent_title,omitempty"`
	ParentDescription string                `json:"parent_description,omitempty"`
	Subtasks          []Relative            `json:"subtasks,omitempty"`
	SubtaskCounts     board.Counts          `json:"subtask_counts,omitempty"`
	BlockedBy         []Relative            `json:"blocked_by,omitempty"`
	Questions         []*Question           `json:"questions,omitempty"`
	Comments          []*Comment            `json:"comments,omitempty"`
	Attachments       []*Attachment         `json:"attachments,omitempty"`
	History           []Event               `json:"history,omitempty"`
	Summary           string                `json:"summary,omitempty"`
	Result            string                `json:"result,omitempty"`
	Usage             Usage                 `json:"usage,omitzero"`
	Attempt           int                   `json:"attempt,omitempty"`
	EarlierAttempts   []Attempt             `json:"earlier_attempts,omitempty"`
	Version           int                   `json:"version,omitempty"`
	CreatedBy         string                `json:"created_by,omitempty"`
	CreatedAt         time.Time             `json:"created_at,omitzero"`
	UpdatedAt         time.Time             `json:"updated_at,omitzero"`
	PollIntervalMS    int64                 `json:"poll_interval_ms,omitempty"`
}

// Relative is a subtask or a blocker.
type Relative struct {
	Key     string       `json:"key"`
	Ref     string       `json:"ref,omitempty"`
	Title   string       `json:"title,omitempty"`
	Status  board.Status `json:"status"`
	Blocked bool         `json:"blocked,omitempty"` // set only for a subtask
	Summary string       `json:"summary,omitempty"`
	Result  string       `json:"result,omitempty"`

	Attachments []*Attachment `json:"attachments,omitempty"`
}

// Attempt is how an earlier attempt ended.
type Attempt struct {
	Attempt int          `json:"attempt"`
	Status  board.Status `json:"status"`
	Summary string       `json:"summary,omitempty"`
	Result  string       `json:"result,omitempty"`
	Retried bool         `json:"retried,omitempty"`
}

// NextForFinish says that a task will be tried again, if that is what came of f. Otherwise it returns "".
func NextForFinish(f board.Finish, t board.Task) string {
	if f.Status != board.Failed || t.Status.Ended() || t.RetriesUsed() == 0 {
		return ""
	}
	return fmt.Sprintf("The failure is recorded, and %s will be tried again: retry %d of %d. It needs a new claim.", t.Key, t.RetriesUsed(), t.Retries)
}

func taskURL(site, key string) string { return site + "/t/" + key }

// Task makes a task's record.
func (m *Maker) Task(t board.Task) *Task {
	own := func(field string) string {
		text, _ := taskText(t, field, "")
		return m.text(text, textRef{kind: ofTask, field: field}.cut(t.Key))
	}
	rest := func(part Part) Cut { return Cut{What: "more " + string(part), Task: t.Key, Part: part} }
	r := &Task{
		ID: t.ID, Key: t.Key, URL: taskURL(m.site, t.Key), Project: t.Project, Title: own("title"),
		Status: t.Status, StatusMessage: own("status_message"), Column: t.Column, Priority: t.Priority,
		Labels:   first(m, t.Labels, len(t.Labels), textRef{kind: ofTask, field: "labels"}.cut(t.Key)),
		Assignee: name(t.Assignee), Due: t.Due, Progress: t.Progress,
		NeedsReview: t.NeedsReview, EndsWithSubtasks: t.Group, Blocked: t.Blocked, Retries: t.Retries,
		ResultSchema:    m.wholeOrNothing(t.ResultSchema, false, textRef{kind: ofTask, field: "result_schema"}.cut(t.Key)),
		CancelRequested: t.CancelRequested, CancelReason: own("cancel_reason"),
		Description: own("description"), Summary: own("summary"), Result: own("result"),
		SentTo: t.SentTo, SentFrom: t.SentFrom,
		Parent: t.Parent, ParentTitle: own("parent_title"), ParentDescription: own("parent_description"),
		SubtaskCounts: t.SubtaskCounts, Usage: UsageOf(t.Usage),
		Attempt: t.Attempt, Version: t.Version, CreatedBy: name(t.CreatedBy),
		CreatedAt: stamp(t.CreatedAt), UpdatedAt: stamp(t.UpdatedAt), PollIntervalMS: t.PollInterval.Milliseconds(),
	}
	if c := t.Claim; c != nil {
		r.ClaimedBy, r.ClaimID, r.Instance, r.ClaimExpiresAt = c.Holder.Name, c.ID, c.Instance, stamp(c.ExpiresAt)
	}
	r.Checklist = Each(first(m, t.Checklist, len(t.Checklist), rest(partChecklist)), func(c board.ChecklistItem) board.ChecklistItem {
		return board.ChecklistItem{Text: m.text(c.Text, rest(partChecklist)), Done: c.Done}
	})
	fields := textRef{kind: ofTask, field: "source_fields"}.cut(t.Key)
	r.SourceFields = Each(first(m, t.SourceFields, len(t.SourceFields), fields), func(f board.SourceField) board.SourceField {
		return board.SourceField{Name: m.text(f.Name, fields), Value: m.text(f.Value, fields)}
	})
	r.Links = m.links(t)
	r.Subtasks = Each(first(m, t.Subtasks, t.SubtaskCounts.Total(), rest(partSubtasks)), m.subtask)
	r.BlockedBy = m.blockers(t.Key, first(m, t.BlockedBy, len(t.BlockedBy), rest(partBlockers)))
	r.Questions = Each(last(m, t.Questions, t.QuestionCount, rest(Questions)), m.listedQuestion)
	r.Comments = Each(last(m, t.Comments, t.CommentCount, rest(partComments)), m.Comment)
	r.Attachments = Each(m.latestFiles(t.Attachments, rest(partAttachments)), m.ownFile)
	r.EarlierAttempts = Each(last(m, t.Earlier, len(t.Earlier), rest(partHistory)), func(o board.Outcome) Attempt {
		whole := textRef{kind: ofTask, id: strconv.Itoa(o.Attempt), field: "attempt_result"}.cut(t.Key)
		return Attempt{o.Attempt, o.Status, m.text(o.Summary, rest(partHistory)), m.text(o.Result, whole), o.Retried}
	})
	return r
}

// links leaves out an address that is too long, since half of one would lead elsewhere.
func (m *Maker) links(t board.Task) (links []tasklink.Link) {
	whole := textRef{kind: ofTask, field: "links"}.cut(t.Key)
	for _, l := range first(m, t.Links, len(t.Links), whole) {
		if l.URL = m.wholeOrNothing(l.URL, false, whole); l.URL != "" {
			l.Title = m.text(l.Title, whole)
			links = append(links, l)
		}
	}
	return links
}

// otherTasks is the one [Cut] for all texts that are shortened in a list of tasks, since an entry for each would be too many.
var otherTasks = Cut{What: "texts of listed tasks; get_task with a task's key has them"}

var otherFiles = Cut{What: "more attachments of subtasks; get_task with a subtask's key has them"}

func (m *Maker) subtask(s board.Subtask) Relative {
	return Relative{
		s.Key, s.Ref, m.text(s.Title, otherTasks), s.Status, s.Blocked && !s.Status.Ended(),
		m.text(s.Summary, otherTasks), m.excerpt(s.Key, s.Result, otherTasks),
		Each(m.latestFiles(s.Attachments, otherFiles), m.relativesFile),
	}
}

// blockers makes the records of a task's blockers. Their cuts name the blocked task,
// since a token that is scoped to it cannot open its blockers.
func (m *Maker) blockers(key string, blockers []board.Blocker) []Relative {
	lines := Cut{What: "more blockers", Task: key, Part: partBlockers}
	files := Cut{What: "more attachments", Task: key, Part: partAttachments}
	return Each(blockers, func(b board.Blocker) Relative {
		return Relative{
			Key: b.Key, Title: m.text(b.Title, lines), Status: b.Status, Summary: m.text(b.Summary, lines),
			Result:      m.excerpt(b.Key, b.Result, textRef{kind: ofTask, id: b.Key, field: "blocker_result"}.cut(key)),
			Attachments: Each(m.latestFiles(b.Attachments, files), m.relativesFile),
		}
	})
}

// Row is a task in a list.
type Row struct {
	Key             string         `json:"key"`
	Title           string         `json:"title,omitempty"`
	Status          board.Status   `json:"status"`
	Column          string         `json:"column,omitempty"`
	Priority        board.Priority `json:"priority,omitempty"`
	Assignee        string         `json:"assignee,omitempty"`
	Labels          []string       `json:"labels,omitempty"`
	ClaimedBy       string         `json:"claimed_by,omitempty"`
	Blocked         bool           `json:"blocked,omitempty"`
	CancelRequested bool           `json:"cancel_requested,omitempty"`
	// Question is the prompt of the oldest open question.
	Question string `json:"question,omitempty"`
	Summary  string `json:"summary,omitempty"`
	Result   string `json:"result,omitempty"`
	// SubtaskCounts is set for a group.
	SubtaskCounts board.Counts `json:"subtask_counts,omitempty"`

	// Only [Maker.ListedRow] sets these.
	Parent    string    `json:"parent,omitempty"`
	Due       string    `json:"due,omitempty"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`
}

// ListedRow makes a row of a list of tasks, with the fields by which that can be filtered and sorted.
func (m *Maker) ListedRow(c board.Card) Row {
	r := m.Row(c)
	r.Parent, r.Due, r.UpdatedAt = c.Parent, c.Due, stamp(c.UpdatedAt)
	return r
}

// Row makes a short row. It has a result if the card does.
func (m *Maker) Row(c board.Card) Row {
	outcome := cmp.Or(c.Outcome, &board.Outcome{})
	r := Row{
		Key: c.Key, Title: m.text(c.Title, otherTasks), Status: c.Status, Column: m.text(c.Column, otherTasks),
		Assignee: m.text(name(c.Assignee), otherTasks), Labels: first(m, c.Labels, len(c.Labels), otherTasks),
		Blocked: c.Blocked, CancelRequested: c.CancelRequested,
		Summary: m.text(outcome.Summary, otherTasks), Result: m.excerpt(c.Key, outcome.Result, otherTasks),
	}
	if c.Priority != board.Normal {
		r.Priority = c.Priority
	}
	if c.Claim != nil {
		r.ClaimedBy = m.text(c.Claim.Holder.Name, otherTasks)
	}
	if c.Group {
		r.SubtaskCounts = c.SubtaskCounts
	}
	if c.Asking != nil {
		r.Question = m.text(c.Asking.Prompt, otherTasks)
	}
	return r
}
