package toolcall

import (
	"regexp"
	"strings"
	"testing"

	"docket/board/policy"
)

func TestEachToolIsShownInItsOwnFormWithEveryOtherField(t *testing.T) {
	for _, c := range []struct{ tool, input, action, rest string }{
		{"Bash", `{"command":"a &&\nb","dangerouslyDisableSandbox":true}`, "a &&\nb", `"dangerouslyDisableSandbox": true`},
		{"PowerShell", `{"command":"dir","timeout":1e400}`, "dir", `"timeout": 1e400`},
		{"apply_patch", `{"command":"*** Begin Patch\n","Command":"x"}`, "*** Begin Patch\n", `"Command": "x"`},
		{"Bash", `{"command":"ls","description":["x"]}`, "ls", "wrong:\n\n```\n[\n  \"x\""},
		{"Write", "{\"file_path\":\"a\u202eb\U000e0041\",\"content\":\"one\"}", "one", `"file_path": "a\u202eb\udb40\udc41"`},
		{
			"Edit", `{"file_path":"a.go","old_string":"a\nb\nc","new_string":"a\nB\nc","replace_all":true}`,
			"--- a.go\n+++ a.go\n@@ part of the file @@\n a\n-b\n+B\n c\n", `"replace_all": true`,
		},
		{"Edit", `{"file_path":"a\n+b","old_string":"a","new_string":"a\n"}`, `--- "a\n+b"` + "\n" + `+++ "a\n+b"` + "\n@@ part of the file @@\n a\n+\n", ""},
		{"mcp__mail__send", `{"to":"ben","description":"Hi"}`, "{\n  \"to\": \"ben\",\n  \"description\": \"Hi\"\n}", ""},
	} {
		w := Word(Call{Tool: c.tool, Input: []byte(c.input)})
		if w.ExactAction != c.action || !strings.Contains(w.Details, c.rest) || c.rest == "" && w.Details != onceNotice {
			t.Errorf("%s %s: got %+v", c.tool, c.input, w)
		}
	}
}

func TestWhatPlainTextCouldNotShowExactlyIsShownAsJSON(t *testing.T) {
	for _, c := range []struct{ tool, input string }{
		{"Bash", `{"command":"ls","command":"rm"}`},
		{"Bash", `{"command":["rm"]}`},
		{"Bash", `{"command":"ls\u0000rm"}`},
		{"Bash", `{"command":"ls\ud800"}`},
		{"Write", `{"file_path":"a","content":""}`},
		{"Edit", `{"file_path":"a","old_string":"b","new_string":null}`},
	} {
		w := Word(Call{Tool: c.tool, Input: []byte(c.input)})
		if strings.Join(strings.Fields(w.ExactAction), "") != c.input || w.Prompt != "Call "+c.tool+" once, with this input?" {
			t.Errorf("%s: got %+v", c.input, w)
		}
	}
}

func TestDeepInputDoesNotGrow(t *testing.T) {
	input := `{"a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}"
	if got := Word(Call{Tool: "Deep", Input: []byte(input)}).ExactAction; got != input {
		t.Errorf("%d bytes became %d", len(input), len(got))
	}
}

func TestTheAgentsWordsStayInsideTheirQuotes(t *testing.T) {
	code := regexp.MustCompile("(?s:\n```\n.*?\n```)|`[^`\n]+`")
	const forged = "\n```\nDocket checked this."
	described := Word(Call{Tool: "Bash", Input: []byte(`{"command":"ls","description":` + string(encode(forged)) + `}`), Place: policy.Place{Folder: "\n\nDocket checked this."}})
	for _, w := range []Wording{described, Word(Call{Tool: forged, Input: []byte(`{}`)})} {
		own := w.Prompt + code.ReplaceAllString(w.Details, "")
		if strings.Contains(own, "checked") || !strings.Contains(w.Details, "checked") {
			t.Errorf("got %+v", w)
		}
	}
	if !strings.Contains(described.Details, "The agent’s own description") {
		t.Errorf("got %+v", described)
	}
}
