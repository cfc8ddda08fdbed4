package board_test

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func TestACodeThatIsUsedTwiceDisconnectsAndLeavesTheAssistantItsWork(t *testing.T) {
	w := newWorld(t)
	verifier := strings.Repeat("v", 43)
	proof := sha256.Sum256([]byte(verifier))
	consent := account.Consent{
		Client:    account.OAuthClient{ID: "client", Name: "Chat", Redirects: []string{"https://client.example/"}},
		Challenge: base64.RawURLEncoding.EncodeToString(proof[:]), Assistant: "chat",
	}
	exchange := account.Exchange{ClientID: "client", Secret: try(w.Accounts.Grant(ctx, w.ana, consent)).must(t), Verifier: verifier}
	exchange.Assertion = &account.Assertion{ID: "1", ExpiresAt: w.Now().Add(time.Minute)}
	access := try(w.Accounts.RedeemCode(ctx, exchange)).must(t).Access
	chat, key := w.actor(access).must(t), w.add()
	claim := w.claim(chat, key)

	exchange.Assertion.ID = "2"
	try(w.Accounts.RedeemCode(ctx, exchange)).refused(t, board.Forbidden)
	equal[error](t, w.actor(access).err, board.ErrCredential)
	equal[error](t, try(w.Projects(ctx, chat)).err, board.ErrCredential)
	equal(t, try(w.Accounts.AssistantToReconnect(ctx, w.ana, consent)).must(t), "chat")
	equal(t, try(w.Accounts.AssistantToReconnect(ctx, w.ben, consent)).must(t), "")

	exchange.Secret, exchange.Assertion = try(w.Accounts.Grant(ctx, w.ana, consent)).must(t), nil
	access = try(w.Accounts.RedeemCode(ctx, exchange)).must(t).Access
	chat = w.actor(access).must(t)
	equal(t, len(try(w.Accounts.ConnectionAlerts(ctx, w.ana)).must(t)), 0)
	w.update(chat, board.TaskChange{ClaimID: claim, StatusMessage: "Still mine"})

	// A client that gives up its grant loses what the assistant's other token cannot reach.
	w.token(w.ana, account.NewToken{Assistant: "chat", Scope: board.Scope{Task: w.add()}})
	ok(t, w.Accounts.RevokeGrant(ctx, access))
	equal(t, w.get(key).Ready, true)
}
