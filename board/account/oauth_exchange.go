package account

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const refreshesPerHour = 1000

// ErrClientProof is what [errors.Is] finds in a refusal for a missing or repeated [Assertion].
var ErrClientProof = refusal.Forbidden.Errorf("The client has not proved who it is.")

var errInvalidGrant = refusal.Forbidden.Errorf("That code or token is unknown, used, expired or revoked. Ask the person to connect again.")

var verifierPattern = regexp.MustCompile(`^[-._~A-Za-z0-9]{43,128}$`)

// Exchange is a client's request for tokens.
type Exchange struct {
	ClientID string
	// Secret is a code or a refresh token.
	Secret string
	// Verifier is the PKCE code_verifier. It is needed with a code.
	Verifier string
	// Redirect and Resource must be the grant's, if they are given.
	Redirect string
	Resource *store.Scope
	// Assertion is nil unless the client signed its request.
	Assertion *Assertion
}

// Assertion is a client's signed proof of who it is. The caller must have verified its signature.
type Assertion struct {
	// ID is the client's id for this assertion, and may be empty. An assertion with an ID works once.
	ID        string
	ExpiresAt time.Time
}

// GrantTokens are a client's tokens. They are returned once and stored only as hashes.
type GrantTokens struct {
	Access, Refresh string
	// ExpiresIn is how long the access token lasts.
	ExpiresIn time.Duration
	ReadOnly  bool
}

// grant is an OAuth grant, together with the kind and first use of the secret by which it was found.
type grant struct {
	id, clientID, resource, redirect, challenge string
	assistantID, ownerID                        store.RowID
	readOnly, ownerDisabled, signed             bool
	kind                                        secretKind
	usedAt, reusedAt                            store.Instant
}

// RedeemCode exchanges an authorisation code for a client's first tokens. Using the code a second time revokes them. A wrong
// resource is [refusal.Invalid], and whatever else is wrong is [refusal.Forbidden].
func (svc *Service) RedeemCode(ctx context.Context, e Exchange) (GrantTokens, error) {
	return svc.exchange(ctx, e, codeSecret)
}

// Refresh exchanges a refresh token for new tokens, with the refusals of [Service.RedeemCode]. A refresh token still works for
// a minute after its first use. From then until a day has passed, it is only refused. Using it later than that revokes all of
// the grant's tokens.
func (svc *Service) Refresh(ctx context.Context, e Exchange) (GrantTokens, error) {
	return svc.exchange(ctx, e, refreshSecret)
}

// RevokeGrant ends the grant that a token belongs to, for a client that disconnects. One that has already ended is [refusal.Forbidden].
func (svc *Service) RevokeGrant(ctx context.Context, token string) error {
	return svc.store.InTx(ctx, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) error {
		g, err := findGrant(tx, token)
		if err != nil {
			return err
		}
		if g.kind == codeSecret {
			return errInvalidGrant
		}
		return endGrant(tx, g)
	})
}

// CheckGrant refuses a code or refresh token that is unknown or another client's, and changes nothing. Call it before fetching
// a client's keys, so that only a client which a person has authorised can make Docket send a request.
func (svc *Service) CheckGrant(ctx context.Context, clientID, secret string) error {
	return svc.store.InTx(ctx, store.Anonymous(), store.Read, func(tx *store.Tx) error {
		g, err := findGrant(tx, secret)
		if err != nil {
			return err
		}
		if g.clientID != clientID {
			return errInvalidGrant
		}
		return nil
	})
}

func (svc *Service) exchange(ctx context.Context, e Exchange, kind secretKind) (GrantTokens, error) {
	// A reused secret is refused only after the transaction. Returning the error inside it would roll back the alert or the
	// revocation.
	var reuse error
	tokens, err := store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (none GrantTokens, err error) {
		reuse = nil
		g, err := findGrant(tx, e.Secret)
		if err != nil {
			return none, err
		}
		if err := g.check(e, kind); err != nil {
			return none, err
		}
		if err := checkAssertion(tx, g, e.Assertion); err != nil {
			return none, err
		}
		switch age := tx.Now.Since(g.usedAt); {
		case g.usedAt == 0:
		case kind == codeSecret, age > reuseTolerance:
			reuse = errInvalidGrant
			return none, disconnect(tx, g)
		case age > refreshGrace:
			reuse = errReplacedToken
			return none, reportReuse(tx, g)
		}
		if kind == codeSecret {
			if err := dropDisconnected(tx, g); err != nil {
				return none, err
			}
		}
		if err := tx.Exec(`UPDATE grant_secrets SET used_at = COALESCE(used_at, $2) WHERE hash = $1`, textutil.Hash(e.Secret), tx.Now); err != nil {
			return none, err
		}
		return issueTokens(tx, g)
	})
	if err != nil {
		return tokens, err
	}
	return tokens, reuse
}

