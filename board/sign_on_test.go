package board_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

// acme is only a name here: the board never calls a provider.
var acme = account.SignOn{Issuer: "https://id.example", Domains: []string{"example.com"}}

func signOn(b *boardtest.Board, subject, email string, names ...string) (board.Actor, error) {
	s, err := b.Accounts.SignInWithIdentity(ctx, account.SignOnAttempt{}, account.Identity{Subject: subject, Email: email, EmailVerified: true, Names: names}, "")
	if err != nil {
		return board.Actor{}, err
	}
	return b.Accounts.ActorForSession(ctx, s.Secret)
}

func TestASubjectMeansNothingAtAnotherIssuer(t *testing.T) {
	b := boardtest.New(t, board.Options{SignOn: acme})
	ana := b.Person("Ana", board.Admin)
	try(signOn(b, "1", ana.Email)).must(t)
	moved := boardtest.New(t, board.Options{Path: b.Path, SignOn: account.SignOn{Issuer: "https://other.example"}})
	try(signOn(moved, "1", "bo@example.com")).refused(t, board.Forbidden, "no account")
	equal(t, try(signOn(moved, "2", ana.Email)).must(t).Who().Email, ana.Email)
}

func TestAnAddressThatOnlyFoldsIntoAnothersFindsNoAccount(t *testing.T) {
	b := boardtest.New(t, board.Options{SignOn: acme})
	b.Person("Kim", board.Admin)
	for _, email := range []string{"\u212Aim@example.com", "k\u0130m@example.com", " kim@example.com", "Kim <kim@example.com>", "kim@example.com\u00a0", ""} {
		try(signOn(b, "1", email)).refused(t, board.Forbidden)
	}
}

func TestANewcomerJoinsOnceAfterSetUpWithTheFirstNameThatWillDo(t *testing.T) {
	b := boardtest.New(t, board.Options{SignOn: acme})
	try(signOn(b, "1", "bo@example.com")).refused(t, board.Forbidden, "set up")
	b.Person("Ana", board.Admin)
	oneWins(t, together(4, func(i int) (board.Actor, error) { return signOn(b, strconv.Itoa(i), "bo@example.com") }), board.Conflict)
	for _, c := range []struct {
		email, want string
		names       []string
	}{
		{"a@example.com", "Al Lind", []string{"Al\nLind", "al"}},
		{"b@example.com", "bea", []string{"", " ", "Docket", "bea@example.org"}},
		{"cat@example.com", "cat", nil},
		{"owner@example.com", "New person", []string{"me"}},
	} {
		joined := try(signOn(b, c.email, c.email, c.names...)).must(t)
		equal(t, joined.Who().Name, c.want)
		equal(t, joined.Role(), board.Member)
	}
	try(signOn(b, "long", "d@example.com", strings.Repeat("é", 5000))).must(t)
}

func TestUnfinishedTripsAreLimitedByAddressAndOutliveARestart(t *testing.T) {
	b := boardtest.New(t, board.Options{SignOn: acme})
	start := func(address string) (account.SignOnAttempt, error) {
		return b.Accounts.StartSignOn(ctx, account.NewSignOnAttempt{Address: address, Next: "/inbox"})
	}
	for range 100 {
		try(start("192.0.2.1")).must(t)
	}
	try(start("192.0.2.1")).refused(t, board.RateLimited)
	trip := try(start("192.0.2.2")).must(t)
	b.Restart(time.Minute)
	returns := together(4, func(int) (account.SignOnAttempt, error) { return b.Accounts.ResumeSignOn(ctx, trip.Secret) })
	equal(t, returns[oneWins(t, returns, board.Forbidden)].value.Next, "/inbox")
	b.Clock.Advance(14 * time.Minute)
	try(start("192.0.2.1")).must(t)
}

func TestNoAssistantLinksOrUnlinksItsOwner(t *testing.T) {
	b := boardtest.New(t, board.Options{SignOn: acme})
	ana := b.Person("Ana", board.Admin)
	claude, trip := b.Assistant(ana, account.NewToken{Assistant: "claude"}), try(b.Accounts.StartLinking(ctx, ana.Actor, account.NewSignOnAttempt{})).must(t)
	try(b.Accounts.StartLinking(ctx, claude.Actor, account.NewSignOnAttempt{})).refused(t, board.Forbidden)
	refused(t, b.Accounts.LinkIdentity(ctx, claude.Actor, trip, account.Identity{Subject: "1"}), board.Forbidden)
	ok(t, b.Accounts.LinkIdentity(ctx, ana.Actor, trip, account.Identity{Subject: "1"}))
	refused(t, b.Accounts.UnlinkIdentity(ctx, claude.Actor, ana.Email), board.Forbidden)
}

