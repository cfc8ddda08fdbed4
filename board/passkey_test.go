package board_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	approvals "docket/board/approval"
	"docket/board/boardtest"
	"docket/board/policy"
)

const passkeySite = boardtest.PasskeySite

var byPasskey = approvals.NewPolicy{Policy: policy.Policy{Needed: 1, Passkey: true}}

// guardedWorld is a world in which WEB's policy needs passkeys. Ana has one.
type guardedWorld struct {
	*world
	key *boardtest.Authenticator
}

func newGuardedWorld(t *testing.T) guardedWorld { return newWorld(t).guarded() }

func (w *world) guarded() guardedWorld {
	w.t.Helper()
	g := guardedWorld{w, w.passkey(w.ana)}
	ok(w.t, g.key.Confirm(w.ana, func(a board.Actor) error { return w.SetPolicy(ctx, a, "WEB", byPasskey) }))
	return g
}

func (w *world) passkey(a board.Actor) *boardtest.Authenticator {
	w.t.Helper()
	return w.Passkey(boardtest.Person{Actor: a})
}

func (w *world) inviting(email string) func(board.Actor) error {
	return func(a board.Actor) error { return try(w.Accounts.Invite(ctx, a, email, board.Admin)).err }
}

func (w *world) passkeys(a board.Actor) []account.Passkey {
	w.t.Helper()
	return try(w.Accounts.Passkeys(ctx, a)).must(w.t)
}

func (w *world) anotherSession(email string) board.Actor {
	w.t.Helper()
	session := try(w.Accounts.SignIn(ctx, account.Credentials{Email: email, Password: password})).must(w.t)
	return try(w.Accounts.ActorForSession(ctx, session.Secret)).must(w.t)
}

func (w *world) signInWith(k *boardtest.Authenticator) reply[account.Session] {
	w.t.Helper()
	options := try(w.Accounts.StartPasskeySignIn(ctx, passkeySite, "192.0.2.1")).must(w.t)
	return try(w.Accounts.SignInWithPasskey(ctx, account.PasskeyCredentials{Assertion: k.Sign(options), Address: "192.0.2.1"}))
}

func (w *world) lastAccountChange() account.Change {
	w.t.Helper()
	return try(w.Accounts.Changes(ctx, board.Operator(), board.Paging{Limit: 1})).must(w.t).Items[0]
}

func TestPasskeysWorkAtLocalhostOrOverHTTPSAtAName(t *testing.T) {
	for public, want := range map[string]account.PasskeySite{
		"http://127.0.0.1:7070": "http://localhost:7070", "http://[::1]": "http://localhost", "http://localhost:81": "http://localhost:81",
		"https://docket.example.com": "https://docket.example.com", "http://docket.localhost": "http://docket.localhost",
		"http://docket.example.com": "", "https://192.0.2.7": "", "https://[2001:db8::1]:8443": "", "": "",
	} {
		equal(t, account.PasskeySiteOf(public), want)
	}
}

