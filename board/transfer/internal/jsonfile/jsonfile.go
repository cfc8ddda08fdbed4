// Package jsonfile reads other programs' JSON without losing a field. [Records] gives one object at a time. A reader takes the fields
// that it knows out of the [Record], and [Record.Finish] keeps the rest on the task as source fields.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"docket/board/transfer/internal/source"
)

// Records gives the objects of a list, of several lists or a list of lists (as paged APIs are saved), or of JSON Lines.
func Records(text []byte) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		line, counted, depth := 1, 0, 0
		for {
			rest := bytes.TrimLeft(text[decoder.InputOffset():], ", \t\r\n")
			start := len(text) - len(rest)
			line, counted = line+bytes.Count(text[counted:start], newline), start
			var err error
			switch {
			case len(rest) == 0 && depth == 0:
				return
			case len(rest) == 0:
				err = io.ErrUnexpectedEOF
			case rest[0] == '[' && depth < 2:
				_, err = decoder.Token()
				depth++
			case rest[0] == ']':
				_, err = decoder.Token()
				depth--
			case rest[0] == '{':
				r := Record{Line: line}
				if err = decoder.Decode(&r.fields); err == nil && !yield(r, nil) {
					return
				}
			default:
				if err = decoder.Decode(new(Present)); err == nil {
					yield(Record{}, source.Refuse("Line %d of this JSON holds something other than a task or an issue.", line))
					return
				}
			}
			if err != nil {
				yield(Record{}, syntaxError(text, start))
				return
			}
		}
	}
}

// Present records whether a JSON field is there, without copying its value.
type Present bool

// UnmarshalJSON implements [json.Unmarshaler].
func (p *Present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

var newline = []byte("\n")

// Unmarshal is [json.Unmarshal] with refusals that name the cause and the line.
func Unmarshal[T any](text []byte, into *T) error {
	err := json.Unmarshal(text, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return source.Refuse("This JSON is not the export that --format names. Leave that flag out.")
		}
		return source.Refuse("Line %d: %.60q has a kind of value that the program does not export there. Export it again.", lineAt(text, int(wrong.Offset)), wrong.Field)
	} else if err != nil {
		return syntaxError(text, 0)
	}
	return nil
}

// syntaxError says on which line the JSON is broken, and how. start is the offset of the value that could not be read.
func syntaxError(text []byte, start int) error {
	// A decoder that has given tokens reports offsets that are not the file's, so a new one finds the place.
	decoder := json.NewDecoder(bytes.NewReader(text[start:]))
	err := decoder.Decode(new(Present))
	at := start
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at += max(int(syntax.Offset)-1, 0)
	} else if err == nil && start == 0 {
		at = len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n"))
	} else if err != nil {
		at = len(text)
	}
	switch rest := text[at:]; {
	case len(bytes.TrimSpace(rest)) == 0:
		return source.Refuse("The JSON is cut off at line %d. Export or download it again.", lineAt(text, len(bytes.TrimRight(text, " \t\r\n"))))
	case bytes.HasPrefix(rest, []byte("<<<<<<<")):
		return source.Refuse("Line %d starts a merge conflict. Resolve it first.", lineAt(text, at))
	default:
		return source.Refuse("The JSON is damaged on line %d, at %.20q. Export or download it again.", lineAt(text, at), rest[:min(len(rest), 80)])
	}
}

func lineAt(text []byte, offset int) int {
	return bytes.Count(text[:min(offset, len(text))], newline) + 1
}
