package board

import (
	"cmp"
	"io"
	"math"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/tasklink"
)

// PortableTask is a task with all that belongs to it. Only Title and Column are required. Texts may be of any length, since
// the importer applies the limits.
type PortableTask struct {
	// Where is its place in the file, for warnings: "row 12".
	Where string `json:"-"`
	// ID is what Parent and BlockedBy name it by. They may also name what the file lacks.
	ID     string `json:"id"`
	Number int64  `json:"number"`
	// Origins identify it across imports. A task is not added again if the project has one with any of the same origins.
	Origins []string `json:"origins,omitempty"`
	// FormerOrigin is what an import that read less of the file would have stored. It is looked for, and never stored.
	FormerOrigin string `json:"-"`
	Title        string `json:"title"`
	Description  string `json:"description,omitempty"`
	// Column is the name of one of the project's Columns. In Docket's own export it is where the task shows while it is working.
	Column string `json:"column"`
	// Place orders the cards. Those with the same keep the file's order.
	Place    int         `json:"place"`
	Priority Priority    `json:"priority"`
	Assignee PortableWho `json:"assignee,omitzero"`
	// Due is a day, as 2026-12-31.
	Due          string            `json:"due,omitempty"`
	Labels       []string          `json:"labels,omitempty"`
	Parent       string            `json:"parent,omitempty"`
	BlockedBy    []PortableBlocker `json:"blocked_by,omitempty"`
	Checklist    []ChecklistItem   `json:"checklist,omitempty"`
	SourceFields []SourceField     `json:"source_fields,omitempty"`
	// Archived also cancels another program's task, unless its Column ends it.
	Archived  bool        `json:"archived,omitempty"`
	CreatedBy PortableWho `json:"created_by,omitzero"`
	CreatedAt time.Time   `json:"created_at"`
	UpdatedAt time.Time   `json:"updated_at"`
	// Comments are oldest first, as are the other lists.
	Comments []PortableComment `json:"comments,omitempty"`
	// Ending is what another program says of how the task ended. Its Column gives the status.
	Ending PortableOutcome `json:"-"`
	// Texts, if set, is a JSON object with the fields that [IsAmongTexts] names. Those are empty until [PortableTask.LoadTexts].
	Texts *io.SectionReader `json:"-"`

	PortableWork
}

// PortableWork is the part of a task that only Docket's own export has.
type PortableWork struct {
	Status          Status               `json:"status"`
	Version         int                  `json:"version"`
	Ref             string               `json:"ref,omitempty"`
	StepRank        int64                `json:"step_rank,omitempty"` // orders a parent's subtasks, before the file's order does
	QuestionOnly    bool                 `json:"question_only,omitempty"`
	NeedsReview     bool                 `json:"needs_review,omitempty"`
	Group           bool                 `json:"ends_with_subtasks,omitempty"`
	Retries         *int                 `json:"retries,omitempty"`
	ResultSchema    string               `json:"result_schema,omitempty"`
	StatusMessage   string               `json:"status_message,omitempty"`
	Progress        *int                 `json:"progress,omitempty"`
	Claim           *PortableClaim       `json:"claim,omitempty"`
	Runs            []PortableRun        `json:"runs,omitempty"`
	Lapses          int                  `json:"lapses,omitempty"`
	CancelRequested bool                 `json:"cancel_requested,omitempty"`
	CancelReason    string               `json:"cancel_reason,omitempty"`
	ReadyAt         time.Time            `json:"ready_at,omitzero"`
	Outcomes        []PortableOutcome    `json:"outcomes,omitempty"`
	Questions       []PortableQuestion   `json:"questions,omitempty"`
	Attachments     []PortableAttachment `json:"attachments,omitempty"`
	Dismissed       []StuckReason        `json:"dismissed,omitempty"`
	Links           []tasklink.Link      `json:"links,omitempty"`
	History         []PortableEvent      `json:"history,omitempty"`
}

// portableRow converts the fields of a task's own row. [importer.rowOf] is its inverse.
func (ex *exporter) portableRow(t *task) PortableTask {
	s := PortableTask{
		ID: t.publicID, Number: t.number, Title: t.title, Column: t.home.Name, Priority: t.priority, Assignee: ex.names[t.assigneeID], Due: t.due,
		Archived: t.archived, CreatedBy: ex.names[t.createdBy], CreatedAt: t.createdAt.Time(), UpdatedAt: t.updatedAt.Time(),
		PortableWork: PortableWork{
			Status: t.status, Version: t.version, Ref: t.ref, QuestionOnly: t.questionOnly, NeedsReview: t.needsReview, Group: t.group,
			StatusMessage: t.statusMessage, Progress: t.progress, Lapses: t.lapses, CancelRequested: t.cancelRequested, CancelReason: t.cancelReason,
			Retries: t.retries, StepRank: t.stepRank,
		},
	}
	if c := t.claim; c != nil {
		s.Claim = &PortableClaim{ex.names[c.assistantID], c.instance, c.lease.Milliseconds()}
	}
	return s
}

