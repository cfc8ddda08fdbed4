package board

import "docket/board/internal/sqldb"

// caller is an Actor with the rights that it has in this transaction. The zero caller is the board.
type caller struct {
	Actor
	id        rowID
	personID  rowID  // the person, or the assistant's owner
	rootID    rowID  // the task of the token that a person made, however its scope was narrowed since
	claimID   string // set for a claim's token
	mayAnswer bool
	expiresAt instant
	lastCall  instant
}

func (c caller) isAssistant() bool { return c.kind == assistantActor }

// identify comes first in every operation, so that a revocation holds from the next one on.
func (tx *tx) identify(a Actor) (caller, error) {
	if a.kind == operatorActor {
		return caller{Actor: a}, nil
	}
	c, err := tx.loadCaller(a.kind, a.hash)
	over := func(at instant) bool { return at != 0 && at <= tx.now }
	if sqldb.Missing(err) || over(c.expiresAt) || over(a.until) {
		return caller{}, ErrCredential
	}
	// A scope that is already set lies within the token's, which never changes.
	if a.role, a.readOnly = c.role, c.readOnly; a.projectID == 0 {
		a.projectID, a.taskID = c.projectID, c.taskID
	}
	c.Actor = a
	return c, err
}

// loadCaller leaves it to identify whether the credential has expired.
func (tx *tx) loadCaller(kind actorKind, hash string) (caller, error) {
	switch kind {
	case personActor:
		return sqldb.One(tx.Tx, func(r sqldb.Row) (c caller, err error) {
			err = r.Scan(&c.id, &c.personID, &c.role, &c.expiresAt)
			return c, err
		}, `SELECT p.id, p.id, p.role, s.expires_at FROM sessions s JOIN actors p ON p.id = s.person_id
			WHERE s.hash = $1 AND p.disabled_at IS NULL`, hash)
	case assistantActor:
		return sqldb.One(tx.Tx, func(r sqldb.Row) (c caller, err error) {
			err = r.Scan(&c.id, &c.lastCall, &c.personID, &c.role, &c.projectID, &c.taskID, &c.readOnly, &c.mayAnswer, &c.expiresAt, &c.rootID, &c.claimID)
			return c, err
		}, `SELECT a.id, CASE WHEN k.claim_id IS NULL THEN k.last_call_at ELSE a.last_call_at END, o.id, o.role,
				k.project_id, k.task_id, k.read_only, k.may_answer, k.expires_at,
				CASE WHEN k.claim_id IS NULL THEN k.task_id ELSE k.root_task_id END, COALESCE(k.claim_id, '')
			FROM tokens k JOIN actors a ON a.id = k.assistant_id JOIN actors o ON o.id = a.owner_id
			WHERE k.hash = $1 AND o.disabled_at IS NULL`, hash)
	default:
		return caller{}, ErrCredential
	}
}
