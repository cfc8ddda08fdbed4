package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/source"
)

func readSpreadsheet(t *table) error {
	if isOwnExport(t.names) {
		t.tidy, t.zone = strings.TrimSpace, time.UTC
	} else {
		t.outline = t.newOutline()
	}
	t.unescapeFormulas(formulaSigns)
	t.joinContinued()
	t.Name = t.commonValue(project)
	if t.has(blockedBy) {
		// Sheets that list links at both ends rarely keep the two in step.
		for i, f := range t.fields {
			if f == blocks && t.bases[i] != ByChoice {
				t.fields[i] = 0
				t.Warn("", "Blockers are read from the column %q. The column %q is kept as a field.", t.nameOf(blockedBy), t.names[i])
			}
		}
	}
	t.marked = map[field]bool{completed: t.onlyMarks(completed), archived: t.onlyMarks(archived)}
	t.chooseNotation()
	unnamed := t.unnamedIdentity()
	err := t.each(func(r *record) {
		r.task.Description = r.text(description)
		r.task.Origins = r.Origin(r.identity(nil)...)
		if len(unnamed) > 0 {
			r.task.FormerOrigin = r.FormerOrigin(r.identity(unnamed)...)
		}
		r.task.Labels = r.labels()
		if place, err := strconv.Atoi(r.value(rank)); err == nil {
			r.task.Place = place
			r.take(rank)
		}
		r.task.Checklist = r.checklist()
		r.task.Comments = r.comments()
		r.task.Archived, _ = r.takeMark(archived)
		r.placeRow()
	})
	t.link()
	if len(unnamed) > 0 {
		t.dropTakenOrigins()
	}
	return err
}

// placeRow reads a status, a board's column and a mark or date for being done, of which a sheet may have any.
func (r *record) placeRow() {
	state, named := source.ColumnFor(r.value(status)), r.value(list)
	if named == "" && state.Name == "" && r.outline != nil && r.outline.section != "" && isStatus(r.outline.section) {
		named = r.outline.section
	}
	c, from := state, status
	if named != "" && state.Ends == "" {
		c, from = source.ColumnFor(named), list
		if state.Name != "" && c.Ends != "" { // the status knows better than a column's name
			c.Ends, c.Stage = "", state.Stage
		}
	}
	if r.take(from); state.Name == string(board.Working) {
		r.take(status)
	}
	ticked, marked := r.takeMark(completed)
	finishedOn := parseDate(r.value(completed)).valid()
	if ticked && c.Ends == "" && c.Name != "" {
		r.warnRows(fmt.Sprintf("A tick in the column %q completes tasks whose status is open", r.nameOf(completed)))
	} else if marked && !ticked && c.Ends == board.Completed {
		r.warnRows(fmt.Sprintf("A status completes tasks that have a no in the column %q", r.nameOf(completed)))
	}
	// Beside a status, the date may be that of a plan.
	if c.Ends == "" && (ticked || finishedOn && state.Name == "") {
		source.Keep(&r.task, "Column", c.Name)
		c = board.PortableColumn{Name: "Done", Ends: board.Completed}
	} else if c.Ends == "" && finishedOn {
		r.openButDated.add(r.task.Where)
	}
	if r.place(c); c.Ends != "" {
		r.task.Ending = board.PortableOutcome{Summary: r.take(outcome), Result: r.text(result)}
		if finishedOn {
			r.task.Ending.At = r.takeTime(completed)
		} else {
			r.task.Ending.At = r.takeTime(ended)
		}
	}
}

var checklistLine = regexp.MustCompile(`^(?:[-*•] )?(?:\[([ xX]?)\] ?)?(.*)`)

func (r *record) checklist() (all []board.ChecklistItem) {
	for l := range strings.Lines(r.text(checklist)) {
		if m := checklistLine.FindStringSubmatch(r.tidy(l)); m[2] != "" {
			all = append(all, board.ChecklistItem{Text: m[2], Done: strings.EqualFold(m[1], "x")})
		}
	}
	return all
}

// joinContinued puts together a text that [Writer] spread over several cells.
func (t *table) joinContinued() {
	continues := func(c cell) bool { return strings.HasSuffix(t.names[c.column], continuedSuffix) }
	for i, r := range t.rows {
		joined := r.cells[:0]
		for start, end := 0, 0; start < len(r.cells); start = end {
			parts := []string{r.cells[start].text}
			for end++; end < len(r.cells) && continues(r.cells[end]) && r.cells[end].column == r.cells[end-1].column+1; end++ {
				parts = append(parts, r.cells[end].text)
			}
			joined = append(joined, cell{text: strings.Join(parts, ""), column: r.cells[start].column})
		}
		t.rows[i].cells = joined
	}
}
