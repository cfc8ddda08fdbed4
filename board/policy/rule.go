package policy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Command is one command of a line.
type Command struct {
	// Dir is where it runs, relative to the top of the working folder, which is ".".
	Dir   string   `json:"dir"`
	Words []string `json:"words"`
	// Prefix is set in a [Rule] that lets any further arguments follow.
	Prefix bool `json:"prefix,omitzero"`
}

// String writes the command as a line that would run it from the top of the working folder.
func (c Command) String() string {
	words := make([]string, len(c.Words))
	for i, w := range c.Words {
		words[i] = quote(w)
	}
	if c.Dir != top {
		return "cd " + quote(c.Dir) + " && " + strings.Join(words, " ")
	}
	return strings.Join(words, " ")
}

func (c Command) covers(other Command) bool {
	words := other.Words
	if c.Prefix {
		words = words[:min(len(words), len(c.Words))]
	}
	return c.Dir == other.Dir && slices.Equal(c.Words, words)
}

// Rule is what a standing permission covers: one tool in one working folder, with some commands or the files in a folder.
// It is stored as JSON.
type Rule struct {
	Tool     Tool      `json:"tool"`
	Home     Home      `json:"home"`
	Commands []Command `json:"commands,omitzero"`
	// Folder is relative to the top of the working folder, which is ".". So it moves with the worktree.
	Folder string `json:"folder,omitzero"`
}

// ID identifies a rule by all that it says, so that a person's choice can only make the rule that they were shown.
func (r Rule) ID() string {
	text, _ := json.Marshal(r) // it holds only strings and flags
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}

// HasPrefix reports whether the rule lets one of its commands take further arguments.
func (r Rule) HasPrefix() bool {
	return slices.ContainsFunc(r.Commands, func(c Command) bool { return c.Prefix })
}

// IsWholeFolder reports whether the rule covers the files of the whole working folder.
func (r Rule) IsWholeFolder() bool { return r.Folder == top }

func (r Rule) coversCommand(c Command) bool {
	return slices.ContainsFunc(r.Commands, func(allowed Command) bool { return allowed.covers(c) })
}

func (r Rule) coversPath(p string) bool {
	return r.Folder == top || r.Folder != "" && strings.HasPrefix(p, r.Folder+"/")
}

// CoveredBy returns the indexes of the rules that together cover every command and every path of the action. It returns none
// if one is left uncovered.
func (a Action) CoveredBy(rules []Rule) (used []int) {
	use := func(covers func(Rule) bool) bool {
		i := slices.IndexFunc(rules, func(r Rule) bool { return r.Tool == a.Tool && r.Home.Path == a.Home.Path && covers(r) })
		used = append(used, i)
		return i >= 0
	}
	for _, c := range a.Commands {
		if !use(func(r Rule) bool { return r.coversCommand(c) }) {
			return nil
		}
	}
	for _, p := range a.Paths {
		if !use(func(r Rule) bool { return r.coversPath(p) }) {
			return nil
		}
	}
	slices.Sort(used)
	return slices.Compact(used)
}

// Offers lists the rules that a person can make from the action, the narrowest first. Each covers the action.
func (a Action) Offers() (rules []Rule) {
	offer := func(r Rule) {
		r.Tool, r.Home = a.Tool, a.Home
		if !slices.ContainsFunc(rules, func(other Rule) bool { return other.ID() == r.ID() }) {
			rules = append(rules, r)
		}
	}
	if len(a.Commands) > 0 {
		offer(Rule{Commands: a.Commands})
		offer(Rule{Commands: prefixes(a.Commands, true)})
		offer(Rule{Commands: prefixes(a.Commands, false)})
	}
	if len(a.Paths) > 0 {
		folder := commonFolder(a.Paths)
		outermost, _, _ := strings.Cut(folder, "/")
		offer(Rule{Folder: folder})
		offer(Rule{Folder: outermost})
		offer(Rule{Folder: top})
	}
	return rules
}

// prefixes cuts each command to its shortest prefix, and leaves one that has none exact. With longer, it keeps a further
// subcommand, as in gh pr view.
func prefixes(commands []Command, longer bool) []Command {
	commands = slices.Clone(commands)
	for i, c := range commands {
		n := shortestPrefix(c.Words)
		if longer && n > 1 && n < len(c.Words) && subcommand.MatchString(c.Words[n]) {
			n++
		}
		if n > 0 {
			commands[i].Words, commands[i].Prefix = c.Words[:n], true
		}
	}
	return commands
}

// commonFolder returns the innermost folder that holds all the files.
func commonFolder(files []string) string {
	r := Rule{Folder: path.Dir(files[0])}
	for _, file := range files {
		for !r.coversPath(file) {
			r.Folder = path.Dir(r.Folder)
		}
	}
	return r.Folder
}
