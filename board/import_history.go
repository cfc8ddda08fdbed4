package board

import (
	"cmp"
	"maps"
	"slices"

	"docket/board/approval"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/reference"
	"docket/board/runs"
)

// writeActivity stores a task's claim, outcomes, comments, attachments, questions and history.
func (im *importer) writeActivity(n *importedTask) error {
	comments, files, questions := map[string]store.RowID{}, map[string]store.RowID{}, map[string]store.RowID{}
	history := n.History
	if !im.isExport || len(history) == 0 {
		history = slices.Concat(im.synthesizeHistory(n), history)
	}
	if err := im.writeRuns(n); err != nil {
		return err
	}
	if err := im.writeOutcomes(n); err != nil {
		return err
	}
	for _, c := range n.Comments {
		id, err := im.writeComment(n.row, c)
		if err != nil {
			return err
		}
		comments[c.ID] = id
	}
	for _, f := range n.Attachments {
		id, err := im.writeAttachment(n.row, f)
		if err != nil {
			return err
		}
		files[f.ID] = id
	}
	for _, q := range n.Questions {
		id, err := im.writeQuestionAndDecision(n, q, files)
		if err != nil {
			return err
		}
		questions[q.ID] = id
	}
	return im.writeHistory(n, history, comments, questions)
}

// synthesizeHistory makes events for a task that came without any: its creation, comments and outcomes. A task's page finds
// its comments through these events.
func (im *importer) synthesizeHistory(n *importedTask) []PortableEvent {
	t := n.row
	history := []PortableEvent{{At: t.createdAt.Time(), By: n.CreatedBy, Kind: EventCreated, After: n.Title}}
	for i := range n.Comments {
		c := &n.Comments[i]
		c.ID = textutil.NewID()
		history = append(history, PortableEvent{At: instantOr(c.At, t.createdAt).Time(), By: c.By, Kind: EventCommented, Subject: c.ID})
	}
	for _, o := range n.Outcomes {
		ended := PortableEvent{
			At: instantOr(o.At, t.updatedAt).Time(), By: o.By,
			Kind: EventEnded, Before: string(Working), After: string(o.Status), Note: o.Summary,
		}
		at := len(history)
		for at > 1 && history[at-1].At.After(ended.At) {
			at--
		}
		history = slices.Insert(history, at, ended)
	}
	return history
}

// writeHistory stores a task's events. comments and questions map the file's ids to the new rows.
func (im *importer) writeHistory(n *importedTask, history []PortableEvent, comments, questions map[string]store.RowID) error {
	unlisted := maps.Clone(comments)
	for _, e := range history {
		var subject store.RowID
		switch {
		case e.Kind == EventCommented:
			subject = comments[e.Subject]
			delete(unlisted, e.Subject)
		case isAboutComment(e.Kind):
			subject = comments[e.Subject]
		case isAboutQuestion(e.Kind):
			subject = questions[e.Subject]
		case e.Kind == EventChanged && e.Field == PropBlockedBy:
			// A blocker that is gone gets the row -1. That is in no task's scope, so its key stays hidden from such tokens.
			subject = cmp.Or(im.byFileID[e.Subject], &importedTask{id: -1}).id
		}
		ofDeletedComment := e.Subject == "" && e.Before != ""
		if subject == 0 && (isAboutComment(e.Kind) && !ofDeletedComment || isAboutQuestion(e.Kind)) {
			return damaged(im.where(n), Invalid.Errorf("Its history names a comment or a question that it lacks."))
		}
		if err := im.writeEvent(n.id, e, subject); err != nil {
			return err
		}
	}
	if len(unlisted) > 0 || len(comments) < len(n.Comments) {
		return damaged(im.where(n), Invalid.Errorf("It has a comment that its history lacks."))
	}
	return nil
}

