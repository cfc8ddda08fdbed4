package table

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// record is a row that is becoming a task. Every cell that is not taken stays on the task as a source field.
type record struct {
	*table
	row
	task board.PortableTask
}

// each makes a task of every row that has a title, with the fields that all tables share. fill adds the rest.
func (t *table) each(fill func(*record)) error {
	for i, row := range t.rows {
		r := record{t, row, board.PortableTask{Where: row.where(), Place: i}}
		if t.outline != nil && r.takeAside(i == len(t.rows)-1) {
			continue
		}
		if r.task.Title = r.take(title); r.task.Title == "" {
			first, _, _ := strings.Cut(strings.TrimSpace(r.text(description)), "\n")
			if r.task.Title = line(first); r.task.Title == "" {
				r.warn("Left out, since it has no title: %s.", row.excerpt())
				if t.outline != nil && slices.ContainsFunc(r.cells, func(c cell) bool { return t.fields[c.column] == 0 && hasLetter(c.text) }) {
					t.untitled.add(row.where())
				}
				continue
			}
			r.warn("It has no title, so the first line of its description is used.")
		}
		r.identify()
		if t.outline != nil {
			r.nest()
		}
		r.setPriority()
		r.task.Assignee, r.task.CreatedBy = r.takePerson(assignee), r.takePerson(creator)
		r.task.CreatedAt, r.task.UpdatedAt = r.takeTime(created), r.takeTime(updated)
		r.task.Due = r.takeDay(due)
		fill(&r)
		r.keepTheRest()
		if err := t.Add(r.task); err != nil {
			return err
		}
		t.rows[i].cells = nil // so that rows and tasks are not both held in full
	}
	return nil
}

func (r *record) warn(format string, args ...any) { r.Warn(r.task.Where, format, args...) }

// value returns a field as one line, without marking its cell as taken.
func (r *record) value(f field) string {
	if c := r.find(r.row, f); c != nil {
		return r.tidy(c.text)
	}
	return ""
}

// take returns a field as one line, and marks its cell as taken.
func (r *record) take(f field) string { return r.tidy(r.text(f)) }

// text returns a field as it was typed, and marks its cell as taken.
func (r *record) text(f field) string {
	c := r.find(r.row, f)
	if c == nil {
		return ""
	}
	c.taken = true
	return c.text
}

// all takes the cells of a field that has several columns.
func (r *record) all(f field) iter.Seq[*cell] {
	return func(yield func(*cell) bool) {
		for i, c := range r.cells {
			if r.fields[c.column] == f {
				if r.cells[i].taken = true; !yield(&r.cells[i]) {
					return
				}
			}
		}
	}
}

func (r *record) keepTheRest() {
	rest := slices.DeleteFunc(r.cells, func(c cell) bool { return c.taken })
	r.task.SourceFields = slices.Grow(r.task.SourceFields, len(rest))
	for _, c := range rest {
		source.Keep(&r.task, strings.TrimPrefix(r.name(c.column), sourcePrefix), c.text)
	}
}

func (r *record) setPriority() {
	if name := r.take(priority); name != "" {
		if source.SetPriority(&r.task, name); r.task.Priority == "" && !strings.ContainsFunc(name, unicode.IsLetter) {
			r.warnOnce(r.task.Where, "A priority that is a number may count up or down. Tasks that have one get the normal priority, and keep it as a field.")
		} else if r.task.Priority == "" {
			r.warnOnce(r.task.Where, fmt.Sprintf("The priority %.40q is not known. Tasks that have it get the normal one, and keep it as a field.", name))
		}
	}
}

func (r *record) labels() (all []string) {
	for c := range r.all(labels) {
		all = append(all, r.items(c.text)...)
	}
	return all
}

// takePerson reads the first person of a cell. A cell that lists several is also kept as a source field.
func (r *record) takePerson(f field) board.PortableWho {
	text := r.take(f)
	all, listed := jsonList(text)
	if !listed && r.outline != nil && strings.ContainsAny(text, ",;") {
		// "Kim, Pat" is one person, and "Pat Kim, Lee Ode" two.
		all = r.items(text)
		listed = strings.Contains(text, ";") || !slices.ContainsFunc(all, func(name string) bool { return !strings.ContainsAny(name, " @") })
	}
	switch {
	case !listed:
		return person(text)
	case len(all) == 0:
		return board.PortableWho{}
	case len(all) > 1:
		source.Keep(&r.task, r.nameOf(f), strings.Join(all, ", "))
		r.warnRows(fmt.Sprintf("The column %q lists several people, of whom the first is taken and all are kept as a field", r.nameOf(f)))
	}
	return person(line(all[0]))
}

