package web

import (
	"fmt"
	"net/url"
	"strings"
)

// noteWithLineNotes is an answer's note, followed by the notes on a diff's lines in a form that a model reads well:
//
//	Notes on lines of the diff:
//
//	cart/total.go, line 42:
//	> +	return sum / len(items)
//	This fails for an empty cart.
//
// They are one text from here on, so they go wherever a note goes.
func noteWithLineNotes(form url.Values) (string, error) {
	places, quotes, notes := form["line_place"], form["line_quote"], form["line_note"]
	if len(places) != len(notes) || len(quotes) != len(notes) {
		return "", errBrokenForm
	}
	var b strings.Builder
	for i, note := range notes {
		if note = strings.TrimSpace(note); note != "" {
			fmt.Fprintf(&b, "\n\n%s:\n> %s\n%s", places[i], quotes[i], note)
		}
	}
	if b.Len() == 0 {
		return form.Get("note"), nil
	}
	return strings.TrimSpace(form.Get("note")) + "\n\nNotes on lines of the diff:" + b.String(), nil
}
