package markup

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"golang.org/x/text/unicode/norm"
)

// maxLookups is how many of a text's @ signs are looked up among the names.
const maxLookups = 2000

// Mention is an @ and a name in running text.
type Mention struct {
	ast.BaseInline
	// Name is as it was written, without the @.
	Name string
}

var kindMention = ast.NewNodeKind("Mention")

// Kind implements [ast.Node].
func (*Mention) Kind() ast.NodeKind { return kindMention }

// Dump implements [ast.Node].
func (m *Mention) Dump(source []byte, level int) {
	ast.DumpHelper(m, source, level, map[string]string{"Name": m.Name}, nil)
}

// Mentions lists those of names that source mentions, compared by [NameKey]. It gives each spelling once, as it was written.
// The longest name that fits wins: "@Ann Lee" before "@Ann".
func Mentions(source string, names []string) (written []string) {
	document := Parse([]byte(source), names)
	if document == nil {
		return nil
	}
	for _, node := range Nodes(document) {
		if m, ok := node.(*Mention); ok && !slices.Contains(written, m.Name) {
			written = append(written, m.Name)
		}
	}
	return written
}

// NameKey is the form in which a mention is compared with a name. It ignores letter case, and what differs between keyboards.
func NameKey(name string) string { return norm.NFD.String(strings.Map(foldInName, name)) }

func foldInName(r rune) rune {
	switch r {
	case 'ı': // the small letter of I in Turkish
		return 'i'
	case '’': // what a phone types for an apostrophe
		return '\''
	}
	return unicode.ToLower(r)
}

var namesKey = parser.NewContextKey()

// nameSet holds the names that one text may mention.
type nameSet struct {
	keys    []string // sorted
	lookups int
}

func newNameSet(names []string) *nameSet {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = NameKey(name)
	}
	slices.Sort(keys)
	return &nameSet{keys: keys}
}

// match returns the longest name with which line starts, or "".
func (s *nameSet) match(line []byte) (name string) {
	s.lookups++
	if s.lookups > maxLookups {
		return ""
	}
	var key string // the NameKey of line[:end]
	for end := 0; end < len(line); {
		// A letter is taken with its accents, which may be typed in any order.
		size := norm.NFD.NextBoundary(line[end:], true)
		key, end = key+NameKey(string(line[end:end+size])), end+size
		i, found := slices.BinarySearch(s.keys, key)
		if i == len(s.keys) || !strings.HasPrefix(s.keys[i], key) {
			break
		}
		if found && endsName(line[end:]) && !continuesKoreanName(line[:end], line[end:]) {
			name = string(line[:end])
		}
	}
	return name
}

type mentionParser struct{}

func (mentionParser) Trigger() []byte { return []byte{'@'} }

func (mentionParser) Parse(parent ast.Node, reader text.Reader, context parser.Context) ast.Node {
	names, ok := context.Get(namesKey).(*nameSet)
	if !ok || !startsMention(reader.PrecendingCharacter(), parent.LastChild()) {
		return nil
	}
	line, _ := reader.PeekLine()
	name := names.match(line[1:])
	if name == "" {
		return nil
	}
	reader.Advance(1 + len(name))
	return &Mention{Name: name}
}

// startsMention reports whether an @ can start a mention after this character, which ends the node previous.
func startsMention(before rune, previous ast.Node) bool {
	switch before {
	case '_': // _@al_, but not my_@al
		d, ok := previous.(*parser.Delimiter)
		return ok && d.CanOpen
	case '/': // @al/@bo, but not example.com/@al
		slash, ok := previous.(*ast.Text)
		return ok && slash.Segment.Len() == 1 && slash.PreviousSibling() != nil && slash.PreviousSibling().Kind() == kindMention
	}
	// Arabic and Hebrew write "and" and "to" onto the next word.
	return directionOfRune(before) == RightToLeft || !isNameRune(before) && !isOneOf(before, `\@`)
}

// endsName reports whether a name can end before rest. "Al" is not found in @Alan, @al_b, @al/widgets or @al.example.com.
func endsName(rest []byte) bool {
	if len(rest) > 0 && isOneOf(rune(rest[0]), "/.@_") {
		next := bytes.TrimPrefix(rest[1:], []byte("_"))
		return !isNameRune(firstRune(next)) && !bytes.HasPrefix(rest, []byte("/*"))
	}
	return !isNameRune(firstRune(rest))
}

// isNameRune reports whether r would continue a name. It is false for scripts that put no space after one, as in "@김민준님".
func isNameRune(r rune) bool {
	if unicode.IsMark(r) { // an accent, or a vowel as in राम and रामू
		return !unicode.In(r, unicode.Variation_Selector, unicode.Me)
	}
	return r == '-' || unicode.IsDigit(r) || unicode.IsLetter(r) && !isUnspaced(r)
}

// afterKoreanName holds how the honorifics, job titles and particles begin that Korean writes onto a name.
var afterKoreanName = strings.Fields(`님 씨 선생 선배 팀장 과장 차장 부장 실장 대리 주임 선임 책임 수석 대표 매니저 교수 박사 프로
	이 가 은 는 을 를 에 한테 께 와 과 랑 하고 도 만 의 아 야 보다 처럼`)

// continuesKoreanName reports whether name is only the start of a longer one, as 김민 is of 김민준. Few have more than three syllables.
func continuesKoreanName(name, rest []byte) bool {
	last, _ := utf8.DecodeLastRune(name)
	return utf8.RuneCount(name) < 3 && unicode.Is(unicode.Hangul, last) && unicode.Is(unicode.Hangul, firstRune(rest)) &&
		!slices.ContainsFunc(afterKoreanName, func(suffix string) bool { return bytes.HasPrefix(rest, []byte(suffix)) })
}
