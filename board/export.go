package board

import (
	"cmp"
	"context"
	"io"
	"slices"

	"docket/board/approval"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/runs"
	"docket/board/tasklink"
	"docket/board/zone"
)

// Export says what to export, and holds the functions that receive it. Everything comes from one snapshot.
type Export struct {
	// Project is a key. Without one, every project that the actor sees is exported.
	Project string
	// Whole adds members, history, questions and attachments, and is for admins.
	Whole bool
	// Begin gets each project without its tasks, and then Task gets each of those, oldest first. The content of
	// a task's attachments can be read only until Task returns.
	Begin func(PortableProject) error
	Task  func(PortableTask) error
}

type exporter struct {
	*tx
	Export
	names map[store.RowID]PortableWho
}

// whoColumn is a Scan destination that turns an actor's row id into a [PortableWho].
type whoColumn struct {
	names map[store.RowID]PortableWho
	who   *PortableWho
}

// Export gives projects in the form that [Board.Import] takes. Only people can. It holds a database connection until it returns.
// It first finishes any large change to those projects, since a tree that is half cancelled could not be imported.
func (b *Board) Export(ctx context.Context, a Actor, e Export) error {
	const message = "A large change to many tasks is still under way, so nothing was exported. Try again when that is done."
	for range 3 { // another change can begin meanwhile
		changing, err := b.exportUnlessChanging(ctx, a, e)
		if err != nil || len(changing) == 0 {
			return err
		}
		if err := b.finishChanges(ctx, changing); err != nil {
			refused := *ErrorOf(err)
			refused.Message = message
			return &refused
		}
	}
	return Unavailable.Errorf(message)
}

// exportUnlessChanging exports nothing if it returns changes.
func (b *Board) exportUnlessChanging(ctx context.Context, a Actor, e Export) ([]queued, error) {
	return inTxResult(ctx, b, a, store.LongRead, func(tx *tx) ([]queued, error) {
		projects, err := tx.findProjectsWithArchived(e.Project)
		if err != nil {
			return nil, err
		}
		if err := tx.Me.MustBePerson("export"); err != nil {
			return nil, err
		}
		if e.Whole {
			if err := tx.Me.MustBeAdmin("export all of a project"); err != nil {
				return nil, err
			}
		}
		if changing, err := tx.changesIn(projects); err != nil || len(changing) > 0 {
			return changing, err
		}
		ex := &exporter{tx: tx, Export: e}
		if err := ex.loadNames(); err != nil {
			return nil, err
		}
		return nil, sliceutil.ForEach(projects, func(p *project) error { return ex.writeProject(ctx, p) })
	})
}

func (ex *exporter) loadNames() error {
	ex.names = map[store.RowID]PortableWho{}
	_, err := sqldb.All(ex.SQL, func(r sqldb.Row) (w PortableWho, err error) {
		var id store.RowID
		err = r.Scan(&id, &w.Name, &w.Email, &w.Assistant)
		ex.names[id] = w
		return w, err
	}, `SELECT a.id, o.name, COALESCE(o.email, o.stand_in_email), CASE WHEN a.id = o.id THEN '' ELSE a.name END
		FROM actors a JOIN actors o ON o.id = COALESCE(a.owner_id, a.id)`)
	return err
}

func (ex *exporter) writeProject(ctx context.Context, p *project) error {
	head, err := ex.head(p)
	if err != nil {
		return err
	}
	if err := ex.Begin(head); err != nil {
		return err
	}
	type placed struct {
		id    store.RowID
		place int
	}
	tasks, err := sqldb.All(ex.SQL, func(r sqldb.Row) (t placed, err error) {
		err = r.Scan(&t.id, &t.place)
		return t, err
	}, `SELECT id, row_number() OVER (PARTITION BY status`+isOpen+` ORDER BY rank, id) FROM tasks WHERE project_id = $1 ORDER BY id`, p.ID)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(tasks, func(row placed) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		t, err := ex.portable(row.id)
		if err != nil {
			return err
		}
		clear(ex.tasks) // or the transaction's cache would grow to hold the whole project
		t.Place = row.place
		return ex.Task(t)
	})
}

