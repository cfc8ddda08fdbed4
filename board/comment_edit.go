package board

import (
	"cmp"
	"context"
	"slices"

	"docket/board/delegation"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/notify"
	"docket/board/reference"
)

// CommentChange is a comment's new text.
type CommentChange struct {
	Comment, Body string
	// Version, if set, is the [Comment.Version] that the author began from. The edit is refused with [ErrChanged] if another came between.
	Version string
}

// EditComment replaces the text of one of the actor's own comments, on an open or an ended task. The task keeps the old text nowhere.
// Whoever the edit newly mentions is told, and on an open task a message becomes unseen again.
func (b *Board) EditComment(ctx context.Context, a Actor, e CommentChange) (Comment, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (none Comment, _ error) {
		c, t, err := tx.findCommentRow(e.Comment)
		if err != nil {
			return none, err
		}
		if !tx.wrote(c) {
			return none, Forbidden.Errorf("Only its author can edit the comment %s. Add a comment to %s instead.", c.ID, t.key())
		}
		if e.Body == c.Body {
			return tx.comment(c.id)
		}
		if e.Version != "" && e.Version != c.Version() {
			return none, Conflict.Errorf("This comment has been edited since you began, so nothing was saved.").Matching(ErrChanged)
		}
		if err := cmp.Or(refusal.CheckSize("comment", e.Body, refusal.MaxBody), refusal.CheckPresent("comment", e.Body)); err != nil {
			return none, err
		}
		if err := tx.editComment(t, c, e.Body); err != nil {
			return none, err
		}
		return tx.comment(c.id)
	})
}

// DeleteComment removes a comment and every copy of its text, for good. Its author can, and so can an admin. History keeps who
// wrote it, who deleted it, and when. It returns the comment without its text.
func (b *Board) DeleteComment(ctx context.Context, a Actor, id string) (Comment, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (none Comment, _ error) {
		c, t, err := tx.findCommentRow(id)
		if err != nil {
			return none, err
		}
		if !tx.wrote(c) && tx.Me.MustBeAdmin("") != nil {
			return none, Forbidden.Errorf("Only its author or an admin can delete the comment %s.", c.ID)
		}
		tx.AllowArchived() // for the copies
		if err := tx.deleteWithCopies(c); err != nil {
			return none, err
		}
		by, err := tx.Who(c.author)
		return Comment{ID: c.ID, Task: t.key(), By: by, At: c.At, Deleted: true}, err
	})
}

func (tx *tx) findCommentRow(publicID string) (commentRow, *task, error) {
	id, t, err := tx.findCommentOrQuestion("comment", publicID)
	if err != nil {
		return commentRow{}, nil, err
	}
	c, err := scanComment(tx.Row(selectComment+` WHERE id = $1`, id))
	return c, t, err
}

func (tx *tx) wrote(c commentRow) bool { return c.author != 0 && c.author == tx.Me.ID }

func (tx *tx) editComment(t *task, c commentRow, body string) error {
	if err := tx.mustNotBeA2AMessage(c); err != nil {
		return err
	}
	// Each edit gets a later time than the last, since [Comment.Version] tells them apart by it.
	editedAt := tx.Now
	if !c.EditedAt.IsZero() {
		editedAt = max(editedAt, store.InstantOf(c.EditedAt)+1)
	}
	if err := tx.Exec(`UPDATE comments SET body = $2, edited_at = $3 WHERE id = $1`, c.id, body, editedAt); err != nil {
		return err
	}
	if err := tx.replaceTerms(commentTerms, c.id); err != nil {
		return err
	}
	if err := (reference.Source{Task: t.id, Comment: c.id}).Replace(tx.Tx, body); err != nil {
		return err
	}
	if err := notify.ReplaceComment(tx.Tx, t.project.ProjectRow, t.id, c.ID, textutil.Excerpt(body, refusal.MaxLine)); err != nil {
		return err
	}
	added, removed, err := tx.replaceMentions(t, c, body)
	if err != nil {
		return err
	}
	if err := tx.resendMessage(t, c.id, added, removed); err != nil {
		return err
	}
	edited := store.Event{Kind: EventCommentEdited, Subject: c.id}
	if err := tx.tellMentioned(t, edited, body, added); err != nil {
		return err
	}
	if err := tx.recordOnComment(t, edited); err != nil {
		return err
	}
	return tx.eraseCommentCopies(t.project, []commentRow{c}, false)
}

