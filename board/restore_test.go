package board_test

import (
	"crypto/sha256"
	"encoding/base64"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/board"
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
	_, err := w.ActorForToken(ctx, token, board.Scope{})
	return err == nil
}

func (w *world) signsIn(email, password string) bool {
	_, err := w.SignIn(ctx, board.Credentials{Email: email, Password: password})
	return err == nil
}

func TestARestoreBringsBackTheWorkAndNoAccessThatWasTakenAway(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	cy, di, ed, flo := w.Person("Cy", board.Member), w.Person("Di", board.Admin), w.Person("Ed", board.Member), w.Person("Flo", board.Member)
	w.Project(board.NewProject{Key: "OPS"})
	w.Project(board.NewProject{Key: "HR"})
	ok(t, w.SetPrivate(ctx, w.ana, "HR", true))
	ok(t, w.SetMembership(ctx, w.ana, "HR", "ben@example.com", board.PlainMembership))
	ok(t, w.SetMembership(ctx, w.ana, "WEB", "ben@example.com", board.ReviewerMembership))
	ops, hr, deleted, held := w.create(board.NewTask{Project: "OPS"}), w.create(board.NewTask{Project: "HR"}), w.add(), w.add()
	leaked, fine := w.Assistant(flo, board.NewToken{Assistant: "leaked"}), w.Assistant(flo, board.NewToken{Assistant: "fine"})
	w.claim(leaked.Actor, held)
	invitation := try(w.Invite(ctx, w.ana, "new@example.com", board.Admin)).must(t)
	link := try(w.NewSignInSecret(ctx, flo.Email)).must(t)
	hook := try(w.AddChannel(ctx, w.ana, board.NewChannel{Kind: board.WebhookChannel, Project: "WEB", Address: "https://hooks.example.com/"})).must(t)
	backup := w.backUp()

	ok(t, w.DeleteTask(ctx, w.ana, deleted))
	ok(t, w.Revoke(ctx, w.ana, "leaked"))
	ok(t, w.UpdatePerson(ctx, w.ana, cy.Email, board.PersonChange{Disabled: new(true)}))
	ok(t, w.UpdatePerson(ctx, w.ana, di.Email, board.PersonChange{Role: board.Viewer}))
	ok(t, w.UpdatePerson(ctx, w.ana, ed.Email, board.PersonChange{Password: new("another long password")}))
	ok(t, w.SignOut(ctx, flo.Session))
	ok(t, w.RevokeInvitation(ctx, w.ana, "new@example.com"))
	try(w.SignInWithSecret(ctx, link, "")).must(t)
	ok(t, w.RemoveChannel(ctx, w.ana, hook.ID))
	ok(t, w.SetPrivate(ctx, w.ana, "OPS", true))
	ok(t, w.SetMembership(ctx, w.ana, "HR", "ben@example.com", board.NoMembership))
	ok(t, w.SetMembership(ctx, w.ana, "WEB", "ben@example.com", board.PlainMembership))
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
		"Ed and Flo are signed out":          failed(w.ActorForSession(ctx, ed.Session)) && failed(w.ActorForSession(ctx, flo.Session)),
		"the invitation is revoked":          failed(w.CheckInvitation(ctx, invitation.Secret)),
		"the link is used":                   failed(w.SignInWithSecret(ctx, link, "")),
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
	client := try(w.RegisterClient(ctx, board.OAuthClient{Redirects: []string{"https://client.example/"}}, "")).must(t)
	connect := func(name string) board.GrantTokens {
		verifier := strings.Repeat("v", 43)
		proof := sha256.Sum256([]byte(verifier))
		code := try(w.Grant(ctx, w.ana, board.Consent{Client: client, Challenge: base64.RawURLEncoding.EncodeToString(proof[:]), Assistant: name})).must(t)
		return try(w.RedeemCode(ctx, board.Exchange{ClientID: client.ID, Secret: code, Verifier: verifier})).must(t)
	}
	refresh := func(with board.GrantTokens) reply[board.GrantTokens] {
		return try(w.Refresh(ctx, board.Exchange{ClientID: client.ID, Secret: with.Refresh}))
	}
	first, ended := connect("stays"), connect("leaves")
	backup := w.backUp()
	latest := refresh(first).must(t)
	ok(t, w.GiveUpGrant(ctx, ended.Access))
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
	early := w.Assistant(cy, board.NewToken{Assistant: "early"})
	backup := w.backUp()
	late := w.Assistant(cy, board.NewToken{Assistant: "late"})
	replaced := w.restore(backup)
	ok(t, w.Revoke(ctx, w.ana, "early"))
	w.restore(replaced)
	equal(t, w.accepts(late.Token), true)
	equal(t, w.accepts(early.Token), false)
}

func TestUndoingARestoreKeepsAChannelThatWasAddedAfterItsBackup(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	backup := w.backUp()
	try(w.AddChannel(ctx, w.ana, board.NewChannel{Kind: board.WebhookChannel, Project: "WEB", Address: "https://hooks.example.com/"})).must(t)
	w.restore(w.restore(backup))
	equal(t, w.rows("channels"), 1)
}

func TestUndoingARestoreTakesAwayOnlyWhatWasTakenAwaySince(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	w.Person("Cy", board.Member)
	ok(t, w.SetPrivate(ctx, w.ana, "WEB", true))
	backup := w.backUp()
	ok(t, w.SetMembership(ctx, w.ana, "WEB", "ben@example.com", board.ReviewerMembership))
	ok(t, w.UpdatePerson(ctx, w.ana, "ben@example.com", board.PersonChange{Role: board.Admin}))
	replaced := w.restore(backup)
	ok(t, w.UpdatePerson(ctx, w.ana, "cy@example.com", board.PersonChange{Disabled: new(true)}))
	w.restore(replaced)
	equal(t, w.rows("actors WHERE role = 'admin'"), 2)
	equal(t, w.rows("members"), 1)
	equal(t, w.rows("actors WHERE email = 'cy@example.com' AND disabled_at IS NOT NULL"), 1)
}
