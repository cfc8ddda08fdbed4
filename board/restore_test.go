package board_test

import (
	"crypto/sha256"
	"encoding/base64"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/notify"
)

func (w *world) backUp() (file string) {
	w.t.Helper()
	file = filepath.Join(w.t.TempDir(), "backup.db")
	ok(w.t, board.Backup{Database: w.Path, File: file}.Take(ctx))
	w.Clock.Advance(time.Second)
	return file
}

func (w *world) restore(file string) (kept string) {
	w.t.Helper()
	w.Clock.Advance(time.Second)
	return try(board.Backup{Database: w.Path, File: file, Force: true}.Restore(ctx)).must(w.t)
}

func (w *world) accepts(token string) bool {
	_, err := w.Accounts.ActorForToken(ctx, token, board.Scope{})
	return err == nil
}

func (w *world) signsIn(email, password string) bool {
	_, err := w.Accounts.SignIn(ctx, account.Credentials{Email: email, Password: password})
	return err == nil
}

func TestARestoreBringsBackTheWorkAndNoAccessThatWasTakenAway(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	cy, di, ed, flo := w.Person("Cy", board.Member), w.Person("Di", board.Admin), w.Person("Ed", board.Member), w.Person("Flo", board.Member)
	w.Project(board.NewProject{Key: "OPS"})
	w.Project(board.NewProject{Key: "HR"})
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "HR", true))
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "HR", "ben@example.com", account.PlainMembership))
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.ReviewerMembership))
	ops, hr, deleted, held := w.create(board.NewTask{Project: "OPS"}), w.create(board.NewTask{Project: "HR"}), w.add(), w.add()
	leaked, fine := w.Assistant(flo, account.NewToken{Assistant: "leaked"}), w.Assistant(flo, account.NewToken{Assistant: "fine"})
	w.claim(leaked.Actor, held)
	invitation := try(w.Accounts.Invite(ctx, w.ana, "new@example.com", board.Admin)).must(t)
	link := try(w.Accounts.NewSignInSecret(ctx, flo.Email)).must(t)
	hook := try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.WebhookChannel, Project: "WEB", Address: "https://hooks.example.com/"})).must(t)
	backup := w.backUp()

	ok(t, w.DeleteTask(ctx, w.ana, deleted))
	ok(t, w.Accounts.Revoke(ctx, w.ana, "leaked"))
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, cy.Email, account.PersonChange{Disabled: new(true)}))
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, di.Email, account.PersonChange{Role: board.Viewer}))
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, ed.Email, account.PersonChange{Password: new("another long password")}))
	ok(t, w.Accounts.SignOut(ctx, flo.Session))
	ok(t, w.Accounts.RevokeInvitation(ctx, w.ana, "new@example.com"))
	try(w.Accounts.SignInWithSecret(ctx, link, "")).must(t)
	ok(t, w.Notifications.RemoveChannel(ctx, w.ana, hook.ID))
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "OPS", true))
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "HR", "ben@example.com", account.NoMembership))
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.PlainMembership))
	w.restore(backup)

	w.is(deleted, board.Working, "Ready")
	w.is(held, board.Working, "Ready")
	failed := func(_ any, err error) bool { return err != nil }
	for what, holds := range map[string]bool{
		"a token that was not revoked works": w.accepts(fine.Token),
		"an unchanged password works":        w.signsIn(flo.Email, password),
		"the token is revoked":               !w.accepts(leaked.Token),
		"Cy is disabled":                     !w.signsIn(cy.Email, password),
		"Di is a viewer":                     failed(w.CreateTask(ctx, di.Actor, board.NewTask{Project: "WEB", Title: "No"})),
		"Ed has the later password":          !w.signsIn(ed.Email, password) && w.signsIn(ed.Email, "another long password"),
		"Ed and Flo are signed out":          failed(w.Accounts.ActorForSession(ctx, ed.Session)) && failed(w.Accounts.ActorForSession(ctx, flo.Session)),
		"the invitation is revoked":          failed(w.Accounts.CheckInvitation(ctx, invitation.Secret)),
		"the link is used":                   failed(w.Accounts.SignInWithSecret(ctx, link, "")),
		"the webhook is removed":             w.rows("channels") == 0,
		"OPS is private":                     failed(w.Task(ctx, w.ben, ops)),
		"Ben is out of HR":                   failed(w.Task(ctx, w.ben, hr)),
		"Ben does not review":                w.rows("members WHERE reviewer") == 0,
	} {
		if !holds {
			t.Errorf("after the restore it is not true that %s", what)
		}
	}
	w.sound()
}

func TestAfterARestoreAnOAuthClientGoesOnWithItsLatestSecretsOnly(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	client := try(w.Accounts.RegisterClient(ctx, account.OAuthClient{Redirects: []string{"https://client.example/"}}, "")).must(t)
	connect := func(name string) account.GrantTokens {
		verifier := strings.Repeat("v", 43)
		proof := sha256.Sum256([]byte(verifier))
		code := try(w.Accounts.Grant(ctx, w.ana, account.Consent{Client: client, Challenge: base64.RawURLEncoding.EncodeToString(proof[:]), Assistant: name})).must(t)
		return try(w.Accounts.RedeemCode(ctx, account.Exchange{ClientID: client.ID, Secret: code, Verifier: verifier})).must(t)
	}
	refresh := func(with account.GrantTokens) reply[account.GrantTokens] {
		return try(w.Accounts.Refresh(ctx, account.Exchange{ClientID: client.ID, Secret: with.Refresh}))
	}
	first, ended := connect("stays"), connect("leaves")
	backup := w.backUp()
	latest := refresh(first).must(t)
	ok(t, w.Accounts.RevokeGrant(ctx, ended.Access))
	w.Clock.Advance(10 * time.Minute)
	w.restore(backup)
	refresh(ended).refused(t, board.Forbidden)
	refresh(latest).must(t)
	refresh(first).refused(t, board.Forbidden)
}

func TestUndoingARestoreKeepsTheTokensThatWereMadeAfterItsBackup(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	cy := w.Person("Cy", board.Member)
	early := w.Assistant(cy, account.NewToken{Assistant: "early"})
	backup := w.backUp()
	late := w.Assistant(cy, account.NewToken{Assistant: "late"})
	replaced := w.restore(backup)
	ok(t, w.Accounts.Revoke(ctx, w.ana, "early"))
	w.restore(replaced)
	equal(t, w.accepts(late.Token), true)
	equal(t, w.accepts(early.Token), false)
}

func TestUndoingARestoreKeepsAChannelThatWasAddedAfterItsBackup(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	backup := w.backUp()
	try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.WebhookChannel, Project: "WEB", Address: "https://hooks.example.com/"})).must(t)
	w.restore(w.restore(backup))
	equal(t, w.rows("channels"), 1)
}

func TestUndoingARestoreTakesAwayOnlyWhatWasTakenAwaySince(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	w.Person("Cy", board.Member)
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	backup := w.backUp()
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.ReviewerMembership))
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Role: board.Admin}))
	replaced := w.restore(backup)
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "cy@example.com", account.PersonChange{Disabled: new(true)}))
	w.restore(replaced)
	equal(t, w.rows("actors WHERE role = 'admin'"), 2)
	equal(t, w.rows("members"), 1)
	equal(t, w.rows("actors WHERE email = 'cy@example.com' AND disabled_at IS NOT NULL"), 1)
}
