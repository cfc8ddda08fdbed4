package worker

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// The board's limits.
const (
	maxResult = 1 << 20
	maxLine   = 1000 // characters
)

// tail keeps the last bytes that were written to it.
type tail struct {
	size  int
	bytes []byte
}

func (t *tail) write(p []byte) {
	if t.bytes = append(t.bytes, p[max(0, len(p)-t.size):]...); len(t.bytes) > 2*t.size {
		t.bytes = append(t.bytes[:0], t.last()...)
	}
}

func (t *tail) last() []byte { return t.bytes[max(0, len(t.bytes)-t.size):] }

// excerpt keeps an output whole if a result can hold it, and otherwise its start and its end, in bounded memory.
type excerpt struct {
	head    []byte
	tail    tail
	written int64
	tokens  redactor
}

const excerptHalf = maxResult/2 - 100

func newExcerpt(tokens redactor) *excerpt {
	return &excerpt{tail: tail{size: excerptHalf}, tokens: tokens}
}

func (e *excerpt) Write(p []byte) (int, error) {
	e.head = append(e.head, p[:min(len(p), maxResult-len(e.head))]...)
	e.tail.write(p)
	e.written += int64(len(p))
	return len(p), nil
}

func (e *excerpt) String() string {
	head := plain(e.head, e.tokens)
	if e.written <= maxResult && len(head) <= maxResult {
		return head
	}
	// Replacing invalid bytes can make a text longer, so the halves are measured afterwards.
	end := plain(e.tail.last(), e.tokens)
	head, end = head[:min(len(head), excerptHalf)], end[max(0, len(end)-excerptHalf):]
	return fmt.Sprintf("%s\n…[cut: the command wrote %d bytes, and only the start and the end are kept]\n%s",
		strings.ToValidUTF8(head, ""), e.written, strings.ToValidUTF8(end, ""))
}

// errorLog keeps the end of standard error, and signals when there is more.
type errorLog struct {
	mu      sync.Mutex
	tail    tail
	changed chan struct{}
	tokens  redactor
}

func newErrorLog(tokens redactor) *errorLog {
	return &errorLog{tail: tail{size: 16 << 10}, changed: make(chan struct{}, 1), tokens: tokens}
}

func (l *errorLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tail.write(p)
	select {
	case l.changed <- struct{}{}:
	default:
	}
	return len(p), nil
}

func (l *errorLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.TrimSpace(plain(l.tail.last(), l.tokens))
}

func (l *errorLog) latestLine() string { return lastCharacters(lastLine(l.String()), maxLine/5) }

// lastLine returns the last line of text. A carriage return ends a line too, since progress bars redraw with one.
func lastLine(text string) string {
	return strings.TrimSpace(text[strings.LastIndexAny(text, "\r\n")+1:])
}

func lastCharacters(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return "…" + string(runes[len(runes)-n+1:])
	}
	return text
}

var colours = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// plain makes a command's output safe to store and show: valid UTF-8, with no colour codes, control characters or tokens.
func plain(output []byte, tokens redactor) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) {
			return unicode.ReplacementChar
		}
		return r
	}, string(tokens.redact(colours.ReplaceAll(output, nil))))
}
