package board

import (
	"cmp"
	"context"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/template"
)

// firstDueYear catches a year typed as 27, which a browser sends as 0027.
const firstDueYear = 1900

var errAssignsOnlyItself = Forbidden.Errorf("Within one task's scope you can only assign tasks to yourself.")

// NewTask describes a task to make.
type NewTask struct {
	Project     string `json:"Project"`
	Title       string `json:"Title"`
	Description string `json:"Description"`
	// Column is by default the first ready one for an assistant, and the first backlog one for a person.
	Column   string   `json:"Column"`
	Priority Priority `json:"Priority"`
	Labels   []string `json:"Labels"`
	// Assignee is a name, an email address, "me" or "owner".
	Assignee string `json:"Assignee"`
	// Due is a day, as 2026-12-31.
	Due         string       `json:"Due"`
	Parent      string       `json:"Parent"`
	BlockedBy   []string     `json:"BlockedBy"`
	Checklist   []string     `json:"Checklist"`
	NeedsReview bool         `json:"NeedsReview"`
	Subtasks    []NewSubtask `json:"Subtasks"`
	// Links are web addresses.
	Links []string `json:"Links,omitzero"`
	// EndsWithSubtasks makes the task a group. That is the default if Subtasks are given.
	EndsWithSubtasks *bool `json:"EndsWithSubtasks"`
	// RequestID makes a repeat of this call, within 24 hours, do nothing new.
	RequestID string `json:"RequestID"`
	// Retries is how often a failure is tried again, from 0 to 5. ResultSchema is a JSON Schema that an assistant's result must
	// match. A step that has none of its own has its group's.
	Retries      *int   `json:"Retries,omitzero"`
	ResultSchema string `json:"ResultSchema,omitzero"`
	// Template names a template to start with Inputs. The other fields, where they are set, then replace its top task's.
	Template string           `json:"Template,omitzero"`
	Inputs   []template.Input `json:"Inputs,omitzero"`
}

// CreateTask makes a task, with its subtasks and their blockers, in one transaction.
func (b *Board) CreateTask(ctx context.Context, a Actor, n NewTask) (Task, error) {
	ctx = expecting(ctx, a, named{project: n.Project, task: n.Parent})
	return inTxResult(ctx, b, a, store.Write|store.OpenToSubmitters, func(tx *tx) (Task, error) {
		t, err := tx.createOnce(n)
		if err != nil {
			return Task{}, err
		}
		return tx.showTask(t)
	})
}

// createOnce creates a task. A repeated request id returns the task that was created the first time.
func (tx *tx) createOnce(n NewTask) (*task, error) {
	r, err := findRequest(tx, n.RequestID, n)
	if err != nil || r.seen() {
		return r.task, err
	}
	t, err := tx.createTask(n)
	if err != nil {
		return nil, err
	}
	return t, tx.saveRequest(r, t, "")
}

func (tx *tx) createTask(n NewTask) (*task, error) {
	if err := tx.mayAskFor(n); err != nil {
		return nil, err
	}
	if n.Template != "" || len(n.Inputs) > 0 {
		return tx.createFromTemplate(n)
	}
	if err := n.check(); err != nil {
		return nil, err
	}
	t, err := tx.placeNewTask(n)
	if err != nil {
		return nil, err
	}
	if err := tx.insertTask(t, n); err != nil {
		return nil, err
	}
	if err := tx.mentionInNewTask(t, tx.mentionsFrom(n.Description), n.Description); err != nil {
		return nil, err
	}
	if err := tx.linkBlockers(t, n.BlockedBy, nil); err != nil {
		return nil, err
	}
	if err := tx.changeLinks(t, n.Links, nil); err != nil {
		return nil, err
	}
	home := t.home
	if home.Stage == ActiveStage {
		home, err = tx.queueFor(t) // nobody has started its subtasks
		if err != nil {
			return nil, err
		}
	}
	subtasks, err := tx.addSubtasks(t, n.Subtasks, home)
	if err != nil {
		return nil, err
	}
	// Nothing can wait for a new task yet, except its parent.
	if t.parentID != 0 || len(subtasks) > 0 {
		if err := tx.refuseCycles(append(subtasks, t)); err != nil {
			return nil, err
		}
	}
	if err := sliceutil.ForEach(append([]*task{t}, subtasks...), tx.refresh); err != nil {
		return nil, err
	}
	return t, tx.subtasksChanged(t.parentID)
}

func (n *NewTask) check() error {
	return cmp.Or(
		refusal.CheckLine("title", &n.Title, refusal.MaxLine),
		refusal.CheckSize("description", n.Description, refusal.MaxBody),
		n.Priority.check(),
		checkDue(&n.Due),
		checkRetries(n.Retries),
		refusal.CheckCount("blockers", len(n.BlockedBy), maxBlockers),
		refusal.CheckLines("checklist item", &n.Checklist, refusal.MaxLine, maxChecklist),
	)
}

