package board

import (
	"time"

	"docket/board/internal/sqldb"
)

// What one submitter may add. It is an outsider, so the rate limit alone would let it fill the disk.
const (
	maxSubmittedTasks    = 5000    // in one project, in 24 hours
	maxSubmittedComments = 500     // on one task
	maxSubmittedFiles    = 5000    // in 24 hours
	maxSubmittedBytes    = 1 << 30 // in those files
	submittersDay        = 24 * time.Hour
)

// maySubmitTask is checked once for a task with all its steps, which may therefore pass the limit.
func (tx *tx) maySubmitTask(projectKey string) error {
	if !tx.Me.SubmitOnly {
		return nil
	}
	p, err := tx.findProject(projectKey)
	if err != nil {
		return err
	}
	full, err := tx.Exists(`SELECT 1 FROM tasks WHERE created_at > $4 AND id =
		(SELECT id FROM tasks WHERE created_by = $1 AND project_id = $2 ORDER BY id DESC LIMIT 1 OFFSET $3)`,
		tx.Me.ID, p.ID, maxSubmittedTasks-1, tx.Now.Add(-submittersDay))
	if full {
		return RateLimited.Errorf("A submit-only token can make %d tasks in %s in 24 hours. Send more when the earliest are a day old.", maxSubmittedTasks, p.Key)
	}
	return err
}

func (tx *tx) maySubmitComment(t *task) error {
	if !tx.Me.SubmitOnly {
		return nil
	}
	count, err := sqldb.Value[int](tx.SQL, `SELECT count(*) FROM comments WHERE task_id = $1 AND author_id = $2`, t.id, tx.Me.ID)
	if count >= maxSubmittedComments {
		return TooLarge.Errorf("A submit-only token can add %d comments to a task, and %s has them. Make a new task.", maxSubmittedComments, t.key())
	}
	return err
}

func (tx *tx) maySubmitFile(size int64) error {
	if !tx.Me.SubmitOnly {
		return nil
	}
	full, err := sqldb.Value[bool](tx.SQL, `SELECT count(*) >= $3 OR COALESCE(sum(size), 0) > $4 FROM attachments WHERE added_by = $1 AND added_at > $2`,
		tx.Me.ID, tx.Now.Add(-submittersDay), maxSubmittedFiles, maxSubmittedBytes-size)
	if full {
		return RateLimited.Errorf("A submit-only token can attach %d files and 1 GiB in 24 hours. Link to the file, or send it later.", maxSubmittedFiles)
	}
	return err
}
