// Package record builds the JSON that the MCP tools and the JSON API reply with.
//
// A [Maker] turns the board's tasks, questions and comments into records. A tool's reply must fit in [MaxReply] bytes, so [Fit] builds
// it again with tighter limits until it does. Whatever is left out is listed as a [Cut], and a [PartReader] reads it in pages. The
// JSON API uses [Whole], which has no size limit.
package record

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"docket/board"
)

// MaxReply is the size of the largest reply, in bytes. Clients start to cut results at about 10,000 tokens.
const MaxReply = board.MaxReply

const noLimit = math.MaxInt

// CutMark ends a text that was cut.
const CutMark = board.CutMark

// Cut says what a reply leaves out, and gives the arguments with which get_task reads it.
type Cut struct {
	What   string `json:"what"`
	Task   string `json:"task,omitempty"`
	Part   Part   `json:"part,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// limits says how many bytes each text and how many items each list may have.
type limits struct{ text, list int }

// limitSteps are the limits that [Fit] tries in turn. The last leaves only keys and states, so it always fits.
var limitSteps = []limits{
	{MaxReply, 500}, {16_000, 500}, {8000, 500}, {4000, 500}, {4000, 200}, {2000, 100}, {1000, 50}, {500, 25},
	{200, 10}, {100, 5}, {40, 2}, {0, 0},
}

// Maker builds the records of one reply within a set of limits, and notes what it leaves out.
type Maker struct {
	site   string
	limits limits
	// keepMain exempts the reply's main text from the limits, such as the action that was approved.
	keepMain bool
	// unlimited lifts the limit on size.
	unlimited bool
	used      int
	cuts      []Cut
}

// Fit returns the fullest form of a reply that is within [MaxReply]. site is the address that links start with.
func Fit(site string, build func(*Maker) Reply) json.RawMessage {
	text := tryFit(site, build)
	if text == nil {
		panic("record: no form of the reply fits")
	}
	return text
}

// tryFit is [Fit], but returns nil if no form of the reply fits.
func tryFit(site string, build func(*Maker) Reply) json.RawMessage {
	for _, keepMain := range []bool{true, false} {
		for _, step := range limitSteps {
			m := &Maker{site: site, limits: step, keepMain: keepMain}
			if text := m.encode(build(m)); text != nil {
				return text
			}
		}
	}
	return nil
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
		m := &Maker{site: site, limits: limitSteps[0]}
		if text := m.encode(firstN(m)); text != nil {
			return text
		}
	}
	return Fit(site, firstN)
}

// cursorAfter returns the cursor that continues a list after the first n items of a page.
func cursorAfter[T any](page board.Page[T], n int) string {
	if n == len(page.Items) {
		return page.Next
	}
	return page.Cursors[n-1]
}

// encode returns the reply as JSON, with its list of cuts, or nil if that is too large.
func (m *Maker) encode(r Reply) json.RawMessage {
	if m.used > MaxReply {
		return nil
	}
	r.Cut = m.cuts
	// An entry without a task says itself where the rest is.
	if slices.ContainsFunc(r.Cut, func(c Cut) bool { return c.Task != "" }) {
		r.addNext("This reply leaves out what `cut` lists: give get_task an entry's task, part and cursor to read it.")
	}
	if text := encode(r); len(text) <= MaxReply {
		return text
	}
	return nil
}

// encode returns v as JSON without escaping <, > and &, since a model reads the text.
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

// text shortens a text that is over the limit. It then notes whole, which tells the caller how to read all of it.
func (m *Maker) text(text string, whole Cut) string {
	if len(text) > m.limits.text {
		m.leaveOut(whole)
		if m.limits.text == 0 {
			return ""
		}
		text = prefix(text, m.limits.text) + CutMark
	}
	m.used += len(text)
	return text
}

// wholeOrNothing is [Maker.text] for a text that must not be shortened, such as a command to approve. It returns "" if the text is
// over the limit. With keep, only [MaxReply] limits it.
func (m *Maker) wholeOrNothing(text string, keep bool, whole Cut) string {
	if !m.unlimited && len(text) > MaxReply || !keep && len(text) > m.limits.text {
		m.leaveOut(whole)
		return ""
	}
	m.used += len(text)
	return text
}

// prefix returns at most the first size bytes of text, without splitting a character.
func prefix(text string, size int) string {
	if size >= len(text) {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// first keeps as many of a list's first items as the limit allows, and notes whole if any
// are missing. total also counts items that were not loaded.
func first[T any](m *Maker, items []T, total int, whole Cut) []T {
	if items = items[:min(len(items), m.limits.list)]; len(items) < total {
		m.leaveOut(whole)
	}
	return items
}

// last is like first, but keeps the end of the list.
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

// Author returns the name of who did something. nil means the board itself, and gives "Docket".
func Author(who *board.Who) string {
	if who == nil {
		return "Docket"
	}
	return who.Name
}

// excerptLength is how many characters the board gives of each result where it lists many.
const excerptLength = 24_000

// Whole returns a maker with no limit on size, for a reader that is a program. site is the address that links start with.
func Whole(site string) *Maker {
	return &Maker{site: site, limits: limits{noLimit, noLimit}, keepMain: true, unlimited: true}
}

// Cuts lists what the records made so far leave out. For [Whole], that is only what the board did not give.
func (m *Maker) Cuts() []Cut { return m.cuts }

// excerpt is [Maker.text] for the result of a task in a list. The board may have shortened that already, so even with no limit it
// marks a result of excerptLength as cut.
func (m *Maker) excerpt(key, result string, whole Cut) string {
	if !m.unlimited || utf8.RuneCountInString(result) < excerptLength {
		return m.text(result, whole)
	}
	m.leaveOut(Cut{What: "result", Task: key, Part: partResult})
	return result + CutMark
}
