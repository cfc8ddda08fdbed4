package board

import (
	"context"
	"crypto/rand"
	"net/netip"
	"strings"
	"time"

	"docket/board/internal/sqldb"
)

const (
	sessionLife  = 30 * 24 * time.Hour
	maxUserAgent = 300 // characters

	// Failed sign-ins allowed in a window. The tight limit is on the pair, so that a stranger
	// elsewhere cannot lock a person out with a few guesses.
	attemptWindow      = 15 * time.Minute
	attemptsPerPair    = 10
	attemptsPerEmail   = 100
	attemptsPerAddress = 100
)

// Session is a browser's sign-in.
type Session struct {
	// Secret goes in the browser's cookie.
	Secret string
	// Proof is a second secret, for where others may get the cookie. See [Proves].
	Proof     string
	ExpiresAt time.Time
}

// Credentials are what a person gives to sign in.
type Credentials struct {
	Email    string
	Password string
	// Address is the network address that the attempt came from, without a port.
	Address string
	// UserAgent is kept so that the person can tell their browsers apart.
	UserAgent string
}

var errWrongPassword = refuse(Forbidden, "That email and password do not match an account.")

// SignIn checks a password and starts a session. Repeated failures are [RateLimited].
func (b *Board) SignIn(ctx context.Context, c Credentials) (Session, error) {
	id, hash, err := b.checkCredentials(ctx, c, errWrongPassword)
	if err != nil {
		return Session{}, err
	}
	return operate(ctx, b, Operator(), true, func(tx *tx) (Session, error) {
		// The account may have changed during the slow check.
		if ok, err := tx.exists(`SELECT 1 FROM actors WHERE id = $1 AND password_hash = $2 AND disabled_at IS NULL`, id, hash); !ok {
			return Session{}, firstError(err, errWrongPassword)
		}
		if err := tx.forgiveAttempts(c); err != nil {
			return Session{}, err
		}
		return tx.startSession(id, c.UserAgent)
	})
}

// checkCredentials returns the account and the hash that the password matches, or else the error wrong.
// It counts the attempt before the check, so that guesses sent together cannot pass the limit.
func (b *Board) checkCredentials(ctx context.Context, c Credentials, wrong error) (id rowID, hash string, err error) {
	if err := b.mustAllowPasswords(); err != nil {
		return 0, "", err
	}
	email := emailKey(c.Email)
	err = b.transact(ctx, true, func(tx *tx) error {
		if err := tx.countAttempt(email, c.Address); err != nil {
			return err
		}
		err := tx.Row(`SELECT id, COALESCE(password_hash, '') FROM actors WHERE email = $1`, email).Scan(&id, &hash)
		if sqldb.Missing(err) {
			return nil
		}
		return err
	})
	if err != nil {
		return 0, "", asError(err)
	}
	if ok, err := b.passwordMatches(ctx, excerpt(c.Password, maxLine+1), hash); !ok {
		return 0, "", asError(firstError(err, wrong))
	}
	return id, hash, nil
}

// forgiveAttempts is for credentials that were right.
func (tx *tx) forgiveAttempts(c Credentials) error {
	return tx.Exec(`DELETE FROM sign_in_attempts WHERE email_hash = $1 AND address = $2`, hashOf(emailKey(c.Email)), networkOf(c.Address))
}

// networkOf is what limits count by. One IPv6 customer has a /64 of addresses.
func networkOf(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}

// countAttempt stores the email hashed, since people sometimes type their password there.
func (tx *tx) countAttempt(email, address string) error {
	address = networkOf(address)
	var byPair, byEmail, byAddress int
	err := tx.Row(`SELECT count(*) FILTER (WHERE email_hash = $1 AND address = $2),
			count(*) FILTER (WHERE email_hash = $1), count(*) FILTER (WHERE address = $2)
		FROM sign_in_attempts WHERE (email_hash = $1 OR address = $2) AND at > $3`,
		hashOf(email), address, tx.now.add(-attemptWindow)).Scan(&byPair, &byEmail, &byAddress)
	if err != nil {
		return err
	}
	if byPair >= attemptsPerPair || byEmail >= attemptsPerEmail || byAddress >= attemptsPerAddress {
		return refuse(RateLimited, "Too many failed sign-ins. Try again in %.0f minutes.", attemptWindow.Minutes())
	}
	return tx.Exec(`INSERT INTO sign_in_attempts (email_hash, address, at) VALUES ($1, $2, $3)`, hashOf(email), address, tx.now)
}

func (tx *tx) startSession(personID rowID, userAgent string) (Session, error) {
	expires, proof := tx.now.add(sessionLife), rand.Text()
	s := Session{Secret: secretFor(proof), Proof: proof, ExpiresAt: expires.time()}
	return s, tx.Exec(`INSERT INTO sessions (hash, person_id, created_at, expires_at, user_agent) VALUES ($1, $2, $3, $4, $5)`,
		hashOf(s.Secret), personID, tx.now, expires, oneLine(strings.ToValidUTF8(excerpt(userAgent, maxUserAgent), "")))
}

// SignOut ends a session. Ending one that is gone is no error.
func (b *Board) SignOut(ctx context.Context, session string) error {
	return asError(b.transact(ctx, true, func(tx *tx) error { return tx.endSession(hashOf(session)) }))
}

func (tx *tx) endSession(hash string) error {
	tx.topics[accessChanged] = true
	return tx.Exec(`DELETE FROM sessions WHERE hash = $1`, hash)
}
