package board

import (
	"context"

	"docket/board/internal/textutil"
)

// Actor is the person or assistant doing something, with its scope. It comes from [Board.ActorForToken],
// [Board.ActorForSession] or [Operator]. Its credential and rights are read afresh in every operation, so
// holding one grants nothing after a revocation. The zero Actor is refused everywhere.
type Actor struct {
	kind actorKind
	hash string // of the token or session
	// seed makes a claim's token repeatable for the token that asked for it, without storing either.
	seed      string
	until     instant // set for an access token, which ends before its grant does
	projectID rowID   // zero: the workspace
	taskID    rowID

	self     rowID // the person or assistant, whose tokens and sessions share one limit on waits
	who      Who
	role     Role
	readOnly bool
}

type actorKind int

const (
	personActor actorKind = iota + 1
	assistantActor
	operatorActor
)

// Operator is the command line, run by somebody who can write the database. It has an admin's rights,
// but is not a signed-in person, so it decides no question.
func Operator() Actor {
	return Actor{kind: operatorActor, role: Admin}
}

// Who names the actor.
func (a Actor) Who() Who { return a.who }

// Role is the person's role, or for an assistant its owner's, as it was when the actor was made.
func (a Actor) Role() Role { return a.role }

// ReadOnly reports whether the actor could change nothing when it was made.
func (a Actor) ReadOnly() bool { return a.readOnly }

// Scope names a project, or a task with its subtasks. The zero Scope is the workspace.
type Scope struct {
	Project string
	Task    string
}

// ActorForToken is [Board.ActorAt] for an MCP address.
func (b *Board) ActorForToken(ctx context.Context, token string, address Scope) (Actor, error) {
	return b.ActorAt(ctx, token, Address{Scope: address})
}

// ActorAt returns the assistant that a token belongs to, or [ErrCredential]. An address outside the token's scope is [NotFound].
func (b *Board) ActorAt(ctx context.Context, token string, at Address) (Actor, error) {
	a, err := b.bearerOf(ctx, Actor{kind: assistantActor, hash: textutil.Hash(token), seed: textutil.Hash("seed " + token)}, token, at)
	if err != nil {
		return Actor{}, err
	}
	var me caller
	a, err = read(ctx, b, a, func(tx *tx) (Actor, error) {
		if err := tx.narrow(at.Scope); err != nil {
			return Actor{}, err
		}
		me = tx.me
		return tx.describe(a)
	})
	if err == nil {
		b.noteLastCall(ctx, me)
	}
	return a, err
}

// ActorForSession returns the person who signed in with a session, or [ErrCredential].
func (b *Board) ActorForSession(ctx context.Context, session string) (Actor, error) {
	a := Actor{kind: personActor, hash: textutil.Hash(session)}
	return read(ctx, b, a, func(tx *tx) (Actor, error) { return tx.describe(a) })
}

func (tx *tx) describe(a Actor) (Actor, error) {
	who, err := tx.who(tx.me.id)
	if err != nil {
		return Actor{}, err
	}
	a.self, a.who, a.role, a.readOnly = tx.me.id, *who, tx.me.role, tx.me.mayWrite() != nil
	a.projectID, a.taskID = tx.me.projectID, tx.me.taskID
	return a, nil
}
