package board

import (
	"context"

	"docket/board/delegation"
	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/template"
)

// maxDelegationPage is the size in bytes at which a page of delegations ends early.
const maxDelegationPage = 2 << 20

// delegated is a task that was sent over A2A. Only the assistant that sent it sees it in that way.
type delegated struct {
	delegation.Row
	task *task
}

// Agent describes a project to whoever may send it tasks.
func (b *Board) Agent(ctx context.Context, a Actor, project string) (delegation.Agent, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (delegation.Agent, error) {
		p, err := tx.findProject(project)
		if err != nil {
			return delegation.Agent{}, err
		}
		agent := delegation.Agent{Key: p.Key, Name: p.Name}
		templates, err := template.Signatures(tx.Tx, p.ProjectRow)
		for _, t := range templates {
			agent.Templates = append(agent.Templates, delegation.Template(t))
		}
		return agent, err
	})
}

// Delegation returns a task that the actor sent. A question in its status counts as sent from then on.
func (b *Board) Delegation(ctx context.Context, a Actor, id string, parts delegation.Parts) (delegation.View, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (delegation.View, error) {
		d, err := tx.findDelegated(id)
		if err != nil {
			return delegation.View{}, err
		}
		return tx.deliverDelegation(d, parts)
	})
}

// Delegations lists the tasks that the actor sent to a project, latest change of status first.
func (b *Board) Delegations(ctx context.Context, a Actor, project string, f delegation.Filter, p Paging, parts delegation.Parts) (delegation.Page, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (page delegation.Page, _ error) {
		in, err := tx.findProject(project)
		if err != nil {
			return page, err
		}
		w := tx.delegationsWhere(in, f)
		page.Total, err = tx.Count(`SELECT count(*) FROM delegations d`+w.String(), w.Args...)
		if err != nil {
			return page, err
		}
		list := store.Listing{From: "delegations d", Order: []string{"d.changed_at", "d.task_id"}, NewestFirst: true}
		rows, err := store.PageOf(tx.Tx, list, w, p, tx.delegated)
		if err != nil {
			return page, err
		}
		page.Next = rows.Next
		size := 0
		for i, d := range rows.Items {
			if size > maxDelegationPage {
				page.Next = rows.Cursors[i-1]
				break
			}
			v, err := tx.deliverDelegation(d, parts)
			if err != nil {
				return page, err
			}
			page.Views, size = append(page.Views, v), size+v.Size()
		}
		return page, nil
	})
}

func (tx *tx) delegationsWhere(p *project, f delegation.Filter) *sqldb.Where {
	w := new(sqldb.Where)
	w.And(`d.sender_id = ? AND d.project_id = ?`, tx.Me.ID, p.ID)
	if tx.Me.TaskID != 0 {
		w.And(`d.task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = ?)`, tx.Me.TaskID)
	}
	if f.ContextID != "" {
		w.And(`d.context_id = ?`, f.ContextID)
	}
	if !f.Since.IsZero() {
		w.And(`d.changed_at >= ?`, f.Since.UnixMilli())
	}
	switch f.State {
	case "":
	case delegation.InputRequired:
		w.And(`d.state = 'working' AND EXISTS (` + tx.relayableQuery(w) + `)`)
	case delegation.Working:
		w.And(`d.state = 'working' AND NOT EXISTS (` + tx.relayableQuery(w) + `)`)
	default:
		w.And(`d.state = ?`, f.State)
	}
	return w
}

// openQuestionsQuery selects the open questions q that the caller sees, on the task of the delegation d or beneath it.
func (tx *tx) openQuestionsQuery(w *sqldb.Where) string {
	query := `SELECT q.id FROM lineage l CROSS JOIN questions q WHERE l.ancestor_id = d.task_id AND q.task_id = l.task_id AND q.state = 'open'`
	if tx.Me.SubmitOnly {
		query += w.Bind(` AND (SELECT created_by FROM tasks WHERE id = q.task_id) = ?`, tx.Me.ID)
	}
	return query
}

// relayableQuery keeps those of [tx.openQuestionsQuery] that the caller may answer.
func (tx *tx) relayableQuery(w *sqldb.Where) string {
	if !tx.Me.MayAnswer || tx.Me.MustBeAbleToWrite() != nil {
		return tx.openQuestionsQuery(w) + ` AND FALSE`
	}
	return tx.openQuestionsQuery(w) + ` AND ` + relayableFor("q", w.Bind("?", tx.Me.PersonID)) +
		` AND EXISTS (SELECT 1 FROM projects p WHERE p.id = q.project_id AND ` + store.ProjectIsActive + `)`
}

