package acpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	acp "github.com/coder/acp-go-sdk"

	"docket/cmd/docket/internal/client"
)

// requestPermission puts a tool call to a person. It chooses only options that hold once. One that holds always would be a
// standing decision that the board has no record of.
func (s *session) requestPermission(request context.Context, params json.RawMessage) (acp.RequestPermissionResponse, *acp.RequestError) {
	cancelled := acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}
	var r acp.RequestPermissionRequest
	if err := json.Unmarshal(params, &r); err != nil {
		return cancelled, acp.NewInvalidParams(err.Error())
	}
	choose := func(kind acp.PermissionOptionKind) acp.RequestPermissionResponse {
		i := slices.IndexFunc(r.Options, func(o acp.PermissionOption) bool { return o.Kind == kind && !allowsAWholeTurn(o) })
		if i < 0 {
			return cancelled
		}
		return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(r.Options[i].OptionId)}
	}
	t, ctx, done := s.join(request)
	defer done()
	if ctx.Err() != nil {
		return cancelled, nil
	}
	s.mu.Lock()
	tracked := s.trackAsked(r.ToolCall)
	section := tracked.titled()
	c := *tracked
	s.mu.Unlock()

	allow := choose(acp.PermissionOptionKindAllowOnce)
	var p Permission
	switch {
	case allow.Outcome.Selected == nil:
		p.Reason = "Not allowed, since the agent offered no way to allow it only once."
	case callsDocket(objectOf(params), c):
		return allow, nil
	default:
		s.Log.stream(section, "Waiting for permission.\n")
		tool, input := s.action(c)
		p = s.Task.Permit(ctx, tool, client.JSON(input))
	}
	switch {
	case ctx.Err() != nil && !p.Declined:
		s.Log.stream(section, "The prompt was withdrawn.\n")
		return cancelled, nil
	case p.Allowed:
		s.Log.stream(section, "Allowed.\n")
		return allow, nil
	}
	s.Log.stream(section, p.Reason+"\n")
	s.mu.Lock()
	t.denied = true
	s.mu.Unlock()
	if p.Declined {
		s.passOn(request, t, "Your call “"+section.title+"” was not allowed. "+p.Reason)
	}
	return choose(acp.PermissionOptionKindRejectOnce), nil
}

// action words a call as the tool permission_prompt takes it. That shows the command of Bash, the edit of Edit, the patch of
// apply_patch and the plan of ExitPlanMode as themselves, and any other input as JSON. It shows the other fields too.
func (s *session) action(c toolCall) (tool string, input client.Object) {
	input = objectOf(c.RawInput)
	diffs := c.diffs()
	switch {
	case len(diffs) == 1 && isReplacement(input, diffs[0]):
		return "Edit", input
	case len(diffs) == 1 && isWholeWrite(input, diffs[0]):
		return "Write", input
	case len(diffs) > 0 && input["command"] == nil:
		// What the patch shows is not repeated beside it.
		maps.DeleteFunc(input, func(name string, _ json.RawMessage) bool {
			text := input.Text(name)
			return text != "" && slices.ContainsFunc(diffs, func(d *acp.ToolCallContentDiff) bool { return text == d.Path || text == d.NewText })
		})
		input["command"] = client.JSON(patchOf(diffs))
		if paths := deletedPaths(diffs); len(paths) > 0 {
			input["deletes"] = client.JSON(paths)
		}
		if paths := c.pathsWithoutDiff(); len(paths) > 0 {
			input["also_changes_or_removes"] = client.JSON(paths)
		}
		return "apply_patch", input
	case len(diffs) == 0 && c.Kind == acp.ToolKindExecute && input.Text("command") != "":
		// Codex names only here the host that a command would reach.
		if text := c.text(); text != "" && text != input.Text("description") {
			input["note_from_the_agent"] = client.JSON(text)
		}
		return "Bash", input
	case c.Kind == acp.ToolKindExecute && c.RawInput == nil && s.titleIsCommand():
		input["command"] = client.JSON(c.Title)
		if text := c.text(); text != "" {
			input[geminiNoteField(text)] = client.JSON(text)
		} else {
			maps.Copy(input, unknownFolder())
		}
		return "Bash", input
	case c.Kind == acp.ToolKindSwitchMode && input.Text("plan") != "":
		return "ExitPlanMode", input
	}
	type call struct {
		Title     string                 `json:"title,omitempty"`
		Input     json.RawMessage        `json:"input,omitempty"`
		Text      string                 `json:"text,omitempty"`
		Patch     string                 `json:"patch,omitempty"`
		Locations []acp.ToolCallLocation `json:"locations,omitempty"`
	}
	// The prefix keeps an agent's tool that happens to be named Write from being worded as Claude Code's.
	return "acp:" + cmp.Or(orZero(c.Name), string(c.Kind), string(acp.ToolKindOther)),
		objectOf(client.JSON(call{c.Title, c.RawInput, c.text(), patchOf(diffs), c.Locations}))
}

// isReplacement reports whether a diff is of a part of its file, as the input names it. Its line numbers would then be wrong.
func isReplacement(input client.Object, d *acp.ToolCallContentDiff) bool {
	return d.OldText != nil && input.Text("file_path") == d.Path && input["old_string"] != nil &&
		input.Text("old_string") == *d.OldText && input.Text("new_string") == d.NewText
}

// isWholeWrite reports whether a call writes a whole file. Its diff shows a new file even where it would replace one.
func isWholeWrite(input client.Object, d *acp.ToolCallContentDiff) bool {
	return d.OldText == nil && input.Text("file_path") == d.Path && input["content"] != nil && input.Text("content") == d.NewText
}

func deletedPaths(diffs []*acp.ToolCallContentDiff) (paths []string) {
	for _, d := range diffs {
		if deletesFile(d) {
			paths = append(paths, d.Path)
		}
	}
	return paths
}

// pathsWithoutDiff lists the files that a call touches and its diffs do not show, such as the source of a move or a very large file.
func (c *toolCall) pathsWithoutDiff() (paths []string) {
	shown := map[string]bool{}
	for _, d := range c.diffs() {
		shown[d.Path] = true
	}
	for _, l := range c.Locations {
		if !shown[l.Path] {
			shown[l.Path], paths = true, append(paths, l.Path)
		}
	}
	return paths
}