func TestAnAssertionWorksOnceForItsOwnSessionAndPurpose(t *testing.T) {
	w := newGuardedWorld(t)
	bens, invite := w.passkey(w.ben), w.inviting("cy@example.com")
	assertion := func() string { return w.key.AssertionFor(w.ana, invite(w.ana)) }
	rejects := func(err error) {
		t.Helper()
		refused(t, err, board.Forbidden, "Confirm with your passkey to invite", "not accepted")
	}

	rejects(w.inviting("thief@example.com")(w.ana.WithAssertion(assertion())))
	rejects(invite(w.anotherSession("ana@example.com").WithAssertion(assertion())))
	rejects(invite(w.ana.WithAssertion(bens.AssertionFor(w.ana, invite(w.ana)))))
	rejects(invite(w.ana.WithAssertion(w.Authenticator().AssertionFor(w.ana, invite(w.ana)))))
	rejects(invite(w.ana.WithAssertion(w.key.Sign(try(w.Accounts.StartPasskeySignIn(ctx, passkeySite, "")).must(t)))))
	for _, junk := range []string{"yes", "{}", "null", "\x00", strings.Repeat("[", 1<<20)} {
		rejects(invite(w.ana.WithAssertion(junk)))
	}
	// Ana's key gives its id, and another key the signature.
	options := try(w.Accounts.StartConfirming(ctx, w.ana, passkeySite, *board.ErrorOf(invite(w.ana)).Unconfirmed)).must(t)
	var genuine, forged struct{ ID string }
	text := w.Authenticator().Sign(options)
	ok(t, json.Unmarshal([]byte(w.key.Sign(options)), &genuine))
	ok(t, json.Unmarshal([]byte(text), &forged))
	rejects(invite(w.ana.WithAssertion(strings.ReplaceAll(text, forged.ID, genuine.ID))))
	// Another program on this computer can ask for a passkey of localhost.
	w.key.Site = "http://localhost:7071"
	rejects(invite(w.ana.WithAssertion(w.key.Sign(options))))
	w.key.Site, w.key.SkipsVerification = passkeySite, true
	rejects(invite(w.ana.WithAssertion(assertion())))
	w.key.SkipsVerification = false
	late := assertion()
	w.Clock.Advance(5 * time.Minute)
	rejects(invite(w.ana.WithAssertion(late)))
	equal(t, len(try(w.Accounts.Invitations(ctx, w.ana)).must(t)), 0)

	// This key, like most phones, does not count its uses, so only the challenge can stop a replay.
	di := w.Person("Di", board.Admin).Actor
	phone := w.passkey(di)
	phone.Uses--
	confirmed := di.WithAssertion(phone.AssertionFor(di, invite(di)))
	w.Restart(0)
	oneWins(t, together(4, func(int) (account.Link, error) {
		return w.Accounts.Invite(ctx, confirmed, "cy@example.com", board.Admin)
	}), board.Forbidden)
	rejects(invite(confirmed))
	refused(t, invite(di), board.Forbidden, "Confirm with your passkey")

	ok(t, w.key.Confirm(w.ana, invite))
	w.key.Uses-- // as a copy of the key would be
	rejects(w.key.Confirm(w.ana, invite))
}

func TestWhateverCouldMakeAnApproverNeedsAPasskeyOnceAPolicyDoes(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{SignOn: account.SignOn{Issuer: "https://id.example.com"}}).guarded()
	w.Project(board.NewProject{Key: "OPS"})
	cy := w.Person("Cy", board.Member)
	w.passkey(cy.Actor)
	try(w.Accounts.SignInWithIdentity(ctx, account.SignOnAttempt{}, account.Identity{Subject: "1", Email: cy.Email, EmailVerified: true}, "")).must(t)
	update := func(c account.PersonChange) func(board.Actor) error {
		return func(a board.Actor) error { return w.Accounts.UpdatePerson(ctx, a, "ben@example.com", c) }
	}
	membership := func(m account.Membership) func(board.Actor) error {
		return func(a board.Actor) error { return w.Accounts.SetMembership(ctx, a, "OPS", cy.Email, m) }
	}
	for _, c := range []struct {
		act string
		do  func(board.Actor) error
	}{
		{"invite di@example.com as admin", w.inviting("di@example.com")},
		{"add ed@example.com as member", func(a board.Actor) error {
			return w.Accounts.AddPerson(ctx, a, account.NewPerson{Email: "ed@example.com", Name: "Ed", Password: password})
		}},
		{"make a link to reset the password of cy@example.com", func(a board.Actor) error { return try(w.Accounts.NewResetLink(ctx, a, cy.Email)).err }},
		{"make a link to reset the password of cy@example.com, and revoke their passkeys, tokens, channels and links", func(a board.Actor) error {
			return try(w.Accounts.NewRevokingResetLink(ctx, a, cy.Email)).err
		}},
		{"change the role of ben@example.com to admin", update(account.PersonChange{Role: board.Admin})},
		{"disable ben@example.com", update(account.PersonChange{Disabled: new(true)})},
		{"change the role of ben@example.com to viewer, and enable ben@example.com", update(account.PersonChange{Role: board.Viewer, Disabled: new(false)})},
		{"set a new password for ben@example.com", update(account.PersonChange{Password: new(password)})},
		{"make cy@example.com a member of OPS", membership(account.PlainMembership)},
		{"make cy@example.com a reviewer of OPS", membership(account.ReviewerMembership)},
		{"remove cy@example.com from the members of OPS", membership(account.NoMembership)},
		{"make OPS private", func(a board.Actor) error { return w.Accounts.SetPrivate(ctx, a, "OPS", true) }},
		{"open OPS to the whole team", func(a board.Actor) error { return w.Accounts.SetPrivate(ctx, a, "OPS", false) }},
		{"link your account to single sign-on", func(a board.Actor) error { return try(w.Accounts.StartLinking(ctx, a, account.NewSignOnAttempt{})).err }},
		{"unlink cy@example.com from single sign-on", func(a board.Actor) error { return w.Accounts.UnlinkIdentity(ctx, a, cy.Email) }},
		{"remove the passkeys of cy@example.com", func(a board.Actor) error { return w.Accounts.RemovePasskeysOf(ctx, a, cy.Email) }},
		{"remove the passkey “Key”", func(a board.Actor) error { return w.Accounts.RemovePasskey(ctx, a, w.passkeys(w.ana)[0].ID) }},
	} {
		before := w.lastAccountChange()
		refused(t, c.do(w.ana), board.Forbidden, "Confirm with your passkey to "+c.act+".")
		equal(t, w.lastAccountChange().What, before.What)
		ok(t, w.key.Confirm(w.ana, c.do))
	}
	refused(t, w.inviting("flo@example.com")(w.ana), board.Forbidden, "You have none yet: add one under Your account")
	ok(t, w.Accounts.UpdatePerson(ctx, board.Operator(), cy.Email, account.PersonChange{Role: board.Admin}))
}

