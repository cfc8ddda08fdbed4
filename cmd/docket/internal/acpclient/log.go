package acpclient

import (
	"io"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
)

const (
	// maxTitle and maxDetails are how many bytes of a tool call's title and output the log keeps.
	maxTitle   = 300
	maxDetails = 8 << 10
)

// Log writes a run's log. A line that starts with "▸ " is a title, and the indented lines after it are details, which the page folds.
// It is safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	to      io.Writer
	current *section
	midLine bool
	// finished is set once the agent has done its work. What it complains of as it exits would only bury its last message.
	finished atomic.Bool
}

// section is a stretch of the log from one source. It is folded if it has a title.
type section struct{ title string }

var (
	prose         = &section{}
	thoughts      = &section{"Thinking"}
	standardError = &section{"Standard error"}
	strayOutput   = &section{"Output that is not ACP"}
)

// NewLog returns a Log that writes to w.
func NewLog(w io.Writer) *Log { return &Log{to: w} }

// Write logs the agent's standard error.
func (l *Log) Write(p []byte) (int, error) {
	if !l.finished.Load() {
		l.stream(standardError, string(p))
	}
	return len(p), nil
}

// Say logs a paragraph of Docket's own.
func (l *Log) Say(text string) { l.stream(&section{}, strings.TrimSpace(text)+"\n") }

// stream adds text to a section. If another has come between, the title is repeated.
func (l *Log) stream(s *section, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var b strings.Builder
	if s != l.current {
		if l.midLine {
			b.WriteString("\n")
		}
		switch {
		case s.title != "":
			b.WriteString("▸ " + s.title + "\n")
		case l.current != nil:
			b.WriteString("\n") // or indented prose would fold under the title above
		}
		l.current, l.midLine = s, false
	}
	for line := range strings.Lines(text) {
		if s.title != "" && !l.midLine {
			b.WriteString("  ")
		}
		b.WriteString(line)
		l.midLine = !strings.HasSuffix(line, "\n")
	}
	_, _ = io.WriteString(l.to, b.String()) // a log that is lost must not stop the work
}

// endSection makes the next text start a paragraph, even if it is from the same source.
func (l *Log) endSection() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		l.current = &section{}
	}
}

// shorten cuts text to about n bytes.
func shorten(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return markCut(strings.ToValidUTF8(text[:n], ""))
}

var startOfToken = regexp.MustCompile(`dkt_\w*$`)

// markCut ends what is left of a text with an ellipsis. It drops a token that the cut went through, which could no longer be
// recognised and blanked.
func markCut(left string) string { return startOfToken.ReplaceAllString(left, "") + "…" }

func oneLine(text string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}
