package mcpbridge_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestTheToolListIsSmallAndPlain(t *testing.T) {
	w := newWorld(t)
	_, event := w.exchange(w.token("claude"), "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	t.Logf("tools/list has %d bytes", len(event))
	if len(event) >= 16_000 {
		t.Errorf("tools/list has %d bytes", len(event))
	}
	_, data, _ := strings.Cut(event, "data: ")
	var response struct{ Result struct{ Tools []object } }
	must(0, json.Unmarshal([]byte(data), &response))
	var listed []string
	for _, tool := range response.Result.Tools {
		name := tool["name"].(string)
		listed = append(listed, name)
		checkPlain(t, name, tool["inputSchema"])
		hints := tool["annotations"].(object)
		if len(hints) != 4 || hints["openWorldHint"] != false || tool["description"] == nil {
			t.Errorf("%s lacks a description or an annotation: %v", name, hints)
		}
	}
	want := "get_board list_tasks get_task wait read_attachment create_task update_task claim_task finish_task cancel_task add_comment edit_comment ask_human answer_question withdraw_question attach_file"
	if got := strings.Join(listed, " "); got != want {
		t.Errorf("the tools are %s", got)
	}
}

// In the MCP specification, a tool that is not destructive "performs only additive updates".
func TestEachToolsHintsSayWhatItCanDo(t *testing.T) {
	var readOnly, destructive []string
	for _, tool := range must(newWorld(t).assistant("claude").ListTools(t.Context(), nil)).Tools {
		if tool.Annotations.ReadOnlyHint {
			readOnly = append(readOnly, tool.Name)
		}
		if *tool.Annotations.DestructiveHint {
			destructive = append(destructive, tool.Name)
		}
	}
	if got := strings.Join(readOnly, " "); got != "get_board list_tasks get_task wait read_attachment" {
		t.Errorf("the read-only tools are %s", got)
	}
	if got := strings.Join(destructive, " "); got != "update_task finish_task cancel_task edit_comment answer_question withdraw_question attach_file" {
		t.Errorf("the destructive tools are %s", got)
	}
}

// checkPlain allows one type for each property, typed items and string enums, which is all that every client takes.
func checkPlain(t *testing.T, path string, v any) {
	schema, _ := v.(object)
	kind, _ := schema["type"].(string)
	allowed, known := map[string][]string{
		"string": {"enum"}, "integer": {}, "number": {}, "boolean": {}, "array": {"items"}, "object": {"properties", "required"},
	}[kind]
	if !known {
		t.Fatalf("%s has no plain type: %v", path, v)
	}
	for keyword := range schema {
		if keyword != "type" && keyword != "description" && !slices.Contains(allowed, keyword) {
			t.Errorf("%s has %s", path, keyword)
		}
	}
	switch kind {
	case "array":
		checkPlain(t, path+"[]", schema["items"])
	case "object":
		for name, property := range schema["properties"].(object) {
			checkPlain(t, path+"."+name, property)
		}
	}
}

func TestListsAreNotCachedAcrossCallers(t *testing.T) {
	if scope := must(newWorld(t).assistant("claude").ListTools(t.Context(), nil)).CacheScope; scope != "private" {
		t.Errorf("the cache scope is %q", scope)
	}
}