func TestTheFirstPasskeyPolicyEndsLinksThatNoPasskeyConfirmed(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{SignOn: account.SignOn{Issuer: "https://id.example.com"}})
	invitation := try(w.Accounts.Invite(ctx, w.ana, "thief@example.com", board.Admin)).must(t)
	reset := try(w.Accounts.NewResetLink(ctx, w.ana, "ben@example.com")).must(t)
	linking := try(w.Accounts.StartLinking(ctx, w.ben, account.NewSignOnAttempt{})).must(t)
	fromOperator := try(w.Accounts.NewSignInSecret(ctx, "ben@example.com")).must(t)
	g := w.guarded()
	try(w.Accounts.CheckInvitation(ctx, invitation.Secret)).refused(t, board.NotFound)
	try(w.Accounts.CheckResetLink(ctx, reset.Secret)).refused(t, board.NotFound)
	try(w.Accounts.ResumeSignOn(ctx, linking.Secret)).refused(t, board.Forbidden)
	try(w.Accounts.CheckSignInSecret(ctx, fromOperator)).must(t)

	ok(t, g.key.Confirm(w.ana, w.inviting("cy@example.com")))
	w.Project(board.NewProject{Key: "OPS"})
	ok(t, w.SetPolicy(ctx, board.Operator(), "OPS", byPasskey))
	equal(t, len(try(w.Accounts.Invitations(ctx, w.ana)).must(t)), 1)
}

