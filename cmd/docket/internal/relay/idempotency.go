package relay

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"docket/cmd/docket/internal/client"
	"docket/mcpbridge"
)

// effect says whether a request that may have arrived can be sent again.
type effect int

const (
	// writes is not safe to repeat. Any unknown request counts as one.
	writes effect = iota
	// idempotentWrite is for a write that the server recognises when it is repeated.
	idempotentWrite
	reads
)

var readingMethods = []client.Method{
	client.Initialize, "server/discover", "ping", "tools/list", "prompts/list", "resources/list", "resources/templates/list",
	client.ReadResource, client.GetPrompt, client.GetHandle, client.Listen,
}

func effectOf(m client.Message) effect {
	isTool := m.Method == client.CallTool
	switch {
	case slices.Contains(readingMethods, m.Method), isTool && mcpbridge.IsReadOnly(m.Params.Text("name")):
		return reads
	case m.Method == client.CancelHandle, isTool && m.Params.Text("name") == "ask_human", isTool && hasRequestID(m.Params.At("arguments")):
		return idempotentWrite
	default:
		return writes
	}
}

const requestID = "request_id"

// withRequestID makes a tool call safe to retry, by adding a request id if it has none: models seldom give
// one. ask_human is left alone. Without an id the server finds the same question if it is still open,
// whereas a fresh id would make each of a model's repeats a new question.
func withRequestID(m client.Message) client.Message {
	tool, arguments := m.Params.Text("name"), m.Params.At("arguments")
	if m.Method == client.CallTool && mcpbridge.TakesRequestID(tool) && tool != "ask_human" && arguments != nil && !hasRequestID(arguments) {
		arguments[requestID] = client.JSON("stdio-" + rand.Text())
		m.Params = maps.Clone(m.Params)
		m.Params["arguments"] = client.JSON(arguments)
	}
	return m
}

// hasRequestID reports whether the arguments have a request id, by the server's rules: a number will do, and null and "" mean absent.
func hasRequestID(arguments client.Object) bool {
	return strings.TrimSpace(arguments.Text(requestID)) != "" || client.Field[json.Number](arguments, requestID) != ""
}
