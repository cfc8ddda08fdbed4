package account

import (
	"context"
	"crypto/rand"
	"net/netip"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/notify"
)

const (
	sessionLife  = 30 * 24 * time.Hour
	maxUserAgent = 300 // characters

	// In 15 minutes, 10 failed sign-ins are allowed for one email from one network address, and 100 for either alone. The tight
	// limit is on the pair, so that a stranger elsewhere cannot lock a person out with a few guesses.
	loginAttemptWindow = 15 * time.Minute
	attemptsPerPair    = 10
	attemptsPerEmail   = 100
	attemptsPerAddress = 100
)

// browserID is the SQL expression for a session's [Browser.ID].
const browserID = `substr(hash, 1, 16)`

var errWrongPassword = refusal.Forbidden.Errorf("That email and password do not match an account.")

// Session is a browser's sign-in.
type Session struct {
	// Secret goes in the browser's cookie.
	Secret string
	// Proof is a second secret, which is not kept in a cookie. It is for plain HTTP, where others may get the cookie. See
	// [Proves].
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

// Browser is one of a person's sign-ins.
type Browser struct {
	// ID is no secret, and signs nobody in.
	ID string
	// UserAgent is what the browser said of itself.
	UserAgent  string
	SignedInAt time.Time
	// Current marks the caller's own.
	Current bool
}

// SignIn checks a password and starts a session. Repeated failures are [refusal.RateLimited].
func (svc *Service) SignIn(ctx context.Context, c Credentials) (Session, error) {
	id, hash, err := svc.checkCredentials(ctx, c, errWrongPassword)
	if err != nil {
		return Session{}, err
	}
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (Session, error) {
		// The account may have changed during the slow check.
		ok, err := tx.Exists(`SELECT 1 FROM actors WHERE id = $1 AND password_hash = $2 AND disabled_at IS NULL`, id, hash)
		if err != nil {
			return Session{}, err
		}
		if !ok {
			return Session{}, errWrongPassword
		}
		if err := clearLoginAttempts(tx, c); err != nil {
			return Session{}, err
		}
		return startSession(tx, id, c.UserAgent)
	})
}

// checkCredentials returns the account that the email and password match, and its password hash. If there is none, it returns
// the error given as wrong. It counts the attempt before it checks, so that guesses sent together cannot exceed the limit.
func (svc *Service) checkCredentials(ctx context.Context, c Credentials, wrong error) (id store.RowID, hash string, err error) {
	if err := svc.mustAllowPasswords(); err != nil {
		return 0, "", err
	}
	email := textutil.EmailKey(c.Email)
	err = svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error {
		if err := countLoginAttempt(tx, email, c.Address); err != nil {
			return err
		}
		err := tx.Row(`SELECT id, COALESCE(password_hash, '') FROM actors WHERE email = $1`, email).Scan(&id, &hash)
		if sqldb.Missing(err) {
			return nil
		}
		return err
	})
	if err != nil {
		return 0, "", refusal.Wrap(err)
	}
	ok, err := svc.passwordMatches(ctx, textutil.Excerpt(c.Password, refusal.MaxLine+1), hash)
	if err != nil {
		return 0, "", refusal.Wrap(err)
	}
	if !ok {
		return 0, "", refusal.Wrap(wrong)
	}
	return id, hash, nil
}

// countLoginAttempt records an attempt, or refuses it if there were too many. It stores the email hashed, since people
// sometimes type their password in that field.
func countLoginAttempt(tx *store.Tx, email, address string) error {
	address = networkOf(address)
	var byPair, byEmail, byAddress int
	err := tx.Row(`SELECT count(*) FILTER (WHERE email_hash = $1 AND address = $2),
			count(*) FILTER (WHERE email_hash = $1), count(*) FILTER (WHERE address = $2)
		FROM sign_in_attempts WHERE (email_hash = $1 OR address = $2) AND at > $3`,
		textutil.Hash(email), address, tx.Now.Add(-loginAttemptWindow)).Scan(&byPair, &byEmail, &byAddress)
	if err != nil {
		return err
	}
	if byPair >= attemptsPerPair || byEmail >= attemptsPerEmail || byAddress >= attemptsPerAddress {
		return refusal.RateLimited.Errorf("Too many failed sign-ins. Try again in %.0f minutes.", loginAttemptWindow.Minutes())
	}
	return tx.Exec(`INSERT INTO sign_in_attempts (email_hash, address, at) VALUES ($1, $2, $3)`, textutil.Hash(email), address, tx.Now)
}

