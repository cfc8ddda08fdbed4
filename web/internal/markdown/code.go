package markdown

import (
	"html"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/yuin/goldmark/ast"

	"docket/web/internal/syntax"
)

// Past any of these limits code stays plain. The deadline is checked between tokens, so the sizes bound what one token can take.
const (
	colourTime       = time.Second // for all of a page's blocks
	maxColouredBlock = 64 << 10    // bytes
	maxColouredLine  = 2000        // bytes
)

// languages names the lexers that a block can ask for. The list is short because whoever writes a comment picks from it, and a
// lexer that loops within one token cannot be stopped.
const languages = `bash c c# c++ css dart diff docker elixir go graphql haskell hcl html ini java javascript json kotlin lua makefile
	nginx perl php powershell protobuf python r react ruby rust scala scss sql swift terraform toml tsx typescript xml yaml`

// lexersByName has each of the languages under all its names, such as js and javascript.
var lexersByName = sync.OnceValue(func() map[string]chroma.Lexer {
	byName := map[string]chroma.Lexer{}
	for name := range strings.FieldsSeq(languages + " yml") {
		lexer := lexers.Get(name)
		byName[name] = lexer
		for _, alias := range lexer.Config().Aliases {
			byName[alias] = lexer
		}
	}
	return byName
})

// colour puts a coloured block in place of a fenced one, if that names a known language.
func (p *Page) colour(block *ast.FencedCodeBlock, source []byte) {
	language := strings.ToLower(string(block.Language(source)))
	if language == "" || p.colouring >= colourTime {
		return
	}
	lexer, code := lexersByName()[language], string(block.Lines().Value(source))
	if lexer == nil || code == "" || len(code) > maxColouredBlock {
		return
	}
	lines := strings.Split(strings.TrimSuffix(code, "\n"), "\n")
	for i, line := range lines {
		if len(line) > maxColouredLine {
			return
		}
		lines[i] = strings.TrimSuffix(line, "\r")
	}
	start := time.Now()
	coloured := syntax.Colour(lexer, lines, start.Add(colourTime-p.colouring))
	p.colouring += time.Since(start)

	var b strings.Builder
	for i, line := range coloured {
		if line == nil {
			b.WriteString(html.EscapeString(lines[i]) + "\n")
		} else {
			b.WriteString(line.HTML() + "\n")
		}
	}
	whole := ast.NewString([]byte(`<pre><code class="language-` + html.EscapeString(language) + `">` + b.String() + "</code></pre>\n"))
	whole.SetCode(true) // written as it is
	block.Parent().ReplaceChild(block.Parent(), block, whole)
}