// jsonList reads a cell such as ["garden", "paint"] or [3, 4].
func jsonList(text string) (all []string, ok bool) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "[") {
		return nil, false
	}
	var values []json.RawMessage
	if json.Unmarshal([]byte(text), &values) != nil {
		return nil, false
	}
	for _, value := range values {
		var item string
		if json.Unmarshal(value, &item) != nil {
			item = string(value)
		}
		if !blank(item) {
			all = append(all, item)
		}
	}
	return all, true
}

var namedAddress = regexp.MustCompile(`^(.*?) ?<([^<> ]*@[^<> ]*|)>(?: / (.+))?$`)

// person reads a name, an address, or both as [writePerson] gives them.
func person(text string) board.PortableWho {
	switch {
	case emptyWords[source.Word(text)] || strings.EqualFold(text, "TBD"):
		return board.PortableWho{}
	case strings.Contains(text, "<"):
		if m := namedAddress.FindStringSubmatch(text); m != nil {
			return board.PortableWho{Name: m[1], Email: m[2], Assistant: m[3]}
		}
	case strings.Index(text, "@") > 0 && !strings.ContainsAny(text, " ,;"):
		return board.PortableWho{Email: text}
	}
	return board.PortableWho{Name: text}
}

// emptyWords is what people type in a cell instead of leaving it empty. The list
// starts with "", which is what [source.Word] makes of a dash.
var emptyWords = source.WordSet(", none, n/a, null, unassigned, nobody")

var listItem = regexp.MustCompile(` *"((?:[^"]|"")+)" *(?:[,;\n]|$)|([^,;\n]+)`)

// items splits a cell at commas, semicolons and line ends, outside quotes. It also reads a JSON list.
func (t *table) items(text string) (all []string) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
	if listed, ok := jsonList(text); ok && !isOwnExport(t.names) {
		parts = listed
	} else if strings.Contains(text, `"`) {
		parts = nil
		for _, m := range listItem.FindAllStringSubmatch(text, -1) {
			parts = append(parts, strings.ReplaceAll(m[1], `""`, `"`)+m[2])
		}
	}
	for _, part := range parts {
		if !blank(part) {
			all = append(all, t.tidy(part))
		}
	}
	return all
}

// place puts the task in a column. A status that ends some tasks and not others, as in an export of several teams, becomes two columns.
func (r *record) place(c board.PortableColumn) {
	c.Name = cmp.Or(c.Name, "Backlog")
	if ends, ok := r.ends[strings.ToLower(c.Name)]; ok && ends != c.Ends {
		c.Name += " (" + cmp.Or(string(c.Ends), "open") + ")"
	}
	r.ends[strings.ToLower(c.Name)] = c.Ends
	r.task.Column = r.Column(c)
}

// sortColumns orders the board's columns as work flows: backlog, waiting, active, ended. The rows do not give an order.
func (t *table) sortColumns() {
	step := func(c board.PortableColumn) int {
		switch {
		case c.Ends != "":
			return 3
		case c.Stage == board.ActiveStage:
			return 2
		case source.Word(c.Name) == "backlog" || source.Word(c.Name) == "triage":
			return 0
		default:
			return 1
		}
	}
	slices.SortStableFunc(t.Columns, func(a, b board.PortableColumn) int { return step(a) - step(b) })
}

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
		if bodies, ok := jsonList(c.text); ok {
			for _, body := range bodies {
				all = append(all, board.PortableComment{Body: body})
			}
			continue
		}
		when, author, body := cutComment(c.text)
		if d := parseDate(when); !d.valid() {
			all = append(all, board.PortableComment{Body: strings.TrimSpace(c.text)})
		} else if c.taken = !blank(body); c.taken {
			all = append(all, board.PortableComment{By: person(line(author)), At: d.at(r.orders[comment], r.zone), Body: body})
		}
	}
	source.SortComments(all)
	return all
}
