package policy

import (
	"encoding/json"
	"slices"
	"strings"
)

// Tool is a coding agent's tool, by the name that its permission prompts give.
type Tool string

// The tools that a standing permission can cover.
const (
	Bash         Tool = "Bash"
	Read         Tool = "Read"
	Edit         Tool = "Edit"
	Write        Tool = "Write"
	NotebookEdit Tool = "NotebookEdit"
	ApplyPatch   Tool = "apply_patch"
)

// Obstacle says why no standing permission can cover a call.
type Obstacle string

// The obstacles.
const (
	OtherTool     Obstacle = "tool"
	NoFolder      Obstacle = "no_folder"
	OtherInput    Obstacle = "input"   // such as a sandbox flag
	NotPlain      Obstacle = "command" // such as one with a substitution
	OutsideFolder Obstacle = "outside"
	ProtectedPath Obstacle = "protected"
)

// Action is what a tool call would do, in the terms that a [Rule] matches. It is stored as JSON with its prompt.
type Action struct {
	Tool Tool `json:"tool,omitzero"`
	Home Home `json:"home,omitzero"`
	// Commands is set for [Bash], and Paths for the other tools. Paths are relative to the top of the working folder.
	Commands []Command `json:"commands,omitzero"`
	Paths    []string  `json:"paths,omitzero"`
	// Obstacle is set in place of all the rest.
	Obstacle Obstacle `json:"obstacle,omitzero"`
}

// Input is the fields of a call's input, as they were written.
type Input map[string]json.RawMessage

// knownFields lists each tool's fields. One that is not listed could change what the call does, so a call that has one is asked.
var knownFields = map[Tool][]string{
	Bash:         {"command", "cwd", "workdir", "description", "timeout", "run_in_background", "dangerouslyDisableSandbox"},
	Read:         {"file_path", "offset", "limit", "pages"},
	Edit:         {"file_path", "old_string", "new_string", "replace_all"},
	Write:        {"file_path", "content"},
	NotebookEdit: {"notebook_path", "cell_id", "new_source", "cell_type", "edit_mode"},
	ApplyPatch:   {"command", "description", "diff", "deletes", "also_changes_or_removes"},
}

// ReadAction works out what a call would do.
func ReadAction(tool Tool, in Input, at Place) Action {
	known, ok := knownFields[tool]
	if !ok {
		return Action{Obstacle: OtherTool}
	}
	f, ok := at.folder()
	if !ok {
		return Action{Obstacle: NoFolder}
	}
	for name := range in {
		if !slices.Contains(known, name) {
			return Action{Obstacle: OtherInput}
		}
	}
	a := Action{Tool: tool, Home: f.home}
	if tool == Bash {
		a.Commands, a.Obstacle = in.commands(f)
	} else {
		a.Paths, a.Obstacle = in.paths(tool, f)
	}
	if a.Obstacle != "" {
		return Action{Obstacle: a.Obstacle}
	}
	return a
}

// text returns a field that is a string, or else "".
func (in Input) text(name string) (text string) {
	_ = json.Unmarshal(in[name], &text)
	return text
}

func (in Input) isOff(flag string) bool { return in[flag] == nil || string(in[flag]) == "false" }

func (in Input) commands(f workingFolder) ([]Command, Obstacle) {
	// Codex tells a hook only in the description that a command wants to reach a host.
	reachesHost := strings.HasPrefix(in.text("description"), "network-access")
	if reachesHost || !in.isOff("run_in_background") || !in.isOff("dangerouslyDisableSandbox") || in["cwd"] != nil && in["workdir"] != nil {
		return nil, OtherInput
	}
	l, ok := parseLine(in.text("command"))
	if !ok || f.isOnWindows() && !l.isPlainOnWindows() {
		return nil, NotPlain
	}
	var moves []string
	for _, name := range []string{"cwd", "workdir"} {
		if in[name] != nil {
			moves = append(moves, in.text(name))
		}
	}
	if l.cd != "" {
		moves = append(moves, l.cd)
	}
	for _, to := range moves {
		if f.dir, ok = f.locate(to); !ok {
			return nil, OutsideFolder
		}
	}
	commands := make([]Command, len(l.commands))
	for i, words := range l.commands {
		commands[i] = Command{Dir: f.dir, Words: words}
	}
	return commands, ""
}

func (in Input) paths(tool Tool, f workingFolder) (paths []string, _ Obstacle) {
	given := []string{in.text("file_path")}
	switch tool {
	case NotebookEdit:
		given = []string{in.text("notebook_path")}
	case ApplyPatch:
		given = in.patchedPaths()
	}
	if len(given) == 0 {
		return nil, OtherInput
	}
	for _, name := range given {
		p, ok := f.locate(name)
		switch {
		// Codex does not tell a hook which folder a patch's relative paths start from.
		case !ok || p == top || tool == ApplyPatch && !isAbsolute(name):
			return nil, OutsideFolder
		case f.protects(p):
			return nil, ProtectedPath
		}
		paths = append(paths, p)
	}
	slices.Sort(paths)
	return slices.Compact(paths), ""
}

// Summary is the action in a line or a few, for the record of a use.
func (a Action) Summary() string {
	lines := slices.Clone(a.Paths)
	for _, c := range a.Commands {
		lines = append(lines, c.String())
	}
	return strings.Join(lines, "\n")
}
