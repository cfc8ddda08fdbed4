package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"docket/board/deferral"
	"docket/board/delegation"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Attachment describes a file on a task. It never changes: a new version is a new attachment.
type Attachment struct {
	ID   string `json:"ID"`
	Task string `json:"Task"`
	// Name has no folder, and no control or direction-changing character.
	Name      string    `json:"Name"`
	MediaType MediaType `json:"MediaType"`
	Size      int64     `json:"Size"`
	// Width and Height are in pixels, and are set for a PNG, JPEG or GIF.
	Width  int `json:"Width"`
	Height int `json:"Height"`
	// SHA256 is the hash of the content, in hexadecimal.
	SHA256 string    `json:"SHA256"`
	By     *Who      `json:"By"`
	At     time.Time `json:"At"`
	// Removed is set if the content was deleted. Such a file appears only in the questions that showed it.
	Removed bool `json:"Removed"`
	// Replaced is set once a later round of work on the task has attached a newer file of this name.
	Replaced bool `json:"Replaced,omitzero"`

	id, taskID, addedBy store.RowID
}

// RemoveAttachment deletes the content of one of a task's files. Its name stays in the history and in questions that showed it.
// Only people can. Nobody can while an open question shows the file, and only admins can once a review or an approval has accepted it.
func (b *Board) RemoveAttachment(ctx context.Context, a Actor, ref, id string) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "remove an attachment", func(tx *tx, t *task) error {
		found, err := tx.attachments(t.project, `t.id = $1 AND f.public_id = $2`, t.id, idAtEnd(id))
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return NotFound.Errorf("%s has no attachment %s.", t.key(), textutil.Quote(id))
		}
		f := found[0]
		if f.Removed {
			return nil
		}
		if err := tx.mayRemove(f); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM attachment_chunks WHERE attachment_id = $1`, f.id); err != nil {
			return err
		}
		tx.erased.content = true
		if err := tx.Exec(`UPDATE attachments SET removed = TRUE WHERE id = $1`, f.id); err != nil {
			return err
		}
		if err := tx.record(t, store.Event{Kind: EventDetached, Before: f.Name}); err != nil {
			return err
		}
		return tx.save(t)
	})
}

// findAttachment finds a file that the caller may read, by its id or its URL.
func (tx *tx) findAttachment(ref string) (Attachment, error) {
	missing := NotFound.Errorf("There is no attachment %s. Give an id from a task's attachments.", textutil.Quote(ref))
	publicID := idAtEnd(ref)
	taskID, err := tx.QueryID(`SELECT task_id FROM attachments WHERE public_id = $1`, publicID)
	if err != nil {
		return Attachment{}, err
	}
	if taskID == 0 {
		return Attachment{}, missing
	}
	t, err := tx.task(taskID)
	if err != nil {
		return Attachment{}, err
	}
	ok, err := tx.seesFilesOf(t)
	if err != nil {
		return Attachment{}, err
	}
	if !ok {
		return Attachment{}, missing
	}
	found, err := tx.attachments(t.project, `f.public_id = $1 AND NOT f.removed`, publicID)
	if err != nil {
		return Attachment{}, err
	}
	if tx.Me.SubmitOnly && len(found) > 0 {
		// An A2A artifact stays the sender's after its task is reopened.
		if kept, err := delegation.HasFile(tx.Tx, found[0].id); kept || err != nil {
			found[0].By = withoutAddress(found[0].By)
			return found[0], err
		}
	}
	if tx.Me.SubmitOnly {
		if found, err = tx.seenFiles(t, found); err != nil || len(found) == 0 {
			return Attachment{}, cmp.Or[error](err, missing)
		}
	}
	if len(found) == 0 {
		return Attachment{}, NotFound.Errorf("A person removed that attachment from %s.", t.key())
	}
	return found[0], nil
}

// idAtEnd returns the id in ref, which is an id or a URL that ends in one. For anything else it returns "".
func idAtEnd(ref string) string {
	if m := taskRef.FindStringSubmatch(textutil.NameKey(ref)); m != nil {
		return m[3]
	}
	return ""
}

// seesFilesOf reports whether the caller may read a task's files. Besides the tasks that it sees, a token for one task
// may read the files of that task's ended blockers, since its brief lists them.
func (tx *tx) seesFilesOf(t *task) (bool, error) {
	ok, err := tx.sees(t)
	if err != nil {
		return false, err
	}
	if ok || tx.Me.TaskID == 0 || !t.status.Ended() {
		return ok, nil
	}
	own, err := tx.findTask("")
	if err != nil {
		return false, err
	}
	blockers, err := tx.blockers(own)
	return slices.ContainsFunc(blockers, func(b Blocker) bool { return b.id == t.id }), err
}

// attachments lists the attachments that meet an SQL condition, oldest first. In the condition, f is the attachment and
// t its task. It checks no access.
func (tx *tx) attachments(p *project, condition string, args ...any) ([]Attachment, error) {
	all, err := sqldb.All(tx.SQL, func(r sqldb.Row) (f Attachment, err error) {
		var number int64
		var at store.Instant
		err = r.Scan(&f.id, &f.ID, &f.taskID, &number, &f.Name, &f.MediaType, &f.Size,
			&f.Width, &f.Height, &f.SHA256, &f.addedBy, &at, &f.Removed, &f.Replaced)
		f.Task, f.At = store.TaskKey(p.Key, number), at.Time()
		return f, err
	}, `SELECT f.id, f.public_id, t.id, t.number, f.name, f.media_type, f.size, f.width, f.height, f.sha256, f.added_by, f.added_at, f.removed, f.replaced
		FROM attachments f JOIN tasks t ON t.id = f.task_id WHERE `+condition+` ORDER BY f.id`, args...)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(all, func(f Attachment) (_ Attachment, err error) {
		f.By, err = tx.Who(f.addedBy)
		return f, err
	})
}

// attachmentsOf lists a task's current files and, separately, the earlier versions that were replaced.
func (tx *tx) attachmentsOf(p *project, taskID store.RowID) (current, replaced []Attachment, err error) {
	all, err := tx.attachments(p, `t.id = $1 AND NOT f.removed`, taskID)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range all {
		if f.Replaced {
			replaced = append(replaced, f)
		} else {
			current = append(current, f)
		}
	}
	return current, replaced, nil
}

// addRelativesFiles adds to a brief the files of its subtasks, and of those blockers that have ended.
func (tx *tx) addRelativesFiles(s *Task, t *task) (err error) {
	for i := range s.BlockedBy {
		if b := &s.BlockedBy[i]; b.Status.Ended() {
			b.Attachments, _, err = tx.attachmentsOf(t.project, b.id)
			if err != nil {
				return err
			}
		}
	}
	if len(s.Subtasks) == 0 {
		return nil
	}
	files, err := tx.attachments(t.project,
		`t.id IN (SELECT id FROM tasks WHERE parent_id = $1 ORDER BY `+stepOrder+` LIMIT $2) AND NOT f.removed AND NOT f.replaced`,
		t.id, maxSubtasksAtOnce)
	if err != nil {
		return err
	}
	byTask := map[string][]Attachment{}
	for _, f := range files {
		byTask[f.Task] = append(byTask[f.Task], f)
	}
	for i := range s.Subtasks {
		s.Subtasks[i].Attachments = byTask[s.Subtasks[i].Key]
	}
	return nil
}

// The table review_attachments holds the files that a question of any kind shows. They are always files of the question's own
// task, so whoever sees the question may read them, and they are exported and deleted with it.

// maxShownFiles is how many files an asker can show with one question.
const maxShownFiles = 20

// findFilesToShow finds the files of t that an asker names. It returns each once, oldest first.
func (tx *tx) findFilesToShow(t *task, refs []string) ([]Attachment, error) {
	if len(refs) == 0 {
		return nil, nil
	}
	if t.id == 0 {
		return nil, Invalid.Errorf("A question can show only its task's files. Attach them to a task, and ask on that task.")
	}
	files, err := tx.attachments(t.project, `t.id = $1 AND NOT f.removed`, t.id)
	if err != nil {
		return nil, err
	}
	ids, err := sliceutil.Map(refs, func(ref string) (string, error) { return fileID(t, files, ref) })
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(files, func(f Attachment) bool { return !slices.Contains(ids, f.ID) }), nil
}

// fileID returns the id of the one file that ref means. A name means the current file of that name.
func fileID(t *task, files []Attachment, ref string) (string, error) {
	id := idAtEnd(ref)
	var named []string
	for _, f := range files {
		if f.ID == id {
			return id, nil
		}
		if f.Name == ref && !f.Replaced {
			named = append(named, f.ID)
		}
	}
	switch len(named) {
	case 0:
		return "", NotFound.Errorf("%s has no attachment %s. Attach the file to it first, and give its id or name.", t.key(), textutil.Quote(ref))
	case 1:
		return named[0], nil
	}
	return "", Invalid.Errorf("%s has several files named %s. Give one of their ids: %s.", t.key(), textutil.Quote(ref), textutil.Join(named))
}

func (tx *tx) showFilesWith(q *question, files []Attachment) error {
	return sliceutil.ForEach(files, func(f Attachment) error {
		return tx.Exec(`INSERT INTO review_attachments (question_id, attachment_id) VALUES ($1, $2)`, q.id, f.id)
	})
}

// shownFiles returns the files that a question shows, whatever has been attached or removed since. It is nil if there are none.
func (tx *tx) shownFiles(t *task, questionID store.RowID) ([]Attachment, error) {
	files, err := tx.attachments(t.project, `f.id IN (SELECT attachment_id FROM review_attachments WHERE question_id = $1)`, questionID)
	if len(files) == 0 {
		return nil, err
	}
	// A worker's diff is attached last, and must not be read after a diff that its command wrote.
	if i := slices.IndexFunc(files, func(f Attachment) bool { return f.Name == deferral.DiffName && f.By != nil && f.By.IsAssistant() }); i > 0 {
		files = slices.Concat(files[i:i+1], files[:i], files[i+1:])
	}
	return files, nil
}

// mayRemove refuses to remove a file that an open question shows, or that a review or an approval accepted. Admins may remove an
// accepted one, so that a leaked secret can still be taken down.
func (tx *tx) mayRemove(f Attachment) error {
	questions, err := sqldb.All(tx.SQL, func(r sqldb.Row) (q question, err error) {
		err = r.Scan(&q.publicID, &q.kind, &q.state)
		return q, err
	}, `SELECT q.public_id, q.kind, q.state FROM review_attachments r JOIN questions q ON q.id = r.question_id
		WHERE r.attachment_id = $1 ORDER BY q.id`, f.id)
	if err != nil {
		return err
	}
	accepted := false
	for _, q := range questions {
		switch {
		case q.state == Unanswered && q.kind == Review:
			return Conflict.Errorf("%s is part of the work under review. Accept or decline that first.", textutil.Quote(f.Name))
		case q.state == Unanswered:
			return Conflict.Errorf("%s is shown with the open question %s. Answer or decline that first.", textutil.Quote(f.Name), q.publicID)
		case q.state == Accepted && q.kind.IsDecision():
			accepted = true
		}
	}
	if accepted {
		return tx.Me.MustBeAdmin("remove a file that a review or an approval accepted")
	}
	return nil
}
