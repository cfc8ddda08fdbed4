package account

import (
	"context"
	"crypto/rand"
	"regexp"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// secretKind is what one of a grant's secrets is good for.
type secretKind string

const (
	codeSecret    secretKind = "code"
	accessSecret  secretKind = "access"
	refreshSecret secretKind = "refresh"
)

const (
	codeLife    = 5 * time.Minute
	accessLife  = time.Hour
	refreshLife = 90 * 24 * time.Hour // so a grant ends when it has not been used for this long
)

func (k secretKind) prefix() string { return tokenPrefix + string(k) + "_" }

var challengePattern = regexp.MustCompile(`^[-_A-Za-z0-9]{43}$`)

// Consent is what a person agrees to when they authorise an OAuth client.
type Consent struct {
	Client   OAuthClient
	Redirect string
	// Challenge is the PKCE code_challenge, made with S256.
	Challenge string
	// Resource is the MCP address that the client asked for, and the only one at which its tokens work. Tokens for the workspace's
	// address work at every MCP address.
	Resource store.Scope
	// Scope narrows that further.
	Scope    store.Scope
	ReadOnly bool
	// Assistant is as in [NewToken].
	Assistant string
}

// IsChallenge reports whether text has the form of a SHA-256 hash in base64url.
func IsChallenge(text string) bool { return challengePattern.MatchString(text) }

// Grant makes an assistant's token for a client, and returns the one-time code for [Service.RedeemCode].
func (svc *Service) Grant(ctx context.Context, a store.Actor, c Consent) (string, error) {
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (string, error) {
		n := NewToken{Assistant: c.Assistant, Scope: c.Scope, ReadOnly: c.ReadOnly || tx.Me.Role == store.Viewer, ExpiresIn: codeLife}
		tx.AllowArchived() // a client can read one
		if err := tx.Me.MustBePerson("let a client in"); err != nil {
			return "", err
		}
		if err := tx.Me.MustHaveAccount("let a client in"); err != nil {
			return "", err
		}
		redirect, err := c.Client.Redirect(c.Redirect)
		if err != nil {
			return "", err
		}
		if err := n.check(); err != nil {
			return "", err
		}
		if !IsChallenge(c.Challenge) {
			return "", refusal.Invalid.Errorf("The client's code_challenge is not a SHA-256 hash in base64url.")
		}
		if err := tx.Narrow(c.Resource); err != nil {
			return "", err
		}
		id := newGrantID()
		assistant, err := addToken(tx, tx.Me.ID, n, id)
		if err != nil {
			return "", err
		}
		err = tx.Exec(`INSERT INTO grants (id, client_id, client_name, resource, redirect, challenge) VALUES ($1, $2, $3, $4, $5, $6)`,
			id, c.Client.ID, c.Client.Name, resourceOf(c.Resource), redirect, c.Challenge)
		if err != nil {
			return "", err
		}
		if err := tx.Exec(`UPDATE oauth_clients SET granted = TRUE WHERE id = $1`, c.Client.ID); err != nil {
			return "", err
		}
		if err := tx.RecordAccountChange("connected %s through %s", assistant, textutil.Quote(c.Client.Name)); err != nil {
			return "", err
		}
		return newGrantSecret(tx, id, codeSecret, codeLife)
	})
}

// resourceOf returns the stored form of an MCP address, such as "projects/web", or "" for the workspace. It looks nothing up,
// so comparing two does not reveal which projects or tasks exist.
func resourceOf(s store.Scope) string {
	switch {
	case s.Task != "":
		return "tasks/" + textutil.NameKey(s.Task)
	case s.Project != "":
		return "projects/" + textutil.NameKey(s.Project)
	}
	return ""
}

// newGrantID returns an id for a grant. The id is also the hash column of the grant's row in the tokens table. Its prefix
// ensures that no secret hashes to it.
func newGrantID() string { return "grant " + textutil.NewID() }

func newGrantSecret(tx *store.Tx, grantID string, kind secretKind, life time.Duration) (string, error) {
	secret := kind.prefix() + rand.Text()
	return secret, tx.Exec(`INSERT INTO grant_secrets (hash, grant_id, kind, expires_at) VALUES ($1, $2, $3, $4)`,
		textutil.Hash(secret), grantID, kind, tx.Now.Add(life))
}

// endGrant revokes a grant at its client's request. It revokes the assistant too, if that has no other token.
func endGrant(tx *store.Tx, g grant) error {
	if err := deleteToken(tx, g.id); err != nil {
		return err
	}
	tx.Me.ID = g.assistantID
	if err := tx.NoteAccountChange("disconnected itself"); err != nil {
		return err
	}
	others, err := tx.Exists(`SELECT 1 FROM tokens WHERE assistant_id = $1`, g.assistantID)
	if err != nil {
		return err
	}
	return tx.AsBoard(func() error {
		if others {
			return tx.Hooks.TokenRevoked(g.assistantID)
		}
		return disableAssistant(tx, g.assistantID)
	})
}
