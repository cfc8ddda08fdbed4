package markup

import (
	"bytes"
	"regexp"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// strictDelimiters decides where a parser's *, _ or ~ can open and close a span. That is in fewer places than the standard
// says, except beside Korean, Japanese and Chinese.
type strictDelimiters struct{ parser.InlineParser }

var (
	pythonName = regexp.MustCompile(`^__\w+__`)
	anyFolder  = regexp.MustCompile(`^\*\*/[^\s*]*/\*\*`) // as in **/build/**
)

func (p strictDelimiters) Parse(parent ast.Node, reader text.Reader, context parser.Context) ast.Node {
	before := reader.PrecendingCharacter()
	line, _ := reader.PeekLine()
	d, ok := p.InlineParser.Parse(parent, reader, context).(*parser.Delimiter)
	if !ok {
		return nil
	}
	run, rest := line[:d.OriginalLength], line[d.OriginalLength:]
	after := firstRune(rest)
	if d.Char != '_' {
		d.CanOpen = d.CanOpen || opensWithoutSpace(before, run, rest)
		d.CanClose = d.CanClose || closesWithoutSpace(before, after)
	}
	var opens bool
	closes := true
	switch {
	case len(run) > 3: // a blank to fill in, or a mask as in 010-****-1234
		closes = false
	case d.Char == '~':
		opens, closes = len(run) == 2, len(run) == 2
	case d.Char == '_':
		// Not in ^_^, -_- or src/_private_/a.
		opens = !pythonName.Match(line) && before != after && !isOneOf(before, `^->=+/\.;$@`)
	case len(run) == 1:
		quoted := before == after && isOneOf(after, `"'`)
		opens = !unicode.IsLetter(before) && !unicode.IsDigit(before) && !isOneOf(before, `/\.)]=）`) && !isOneOf(after, `./),;^´≧`) && !quoted
		closes = !isOneOf(before, `/\(`) && !isLatinOrDigit(after) && !quoted
	case isUnspaced(after) || isFullWidth(after):
		opens = !isOneOf(after, "님씨") // 김**님 is a masked name
	default:
		opens = !isLatinOrDigit(before) && !isOneOf(before, `/\)]`) && !anyFolder.Match(line)
	}
	d.CanOpen, d.CanClose = d.CanOpen && opens, d.CanClose && closes
	return d
}

// The standard wants a space outside a span that starts or ends with punctuation. Korean, Japanese and Chinese put none
// there, as in これは**「重要」**です.

func opensWithoutSpace(before rune, run, rest []byte) bool {
	after := firstRune(rest)
	if !isUnspaced(before) && !isFullWidth(after) {
		return false
	}
	if after == '(' {
		// 김**(대리), 이**(과장) are masked names.
		span, _, _ := bytes.Cut(rest, run)
		return bytes.HasSuffix(span, []byte(")"))
	}
	return unicode.In(after, unicode.Ps, unicode.Pi, unicode.Sc, unicode.So) || isOneOf(after, "\"'`<@#※")
}

func closesWithoutSpace(before, after rune) bool {
	return (isUnspaced(after) || isFullWidth(before)) && !unicode.IsSpace(before) && !unicode.In(before, unicode.Ps, unicode.Pi)
}
