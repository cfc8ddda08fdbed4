package web_test

import (
	"net/http"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/notify"
)

func TestARefreshTokenReusedWithinADayCostsOnlyThatRequestAndTheOwnerIsToldOnce(t *testing.T) {
	a := newAuthority(t, nil)
	a.channel("", notify.EmailChannel, a.ana.Email)
	idle := a.connect()
	healthy := answerOf(a.refresh(idle.Refresh).is(http.StatusOK))
	key := a.add(board.NewTask{Title: "Plan"})
	claim := must(a.ClaimTask(t.Context(), a.bearer(healthy.Access), board.NewClaim{Task: key, Lease: 24 * time.Hour, WithToken: true}))
	for _, wait := range []time.Duration{62 * time.Second, 23 * time.Hour} {
		a.Clock.Advance(wait)
		a.refresh(idle.Refresh).refusesWith("invalid_grant")
		healthy = answerOf(a.refresh(healthy.Refresh).is(http.StatusOK))
		a.works(healthy.Access, account.Address{}, true)
		a.works(claim.Token, account.Address{}, true)
	}
	if told := must(a.Notifications.TakeDeliveries(t.Context(), 0)); len(told) != 1 || len(told[0].Notices) != 1 || told[0].Notices[0].By != "claude-ana" {
		t.Errorf("the owner is sent %+v", told)
	}
	for _, path := range []string{"/inbox", "/assistants", "/account-changes"} {
		a.tab.get(path).shows("claude-ana", "already used")
	}
	a.as(a.Person("Ben", board.Admin)).get("/inbox").lacks("claude-ana")
	if name := a.bearer(a.connect().Access).Who().Name; name != "claude-ana" {
		t.Errorf("the session that was refused comes back as %s", name)
	}
}

func TestALaterReuseEndsTheTokensAndReconnectingFindsTheWork(t *testing.T) {
	a := newAuthority(t, nil)
	// The assistant has a name of its owner's choosing, and a token besides.
	stale := answerOf(a.redeem(a.allow(a.tab.get(a.request()), "name", "claude")))
	latest := answerOf(a.refresh(stale.Refresh))
	bot, key := a.bearer(latest.Access), a.add(board.NewTask{Title: "Plan"})
	claim := must(a.ClaimTask(t.Context(), bot, board.NewClaim{Task: key, WithToken: true}))
	question := must(a.Ask(t.Context(), bot, board.NewQuestion{ClaimID: claim.ClaimID, Kind: board.Approval, Prompt: "Ship?"})).Question.ID

	a.Clock.Advance(24*time.Hour + time.Second)
	latest = answerOf(a.refresh(latest.Refresh).is(http.StatusOK))
	a.refresh(stale.Refresh).refusesWith("invalid_grant")
	a.refresh(latest.Refresh).refusesWith("invalid_grant")
	a.works(latest.Access, account.Address{}, false)
	a.works(claim.Token, account.Address{}, false)
	a.tab.get("/inbox").shows("was disconnected")
	a.tab.get("/account-changes").shows("lost its connection")
	a.askToRevoke(account.TokenID(a.claude.Token)).press("Revoke", nil).is(http.StatusSeeOther) // the other token, which leaves the connection to come back

	// Clients register anew when they sign in again.
	a.client = answerOf(a.register(`{"client_name":"Claude","redirect_uris":["` + callback + `"]}`)).Client
	bot = a.bearer(a.connect().Access)
	must(a.AnswerQuestion(t.Context(), a.ana.Actor, board.NewAnswer{Question: question}))
	must(a.FinishTask(t.Context(), bot, board.Finish{ClaimID: claim.ClaimID, Status: board.Completed}))
	a.tab.get("/assistants").lacks("Disconnected", "claude-ana")
	a.tab.get("/inbox").lacks("disconnected")
}