// mustNotBeA2AMessage refuses a comment whose text the A2A history holds. It asks of the comment's original too, since a step that
// has left its tree is no longer beneath the task that got the message.
func (tx *tx) mustNotBeA2AMessage(c commentRow) error {
	linked, err := tx.linkedCopies(c)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(linked, func(same commentRow) error {
		sent, err := delegation.FindSent(tx.Tx, same.taskID, same.author, same.Body)
		if err != nil || len(sent) == 0 {
			return err
		}
		return Conflict.Errorf("The comment %s is a message that was sent over A2A, so it cannot be edited. Send another, or delete it.", c.ID)
	})
}

// replaceMentions stores whom an edited comment mentions, and returns whom the edit added and removed.
func (tx *tx) replaceMentions(t *task, c commentRow, body string) (added, removed []store.RowID, err error) {
	addedAt := map[store.RowID]store.Instant{}
	err = tx.Rows(func(r sqldb.Row) error {
		var id store.RowID
		var at store.Instant
		err := r.Scan(&id, &at)
		addedAt[id] = at
		return err
	}, `SELECT actor_id, added_at FROM mentions WHERE comment_id = $1`, c.id)
	if err != nil {
		return nil, nil, err
	}
	// The old text is read too, since an imported comment has no rows.
	before, err := tx.mentionsIn(t, c.Body)
	if err != nil {
		return nil, nil, err
	}
	if err := tx.Exec(`DELETE FROM mentions WHERE comment_id = $1`, c.id); err != nil {
		return nil, nil, err
	}
	now, err := tx.recordMentions(t, c.id, body)
	if err != nil {
		return nil, nil, err
	}
	for _, id := range now {
		at, known := addedAt[id]
		delete(addedAt, id)
		if !known && before[id] == nil {
			at, added = tx.Now, append(added, id)
		}
		if err := tx.Exec(`UPDATE mentions SET added_at = $3 WHERE comment_id = $1 AND actor_id = $2`, c.id, id, at); err != nil {
			return nil, nil, err
		}
	}
	for id := range addedAt {
		removed = append(removed, id)
	}
	return added, removed, nil
}

// resendMessage brings a comment's receipts up to date after an edit. An assistant that it no longer mentions is no longer sent
// it, unless that one has worked on the task: the comment may have come from "Send to NAME", which needs no mention.
func (tx *tx) resendMessage(t *task, commentID store.RowID, added, removed []store.RowID) error {
	err := sliceutil.ForEach(removed, func(id store.RowID) error {
		return tx.Exec(`DELETE FROM messages WHERE comment_id = $1 AND assistant_id = $2
			AND NOT EXISTS (SELECT 1 FROM claims WHERE task_id = $3 AND assistant_id = $2)`, commentID, id, t.id)
	})
	if err != nil {
		return err
	}
	if err := tx.sendMessage(t, commentID, added, ""); err != nil || t.status.Ended() {
		return err
	}
	isMessage, err := tx.Change(markUnseen+`, losses = 0 WHERE comment_id = $1`, commentID)
	if err != nil || !isMessage || t.claim == nil {
		return err
	}
	return tx.inheritMessages(t)
}

// deleteWithCopies deletes a comment, and the others that hold its text because a tree was sent or an A2A message went to several
// steps. The caller need not see those, and is told nothing of them.
func (tx *tx) deleteWithCopies(first commentRow) error {
	byProject, found := map[*project][]commentRow{}, map[store.RowID]bool{first.id: true}
	for queue := []commentRow{first}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		t, err := tx.task(c.taskID)
		if err != nil {
			return err
		}
		byProject[t.project] = append(byProject[t.project], c)
		onSteps, err := tx.eraseSentMessage(c)
		if err != nil {
			return err
		}
		linked, err := tx.linkedCopies(c)
		if err != nil {
			return err
		}
		for _, other := range slices.Concat(onSteps, linked) {
			if !found[other.id] {
				found[other.id], queue = true, append(queue, other)
			}
		}
	}
	for p, comments := range byProject {
		if err := tx.deleteComments(p, comments); err != nil {
			return err
		}
	}
	return nil
}

