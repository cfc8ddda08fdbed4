package store

import (
	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/zone"
)

// Caller is who is acting in a transaction, with the rights that they have at that moment. The zero Caller is the board itself.
type Caller struct {
	Kind     ActorKind
	ID       RowID
	PersonID RowID     // the person, or the assistant's owner
	Role     Role      // that person's
	TimeZone zone.Name // set only for a person who is signed in and has one

	ProjectID RowID  // zero: the workspace
	TaskID    RowID  // zero: the whole project
	RootID    RowID  // TaskID of the token as a person made it, before a claim or an address narrowed the scope
	ClaimID   string // set for a claim's token
	ReadOnly  bool
	MayAnswer bool
	// SubmitOnly is set for an outside agent's token, which makes tasks and can read, comment on and cancel only those.
	// It is stored with the assistant, so that no wider token shares its tasks, requests and handles. See [OpenToSubmitters].
	SubmitOnly bool

	Hash string // of the token or session
	// Seed is a secret derived from the token, from which a claim's token is derived in turn. A retried claim therefore gets the
	// same token, although neither is stored.
	Seed      string
	ExpiresAt Instant
	LastCall  Instant

	// Assertion is the passkey's reply that came with the operation, unchecked. Confirmed is the hash of the purpose that
	// it has been found to confirm in this transaction.
	Assertion, Confirmed string
}

// IsAssistant reports whether the caller came with a token.
func (c Caller) IsAssistant() bool { return c.Kind == AssistantActor }

// MustBeAbleToWrite refuses viewers, their assistants, read-only tokens and whoever is not signed in.
func (c Caller) MustBeAbleToWrite() error {
	switch {
	case c.Kind == AnonymousActor:
		return refusal.ErrCredential
	case c.ReadOnly:
		return refusal.Forbidden.Errorf("This token is read-only. Ask its owner for one that can write.")
	case c.Role == Viewer && c.IsAssistant():
		return refusal.Forbidden.Errorf("Your owner is a viewer, so you can only read.")
	case c.Role == Viewer:
		return refusal.Forbidden.Errorf("Viewers can only read. An admin can make you a member.")
	}
	return nil
}

// MustBePerson refuses everybody but a signed-in person and the command line. act completes "Only a person can".
func (c Caller) MustBePerson(act string) error {
	if c.Kind != PersonActor && c.Kind != OperatorActor {
		return refusal.Forbidden.Errorf("Only a person can %s.", act)
	}
	return nil
}

// MustHaveAccount refuses everybody but a signed-in person and an assistant. It is for changes that store their author, since the
// command line has no row in the actors table.
func (c Caller) MustHaveAccount(act string) error {
	if c.Kind != PersonActor && c.Kind != AssistantActor {
		return refusal.Forbidden.Errorf("Only a person who is signed in, or an assistant, can %s.", act)
	}
	return nil
}

// MustBeAdmin refuses everybody but a signed-in admin and the command line. An admin's assistant is refused too.
func (c Caller) MustBeAdmin(act string) error {
	if c.IsAssistant() || c.Role != Admin {
		return refusal.Forbidden.Errorf("Only an admin can %s.", act)
	}
	return nil
}

// MustBeSignedIn refuses everybody but a person with a session.
func (c Caller) MustBeSignedIn() error {
	if c.Kind != PersonActor {
		return refusal.Forbidden.Errorf("Only a person who is signed in has an account to manage.")
	}
	return nil
}

// identify looks up an actor's credential and returns its present rights. It runs at the start of every operation, so a
// revocation takes effect with the next one.
func (tx *Tx) identify(a Actor) (Caller, error) {
	if a.kind == OperatorActor || a.kind == AnonymousActor {
		return Caller{Kind: a.kind, Role: a.role}, nil
	}
	c, err := tx.loadCaller(a.kind, a.hash)
	if sqldb.Missing(err) || c.ExpiresAt.ReachedBy(tx.Now) || a.until.ReachedBy(tx.Now) {
		return Caller{}, refusal.ErrCredential
	}
	c.Kind, c.Hash, c.Seed, c.Assertion = a.kind, a.hash, a.seed, a.assertion
	if err != nil || a.projectID == 0 {
		return c, err
	}
	// Keep the scope that the actor was narrowed to. It was within the token's scope then, but a task can be moved out of that.
	if c.TaskID != 0 && c.TaskID != a.taskID {
		within, err := tx.Exists(`SELECT 1 FROM lineage WHERE ancestor_id = $1 AND task_id = $2`, c.TaskID, a.taskID)
		if err != nil {
			return Caller{}, err
		}
		if !within {
			return Caller{}, refusal.NotFound.Errorf("The task that this address is for is no longer in your scope.")
		}
	}
	c.ProjectID, c.TaskID = a.projectID, a.taskID
	return c, nil
}

// loadCaller reads the session or token with this hash. It does not check whether that has expired.
func (tx *Tx) loadCaller(kind ActorKind, hash string) (Caller, error) {
	switch kind {
	case PersonActor:
		return sqldb.One(tx.SQL, func(r sqldb.Row) (c Caller, err error) {
			err = r.Scan(&c.ID, &c.PersonID, &c.Role, &c.TimeZone, &c.ExpiresAt)
			return c, err
		}, `SELECT p.id, p.id, p.role, p.time_zone, s.expires_at FROM sessions s JOIN actors p ON p.id = s.person_id
			WHERE s.hash = $1 AND p.disabled_at IS NULL`, hash)
	case AssistantActor:
		return sqldb.One(tx.SQL, func(r sqldb.Row) (c Caller, err error) {
			var who Who // nearly every reply names the assistant
			var lastCall Instant
			err = r.Scan(&c.ID, &c.LastCall, &c.PersonID, &c.Role, &c.ProjectID, &c.TaskID,
				&c.ReadOnly, &c.MayAnswer, &c.SubmitOnly, &c.ExpiresAt, &c.RootID, &c.ClaimID, &who.Name, &who.Owner, &lastCall)
			if err == nil && tx.whos[c.ID] == nil {
				who.ID, who.PersonID, who.LastCall = c.ID, c.PersonID, lastCall.Time()
				tx.whos[c.ID] = &who
			}
			return c, err
		}, `SELECT a.id, CASE WHEN k.claim_id IS NULL THEN k.last_call_at ELSE a.last_call_at END, o.id, o.role,
				k.project_id, k.task_id, k.read_only, k.may_answer, a.submit_only, k.expires_at,
				CASE WHEN k.claim_id IS NULL THEN k.task_id ELSE k.root_task_id END, COALESCE(k.claim_id, ''), a.name, o.name, a.last_call_at
			FROM tokens k JOIN actors a ON a.id = k.assistant_id JOIN actors o ON o.id = a.owner_id
			WHERE k.hash = $1 AND o.disabled_at IS NULL`, hash)
	default:
		return Caller{}, refusal.ErrCredential
	}
}
