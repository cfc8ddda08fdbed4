// Package document writes a project or a task as Markdown, for a model or a person to read. [Project] and [Task] are the MCP
// resources, and are cut to the size of a reply. [Brief] is what docket work gives its command, and has no size limit.
package document

import (
	"fmt"
	"strings"

	"docket/board/wire/record"
)

// page is a document of at most room bytes. A piece that does not fit is left out whole, and the text then ends with cutNote.
type page struct {
	strings.Builder
	room int
	cut  bool
}

const cutNote = "\nParts were left out for size. The tools get_task and list_tasks read them.\n"

func (p *page) add(format string, args ...any) {
	if piece := fmt.Sprintf(format, args...); p.Len()+len(piece) <= p.room-len(cutNote) {
		p.WriteString(piece)
	} else {
		p.cut = true
	}
}

func (p *page) text() string {
	if p.cut {
		return p.String() + cutNote
	}
	return p.String()
}

func (p *page) fact(name, value string) {
	if value != "" {
		p.add("- %s: %s\n", name, value)
	}
}

// quoted sets a user's text apart, so that a heading in it cannot pass for one of the page's own.
func (p *page) quoted(label, text string) {
	const room = 6000
	if len(text) > room {
		text, p.cut = strings.ToValidUTF8(text[:room], "")+record.CutMark, true
	}
	if text != "" {
		p.add("\n%s\n\n> %s\n", label, quoteLines.Replace(strings.TrimSpace(text)))
	}
}

var quoteLines = strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ")

func list[T any](p *page, heading string, items []T, line func(T) string) {
	if len(items) > 0 {
		p.add("\n## %s\n\n", heading)
	}
	for _, item := range items {
		p.add("- %s\n", line(item))
	}
}