// oldestQuestion returns the first row of one of those two queries, or nil.
func (tx *tx) oldestQuestion(d delegated, query func(*sqldb.Where) string) (*delegation.Question, error) {
	w := new(sqldb.Where)
	w.And(`d.task_id = ?`, d.TaskID)
	oldest := query(w) + ` ORDER BY q.id LIMIT 1`
	id, err := tx.QueryID(`SELECT (`+oldest+`) FROM delegations d`+w.String(), w.Args...)
	if id == 0 {
		return nil, err
	}
	return tx.delegationQuestion(id)
}

func (tx *tx) delegationQuestion(id store.RowID) (*delegation.Question, error) {
	q, err := tx.question(id)
	if err != nil {
		return nil, err
	}
	return &delegation.Question{ID: q.publicID, Kind: string(q.kind), Prompt: q.prompt, Details: q.details, Options: q.options, Fields: q.fields}, nil
}

// findDelegated finds a task that the caller sent and still sees, by its A2A id.
func (tx *tx) findDelegated(id string) (delegated, error) {
	if err := refusal.CheckPresent("task's id", id); err != nil {
		return delegated{}, err
	}
	taskID, err := delegation.TaskOf(tx.Tx, id)
	if err != nil {
		return delegated{}, err
	}
	t, err := tx.visibleTask(taskID, NotFound.Errorf("There is no task %s among those that you sent to this project.", textutil.Quote(id)))
	if err != nil {
		return delegated{}, err
	}
	if err := tx.GuardArchived(t.project.ProjectRow); err != nil {
		return delegated{}, err
	}
	return tx.delegated(taskID)
}

// delegated loads a delegation with no access check.
func (tx *tx) delegated(taskID store.RowID) (d delegated, err error) {
	d.task, err = tx.task(taskID)
	if err != nil {
		return d, err
	}
	d.Row, err = delegation.Load(tx.Tx, taskID)
	return d, err
}

// mustBeOpen refuses a delegation that has ended, even if its task was reopened. advice says what to do.
func (d delegated) mustBeOpen(advice string) error {
	if d.State.Ended() {
		return Conflict.Errorf("%s has ended as %s. %s", d.task.key(), d.State, advice).Matching(delegation.ErrEnded)
	}
	return nil
}

// deliverDelegation is [tx.showDelegation] for a view that goes to the caller, whose question therefore counts as sent.
func (tx *tx) deliverDelegation(d delegated, parts delegation.Parts) (delegation.View, error) {
	v, err := tx.showDelegation(d, parts)
	if err != nil || v.Status.Question == nil {
		return v, err
	}
	return v, delegation.MarkSent(tx.Tx, d.TaskID, v.Status.Question.ID)
}

// showDelegation gives a delegation as tx.Me sees it, and writes nothing.
func (tx *tx) showDelegation(d delegated, parts delegation.Parts) (v delegation.View, err error) {
	v = delegation.View{ID: d.task.publicID, Key: d.task.key(), ContextID: d.ContextID}
	v.Status, err = tx.delegationStatus(d)
	if err != nil {
		return v, err
	}
	if parts.History > 0 {
		v.History, err = delegation.History(tx.Tx, d.TaskID, parts.History, tx.delegationQuestion)
		if err != nil {
			return v, err
		}
	}
	if parts.Artifacts && d.State.Ended() {
		v.Artifacts, err = tx.artifacts(d, delegation.MaxContent)
	}
	return v, err
}

func (tx *tx) delegationStatus(d delegated) (s delegation.Status, err error) {
	s = delegation.Status{State: d.State, At: d.ChangedAt.Time()}
	if d.State.Ended() {
		o, err := tx.outcome(d.TaskID, d.Attempt, 0)
		if err == nil {
			s.Note, err = tx.seenSummary(d.task, o)
		}
		return s, err
	}
	s.Question, err = tx.oldestQuestion(d, tx.relayableQuery)
	if err != nil || s.Question != nil {
		s.State = delegation.InputRequired
		return s, err
	}
	s.Note, s.Stopping = tx.seenStatusMessage(d.task), d.task.cancelRequested
	awaited, err := tx.oldestQuestion(d, tx.openQuestionsQuery)
	if awaited != nil {
		s.Awaited = awaited.ID
	}
	return s, err
}