// rowOf builds the row of an imported task. [exporter.portableRow] is its inverse.
func (im *importer) rowOf(n *importedTask) (t *task, err error) {
	p := im.into
	t = &task{
		project: p, number: n.number, ref: n.Ref, questionOnly: n.QuestionOnly, title: n.Title, version: n.Version,
		status: cmp.Or(n.ended, Working), attempt: n.texts.outcomes, rank: n.rank, priority: n.Priority, due: n.Due,
		needsReview: n.NeedsReview, group: n.Group, statusMessage: n.StatusMessage, progress: n.Progress, lapses: n.Lapses,
		cancelRequested: n.CancelRequested, cancelReason: n.CancelReason, archived: n.Archived,
		retries: n.Retries, hasResultSchema: n.ResultSchema != "",
	}
	t.createdAt = instantOr(n.CreatedAt, instantOr(n.UpdatedAt, im.Now))
	t.updatedAt = instantOr(n.UpdatedAt, t.createdAt)
	if n.ended != "" && n.texts.outcomes > 0 {
		t.endedAt = cmp.Or(n.texts.lastOutcomeAt, t.updatedAt)
	}
	if n.parent != nil {
		t.parentID, t.depth, t.stepRank = n.parent.id, n.parent.row.depth+1, n.StepRank
		if n.parent.exists {
			t.stepRank, err = im.lastStepRank(t.parentID)
			if err != nil {
				return nil, err
			}
		}
	}
	t.home = p.columnNamed(n.target.To)
	if t.home.Status != Working {
		t.home = p.firstColumn(ActiveStage)
	}
	t.column = t.home
	if n.ended != "" {
		t.column = p.fixedColumn(n.ended)
	} else {
		t.attempt++
	}
	t.publicID, err = im.publicID("tasks", n.ID)
	if err != nil {
		return nil, err
	}
	t.createdBy, err = im.people.id(n.CreatedBy)
	if err != nil {
		return nil, err
	}
	t.assigneeID, err = im.people.id(n.Assignee)
	return t, err
}

// checkExported validates the fields that only Docket's own export has. It also drops a claim whose lapse would hand the
// task to a worker, and notes the task's old key if that may change.
func (im *importer) checkExported(n *importedTask) error {
	if n.ID == "" || idAtEnd(n.ID) != n.ID {
		return Invalid.Errorf("%s is not a task's id.", textutil.Quote(n.ID))
	}
	if n.Claim != nil && im.hasWorkers && !n.CancelRequested {
		im.warn(n, "The claim of %s is left behind, since workers would get the task when it lapsed.", textutil.Quote(n.Claim.By.Assistant))
		n.Claim = nil
	}
	if !im.intoEmpty || im.from.Key != im.into.Key {
		n.SourceFields = append(n.SourceFields, SourceField{"Earlier key", store.TaskKey(textutil.Excerpt(im.from.Key, refusal.MaxName), n.Number)})
	}
	if n.ResultSchema != "" {
		if _, err := im.compileSchema(n.ResultSchema); err != nil {
			return err
		}
	}
	return cmp.Or(
		checkRetries(n.Retries),
		refusal.CheckOneOf("status", n.Status, statuses...),
		n.Priority.check(),
		checkNumber("number", n.Number, 1, maxNumber),
		checkNumber("step rank", n.StepRank, -maxNumber, maxNumber),
		checkNumber("version", n.Version, 1, math.MaxInt32),
		checkNumber("progress", *cmp.Or(n.Progress, new(0)), 0, 100),
		checkNumber("number of lapses", n.Lapses, 0, maxLapses),
		refusal.CheckLength("ref", n.Ref, refusal.MaxName),
		refusal.CheckLength("status message", n.StatusMessage, refusal.MaxLine),
		refusal.CheckLength("reason for cancelling", n.CancelReason, refusal.MaxLine),
		n.Claim.check(),
		sliceutil.ForEach(n.Runs, PortableRun.check),
		tasklink.CheckImported(n.Links),
		sliceutil.ForEach(n.Outcomes, func(o PortableOutcome) error {
			return refusal.CheckOneOf("outcome", o.Status, Completed, Failed, Cancelled)
		}),
		sliceutil.ForEach(n.Comments, PortableComment.check),
		sliceutil.ForEach(n.Questions, PortableQuestion.check),
		sliceutil.ForEach(n.Attachments, PortableAttachment.check),
		sliceutil.ForEach(n.History, func(e PortableEvent) error { return e.check(taskEvents...) }),
	)
}
