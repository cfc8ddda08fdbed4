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
	// writes is also for anything unknown.
	writes effect = iota
	// writesOnce is for a write that the server recognises when it is repeated.
	writesOnce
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
		return writesOnce
	default:
		return writes
	}
}

const requestID = "request_id"

// repeatable gives a call a request id if it has none, as models seldom do. ask_human gets none, since that would
// make each repeat a new question. Without one, sending it again finds the question if that is still open.
func repeatable(m client.Message) client.Message {
	tool, arguments := m.Params.Text("name"), m.Params.At("arguments")
	if m.Method == client.CallTool && mcpbridge.TakesRequestID(tool) && tool != "ask_human" && arguments != nil && !hasRequestID(arguments) {
		arguments[requestID] = client.JSON("stdio-" + rand.Text())
		m.Params = maps.Clone(m.Params)
		m.Params["arguments"] = client.JSON(arguments)
	}
	return m
}

// hasRequestID reads as the server does: a number will do, and null and "" mean absent.
func hasRequestID(arguments client.Object) bool {
	return strings.TrimSpace(arguments.Text(requestID)) != "" || client.Field[json.Number](arguments, requestID) != ""
}
