package table

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"docket/board"
)

// What Jira's and Linear's exports share: every row is an issue with a key.

// dropRepeats leaves out an issue that is listed again, as where exports that overlap were joined.
func (t *table) dropRepeats() {
	first := map[[3]string]int{}
	t.rows = slices.DeleteFunc(t.rows, func(r row) bool {
		issue := [3]string{t.peek(r, id), t.peek(r, title), t.peek(r, created)}
		number, again := first[issue]
		if again {
			t.Warn(r.where(), "Left out, since it repeats %.40s of row %d.", issue[0], number)
		} else if issue[0] != "" {
			first[issue] = r.number
		}
		return again
	})
}

// warnOfCap warns if the number of rows is exactly one at which the program cuts off an export, such as Jira's 1,000.
func (t *table) warnOfCap(caps ...int) {
	if slices.Contains(caps, len(t.rows)) {
		t.Warn("", "The file has exactly %d issues, where some of %s's exports stop. If there are more, export and import those too.", len(t.rows), t.Source)
	}
}

// issueOrigins identifies an issue for later imports. The key is not enough, since many sites have a
// SCRUM-1, so there are two origins. Key and time of creation still match after the title changes. Key and
// title still match in an export with another time zone or fewer fields.
func (r *record) issueOrigins() []string {
	key := r.value(id)
	origins := r.Origin("title", key, r.task.Title)
	if key != "" && !r.task.CreatedAt.IsZero() {
		origins = append(origins, r.Origin("created", key, r.written(created).UTC().Truncate(time.Minute).Format(time.RFC3339))...)
	}
	return origins
}

// sortIssues puts the oldest first. Keys settle ties, since Jira gives only minutes and lists the newest first.
func (t *table) sortIssues() {
	serial := func(key string) int { return number(key[strings.LastIndexByte(key, '-')+1:]) }
	dated := !slices.ContainsFunc(t.Tasks, func(task board.PortableTask) bool { return task.CreatedAt.IsZero() })
	slices.SortFunc(t.Tasks, func(a, b board.PortableTask) int {
		if dated && !a.CreatedAt.Equal(b.CreatedAt) {
			return a.CreatedAt.Compare(b.CreatedAt)
		}
		return cmp.Or(cmp.Compare(serial(a.ID), serial(b.ID)), a.Place-b.Place)
	})
}
