package backlogmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/board"
)

// id is a task's id in a form for comparing: BACK-007.01 has the prefix "back" and the number "7.1".
type id struct{ prefix, number string }

func parseID(text string) id {
	text = strings.ToLower(text)
	cut := len(strings.TrimRight(text, "0123456789."))
	parts := strings.Split(text[cut:], ".")
	for i, part := range parts {
		parts[i] = strings.TrimLeft(part, "0")
	}
	return id{strings.Trim(text[:cut], "-# "), strings.Join(parts, ".")}
}

func (a id) compare(b id) int {
	return cmp.Or(cmp.Compare(a.prefix, b.prefix), slices.CompareFunc(strings.Split(a.number, "."), strings.Split(b.number, "."), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}))
}

// link gives each task a unique ID and an origin (see [source.Project.Origin]), and points parents and blockers at those IDs.
func (r *reader) link() {
	// A reference may still say task-7 after the project changed its prefix to back, so both prefixes are ignored. Others, such as
	// draft, have their own numbering.
	main := cmp.Or(r.prefix, r.commonestPrefix())
	short := func(i id) id {
		if i.prefix == "task" || i.prefix == main {
			i.prefix = ""
		}
		return i
	}
	type place struct {
		id       id
		archived bool
	}
	tasks, uses, taken := map[place]*board.PortableTask{}, map[id]int{}, map[string]bool{}
	for i := range r.Tasks {
		t, e := &r.Tasks[i], &r.entries[i]
		e.id = short(e.id)
		// Two projects can have the same number on the same day, so the origin includes the project's name, or else the task's title.
		t.Origins = r.Origin(fmt.Sprintf("%.200s", cmp.Or(r.Name, t.Title)), e.id.prefix, e.id.number, t.CreatedAt.Format(time.DateOnly))
		if taken[t.ID] {
			t.ID = t.Where
		}
		taken[t.ID] = true
		uses[e.id]++
		if at := (place{e.id, t.Archived}); tasks[at] == nil {
			tasks[at] = t
		}
	}
	// An id can be used again once its task is archived. So an archived task's references
	// look in the archive first, and other tasks' look there last.
	resolve := func(t *board.PortableTask, reference string) string {
		to := short(parseID(reference))
		found := cmp.Or(tasks[place{to, t.Archived}], tasks[place{to, !t.Archived}])
		if found == nil {
			return reference
		} else if uses[to] > 1 {
			r.Warn(t.Where, "%d tasks have the id %.40s. It is linked to %.60q.", uses[to], reference, found.Title)
		}
		return found.ID
	}
	for i := range r.Tasks {
		t := &r.Tasks[i]
		if t.Parent != "" {
			t.Parent = resolve(t, t.Parent)
		}
		for j, blocker := range t.BlockedBy {
			t.BlockedBy[j].Task = resolve(t, blocker.Task)
		}
	}
}

func (r *reader) commonestPrefix() (commonest string) {
	counts := map[string]int{}
	for _, e := range r.entries {
		if prefix := e.id.prefix; prefix != "draft" && prefix != "task" {
			if counts[prefix]++; counts[prefix] > counts[commonest] {
				commonest = prefix
			}
		}
	}
	// A few ids of another kind, such as epic-1 among tasks, are not the project's prefix.
	if counts[commonest]*2 < len(r.entries) {
		return ""
	}
	return commonest
}