// linkedCopies lists a comment, its original and all the copies of that, unless an edit has given one another text.
func (tx *tx) linkedCopies(c commentRow) ([]commentRow, error) {
	original, err := sqldb.Value[string](tx.SQL, `SELECT COALESCE(copy_of, public_id) FROM comments WHERE id = $1`, c.id)
	if err != nil {
		return nil, err
	}
	return sqldb.All(tx.SQL, scanComment, selectComment+` WHERE (public_id = $1 OR copy_of = $1) AND COALESCE(author_id, 0) = $2 AND body = $3
		AND EXISTS (SELECT 1 FROM tasks t JOIN projects p ON p.id = t.project_id WHERE t.id = comments.task_id AND `+store.ProjectExists+`)
		ORDER BY id`, original, int64(c.author), c.Body)
}

// eraseSentMessage erases the A2A message that a comment was made from, if any. It returns the other comments that were made from
// it, one on each step that was open.
func (tx *tx) eraseSentMessage(c commentRow) (copies []commentRow, _ error) {
	sent, err := delegation.FindSent(tx.Tx, c.taskID, c.author, c.Body)
	if err != nil || len(sent) == 0 {
		return nil, err
	}
	if err := sliceutil.ForEach(sent, func(s delegation.Sent) error { return s.EraseWords(tx.Tx) }); err != nil {
		return nil, err
	}
	return sqldb.All(tx.SQL, scanComment, selectComment+` WHERE task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = $1)
		AND task_id <> $2 AND author_id = $3 AND at = $4 AND body = $5 ORDER BY id`, sent[0].TaskID, c.taskID, c.author, store.InstantOf(c.At), c.Body)
}

func (tx *tx) deleteComments(p *project, comments []commentRow) error {
	if err := sliceutil.ForEach(comments, tx.deleteComment); err != nil {
		return err
	}
	return tx.eraseCommentCopies(p, comments, true)
}

// deleteComment also removes the comment's mentions and receipts. Its events stay, with its public id in place of its row.
func (tx *tx) deleteComment(c commentRow) error {
	t, err := tx.task(c.taskID)
	if err != nil {
		return err
	}
	deleted := store.Event{Kind: EventCommentDeleted, Subject: c.id}
	if !tx.wrote(c) {
		deleted.After, err = tx.NameOf(c.author)
		if err != nil {
			return err
		}
	}
	// The event comes first, since its notices are made from the row. They lose their text with the others.
	if err := tx.recordOnComment(t, deleted); err != nil {
		return err
	}
	if err := notify.ReplaceComment(tx.Tx, t.project.ProjectRow, t.id, c.ID, ""); err != nil {
		return err
	}
	err = tx.Exec(`UPDATE events SET subject_id = NULL, old_value = $3 WHERE task_id = $1 AND subject_id = $2 AND kind IN `+commentEvents,
		t.id, c.id, c.ID)
	if err != nil {
		return err
	}
	if err := (reference.Source{Task: t.id, Comment: c.id}).Replace(tx.Tx, ""); err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM comment_terms WHERE docid = $1`, c.id); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM comments WHERE id = $1`, c.id)
}

// eraseCommentCopies takes the old texts of comments out of handles' stored replies and the database's files. A reply does not get
// an edited text instead, since its reader may not be allowed to see that. It still counts the comment, and so says that there is
// more to read.
func (tx *tx) eraseCommentCopies(p *project, comments []commentRow, deleted bool) error {
	ids := map[string]bool{}
	for _, c := range comments {
		ids[c.ID] = true
	}
	err := tx.editReplies(p, func(r *HandleReply) (found bool) {
		isGone := func(c Comment) bool {
			found = found || ids[c.ID]
			return ids[c.ID]
		}
		carriesGone := func(m Message) bool { return isGone(m.Comment) }
		r.Waited.Messages = slices.DeleteFunc(r.Waited.Messages, carriesGone)
		if t := r.Task; t != nil {
			listed := len(t.Comments)
			t.Messages, t.Comments = slices.DeleteFunc(t.Messages, carriesGone), slices.DeleteFunc(t.Comments, isGone)
			if deleted {
				t.CommentCount -= listed - len(t.Comments)
			}
		}
		return found
	})
	if err != nil {
		return err
	}
	tx.erased.content = true
	return tx.PurgeSearch()
}
