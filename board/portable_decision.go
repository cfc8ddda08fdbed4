package board

import (
	"cmp"
	"slices"
	"time"

	"docket/board/approval"
	"docket/board/decision"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// PortableRecord is what a decision adds to its question.
type PortableRecord struct {
	// Origin is the id that the question had where it was decided, if that was another.
	Origin    string `json:"origin,omitempty"`
	TaskTitle string `json:"task_title,omitempty"`
	// Notes is the note of a decision whose question lacks some of it, such as what its other approvers wrote.
	Notes           string             `json:"notes,omitempty"`
	SHA256          string             `json:"sha256"`
	ApprovalsNeeded int                `json:"approvals_needed,omitempty"`
	Approvals       []PortableApproval `json:"approvals,omitempty"`
	BlankedAt       time.Time          `json:"blanked_at,omitzero"`
	BlankedBy       PortableWho        `json:"blanked_by,omitzero"`
}

// PortableDecision is the decision of a deleted task. Its fields are named as a question's are.
type PortableDecision struct {
	ID string `json:"id"`
	// Task is the key that the task had.
	Task       string         `json:"task"`
	Kind       decision.Kind  `json:"kind"`
	State      decision.State `json:"state"`
	Permission bool           `json:"permission,omitempty"`
	AskedBy    PortableWho    `json:"asked_by,omitzero"`
	AskedAt    time.Time      `json:"asked_at"`
	AnsweredBy PortableWho    `json:"answered_by,omitzero"`
	EndedAt    time.Time      `json:"ended_at"`
	decision.Text
	PortableRecord
}

func (ex *exporter) nameOf(w *Who) PortableWho { return ex.names[cmp.Or(w, new(Who)).ID] }

func (ex *exporter) recordOf(d decision.Decision) PortableRecord {
	r := PortableRecord{
		TaskTitle: d.TaskTitle, SHA256: d.SHA256, ApprovalsNeeded: d.ApprovalsNeeded, BlankedAt: d.BlankedAt, BlankedBy: ex.nameOf(d.BlankedBy),
	}
	if d.Origin != d.ID {
		r.Origin = d.Origin
	}
	for _, a := range d.Approvals {
		r.Approvals = append(r.Approvals, PortableApproval{By: ex.names[a.By.ID], At: a.At, Passkey: a.Passkey})
	}
	return r
}

// decisionOf returns nil for a question that is no decision.
func (ex *exporter) decisionOf(q *question) (*PortableRecord, error) {
	d, err := decision.OfQuestion(ex.Tx, q.id)
	if err != nil || d == nil {
		return nil, err
	}
	r := ex.recordOf(*d)
	if d.Note != q.note {
		r.Notes = d.Note
	}
	return &r, nil
}

func (ex *exporter) keptDecisions(p *project) ([]PortableDecision, error) {
	kept, err := decision.OfDeletedTasks(ex.Tx, p.ID)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(kept, func(d decision.Decision) (PortableDecision, error) {
		return PortableDecision{
			ID: d.ID, Task: d.Task, Kind: d.Kind, State: d.State, Permission: d.Permission, Text: d.Text, PortableRecord: ex.recordOf(d),
			AskedBy: ex.nameOf(d.AskedBy), AskedAt: d.AskedAt, AnsweredBy: ex.nameOf(d.DecidedBy), EndedAt: d.EndedAt,
		}, nil
	})
}

// asDecision returns the decision that a question of the file is, or nil. A file from before decisions were kept has only the
// question.
func (n *importedTask) asDecision(q PortableQuestion) *PortableDecision {
	if !q.Kind.IsDecision() || q.State == Unanswered {
		return nil
	}
	d := &PortableDecision{
		ID: q.ID, Kind: decision.Kind(q.Kind), State: decision.State(q.State), Permission: q.Permission,
		AskedBy: q.AskedBy, AskedAt: q.AskedAt, AnsweredBy: q.AnsweredBy, EndedAt: q.EndedAt,
		Text:           decision.Text{Prompt: q.Prompt, Details: q.Details, Proposed: q.ExactAction, Edited: q.Edited, Note: q.Note},
		PortableRecord: *cmp.Or(q.Decision, &PortableRecord{TaskTitle: n.Title}),
	}
	d.Note = cmp.Or(d.Notes, d.Note)
	if q.State != Accepted {
		d.Edited = nil
	}
	for _, f := range n.Attachments {
		if slices.Contains(q.Attachments, f.ID) {
			d.Files = append(d.Files, decision.File{SHA256: f.SHA256})
		}
	}
	if !d.BlankedAt.IsZero() && d.Prompt == blankedPrompt {
		d.Prompt = ""
	}
	return d
}

// named lists the people whom it names.
func (d *PortableDecision) named() []PortableWho {
	if d == nil {
		return nil
	}
	all := []PortableWho{d.AskedBy, d.AnsweredBy, d.BlankedBy}
	for _, a := range d.Approvals {
		all = append(all, a.By)
	}
	return all
}

// withoutPeople converts a decision of the file. otherwise stands in for a time that is missing.
func (d PortableDecision) withoutPeople(otherwise store.Instant) decision.Decision {
	s := decision.Decision{
		Origin: cmp.Or(d.Origin, d.ID), Task: d.Task, TaskTitle: d.TaskTitle, Kind: d.Kind, State: d.State, Permission: d.Permission,
		AskedAt: instantOr(d.AskedAt, otherwise).Time(), EndedAt: instantOr(d.EndedAt, otherwise).Time(),
		Text: d.Text, SHA256: d.SHA256, Agreement: decision.Agreement{ApprovalsNeeded: d.ApprovalsNeeded},
	}
	if !d.BlankedAt.IsZero() {
		s.BlankedAt = instantOr(d.BlankedAt, otherwise).Time()
	}
	for _, a := range d.Approvals {
		s.Approvals = append(s.Approvals, approval.Approval{At: instantOr(a.At, otherwise).Time(), Passkey: a.Passkey})
	}
	return s
}

// checkDecision checks a decision of the file. n is its task, or nil if that was deleted.
func (im *importer) checkDecision(n *importedTask, d PortableDecision) error {
	isPerson := func(w PortableWho) bool { return w.cleaned().Name != "" && w.cleaned().Assistant == "" }
	answered := d.State == decision.Accepted || d.State == decision.Declined
	if answered != isPerson(d.AnsweredBy) || !answered && d.AnsweredBy != (PortableWho{}) ||
		slices.ContainsFunc(d.Approvals, func(a PortableApproval) bool { return !isPerson(a.By) }) {
		return Invalid.Errorf("An answer has no person behind it, or a question that has none names one.")
	}
	if err := d.withoutPeople(im.Now).CheckImported(); err != nil {
		return err
	}
	if d.SHA256 != "" && d.BlankedAt.IsZero() && d.SHA256 != d.Hash(d.State) {
		im.warn(n, "The text of the decision %s does not match its hash, so it was edited in the file. It gets a new hash.", textutil.Quote(d.ID))
	}
	return nil
}

// checkDecisions checks the decisions of a new task.
func (im *importer) checkDecisions(n *importedTask) error {
	for _, q := range n.Questions {
		if d := n.asDecision(q); d != nil {
			if err := im.checkDecision(n, *d); err != nil {
				return damaged(im.where(n), err)
			}
		}
	}
	return nil
}

// planDecisions checks the decisions of deleted tasks, and picks those that the project lacks.
func (im *importer) planDecisions() error {
	seen := map[string]bool{}
	for _, d := range im.from.Decisions {
		err := cmp.Or(refusal.CheckPresent("id", d.ID), refusal.CheckPresent("task's key", d.Task), im.checkDecision(nil, d))
		if err != nil {
			return damaged("the decision "+textutil.Quote(d.ID), err)
		}
		origin := cmp.Or(d.Origin, d.ID)
		known, err := decision.WithOrigin(im.Tx, im.into.ID, origin)
		if err != nil {
			return err
		}
		if known == nil && !seen[origin] {
			im.newDecisions, seen[origin] = append(im.newDecisions, d), true
		}
	}
	im.report.Decisions = len(im.newDecisions)
	return nil
}

// questionID is [importer.publicID] for a question, whose id must not be that of a deleted task's decision either.
func (im *importer) questionID(fileID string) (string, error) {
	if taken, err := decision.HasID(im.Tx, fileID); taken || err != nil {
		return textutil.NewID(), err
	}
	return im.publicID("questions", fileID)
}

// keptAs returns the decision that the project kept when it deleted the task that is now being restored, if the file agrees
// with it. A file's word alone blanks nothing.
func (im *importer) keptAs(d *PortableDecision) (*decision.Decision, error) {
	if d == nil || !im.how.RestoreDeleted {
		return nil, nil
	}
	kept, err := decision.WithOrigin(im.Tx, im.into.ID, cmp.Or(d.Origin, d.ID))
	if err != nil || kept == nil || !kept.TaskDeleted() || kept.Kind != d.Kind || kept.State != d.State {
		return nil, err
	}
	if d.Hash(d.State) == kept.SHA256 || kept.IsBlanked() && d.SHA256 == kept.SHA256 {
		return kept, nil
	}
	return nil, nil
}

// writeQuestionAndDecision stores a question of the file, and its decision if it is one.
func (im *importer) writeQuestionAndDecision(n *importedTask, q PortableQuestion, files map[string]store.RowID) (store.RowID, error) {
	d := n.asDecision(q)
	kept, err := im.keptAs(d)
	if err != nil {
		return 0, err
	}
	if kept != nil {
		q.ID = kept.ID
	} else if q.ID, err = im.questionID(q.ID); err != nil {
		return 0, err
	}
	id, err := im.writeQuestion(n.row, q, files)
	if err != nil {
		return 0, err
	}
	switch {
	case kept != nil:
		if kept.IsBlanked() {
			im.blankAgain, im.erased.content = append(im.blankAgain, id), true
		}
		err = decision.Rejoin(im.Tx, *kept, id, n.row.key())
	case d != nil:
		d.Task = n.row.key()
		err = im.writeDecision(*d, q.ID, id)
	}
	if err != nil {
		return 0, err
	}
	return id, im.noteQuestion(id, EventAsked)
}

// writeDecision stores a decision under a new public id. questionID is zero if its task was deleted.
func (im *importer) writeDecision(from PortableDecision, publicID string, questionID store.RowID) error {
	people, err := sliceutil.Map(from.named(), im.people.id)
	if err != nil {
		return err
	}
	d := from.withoutPeople(im.Now)
	d.ID, d.Origin, d.QuestionID = publicID, cmp.Or(d.Origin, publicID), questionID
	d.AskedBy, d.DecidedBy, d.BlankedBy = &Who{ID: people[0]}, &Who{ID: people[1]}, &Who{ID: people[2]}
	for i, id := range people[3:] {
		d.Approvals[i].By.ID = id
	}
	im.questionsChanged = true
	return decision.Import(im.Tx, im.into.ID, d)
}

// writeKeptDecisions stores the decisions of the file's deleted tasks.
func (im *importer) writeKeptDecisions() error {
	return sliceutil.ForEach(im.newDecisions, func(d PortableDecision) error {
		id, err := im.questionID(d.ID)
		if err != nil {
			return err
		}
		return im.writeDecision(d, id, 0)
	})
}
