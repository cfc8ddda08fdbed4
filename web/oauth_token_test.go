package web_test

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"docket/board"
	"docket/board/account"
)

func TestACodeNeedsItsVerifierAndClientAndWorksOnceForFiveMinutes(t *testing.T) {
	a := newAuthority(t, nil)
	code := a.allow(a.tab.get(a.request("resource", publicURL+"/mcp/projects/WEB")))
	a.works(code, account.Address{Kind: account.FileAddress}, false)
	for _, c := range [][3]string{
		{"code_verifier", "", "invalid_grant"},
		{"code_verifier", oauth2.GenerateVerifier(), "invalid_grant"},
		{"code_verifier", oauth2.S256ChallengeFromVerifier(a.verifier), "invalid_grant"},
		{"client_id", "other", "invalid_grant"},
		{"client_id", "", "invalid_request"},
		{"redirect_uri", "http://localhost:1/cb", "invalid_grant"},
		{"resource", publicURL + "/mcp", "invalid_target"},
		{"resource", "https://other.example/mcp/projects/WEB", "invalid_target"},
		{"grant_type", "password", "unsupported_grant_type"},
	} {
		a.redeem(code, c[0], c[1]).refusesWith(c[2])
	}
	a.refresh(code).refusesWith("invalid_grant")
	a.stranger().send(http.MethodPost, "/oauth/token", `{}`).refusesWith("invalid_request")

	tokens := answerOf(a.redeem(code, "resource", "HTTP://localhost:7070/mcp/projects/web/").is(http.StatusOK))
	a.redeem(code, "code_verifier", "").refusesWith("invalid_grant") // whoever only saw the code cannot end the grant
	a.works(tokens.Access, account.Address{Kind: account.FileAddress}, true)
	a.redeem(code).refusesWith("invalid_grant")
	a.works(tokens.Access, account.Address{Kind: account.FileAddress}, false)

	code = a.allow(a.tab.get(a.request()))
	a.Clock.Advance(5 * time.Minute)
	a.redeem(code).refusesWith("invalid_grant")
}

func TestATokenWorksOnlyAtItsResource(t *testing.T) {
	a := newAuthority(t, nil)
	key := a.add(board.NewTask{Title: "Plan"})
	addresses := []account.Address{{}, {Scope: board.Scope{Project: "web"}}, {Scope: board.Scope{Task: key}}, {Kind: account.APIAddress}}
	for resource, want := range map[string][]bool{
		"":                              {true, true, true, false},
		publicURL + "/mcp":              {true, true, true, false},
		publicURL + "/mcp/projects/WEB": {false, true, false, false},
		publicURL + "/mcp/tasks/" + key: {false, false, true, false},
	} {
		tokens := a.connect("resource", resource)
		for i, at := range addresses {
			a.works(tokens.Access, at, want[i])
			a.works(tokens.Refresh, at, false)
		}
		a.refresh(tokens.Access).refusesWith("invalid_grant")
	}
}

func TestParallelRefreshesSucceedAndKeepTheClaim(t *testing.T) {
	a := newAuthority(t, nil)
	first := a.connect()
	key := a.add(board.NewTask{Title: "Plan"})
	claim := must(a.ClaimTask(t.Context(), a.bearer(first.Access), board.NewClaim{Task: key, Lease: 24 * time.Hour, WithToken: true}))
	var both [2]page
	var refreshing sync.WaitGroup
	for i := range both {
		refreshing.Go(func() { both[i] = a.refresh(first.Refresh) })
	}
	refreshing.Wait()
	a.Clock.Advance(time.Minute)
	a.refresh(first.Refresh).is(http.StatusOK)

	a.Clock.Advance(time.Hour)
	a.works(first.Access, account.Address{}, false)
	var latest oauthAnswer
	for _, p := range both {
		latest = answerOf(a.refresh(answerOf(p.is(http.StatusOK)).Refresh).is(http.StatusOK))
		must(a.UpdateTask(t.Context(), a.bearer(latest.Access), board.TaskChange{ClaimID: claim.ClaimID, StatusMessage: "Still mine"}))
	}
	a.works(claim.Token, account.Address{}, true)
}

func TestAnAccessTokenEndsEvenForAStreamThatStaysOpen(t *testing.T) {
	a := newAuthority(t, nil)
	claude := a.bearer(a.connect().Access)
	a.Clock.Advance(time.Hour + 3*time.Minute)
	must(a.Projects(t.Context(), claude))
	a.Clock.Advance(time.Minute)
	if _, err := a.Projects(t.Context(), claude); !errors.Is(err, board.ErrCredential) {
		t.Errorf("got %v", err)
	}
}

func TestAGrantFollowsItsOwnerAndEndsWhenUnusedOrGivenUp(t *testing.T) {
	a := newAuthority(t, nil)
	a.tab = a.as(a.Person("Ben", board.Member))
	tokens, other := a.connect(), a.connect()
	for _, disabled := range []bool{true, false} {
		check(a.Accounts.UpdatePerson(t.Context(), a.ana.Actor, "ben@example.com", account.PersonChange{Disabled: &disabled}))
		a.works(tokens.Access, account.Address{}, !disabled)
		if disabled {
			a.refresh(tokens.Refresh).refusesWith("invalid_grant")
		}
	}
	for range 2 {
		a.stranger().post("/oauth/revoke", typing("token", other.Refresh)).is(http.StatusOK)
	}
	a.works(other.Access, account.Address{}, false)

	for range 2 {
		a.Clock.Advance(89 * 24 * time.Hour)
		tokens = answerOf(a.refresh(tokens.Refresh).is(http.StatusOK))
		a.works(tokens.Access, account.Address{}, true)
	}
	a.Clock.Advance(90 * 24 * time.Hour)
	a.refresh(tokens.Refresh).refusesWith("invalid_grant")
}

func TestAFaultDoesNotTellAClientThatItsTokenIsDead(t *testing.T) {
	a := newAuthority(t, nil)
	tokens := a.connect()
	a.Restart(0) // the server keeps the board that this closes
	a.refresh(tokens.Refresh).is(http.StatusServiceUnavailable).shows("temporarily_unavailable")
}

func TestATokenAtAnotherAddressIsToldSoAndRefreshesAreLimited(t *testing.T) {
	a := newAuthority(t, nil)
	tokens := a.connect()
	_, err := a.Accounts.ActorAt(t.Context(), tokens.Access, account.Address{Kind: account.APIAddress})
	if !errors.Is(err, board.ErrCredential) || !strings.Contains(err.Error(), "another MCP address") {
		t.Errorf("the API says %v", err)
	}
	for range 1000 {
		if p := a.refresh(tokens.Refresh); answerOf(p).Access == "" {
			p.is(http.StatusTooManyRequests).shows("refreshes an hour")
			return
		}
	}
	t.Error("a thousand refreshes went through")
}
