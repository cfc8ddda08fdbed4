package board

import (
	"context"
	"strconv"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/wake"
	"docket/board/notify"
	"docket/board/runs"
	"docket/board/schedule"
)

const projectWasArchived = "The project was archived."

// ArchiveProject makes a project read-only and takes it out of the lists of current work, or brings it back. Archiving ends its
// claims. Its questions stay open, though nobody can answer them meanwhile. Only admins can. Doing either twice changes nothing.
func (b *Board) ArchiveProject(ctx context.Context, a Actor, key string, archived bool) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		tx.AllowArchived()
		p, err := tx.findProjectToClose(key, "archive a project, or bring one back")
		if err != nil || archived != p.IsActive() {
			return err
		}
		change, did := tx.bringBack, "brought back the project "
		if archived {
			change, did = tx.archiveProject, "archived the project "
		}
		if err := change(p); err != nil {
			return err
		}
		if err := tx.Exec(`UPDATE projects SET state = $2, archived_at = $3 WHERE id = $1`, p.ID, p.State, p.ArchivedAt); err != nil {
			return err
		}
		tx.Wake(wake.AccessChanged) // every wait checks whether it can still end
		if err := tx.RecordSetting(p.ProjectRow, PropArchived, strconv.FormatBool(!archived), strconv.FormatBool(archived)); err != nil {
			return err
		}
		return tx.NoteAccountChange(did + p.Key)
	})
}

// findProjectToClose finds a project for an admin. act completes "Only an admin can".
func (tx *tx) findProjectToClose(key, act string) (*project, error) {
	if key == "" {
		return nil, Invalid.Errorf("Say which project: give its key, like WEB.")
	}
	p, err := tx.findProject(key)
	if err != nil {
		return nil, err
	}
	return p, tx.Me.MustBeAdmin(act)
}

func (tx *tx) archiveProject(p *project) error {
	if err := runs.AbandonProject(tx.Tx, p.ID); err != nil {
		return err
	}
	// A permission prompt holds up a running program, which must not wait for the project to come back.
	prompts, err := tx.QueryIDs(`SELECT id FROM questions WHERE project_id = $1 AND state = 'open' AND permission`, p.ID)
	if err != nil {
		return err
	}
	err = tx.forOpenQuestions(prompts, func(q *question, t *task) error {
		q.state, q.note = Withdrawn, projectWasArchived
		return tx.settle(q, t)
	})
	if err != nil {
		return err
	}
	held, err := tx.tasksFrom(`SELECT t.id FROM claims c CROSS JOIN tasks t WHERE c.ending = '' AND t.id = c.task_id AND t.project_id = $1 ORDER BY t.id`, p.ID)
	if err != nil {
		return err
	}
	err = sliceutil.ForEach(held, func(t *task) error {
		if t.claim == nil { // an earlier release has ended it
			return nil
		}
		return tx.release(t, TakenBack, projectWasArchived)
	})
	if err != nil {
		return err
	}
	p.State, p.ArchivedAt = store.ProjectArchived, tx.Now
	awaited, err := tx.QueryIDs(`SELECT DISTINCT t.id FROM handles h CROSS JOIN handle_tasks w CROSS JOIN tasks t
		WHERE h.status = 'working' AND w.handle_id = h.id AND t.id = w.task_id AND t.project_id = $1`, p.ID)
	if err != nil {
		return err
	}
	for _, id := range awaited {
		tx.waitsMayEnd[id] = true
	}
	return notify.DropRequestsOf(tx.Tx, p.ProjectRow)
}

// bringBack makes an archived project active. Its schedules and reminders count from now, so that nothing comes in a burst.
func (tx *tx) bringBack(p *project) error {
	p.State, p.ArchivedAt = store.ProjectActive, 0
	tx.Wake(wake.WorkReady)
	if err := schedule.SkipMissed(tx.Tx, p.ProjectRow); err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE stuck SET notify_at = NULL WHERE notify_at IS NOT NULL AND notify_at <= $2 AND project_id + 0 = $1`, p.ID, tx.Now); err != nil {
		return err
	}
	after, err := tx.reminderTime(p)
	if err != nil || after == 0 {
		return err
	}
	return tx.Exec(`UPDATE questions SET remind_at = $2 WHERE project_id = $1 AND state = 'open' AND reminders < 2 AND NOT imported`,
		p.ID, tx.Now.Add(after))
}
