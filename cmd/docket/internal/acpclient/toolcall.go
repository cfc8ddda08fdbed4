package acpclient

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	acp "github.com/coder/acp-go-sdk"

	"docket/cmd/docket/internal/client"
)

// announceDelay is how long a call may run before its title is logged. Agents first send a stand-in such as "Terminal", and the
// real title once the model has written the input.
const announceDelay = time.Second

// toolCall is what is known of a call that has not ended. An update names only the fields that change.
type toolCall struct {
	acp.ToolCall
	// section is where it was last logged.
	section *section
	timer   *time.Timer
	// streamed is the start of the output that came in pieces.
	streamed string
}

// track applies a change to its call. s.mu is held.
func (s *session) track(change acp.ToolCallUpdate) *toolCall {
	c := s.calls[change.ToolCallId]
	if c == nil {
		c = &toolCall{ToolCall: acp.ToolCall{ToolCallId: change.ToolCallId}}
		s.calls[c.ToolCallId] = c
	}
	apply(&c.Title, change.Title)
	apply(&c.Kind, change.Kind)
	apply(&c.Status, change.Status)
	apply(&c.Content, change.Content)
	apply(&c.Locations, change.Locations)
	apply(&c.RawInput, change.RawInput)
	apply(&c.RawOutput, change.RawOutput)
	c.Name = cmp.Or(change.Name.Ptr(), c.Name)
	if len(c.streamed) <= maxDetails {
		c.streamed += streamedOutput(orZero(change.Meta.Ptr()))
	}
	return c
}

func apply[T any](field *T, change acp.Patch[T]) {
	if value, ok := change.Value(); ok {
		*field = value
	}
}

// logCall logs a call that has ended, or else sees to it that its title is logged soon. s.mu is held.
func (s *session) logCall(c *toolCall) {
	if c.timer != nil {
		c.timer.Stop()
	}
	if c.Status != acp.ToolCallStatusCompleted && c.Status != acp.ToolCallStatusFailed {
		c.timer = time.AfterFunc(announceDelay, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.announce(c)
		})
		return
	}
	delete(s.calls, c.ToolCallId)
	if details := c.details(); details != "" || c.Title != "" {
		s.Log.stream(c.titled(), details)
	}
}

// announce logs a call's title, unless the log has it. s.mu is held.
func (s *session) announce(c *toolCall) {
	if before := c.section; c.Title != "" && c.titled() != before {
		s.Log.stream(c.section, "")
	}
}

// titled returns the call's section, which is a new one if the title has changed.
func (c *toolCall) titled() *section {
	title := shorten(cmp.Or(oneLine(c.Title), orZero(c.Name), "Tool call"), maxTitle)
	if c.section == nil || c.section.title != title {
		c.section = &section{title}
	}
	return c.section
}

// details returns the command, the changes and the output of a call that has ended.
func (c *toolCall) details() string {
	var b strings.Builder
	add := func(text string) {
		if text = strings.TrimRight(text, "\r\n"); text != "" {
			b.WriteString(shorten(text, maxDetails) + "\n")
		}
	}
	if c.Status == acp.ToolCallStatusFailed {
		add("Failed.")
	}
	if command := objectOf(c.RawInput).Text("command"); command != "" && command != c.titled().title {
		add("$ " + command)
	}
	shown := patchOf(c.diffs()) + cmp.Or(c.streamed, c.text())
	if shown == "" {
		shown = string(c.RawOutput)
		_ = json.Unmarshal(c.RawOutput, &shown) // what is not a string stays as JSON
	}
	add(shown)
	return b.String()
}

func (c *toolCall) text() string {
	var texts []string
	for _, part := range c.Content {
		if part.Content != nil {
			texts = append(texts, textOf(part.Content.Content))
		}
	}
	return strings.Join(texts, "\n")
}

func (c *toolCall) diffs() (diffs []*acp.ToolCallContentDiff) {
	for _, part := range c.Content {
		if part.Diff != nil {
			diffs = append(diffs, part.Diff)
		}
	}
	return diffs
}

// patchOf writes changes as a unified diff.
func patchOf(diffs []*acp.ToolCallContentDiff) string {
	var b strings.Builder
	for _, d := range diffs {
		to := d.Path
		// A path with a line break could otherwise forge the lines beneath it.
		if quoted := strconv.Quote(to); quoted != `"`+to+`"` {
			to = quoted
		}
		from := to
		switch {
		case deletesFile(d):
			to = "/dev/null"
		case d.OldText == nil:
			from = "/dev/null"
		}
		// A change to no line, such as making an empty file, still names its file.
		b.WriteString(cmp.Or(udiff.Unified(from, to, orZero(d.OldText), d.NewText), "--- "+from+"\n+++ "+to+"\n"))
	}
	return b.String()
}

// objectOf returns an empty object for any other JSON.
func objectOf(raw json.RawMessage) client.Object {
	var o client.Object
	if json.Unmarshal(raw, &o) != nil || o == nil {
		return client.Object{}
	}
	return o
}