// checkDue checks a due date and rewrites it in the form 2026-12-31. It also accepts an RFC 3339 timestamp, and keeps
// its day as written, without converting time zones.
func checkDue(due *string) error {
	*due = strings.TrimSpace(*due)
	if *due == "" {
		return nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if day, err := time.Parse(layout, *due); err == nil {
			if day.Year() < firstDueYear {
				return Invalid.Errorf("The due date %s is in the year %d. Give all four digits of the year, as in 2026-12-31.",
					textutil.Quote(*due), day.Year())
			}
			*due = day.Format(time.DateOnly)
			return nil
		}
	}
	return Invalid.Errorf("The due date %s is not a day like 2026-12-31.", textutil.Quote(*due))
}

// placeNewTask returns a task that is not yet stored, with only its project, parent, column and whether it is a group decided.
func (tx *tx) placeNewTask(n NewTask) (t *task, err error) {
	t = new(task)
	if n.Project != "" || n.Parent == "" {
		t.project, err = tx.findProject(n.Project)
		if err != nil {
			return nil, err
		}
	}
	if n.Parent != "" || tx.Me.TaskID != 0 {
		parent, err := tx.findTask(n.Parent)
		if err != nil {
			return nil, err
		}
		if t.project != nil && t.project != parent.project {
			return nil, Invalid.Errorf("%s is not in %s. A subtask stays in its parent's project.", parent.key(), t.project.Key)
		}
		t, err = tx.subtaskOf(parent)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case n.Column != "":
		t.home, err = tx.workingColumn(t, n.Column)
	case tx.Me.IsAssistant():
		t.home, err = tx.queueFor(t)
	default:
		t.home = t.project.firstColumn(BacklogStage)
	}
	t.group = *cmp.Or(n.EndsWithSubtasks, new(len(n.Subtasks) > 0))
	return t, err
}

// insertTask stores a new task whose project and column are set, with the fields of n. It does not add n's blockers or
// subtasks. The caller must refresh the task.
func (tx *tx) insertTask(t *task, n NewTask) (err error) {
	p := t.project
	if t.assigneeID == 0 { // a template's step has its assignee already
		t.assigneeID, err = tx.assignee(p, n.Assignee)
		if err != nil {
			return err
		}
	}
	n.Labels, err = tx.labelNames(p, n.Labels)
	if err != nil {
		return err
	}
	p.LastNumber++ // recording the event below also stores this
	t.number = p.LastNumber
	t.publicID, t.createdBy, t.createdAt, t.updatedAt = textutil.NewID(), tx.Me.ID, tx.Now, tx.Now
	t.title, t.priority, t.due, t.needsReview = n.Title, cmp.Or(n.Priority, Normal), n.Due, n.NeedsReview
	t.retries, t.hasResultSchema = n.Retries, strings.TrimSpace(n.ResultSchema) != ""
	t.status, t.version, t.attempt, t.rank = Working, 1, 1, p.bottomRank()
	if err := tx.insertTaskRow(t); err != nil {
		return err
	}
	if err := tx.addLineage(t); err != nil {
		return err
	}
	if err := tx.addParts(t, n); err != nil {
		return err
	}
	return tx.record(t, store.Event{Kind: EventCreated, After: t.title})
}

// addLineage adds a new task to the lineage table, which pairs every task with itself and with each of its ancestors.
func (tx *tx) addLineage(t *task) error {
	if err := tx.Exec(`INSERT INTO lineage (ancestor_id, task_id) VALUES ($1, $1)`, t.id); err != nil {
		return err
	}
	if t.parentID == 0 {
		return nil
	}
	return tx.Exec(`INSERT INTO lineage (ancestor_id, task_id) SELECT ancestor_id, CAST($1 AS BIGINT) FROM lineage WHERE task_id = $2`,
		t.id, t.parentID)
}

// addParts stores a new task's description, result schema, labels and checklist, and indexes the task for search.
func (tx *tx) addParts(t *task, n NewTask) error {
	if n.Description != "" {
		if err := tx.setDescription(t, n.Description); err != nil {
			return err
		}
	}
	if t.hasResultSchema {
		if err := tx.mustKeepGroupsSchema(t, n.ResultSchema); err != nil {
			return err
		}
		if err := tx.setResultSchema(t, n.ResultSchema); err != nil {
			return err
		}
	}
	if _, err := sliceutil.Map(n.Labels, func(label string) (bool, error) { return tx.addLabel(t, label) }); err != nil {
		return err
	}
	if _, err := sliceutil.Map(n.Checklist, func(item string) (bool, error) { return tx.addChecklistItem(t, item) }); err != nil {
		return err
	}
	return tx.index(taskTerms, t.searchDocument(n.Description, n.Labels, nil, n.Checklist...))
}

// assignee finds whom to assign a task to, or zero for nobody. A token for one task assigns only to its own assistant,
// also when name is empty, so that it cannot steer other assistants.
func (tx *tx) assignee(p *project, name string) (store.RowID, error) {
	if name == "" {
		if tx.Me.TaskID != 0 {
			return tx.Me.ID, nil
		}
		return 0, nil
	}
	who, err := tx.findActive(name, p)
	if err != nil {
		return 0, err
	}
	if tx.Me.TaskID != 0 && who.ID != tx.Me.ID {
		return 0, errAssignsOnlyItself
	}
	return who.ID, nil
}
