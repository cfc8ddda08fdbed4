// Package trello reads the JSON export of a Trello board. It first indexes the lists, labels, members, checklists and actions by id.
// Then lists become columns, and each card that is not a separator or a template becomes a task.
package trello

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/jsonfile"
	"docket/board/transfer/internal/source"
)

// ErrCard refuses what Trello exports from a card's own menu.
var ErrCard = source.Refuse("This is a single Trello card or a list of cards, not a board. Close the card, then choose Print, export, and share, and Export as JSON, in the board's menu.")

type export struct {
	ID, Name, Desc string
	IDList         jsonfile.Present
	Cards          json.RawMessage
	Lists          []list
	Labels         []label
	Members        []member
	Checklists     []checklist
	CustomFields   []customField
	Actions        []action
}

type member struct{ ID, FullName, Username string }

func (m member) name() string { return cmp.Or(m.FullName, m.Username) }

// number is a number, which Trello sometimes quotes. Any other value counts as 0.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	value, _ := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	*n = number(value)
	return nil
}

// reader holds the board's parts, indexed by the ids that cards refer to.
type reader struct {
	*source.Project
	boardID    string
	lists      map[string]*list
	labels     map[string]label
	people     map[string]string
	fields     map[string]string // the names of custom fields and of their options
	checklists map[string][]checklist
	activity   map[string]activity
	uploads    int
	separators int
}

// Read reads a board. zone is that of times that name none, and decides the day of a due time.
func Read(text []byte, zone *time.Location) (none board.PortableProject, _ error) {
	var e export
	if err := jsonfile.Unmarshal(text, &e); err != nil {
		return none, err
	} else if e.IDList {
		return none, ErrCard
	} else if len(e.Cards) == 0 || e.Cards[0] != '[' {
		return none, source.Refuse("This JSON has no list of cards, so it is not the export of a Trello board.")
	}
	r := newReader(e)
	var positions []number
	cards := 0
	for record, err := range jsonfile.Records(e.Cards) {
		cards++
		if err != nil {
			return none, source.Refuse("Card %d of the file is not a Trello card. Export the board again.", cards)
		}
		record.Zone = zone
		if r.leavesOut(&record) {
			continue
		}
		positions = append(positions, jsonfile.Take[number](&record, "pos"))
		if err := r.Add(r.card(&record)); err != nil {
			return none, err
		}
	}
	ranked := slices.Sorted(slices.Values(positions))
	for i, position := range positions {
		r.Tasks[i].Place, _ = slices.BinarySearch(ranked, position)
	}
	r.warnOfRest(e)
	r.OldestFirst()
	return r.PortableProject, nil
}

func newReader(e export) *reader {
	r := &reader{
		Project: source.New("Trello"), boardID: e.ID, labels: map[string]label{}, people: map[string]string{},
		fields: fieldNames(e.CustomFields), checklists: map[string][]checklist{},
	}
	r.Name = e.Name
	r.readLists(e.Lists)
	r.readActions(e.Actions)
	for _, l := range e.Labels {
		r.labels[l.ID] = l
	}
	for _, m := range e.Members {
		r.people[m.ID] = m.name()
	}
	for _, c := range e.Checklists {
		r.checklists[c.IDCard] = append(r.checklists[c.IDCard], c)
	}
	return r
}

// person returns the member with that id. One who has left the board, and is in no recent action, is named "Trello member ID".
func (r *reader) person(id string) board.PortableWho {
	if id == "" {
		return board.PortableWho{}
	}
	return board.PortableWho{Name: cmp.Or(r.people[id], "Trello member "+id)}
}

// warnOfRest warns of the parts of the export that are not imported.
func (r *reader) warnOfRest(e export) {
	for _, c := range e.Checklists {
		if r.checklists[c.IDCard] != nil {
			r.Warn("", "The checklist %.60q is left out, since its card is not in the file.", c.Name)
		}
	}
	if r.separators > 0 {
		r.Warn("", "Cards that only separate others are left out: %d.", r.separators)
	}
	stray := 0
	for _, a := range r.activity {
		stray += len(a.comments)
	}
	if stray > 0 {
		r.Warn("", "Comments on cards that are not in the file are left out: %d.", stray)
	}
	if r.uploads > 0 {
		r.Warn("", "An export does not hold uploaded files (%d). Their links are kept, and work for as long as the Trello board exists.", r.uploads)
	}
	if strings.TrimSpace(e.Desc) != "" {
		r.Warn("", "The board's description is left out: %.200q.", e.Desc)
	}
	if slices.ContainsFunc(e.Actions, func(a action) bool { return !a.isComment() }) {
		r.Warn("", "The history of moves and edits is left out.")
	}
}
