package board_test

import (
	"bytes"
	"os"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func (w *world) actor(token string) reply[board.Actor] {
	return try(w.Accounts.ActorForToken(ctx, token, board.Scope{}))
}

func TestAClaimsTokenSeesOnlyItsTaskAndDiesWithTheClaim(t *testing.T) {
	w := newWorld(t)
	relay := w.token(w.ana, account.NewToken{Assistant: "bot", MayAnswer: true})
	other, n := w.add(), board.NewClaim{Task: w.add(), WithToken: true, RequestID: "r"}
	claim := try(w.ClaimTask(ctx, relay, n)).must(t)
	equal(t, try(w.ClaimTask(ctx, relay, n)).must(t).Token, claim.Token)
	sub := w.actor(claim.Token).must(t)
	equal(t, sub.Who().Name, "bot")
	try(w.Task(ctx, sub, other)).refused(t, board.NotFound)
	w.answer(sub, board.NewAnswer{Question: w.ask(choice(n.Task)), Value: "Red"}).refused(t, board.Forbidden, "may-answer")
	nested := try(w.ClaimTask(ctx, sub, board.NewClaim{Task: w.under(n.Task), WithToken: true})).must(t)
	w.finish(sub, board.Finish{ClaimID: claim.ClaimID, HandBack: true})
	for _, token := range []string{claim.Token, nested.Token} {
		equal[error](t, w.actor(token).err, board.ErrCredential)
	}
	equal(t, try(w.ClaimTask(ctx, relay, n)).must(t).Token, "")
}

func TestAClaimsTokenOutlivesNeitherALapseNorItsMaker(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ tokenLife, claimLife time.Duration }{{time.Hour, 2 * time.Hour}, {2 * time.Hour, time.Hour}} {
		maker := w.token(w.ana, account.NewToken{Assistant: "bot", ExpiresIn: c.tokenLife})
		token := try(w.ClaimTask(ctx, maker, board.NewClaim{Task: w.add(), Lease: c.claimLife, WithToken: true})).must(t).Token
		w.Clock.Advance(time.Hour - time.Millisecond)
		w.actor(token).must(t)
		w.Clock.Advance(time.Millisecond)
		equal[error](t, w.actor(token).err, board.ErrCredential)
	}
}

func TestRevokingEndsEveryTokenOfAnAssistantForGood(t *testing.T) {
	w := newWorld(t)
	second := w.token(w.ben, account.NewToken{Assistant: "RIVAL"})
	equal(t, second.Who().Name, "rival")
	equal(t, len(try(w.Accounts.Tokens(ctx, w.ben)).must(t)), 2)
	equal(t, len(try(w.Accounts.Tokens(ctx, w.ana)).must(t)), 3)
	refused(t, w.Accounts.Revoke(ctx, w.ben, "bot"), board.NotFound)
	refused(t, w.Accounts.Revoke(ctx, w.bot, "rival"), board.Forbidden)
	ok(t, w.Accounts.Revoke(ctx, w.ana, "rival"))
	try(w.Projects(ctx, w.token(w.ben, account.NewToken{Assistant: "rival"}))).must(t)
	for _, a := range []board.Actor{w.rival, second} {
		equal[error](t, try(w.Projects(ctx, a)).err, board.ErrCredential)
	}
}

func TestPeopleMakeTokensOnlyForTheirOwnAssistants(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	secret := board.Scope{Project: "SEC"}
	try(w.Accounts.AddToken(ctx, w.bot, account.NewToken{Assistant: "child"})).refused(t, board.Forbidden)
	try(w.Accounts.AddToken(ctx, w.ana, account.NewToken{Assistant: "new", Owner: "ben@example.com"})).refused(t, board.Forbidden)
	try(w.Accounts.AddToken(ctx, w.ben, account.NewToken{Assistant: "bot"})).refused(t, board.Conflict)
	try(w.Accounts.AddToken(ctx, w.ben, account.NewToken{Assistant: "ana"})).refused(t, board.Conflict)
	try(w.Accounts.AddToken(ctx, w.ben, account.NewToken{Assistant: "Docket"})).refused(t, board.Invalid)
	try(w.Accounts.AddToken(ctx, w.ben, account.NewToken{Assistant: "new", Scope: secret})).refused(t, board.NotFound)
	try(w.Accounts.AddToken(ctx, board.Operator(), account.NewToken{Assistant: "new", Owner: "ben@example.com", Scope: secret})).refused(t, board.Forbidden)
}

func TestSecretsAreStoredOnlyAsHashes(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	cat := w.Person("Cat", board.Member)
	cats := w.Assistant(cat, account.NewToken{Assistant: "cats"})
	claim := try(w.ClaimTask(ctx, cats.Actor, board.NewClaim{Task: w.add(), WithToken: true})).must(t)
	try(w.Accounts.SignIn(ctx, account.Credentials{Email: "typed-in-the-wrong-box"})).refused(t, board.Forbidden)
	w.Restart(0)
	stored := try(os.ReadFile(w.Path)).must(t)
	equal(t, bytes.Contains(stored, []byte(cat.Email)), true)
	for _, secret := range []string{cat.Session, cats.Token, claim.Token, password, "typed-in-the-wrong-box"} {
		if bytes.Contains(stored, []byte(secret)) {
			t.Errorf("the file holds %s", secret)
		}
	}
}

func TestEachTokenHasItsOwnRate(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{RateLimit: 2})
	for range 2 {
		ok(t, w.Accounts.CheckRateLimit(w.bot))
	}
	refused(t, w.Accounts.CheckRateLimit(w.bot), board.RateLimited, "2 requests a second")
	ok(t, w.Accounts.CheckRateLimit(w.rival))
	w.Clock.Advance(time.Second)
	ok(t, w.Accounts.CheckRateLimit(w.bot))
}
