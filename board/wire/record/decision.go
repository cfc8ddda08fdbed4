package record

import (
	"time"

	"docket/board"
	"docket/board/decision"
)

// ChangedQuestion is a question in the list of all questions.
type ChangedQuestion struct {
	*Question
	Project string `json:"project"`
	// AskerOwner is whose assistant asked, if one did.
	AskerOwner string    `json:"asker_owner,omitempty"`
	EndedAt    time.Time `json:"ended_at,omitzero"`
	ChangedAt  time.Time `json:"changed_at"`
	Decision   *Decision `json:"decision,omitempty"`
}

// Decision is what the audit record adds to an approval or a review that has ended.
type Decision struct {
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
	// Note is as it was recorded and hashed. An answer's note has its approvers' present names.
	Note        string             `json:"note,omitempty"`
	Files       []decision.File    `json:"files,omitempty"`
	Approvals   []DecisionApproval `json:"approvals,omitempty"`
	Imported    bool               `json:"imported,omitempty"`
	TaskDeleted bool               `json:"task_deleted,omitempty"`
	BlankedBy   string             `json:"blanked_by,omitempty"`
	BlankedAt   time.Time          `json:"blanked_at,omitzero"`
}

// DecisionApproval is one person's approval, with or without a policy.
type DecisionApproval struct {
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Passkey bool      `json:"passkey,omitempty"`
}

// ChangedQuestion makes an item of the list of all questions. It is for a [Whole] maker, since it cuts nothing.
func (m *Maker) ChangedQuestion(q board.ChangedQuestion) ChangedQuestion {
	r := ChangedQuestion{Question: m.Question(q.Question), Project: q.Project, EndedAt: stamp(q.EndedAt), ChangedAt: stamp(q.ChangedAt)}
	r.TaskTitle, r.AskedAt = q.TaskTitle, stamp(q.AskedAt)
	if q.AskedBy != nil {
		r.AskerOwner = q.AskedBy.Owner
	}
	d := q.Decision
	if d == nil {
		return r
	}
	r.Decision = &Decision{
		URL: m.site + "/decisions/" + d.ID, SHA256: d.SHA256, Note: d.Note, Files: d.Files, Imported: d.Imported, TaskDeleted: d.TaskDeleted(),
		BlankedBy: name(d.BlankedBy), BlankedAt: stamp(d.BlankedAt),
	}
	for _, a := range d.AllApprovals() {
		r.Decision.Approvals = append(r.Decision.Approvals, DecisionApproval{a.By.Name, stamp(a.At), a.Passkey})
	}
	return r
}