// head exports a project without its tasks.
func (ex *exporter) head(p *project) (s PortableProject, err error) {
	s = PortableProject{
		Key: p.Key, Name: p.Name, Instructions: p.Instructions,
		Private: p.Private, NeedsReview: p.NeedsReview, LeaseMS: p.Lease.Milliseconds(), Budget: p.Budget,
	}
	if p.TimeZone != zone.UTC {
		s.TimeZone = p.TimeZone
	}
	for _, c := range p.workingColumns() {
		s.Columns = append(s.Columns, PortableColumn{Name: c.Name, Stage: c.Stage, Limit: c.Limit})
	}
	err = ex.Row(`SELECT remind_ms, last_number, created_at FROM projects WHERE id = $1`, p.ID).
		Scan(&s.ReminderMS, &s.LastNumber, store.ScanTime(&s.CreatedAt))
	if err != nil {
		return s, err
	}
	s.LabelColours, err = ex.labelColours(p)
	if err != nil {
		return s, err
	}
	s.Labels, err = sqldb.Values[string](ex.SQL, `SELECT name FROM labels WHERE project_id = $1 ORDER BY id`, p.ID)
	if err != nil || !ex.Whole {
		return s, err
	}
	s.Deleted, err = ex.deletedHashes(p)
	if err != nil {
		return s, err
	}
	s.Templates, err = ex.templates(p)
	if err != nil {
		return s, err
	}
	s.Schedules, err = ex.schedules(p)
	if err != nil {
		return s, err
	}
	s.Views, err = ex.views(p)
	if err != nil {
		return s, err
	}
	s.Policy, err = ex.policy(p)
	if err != nil {
		return s, err
	}
	s.Decisions, err = ex.keptDecisions(p)
	if err != nil {
		return s, err
	}
	s.Members, err = sqldb.All(ex.SQL, func(r sqldb.Row) (m PortableMember, err error) {
		err = r.Scan(ex.named(&m.PortableWho), &m.Reviewer)
		return m, err
	}, `SELECT person_id, reviewer FROM members WHERE project_id = $1`, p.ID)
	if err != nil {
		return s, err
	}
	sortPeople(s.Members, func(m PortableMember) PortableWho { return m.PortableWho })
	s.History, err = ex.history(`e.task_id IS NULL AND e.project_id = $1 AND e.field <> '`+string(propImport)+`'`, p.ID)
	return s, err
}

func (ex *exporter) policy(p *project) (*PortablePolicy, error) {
	rule, err := approval.PolicyOf(ex.Tx, p.ProjectRow)
	if err != nil || !rule.IsSet() {
		return nil, err
	}
	s := &PortablePolicy{Needed: rule.Needed, NotOwn: rule.NotOwn, Passkey: rule.Passkey}
	for _, who := range rule.Approvers {
		s.Approvers = append(s.Approvers, ex.names[who.ID])
	}
	sortPeople(s.Approvers, func(w PortableWho) PortableWho { return w })
	return s, nil
}

