package board_test

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/migrations"
)

const newPassword = "a new password"

func (w *world) invite(by board.Actor, email string, role board.Role) string {
	w.t.Helper()
	return try(w.Accounts.Invite(ctx, by, email, role)).must(w.t).Secret
}

func (w *world) accept(secret string) reply[account.Session] {
	return try(w.Accounts.AcceptInvitation(ctx, account.Acceptance{Secret: secret, Name: "Cat", Password: password}))
}

func (w *world) resetLink(by board.Actor, email string) string {
	w.t.Helper()
	return try(w.Accounts.NewResetLink(ctx, by, email)).must(w.t).Secret
}

func (w *world) reset(secret string) reply[account.Session] {
	return try(w.Accounts.ResetPassword(ctx, account.PasswordReset{Secret: secret, Password: newPassword}))
}

func TestAnInvitationMakesOneAccountWithItsRole(t *testing.T) {
	w := newWorld(t)
	secret := w.invite(w.ana, " Cat@Example.com", board.Viewer)
	w.unchanged(func() {
		equal(t, try(w.Accounts.CheckInvitation(ctx, secret)).must(t).By.Name, "Ana")
		try(w.Accounts.AcceptInvitation(ctx, account.Acceptance{Secret: secret, Name: "Cat", Password: "short"})).refused(t, board.Invalid)
		try(w.Accounts.Invite(ctx, w.ana, "ben@example.com", board.Admin)).refused(t, board.Conflict)
		try(w.Accounts.Invite(ctx, w.ana, "dan", board.Member)).refused(t, board.Invalid)
		try(w.Accounts.Invite(ctx, w.ana, "dan@example.com", "owner")).refused(t, board.Invalid)
	})
	replies := together(3, func(i int) (account.Session, error) {
		return w.Accounts.AcceptInvitation(ctx, account.Acceptance{Secret: secret, Name: fmt.Sprint("Cat ", i), Password: password})
	})
	winner := oneWins(t, replies, board.NotFound)
	cat := try(w.Accounts.ActorForSession(ctx, replies[winner].value.Secret)).must(t)
	equal(t, []string{cat.Who().Name, cat.Who().Email, string(cat.Role())}, []string{fmt.Sprint("Cat ", winner), "cat@example.com", "viewer"})
	same(t, try(w.Accounts.Invitations(ctx, w.ana)).must(t))
}

func TestAnInvitationEnds(t *testing.T) {
	for name, end := range map[string]func(*world) error{
		"when revoked":  func(w *world) error { return w.Accounts.RevokeInvitation(ctx, w.ana, "CAT@example.com") },
		"when replaced": func(w *world) error { return try(w.Accounts.Invite(ctx, w.ana, "cat@example.com", board.Viewer)).err },
		"after a week":  func(w *world) error { w.Clock.Advance(time.Millisecond); return nil },
		"when the account is made another way": func(w *world) error {
			return w.Accounts.AddPerson(ctx, w.ana, account.NewPerson{Email: "cat@example.com", Name: "Cat", Password: password})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			secret := w.invite(w.ana, "cat@example.com", board.Admin)
			w.Clock.Advance(7*24*time.Hour - time.Millisecond)
			try(w.Accounts.CheckInvitation(ctx, secret)).must(t)
			ok(t, end(w))
			w.unchanged(func() { w.accept(secret).refused(t, board.NotFound) })
		})
	}
}

func TestAResetLinkWorksOnceAndEndsEverySignIn(t *testing.T) {
	w := newWorld(t)
	secret, signIn := w.resetLink(w.ana, "ben@example.com"), try(w.Accounts.NewSignInSecret(ctx, "ben@example.com")).must(t)
	w.unchanged(func() {
		equal(t, try(w.Accounts.CheckResetLink(ctx, secret)).must(t), "ben@example.com")
		try(w.Accounts.ResetPassword(ctx, account.PasswordReset{Secret: secret, Password: "short"})).refused(t, board.Invalid)
		try(w.Accounts.NewResetLink(ctx, w.ana, "ana@example.com")).refused(t, board.Forbidden, "your own")
	})
	replies := together(3, func(int) (account.Session, error) {
		return w.Accounts.ResetPassword(ctx, account.PasswordReset{Secret: secret, Password: newPassword})
	})
	session := replies[oneWins(t, replies, board.NotFound)].value
	equal(t, try(w.Accounts.ActorForSession(ctx, session.Secret)).must(t).Who().Name, "Ben")
	equal[error](t, try(w.Projects(ctx, w.ben)).err, board.ErrCredential)
	try(w.Accounts.SignInWithSecret(ctx, signIn, "")).refused(t, board.NotFound)
	w.signIn("ben@example.com", password, "").refused(t, board.Forbidden)
	w.signIn("ben@example.com", newPassword, "").must(t)
}

