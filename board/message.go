package board

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// A message is a comment to an assistant, from a person or from whoever sent the task over A2A.
// Operations return the caller's unseen messages, but never mark them as
// seen: only the code that writes the reply knows whether a message fitted in it, and whether it has a body at all. That code
// calls [Board.CollectMessages] last.

// maxMessages is how many unseen messages an operation returns. The rest follow as those are collected.
const maxMessages = 50

// ErrUnseenMessage is matched by the refusal to complete a task that has a message which the caller has not seen.
var ErrUnseenMessage = &Error{Code: Conflict, Message: "The task has a message that you have not seen."}

// Message is a comment that was sent to the caller, and that it has not seen.
type Message struct {
	Comment
	// Collectable is false if the caller may be a copy of the assistant that does not work on the task.
	// The message then stays unseen, for the copy that does or will.
	Collectable bool `json:"Collectable"`
}

// MessageReceipt says whether one assistant has seen a comment that was sent to it.
type MessageReceipt struct {
	To Who `json:"To"`
	// SeenAt is zero until a reply has carried the whole message.
	SeenAt time.Time `json:"SeenAt"`
}

// Messages returns the actor's unseen messages on up to 100 tasks, oldest first.
func (b *Board) Messages(ctx context.Context, a Actor, tasks ...string) ([]Message, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) ([]Message, error) {
		found, err := tx.findTasks(tasks)
		if err != nil {
			return nil, err
		}
		return tx.unseenMessages(found...)
	})
}

