package record

import (
	"cmp"
	"time"

	"docket/board"
	"docket/board/approval"
)

// Overview is get_board's reply.
type Overview struct {
	You            You         `json:"you"`
	Projects       []Project   `json:"projects"`
	People         []Person    `json:"people"`
	Claims         []Claim     `json:"claims,omitempty"`
	Questions      []*Question `json:"questions,omitempty"`
	WaitingOnOwner []*Question `json:"waiting_on_owner,omitempty"`
	// The counts include what is not listed.
	WaitingOnOwnerCount int                        `json:"waiting_on_owner_count,omitempty"`
	WaitingOnOwnerKinds map[board.QuestionKind]int `json:"waiting_on_owner_kinds,omitempty"`
	Stuck               []Stuck                    `json:"stuck,omitempty"`
	StuckCounts         map[board.StuckReason]int  `json:"stuck_counts,omitempty"`
	Changes             *Changes                   `json:"changes,omitempty"`
}

// You describes the caller.
type You struct {
	Name  string `json:"name"`
	Owner string `json:"owner"`
	// Scope is "workspace", or the key of a project or a task.
	Scope      string `json:"scope"`
	ReadOnly   bool   `json:"read_only,omitempty"`
	SubmitOnly bool   `json:"submit_only,omitempty"`
	MayAnswer  bool   `json:"may_answer,omitempty"`
}

// Project is a board's shape.
type Project struct {
	Key          string   `json:"key"`
	Name         string   `json:"name"`
	Archived     bool     `json:"archived,omitempty"`
	Instructions string   `json:"instructions,omitempty"`
	NeedsReview  bool     `json:"needs_review,omitempty"`
	Policy       *Policy  `json:"policy,omitempty"`
	LeaseSeconds int      `json:"lease_seconds"`
	TimeZone     string   `json:"time_zone"`
	Budget       *Budget  `json:"budget,omitempty"`
	Columns      []Column `json:"columns"`
	// Templates are listed only in an [Overview].
	Templates []TemplateName `json:"templates,omitempty"`
}

// Policy says who decides a project's approvals and reviews.
type Policy struct {
	ApprovalsNeeded int `json:"approvals_needed"`
	// Approvers is empty if any member may approve.
	Approvers []string `json:"approvers,omitempty"`
	NotOwn    bool     `json:"not_own,omitempty"`
	Passkey   bool     `json:"passkey,omitempty"`
}

// Column is a column with its count.
type Column struct {
	Name   string       `json:"name"`
	Status board.Status `json:"status"`
	Stage  board.Stage  `json:"stage,omitempty"`
	Limit  int          `json:"limit,omitempty"`
	Count  int          `json:"count"`
}

// Person is somebody who can be given work: a person, or an assistant with its owner.
type Person struct {
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
	Owner string `json:"owner,omitempty"`
}

// Claim is a task that the caller holds.
type Claim struct {
	Row
	ClaimID        string    `json:"claim_id"`
	Instance       string    `json:"instance,omitempty"`
	ClaimExpiresAt time.Time `json:"claim_expires_at,omitzero"`
	LatestQuestion *Question `json:"latest_question,omitempty"`
	AwaitsSubtasks bool      `json:"awaits_subtasks,omitempty"`
}

// Overview makes get_board's reply, without the news that [Maker.Board] adds.
func (m *Maker) Overview(o board.Overview) *Overview {
	narrower := func(what string) Cut { return Cut{What: "more " + what + "; get_board with a project gives fewer"} }
	listed := func(what, filter string) Cut { return Cut{What: "more " + what + "; use list_tasks with " + filter} }
	room := maxTemplateBytes
	return &Overview{
		You: You{o.Me.Name, o.Me.Owner, cmp.Or(o.Scope.Task, o.Scope.Project, "workspace"), o.ReadOnly, o.SubmitOnly, o.MayAnswer},
		Projects: Each(m.listedProjects(o), func(p board.Project) Project {
			shown := m.project(p, m.keepMain && len(o.Projects) == 1)
			shown.Templates = m.templateNames(o.Templates[p.Key], &room)
			return shown
		}),
		People: Each(first(m, o.People, len(o.People), narrower("people")), func(w board.Who) Person {
			return Person{w.Name, w.Email, w.Owner}
		}),
		Claims:    Each(first(m, o.Claims, o.ClaimCount, listed("claims", "an active column")), m.claim),
		Questions: Each(first(m, o.Questions, o.QuestionCount, Cut{What: "more of your questions; collect these with wait"}), m.listedQuestion),
		WaitingOnOwner: Each(first(m, o.WaitingOnOwner, o.WaitingOnOwnerCount, listed("questions for your owner", "status input_required")),
			m.waitingQuestion),
		WaitingOnOwnerCount: o.WaitingOnOwnerCount, WaitingOnOwnerKinds: o.WaitingOnOwnerKinds,
	}
}

// listedProjects keeps the projects that fit. If there are more, it notes the cursor, which is the key of the last one kept.
func (m *Maker) listedProjects(o board.Overview) []board.Project {
	kept, cursor := o.Projects[:min(len(o.Projects), m.limits.list)], o.ProjectsAfter
	if len(kept) > 0 {
		cursor = kept[len(kept)-1].Key
	}
	if o.MoreProjects || len(kept) < len(o.Projects) {
		m.leaveOut(Cut{What: "more projects; get_board with this cursor gives the next", Cursor: cursor})
	}
	return kept
}

// Project makes a project's record.
func (m *Maker) Project(p board.Project) Project { return m.project(p, m.keepMain) }

func (m *Maker) project(p board.Project, keepInstructions bool) Project {
	whole := Cut{What: "the team's instructions; get_board with the project has them"}
	return Project{
		Key: p.Key, Name: p.Name, Archived: p.IsArchived(), Instructions: m.wholeOrNothing(p.Instructions, keepInstructions, whole),
		NeedsReview: p.NeedsReview, LeaseSeconds: int(p.Lease.Seconds()), TimeZone: string(p.TimeZone), Budget: budgetOf(p.Budget),
		Policy:  m.policy(p.Policy),
		Columns: Each(p.Columns, func(c board.Column) Column { return Column{c.Name, c.Status, c.Stage, c.Limit, c.Count} }),
	}
}

func (m *Maker) policy(p approval.Policy) *Policy {
	if !p.IsSet() {
		return nil
	}
	named := first(m, p.Approvers, len(p.Approvers), Cut{What: "more approvers; get_board with the project has them"})
	return &Policy{p.Needed, Names(named), p.NotOwn, p.Passkey}
}

func (m *Maker) claim(h board.HeldTask) Claim {
	c := Claim{Row: m.Row(h.Card), ClaimID: h.Claim.ID, Instance: h.Claim.Instance, ClaimExpiresAt: stamp(h.Claim.ExpiresAt), AwaitsSubtasks: h.AwaitsSubtasks}
	if h.LatestQuestion != nil {
		c.LatestQuestion = m.listedQuestion(*h.LatestQuestion)
	}
	return c
}
