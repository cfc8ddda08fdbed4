package record

import (
	"slices"
	"time"

	"docket/board"
	"docket/board/form"
)

// Question is a question with its answer, if it has one.
type Question struct {
	ID    string              `json:"id"`
	URL   string              `json:"url"`
	Task  string              `json:"task"`
	Kind  board.QuestionKind  `json:"kind"`
	State board.QuestionState `json:"state"`
	// Approved is set for an approval or a review that has ended.
	Approved    *bool         `json:"approved,omitempty"`
	Answer      *Answer       `json:"answer,omitempty"`
	Reason      string        `json:"reason,omitempty"`
	Prompt      string        `json:"prompt,omitempty"`
	Details     string        `json:"details,omitempty"`
	ExactAction string        `json:"exact_action,omitempty"`
	Editable    bool          `json:"editable,omitempty"`
	Options     []string      `json:"options,omitempty"`
	Fields      []form.Field  `json:"fields,omitempty"`
	Attachments []*Attachment `json:"attachments,omitempty"`
	AskedBy     string        `json:"asked_by"`
	To          []string      `json:"to,omitempty"`
	ExpiresAt   time.Time     `json:"expires_at,omitzero"`
	CollectedAt time.Time     `json:"collected_at,omitzero"`
	// Permission marks a permission prompt, which no policy governs.
	Permission      bool       `json:"permission,omitempty"`
	Approvals       []Approval `json:"approvals,omitempty"`
	ApprovalsNeeded int        `json:"approvals_needed,omitempty"`

	// Blanked says that an admin has erased its text.
	Blanked bool `json:"blanked,omitempty"`
	// Spent says that an approval was for an attempt that failed and was retried.
	Spent bool `json:"spent,omitempty"`

	// These are set only in get_board's list of what waits for the owner.
	TaskTitle string    `json:"task_title,omitempty"`
	AskedAt   time.Time `json:"asked_at,omitzero"`
}

// Answer is what a person said.
type Answer struct {
	By                 string                `json:"by"`
	RelayedBy          string                `json:"relayed_by,omitempty"`
	At                 time.Time             `json:"at"`
	Note               string                `json:"note,omitempty"`
	Value              string                `json:"value,omitempty"`
	Values             map[string]form.Value `json:"values,omitzero"`
	ExactAction        string                `json:"exact_action,omitempty"`
	Edited             bool                  `json:"edited,omitempty"`
	Imported           bool                  `json:"imported,omitempty"`
	Passkey            bool                  `json:"passkey,omitempty"`
	StandingPermission string                `json:"standing_permission,omitempty"`
}

// Approval is one person's agreement under a policy.
type Approval struct {
	By string    `json:"by"`
	At time.Time `json:"at"`
}

// QuestionURL is the address of a question's page.
func QuestionURL(site, id string) string { return site + "/q/" + id }

// Question makes the record of the question that a reply is about.
func (m *Maker) Question(q board.Question) *Question { return m.question(q, m.keepMain) }

func (m *Maker) listedQuestion(q board.Question) *Question { return m.question(q, false) }

func (m *Maker) waitingQuestion(q board.Question) *Question {
	r := m.listedQuestion(q)
	r.AskedAt = toSecond(q.AskedAt)
	if !q.QuestionOnly {
		r.TaskTitle = m.text(q.TaskTitle, otherTasks)
	}
	return r
}

func (m *Maker) question(q board.Question, keepMain bool) *Question {
	whole := func(field string) Cut { return textRef{kind: ofQuestion, id: q.ID, field: field}.cut(q.Task) }
	// Half a list of options or of values would pass for the whole, so these too are given whole or not at all.
	fits := func(field string, keep bool) bool {
		text, _ := questionText(q, field)
		return m.wholeOrNothing(text, keep, whole(field)) != ""
	}
	r := &Question{
		ID: q.ID, URL: QuestionURL(m.site, q.ID), Task: q.Task, Kind: q.Kind, State: q.State, Editable: q.Editable,
		Prompt: m.text(q.Prompt, whole("prompt")), Details: m.text(q.Details, whole("details")), Reason: m.text(q.Reason, whole("reason")),
		ExactAction: m.wholeOrNothing(q.ExactAction, keepMain && (q.Answer == nil || q.Answer.ExactAction == ""), whole("exact_action")),
		AskedBy:     Author(q.AskedBy), ExpiresAt: stamp(q.ExpiresAt), CollectedAt: stamp(q.CollectedAt),
		Permission: q.Permission, ApprovalsNeeded: q.ApprovalsNeeded,
	}
	for _, a := range q.Approvals {
		r.Approvals = append(r.Approvals, Approval{By: a.By.Name, At: stamp(a.At)})
	}
	if len(q.To) > 0 && fits("to", false) {
		r.To = Names(q.To)
	}
	if len(q.Options) > 0 && fits("options", false) {
		r.Options = q.Options
	}
	if len(q.Fields) > 0 && fits("fields", false) {
		r.Fields = q.Fields
	}
	// A review shows all of its task's files, which the task's record lists.
	if q.Kind != board.Review && len(q.Attachments) > 0 {
		kept := slices.DeleteFunc(slices.Clone(q.Attachments), func(f board.Attachment) bool { return f.Removed })
		r.Attachments = Each(m.latestFiles(kept, Cut{What: "more attachments", Task: q.Task, Part: partAttachments}), m.relativesFile)
	}
	if q.Kind.IsDecision() && q.State != board.Unanswered {
		// An imported approval does not count, since anybody can write one in a file.
		// Neither does an imported review that a policy governs.
		r.Approved = new(q.State == board.Accepted && (!q.Answer.Imported || q.Kind == board.Review && q.ApprovalsNeeded == 0))
		if q.Blanked {
			// Nobody can tell any more what an approval was for, or whether it was edited. A review has had its effect.
			r.Blanked, r.Approved = true, new(*r.Approved && q.Kind == board.Review)
		}
		if q.Spent {
			r.Spent, r.Approved = true, new(false)
		}
	}
	if a := q.Answer; a != nil {
		r.Answer = &Answer{
			By: a.By.Name, RelayedBy: name(a.RelayedBy), At: stamp(a.At), Edited: a.Edited, Imported: a.Imported,
			Passkey: a.Passkey, StandingPermission: a.StandingPermission,
			Note: m.text(a.Note, whole("answer.note")), Value: m.text(a.Value, whole("answer.value")),
			ExactAction: m.wholeOrNothing(a.ExactAction, keepMain, whole("answer.exact_action")),
		}
		if a.Values != nil && fits("answer.values", keepMain) {
			r.Answer.Values = a.Values
		}
	}
	return r
}

// Names lists people by name.
func Names(people []board.Who) []string {
	return Each(people, func(w board.Who) string { return w.Name })
}
