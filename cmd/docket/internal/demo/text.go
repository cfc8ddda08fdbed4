package demo

import (
	"fmt"
	"strings"
)

// signature ends every result and description.
const signature = "\n\n*Scripted for the demo. No AI model is running.*"

func unsigned(text string) string { return strings.TrimSuffix(text, signature) }

// heading names one line of a result. People read such lines as Markdown, and the next step reads them back.
type heading string

const (
	angleLine   heading = "Angle"
	readersLine heading = "Readers"
	toneLine    heading = "Tone"
	tipLine     heading = "Tip"
	noteLine    heading = "Your note"
)

func (h heading) prefix() string { return fmt.Sprintf("**%s:** ", h) }

// line formats a value under the heading, or returns "" for an empty value.
func (h heading) line(value string) string {
	if value == "" {
		return ""
	}
	return h.prefix() + value + "\n"
}

func (h heading) all(result string) (values []string) {
	for line := range strings.Lines(result) {
		if value, ok := strings.CutPrefix(line, h.prefix()); ok {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

func (h heading) in(result string) string { return strings.Join(h.all(result), " ") }

// clip makes what the visitor typed fit one line of a result or a summary.
func clip(text string) string {
	const limit = 200
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > limit {
		return string(letters[:limit]) + "…"
	}
	return string(letters)
}

// headline is a draft's first line.
func headline(draft string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(draft), "\n")
	return clip(strings.TrimLeft(first, "# "))
}
