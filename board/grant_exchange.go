package board

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const refreshesPerHour = 1000

// Exchange is a client's request for tokens.
type Exchange struct {
	ClientID string
	// Secret is a code or a refresh token.
	Secret string
	// Verifier is PKCE's, for a code.
	Verifier string
	// Redirect and Resource must be the grant's, if they are given.
	Redirect string
	Resource *Scope
	// Assertion is nil unless the client signed its request.
	Assertion *Assertion
}

// GrantTokens are a client's tokens. They are returned once and stored only as hashes.
type GrantTokens struct {
	Access, Refresh string
	// ExpiresIn is the access token's.
	ExpiresIn time.Duration
	ReadOnly  bool
}

var errDeadGrant = Forbidden.Errorf("That code or token is unknown, used, expired or revoked. Ask the person to connect again.")

// grant is as one of its secrets finds it.
type grant struct {
	id, clientID, resource, redirect, challenge string
	assistantID, ownerID                        store.RowID
	readOnly, ownerDisabled, signed             bool
	kind                                        secretKind
	usedAt, reusedAt                            store.Instant
}

func (tx *tx) grantOf(secret string) (g grant, err error) {
	err = tx.Row(`SELECT g.id, g.client_id, g.resource, g.redirect, g.challenge, g.signed, g.reused_at,
			a.id, o.id, k.read_only, o.disabled_at IS NOT NULL, s.kind, s.used_at
		FROM grant_secrets s JOIN grants g ON g.id = s.grant_id JOIN tokens k ON k.hash = g.id
		JOIN actors a ON a.id = k.assistant_id JOIN actors o ON o.id = a.owner_id WHERE s.hash = $1 AND s.expires_at > $2`, textutil.Hash(secret), tx.Now).
		Scan(&g.id, &g.clientID, &g.resource, &g.redirect, &g.challenge, &g.signed, &g.reusedAt,
			&g.assistantID, &g.ownerID, &g.readOnly, &g.ownerDisabled, &g.kind, &g.usedAt)
	if sqldb.Missing(err) {
		return g, errDeadGrant
	}
	return g, err
}

// RedeemCode gives a client its first tokens. Using a code twice ends those tokens.
// A wrong resource is [Invalid], and whatever else is wrong is [Forbidden].
func (b *Board) RedeemCode(ctx context.Context, e Exchange) (GrantTokens, error) {
	return b.exchange(ctx, e, codeSecret)
}

// Refresh replaces a client's tokens, with the refusals of [Board.RedeemCode].
// A refresh token works for a minute after its first use. For a day it is then refused, and later it ends the grant's tokens.
func (b *Board) Refresh(ctx context.Context, e Exchange) (GrantTokens, error) {
	return b.exchange(ctx, e, refreshSecret)
}

func (b *Board) exchange(ctx context.Context, e Exchange, kind secretKind) (GrantTokens, error) {
	// A reused secret is refused only after the transaction, so that what follows from the reuse is committed.
	var reuse error
	tokens, err := inTxResult(ctx, b, store.Anonymous(), store.WriteOwn, func(tx *tx) (none GrantTokens, err error) {
		reuse = nil
		g, err := tx.grantOf(e.Secret)
		if err != nil {
			return none, err
		}
		if err := g.check(e, kind); err != nil {
			return none, err
		}
		if err := tx.checkAssertion(g, e.Assertion); err != nil {
			return none, err
		}
		switch age := tx.Now.Since(g.usedAt); {
		case g.usedAt == 0:
		case kind == codeSecret, age > reuseTolerance:
			reuse = errDeadGrant
			return none, tx.disconnect(g)
		case age > refreshGrace:
			reuse = errReplacedToken
			return none, tx.reportReuse(g)
		}
		if kind == codeSecret {
			if err := tx.dropDisconnected(g); err != nil {
				return none, err
			}
		}
		if err := tx.Exec(`UPDATE grant_secrets SET used_at = COALESCE(used_at, $2) WHERE hash = $1`, textutil.Hash(e.Secret), tx.Now); err != nil {
			return none, err
		}
		return tx.issue(g)
	})
	if err != nil {
		return tokens, err
	}
	return tokens, reuse
}

var verifierForm = regexp.MustCompile(`^[-._~A-Za-z0-9]{43,128}$`)

func (g grant) check(e Exchange, kind secretKind) error {
	proof := sha256.Sum256([]byte(e.Verifier))
	switch {
	case g.kind != kind, g.clientID != e.ClientID, g.ownerDisabled:
		return errDeadGrant
	case kind == codeSecret && (!verifierForm.MatchString(e.Verifier) || base64.RawURLEncoding.EncodeToString(proof[:]) != g.challenge):
		return Forbidden.Errorf("The code_verifier is missing, or does not match the code_challenge.")
	case kind == codeSecret && e.Redirect != "" && e.Redirect != g.redirect:
		return Forbidden.Errorf("The redirect_uri is not the one that the code was sent to.")
	case e.Resource != nil && !(Address{Scope: *e.Resource}).isWithin(g.resource):
		return Invalid.Errorf("The resource is not the one that the person agreed to.")
	}
	return nil
}

func (tx *tx) issue(g grant) (t GrantTokens, err error) {
	live, err := tx.Count(`SELECT count(*) FROM grant_secrets WHERE grant_id = $1 AND kind = $2 AND expires_at > $3`, g.id, accessSecret, tx.Now)
	if err != nil {
		return t, err
	}
	if live >= refreshesPerHour {
		return t, RateLimited.Errorf("The limit is %d refreshes an hour.", refreshesPerHour)
	}
	t = GrantTokens{ExpiresIn: accessLife, ReadOnly: g.readOnly}
	t.Access, err = tx.newGrantSecret(g.id, accessSecret, accessLife)
	if err != nil {
		return t, err
	}
	t.Refresh, err = tx.newGrantSecret(g.id, refreshSecret, refreshLife)
	if err != nil {
		return t, err
	}
	return t, tx.Exec(`UPDATE tokens SET expires_at = $2 WHERE hash = $1`, g.id, tx.Now.Add(refreshLife))
}

// GiveUpGrant ends the grant that a token belongs to, for a client that disconnects. One that has already ended is [Forbidden].
func (b *Board) GiveUpGrant(ctx context.Context, token string) error {
	return b.inTx(ctx, store.Anonymous(), store.WriteOwn, func(tx *tx) error {
		g, err := tx.grantOf(token)
		if err != nil {
			return err
		}
		if g.kind == codeSecret {
			return errDeadGrant
		}
		return tx.endGrant(g)
	})
}
