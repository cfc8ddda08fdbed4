package board

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/reference"
)

const selectComment = `SELECT id, task_id, author_id, public_id, at, body, edited_at, EXISTS (SELECT 1 FROM messages WHERE comment_id = comments.id)
	FROM comments`

// Comment is a remark on a task.
type Comment struct {
	ID   string    `json:"ID"`
	Task string    `json:"Task"`
	By   *Who      `json:"By"`
	At   time.Time `json:"At"`
	Body string    `json:"Body"`
	// Mentions holds the @names in Body that matched somebody, as they were written but without the @.
	Mentions []string `json:"Mentions"`
	// Receipts has one for each assistant to which the comment is a message.
	Receipts []MessageReceipt `json:"Receipts,omitzero"`
	// EditedAt is when its text last changed, if it has.
	EditedAt time.Time `json:"EditedAt,omitzero"`
	// Deleted is set in the reply to a deletion, and in the events of a deleted comment, which have only its ID.
	Deleted bool `json:"Deleted,omitzero"`
}

// Project is the key of the project that the comment is in.
func (c Comment) Project() string {
	project, _, _ := strings.Cut(c.Task, "-")
	return project
}

// Version identifies the comment with its present text, for [Board.CollectMessages] and [CommentChange]. Until an edit it is the ID.
func (c Comment) Version() string {
	if c.EditedAt.IsZero() {
		return c.ID
	}
	return c.ID + "." + strconv.FormatInt(c.EditedAt.UnixMilli(), 10)
}

// NewComment describes a comment to add.
type NewComment struct {
	Task string `json:"Task"`
	Body string `json:"Body"`
	// ClaimID names a claim to renew. If Task is empty, the claimed task is used.
	ClaimID   string `json:"ClaimID"`
	RequestID string `json:"RequestID"`
	// To names an assistant to which a person sends the comment as a message, as if Body mentioned it.
	To string `json:"To,omitzero"`
}

// commentRow is a comment whose task and author are still only ids.
type commentRow struct {
	id, taskID, author store.RowID
	isMessage          bool
	Comment
}

// AddComment adds a comment to a task, open or ended, and returns the actor's [Standing] on that task.
func (b *Board) AddComment(ctx context.Context, a Actor, n NewComment) (Comment, Standing, error) {
	var standing Standing
	ctx = expecting(ctx, a, named{task: n.Task, claimID: n.ClaimID})
	c, err := inTxResult(ctx, b, a, store.Write|store.OpenToSubmitters, func(tx *tx) (Comment, error) {
		r, err := findRequest(tx, n.RequestID, n)
		if err != nil {
			return Comment{}, err
		}
		if r.seen() {
			standing, err = tx.standingOn(r.task)
			if err != nil {
				return Comment{}, err
			}
			return tx.findComment(r.resultID)
		}
		if err := cmp.Or(refusal.CheckSize("comment", n.Body, refusal.MaxBody), refusal.CheckPresent("comment", n.Body)); err != nil {
			return Comment{}, err
		}
		t, _, err := tx.findTaskAndRenew(n.Task, n.ClaimID)
		if err != nil {
			return Comment{}, err
		}
		c, err := tx.addComment(t, n.Body, n.To)
		if err != nil {
			return Comment{}, err
		}
		standing, err = tx.standingOn(t)
		if err != nil {
			return Comment{}, err
		}
		return c, tx.saveRequest(r, t, c.ID)
	})
	return c, standing, err
}

func (tx *tx) addComment(t *task, body, to string) (Comment, error) {
	added, err := tx.Add(`INSERT INTO comments (public_id, task_id, author_id, at, body) VALUES ($1, $2, $3, $4, $5)`,
		textutil.NewID(), t.id, tx.Me.ID, tx.Now, body)
	if err != nil {
		return Comment{}, err
	}
	id := store.RowID(added)
	if err := tx.indexComment(t, id, body); err != nil {
		return Comment{}, err
	}
	mentioned, err := tx.recordMentions(t, id, tx.mentionsFrom(body))
	if err != nil {
		return Comment{}, err
	}
	if err := tx.sendMessage(t, id, mentioned, to); err != nil {
		return Comment{}, err
	}
	if err := tx.recordOnComment(t, store.Event{Kind: EventCommented, Subject: id}); err != nil {
		return Comment{}, err
	}
	tx.Ahead(func() {
		_, _ = tx.comment(id)
		_, _ = tx.unseenMessages(t)
	})
	return tx.comment(id)
}

// indexComment adds a new comment to search, and records the keys that it names.
func (tx *tx) indexComment(t *task, id store.RowID, body string) error {
	if err := tx.index(commentTerms, document{id, body}); err != nil {
		return err
	}
	return reference.Source{Task: t.id, Comment: id}.Add(tx.Tx, body)
}

// recordOnComment records that a comment was added, edited or deleted, which counts as an update of its task.
func (tx *tx) recordOnComment(t *task, e store.Event) error {
	if err := tx.record(t, e); err != nil {
		return err
	}
	t.updatedAt = tx.Now // no refresh, since a comment changes neither status nor readiness
	return tx.writeRow(t)
}

// Comments lists a task's comments, newest first.
func (b *Board) Comments(ctx context.Context, a Actor, task string, p Paging) (Page[Comment], error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Page[Comment], error) { return pageOfTaskRows(tx, task, "comments", p, tx.comment) })
}

// Comment returns one comment by its id.
func (b *Board) Comment(ctx context.Context, a Actor, id string) (Comment, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Comment, error) { return tx.findComment(id) })
}

func (tx *tx) findComment(publicID string) (Comment, error) {
	id, _, err := tx.findCommentOrQuestion("comment", publicID)
	if err != nil {
		return Comment{}, err
	}
	return tx.comment(id)
}

func scanComment(r sqldb.Row) (c commentRow, err error) {
	err = r.Scan(&c.id, &c.taskID, &c.author, &c.ID, store.ScanTime(&c.At), &c.Body, store.ScanTime(&c.EditedAt), &c.isMessage)
	return c, err
}

func (tx *tx) comment(id store.RowID) (Comment, error) {
	c, err := scanComment(tx.Row(selectComment+` WHERE id = $1`, id))
	if err != nil {
		return Comment{}, err
	}
	return tx.showComment(c)
}

// latestComments returns a task's latest 10 comments, oldest first.
func (tx *tx) latestComments(t *task) ([]Comment, error) {
	rows, err := sqldb.All(tx.SQL, scanComment, selectComment+` WHERE task_id = $1 ORDER BY id DESC LIMIT $2`, t.id, latestComments)
	if err != nil {
		return nil, err
	}
	slices.Reverse(rows)
	return sliceutil.Map(rows, tx.showComment)
}

func (tx *tx) showComment(row commentRow) (Comment, error) {
	c := row.Comment
	t, err := tx.task(row.taskID)
	if err != nil {
		return c, err
	}
	c.Task = t.key()
	if tx.Me.SubmitOnly {
		by, err := tx.Who(row.author)
		return Comment{ID: c.ID, Task: c.Task, By: withoutAddress(by), At: c.At, Body: c.Body, EditedAt: c.EditedAt}, err
	}
	if strings.Contains(c.Body, "@") {
		c.Mentions, err = sqldb.Values[string](tx.SQL, `SELECT written FROM mentions WHERE comment_id = $1 ORDER BY length(written) DESC`, row.id)
		if err != nil {
			return c, err
		}
	}
	if row.isMessage {
		c.Receipts, err = tx.messageReceipts(row.id)
		if err != nil {
			return c, err
		}
	}
	c.By, err = tx.Who(row.author)
	return c, err
}
