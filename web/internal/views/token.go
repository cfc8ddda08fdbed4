package views

import (
	"net/url"

	"docket/board/account"
)

func tokenPath(path, assistant, id string) string {
	return path + "?" + url.Values{"assistant": {assistant}, "token": {id}}.Encode()
}

func revokeTokenPath(t account.Token) string {
	return tokenPath("/connect/revoke", t.Assistant.Name, t.ID)
}

// AskToRevokeToken comes before one token ends. last says that its assistant has no other that works.
func AskToRevokeToken(t account.Token, last bool) Confirmation {
	effect := "It stops working at once, and so do the claims’ tokens that were made with it. " +
		"The assistant keeps the tasks and questions that its other tokens can work on, and loses the rest."
	if last {
		effect = "This is its last working token, so the assistant is revoked too. The tasks that it holds are handed back, and its open questions are withdrawn. Its history stays."
	}
	return Confirmation{
		title: "Revoke token " + t.ID + " of " + nameWithOwner(t.Assistant) + "?", effect: effect,
		button: "Revoke", action: revokeTokenPath(t), back: "/assistants",
	}
}