func findGrant(tx *store.Tx, secret string) (g grant, err error) {
	err = tx.Row(`SELECT g.id, g.client_id, g.resource, g.redirect, g.challenge, g.signed, g.reused_at,
			a.id, o.id, k.read_only, o.disabled_at IS NOT NULL, s.kind, s.used_at
		FROM grant_secrets s JOIN grants g ON g.id = s.grant_id JOIN tokens k ON k.hash = g.id
		JOIN actors a ON a.id = k.assistant_id JOIN actors o ON o.id = a.owner_id WHERE s.hash = $1 AND s.expires_at > $2`,
		textutil.Hash(secret), tx.Now).
		Scan(&g.id, &g.clientID, &g.resource, &g.redirect, &g.challenge, &g.signed, &g.reusedAt,
			&g.assistantID, &g.ownerID, &g.readOnly, &g.ownerDisabled, &g.kind, &g.usedAt)
	if sqldb.Missing(err) {
		return g, errInvalidGrant
	}
	return g, err
}

func (g grant) check(e Exchange, kind secretKind) error {
	proof := sha256.Sum256([]byte(e.Verifier))
	switch {
	case g.kind != kind, g.clientID != e.ClientID, g.ownerDisabled:
		return errInvalidGrant
	case kind == codeSecret && (!verifierPattern.MatchString(e.Verifier) || base64.RawURLEncoding.EncodeToString(proof[:]) != g.challenge):
		return refusal.Forbidden.Errorf("The code_verifier is missing, or does not match the code_challenge.")
	case kind == codeSecret && e.Redirect != "" && e.Redirect != g.redirect:
		return refusal.Forbidden.Errorf("The redirect_uri is not the one that the code was sent to.")
	case e.Resource != nil && !(Address{Scope: *e.Resource}).isWithin(g.resource):
		return refusal.Invalid.Errorf("The resource is not the one that the person agreed to.")
	}
	return nil
}

// checkAssertion refuses an assertion that was used before. It also refuses a missing one if the grant's client has ever
// signed a request, since otherwise a thief could just leave the assertion out.
func checkAssertion(tx *store.Tx, g grant, a *Assertion) error {
	if a == nil {
		if g.signed {
			return refusal.Forbidden.Errorf("This client has signed its earlier requests, so it must send a client_assertion.").Matching(ErrClientProof)
		}
		return nil
	}
	if err := tx.Exec(`UPDATE grants SET signed = TRUE WHERE id = $1`, g.id); err != nil {
		return err
	}
	if a.ID == "" {
		return nil
	}
	if err := tx.Exec(`DELETE FROM client_assertions WHERE expires_at < $1`, tx.Now); err != nil {
		return err
	}
	fresh, err := tx.Change(`INSERT INTO client_assertions (hash, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		textutil.Hash(g.clientID+" "+a.ID), store.InstantOf(a.ExpiresAt))
	if err != nil {
		return err
	}
	if !fresh {
		return refusal.Forbidden.Errorf("That client_assertion has been used. Sign a new one for each request.").Matching(ErrClientProof)
	}
	return nil
}

func issueTokens(tx *store.Tx, g grant) (t GrantTokens, err error) {
	live, err := tx.Count(`SELECT count(*) FROM grant_secrets WHERE grant_id = $1 AND kind = $2 AND expires_at > $3`, g.id, accessSecret, tx.Now)
	if err != nil {
		return t, err
	}
	if live >= refreshesPerHour {
		return t, refusal.RateLimited.Errorf("The limit is %d refreshes an hour.", refreshesPerHour)
	}
	t = GrantTokens{ExpiresIn: accessLife, ReadOnly: g.readOnly}
	t.Access, err = newGrantSecret(tx, g.id, accessSecret, accessLife)
	if err != nil {
		return t, err
	}
	t.Refresh, err = newGrantSecret(tx, g.id, refreshSecret, refreshLife)
	if err != nil {
		return t, err
	}
	return t, tx.Exec(`UPDATE tokens SET expires_at = $2 WHERE hash = $1`, g.id, tx.Now.Add(refreshLife))
}