func TestWithPasswordsOffNotEvenTheFirstAdminGetsOne(t *testing.T) {
	b := boardtest.New(t, board.Options{SignOn: account.SignOn{Issuer: acme.Issuer, NoPasswords: true}})
	ana := account.NewPerson{Email: "ana@example.com", Name: "Ana", Password: boardtest.Password}
	setup := board.Setup{Secret: try(b.Accounts.NewSetupSecret(ctx)).must(t), Admin: ana, Project: board.NewProject{Key: "WEB", Name: "Website"}}
	try(b.SetUp(ctx, setup)).refused(t, board.Forbidden, "turned off")
	refused(t, b.Accounts.AddPerson(ctx, board.Operator(), ana), board.Forbidden, "turned off")
	setup.Admin.Password = ""
	try(b.SetUp(ctx, setup)).must(t)
	refused(t, b.Accounts.UpdatePerson(ctx, board.Operator(), ana.Email, account.PersonChange{Password: &ana.Password}), board.Forbidden, "turned off")
}

func TestANewPasswordUndoesALinkThatOnlyTheOldOneVouchedFor(t *testing.T) {
	b := boardtest.New(t, board.Options{SignOn: acme})
	ana, bo := b.Person("Ana", board.Admin), b.Person("Bo", board.Member)
	for subject, p := range map[string]boardtest.Person{"ana": ana, "thief": bo} {
		trip := try(b.Accounts.ResumeSignOn(ctx, try(b.Accounts.StartLinking(ctx, p.Actor, account.NewSignOnAttempt{})).must(t).Secret)).must(t)
		ok(t, b.Accounts.LinkIdentity(ctx, p.Actor, trip, account.Identity{Subject: subject, Email: p.Email, EmailVerified: subject == "ana"}))
	}
	equal(t, try(b.Accounts.OwnSignInMethods(ctx, bo.Actor)).must(t).LinkedTo, "bo@example.com (not verified)")
	for _, p := range []boardtest.Person{ana, bo} {
		ok(t, b.Accounts.UpdatePerson(ctx, board.Operator(), p.Email, account.PersonChange{Password: new("another long password")}))
	}
	try(signOn(b, "thief", "thief@elsewhere.example")).refused(t, board.Forbidden, "no account")
	equal(t, try(signOn(b, "bo", bo.Email)).must(t).Who().Name, "Bo")
	equal(t, try(signOn(b, "ana", "changed@elsewhere.example")).must(t).Who().Name, "Ana")
}

func TestAnInvitationDoesNotCaptureSomebodyWhoHasAnAccount(t *testing.T) {
	b := boardtest.New(t, board.Options{SignOn: acme})
	ana := b.Person("Ana", board.Admin)
	invitation := try(b.Accounts.Invite(ctx, ana.Actor, "cat@example.com", board.Viewer)).must(t)
	accept := func(email string) reply[account.Session] {
		trip := try(b.Accounts.ResumeSignOn(ctx, try(b.Accounts.StartSignOn(ctx, account.NewSignOnAttempt{Invitation: invitation.Secret})).must(t).Secret)).must(t)
		return try(b.Accounts.SignInWithIdentity(ctx, trip, account.Identity{Subject: email, Email: email, EmailVerified: true}, ""))
	}
	accept(ana.Email).refused(t, board.Conflict, "has an account here already")
	accept("cat@home.example").must(t)
}

func TestLimitsCountAnIPv6NetworkAsOneAddress(t *testing.T) {
	b := boardtest.New(t, board.Options{SignOn: acme})
	for i := range 100 {
		try(b.Accounts.StartSignOn(ctx, account.NewSignOnAttempt{Address: "2001:db8::" + strconv.Itoa(i)})).must(t)
	}
	try(b.Accounts.StartSignOn(ctx, account.NewSignOnAttempt{Address: "2001:db8::ffff"})).refused(t, board.RateLimited)
	try(b.Accounts.StartSignOn(ctx, account.NewSignOnAttempt{Address: "2001:db8:0:1::1"})).must(t)
}