// sendMessage makes a person's comment a message to each assistant that it mentions, and to the one that to names, if any.
// A message to an earlier holder also goes to the present one, since the sender's page may be out of date.
func (tx *tx) sendMessage(t *task, commentID store.RowID, mentioned []store.RowID, to string) error {
	if tx.Me.Kind != store.PersonActor {
		if to != "" {
			return Forbidden.Errorf("Only a person who is signed in can send a message.")
		}
		return nil
	}
	if to != "" {
		who, err := tx.findActive(to, t.project)
		if err != nil {
			return err
		}
		if !who.IsAssistant() {
			return Invalid.Errorf("%s is not an assistant. Mention them with @ instead.", who.Name)
		}
		mentioned = append(mentioned, who.ID)
	}
	err := sliceutil.ForEach(sliceutil.Unique(mentioned), func(id store.RowID) error {
		who, err := tx.Who(id)
		if err != nil || !who.IsAssistant() {
			return err
		}
		return tx.Exec(`INSERT INTO messages (comment_id, assistant_id, task_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, commentID, id, t.id)
	})
	if err != nil || len(mentioned) == 0 || t.claim == nil {
		return err
	}
	return tx.inheritMessages(t)
}

// inheritMessages sends a task's holder the messages that its earlier holders never saw, since those were about the work.
func (tx *tx) inheritMessages(t *task) error {
	return tx.Exec(`INSERT INTO messages (comment_id, assistant_id, task_id)
		SELECT m.comment_id, CAST($2 AS BIGINT), m.task_id FROM messages m WHERE m.task_id = $1 AND m.seen_at IS NULL
			AND EXISTS (SELECT 1 FROM claims c WHERE c.task_id = $1 AND c.assistant_id = m.assistant_id)
		ON CONFLICT DO NOTHING`, t.id, t.claim.assistantID)
}

// unseenMessages returns the caller's oldest unseen messages on some tasks, which the caller must be able to see.
func (tx *tx) unseenMessages(tasks ...*task) ([]Message, error) {
	if !tx.Me.IsAssistant() {
		return nil, nil
	}
	var ids []store.RowID
	for _, t := range tasks {
		ids = append(ids, t.id)
	}
	var w sqldb.Where
	sqldb.In(&w, "task_id", ids)
	w.And(`assistant_id = ? AND seen_at IS NULL`, tx.Me.ID)
	comments, err := tx.QueryIDs(`SELECT comment_id FROM messages`+w.String(), w.Args...)
	if err != nil || len(comments) == 0 {
		return nil, err
	}
	// Sorted here, since with ORDER BY SQLite would walk all of the assistant's unseen messages, on every task.
	slices.Sort(comments)
	return sliceutil.Map(comments[:min(len(comments), maxMessages)], tx.message)
}

// latestMessages returns the caller's latest unseen messages in its scope, oldest first. It takes the latest, so that messages
// on long-ended tasks cannot crowd out new ones.
func (tx *tx) latestMessages(projectIDs []store.RowID) ([]Message, error) {
	w := tx.ofTasks("m.task_id", projectIDs)
	w.And(`m.assistant_id = ? AND m.seen_at IS NULL`, tx.Me.ID)
	messages, err := store.LoadAll(tx.Tx, tx.message,
		fmt.Sprintf(`SELECT m.comment_id FROM messages m%sORDER BY m.comment_id DESC LIMIT %d`, w.String(), maxMessages), w.Args...)
	slices.Reverse(messages)
	return messages, err
}

func (tx *tx) message(commentID store.RowID) (m Message, err error) {
	row, err := scanComment(tx.Row(selectComment+` WHERE id = $1`, commentID))
	if err != nil {
		return m, err
	}
	t, err := tx.task(row.taskID)
	if err != nil {
		return m, err
	}
	m.Comment, err = tx.showComment(row)
	if err != nil {
		return m, err
	}
	m.Collectable, err = tx.mayCollectOn(t)
	return m, err
}

// mayCollectOn reports whether the caller may collect its messages on a task. While its assistant holds the task, they are for
// the copy that does the work. That one is known by giving the claim's id or using the claim's token. If the claim has no
// instance name and no token, nothing suggests that there are copies, and any caller that could be the holder counts.
// Between claims, the messages of an earlier holder are kept for the next run.
func (tx *tx) mayCollectOn(t *task) (bool, error) {
	c := t.claim
	switch {
	case tx.Me.ReadOnly:
		return false, nil
	case c == nil && !t.status.Ended():
		claimed, err := tx.Exists(`SELECT 1 FROM claims WHERE task_id = $1 AND assistant_id = $2`, t.id, tx.Me.ID)
		return !claimed, err
	case !tx.holds(t):
		return true, nil
	case c.given, c.id == tx.Me.ClaimID:
		return true, nil
	case c.instance != "", tx.Me.ClaimID != "":
		return false, nil
	}
	delegated, err := tx.Exists(`SELECT 1 FROM tokens WHERE claim_id = $1`, c.id)
	return !delegated, err
}

// holds reports whether the caller's assistant has the claim on a task.
func (tx *tx) holds(t *task) bool { return t.claim != nil && t.claim.assistantID == tx.Me.ID }

func (tx *tx) messageReceipts(commentID store.RowID) ([]MessageReceipt, error) {
	type row struct {
		to     store.RowID
		seenAt time.Time
	}
	rows, err := sqldb.All(tx.SQL, func(r sqldb.Row) (m row, err error) {
		err = r.Scan(&m.to, store.ScanTime(&m.seenAt))
		return m, err
	}, `SELECT m.assistant_id, m.seen_at FROM messages m JOIN actors a ON a.id = m.assistant_id WHERE m.comment_id = $1 ORDER BY a.name_key`, commentID)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(rows, func(m row) (MessageReceipt, error) {
		to, err := tx.Who(m.to)
		if err != nil {
			return MessageReceipt{}, err
		}
		return MessageReceipt{To: *to, SeenAt: m.seenAt}, nil
	})
}

// unseenError refuses a completion, and takes the messages that are in the way out of the transaction that is rolled back.
type unseenError struct {
	refusal  *Error
	messages []Message
}

func newUnseenError(t *task, messages []Message) *unseenError {
	// Whichever copy completes the task has done the work, even without a claim.
	for i := range messages {
		messages[i].Collectable = true
	}
	e := Conflict.Errorf("%s was not completed, since %s sent you a message that you had not seen. Take it into account, then finish again.",
		t.key(), messages[0].By.Name)
	return &unseenError{e.Matching(ErrUnseenMessage), messages}
}

func (e *unseenError) Error() string { return e.refusal.Error() }

func (e *unseenError) Unwrap() error { return e.refusal }

// messagesIn returns the messages for which err refused a completion, if it did.
func messagesIn(err error) []Message {
	if e, ok := errors.AsType[*unseenError](err); ok {
		return e.messages
	}
	return nil
}

// missedMessages returns the oldest messages that an assistant had not seen when it submitted its work for a review, with those
// that were sent during the review. They are not
// stored in the review, whose text becomes the outcome, which the tasks that it blocks can read.
func (tx *tx) missedMessages(t *task, review *question) ([]Comment, error) {
	return store.LoadAll(tx.Tx, tx.comment, `SELECT c.id FROM comments c JOIN messages m ON m.comment_id = c.id AND m.assistant_id = $2
		WHERE c.task_id = $1 AND (c.at <= $3 OR c.at < $5 OR $6) AND (m.seen_at IS NULL OR m.seen_at > $3) ORDER BY c.id LIMIT $4`,
		t.id, review.askedBy, review.askedAt, maxMessages, review.endedAt, review.state == Unanswered)
}
