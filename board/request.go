package board

import (
	"encoding/json"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// requestLife is how long a request id is remembered.
const requestLife = 24 * time.Hour

// request is a call with a request id (an idempotency key), which makes it safe to retry. Without an id, every call is new.
type request struct {
	id          string
	fingerprint string
	// task and made are set if the request was seen before. made is the id of what it made, such as a comment or a question.
	task     *task
	resultID string
}

// fingerprintOf hashes the JSON of a call's arguments, to tell a retry from another call with the same id. Fingerprints are
// stored, and a retry may come after an upgrade, so that JSON is a fixed format: fields keep their tags and their order, and
// a new field is tagged omitzero.
func fingerprintOf[T any](arguments T) (string, error) {
	text, err := json.Marshal(arguments)
	return textutil.Hash(string(text)), err
}

// findRequest looks for the caller's earlier call with the same id. It refuses if that had other arguments, or if the caller
// can no longer see its task.
func findRequest[T any](tx *tx, id string, arguments T) (request, error) {
	r := request{id: id}
	if id == "" {
		return r, nil
	}
	if err := tx.Me.MustHaveAccount("give a request id"); err != nil {
		return r, err
	}
	if err := refusal.CheckLength("request id", id, 200); err != nil {
		return r, err
	}
	var err error
	r.fingerprint, err = fingerprintOf(arguments)
	if err != nil {
		return r, err
	}
	var fingerprint string
	var taskID store.RowID
	err = tx.Row(`SELECT fingerprint, task_id, made FROM requests WHERE actor_id = $1 AND request_id = $2 AND at > $3`,
		tx.Me.ID, id, tx.Now.Add(-requestLife)).Scan(&fingerprint, &taskID, &r.resultID)
	if sqldb.Missing(err) {
		return r, nil
	}
	if err != nil {
		return r, err
	}
	if taskID != 0 { // a batch claim and the use of a standing permission can have no task
		missing := NotFound.Errorf("There is no task here for the request id %s. Use a new id for a new call.", textutil.Quote(id))
		r.task, err = tx.visibleTask(taskID, missing)
		if err != nil {
			return r, err
		}
	}
	if fingerprint != r.fingerprint {
		return r, r.reused()
	}
	return r, nil
}

func (r request) seen() bool { return r.task != nil || r.resultID != "" }

// saveRequest stores a request with what it made, so that findRequest recognises a retry.
func (tx *tx) saveRequest(r request, t *task, made string) error {
	if r.id == "" {
		return nil
	}
	// On PostgreSQL a call in another project may have taken the id since findRequest.
	mine, err := tx.Change(`INSERT INTO requests (actor_id, request_id, fingerprint, task_id, made, at) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (actor_id, request_id) DO UPDATE
		SET fingerprint = excluded.fingerprint, task_id = excluded.task_id, made = excluded.made, at = excluded.at WHERE requests.at <= $7`,
		tx.Me.ID, r.id, r.fingerprint, int64(t.id), made, tx.Now, tx.Now.Add(-requestLife))
	if err != nil {
		return err
	}
	if !mine {
		return r.reused()
	}
	return nil
}

func (r request) reused() error {
	return Conflict.Errorf("The request id %s was used with other arguments. Use a new id for a new call.", textutil.Quote(r.id))
}
