package runs

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// secretPrefixes start Docket's tokens and its session cookies.
var secretPrefixes = [][]byte{[]byte("dkt_"), []byte("dks_")}

// escapeState says which part of a terminal's escape sequence (ECMA-48) comes next.
type escapeState int

const (
	noEscape        escapeState = iota
	afterEscape                 // ESC, and perhaps intermediate bytes, as in ESC ( B
	controlSequence             // ESC [, as for colours, until a final byte
	controlString               // ESC ] and the like, as for titles and links, until BEL or ESC \
)

// cleaner turns what a command wrote for a terminal into plain text. It is stored between appends, since one may end in the
// middle of a character, an escape sequence or a token. It holds no part of a token.
type cleaner struct {
	// Partial is the start of a character.
	Partial []byte      `json:"partial,omitempty"`
	Escape  escapeState `json:"escape,omitzero"`
	// InSecret is set from a secret's prefix to the end of that word.
	InSecret bool `json:"in_secret,omitzero"`
	// Returned is set after a carriage return. Unless a line feed follows, what comes next replaces the line.
	Returned bool `json:"returned,omitzero"`
}

// append cleans raw and adds it to text, whose unfinished last line it may replace.
func (c *cleaner) append(text, raw []byte) []byte {
	raw = slices.Concat(c.Partial, raw)
	for utf8.FullRune(raw) {
		r, size := utf8.DecodeRune(raw)
		raw = raw[size:]
		if !c.isEscaped(r) {
			text = c.appendRune(text, r)
		}
	}
	c.Partial = raw
	return text
}

// isEscaped reports whether r belongs to an escape sequence. The end of a line ends any, so that a stray ESC cannot swallow the log.
func (c *cleaner) isEscaped(r rune) bool {
	switch {
	case r == '\x1b':
		c.Escape = afterEscape
	case c.Escape == noEscape, r == '\n':
		c.Escape = noEscape
		return false
	case c.Escape == controlString:
		if r == '\a' {
			c.Escape = noEscape
		}
	case c.Escape == controlSequence:
		if r >= '@' {
			c.Escape = noEscape
		}
	case r == '[':
		c.Escape = controlSequence
	case r == ']', r == 'P', r == 'X', r == '^', r == '_':
		c.Escape = controlString
	case r >= '0':
		c.Escape = noEscape
	}
	return true
}

func (c *cleaner) appendRune(text []byte, r rune) []byte {
	if r == '\r' {
		c.Returned, c.InSecret = true, false
	}
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return text
	}
	if c.Returned && r != '\n' {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	c.Returned = false
	c.InSecret = c.InSecret && r < utf8.RuneSelf && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r))
	if c.InSecret {
		return append(text, 'x')
	}
	text = utf8.AppendRune(text, r)
	c.InSecret = r == '_' && slices.ContainsFunc(secretPrefixes, func(prefix []byte) bool { return bytes.HasSuffix(text, prefix) })
	return text
}
