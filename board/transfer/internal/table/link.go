package table

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// links holds the cells that name parents and blockers until all rows are read. A task is known by its index in the project's Tasks.
type links struct {
	byID    map[string]int
	pending []linkCell
}

type linkCell struct {
	task       int
	field      field
	name, text string
}

func newLinks() links { return links{byID: map[string]int{}} }

// idKey evens out how an id is typed: "#12", and "12.0" from a program that took it for a number.
func idKey(id string) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(norm.NFKC.String(id), "#"), ".0"))
}

// identify gives the task a unique ID, and saves its links for [table.link]. The id's cell is not taken, so it also becomes a source field.
func (r *record) identify() {
	own := r.value(id)
	if r.outline != nil && r.outline.numbered && !r.has(id) {
		own = r.value(indent)
	}
	if first, ok := r.byID[idKey(own)]; ok {
		r.warn("The id %.40q is also that of %s, to which links lead.", own, r.Tasks[first].Where)
		own = ""
	}
	if idKey(own) == "" {
		own = r.task.Where
		for _, used := r.byID[own]; used; _, used = r.byID[own] {
			own += "+"
		}
	}
	r.task.ID = own
	for _, key := range []string{idKey(own), idKey(r.value(secondID))} {
		if _, ok := r.byID[key]; !ok && key != "" {
			r.byID[key] = len(r.Tasks)
		}
	}
	for _, f := range []field{parent, blockedBy, blocks} {
		for c := range r.all(f) {
			r.pending = append(r.pending, linkCell{len(r.Tasks), f, r.name(c.column), c.text})
		}
	}
}

// linkSuffix matches what programs put after the task in a link: its address in brackets, or "FS" (finish to start) and a lag.
var linkSuffix = regexp.MustCompile(` \((?:https?://\S+|\S+\.(?:md|csv))\)$|(\d) ?FS(?: ?[+-][^,;]*)?$`)

// link sets parents and blockers. A cell names them by id or by title.
func (t *table) link() {
	findFrom := t.finder()
	seen := map[[2]string]bool{}
	block := func(task *board.PortableTask, by string) {
		if pair := [2]string{task.ID, by}; !seen[pair] {
			seen[pair], task.BlockedBy = true, append(task.BlockedBy, board.PortableBlocker{Task: by})
		}
	}
	for _, c := range t.pending {
		find := func(name string) *board.PortableTask {
			if found := findFrom(c.task, name); found != nil {
				return found
			}
			return findFrom(c.task, linkSuffix.ReplaceAllString(name, "$1"))
		}
		task, names := &t.Tasks[c.task], []string{line(c.text)}
		if find(names[0]) == nil && emptyWords[source.Word(c.text)] {
			continue
		} else if find(names[0]) == nil && (c.field != parent || strings.HasPrefix(names[0], `["`)) {
			names = t.splitLinks(c.text, find)
		}
		for _, name := range names {
			other := find(name)
			if other != nil {
				name = other.ID
			}
			switch {
			case c.field == blockedBy:
				block(task, name)
			case c.field == blocks && other != nil:
				block(other, task.ID)
			case c.field == blocks:
				t.Warn(task.Where, "It blocks %.40q, which is not in the file. The link is kept as a field.", name)
				source.Keep(task, c.name, name)
			case task.Parent == "" || task.Parent == name:
				task.Parent = name
			default: // Jira names a parent twice, or an epic beside it
				source.Keep(task, c.name, name)
			}
		}
	}
}

// finder returns a look-up of the task that another one names. Of several with one title, it gives the nearest above, or else below.
func (t *table) finder() func(from int, name string) *board.PortableTask {
	var byTitle map[string][]int
	return func(from int, name string) *board.PortableTask {
		if i, ok := t.byID[idKey(name)]; ok {
			return &t.Tasks[i]
		}
		if byTitle == nil {
			byTitle = make(map[string][]int, len(t.Tasks))
			for i := range t.Tasks {
				key := strings.ToLower(t.Tasks[i].Title)
				byTitle[key] = append(byTitle[key], i)
			}
		}
		same := byTitle[strings.ToLower(name)]
		above, isSelf := slices.BinarySearch(same, from)
		switch {
		case len(same) == 0:
			return nil
		case above > 0:
			return &t.Tasks[same[above-1]]
		case isSelf && len(same) > 1:
			return &t.Tasks[same[1]]
		}
		return &t.Tasks[same[0]]
	}
}

// splitLinks splits a cell into the tasks that it names. It also splits at spaces if every word names a task, as in "12 13".
func (t *table) splitLinks(text string, find func(string) *board.PortableTask) (names []string) {
	for _, item := range t.items(text) {
		if words := strings.Fields(item); find(item) == nil && !slices.ContainsFunc(words, func(w string) bool { return find(w) == nil }) {
			names = append(names, words...)
		} else {
			names = append(names, item)
		}
	}
	return names
}
