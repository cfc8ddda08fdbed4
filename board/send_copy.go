package board

import (
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/tasklink"
)

// copyTree makes the copy of a tree that is sent to another project, and returns a task for each of its steps. Comments, files and
// outcomes keep their authors and times, and notify nobody.
func (tx *tx) copyTree(top *task, tree tree, to *project) ([]*task, error) {
	if err := tx.fitSteps(top, tree, to); err != nil {
		return nil, err
	}
	lastLabel, err := tx.QueryID(`SELECT max(id) FROM labels`)
	if err != nil {
		return nil, err
	}
	backlog := to.firstColumn(BacklogStage)
	made, err := tx.makeTree(&task{project: to, home: backlog}, backlog, tree.steps, tree.day)
	if err != nil {
		return nil, err
	}
	if err := tx.copyColours(top.project, to, lastLabel); err != nil {
		return nil, err
	}
	for i, original := range tree.tasks {
		for _, copyPart := range []func(from, to *task) error{tx.copyTicks, tx.copyLinks, tx.copyComments, tx.copyFiles, tx.copyOutcome} {
			if err := copyPart(original, made[i]); err != nil {
				return nil, err
			}
		}
	}
	// Every status is stored before any readiness is derived from it.
	if err := sliceutil.ForEach(made, tx.writeRow); err != nil {
		return nil, err
	}
	if err := sliceutil.ForEach(made, tx.refresh); err != nil {
		return nil, err
	}
	// A group may have been waiting only for a question or a blocker that stays behind. A reopened one waits for a person.
	for i, original := range slices.Backward(tree.tasks) {
		if original.attempt == 1 {
			if err := tx.endGroupIfFreed(made[i]); err != nil {
				return nil, err
			}
		}
	}
	return made, nil
}

// fitSteps gives the top step what it inherited from its group, and unassigns whoever cannot work in the other project.
func (tx *tx) fitSteps(top *task, tree tree, to *project) error {
	retries, err := tx.retriesOf(top)
	if err != nil {
		return err
	}
	if retries > 0 {
		tree.steps[0].Retries = &retries
	}
	tree.steps[0].ResultSchema, err = tx.resultSchemaOf(top)
	if err != nil {
		return err
	}
	for i, s := range tree.steps {
		if s.Assignee == nil {
			continue
		}
		able, err := tx.Exists(`SELECT 1 FROM actors a JOIN actors o ON o.id = COALESCE(a.owner_id, a.id) CROSS JOIN projects p
			WHERE a.id = $1 AND p.id = $2 AND NOT `+cannotWork, s.Assignee.ID, to.ID)
		if err != nil {
			return err
		}
		if !able {
			tree.steps[i].Assignee = nil
		}
	}
	return nil
}

// copyColours colours the labels that the tree has brought, which are those after lastLabel. The project's own keep their colours.
func (tx *tx) copyColours(from, to *project, lastLabel store.RowID) error {
	return tx.Exec(`UPDATE labels SET colour = COALESCE((SELECT o.colour FROM labels o WHERE o.name_key = labels.name_key AND o.project_id = $1), '')
		WHERE project_id = $2 AND id > $3`, from.ID, to.ID, int64(lastLabel))
}

func (tx *tx) copyTicks(from, to *task) error {
	return tx.Exec(`UPDATE checklist_items SET done = TRUE WHERE task_id = $2 AND text IN (SELECT text FROM checklist_items WHERE task_id = $1 AND done)`,
		from.id, to.id)
}

