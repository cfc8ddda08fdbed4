package store

import (
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
	"docket/board/zone"
)

// ActorKind says how an actor was authenticated. The zero kind is the board itself.
type ActorKind int

// The kinds of actor.
const (
	PersonActor ActorKind = iota + 1
	AssistantActor
	OperatorActor
	AnonymousActor
)

// Scope names a project, or a task with its subtasks. The zero Scope is the workspace.
type Scope struct {
	Project string
	Task    string
}

// Role is what a person may do in every project that they can see.
type Role string

// The roles.
const (
	Admin  Role = "admin"  // sees every project, and manages people and projects
	Member Role = "member" // changes tasks and answers questions
	Viewer Role = "viewer" // only reads
)

// Actor is the person or assistant doing something, with its scope. It holds only the hash of a token or a session,
// which is looked up afresh in every operation, so keeping an Actor grants nothing after a revocation.
// The zero Actor is refused everywhere.
type Actor struct {
	kind      ActorKind
	hash      string
	seed      string  // see [Caller.Seed]
	until     Instant // set for an OAuth access token, which ends before its grant does
	projectID RowID   // zero: the workspace
	taskID    RowID
	assertion string // see [Caller.Assertion]

	who        Who
	role       Role
	readOnly   bool
	submitOnly bool
	timeZone   zone.Name
}

// Who names the actor.
func (a Actor) Who() Who { return a.who }

// Role is the person's role, or for an assistant its owner's, as it was when the actor was made.
func (a Actor) Role() Role { return a.role }

// ReadOnly reports whether the actor could change nothing when it was made.
func (a Actor) ReadOnly() bool { return a.readOnly }

// AsReader returns an actor whose [Actor.ReadOnly] is true, for a page that is to offer no changes. It takes no right away.
func (a Actor) AsReader() Actor {
	a.readOnly = true
	return a
}

// SubmitOnly reports whether the actor is an outside agent, which reaches only the tasks that it made.
func (a Actor) SubmitOnly() bool { return a.submitOnly }

// TimeZone is the person's zone, as it was when the actor was made. It is empty for an assistant, and for a person who has none yet.
func (a Actor) TimeZone() zone.Name { return a.timeZone }

// WithAssertion returns the actor with a passkey's reply to a challenge, for an operation that asks for one.
func (a Actor) WithAssertion(assertion string) Actor {
	a.assertion = assertion
	return a
}

// Operator is the command line, run by somebody who can write the database. It has an admin's rights,
// but is not a signed-in person, so it decides no question.
func Operator() Actor {
	return Actor{kind: OperatorActor, role: Admin}
}

// Anonymous is somebody who is not signed in. It has no rights and sees no project, so an operation that runs as it
// must rest on a secret that it checks itself, such as a password or a one-time link.
func Anonymous() Actor {
	return Actor{kind: AnonymousActor}
}

// ForSession is the actor of a browser's session. Nothing is checked until its first operation.
func ForSession(secret string) Actor {
	return Actor{kind: PersonActor, hash: textutil.Hash(secret)}
}

// ForToken is the actor of an assistant's token. Nothing is checked until its first operation.
func ForToken(token string) Actor {
	return Actor{kind: AssistantActor, hash: textutil.Hash(token), seed: textutil.Hash("seed " + token)}
}

// ForGrant is the actor of an OAuth access token that lasts until the given time. It is identified by its grant's row in the
// tokens table, so that its claims, handles and rate limit carry over when the access token is refreshed.
func ForGrant(accessToken, grantID string, until Instant) Actor {
	a := ForToken(accessToken)
	a.hash, a.until = grantID, until
	return a
}

// ForStoredToken is the actor of the token or grant with this hash, for work that the board does on its behalf between its calls.
func ForStoredToken(hash string) Actor { return Actor{kind: AssistantActor, hash: hash} }

// CredentialOf returns a key that is unique to the actor's token, grant or session. It is not the secret.
func CredentialOf(a Actor) string { return a.hash }

// Describe returns a copy of a, filled in with the caller's present name, role and scope.
func (tx *Tx) Describe(a Actor) (Actor, error) {
	who, err := tx.Who(tx.Me.ID)
	if err != nil {
		return Actor{}, err
	}
	a.who, a.role, a.readOnly = *who, tx.Me.Role, tx.Me.MustBeAbleToWrite() != nil
	a.projectID, a.taskID, a.timeZone = tx.Me.ProjectID, tx.Me.TaskID, tx.Me.TimeZone
	a.submitOnly = tx.Me.SubmitOnly
	return a, nil
}

// Slot returns a wait slot for an actor. All tokens and sessions of one person or assistant share a limit.
func (s *Store) Slot(a Actor, kind wake.SlotKind) *wake.Slot {
	return s.Waits.Slot(int64(a.who.ID), kind, AccessTopics(a)...)
}
