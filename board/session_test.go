package board_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/alexedwards/argon2id"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

func (w *world) signIn(email, password, address string) reply[account.Session] {
	return try(w.Accounts.SignIn(ctx, account.Credentials{Email: email, Password: password, Address: address}))
}

func TestASessionEndsBySigningOutANewPasswordOrAge(t *testing.T) {
	w := newWorld(t)
	for _, end := range []func(account.Session){
		func(s account.Session) { ok(t, w.Accounts.SignOut(ctx, s.Secret)) },
		func(account.Session) {
			ok(t, w.Accounts.UpdatePerson(ctx, board.Operator(), "ben@example.com", account.PersonChange{Password: new(password)}))
		},
		func(s account.Session) { w.Clock.Advance(s.ExpiresAt.Sub(w.Clock.Now())) },
	} {
		session := w.signIn(" Ben@Example.com ", password, "").must(t)
		ben := try(w.Accounts.ActorForSession(ctx, session.Secret)).must(t)
		end(session)
		equal[error](t, try(w.Projects(ctx, ben)).err, board.ErrCredential)
	}
}

func TestAWrongPasswordAndAnUnknownAddressLookAlike(t *testing.T) {
	w := newWorld(t)
	wrong := w.signIn("ben@example.com", "guess", "")
	wrong.refused(t, board.Forbidden)
	equal(t, w.signIn("nobody@example.com", password, "").err, wrong.err)
}

func TestGuessesSentTogetherAreThrottledWithoutLockingThePersonOut(t *testing.T) {
	w := newWorld(t)
	codes := map[board.Code]int{}
	for _, r := range together(15, func(int) (account.Session, error) {
		return w.Accounts.SignIn(ctx, account.Credentials{Email: "ben@example.com", Password: "guess", Address: "192.0.2.1"})
	}) {
		codes[board.ErrorOf(r.err).Code]++
	}
	equal(t, codes, map[board.Code]int{board.Forbidden: 10, board.RateLimited: 5})
	w.signIn("ben@example.com", password, "192.0.2.2").must(t)
	w.Restart(15*time.Minute - time.Millisecond)
	w.signIn("ben@example.com", password, "192.0.2.1").refused(t, board.RateLimited)
	w.Clock.Advance(time.Millisecond)
	w.signIn("ben@example.com", password, "192.0.2.1").must(t)
}

func TestGuessesSpreadOverAccountsOrAddressesAreThrottledToo(t *testing.T) {
	w := newWorld(t)
	for i := range 100 {
		w.signIn(fmt.Sprint(i, "@example.com"), "guess", "192.0.2.1").refused(t, board.Forbidden)
		w.signIn("ben@example.com", "guess", fmt.Sprint("198.51.100.", i)).refused(t, board.Forbidden)
	}
	w.signIn("ana@example.com", password, "192.0.2.1").refused(t, board.RateLimited)
	w.signIn("ben@example.com", password, "192.0.2.2").refused(t, board.RateLimited)
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Password: new("a new password")}))
	w.signIn("ben@example.com", "a new password", "192.0.2.2").must(t)
}

func TestAPasswordsHashIsCostlyOutsideTheseTests(t *testing.T) {
	w := newWorld(t)
	byDefault := try(board.Open(ctx, board.Options{Path: w.Path})).must(t)
	defer byDefault.Close()
	ok(t, byDefault.Accounts.AddPerson(ctx, board.Operator(), account.NewPerson{Email: "zoe@example.com", Name: "Zoe", Password: password}))
	var hash string
	ok(t, w.file().QueryRowContext(ctx, `SELECT password_hash FROM actors WHERE email = 'zoe@example.com'`).Scan(&hash))
	cost, _, _, err := argon2id.DecodeHash(hash)
	ok(t, err)
	if cost.Memory < 19<<10 || cost.Iterations < 2 {
		t.Errorf("the cost is %+v; want at least 19 MiB and two passes", cost)
	}
}

func TestOnlyTheLatestSetupLinkWorksAndOnlyOnce(t *testing.T) {
	t.Parallel()
	b := boardtest.New(t, board.Options{})
	expired := try(b.Accounts.NewSetupSecret(ctx)).must(t)
	b.Clock.Advance(24 * time.Hour)
	refused(t, b.Accounts.CheckSetupSecret(ctx, expired), board.NotFound)
	voided, secret := try(b.Accounts.NewSetupSecret(ctx)).must(t), try(b.Accounts.NewSetupSecret(ctx)).must(t)
	refused(t, b.Accounts.CheckSetupSecret(ctx, voided), board.NotFound)
	setUp := func(i int, key string) (account.Session, error) {
		return b.SetUp(ctx, board.Setup{
			Secret: secret, Project: board.NewProject{Key: key, Name: "Site"},
			Admin: account.NewPerson{Email: fmt.Sprint(i, "@example.com"), Name: "Ana", Password: password},
		})
	}
	try(setUp(0, "not a key")).refused(t, board.Invalid)
	equal(t, try(b.Accounts.NeedsSetup(ctx)).must(t), true)
	replies := together(3, func(i int) (account.Session, error) { return setUp(i, "WEB") })
	session := replies[oneWins(t, replies, board.NotFound)].value
	equal(t, try(b.Accounts.ActorForSession(ctx, session.Secret)).must(t).Role(), board.Admin)
	equal(t, try(b.Accounts.NewSetupSecret(ctx)).must(t), "")
}

func TestASignInLinkWorksOnce(t *testing.T) {
	w := newWorld(t)
	secret := try(w.Accounts.NewSignInSecret(ctx, "ben@example.com")).must(t)
	refused(t, w.Accounts.CheckSetupSecret(ctx, secret), board.NotFound)
	session := try(w.Accounts.SignInWithSecret(ctx, secret, "")).must(t)
	equal(t, try(w.Accounts.ActorForSession(ctx, session.Secret)).must(t).Who().Name, "Ben")
	try(w.Accounts.SignInWithSecret(ctx, secret, "")).refused(t, board.NotFound, "used or has expired")

	secret = try(w.Accounts.NewSignInSecret(ctx, "ben@example.com")).must(t)
	w.Clock.Advance(24 * time.Hour)
	try(w.Accounts.SignInWithSecret(ctx, secret, "")).refused(t, board.NotFound)
}
