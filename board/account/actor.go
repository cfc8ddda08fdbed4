package account

import (
	"context"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

// lastCallTimeout is how long a call waits for its time to be stored, so that an import does not hold up reads.
const lastCallTimeout = 250 * time.Millisecond

var errOtherResource = refusal.Forbidden.Errorf("This token is for another MCP address. Connect to this one afresh, or use a token made under Assistants, which the JSON API needs.").
	Matching(refusal.ErrCredential)

// Address is the endpoint at which a token is presented. Its Scope narrows the token's own.
type Address struct {
	store.Scope
	Kind AddressKind
}

// AddressKind is the kind of endpoint. It matters only to tokens from OAuth, each of which is bound to an MCP address.
type AddressKind int

// The kinds of address.
const (
	MCPAddress AddressKind = iota
	// FileAddress is where files are fetched or sent. The tools of every MCP address point to it, so any OAuth token works there.
	FileAddress
	APIAddress
)

// ActorForToken is [Service.ActorAt] for an MCP address.
func (svc *Service) ActorForToken(ctx context.Context, token string, address store.Scope) (store.Actor, error) {
	return svc.ActorAt(ctx, token, Address{Scope: address})
}

// ActorAt returns the assistant that a token belongs to, or [refusal.ErrCredential]. It returns [refusal.NotFound] for an
// address outside the token's scope.
func (svc *Service) ActorAt(ctx context.Context, token string, at Address) (store.Actor, error) {
	a, err := svc.actorOf(ctx, token, at)
	if err != nil {
		return store.Actor{}, err
	}
	var me store.Caller
	mode := store.Read | store.OpenToSubmitters
	if at.Scope == (store.Scope{}) {
		mode |= store.Identifying
	}
	a, err = store.InTxResult(ctx, svc.store, a, mode, func(tx *store.Tx) (store.Actor, error) {
		if tx.Me.SubmitOnly && at.Task != "" && at.Kind != FileAddress { // there, what it made would be subtasks
			return store.Actor{}, refusal.NotFound.Errorf("A submit-only token does not work at a task's address. Use the project's, or the workspace's.")
		}
		if err := tx.Narrow(at.Scope); err != nil {
			return store.Actor{}, err
		}
		me = tx.Me
		return tx.Describe(a)
	})
	if err != nil {
		return store.Actor{}, err
	}
	svc.noteLastCall(ctx, me)
	return a, nil
}

// ActorForSession returns the person who signed in with a session, or [refusal.ErrCredential].
func (svc *Service) ActorForSession(ctx context.Context, session string) (store.Actor, error) {
	a := store.ForSession(session)
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (store.Actor, error) { return tx.Describe(a) })
}

// noteLastCall records when a token and its assistant last called. It does so at most once a minute, so that reads seldom
// write. For a claim's token, which is listed nowhere, that minute is measured from its assistant's last call.
func (svc *Service) noteLastCall(ctx context.Context, me store.Caller) {
	now := store.InstantOf(svc.store.Clock.Now())
	if me.LastCall != 0 && now.Since(me.LastCall) < time.Minute {
		return
	}
	_, err := svc.store.SingleFlight(ctx, "last call "+me.Hash, lastCallTimeout, func(ctx context.Context) error {
		return svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error {
			// Revoking locks the two rows in this order too, so neither can deadlock the other.
			if err := tx.ExecLoose(`UPDATE tokens SET last_call_at = $2 WHERE hash = $1`, me.Hash, now); err != nil {
				return err
			}
			return tx.ExecLoose(`UPDATE actors SET last_call_at = $2 WHERE id = $1`, me.ID, now)
		})
	})
	if err != nil && ctx.Err() == nil {
		svc.store.Log.Warn("could not note an assistant's call", "error", err)
	}
}

// actorOf returns the unchecked actor of a token. An OAuth access token is looked up, to find its grant.
func (svc *Service) actorOf(ctx context.Context, token string, at Address) (store.Actor, error) {
	if !strings.HasPrefix(token, accessSecret.prefix()) {
		return store.ForToken(token), nil
	}
	var grantID, resource string
	var expiresAt store.Instant
	err := svc.store.Transact(ctx, store.Read, func(tx *store.Tx) error {
		return tx.Row(`SELECT g.id, g.resource, s.expires_at FROM grant_secrets s JOIN grants g ON g.id = s.grant_id
			WHERE s.hash = $1 AND s.expires_at > $2`, textutil.Hash(token), tx.Now).Scan(&grantID, &resource, &expiresAt)
	})
	switch {
	case sqldb.Missing(err):
		return store.Actor{}, refusal.ErrCredential
	case err != nil:
		return store.Actor{}, refusal.Wrap(err)
	case !at.isWithin(resource):
		return store.Actor{}, errOtherResource
	}
	return store.ForGrant(token, grantID, expiresAt.Add(wake.MaxWait)), nil // a call that began in time may finish
}

// isWithin reports whether an OAuth token that was granted for resource works at this address. The empty resource is the
// workspace's, and covers every MCP address.
func (at Address) isWithin(resource string) bool {
	return at.Kind == FileAddress || at.Kind == MCPAddress && (resource == "" || resource == resourceOf(at.Scope))
}