// writeRuns stores a task's runs, and its claim, to which the last may belong. A run whose claim is left behind ends as lapsed.
func (im *importer) writeRuns(n *importedTask) error {
	for i, r := range n.Runs {
		by, err := im.people.id(r.By)
		if err != nil {
			return err
		}
		if r.Ending == "" && n.Claim != nil && i == len(n.Runs)-1 {
			if err := im.writeClaim(n); err != nil {
				return err
			}
			return runs.Import(im.Tx, n.row.claim.id, n.id, by, r.Portable)
		}
		if r.Ending == "" {
			r.Ending, r.EndedAt = runs.Lapsed, im.Now.Time()
		}
		if err := runs.Import(im.Tx, textutil.NewID(), n.id, by, r.Portable); err != nil {
			return err
		}
	}
	return im.writeClaim(n)
}

// writeClaim stores an exported claim under a new id. [tx.refresh] starts its timer later. The holder does not know the new
// id, so the claim lapses unless the holder reads it from the task.
func (im *importer) writeClaim(n *importedTask) error {
	if n.Claim == nil {
		return nil
	}
	holder, err := im.people.id(n.Claim.By)
	if err != nil {
		return err
	}
	n.row.claim = &claim{id: textutil.NewID(), taskID: n.id, assistantID: holder, instance: n.Claim.Instance, lease: store.Milliseconds(n.Claim.LeaseMS)}
	return im.insertClaim(n.row.claim)
}

func (im *importer) writeOutcomes(n *importedTask) error {
	for i, o := range n.Outcomes {
		by, err := im.people.id(o.By)
		if err != nil {
			return err
		}
		countedIn := n.row.countedIn()
		if instantOr(o.At, 0) == 0 {
			countedIn = 0 // it has no date, and insights would count years of such work in one week
		}
		if o.Retried {
			countedIn = 0
		}
		im.queueRow(`outcomes (task_id, attempt, status, actor_id, at, summary, result, counted_in, ready_at, retried)`,
			n.id, i+1, o.Status, by, instantOr(o.At, n.row.updatedAt), o.Summary, o.Result, countedIn, instantOr(o.ReadyAt, 0), o.Retried)
	}
	return nil
}

func (im *importer) writeComment(t *task, c PortableComment) (store.RowID, error) {
	by, err := im.people.id(c.By)
	if err != nil {
		return 0, err
	}
	publicID, err := im.publicID("comments", c.ID)
	if err != nil {
		return 0, err
	}
	id := im.nextComment
	im.nextComment++
	im.queueRow(`comments (id, public_id, task_id, author_id, at, body, edited_at)`,
		id, publicID, t.id, by, instantOr(c.At, t.createdAt), c.Body, instantOr(c.EditedAt, 0))
	im.queueRow(reference.Columns, reference.Source{Task: t.id, Comment: id}.Rows(c.Body)...)
	im.unindexed = append(im.unindexed, document{id, c.Body})
	return id, im.writeReceipts(t, id, c.To)
}

// writeReceipts stores to whom a comment is a message. Two of the file's assistants can be one here, and the first then counts.
func (im *importer) writeReceipts(t *task, commentID store.RowID, receipts []PortableReceipt) error {
	written := map[store.RowID]bool{}
	for _, r := range receipts {
		to, err := im.people.id(r.PortableWho)
		if err != nil {
			return err
		}
		if !written[to] {
			im.queueRow(`messages (comment_id, assistant_id, task_id, seen_at)`, commentID, to, t.id, instantOr(r.SeenAt, 0))
		}
		written[to] = true
	}
	return nil
}

// writeAttachment stores a file. Its media type is detected from its content, as for an upload.
func (im *importer) writeAttachment(t *task, from PortableAttachment) (_ store.RowID, err error) {
	f := Attachment{Size: from.Size, SHA256: from.SHA256, MediaType: unknownMedia}
	content := from.Open()
	if from.Removed {
		content = inMemory(nil)
		f.Name, err = cleanFileName(from.Name)
	} else {
		f, err = describeFile(from.Name, content)
	}
	if err != nil {
		return 0, err
	}
	f.taskID, f.At, f.Removed, f.Replaced = t.id, instantOr(from.At, im.Now).Time(), from.Removed, from.Replaced
	f.addedBy, err = im.people.id(from.By)
	if err != nil {
		return 0, err
	}
	f.ID, err = im.publicID("attachments", from.ID)
	if err != nil {
		return 0, err
	}
	return im.insertAttachment(f, content)
}

