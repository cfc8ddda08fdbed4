package board

import (
	"context"

	"docket/board/internal/store"
)

// ActorForToken is [Board.ActorAt] for an MCP address.
func (b *Board) ActorForToken(ctx context.Context, token string, address Scope) (Actor, error) {
	return b.ActorAt(ctx, token, Address{Scope: address})
}

// ActorAt returns the assistant that a token belongs to, or [ErrCredential]. An address outside the token's scope is [NotFound].
func (b *Board) ActorAt(ctx context.Context, token string, at Address) (Actor, error) {
	a, err := b.actorOf(ctx, token, at)
	if err != nil {
		return Actor{}, err
	}
	var me store.Caller
	a, err = inTxResult(ctx, b, a, store.Read, func(tx *tx) (Actor, error) {
		if err := tx.Narrow(at.Scope); err != nil {
			return Actor{}, err
		}
		me = tx.Me
		return tx.Describe(a)
	})
	if err == nil {
		b.noteLastCall(ctx, me)
	}
	return a, err
}

// ActorForSession returns the person who signed in with a session, or [ErrCredential].
func (b *Board) ActorForSession(ctx context.Context, session string) (Actor, error) {
	a := store.ForSession(session)
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Actor, error) { return tx.Describe(a) })
}
