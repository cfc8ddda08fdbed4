package board

import (
	"context"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Export says what to export, and receives it. It is all of one moment.
type Export struct {
	// Project is a key. Without one, every project that the actor sees is exported.
	Project string
	// Whole adds members, history, questions and attachments, and is for admins.
	Whole bool
	// Begin gets each project without its tasks, and then Task gets each of those, oldest first.
	Begin func(PortableProject) error
	Task  func(PortableTask) error
}

// Export gives projects in the form that [Board.Import] takes. Only people can. It holds a database connection until it returns.
func (b *Board) Export(ctx context.Context, a Actor, e Export) error {
	return b.inTx(ctx, a, store.Read, func(tx *tx) error {
		projects, err := tx.findProjects(e.Project)
		if err != nil {
			return err
		}
		if err := tx.Me.MustBePerson("export"); err != nil {
			return err
		}
		if e.Whole {
			if err := tx.Me.MustBeAdmin("export all of a project"); err != nil {
				return err
			}
		}
		ex := &exporter{tx: tx, Export: e}
		if err := ex.loadNames(); err != nil {
			return err
		}
		return sliceutil.ForEach(projects, func(p *project) error { return ex.writeProject(ctx, p) })
	})
}

type exporter struct {
	*tx
	Export
	names map[store.RowID]PortableWho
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
		clear(ex.tasks)
		t.Place = row.place
		return ex.Task(t)
	})
}

func (ex *exporter) head(p *project) (s PortableProject, err error) {
	s = PortableProject{Key: p.Key, Name: p.Name, Instructions: p.Instructions, Private: p.Private, NeedsReview: p.NeedsReview, LeaseMS: p.Lease.Milliseconds()}
	for _, c := range p.ownColumns() {
		s.Columns = append(s.Columns, PortableColumn{Name: c.Name, Stage: c.Stage, Limit: c.Limit})
	}
	err = ex.Row(`SELECT remind_ms, last_number, created_at FROM projects WHERE id = $1`, p.ID).Scan(&s.ReminderMS, &s.LastNumber, store.ScanTime(&s.CreatedAt))
	if err != nil {
		return s, err
	}
	s.Labels, err = sqldb.Values[string](ex.SQL, `SELECT name FROM labels WHERE project_id = $1 ORDER BY id`, p.ID)
	if err != nil || !ex.Whole {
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
		into(&s.Labels, t, ex.labels),
		into(&s.Checklist, t, ex.checklist),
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
		into(&s.History, id, func(id store.RowID) ([]PortableEvent, error) { return ex.history(`e.task_id = $1`, id) }),
	)
	return s, err
}

// into makes a step that loads one part.
func into[K, T any](part *T, of K, load func(K) (T, error)) func() error {
	return func() (err error) {
		*part, err = load(of)
		return err
	}
}

// portableRow converts the fields of a task's own row. [importer.rowOf] is its inverse.
func (ex *exporter) portableRow(t *task) PortableTask {
	s := PortableTask{
		ID: t.publicID, Number: t.number, Title: t.title, Column: t.home.Name, Priority: t.priority, Assignee: ex.names[t.assigneeID], Due: t.due,
		Archived: t.archived, CreatedBy: ex.names[t.createdBy], CreatedAt: t.createdAt.Time(), UpdatedAt: t.updatedAt.Time(),
		PortableWork: PortableWork{
			Status: t.status, Version: t.version, Ref: t.ref, QuestionOnly: t.questionOnly, NeedsReview: t.needsReview, Group: t.group,
			StatusMessage: t.statusMessage, Progress: t.progress, Lapses: t.lapses, CancelRequested: t.cancelRequested, CancelReason: t.cancelReason,
		},
	}
	if c := t.claim; c != nil {
		s.Claim = &PortableClaim{ex.names[c.assistantID], c.instance, c.lease.Milliseconds()}
	}
	return s
}