// copyLinks copies only the addresses that the team has added. A pull request's state comes from each project's own webhook.
func (tx *tx) copyLinks(from, to *task) error {
	links, err := tasklink.Of(tx.Tx, from.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(links, func(l tasklink.Link) (err error) {
		if !l.Outsider {
			_, err = tasklink.Add(tx.Tx, to.project.ID, to.id, l.URL)
		}
		return err
	})
}

// copyComments copies messages as plain comments, since their assistants may not work in the other project.
func (tx *tx) copyComments(from, to *task) error {
	ids, err := tx.QueryIDs(`SELECT id FROM comments WHERE task_id = $1 ORDER BY id`, from.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(ids, func(id store.RowID) error {
		c, err := scanComment(tx.Row(selectComment+` WHERE id = $1`, id))
		if err != nil {
			return err
		}
		at := store.InstantOf(c.At)
		id, err = tx.QueryID(`INSERT INTO comments (public_id, task_id, author_id, at, body, edited_at, copy_of)
			SELECT CAST($1 AS TEXT), CAST($2 AS BIGINT), author_id, at, body, edited_at, COALESCE(copy_of, public_id)
			FROM comments WHERE id = $3 RETURNING id`, textutil.NewID(), to.id, id)
		if err != nil {
			return err
		}
		if err := tx.indexComment(to, id, c.Body); err != nil {
			return err
		}
		return tx.recordPast(to, c.author, at, store.Event{Kind: EventCommented, Subject: id})
	})
}

// copyFiles copies the current files within the database, without loading them.
func (tx *tx) copyFiles(from, to *task) error {
	files, _, err := tx.attachmentsOf(from.project, from.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(files, func(f Attachment) error {
		f.ID, f.taskID = textutil.NewID(), to.id
		id, err := tx.insertAttachment(f, nil)
		if err != nil {
			return err
		}
		err = tx.Exec(`INSERT INTO attachment_chunks (attachment_id, start, bytes)
			SELECT CAST($1 AS BIGINT), start, bytes FROM attachment_chunks WHERE attachment_id = $2`, id, f.id)
		if err != nil {
			return err
		}
		return tx.recordPast(to, f.addedBy, store.InstantOf(f.At), store.Event{Kind: EventAttached, After: f.Name})
	})
}

// copyOutcome ends the copy of an ended task as that ended. Insights go on counting the work in the project where it was done.
func (tx *tx) copyOutcome(from, to *task) error {
	if !from.status.Ended() {
		return nil
	}
	o, err := scanOutcome(tx.Row(`SELECT o.task_id, `+outcomeColumns+` FROM outcomes o WHERE o.task_id = $1 AND o.attempt = $3`,
		from.id, refusal.MaxResult, from.attempt))
	if err != nil {
		return err
	}
	at := store.InstantOf(o.At)
	err = tx.Exec(sqldb.InsertOf(`outcomes (task_id, attempt, status, actor_id, at, summary, result, retried)`, 1),
		to.id, to.attempt, o.Status, o.by, at, o.Summary, o.Result, false)
	if err != nil {
		return err
	}
	if o.Summary != "" || o.Result != "" {
		if err := tx.linkOutcomeToDecisions(from, to); err != nil {
			return err
		}
		if err := tx.replaceTerms(outcomeTerms, to.id); err != nil {
			return err
		}
	}
	to.status, to.endedAt, to.rank = o.Status, at, -to.project.bottomRank()
	return tx.recordPast(to, o.by, at, store.Event{Kind: EventEnded, Before: string(Working), After: string(o.Status), Note: o.Summary})
}

// linkOutcomeToDecisions records which decisions a copied outcome may have its text from, so that blanking one finds the copy.
// Those are the ones that ended with the original or, if its outcome is itself a copy, the ones that were recorded for that.
func (tx *tx) linkOutcomeToDecisions(from, to *task) error {
	return tx.Exec(`INSERT INTO sent_outcomes (decision_id, task_id)
		SELECT d.id, CAST($2 AS BIGINT) FROM questions q JOIN decisions d ON d.question_id = q.id
			WHERE q.task_id = $1 AND q.attempt = $3 AND q.ended_at = $4
		UNION SELECT decision_id, CAST($2 AS BIGINT) FROM sent_outcomes WHERE task_id = $1 AND $3 = 1`, from.id, to.id, from.attempt, from.endedAt)
}

// recordPast adds to a copy's history what somebody did to the original.
func (tx *tx) recordPast(t *task, by store.RowID, at store.Instant, e store.Event) error {
	if err := tx.InsertEvent(t.project.ProjectRow, t.id, by, at, e); err != nil {
		return err
	}
	return tx.StoreLastEvent(t.project.ProjectRow)
}
