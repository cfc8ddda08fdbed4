package table

import (
	"slices"
	"time"
)

// identity gives the texts by which later imports recognise a spreadsheet's row, reading the ignored fields as empty. It leaves out
// the status and the assignee, which change as work goes on.
func (r *record) identity(ignored []field) []string {
	uses := func(f field) bool { return !slices.Contains(ignored, f) }
	// Many sheets number their rows from 1, so an id alone does not tell two of them apart.
	if key := idKey(r.value(id)); key != "" && uses(id) {
		return []string{line(r.task.Title), key}
	}
	// Recurring tasks differ only in their dates. A date that could be parsed is used in a standard form, so its spelling does not matter.
	made := either(r.task.CreatedAt.IsZero(), r.value(created), r.written(created).UTC().Format(time.DateOnly))
	day := either(r.task.Due == "", r.value(due), r.written(due).Format(time.DateOnly))
	return []string{line(r.task.Title), either(uses(description), line(r.task.Description), ""), either(uses(due), day, ""), either(uses(created), made, "")}
}

// unnamedIdentity lists the fields of [record.identity] whose columns were guessed or chosen. An earlier import of the file may
// have read none of them, and its tasks must not be added again.
func (t *table) unnamedIdentity() (fields []field) {
	for i, f := range t.fields {
		if t.bases[i] != ByName && slices.Contains([]field{id, description, due, created}, f) {
			fields = append(fields, f)
		}
	}
	return fields
}

// dropTakenOrigins stops a new row from being taken for another row of the file that has its title and no date.
func (t *table) dropTakenOrigins() {
	taken := make(map[string]bool, len(t.Tasks))
	for i := range t.Tasks {
		taken[t.Tasks[i].Origins[0]] = true
	}
	for i := range t.Tasks {
		if taken[t.Tasks[i].FormerOrigin] {
			t.Tasks[i].FormerOrigin = ""
		}
	}
}