func TestAResetLinkEnds(t *testing.T) {
	const ben = "ben@example.com"
	for name, end := range map[string]func(*world) error{
		"when revoked":  func(w *world) error { return w.Accounts.RevokeResetLink(ctx, w.ana, ben) },
		"when replaced": func(w *world) error { return try(w.Accounts.NewResetLink(ctx, w.ana, ben)).err },
		"after a day":   func(w *world) error { w.Clock.Advance(time.Millisecond); return nil },
		"when the password changes": func(w *world) error {
			return try(w.Accounts.ChangePassword(ctx, w.ben, account.PasswordChange{Current: password, New: password})).err
		},
		"for good when the person is disabled": func(w *world) error {
			ok(w.t, w.Accounts.UpdatePerson(ctx, w.ana, ben, account.PersonChange{Disabled: new(true)}))
			try(w.Accounts.NewResetLink(ctx, w.ana, ben)).refused(w.t, board.Conflict)
			return w.Accounts.UpdatePerson(ctx, w.ana, ben, account.PersonChange{Disabled: new(false)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			secret := w.resetLink(w.ana, ben)
			w.Clock.Advance(24*time.Hour - time.Millisecond)
			try(w.Accounts.CheckResetLink(ctx, secret)).must(t)
			ok(t, end(w))
			w.unchanged(func() { w.reset(secret).refused(t, board.NotFound) })
		})
	}
}

func TestLinksEndForGoodWhenTheirMakerStopsBeingAnAdmin(t *testing.T) {
	w := newWorld(t)
	anas := w.invite(w.ana, "eve@example.com", board.Member)
	for i, c := range []account.PersonChange{{Role: board.Member}, {Disabled: new(true)}} {
		maker := w.Person(fmt.Sprint("Dan", i), board.Admin)
		invitation, reset := w.invite(maker.Actor, "cat@example.com", board.Admin), w.resetLink(maker.Actor, "ana@example.com")
		restore := account.PersonChange{Role: board.Admin, Disabled: new(false)}
		ok(t, w.Accounts.UpdatePerson(ctx, w.ana, maker.Email, restore))
		try(w.Accounts.CheckInvitation(ctx, invitation)).must(t)

		ok(t, w.Accounts.UpdatePerson(ctx, w.ana, maker.Email, c))
		ok(t, w.Accounts.UpdatePerson(ctx, w.ana, maker.Email, restore))
		w.accept(invitation).refused(t, board.NotFound)
		w.reset(reset).refused(t, board.NotFound)
	}
	w.accept(anas).must(t)
}

func TestALinkServesOnlyItsPurpose(t *testing.T) {
	w := newWorld(t)
	links := []struct {
		secret string
		use    func(string) reply[account.Session]
	}{
		{w.invite(w.ana, "cat@example.com", board.Admin), w.accept},
		{try(w.Accounts.NewSignInSecret(ctx, "ana@example.com")).must(t), func(s string) reply[account.Session] { return try(w.Accounts.SignInWithSecret(ctx, s, "")) }},
		{w.resetLink(w.ana, "ben@example.com"), w.reset},
	}
	w.unchanged(func() {
		for i, link := range links {
			for j, other := range links {
				if i != j {
					other.use(link.secret).refused(t, board.NotFound)
				}
			}
		}
	})
	// Without an admin the first-run form is open again, and must still take no other link.
	try(w.file().Exec(`UPDATE actors SET role = 'member' WHERE role = 'admin'`)).must(t)
	setup := try(w.Accounts.NewSetupSecret(ctx)).must(t)
	for _, link := range links {
		refused(t, w.Accounts.CheckSetupSecret(ctx, link.secret), board.NotFound)
		link.use(setup).refused(t, board.NotFound)
		link.use(link.secret).must(t)
	}
}

func TestNoTokenManagesTheTeamThoughItsOwnerIsAnAdmin(t *testing.T) {
	w := newWorld(t)
	const ben = "ben@example.com"
	w.invite(w.ana, "cat@example.com", board.Member)
	w.resetLink(w.ana, ben)
	w.create(board.NewTask{Labels: []string{"bug"}})
	w.unchanged(func() {
		for _, err := range []error{
			try(w.Accounts.Invite(ctx, w.bot, "dan@example.com", board.Admin)).err, try(w.Accounts.Invitations(ctx, w.bot)).err,
			w.Accounts.RevokeInvitation(ctx, w.bot, "cat@example.com"), try(w.Accounts.NewResetLink(ctx, w.bot, ben)).err, w.Accounts.RevokeResetLink(ctx, w.bot, ben),
			try(w.Accounts.Team(ctx, w.bot)).err, try(w.Accounts.Account(ctx, w.bot, ben)).err, try(w.Assistants(ctx, w.bot)).err,
			w.Accounts.ChangeName(ctx, w.bot, "Ana"), try(w.Accounts.ChangePassword(ctx, w.bot, account.PasswordChange{Current: password, New: password})).err,
			try(w.Accounts.Browsers(ctx, w.bot)).err, w.Accounts.SignOutOtherBrowsers(ctx, w.bot), w.Accounts.SetPrivate(ctx, w.bot, "WEB", true),
			try(w.Accounts.Memberships(ctx, w.bot, "WEB")).err, w.MoveColumn(ctx, w.bot, "WEB", "Ready", board.Earlier), w.DeleteLabel(ctx, w.bot, "WEB", "bug"),
		} {
			refused(t, err, board.Forbidden)
		}
	})
}

func TestLinksFromBeforeTheyHadAPurposeKeepTheirs(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "old.db")
	old := try(sql.Open("sqlite3", path)).must(t)
	try(old.Exec(string(try(fs.ReadFile(migrations.Files, "sqlite/0001_board.sql")).must(t)))).must(t)
	try(old.Exec(fmt.Sprintf(`PRAGMA application_id = 0x44434b54; PRAGMA user_version = 1;
		INSERT INTO actors (id, name, name_key, email, role, created_at) VALUES (1, 'Ben', 'ben', 'ben@example.com', 'member', 1);
		INSERT INTO links VALUES ('%x', NULL, 1 << 50), ('%x', 1, 1 << 50)`, sha256.Sum256([]byte("setup")), sha256.Sum256([]byte("sign-in"))))).must(t)
	ok(t, old.Close())

	b := boardtest.New(t, board.Options{Path: path})
	ok(t, b.Accounts.CheckSetupSecret(ctx, "setup"))
	refused(t, b.Accounts.CheckSetupSecret(ctx, "sign-in"), board.NotFound)
	try(b.Accounts.SignInWithSecret(ctx, "sign-in", "")).must(t)
}
