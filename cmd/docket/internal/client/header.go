package client

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strings"

	"docket/board/wire"
)

const versionKey = "io.modelcontextprotocol/protocolVersion"

// namedBy gives, for each method, the parameter that the Mcp-Name header must repeat.
var namedBy = map[Method]string{
	CallTool: "name", GetPrompt: "name", ReadResource: "uri",
	GetHandle: "taskId", UpdateHandle: "taskId", CancelHandle: "taskId",
}

// Protocol returns the protocol version in m's _meta. Every request has one from 2026-07-28; older ones give "".
func (m Message) Protocol() string { return m.Params.At("_meta").Text(versionKey) }

func (c *Client) header(m Message, negotiated string) http.Header {
	h := http.Header{}
	h.Set("Authorization", "Bearer "+c.token)
	h.Set("Content-Type", "application/json")
	h.Set("Accept", "application/json, text/event-stream")
	if c.worker {
		h.Set(wire.WorkerHeader, "1")
	}
	if c.knownSpent != "" {
		h.Set(wire.KnownSpentHeader, c.knownSpent)
	}
	h.Set("Mcp-Method", headerValue(string(m.Method)))
	if version := cmp.Or(m.Protocol(), negotiated); version != "" {
		h.Set("Mcp-Protocol-Version", headerValue(version))
	}
	if key, named := namedBy[m.Method]; named {
		h.Set("Mcp-Name", headerValue(m.Params.Text(key)))
	}
	return h
}

// headerValue wraps text as =?base64?...?= if a header could not carry it unchanged, or if it already looks like that.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	if isPrintable(text) && strings.TrimSpace(text) == text && (!strings.HasPrefix(text, prefix) || !strings.HasSuffix(text, suffix)) {
		return text
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