// portable exports one task.
func (ex *exporter) portable(id store.RowID) (s PortableTask, err error) {
	t, err := ex.task(id)
	if err != nil {
		return s, err
	}
	s = ex.portableRow(t)
	err = sliceutil.InOrder(
		func() error {
			return ex.Row(`SELECT ready_at, COALESCE((SELECT public_id FROM tasks WHERE id = $2), '') FROM tasks WHERE id = $1`, id, t.parentID).
				Scan(store.ScanTime(&s.ReadyAt), &s.Parent)
		},
		into(&s.Description, id, ex.description),
		into(&s.ResultSchema, t, ex.ownResultSchema),
		into(&s.Labels, t, ex.labels),
		into(&s.Checklist, t, ex.checklist),
		into(&s.Links, id, func(id store.RowID) ([]tasklink.Link, error) { return tasklink.Of(ex.Tx, id) }),
		into(&s.SourceFields, id, ex.sourceFields),
		into(&s.Origins, id, ex.origins),
		into(&s.BlockedBy, id, ex.blockedBy),
		into(&s.Comments, id, ex.comments),
		into(&s.Outcomes, id, ex.outcomes),
	)
	if err != nil || !ex.Whole {
		return s, err
	}
	err = sliceutil.InOrder(
		into(&s.Questions, id, ex.questions),
		into(&s.Attachments, t, ex.files),
		into(&s.Runs, id, ex.runs),
		into(&s.Dismissed, id, ex.dismissed),
		into(&s.History, id, func(id store.RowID) ([]PortableEvent, error) { return ex.history(`e.task_id = $1`, id) }),
	)
	return s, err
}

// into returns a step for [sliceutil.InOrder] that stores load(of) in part.
func into[K, T any](part *T, of K, load func(K) (T, error)) func() error {
	return func() (err error) {
		*part, err = load(of)
		return err
	}
}

func (ex *exporter) named(w *PortableWho) whoColumn { return whoColumn{ex.names, w} }

func (c whoColumn) Scan(src any) error {
	var id store.RowID
	err := id.Scan(src)
	*c.who = c.names[id]
	return err
}

// sortPeople sorts by email address and then name, so that an export does not depend on who joined first.
func sortPeople[T any](all []T, who func(T) PortableWho) {
	slices.SortFunc(all, func(a, b T) int {
		return cmp.Or(cmp.Compare(who(a).Email, who(b).Email), cmp.Compare(who(a).Name, who(b).Name))
	})
}

func (ex *exporter) origins(id store.RowID) ([]string, error) {
	origins, err := sqldb.Values[string](ex.SQL, `SELECT origin FROM origins WHERE task_id = $1`, id)
	slices.Sort(origins)
	return origins, err
}

func (ex *exporter) blockedBy(id store.RowID) ([]PortableBlocker, error) {
	return sqldb.All(ex.SQL, func(r sqldb.Row) (b PortableBlocker, err error) {
		err = r.Scan(&b.Task, &b.ByAssistant)
		return b, err
	}, `SELECT t.public_id, NOT b.by_person FROM blockers b JOIN tasks t ON t.id = b.blocker_id WHERE b.task_id = $1 ORDER BY b.blocker_id`, id)
}

func (ex *exporter) comments(id store.RowID) ([]PortableComment, error) {
	rows, err := sqldb.All(ex.SQL, scanComment, selectComment+` WHERE task_id = $1 ORDER BY id`, id)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(rows, func(row commentRow) (PortableComment, error) {
		c := PortableComment{ID: row.ID, By: ex.names[row.author], At: row.At, Body: row.Body, EditedAt: row.EditedAt}
		if !row.isMessage {
			return c, nil
		}
		receipts, err := ex.messageReceipts(row.id)
		for _, r := range receipts {
			c.To = append(c.To, PortableReceipt{ex.names[r.To.ID], r.SeenAt})
		}
		return c, err
	})
}

func (ex *exporter) outcomes(id store.RowID) ([]PortableOutcome, error) {
	return sqldb.All(ex.SQL, func(r sqldb.Row) (o PortableOutcome, err error) {
		err = r.Scan(&o.Status, ex.named(&o.By), store.ScanTime(&o.At), store.ScanTime(&o.ReadyAt), &o.Summary, &o.Result, &o.Retried)
		return o, err
	}, `SELECT status, actor_id, at, ready_at, summary, result, retried FROM outcomes WHERE task_id = $1 ORDER BY attempt`, id)
}

