package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// Record is a JSON object. A reader takes the fields that it has a place for, and [Record.Finish] keeps the rest.
type Record struct {
	// Line is where it starts.
	Line int
	// Zone is that of times that name none. Nil is UTC.
	Zone *time.Location

	fields map[string]json.RawMessage
	// badFields names the fields that had the wrong type, and badTimes holds the nested times that could not be parsed.
	badFields, badTimes []string
}

// Names lists the fields that are left.
func (r *Record) Names() []string { return slices.Sorted(maps.Keys(r.fields)) }

// Has reports whether any of the fields is there and not yet taken, even if it is null.
func (r *Record) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return r.fields[name] != nil })
}

// Starts reports whether the field's JSON starts with one of these characters, which tells its kind.
func (r *Record) Starts(name, characters string) bool {
	return r.Has(name) && strings.IndexByte(characters, r.fields[name][0]) >= 0
}

// Skip drops fields that say nothing of the work.
func (r *Record) Skip(names ...string) {
	for _, name := range names {
		delete(r.fields, name)
	}
}

// Take removes and returns the first of the named fields that holds a T. A value of another type stays in the record.
func Take[T any](r *Record, names ...string) (none T) {
	for _, name := range names {
		if !r.Has(name) || r.Starts(name, "n") {
			continue
		}
		var value T
		if json.Unmarshal(r.fields[name], &value) == nil {
			r.Skip(name)
			return value
		} else if plain(r.fields[name]) != "" {
			r.badFields = append(r.badFields, name)
		}
	}
	return none
}

// Peek is [Take] that leaves the field in the record.
func Peek[T any](r *Record, name string) (none T) {
	var value T
	if json.Unmarshal(r.fields[name], &value) != nil {
		return none
	}
	return value
}

// Text takes a string.
func (r *Record) Text(names ...string) string { return Take[string](r, names...) }

// Time takes a time, in the zone that it is written in, or else in r.Zone.
func (r *Record) Time(names ...string) time.Time { return Take[timestamp](r, names...).in(r.Zone) }

// TimeForOrigin reads a time without taking it, and without regard to r.Zone. A task must still be recognised after its
// project's zone has changed.
func (r *Record) TimeForOrigin(names ...string) time.Time {
	for _, name := range names {
		if s := Peek[timestamp](r, name); !s.at.IsZero() {
			return s.at
		}
	}
	return time.Time{}
}

// ParseTime parses a time that was nested in a field, such as a comment's. [Record.Finish] warns of one that it cannot parse.
func (r *Record) ParseTime(text string) time.Time {
	var s timestamp
	if s.UnmarshalText([]byte(text)) != nil {
		r.badTimes = append(r.badTimes, text)
	}
	return s.in(r.Zone)
}

// Finish keeps on the task every field that is left, and warns of what could not be read.
func (r *Record) Finish(p *source.Project, t *board.PortableTask) {
	if strings.TrimSpace(t.Title) == "" {
		t.Title = "Untitled"
		p.Warn(t.Where, "It has no title, so it is called Untitled.")
	}
	for _, name := range r.badFields {
		p.Warn(t.Where, "Its field %q could not be read, and is kept as it is.", name)
	}
	for _, text := range r.badTimes {
		p.Warn(t.Where, "%.40q could not be read as a time.", text)
	}
	for _, name := range r.Names() {
		source.Keep(t, name, plain(r.fields[name]))
	}
}

// plain formats a JSON value for people to read. It is empty for one that only means "not set", such as null, false or 0.
func plain(value json.RawMessage) string {
	var (
		text    string
		texts   []string
		compact bytes.Buffer
	)
	switch {
	case value[0] == '"' && json.Unmarshal(value, &text) == nil:
		return text
	case value[0] == '[' && json.Unmarshal(value, &texts) == nil:
		return strings.Join(texts, ", ")
	}
	_ = json.Compact(&compact, value) // it has been parsed already
	switch text = compact.String(); text {
	case "null", "false", "0", "{}", `{"nodes":[],"totalCount":0}`:
		return ""
	case "true":
		return "yes"
	}
	return text
}

// timestamp is a time as ISO 8601 or SQL spell it.
type timestamp struct {
	at time.Time
	// local is set if it names no zone. at then has its date and clock in UTC.
	local bool
}

func (s *timestamp) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		var at time.Time
		if at, err = time.Parse(layout, strings.Replace(string(text), " ", "T", 1)); err == nil {
			*s = timestamp{at, !strings.Contains(layout, "Z")}
			break
		}
	}
	return err
}

func (s timestamp) in(zone *time.Location) time.Time {
	if s.local {
		return source.LocalTime(s.at, zone)
	}
	return s.at
}

// Whole is a whole number, 0 or more. It also accepts 3.0 and "3" for 3, as some tools write it.
type Whole int

var errNotWhole = errors.New("not a whole number")

// UnmarshalJSON implements [json.Unmarshaler].
func (w *Whole) UnmarshalJSON(text []byte) error {
	number := json.Number("0")
	if err := json.Unmarshal(text, &number); err != nil {
		return err
	}
	value, err := number.Float64()
	if err != nil || value != math.Trunc(value) || value < 0 || value > math.MaxInt32 {
		return errNotWhole
	}
	*w = Whole(value)
	return nil
}

// Count takes a [Whole].
func (r *Record) Count(name string) int { return int(Take[Whole](r, name)) }
