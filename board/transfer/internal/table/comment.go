package table

import (
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// cutComment splits "date;author;text", which Jira and Docket write. The text may have semicolons too.
func cutComment(cell string) (when, author, body string) {
	if parts := strings.SplitN(cell, ";", 3); len(parts) == 3 {
		return parts[0], parts[1], parts[2]
	}
	return "", "", cell
}

// comments takes a comment from each cell. One without a date and an author is all text.
func (r *record) comments() (all []board.PortableComment) {
	for c := range r.all(comment) {
		when, author, body := cutComment(c.text)
		if d := parseDate(when); !d.valid() {
			all = append(all, board.PortableComment{Body: strings.TrimSpace(c.text)})
		} else if c.taken = !blank(body); c.taken {
			all = append(all, board.PortableComment{By: person(line(author)), At: d.in(r.orders[comment]).UTC(), Body: body})
		}
	}
	source.SortComments(all)
	return all
}
