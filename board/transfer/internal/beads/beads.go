// Package beads reads the issues.jsonl of Beads, which has one JSON object for each issue.
// Statuses become columns, and dependencies become blockers and parents.
package beads

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/jsonfile"
	"docket/board/transfer/internal/source"
)

// Recognises reports whether a record is one of Beads.
func Recognises(r *jsonfile.Record) bool {
	return r.Has("_type") && r.Has("title", "key") || r.Starts("id", `"`) && r.Has("title") && (r.Has("issue_type") || r.Has("status") && r.Starts("priority", "01234"))
}

// Read reads issues, and leaves out deleted ones. zone is that of times that name none, and decides the day of a due time.
func Read(text []byte, zone *time.Location) (none board.PortableProject, _ error) {
	p := source.New("Beads")
	p.Column(statuses["open"])
	places, others := map[string]int{}, map[string]int{}
	madeAt := map[string]time.Time{} // by a task's Where
	for record, err := range jsonfile.Records(text) {
		if err != nil {
			return none, err
		}
		if kind := record.Text("_type"); kind != "" && kind != "issue" {
			others[kind]++
			continue
		} else if !record.Starts("id", `"`) {
			return none, source.Refuse("Line %d has no id, so it is not a Beads issue. Give .beads/issues.jsonl, or what bd export writes.", record.Line)
		}
		record.Zone = zone
		made := record.TimeForOrigin("created_at")
		t := issue(p, &record)
		madeAt[t.Where] = made
		// Git merges can leave two versions of an issue.
		if i, ok := places[t.ID]; ok {
			if old := p.Tasks[i]; !t.UpdatedAt.Before(old.UpdatedAt) {
				p.Tasks[i], t = t, old
			}
			p.Warn(t.Where, "It is left out, since %s has a later version of it.", p.Tasks[i].Where)
			continue
		}
		places[t.ID] = len(p.Tasks)
		if err := p.Add(t); err != nil {
			return none, err
		}
	}
	all := len(p.Tasks)
	if p.Tasks = slices.DeleteFunc(p.Tasks, func(t board.PortableTask) bool { return t.Column == deleted }); len(p.Tasks) == 0 {
		return none, source.Refuse("The file holds no Beads issues, or only deleted ones.")
	} else if all > len(p.Tasks) {
		p.Warn("", "Deleted issues are left out: %d.", all-len(p.Tasks))
	}
	for _, kind := range slices.Sorted(maps.Keys(others)) {
		p.Warn("", "Lines of the type %.40q are not issues, and are left out: %d.", kind, others[kind])
	}
	for i, t := range p.Tasks {
		// Ids such as bd-1 recur between repositories, so the origin includes the hour of creation. Unlike the exact time, that is the
		// same in exports with another time zone or precision.
		p.Tasks[i].Origins = p.Origin(t.ID, fmt.Sprint(madeAt[t.Where].Truncate(time.Hour).Unix()))
	}
	p.OldestFirst()
	p.Name = shortestPrefix(p.Tasks)
	return p.PortableProject, nil
}

// shortestPrefix guesses the project's name from its ids. Some kinds of issue add to the prefix, so shop-1a and shop-wisp-2b give "shop".
func shortestPrefix(tasks []board.PortableTask) (prefix string) {
	for _, t := range tasks {
		if end := strings.LastIndex(t.ID, "-"); end > 0 && (prefix == "" || end < len(prefix)) {
			prefix = t.ID[:end]
		}
	}
	return prefix
}