// clearLoginAttempts forgets the failed attempts for this email from this network address, once the password was right.
func clearLoginAttempts(tx *store.Tx, c Credentials) error {
	return tx.Exec(`DELETE FROM sign_in_attempts WHERE email_hash = $1 AND address = $2`,
		textutil.Hash(textutil.EmailKey(c.Email)), networkOf(c.Address))
}

// networkOf returns the key under which rate limits count a network address. For IPv6 that is its /64, since one customer has
// all of those addresses.
func networkOf(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}

func startSession(tx *store.Tx, personID store.RowID, userAgent string) (Session, error) {
	expires, proof := tx.Now.Add(sessionLife), rand.Text()
	s := Session{Secret: secretFor(proof), Proof: proof, ExpiresAt: expires.Time()}
	return s, tx.Exec(`INSERT INTO sessions (hash, person_id, created_at, expires_at, user_agent) VALUES ($1, $2, $3, $4, $5)`,
		textutil.Hash(s.Secret), personID, tx.Now, expires, textutil.OneLine(strings.ToValidUTF8(textutil.Excerpt(userAgent, maxUserAgent), "")))
}

// SignOut ends a session, and its browser's pushes. Ending one that is gone is no error.
func (svc *Service) SignOut(ctx context.Context, session string) error {
	return refusal.Wrap(svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error {
		hash := textutil.Hash(session)
		if err := notify.RemoveDeviceOfSession(tx, hash); err != nil {
			return err
		}
		return endSession(tx, hash)
	}))
}

func endSession(tx *store.Tx, hash string) error {
	return tx.DeleteSessions(`hash = $1`, hash)
}

// Browsers lists the caller's sign-ins: this one, and then the latest first.
func (svc *Service) Browsers(ctx context.Context, a store.Actor) ([]Browser, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]Browser, error) {
		if err := tx.Me.MustBeSignedIn(); err != nil {
			return nil, err
		}
		return sqldb.All(tx.SQL, func(r sqldb.Row) (s Browser, err error) {
			var at store.Instant
			err = r.Scan(&s.ID, &s.UserAgent, &at, &s.Current)
			s.SignedInAt = at.Time()
			return s, err
		}, `SELECT `+browserID+`, user_agent, created_at, hash = $2 AS own FROM sessions
			WHERE person_id = $1 AND expires_at > $3 ORDER BY own DESC, created_at DESC, hash`, tx.Me.ID, tx.Me.Hash, tx.Now)
	})
}

// SignOutBrowser ends one of the caller's sign-ins.
func (svc *Service) SignOutBrowser(ctx context.Context, a store.Actor, id string) error {
	return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
		hash, err := sqldb.Value[string](tx.SQL, `SELECT hash FROM sessions WHERE person_id = $1 AND `+browserID+` = $2`, tx.Me.ID, textutil.NameKey(id))
		if sqldb.Missing(err) {
			return refusal.NotFound.Errorf("That browser is already signed out.")
		}
		if err != nil {
			return err
		}
		if err := notify.RemoveDeviceOfSession(tx, hash); err != nil {
			return err
		}
		return endSession(tx, hash)
	})
}

// SignOutOtherBrowsers ends every sign-in of the caller but this one.
func (svc *Service) SignOutOtherBrowsers(ctx context.Context, a store.Actor) error {
	return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
		if err := notify.RemoveOtherDevices(tx); err != nil {
			return err
		}
		return tx.DeleteSessions(`person_id = $1 AND hash <> $2`, tx.Me.ID, tx.Me.Hash)
	})
}
