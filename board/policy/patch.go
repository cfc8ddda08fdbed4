package policy

import (
	"encoding/json"
	"slices"
	"strings"
)

// Codex's own patch format has these lines, of which the first four are followed by a path.
var (
	pathMarkers  = []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "}
	plainMarkers = []string{"*** Begin Patch", "*** End Patch", "*** End of File"}
)

// patchedPaths lists every path that a call of apply_patch names. It returns none if it cannot be sure of having them all.
func (in Input) patchedPaths() []string {
	paths := pathsInPatch(in.text("command"))
	if len(paths) == 0 {
		return nil
	}
	paths = append(paths, pathsInPatch(in.text("diff"))...) // OpenCode repeats the change there
	for _, name := range []string{"deletes", "also_changes_or_removes"} {
		var more []string
		if in[name] != nil && json.Unmarshal(in[name], &more) != nil {
			return nil
		}
		paths = append(paths, more...)
	}
	return paths
}

// pathsInPatch reads Codex's format, and the unified diffs that docket work makes of an ACP agent's edits. A line of a file
// that looks like a header counts as one, which can only make a permission cover less.
func pathsInPatch(patch string) (paths []string) {
	lines := strings.Split(patch, "\n")
	isCodex := strings.TrimSpace(lines[0]) == plainMarkers[0]
	for i, line := range lines {
		switch {
		case isCodex:
			line = strings.TrimSpace(line) // as Codex does
			if !strings.HasPrefix(line, "***") || slices.Contains(plainMarkers, line) {
				continue
			}
			m := slices.IndexFunc(pathMarkers, func(marker string) bool { return strings.HasPrefix(line, marker) })
			if m < 0 {
				return nil
			}
			paths = append(paths, line[len(pathMarkers[m]):])
		case i > 0 && strings.HasPrefix(lines[i-1], "--- ") && strings.HasPrefix(line, "+++ "):
			paths = append(paths, lines[i-1][len("--- "):], line[len("+++ "):])
		case strings.HasPrefix(line, "***") || strings.Contains(line, plainMarkers[0]):
			return nil
		}
	}
	return slices.DeleteFunc(paths, func(p string) bool { return !isCodex && p == "/dev/null" })
}
