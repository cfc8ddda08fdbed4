// Package jsonstream walks a JSON text of any size. [json.Decoder] holds each string whole, and in several copies, so it cannot
// read a file of 25 MiB within a small budget. A [Scanner] only finds where values start and end, and leaves their meaning, and
// the finer points of their syntax, to [json.Unmarshal].
package jsonstream

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// MaxValue is the size in bytes of the largest value that [Scanner.Value] returns.
const MaxValue = 1 << 30

// ErrTooLarge is the error for a value over [MaxValue].
var ErrTooLarge = errors.New("a value is too large")

// SyntaxError says how a text is not the JSON that was expected.
type SyntaxError string

func (e SyntaxError) Error() string { return string(e) }

const errCutOff = SyntaxError("unexpected end of JSON input")

// Scanner reads one JSON text.
type Scanner struct {
	// Line is the line that has been reached, counted from 1.
	Line int
	in   *bufio.Reader
}

// New starts at the beginning of a text in UTF-8.
func New(r io.Reader) *Scanner { return &Scanner{1, bufio.NewReaderSize(r, 64<<10)} }

// buffered returns some of the next bytes, without consuming them.
func (s *Scanner) buffered() ([]byte, error) {
	if _, err := s.in.Peek(1); errors.Is(err, io.EOF) {
		return nil, errCutOff
	} else if err != nil {
		return nil, err
	}
	return s.in.Peek(s.in.Buffered())
}

func (s *Scanner) discard(n int) { _, _ = s.in.Discard(n) } // it cannot fail for bytes that are buffered

// peek skips white space, and returns the next byte without consuming it.
func (s *Scanner) peek() (byte, error) {
	for {
		next, err := s.buffered()
		if err != nil {
			return 0, err
		}
		for i, c := range next {
			if c == '\n' {
				s.Line++
			} else if c != ' ' && c != '\t' && c != '\r' {
				s.discard(i)
				return c, nil
			}
		}
		s.discard(len(next))
	}
}

// expect consumes the next byte, which must be one of those allowed.
func (s *Scanner) expect(allowed string) (byte, error) {
	c, err := s.peek()
	if err != nil {
		return 0, err
	}
	if strings.IndexByte(allowed, c) < 0 {
		return 0, SyntaxError(fmt.Sprintf("found %q in place of %s", c, strings.Join(strings.Split(allowed, ""), " or ")))
	}
	s.discard(1)
	return c, nil
}

// open consumes the byte that starts a value, or else a null, for which it returns false.
func (s *Scanner) open(start string) (bool, error) {
	if _, err := s.peek(); err != nil {
		return false, err
	}
	if next, _ := s.in.Peek(len("null")); string(next) == "null" {
		s.discard(len(next))
		return false, nil
	}
	_, err := s.expect(start)
	return err == nil, err
}

func (s *Scanner) sequence(start, end string, item func() error) error {
	if opened, err := s.open(start); !opened {
		return err
	}
	if c, err := s.peek(); err != nil {
		return err
	} else if c == end[0] {
		s.discard(1)
		return nil
	}
	for {
		if err := item(); err != nil {
			return err
		}
		if c, err := s.expect("," + end); err != nil || c == end[0] {
			return err
		}
	}
}

// Array calls item for each element of an array, and item must consume it. A null is an empty array.
func (s *Scanner) Array(item func() error) error { return s.sequence("[", "]", item) }

// Object calls member for each member of an object, and member must consume its value. A null is an empty object.
// The name is in lower case, since [json.Unmarshal] ignores case too.
func (s *Scanner) Object(member func(name string) error) error {
	var raw []byte
	return s.sequence("{", "}", func() (err error) {
		if raw, err = s.Value(raw[:0]); err != nil {
			return err
		}
		var name string
		if raw[0] != '"' || json.Unmarshal(raw, &name) != nil {
			return SyntaxError(fmt.Sprintf("found %.20q in place of a name in quotes", raw[:min(len(raw), 80)]))
		}
		if _, err := s.expect(":"); err != nil {
			return err
		}
		if _, err := s.peek(); err != nil { // so that Line is where the value starts
			return err
		}
		return member(strings.ToLower(name))
	})
}

