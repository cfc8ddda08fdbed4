// Package toolcall words a coding agent's tool call for the person who decides it. [Word] shows a command as itself, an edit as a
// diff, and an unknown tool's input as JSON. [Questions] turns the agent's own questions into a form.
//
// Every field of the input is shown, and nothing that the agent wrote can pass for Docket's words.
package toolcall

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"docket/board/form"
	"docket/board/policy"
)

// Call is what an agent wants to do.
type Call struct {
	Tool string
	// Input is a JSON object.
	Input json.RawMessage
	// Place is where the agent works, as far as that is known.
	policy.Place
}

// Wording is a call as a person sees it: an approval of ExactAction, or a form of Fields.
type Wording struct {
	Prompt string
	// Details is Markdown.
	Details     string
	ExactAction string
	Fields      []form.Field
	// Action is what standing permissions are matched against. It is nil for a form.
	Action *policy.Action
}

// onceNotice ends the details of every approval. It separates the agent's own description from the action below it.
const onceNotice = "An approval of this permission prompt covers the action below, once. Only a standing permission covers later calls."

var plainName = regexp.MustCompile(`^[\w.:/-]{1,200}$`)

// Word shows a call in the form that suits its tool, or as JSON wherever that form would not be exact.
func Word(c Call) Wording {
	rest := fieldsOf(c.Input)
	// A field that comes twice leaves rest empty, and no permission covers a call without a command or a path.
	matched := policy.ReadAction(policy.Tool(c.Tool), policy.Input(rest), c.Place)
	prompt, action := rest.takeAction(c.Tool)
	var details string
	if strings.TrimSpace(action) == "" {
		prompt, action, rest = "Call "+c.Tool+" once, with this input?", indent(c.Input), nil
	}
	if !plainName.MatchString(c.Tool) {
		prompt = "Call this tool once, with this input?"
		details += quoted("The tool’s name:", encode(c.Tool))
	}
	description := rest["description"]
	delete(rest, "description")
	if c.Folder != "" {
		details += quoted("The agent’s folder:", encode(c.Folder))
	}
	if description != nil {
		details += quoted("The agent’s own description, which may be wrong:", description)
	}
	if len(rest) > 0 {
		details += fenced("The rest of the call’s input:", encode(rest))
	}
	return Wording{Prompt: prompt, Details: details + onceNotice, ExactAction: action, Action: &matched}
}

// takeAction returns the prompt and the exact action for a tool that it knows, and removes the fields that those show. It returns no
// action for any other tool or input.
func (f fields) takeAction(tool string) (prompt, action string) {
	switch tool {
	case "Bash":
		command, _ := f.take("command")
		return "Run this command once?", command
	case "PowerShell":
		command, _ := f.take("command")
		return "Run this PowerShell command once?", command
	case "apply_patch":
		patch, _ := f.take("command")
		return "Apply this patch once?", patch
	case "Write":
		content, _ := f.take("content")
		return "Write this file once, over any that is there?", content
	case "ExitPlanMode":
		plan, _ := f.take("plan")
		return "Start work on this plan?", plan
	case "Edit":
		path, hasPath := f.take("file_path")
		before, hasBefore := f.take("old_string")
		after, hasAfter := f.take("new_string")
		if hasPath && hasBefore && hasAfter {
			return "Make this edit once?", diff(path, before, after)
		}
	}
	return "", ""
}

// quoted puts a string on its label's line, unless it has a backtick with which to close the span.
func quoted(label string, value json.RawMessage) string {
	if value[0] != '"' || bytes.ContainsRune(value, '`') {
		return fenced(label, value)
	}
	return label + " `" + escapeHidden(string(value)) + "`\n\n"
}

// fenced returns a JSON value as a code block. The value cannot close it, since no line of JSON starts with a backtick.
func fenced(label string, value json.RawMessage) string {
	return label + "\n\n```\n" + escapeHidden(indent(value)) + "\n```\n\n"
}
