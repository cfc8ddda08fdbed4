package delegation

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// IsOpen is the SQL condition that the delegation d still follows its task.
const IsOpen = `d.state IN ('submitted', 'working')`

// DisagreesWithTask is for docket check. It is true of a task t whose delegation is open although the task has ended, has ended
// otherwise than its attempt did, or has another project or sender.
const DisagreesWithTask = `EXISTS (SELECT 1 FROM delegations d WHERE d.task_id = t.id AND (d.project_id <> t.project_id OR d.sender_id <> t.created_by
	OR CASE WHEN ` + IsOpen + ` THEN t.status NOT IN ('working', 'input_required') OR d.attempt <> t.attempt
		ELSE NOT EXISTS (SELECT 1 FROM outcomes o WHERE o.task_id = t.id AND o.attempt = d.attempt AND o.status = d.state AND NOT o.retried) END))`

// Row is a delegation as it is stored.
type Row struct {
	TaskID, SenderID store.RowID
	ContextID        string
	State            State
	// Attempt is the task's present one, or the one that ended the delegation.
	Attempt    int
	StatusHash string
	ChangedAt  store.Instant
}

// Insert stores a new delegation.
func (r Row) Insert(tx *store.Tx, projectID store.RowID) error {
	return tx.Exec(`INSERT INTO delegations (task_id, project_id, sender_id, context_id, state, attempt, status_hash, changed_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, r.TaskID, projectID, r.SenderID, r.ContextID, r.State, r.Attempt, r.StatusHash, r.ChangedAt)
}

// Update stores a change of status.
func (r Row) Update(tx *store.Tx) error {
	return tx.Exec(`UPDATE delegations SET state = $2, attempt = $3, status_hash = $4, changed_at = $5 WHERE task_id = $1`,
		r.TaskID, r.State, r.Attempt, r.StatusHash, r.ChangedAt)
}

// Load reads a task's delegation.
func Load(tx *store.Tx, taskID store.RowID) (r Row, err error) {
	r.TaskID = taskID
	err = tx.Row(`SELECT sender_id, context_id, state, attempt, status_hash, changed_at FROM delegations WHERE task_id = $1`, taskID).
		Scan(&r.SenderID, &r.ContextID, &r.State, &r.Attempt, &r.StatusHash, &r.ChangedAt)
	return r, err
}

// StateOf returns the state of a task's delegation, or "" if it has none.
func StateOf(tx *store.Tx, taskID store.RowID) (s State, err error) {
	err = tx.Row(`SELECT COALESCE((SELECT state FROM delegations WHERE task_id = $1), '')`, taskID).Scan(&s)
	return s, err
}

// TaskOf returns the task that the caller sent and that has this id, or zero.
func TaskOf(tx *store.Tx, id string) (store.RowID, error) {
	return tx.QueryID(`SELECT t.id FROM tasks t JOIN delegations d ON d.task_id = t.id WHERE t.public_id = $1 AND d.sender_id = $2`, id, tx.Me.ID)
}

// OpenAbove returns the open delegations of some tasks and of their ancestors.
func OpenAbove(tx *store.Tx, taskIDs []store.RowID) ([]store.RowID, error) {
	s := sqldb.SetOf(tx.SQL, taskIDs)
	return tx.QueryIDs(`SELECT DISTINCT d.task_id FROM `+s.From+` CROSS JOIN lineage l CROSS JOIN delegations d
		WHERE l.task_id = s.value AND d.task_id = l.ancestor_id AND `+IsOpen, s.Arg)
}

// AddMessage adds one of the sender's messages to the history.
func AddMessage(tx *store.Tx, taskID store.RowID, m Message) error {
	return tx.Exec(`INSERT INTO delegation_messages (task_id, message) VALUES ($1, $2)`, taskID, store.JSON(&m))
}

// WasSent reports whether the sender has been sent the question with this id.
func WasSent(tx *store.Tx, taskID store.RowID, question string) (bool, error) {
	return tx.Exists(`SELECT 1 FROM questions q JOIN delegation_messages m ON m.question_id = q.id WHERE q.public_id = $1 AND m.task_id = $2`,
		question, taskID)
}

// MarkSent records that the sender is sent a question, after which its next message answers that. It may turn a read into a write.
func MarkSent(tx *store.Tx, taskID store.RowID, question string) error {
	if sent, err := WasSent(tx, taskID, question); sent || err != nil {
		return err
	}
	if err := tx.MustWrite(); err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO delegation_messages (task_id, question_id, message)
		SELECT CAST($1 AS BIGINT), id, CAST($3 AS TEXT) FROM questions WHERE public_id = $2 ON CONFLICT DO NOTHING`,
		taskID, question, store.JSON(&Message{ID: question}))
}

// History returns a delegation's latest messages, oldest first: up to limit, and as many as fit in [MaxHistoryBytes].
// question loads one that was sent.
func History(tx *store.Tx, taskID store.RowID, limit int, question func(store.RowID) (*Question, error)) ([]Message, error) {
	ids, err := tx.QueryIDs(`SELECT id FROM delegation_messages WHERE task_id = $1 ORDER BY id DESC LIMIT $2`, taskID, min(limit, MaxHistory))
	if err != nil {
		return nil, err
	}
	history, room := make([]Message, len(ids)), MaxHistoryBytes
	for i, id := range ids {
		m := &history[len(ids)-1-i]
		var questionID store.RowID
		if err := tx.Row(`SELECT question_id, message FROM delegation_messages WHERE id = $1`, id).Scan(&questionID, store.JSON(m)); err != nil {
			return nil, err
		}
		if questionID != 0 {
			m.Question, err = question(questionID)
			if err != nil {
				return nil, err
			}
		}
		if room -= m.Size(); room < 0 {
			return history[len(ids)-i:], nil
		}
	}
	return history, nil
}

// Kept points to an artifact: an attachment of the task SourceID, or else the result of one of its attempts.
type Kept struct {
	SourceID, AttachmentID store.RowID
	Attempt                int
	HasSchema              bool
}

// Keep stores the artifacts of a delegation that has just ended, up to [MaxArtifacts].
func Keep(tx *store.Tx, taskID store.RowID, artifacts []Kept) error {
	for i, a := range artifacts[:min(len(artifacts), MaxArtifacts)] {
		err := tx.Exec(`INSERT INTO delegation_artifacts (task_id, position, source_id, attempt, has_schema, attachment_id) VALUES ($1, $2, $3, $4, $5, $6)`,
			taskID, i, a.SourceID, a.Attempt, a.HasSchema, a.AttachmentID)
		if err != nil {
			return err
		}
	}
	return nil
}

// KeptBy returns what [Keep] stored.
func KeptBy(tx *store.Tx, taskID store.RowID) ([]Kept, error) {
	return sqldb.All(tx.SQL, func(r sqldb.Row) (a Kept, err error) {
		err = r.Scan(&a.SourceID, &a.Attempt, &a.HasSchema, &a.AttachmentID)
		return a, err
	}, `SELECT source_id, attempt, has_schema, attachment_id FROM delegation_artifacts WHERE task_id = $1 ORDER BY position`, taskID)
}

// HasFile reports whether an attachment is an artifact of one of the caller's delegations.
func HasFile(tx *store.Tx, attachmentID store.RowID) (bool, error) {
	return tx.Exists(`SELECT 1 FROM delegation_artifacts a JOIN delegations d ON d.task_id = a.task_id WHERE a.attachment_id = $1 AND d.sender_id = $2`,
		attachmentID, tx.Me.ID)
}
