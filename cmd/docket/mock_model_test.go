package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
)

// modelCall is a call of one of the agent's own tools, or of one of Docket's.
type modelCall struct {
	tool, input string
	docket      bool
}

// mockModel speaks just enough of the Anthropic, OpenAI and Gemini APIs to make some tool calls in order.
type mockModel struct {
	mu      sync.Mutex
	calls   []modelCall
	results []string
	// last is the latest request that holds every result so far.
	last []byte
}

// play sets the calls of the next conversation.
func (m *mockModel) play(calls ...modelCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls, m.results = calls, nil
}

// saw gives the calls' results, as the agent passed them on.
func (m *mockModel) saw() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.ReplaceAll(strings.Join(m.results, "\n"), `\`, "")
}

func (m *mockModel) lastRequest() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return string(m.last)
}

var (
	planFile     = regexp.MustCompile(`/[\w/.-]+/plans/[\w-]+\.md`)
	geminiServer = regexp.MustCompile(`"(mcp_[\w-]+_)get_board"`)
)

func (m *mockModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	body, _ := io.ReadAll(r.Body) // a request that was cut has nobody to read its answer
	var request any
	if json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	results := toolResults(request)
	if len(results) > len(m.results) {
		m.results = results
	}
	if len(results) == len(m.results) {
		m.last = body
	}
	var call modelCall
	if len(results) < len(m.calls) {
		call = m.calls[len(results)]
		call.input = strings.ReplaceAll(call.input, "PLAN_FILE", string(planFile.Find(body)))
	}
	id := fmt.Sprint("call_", len(results))
	var events []object
	switch {
	case strings.HasSuffix(r.URL.Path, "/messages"):
		if call.docket && strings.Contains(string(body), `"docket_get_board"`) { // OpenCode's name for it
			call = modelCall{tool: "docket_" + call.tool, input: call.input}
		}
		events = anthropicTurn(call, id)
	case strings.HasSuffix(r.URL.Path, "/responses"):
		events = openAITurn(call, id)
	case strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		if server := geminiServer.FindSubmatch(body); call.docket && server != nil {
			call.tool = string(server[1]) + call.tool
		}
		events = geminiTurn(call)
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if e["type"] != nil {
			_, _ = fmt.Fprintf(w, "event: %s\n", e["type"])
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", must(json.Marshal(e)))
	}
}

// toolResults finds the results in a conversation of any of the three APIs.
func toolResults(v any) (results []string) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			results = append(results, toolResults(item)...)
		}
	case object:
		if v["type"] == "tool_result" || v["type"] == "function_call_output" || v["functionResponse"] != nil {
			return []string{string(must(json.Marshal(v)))}
		}
		for _, key := range []string{"messages", "content", "input", "contents", "parts"} {
			results = append(results, toolResults(v[key])...)
		}
	}
	return results
}

func anthropicTurn(call modelCall, id string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Done."}, "end_turn"
	if call.docket {
		call.tool = "mcp__docket__" + call.tool
	}
	if call.tool != "" {
		block = object{"type": "tool_use", "id": id, "name": call.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": call.input}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": id, "type": "message", "role": "assistant", "model": "mock", "content": []object{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func openAITurn(call modelCall, id string) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
	if call.tool != "" {
		item = object{"type": "function_call", "call_id": id, "name": call.tool, "arguments": call.input}
	}
	if call.docket {
		item["namespace"] = "mcp__docket"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	return []object{{"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": object{"id": id, "usage": usage}}}
}

func geminiTurn(call modelCall) []object {
	part := object{"text": "Done."}
	if call.tool != "" {
		part = object{"functionCall": object{"name": call.tool, "args": json.RawMessage(call.input)}}
	}
	usage := object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
	return []object{{"usageMetadata": usage, "candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
