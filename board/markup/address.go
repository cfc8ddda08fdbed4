package markup

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// addressParser links bare web and mail addresses. goldmark's own finds them only after a space, and ends them at the first
// letter outside ASCII. A parser can only be started by ASCII punctuation, so this one starts at an address's first such
// mark, and takes back the word before it.
type addressParser struct{}

func (addressParser) Trigger() []byte { return []byte(":.@_-+'") }

func (addressParser) Parse(parent ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	_, rest := reader.PeekLine()
	previous, ok := parent.LastChild().(*ast.Text)
	if !ok || previous.Segment.Stop != rest.Start {
		return nil
	}
	source, start := reader.Source(), rest.Start
	for start > previous.Segment.Start && util.IsAlphaNumeric(source[start-1]) {
		start--
	}
	before, _ := utf8.DecodeLastRune(source[:start])
	if start == rest.Start || isLatinOrDigit(before) {
		return nil
	}
	word, line := strings.ToLower(string(source[start:rest.Start])), source[start:rest.Stop]
	kind, length := ast.AutoLinkURL, 0
	isPart := isOneOf(before, `/\@.+-`) // of a path or a longer name
	switch {
	case (word == "http" || word == "https" || word == "ftp") && startsHost(line[len(word):], "://"):
		length = webAddressLength(line)
	case word == "www" && !isPart && wwwHost.Match(line[:min(len(line), 80)]):
		length = webAddressLength(line)
	case !isPart:
		kind, length = ast.AutoLinkEmail, mailAddressLength(line)
	}
	if length <= len(word) || kind == ast.AutoLinkEmail && endsInUser.Match(source[max(start-80, 0):start]) {
		return nil
	}
	previous.Segment.Stop = start
	if previous.Segment.IsEmpty() {
		parent.RemoveChild(parent, previous)
	}
	reader.Advance(length - len(word))
	link := ast.NewAutoLink(kind, ast.NewTextSegment(text.NewSegment(start, start+length)))
	if kind == ast.AutoLinkURL && word == "www" {
		link.Protocol = []byte("http")
	}
	return link
}

var (
	wwwHost = regexp.MustCompile(`^...\.[\pL\pN-]+\.\pL`)
	// endsInUser matches what comes before the password in postgres://user:password@example.com, which is no mail address.
	endsInUser = regexp.MustCompile(`://[^\s/@]*$`)
	// particle matches the commonest words that follow an address without a space, and so are no part of a path.
	particle = regexp.MustCompile(`^(を|から|(을|를|은|는|에|에서|로|으로|입니다)([\s.,]|$))`)
)

func startsHost(line []byte, prefix string) bool {
	host, ok := bytes.CutPrefix(line, []byte(prefix))
	first := firstRune(host)
	return ok && (unicode.IsLetter(first) && !isUnspaced(first) || unicode.IsDigit(first))
}

// webAddressLength finds the end of the address that starts line. Punctuation at its end belongs to the sentence.
func webAddressLength(line []byte) int {
	var end, brackets int
	for end < len(line) {
		r, size := utf8.DecodeRune(line[end:])
		if isOneOf(r, "([") {
			brackets++
		} else if isOneOf(r, ")]") {
			brackets--
		}
		if brackets < 0 || !continuesAddress(line[:end], r, line[end:]) {
			break
		}
		end += size
	}
	return len(bytes.TrimRight(line[:end], "?!.,:;*_~'(["))
}

// continuesAddress reports whether r, the first character of rest, belongs to the address so far.
func continuesAddress(address []byte, r rune, rest []byte) bool {
	last, _ := utf8.DecodeLastRune(address)
	switch {
	case r < utf8.RuneSelf:
		return unicode.IsGraphic(r) && !isOneOf(r, " <>\"`|\\") && !bytes.HasPrefix(rest, []byte("**")) && !bytes.HasPrefix(rest, []byte("~~"))
	case isUnspaced(r):
		// In /wiki/서울 the word is part of the path, and in /docs를 it is not.
		startsPart := isOneOf(last, "/=#_-+・") || bytes.HasSuffix(address, []byte("_("))
		return isUnspaced(last) || startsPart && !particle.Match(rest[:min(len(rest), 16)])
	case isOneOf(r, "–・\u200c"): // these join words, as in /wiki/Michelson–Morley and /wiki/ジョン・レノン
		next := firstRune(rest[utf8.RuneLen(r):])
		return unicode.In(last, unicode.L, unicode.N) && unicode.In(next, unicode.L, unicode.N) &&
			isUnspaced(last) == (r == '・') && isUnspaced(next) == (r == '・')
	default:
		return unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r)
	}
}

// mailAddressLength is 0 unless line starts with a mail address.
func mailAddressLength(line []byte) int {
	address := line[:max(util.FindEmailIndex(line), 0)]
	name, domain, _ := bytes.Cut(address, []byte("@"))
	dot := bytes.LastIndexByte(domain, '.')
	if dot < 0 || !unicode.IsLetter(firstRune(domain[dot+1:])) || bytes.ContainsAny(name, "*`/=|") {
		return 0 // such as react@18.2.0
	}
	return len(address)
}