func TestAddingAPasskeyNeedsThePasswordAndFromThenOnAPasskey(t *testing.T) {
	w := newListeners(t)
	var options account.PasskeyOptions
	starting := func(password string) func(board.Actor) error {
		return func(a board.Actor) (err error) {
			options, err = w.Accounts.StartAddingPasskey(ctx, a, account.NewPasskey{Name: " Phone ", Site: passkeySite, Password: password})
			return err
		}
	}
	refused(t, starting("")(w.ben), board.Forbidden, "not your password")
	refused(t, starting(password)(w.bot), board.Forbidden)
	ok(t, starting(password)(w.ben))
	spare := options
	ok(t, starting(password)(w.ben))

	first, touchOnly := w.Authenticator(), w.Authenticator()
	touchOnly.SkipsVerification = true
	refused(t, w.Accounts.AddPasskey(ctx, w.ben, touchOnly.Create(options)), board.Forbidden, "PIN")
	refused(t, w.Accounts.AddPasskey(ctx, w.ben, first.Create(`{"challenge":"c29tZXRoaW5nIG1hZGUgdXAgaGVyZQ"}`)), board.Forbidden)
	refused(t, w.Accounts.AddPasskey(ctx, w.anotherSession("ben@example.com"), first.Create(options)), board.Forbidden)
	ok(t, w.Accounts.AddPasskey(ctx, w.ben, first.Create(options)))
	equal(t, w.lastAccountChange().What, "added a passkey for ben@example.com, named “Phone”")
	w.told("ben passkey_added")
	for _, used := range []account.PasskeyOptions{options, spare} {
		refused(t, w.Accounts.AddPasskey(ctx, w.ben, w.Authenticator().Create(used)), board.Forbidden)
	}

	refused(t, starting(password)(w.ben), board.Forbidden, "Confirm with your passkey")
	ok(t, first.Confirm(w.ben, starting("")))
	refused(t, w.Accounts.AddPasskey(ctx, w.ben, first.Create(options)), board.Conflict, "already here")
	w.Clock.Advance(time.Second)
	ok(t, w.Accounts.AddPasskey(ctx, w.ben, w.Authenticator().Create(options)))
	both := w.passkeys(w.ben)
	same(t, pluck(both, func(p account.Passkey) bool { return p.LastUsedAt.IsZero() }), false, true)

	refused(t, w.Accounts.RenamePasskey(ctx, w.ana, both[1].ID, "Mine"), board.NotFound)
	refused(t, w.Accounts.RemovePasskey(ctx, w.ana, both[1].ID), board.NotFound)
	refused(t, w.Accounts.RenamePasskey(ctx, w.ben, both[1].ID, " "), board.Invalid)
	ok(t, w.Accounts.RenamePasskey(ctx, w.ben, both[1].ID, "Spare"))
	ok(t, w.Accounts.RemovePasskey(ctx, w.ben, both[0].ID))
	same(t, pluck(w.passkeys(w.ben), func(p account.Passkey) string { return p.Name }), "Spare")
	w.told("ben passkey_added", "ben passkey_removed")
}

func TestAfterAChangeOfHostNameAPasswordAddsAPasskeyAgain(t *testing.T) {
	w := newGuardedWorld(t)
	moved, invite := w.Authenticator(), w.inviting("cy@example.com")
	moved.Site = "https://docket.example.com"
	try(w.Accounts.StartConfirming(ctx, w.ana, moved.Site, *board.ErrorOf(invite(w.ana)).Unconfirmed)).refused(t, board.Forbidden, "no passkey for this address")
	options := try(w.Accounts.StartAddingPasskey(ctx, w.ana, account.NewPasskey{Name: "New", Site: moved.Site, Password: password})).must(t)
	ok(t, w.Accounts.AddPasskey(ctx, w.ana, moved.Create(options)))
	ok(t, moved.Confirm(w.ana, invite))
}

func TestAPasskeySignsInWhereAPasswordWould(t *testing.T) {
	w := newWorld(t)
	offered := func() bool { return try(w.Accounts.OffersPasskeySignIn(ctx, passkeySite)).must(t) }
	equal(t, offered(), false)
	key := w.passkey(w.ben)
	equal(t, offered(), true)
	session := w.signInWith(key).must(t)
	equal(t, try(w.Accounts.ActorForSession(ctx, session.Secret)).must(t).Who().Email, "ben@example.com")
	w.signInWith(w.Authenticator()).refused(t, board.Forbidden, "not accepted")

	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Disabled: new(true)}))
	w.signInWith(key).refused(t, board.Forbidden, "not accepted")
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Disabled: new(false)}))
	signed := account.PasskeyCredentials{Assertion: key.Sign(try(w.Accounts.StartPasskeySignIn(ctx, passkeySite, "")).must(t)), Address: "192.0.2.1"}
	try(w.Accounts.SignInWithPasskey(ctx, signed)).must(t)
	for range 10 {
		try(w.Accounts.SignInWithPasskey(ctx, signed)).refused(t, board.Forbidden)
	}
	w.signInWith(key).refused(t, board.RateLimited)
	w.Clock.Advance(15 * time.Minute)
	w.signInWith(key).must(t)

	for range 100 {
		try(w.Accounts.StartPasskeySignIn(ctx, passkeySite, "192.0.2.9")).must(t)
	}
	try(w.Accounts.StartPasskeySignIn(ctx, passkeySite, "192.0.2.9")).refused(t, board.RateLimited)

	begun := key.Sign(try(w.Accounts.StartPasskeySignIn(ctx, passkeySite, "")).must(t))
	strict := boardtest.New(t, board.Options{Path: w.Path, SignOn: account.SignOn{Issuer: "https://id.example.com", NoPasswords: true}})
	equal(t, try(strict.Accounts.OffersPasskeySignIn(ctx, passkeySite)).must(t), false)
	try(strict.Accounts.StartPasskeySignIn(ctx, passkeySite, "")).refused(t, board.Forbidden, "single sign-on")
	try(strict.Accounts.SignInWithPasskey(ctx, account.PasskeyCredentials{Assertion: begun})).refused(t, board.Forbidden, "single sign-on")
}

