// Package record gives the board's things the JSON shapes that the tools and the JSON API reply with, and keeps a tool's reply within its size.
package record

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"
	"unicode/utf8"

	"docket/board"
)

// MaxReply is the size of the largest reply, in bytes. Clients start to cut results at about 10,000 tokens.
const MaxReply = 24_000

// CutMark ends a text that was cut.
const CutMark = "…[cut]"

// Cut says what a reply leaves out, and gives the arguments with which get_task reads it.
type Cut struct {
	What   string `json:"what"`
	Task   string `json:"task,omitempty"`
	Part   Part   `json:"part,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// room is how many bytes each text and how many items each list may have.
type room struct{ text, list int }

// rooms are tried in turn. The last leaves only keys and states, so it always fits.
var rooms = []room{
	{MaxReply, 500}, {16_000, 500}, {8000, 500}, {4000, 500}, {4000, 200}, {2000, 100}, {1000, 50}, {500, 25},
	{200, 10}, {100, 5}, {40, 2}, {0, 0},
}

// Maker makes the records of one try at a reply.
type Maker struct {
	site string
	room room
	// keepMain keeps whole, at the cost of everything else, what the reply is for, such as the action that was approved.
	keepMain bool
	// whole lifts the limit on size.
	whole bool
	used  int
	cuts  []Cut
}

// Fit returns the fullest form of a reply that is within [MaxReply]. site is the address that links start with.
func Fit(site string, build func(*Maker) Reply) json.RawMessage {
	for _, keepMain := range []bool{true, false} {
		for _, room := range rooms {
			m := &Maker{site: site, room: room, keepMain: keepMain}
			if text := m.encode(build(m)); text != nil {
				return text
			}
		}
	}
	panic("record: no form of the reply fits")
}

// FitPage is [Fit] for a page of a list, and sets the reply's cursor. It gives fewer items before it cuts any.
func FitPage[T any](site string, page board.Page[T], build func(*Maker, []T) Reply) json.RawMessage {
	n := len(page.Items)
	firstN := func(m *Maker) Reply {
		r := build(m, page.Items[:n])
		r.NextCursor = cursorAfter(page, n)
		return r
	}
	for ; n > 1; n -= max(1, n/8) {
		m := &Maker{site: site, room: rooms[0]}
		if text := m.encode(firstN(m)); text != nil {
			return text
		}
	}
	return Fit(site, firstN)
}

func cursorAfter[T any](page board.Page[T], n int) string {
	if n == len(page.Items) {
		return page.Next
	}
	return page.Cursors[n-1]
}

// encode returns nil if the reply is too large.
func (m *Maker) encode(r Reply) json.RawMessage {
	if m.used > MaxReply {
		return nil
	}
	if r.Cut = m.cuts; len(r.Cut) > 0 {
		r.say("This reply leaves out what `cut` lists: give get_task an entry's task, part and cursor to read it.")
	}
	if text := encode(r); len(text) <= MaxReply {
		return text
	}
	return nil
}

// encode leaves <, > and & alone, since a model reads the text.
func encode[T any](v T) []byte {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		panic(err) // records hold nothing that JSON cannot
	}
	return bytes.TrimSpace(b.Bytes())
}

func (m *Maker) leaveOut(c Cut) {
	if !slices.Contains(m.cuts, c) {
		m.cuts = append(m.cuts, c)
	}
}

// text cuts a text that has no room, and says where the whole is.
func (m *Maker) text(text string, whole Cut) string {
	if len(text) > m.room.text {
		m.leaveOut(whole)
		if m.room.text == 0 {
			return ""
		}
		text = prefix(text, m.room.text) + CutMark
	}
	m.used += len(text)
	return text
}

// uncut gives a text whole or not at all.
func (m *Maker) uncut(text string, keep bool, whole Cut) string {
	if !m.whole && len(text) > MaxReply || !keep && len(text) > m.room.text {
		m.leaveOut(whole)
		return ""
	}
	m.used += len(text)
	return text
}

// prefix ends between characters.
func prefix(text string, size int) string {
	if size >= len(text) {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// first keeps as many of a list's first items as there is room for. total counts those that were not loaded too.
func first[T any](m *Maker, items []T, total int, whole Cut) []T {
	if items = items[:min(len(items), m.room.list)]; len(items) < total {
		m.leaveOut(whole)
	}
	return items
}

// last is first from the other end.
func last[T any](m *Maker, items []T, total int, whole Cut) []T {
	return items[len(items)-len(first(m, items, total, whole)):]
}

// Each makes a record of each item. The result is never nil, so an empty list is still shown.
func Each[T, R any](items []T, record func(T) R) []R {
	all := make([]R, len(items))
	for i, item := range items {
		all[i] = record(item)
	}
	return all
}

func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

func name(who *board.Who) string {
	if who == nil {
		return ""
	}
	return who.Name
}

// Author names who did something, where nobody is the board itself.
func Author(who *board.Who) string {
	if who == nil {
		return "Docket"
	}
	return who.Name
}