// Value appends the text of the next value to a buffer.
func (s *Scanner) Value(buffer []byte) ([]byte, error) {
	err := s.scan(func(part []byte) error {
		if len(buffer)+len(part) > MaxValue {
			return ErrTooLarge
		}
		buffer = append(buffer, part...)
		return nil
	})
	return buffer, err
}

// Skip consumes the next value.
func (s *Scanner) Skip() error { return s.scan(func([]byte) error { return nil }) }

// scan consumes the next value, and gives its text to take, a part at a time.
func (s *Scanner) scan(take func([]byte) error) error {
	first, err := s.peek()
	if err != nil {
		return err
	}
	if strings.IndexByte(",:]}", first) >= 0 {
		return SyntaxError(fmt.Sprintf("found %q in place of a value", first))
	}
	end := valueEnd{bare: strings.IndexByte(`"[{`, first) < 0}
	for {
		next, err := s.buffered()
		if err != nil {
			return err
		}
		n, found := end.find(next)
		if err := take(next[:n]); err != nil {
			return err
		}
		s.Line += bytes.Count(next[:n], []byte("\n"))
		s.discard(n)
		if found {
			return nil
		}
	}
}

// valueEnd looks for the end of a value, through the parts of its text.
type valueEnd struct {
	// bare is set for a number, true, false or null.
	bare              bool
	depth             int
	inString, escaped bool
}

// find returns how much of the part belongs to the value, and whether that is the last of it.
func (v *valueEnd) find(part []byte) (n int, found bool) {
	if v.bare {
		if i := bytes.IndexAny(part, ",]} \t\r\n"); i >= 0 {
			return i, true
		}
		return len(part), false
	}
	for i, c := range part {
		switch {
		case v.escaped:
			v.escaped = false
		case c == '"':
			v.inString = !v.inString
		case v.inString:
			v.escaped = c == '\\'
		case c == '[' || c == '{':
			v.depth++
		case c == ']' || c == '}':
			v.depth--
		}
		if !v.inString && v.depth == 0 {
			return i + 1, true
		}
	}
	return len(part), false
}

// End checks that nothing but white space is left.
func (s *Scanner) End() error {
	c, err := s.peek()
	if errors.Is(err, errCutOff) {
		return nil
	} else if err != nil {
		return err
	}
	return SyntaxError(fmt.Sprintf("found %q after the end", c))
}

// ASCII returns a reader of the next value, which is a string of ASCII such as base64, or null. Read it to its end.
func (s *Scanner) ASCII() (io.Reader, error) {
	opened, err := s.open(`"`)
	return &asciiReader{s, !opened}, err
}

type asciiReader struct {
	*Scanner
	ended bool
}

func (r *asciiReader) Read(p []byte) (int, error) {
	if r.ended {
		return 0, io.EOF
	}
	next, err := r.buffered()
	if err != nil || len(p) == 0 {
		return 0, err
	}
	switch next[0] {
	case '"':
		r.discard(1)
		r.ended = true
		return 0, io.EOF
	case '\\':
		if p[0], err = r.unescape(); err != nil {
			return 0, err
		}
		return 1, nil
	}
	next = next[:min(len(next), len(p))]
	for _, stop := range []byte(`\"`) {
		if i := bytes.IndexByte(next, stop); i >= 0 {
			next = next[:i]
		}
	}
	r.Line += bytes.Count(next, []byte("\n"))
	return r.in.Read(p[:len(next)])
}

// unescape consumes an escape. Base64 needs none, but PHP writes / as \/, and .NET writes + as \u002B.
func (r *asciiReader) unescape() (byte, error) {
	const longest = len(`\u002B`)
	next, _ := r.in.Peek(longest) // if the text ends sooner, the escape is refused below
	if bytes.HasPrefix(next, []byte(`\/`)) {
		r.discard(2)
		return '/', nil
	}
	c, _, rest, err := strconv.UnquoteChar(string(next), '"')
	if err != nil || c > 127 {
		return 0, SyntaxError(fmt.Sprintf("found %q in a file's content", next))
	}
	r.discard(len(next) - len(rest))
	return byte(c), nil
}
