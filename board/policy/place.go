package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Place is where an agent works, as absolute paths on its own machine.
type Place struct {
	// Folder is its current directory.
	Folder string `json:"cwd,omitempty"`
	// Checkout is the top of the git worktree that holds Folder, and Repository names what all the worktrees of that one
	// share: the top of the main worktree, if there is one. Both are empty outside a repository.
	Checkout   string `json:"checkout,omitempty"`
	Repository string `json:"repository,omitempty"`
}

// Home is the working folder to which a standing permission belongs.
type Home struct {
	Path string `json:"path"`
	// Repository is set if Path stands for every worktree of a repository.
	Repository bool `json:"repository,omitzero"`
}

// top is the top of a working folder, as a path relative to it.
const top = "."

const maxPath = 1000

// workingFolder is a [Place] that has been checked. Its paths are clean, and have forward slashes on Windows too.
type workingFolder struct {
	home Home
	// root is the checkout, or else the agent's folder. dir is the current directory, relative to root.
	root, dir string
}

var (
	drive = regexp.MustCompile(`^[A-Za-z]:[/\\]`)
	// shortName matches what Windows may take for another name, as GIT~1 for .git.
	shortName = regexp.MustCompile(`~\d`)
)

func (p Place) folder() (f workingFolder, ok bool) {
	if p.Checkout == "" || p.Repository == "" {
		p.Checkout, p.Repository = p.Folder, p.Folder
	} else {
		f.home.Repository = true
	}
	folder, ok1 := cleanAbsolute(p.Folder)
	root, ok2 := cleanAbsolute(p.Checkout)
	home, ok3 := cleanAbsolute(p.Repository)
	f.root, f.home.Path = root, home
	f.dir, ok = relativeTo(root, folder)
	return f, ok && ok1 && ok2 && ok3
}

func (f workingFolder) isOnWindows() bool { return drive.MatchString(f.root) }

func isAbsolute(p string) bool { return strings.HasPrefix(p, "/") || drive.MatchString(p) }

// cleanAbsolute cleans a path that starts with / or with a drive. It refuses a whole disk, and a Windows share.
func cleanAbsolute(p string) (string, bool) {
	var volume string
	if drive.MatchString(p) {
		volume, p = strings.ToUpper(p[:2]), strings.ReplaceAll(p[2:], `\`, "/")
	}
	if !strings.HasPrefix(p, "/") || strings.HasPrefix(p, "//") || len(p) > maxPath || !isVisible(p) {
		return "", false
	}
	p = path.Clean(p)
	return volume + p, p != "/"
}

// relativeTo compares clean paths, and minds letter case, since it cannot know that the disk does not.
func relativeTo(folder, p string) (string, bool) {
	if p == folder {
		return top, true
	}
	return strings.CutPrefix(p, folder+"/")
}

// locate gives a path of the agent's relative to the root. It refuses one outside the root, and one that a tool or a system
// could take to mean another file.
func (f workingFolder) locate(p string) (string, bool) {
	if f.isOnWindows() {
		p = strings.ReplaceAll(p, `\`, "/")
	}
	// Tools expand a leading ~ and trim spaces, and a diff quotes an odd name.
	if p == "" || strings.ContainsAny(p[:1], `~"`) || p != strings.TrimSpace(p) {
		return "", false
	}
	if !isAbsolute(p) {
		p = f.root + "/" + f.dir + "/" + p
	}
	p, ok := cleanAbsolute(p)
	if !ok {
		return "", false
	}
	p, ok = relativeTo(f.root, p)
	if !ok || p == top {
		return p, ok
	}
	// These hold on every system, since a Windows disk can be mounted anywhere.
	return p, !slices.ContainsFunc(strings.Split(p, "/"), func(name string) bool {
		return strings.ContainsAny(name, `\:`) || name != strings.Trim(name, " ") || strings.HasSuffix(name, ".") || shortName.MatchString(name)
	})
}

var (
	// settingsFiles are the agents' settings and instructions that are not hidden.
	settingsFiles = []string{"opencode.json", "opencode.jsonc", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md"}
	// settingsFolder matches a path in git's or an agent's own folder.
	settingsFolder = regexp.MustCompile(`(?i)/(\.git|\.claude|\.codex|\.gemini|\.opencode|\.config/opencode)/`)
	// agentsWorktrees matches where agents keep worktrees of their own, which hold ordinary files.
	agentsWorktrees = regexp.MustCompile(`/\.(claude|codex|gemini)/worktrees/`)
)

// protects reports whether no folder covers a path from locate. That is so for every hidden name, since .git, .claude, .mcp.json,
// .husky and their like decide what is run without asking, and no list of them would stay complete.
func (f workingFolder) protects(p string) bool {
	if settingsFolder.MatchString(agentsWorktrees.ReplaceAllString(f.root+"/"+p, "/")) {
		return true
	}
	return slices.ContainsFunc(strings.Split(p, "/"), func(name string) bool {
		return name[0] == '.' || slices.ContainsFunc(settingsFiles, func(file string) bool { return strings.EqualFold(file, name) })
	})
}

// isVisible reports whether a person would see all of a text, on one line. U+FFFD is what JSON makes of a broken character.
func isVisible(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsPrint(r) || r == unicode.ReplacementChar || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	})
}
