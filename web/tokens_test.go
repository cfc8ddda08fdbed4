package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

// madeToken is a token from the Connect page, with the address at which that page looks for its first call.
type madeToken struct{ secret, status string }

func (m *team) makeToken(typed ...string) madeToken {
	p := m.tab.get("/connect").press("Create token", typing(typed...))
	_, secret := p.connectLine()
	return madeToken{secret, p.one(attr("id", "first-call")).get("data-poll")}
}

func (m *team) accepts(token string) bool {
	_, err := m.Accounts.ActorForToken(m.t.Context(), token, board.Scope{})
	return err == nil
}

// askToRevoke opens the Revoke link of the token whose row has the text.
func (m *team) askToRevoke(text string) page {
	m.t.Helper()
	for _, row := range m.tab.get("/assistants").all(attr("class", "token")) {
		if links := row.all(named("a", "Revoke")); len(links) == 1 && strings.Contains(row.text(), text) {
			return m.tab.get(links[0].get("href")).is(http.StatusOK)
		}
	}
	m.t.Fatalf("no token of %q has a Revoke of its own", text)
	return page{}
}

func TestEachTokenOfAnAssistantHasItsOwnFirstCall(t *testing.T) {
	m := newTeam(t)
	m.Clock.Advance(time.Hour)
	second, third := m.makeToken("name", "claude"), m.makeToken("name", "claude")
	m.accepts(m.claude.Token)
	m.tab.get(second.status).shows("Waiting for the first call")

	m.Clock.Advance(time.Second)
	fourth := m.makeToken("name", "claude")
	m.accepts(fourth.secret) // within the minute for which the assistant's call is already noted
	m.tab.get(fourth.status).shows("has called Docket")
	m.tab.get(third.status).shows("Waiting for the first call")
}

func TestATokenIsRevokedAloneWithItsClaimsTokensAndTheLastRevokesTheAssistant(t *testing.T) {
	m := newTeam(t)
	second := m.Assistant(m.ana, account.NewToken{Assistant: "claude", Scope: board.Scope{Project: "WEB"}})
	m.Assistant(m.ana, account.NewToken{Assistant: "claude", ReadOnly: true, ExpiresIn: time.Second})
	m.Clock.Advance(time.Second)
	key := m.add(board.NewTask{Title: "Plan"})
	claim := must(m.ClaimTask(t.Context(), second.Actor, board.NewClaim{Task: key, WithToken: true}))

	prompt := m.askToRevoke("Project WEB")
	omar := m.as(m.Person("Omar", board.Member))
	m.staysUnchanged(func() { omar.post(prompt.path, nil).is(http.StatusNotFound) })
	prompt.press("Revoke", nil).follow().shows("The token is revoked", "Every project").lacks("Project WEB")
	if m.accepts(second.Token) || m.accepts(claim.Token) || !m.accepts(m.claude.Token) || m.task(key).Claim == nil {
		t.Error("more or less than the token and its claim's token ended")
	}

	m.askToRevoke("read and write").shows("last working token").press("Revoke", nil).follow().shows("No assistants yet")
	if m.accepts(m.claude.Token) || m.task(key).Claim != nil {
		t.Error("the assistant was not revoked")
	}
}

func TestRevokingATokenGivesUpTheWorkThatNoOtherTokenReaches(t *testing.T) {
	m := newTeam(t)
	lost, kept := m.add(board.NewTask{Title: "Lost"}), m.add(board.NewTask{Title: "Kept"})
	m.Assistant(m.ana, account.NewToken{Assistant: "helper", ReadOnly: true})
	questions := map[string]string{}
	for _, key := range []string{lost, kept} {
		helper := m.Assistant(m.ana, account.NewToken{Assistant: "helper", Scope: board.Scope{Task: key}})
		claim := must(m.ClaimTask(t.Context(), helper.Actor, board.NewClaim{Task: key})).ClaimID
		questions[key] = must(m.Ask(t.Context(), helper.Actor, board.NewQuestion{ClaimID: claim, Kind: board.Approval, Prompt: "Ship?"})).Question.ID
	}
	m.askToRevoke("Task "+lost).press("Revoke", nil).is(http.StatusSeeOther)
	if !m.task(lost).Ready || m.question(questions[lost]).State != board.Withdrawn {
		t.Errorf("%s is still held or asking", lost)
	}
	if m.task(kept).Claim == nil || m.question(questions[kept]).State != board.Unanswered {
		t.Errorf("%s lost its claim or its question", kept)
	}
}

func TestReloadingTheTokensPageShowsTheSameTokenAndMakesNoOther(t *testing.T) {
	m := newTeam(t)
	form := m.tab.get("/connect")
	_, first := form.press("Create token", nil).connectLine()
	_, again := form.press("Create token", nil).connectLine()
	if tokens := must(m.Accounts.Tokens(t.Context(), m.ana.Actor)); first == "" || again != first || len(tokens) != 2 {
		t.Errorf("the page shows %q and then %q, and there are %d tokens", first, again, len(tokens))
	}
}
