package ownjson

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"

	"docket/board"
	"docket/board/transfer/internal/jsonstream"
	"docket/board/transfer/internal/source"
)

// Outline is what a first pass finds in a file. Keys may come in any order, so only after that pass is it known whether the file is
// an export, and which of its projects is wanted.
type Outline struct {
	format   string
	version  int
	projects []projectOutline
	// err is why the pass stopped early.
	err error
}

type projectOutline struct {
	key   string
	tasks int
}

// Scan makes the first pass over any file's text. It stops at once unless that starts with an object.
func Scan(text io.Reader) (o Outline) {
	s := jsonstream.New(text)
	err := s.Object(func(name string) error {
		switch name {
		case "format":
			return decode(s, &o.format)
		case "version":
			return decode(s, &o.version)
		case "projects":
			o.projects = nil
			return s.Array(func() error { return o.scanProject(s) })
		}
		return s.Skip()
	})
	if err == nil {
		err = s.End()
	}
	o.err = explain(s.Line, err)
	return o
}

func (o *Outline) scanProject(s *jsonstream.Scanner) error {
	const maxProjects = 1_000_000
	if len(o.projects) == maxProjects {
		return source.Refuse("The export holds over 1,000,000 projects. Export one at a time.")
	}
	var p projectOutline
	err := s.Object(func(name string) error {
		switch name {
		case "key":
			return decode(s, &p.key)
		case "tasks":
			return s.Array(func() error {
				p.tasks++
				return s.Skip()
			})
		}
		return s.Skip()
	})
	o.projects = append(o.projects, p)
	return err
}

func decode[T any](s *jsonstream.Scanner, into *T) error {
	text, err := s.Value(nil)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return jsonstream.SyntaxError(err.Error())
	}
	return nil
}

// IsExport reports whether the file says that it is Docket's export. It may still be damaged.
func (o Outline) IsExport() bool { return o.format == format }

// choose returns the index of the project to read. If the file holds several, key picks one.
func (o Outline) choose(key string) (int, error) {
	switch {
	case o.IsExport() && o.version > version:
		return 0, source.Refuse("A newer Docket wrote this export (version %d; this one reads %d). Upgrade Docket to import it.", o.version, version)
	case o.err != nil:
		return 0, o.err
	case !o.IsExport() || o.version < 1:
		return 0, source.Refuse(`This is not a Docket export: it lacks "format": "docket" with a version. Leave out --format.`)
	case len(o.projects) == 0:
		return 0, source.Refuse("The export holds no project.")
	}
	var keys []string
	for i, p := range o.projects {
		if len(o.projects) == 1 || strings.EqualFold(p.key, strings.TrimSpace(key)) {
			return i, nil
		}
		keys = append(keys, p.key)
	}
	return 0, source.Refuse("The export holds several projects. Give --project the key of one: %.500s.", strings.Join(keys, ", "))
}

var errTooLarge = &board.Error{Code: board.TooLarge, Message: "The limit for an export is 1 GiB for the texts of one task, and 1 GiB for the project's " +
	"settings and its tasks' fields. Use docket backup to move it."}

// explain turns a fault of the file, found at a line, into a refusal. It returns any other error as it is.
func explain(line int, err error) error {
	_, syntax := errors.AsType[jsonstream.SyntaxError](err)
	_, notBase64 := errors.AsType[base64.CorruptInputError](err)
	switch {
	case syntax || notBase64 || errors.Is(err, io.ErrUnexpectedEOF):
		return source.Refuse("The export is cut off or damaged at line %d (%.200v). Export it again.", line, err)
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return source.NotUTF8(line)
	case errors.Is(err, jsonstream.ErrTooLarge):
		return errTooLarge
	}
	return err
}
