package board

import (
	"cmp"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// whoColumn scans a column that holds an actor.
type whoColumn struct {
	names map[store.RowID]PortableWho
	who   *PortableWho
}

func (ex *exporter) named(w *PortableWho) whoColumn { return whoColumn{ex.names, w} }

func (c whoColumn) Scan(src any) error {
	var id store.RowID
	err := id.Scan(src)
	*c.who = c.names[id]
	return err
}

// sortPeople gives an order that does not depend on who joined first.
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
	return sqldb.All(ex.SQL, func(r sqldb.Row) (c PortableComment, err error) {
		err = r.Scan(&c.ID, ex.named(&c.By), store.ScanTime(&c.At), &c.Body)
		return c, err
	}, `SELECT public_id, author_id, at, body FROM comments WHERE task_id = $1 ORDER BY id`, id)
}

func (ex *exporter) outcomes(id store.RowID) ([]PortableOutcome, error) {
	return sqldb.All(ex.SQL, func(r sqldb.Row) (o PortableOutcome, err error) {
		err = r.Scan(&o.Status, ex.named(&o.By), store.ScanTime(&o.At), store.ScanTime(&o.ReadyAt), &o.Summary, &o.Result)
		return o, err
	}, `SELECT status, actor_id, at, ready_at, summary, result FROM outcomes WHERE task_id = $1 ORDER BY attempt`, id)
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
			Note: q.note, Value: q.value, Values: q.values, Edited: q.edited, CollectedAt: q.collectedAt.Time(),
		}
		for _, person := range q.to {
			s.To = append(s.To, ex.names[person])
		}
		sortPeople(s.To, func(w PortableWho) PortableWho { return w })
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
		content, err := ex.content(f.id)
		return PortableAttachment{f.ID, f.Name, f.Size, f.SHA256, ex.names[f.addedBy], f.At, f.Removed, f.Replaced, content}, err
	})
}

func (ex *exporter) history(condition string, id store.RowID) ([]PortableEvent, error) {
	return sqldb.All(ex.SQL, func(r sqldb.Row) (e PortableEvent, err error) {
		err = r.Scan(store.ScanTime(&e.At), ex.named(&e.By), &e.Kind, &e.Field, &e.Before, &e.After, &e.Note, &e.Subject)
		return e, err
	}, `SELECT e.at, e.actor_id, e.kind, e.field, e.old_value, e.new_value, e.note, COALESCE(CASE
			WHEN e.kind = 'commented' THEN (SELECT public_id FROM comments WHERE id = e.subject_id)
			WHEN e.kind = 'changed' THEN (SELECT public_id FROM tasks WHERE id = e.subject_id)
			ELSE (SELECT public_id FROM questions WHERE id = e.subject_id) END, '')
		FROM events e WHERE `+condition+` ORDER BY e.id`, id)
}
