package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"docket/board/account"
)

// A client with a metadata document can prove who it is with a JWT that it signs: private_key_jwt, of RFC 7523.

const (
	jwtBearer = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
	// maxAssertionLife bounds how long the board must remember that an assertion was used.
	maxAssertionLife = 24 * time.Hour
	maxKeySet        = 64 << 10
)

// signingAlgorithms are all asymmetric. With HMAC, anybody could sign with the published key.
var signingAlgorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// keySet keeps its keys unread, so that one of an unknown type does not spoil the others.
type keySet struct {
	Keys []json.RawMessage `json:"keys"`
}

// authenticate verifies a request's client assertion, and completes the exchange with it. The assertion can stand in for the client_id.
func (s *Server) authenticate(ctx context.Context, form url.Values, e *account.Exchange) error {
	if form.Get("client_assertion_type") != jwtBearer {
		return refusal{invalidClient, "The client_assertion_type must be " + jwtBearer + "."}
	}
	var claims jwt.Claims
	token, err := jwt.ParseSigned(form.Get("client_assertion"), signingAlgorithms)
	if err != nil || token.UnsafeClaimsWithoutVerification(&claims) != nil {
		return refusal{invalidClient, "The client_assertion must be a JWT that is signed with a private key."}
	}
	e.ClientID = cmp.Or(e.ClientID, claims.Subject)
	if err := s.board.Accounts.CheckGrant(ctx, e.ClientID, e.Secret); err != nil {
		return as(invalidGrant, err)
	}
	if !isDocumentAddress(e.ClientID) {
		return nil // a client that registered is public, and has no keys to check
	}
	if err := s.checkClaims(claims, e.ClientID); err != nil {
		return err
	}
	keys, err := s.fetchKeys(ctx, e.ClientID)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(keys.Keys, func(key json.RawMessage) bool { return isSignedBy(token, key) }) {
		return refusal{invalidClient, "The client_assertion is not signed by a key of the client's jwks or jwks_uri."}
	}
	e.Assertion = &account.Assertion{ID: claims.ID, ExpiresAt: claims.Expiry.Time().Add(jwt.DefaultLeeway)}
	return nil
}

func (s *Server) checkClaims(claims jwt.Claims, clientID string) error {
	now := s.board.Now()
	if claims.Expiry == nil || claims.Expiry.Time().Sub(now) > maxAssertionLife {
		return refusal{invalidClient, "The client_assertion must have an exp within a day from now."}
	}
	err := claims.Validate(jwt.Expected{Issuer: clientID, Subject: clientID, AnyAudience: jwt.Audience{s.issuer, s.issuer + "/", s.issuer + tokenPath}, Time: now})
	if err != nil {
		return refusal{invalidClient, "The client_assertion must be current, with the client_id as iss and sub, and " + s.issuer + " as aud (" + err.Error() + ")."}
	}
	return nil
}

// fetchKeys reads a client's keys afresh, so that a key which it withdraws stops working at once.
// Keys that cannot be fetched are a temporary error and not a refusal, so that the client keeps its tokens and tries again.
func (s *Server) fetchKeys(ctx context.Context, clientID string) (keys keySet, _ error) {
	d, err := s.fetchDocument(ctx, clientID)
	if err != nil {
		return keys, fmt.Errorf("the document of the client %s: %w", clientID, err)
	}
	if d.KeysURL == "" {
		return d.Keys, nil
	}
	if !isDocumentAddress(d.KeysURL) {
		return keys, refusal{invalidClient, "The client's jwks_uri must start with https:// and have a path."}
	}
	if err := fetchJSON(ctx, s.documents, d.KeysURL, maxKeySet, &keys); err != nil {
		return keys, fmt.Errorf("the keys of the client %s: %w", clientID, err)
	}
	return keys, nil
}

func isSignedBy(token *jwt.JSONWebToken, published json.RawMessage) bool {
	var key jose.JSONWebKey
	if key.UnmarshalJSON(published) != nil || !key.IsPublic() {
		return false
	}
	header := token.Headers[0]
	return cmp.Or(key.Use, "sig") == "sig" && cmp.Or(key.Algorithm, header.Algorithm) == header.Algorithm &&
		cmp.Or(header.KeyID, key.KeyID) == key.KeyID && token.Claims(key.Key) == nil
}
