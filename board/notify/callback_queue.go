package notify

import (
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

const (
	// These limit how many callbacks are being sent at one time, by all nodes together.
	maxCallsOfToken = 4
	maxCalls        = 32
	// maxWaitingCalls is how many changes wait for one callback. The oldest make room for later ones.
	maxWaitingCalls = 20

	// idle is the next_at of a callback with nothing to send, which keeps it out of the search for what is due.
	idle store.Instant = 1 << 62
)

// Progress is how far a task has come, as one token sees it. It holds no text, so a queued one has nothing to erase or to leak.
type Progress struct {
	State string `json:"state"`
	// Question is the id of the question that the token is asked to relay, if there is one.
	Question string `json:"question,omitempty"`
	Ended    bool   `json:"ended,omitempty"`
}

func (p Progress) mark() string { return p.State + " " + p.Question }

// QueueCallbacks queues a notice for each callback of these tasks whose progress is not what it was last told. progressOf runs
// with the callback's token as the caller. It reports false if that token cannot see the task.
func QueueCallbacks(tx *store.Tx, tasks []store.RowID, progressOf func(taskID store.RowID) (Progress, bool, error)) error {
	for some := range slices.Chunk(tasks, 500) {
		var w sqldb.Where
		sqldb.In(&w, "task_id", some)
		w.And(`task_id IS NOT NULL AND ended_at IS NULL`)
		open, err := store.LoadAll(tx, func(id store.RowID) (channel, error) { return loadChannel(tx, id) }, `SELECT id FROM channels`+w.String(), w.Args...)
		if err != nil {
			return err
		}
		if err := sliceutil.ForEach(open, func(c channel) error { return queueCallback(tx, c, progressOf) }); err != nil {
			return err
		}
	}
	return nil
}

func queueCallback(tx *store.Tx, c channel, progressOf func(taskID store.RowID) (Progress, bool, error)) error {
	var now Progress
	var visible bool
	err := tx.AsToken(c.tokenHash, func() (err error) {
		now, visible, err = progressOf(c.taskID)
		return err
	})
	switch {
	case err != nil:
		return err
	case !visible:
		return deleteChannel(tx, c)
	case now.mark() == c.told:
		return nil
	}
	var endedAt store.Instant
	if now.Ended {
		endedAt = tx.Now
	}
	if err := tx.Exec(`UPDATE channels SET told = $2, ended_at = $3 WHERE id = $1`, c.id, now.mark(), endedAt); err != nil {
		return err
	}
	if c.state != ChannelActive {
		return nil
	}
	if err := Enqueue(tx, []store.RowID{c.id}, Notice{Reason: ReasonProgress, Progress: now}, 0, 0); err != nil {
		return err
	}
	err = tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1
		AND id NOT IN (SELECT id FROM deliveries WHERE channel_id = $1 ORDER BY id DESC LIMIT $2)`, c.id, maxWaitingCalls)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE channels SET next_at = $2 WHERE id = $1 AND next_at = $3`, c.id, tx.Now, idle)
}

// dueCallbacks lists the callbacks to send now, within the limits on calls at one time. Tokens take turns.
func dueCallbacks(tx *store.Tx) ([]store.RowID, error) {
	var due []store.RowID
	room := maxCalls
	err := tx.Rows(func(r sqldb.Row) error {
		var id store.RowID
		var held bool
		err := r.Scan(&id, &held)
		if held {
			room--
		} else {
			due = append(due, id)
		}
		return err
	}, `SELECT id, held FROM (SELECT id, next_at, held_until > $1 AS held,
			row_number() OVER (PARTITION BY token_hash ORDER BY held_until > $1 DESC, next_at, id) AS turn
			FROM channels WHERE kind = 'a2a' AND next_at <= $1) c
		WHERE turn <= $2 ORDER BY turn, next_at, id`, tx.Now, maxCallsOfToken)
	return due[:min(len(due), max(room, 0))], err
}

// IsSendingQuestion reports whether a question is on its way to one of the caller's callbacks for a task. A receiver may answer it
// before it has acknowledged it.
func IsSendingQuestion(tx *store.Tx, taskID store.RowID, question string) (bool, error) {
	sending, err := sqldb.All(tx.SQL, scanNotice, `SELECT d.id, d.notice FROM channels c
		JOIN deliveries d ON d.id = (SELECT min(id) FROM deliveries WHERE channel_id = c.id)
		WHERE c.task_id = $1 AND c.token_hash = $2 AND c.held_until > $3`, taskID, tx.Me.Hash, tx.Now)
	return slices.ContainsFunc(sending, func(n queuedNotice) bool { return n.Progress.Question == question }), err
}

// restIfIdle takes a callback out of the search for what is due, if nothing waits for it.
func restIfIdle(tx *store.Tx, c channel) error {
	return tx.Exec(`UPDATE channels SET next_at = $2, failures = 0
		WHERE id = $1 AND kind = 'a2a' AND NOT EXISTS (SELECT 1 FROM deliveries WHERE channel_id = $1)`, c.id, idle)
}
