package githubhook

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"

	"docket/board/markup"
)

// keyPattern matches a key, with GitHub's closing keyword if one comes before it. The last group catches a longer word that
// only starts like a key, such as web-2fa or web-1.2.
var keyPattern = regexp.MustCompile(`(?i)(\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+)?([a-z0-9]+)-([0-9]+)([a-z]|\.[0-9])?`)

// namedKey is a key that a pull request names.
type namedKey struct {
	project string
	number  int64
	closes  bool
}

// keysIn lists the keys in a pull request, with those that it closes first. A key can be listed more than once.
func keysIn(title, body, branch string) []namedKey {
	body = string(markup.WithoutComments([]byte(body))) // a template's comments hold examples
	stated := statedText(body)
	// The title of a revert quotes that of the pull request which it undoes.
	if !strings.HasPrefix(title, `Revert "`) {
		stated = statedText(title) + "\n" + stated
	}
	keys := slices.DeleteFunc(findKeys(stated), func(k namedKey) bool { return !k.closes })
	for _, k := range findKeys(title + "\n" + branch + "\n" + body) {
		keys = append(keys, namedKey{project: k.project, number: k.number})
	}
	return keys
}

func findKeys(text string) (keys []namedKey) {
	for _, match := range keyPattern.FindAllStringSubmatch(text, -1) {
		if number, err := strconv.ParseInt(match[3], 10, 64); err == nil && match[4] == "" {
			keys = append(keys, namedKey{strings.ToUpper(match[2]), number, match[1] != ""})
		}
	}
	return keys
}

// statedText returns what the author of some Markdown says themselves, which leaves out code and quotations.
func statedText(markdown string) string {
	source := []byte(markdown)
	document := markup.Parse(source, nil)
	if document == nil {
		return ""
	}
	var text strings.Builder
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Blockquote, *ast.CodeSpan:
			text.WriteByte('\n')
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			text.Write(n.Value(source))
			if n.SoftLineBreak() || n.HardLineBreak() {
				text.WriteByte('\n')
			}
		case *ast.String:
			text.Write(n.Value)
		case *ast.Emphasis, *ast.Link:
		default:
			text.WriteByte('\n')
		}
		return ast.WalkContinue, nil
	})
	return text.String()
}
