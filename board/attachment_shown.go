package board

import (
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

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