func TestALostPasskeyIsReplacedThroughAnAdmin(t *testing.T) {
	w := newListeners(t).guarded()
	lost := w.passkey(w.ben)
	w.told("ana passkey_added", "ben passkey_added")
	refused(t, w.Accounts.RemovePasskeysOf(ctx, w.ben, "ana@example.com"), board.Forbidden, "Only an admin")
	refused(t, w.Accounts.RemovePasskeysOf(ctx, w.ana, "ana@example.com"), board.Forbidden, "another admin")
	ok(t, w.key.Confirm(w.ana, func(a board.Actor) error { return w.Accounts.RemovePasskeysOf(ctx, a, "ben@example.com") }))
	change := w.lastAccountChange()
	equal(t, change.By.Name+" "+change.What, "Ana removed the passkeys of ben@example.com")
	w.told("ben passkey_removed")
	try(w.Accounts.Passkeys(ctx, w.ben)).refused(t, board.Forbidden, "sign-in")
	w.signInWith(lost).refused(t, board.Forbidden)
	w.signInWith(w.passkey(w.anotherSession("ben@example.com"))).must(t)
}

func TestPasskeysAreRevokedOnlyTogetherWithThePassword(t *testing.T) {
	w := newWorld(t)
	key := w.passkey(w.ben)
	reset := func(link account.Link) {
		t.Helper()
		try(w.Accounts.ResetPassword(ctx, account.PasswordReset{Secret: link.Secret, Password: password})).must(t)
	}
	reset(try(w.Accounts.NewResetLink(ctx, w.ana, "ben@example.com")).must(t))
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{RevokeAll: true}))
	revoking := try(w.Accounts.NewRevokingResetLink(ctx, w.ana, "ben@example.com")).must(t)
	w.signInWith(key).must(t)
	reset(revoking)
	w.signInWith(key).refused(t, board.Forbidden)

	key = w.passkey(w.anotherSession("ben@example.com"))
	ok(t, w.Accounts.UpdatePerson(ctx, board.Operator(), "ben@example.com", account.PersonChange{Password: new(password), RevokeAll: true}))
	w.signInWith(key).refused(t, board.Forbidden)

	// Or a stolen password could remove the passkey, and then add another.
	g := w.guarded()
	change := func(a board.Actor) error {
		return try(w.Accounts.ChangePassword(ctx, a, account.PasswordChange{Current: password, New: password, RevokeAll: true})).err
	}
	refused(t, change(w.ana), board.Forbidden, "Confirm with your passkey")
	ok(t, g.key.Confirm(w.ana, change))
	w.signInWith(g.key).refused(t, board.Forbidden)
}

func TestARestoreBringsBackNoRemovedPasskeyOrUsedChallenge(t *testing.T) {
	readsTheFile(t)
	w := newGuardedWorld(t)
	lost, invite := w.passkey(w.ben), w.inviting("cy@example.com")
	confirmed := w.ana.WithAssertion(w.key.AssertionFor(w.ana, invite(w.ana)))
	backup := w.backUp()
	ok(t, invite(confirmed))
	ok(t, w.Accounts.RemovePasskeysOf(ctx, board.Operator(), "ben@example.com"))
	w.restore(backup)
	w.signInWith(lost).refused(t, board.Forbidden)
	refused(t, invite(confirmed), board.Forbidden, "not accepted")
	ok(t, w.key.Confirm(w.ana, invite))
}
