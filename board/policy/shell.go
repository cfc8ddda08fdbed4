package policy

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A longer line is always asked, since nobody could take in what its permission would cover.
const (
	maxLine     = 2000
	maxCommands = 10
)

var (
	// bareText matches unquoted text that neither bash nor zsh expands. It has no glob, brace, backslash or dollar.
	bareText = regexp.MustCompile(`^[\pL\pN\pM_./:,+@%=~-]+$`)
	// expandsAnyway matches the rest: a tilde that names a home, and zsh's =program.
	expandsAnyway = regexp.MustCompile(`^[=~]|[=:][=~]`)
	// quotedText matches the inside of double quotes that has no dollar or backtick, except after a backslash.
	quotedText = regexp.MustCompile("^(?:[^\\\\$`]|\\\\.)*$")
	escaped    = regexp.MustCompile("\\\\([\\\\\"$`])")
	// windowsSyntax matches what PowerShell or cmd may act on, even where bash would see it as quoted.
	windowsSyntax = regexp.MustCompile(`^@|[^\pL\pN\pM _./\\:,+@=~*-]`)
)

// line is a command line that runs only the commands which it spells out.
type line struct {
	// cd is where it goes first, if it starts with cd DIR &&.
	cd       string
	commands [][]string
}

// parseLine accepts plain commands, joined by &&, ||, |, ; or line breaks. It refuses all other syntax.
func parseLine(text string) (l line, ok bool) {
	// Shells differ on where a backslash joins two lines.
	if len(text) > maxLine || strings.Contains(text, "\\\n") || !isVisible(strings.NewReplacer("\n", "", "\t", "").Replace(text)) {
		return l, false
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash), syntax.KeepComments(true)).Parse(strings.NewReader(text), "")
	if err != nil || hasComment(file) {
		return l, false
	}
	for _, s := range file.Stmts {
		if !l.add(s, false) {
			return l, false
		}
	}
	if len(file.Stmts) == 1 && len(l.commands) > 1 && startsEverything(file.Stmts[0]) {
		if first := l.commands[0]; len(first) == 2 && first[0] == "cd" && first[1] != "" && !strings.ContainsAny(first[1][:1], "-+") {
			l.cd, l.commands = first[1], l.commands[1:]
		}
	}
	return l, len(l.commands) > 0 && len(l.commands) <= maxCommands && !slices.ContainsFunc(l.commands, changesTheShell)
}

// isPlainOnWindows reports whether PowerShell and cmd would run the same commands as bash. Agents on Windows call their tool
// Bash whichever it is, and the three end a quotation in different places.
func (l *line) isPlainOnWindows() bool {
	return !slices.ContainsFunc(append(slices.Concat(l.commands...), l.cd), windowsSyntax.MatchString)
}

// hasComment finds comments, which an interactive zsh would run.
func hasComment(file *syntax.File) (found bool) {
	syntax.Walk(file, func(n syntax.Node) bool {
		_, is := n.(*syntax.Comment)
		found = found || is
		return !found
	})
	return found
}

// startsEverything reports whether the rest of a statement runs only if its first command succeeds, and in the same shell.
func startsEverything(s *syntax.Stmt) bool {
	joined, ok := s.Cmd.(*syntax.BinaryCmd)
	return !ok || joined.Op == syntax.AndStmt && startsEverything(joined.X)
}

// add appends a statement's commands. piped says that it reads another command's output.
func (l *line) add(s *syntax.Stmt, piped bool) bool {
	if s.Negated || s.Background || s.Coprocess || s.Disown || len(s.Redirs) > 0 {
		return false
	}
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		return c.Op != syntax.PipeAll && l.add(c.X, piped) && l.add(c.Y, piped || c.Op == syntax.Pipe)
	case *syntax.CallExpr:
		words := make([]string, len(c.Args))
		for i, w := range c.Args {
			var ok bool
			if words[i], ok = literal(w); !ok {
				return false
			}
		}
		l.commands = append(l.commands, words)
		// Otherwise permissions for echo and for sh would add up to one for anything.
		return len(c.Assigns) == 0 && (!piped || !runsOthers(words[0]))
	}
	return false
}

// literal returns the argument that a word becomes, if that does not depend on anything else.
func literal(w *syntax.Word) (string, bool) {
	var text strings.Builder
	for _, part := range w.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			if !bareText.MatchString(p.Value) || expandsAnyway.MatchString(p.Value) {
				return "", false
			}
			text.WriteString(p.Value)
		case *syntax.SglQuoted:
			if p.Dollar {
				return "", false
			}
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			if p.Dollar {
				return "", false
			}
			for _, inner := range p.Parts {
				lit, ok := inner.(*syntax.Lit)
				if !ok || !quotedText.MatchString(lit.Value) {
					return "", false
				}
				text.WriteString(escaped.ReplaceAllString(lit.Value, "$1"))
			}
		default:
			return "", false
		}
	}
	return text.String(), true
}

// quote writes an argument as one word of a command line.
func quote(word string) string {
	if bareText.MatchString(word) && !expandsAnyway.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}