// writeQuestion stores a question, marked as imported and with no reminders to come. An open permission prompt has no asker
// waiting for it, so a server withdraws it after permissionLease.
func (im *importer) writeQuestion(t *task, q PortableQuestion, files map[string]store.RowID) (store.RowID, error) {
	whos, err := sliceutil.Map(slices.Concat([]PortableWho{q.AskedBy, q.Owner, q.AnsweredBy, q.RelayedBy}, q.To), im.people.id)
	if err != nil {
		return 0, err
	}
	if q.State == Unanswered {
		q.Edited = nil // or whoever approves the text that is shown would approve the file's edit
	}
	var heldUntil store.Instant
	if q.Permission && q.State == Unanswered {
		heldUntil = im.Now.Add(permissionLease)
	}
	id, err := im.QueryID(`INSERT INTO questions (public_id, task_id, attempt, kind, asked_by, owner_id, ended_by, relayed_by, editable,
			asked_at, expires_at, ended_at, collected_at, held_until, state, prompt, options, fields, details, exact_action, permission,
			note, value, form_values, edited, project_id, fingerprint, reminders, imported)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, '', 2, TRUE)
		RETURNING id`,
		q.ID, t.id, q.Attempt, q.Kind, whos[0], whos[1], whos[2], whos[3], q.Editable,
		instantOr(q.AskedAt, t.createdAt), instantOr(q.ExpiresAt, 0), instantOr(q.EndedAt, 0), instantOr(q.CollectedAt, 0), heldUntil,
		q.State, q.Prompt, store.JSON(&q.Options), store.JSON(&q.Fields), q.Details, q.ExactAction, q.Permission,
		q.Note, q.Value, store.JSON(&q.Values), q.Edited, t.project.ID)
	if err != nil {
		return 0, err
	}
	if err := im.setAddressees(id, whos[4:]); err != nil {
		return 0, err
	}
	if err := im.writeApprovals(t, id, q); err != nil {
		return 0, err
	}
	return id, sliceutil.ForEach(sliceutil.Unique(q.Attachments), func(file string) error {
		if files[file] == 0 {
			return damaged("the question "+textutil.Quote(q.ID), Invalid.Errorf("It shows a file that its task lacks."))
		}
		return im.Exec(`INSERT INTO review_attachments (question_id, attachment_id) VALUES ($1, $2)`, id, files[file])
	})
}

// writeApprovals keeps a question's approvals as information.
func (im *importer) writeApprovals(t *task, id store.RowID, from PortableQuestion) error {
	q, err := im.question(id)
	if err != nil || !q.mayBeGoverned() {
		return err
	}
	err = sliceutil.ForEach(from.Approvals, func(a PortableApproval) error {
		by, err := im.people.id(a.By)
		if err != nil {
			return err
		}
		given := approval.Approval{By: Who{ID: by}, At: instantOr(a.At, t.createdAt).Time(), Note: a.Note, Passkey: a.Passkey}
		return approval.Insert(im.Tx, id, approval.Row{Approval: given, Void: a.Void, Imported: true})
	})
	if err != nil || q.state == Unanswered {
		return err
	}
	needed := from.ApprovalsNeeded
	if !im.report.NewProject {
		needed = max(needed, t.project.Policy.Needed)
	}
	return im.Exec(`UPDATE questions SET approvals_needed = $2 WHERE id = $1`, id, needed)
}

// applyPolicyTo puts a task's open questions under the project's policy. It needs the history, which says whose work a review is.
func (im *importer) applyPolicyTo(n *importedTask) error {
	if !im.into.Policy.IsSet() || !n.texts.openQuestions {
		return nil
	}
	open, err := im.openQuestions(n.row)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(open, func(q *question) error {
		_, err := im.trackApprovers(q, n.row)
		return err
	})
}