func (ex *exporter) runs(id store.RowID) ([]PortableRun, error) {
	all, err := runs.OfTask(ex.Tx, id)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(all, func(r runs.Run) (PortableRun, error) { return PortableRun{ex.names[r.By.ID], r.Portable()}, nil })
}

func (ex *exporter) questions(taskID store.RowID) ([]PortableQuestion, error) {
	return store.LoadAll(ex.Tx, func(id store.RowID) (s PortableQuestion, err error) {
		q, err := ex.question(id)
		if err != nil {
			return s, err
		}
		s = PortableQuestion{
			ID: q.publicID, Attempt: q.attempt, Kind: q.kind, Prompt: q.prompt, Details: q.details, ExactAction: q.exactAction,
			Editable: q.editable, Permission: q.permission, Options: q.options, Fields: q.fields,
			AskedBy: ex.names[q.askedBy], Owner: ex.names[q.ownerID], AskedAt: q.askedAt.Time(), ExpiresAt: q.expiresAt.Time(),
			State: q.state, EndedAt: q.endedAt.Time(), AnsweredBy: ex.names[q.endedBy], RelayedBy: ex.names[q.relayedBy],
			Note: q.note, Value: q.value, Values: q.values, CollectedAt: q.collectedAt.Time(),
		}
		if q.state != Unanswered {
			s.Edited, s.ApprovalsNeeded = q.edited, q.approvalsNeeded
		}
		approvals, err := approval.Of(ex.Tx, id)
		if err != nil {
			return s, err
		}
		for _, a := range approvals {
			s.Approvals = append(s.Approvals, PortableApproval{ex.names[a.By.ID], a.At, a.Note, a.Passkey, a.Void})
		}
		for _, person := range q.to {
			s.To = append(s.To, ex.names[person])
		}
		sortPeople(s.To, func(w PortableWho) PortableWho { return w })
		s.Decision, err = ex.decisionOf(q)
		if err != nil {
			return s, err
		}
		s.Attachments, err = sqldb.Values[string](ex.SQL, `SELECT f.public_id FROM review_attachments r JOIN attachments f ON f.id = r.attachment_id
			WHERE r.question_id = $1 ORDER BY f.id`, id)
		return s, err
	}, `SELECT id FROM questions WHERE task_id = $1 ORDER BY id`, taskID)
}

func (ex *exporter) files(t *task) ([]PortableAttachment, error) {
	files, err := ex.attachments(t.project, `t.id = $1`, t.id)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(files, func(f Attachment) (PortableAttachment, error) {
		return PortableAttachment{f.ID, f.Name, f.Size, f.SHA256, ex.names[f.addedBy], f.At, f.Removed, f.Replaced, ex.contentOf(f)}, nil
	})
}

// contentOf returns a reader that loads a file a chunk at a time, from the export's snapshot. It is nil for a removed file.
func (ex *exporter) contentOf(f Attachment) *io.SectionReader {
	if f.Removed {
		return nil
	}
	return ex.openContent(f)
}

func (ex *exporter) history(condition string, id store.RowID) ([]PortableEvent, error) {
	return sqldb.All(ex.SQL, func(r sqldb.Row) (e PortableEvent, err error) {
		err = r.Scan(store.ScanTime(&e.At), ex.named(&e.By), &e.Kind, &e.Field, &e.Before, &e.After, &e.Note, &e.Subject)
		return e, err
	}, `SELECT e.at, e.actor_id, e.kind, e.field, e.old_value, e.new_value, e.note, COALESCE(CASE
			WHEN e.kind IN `+commentEvents+` THEN (SELECT public_id FROM comments WHERE id = e.subject_id)
			WHEN e.kind = 'changed' THEN (SELECT public_id FROM tasks WHERE id = e.subject_id)
			WHEN e.kind = 'permission.used' THEN ''
			ELSE (SELECT public_id FROM questions WHERE id = e.subject_id) END, '')
		FROM events e WHERE `+condition+` ORDER BY e.id`, id)
}
