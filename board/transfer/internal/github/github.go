// Package github reads GitHub issues, as gh issue list --json or the REST API gives them. The two spell many fields differently
// (createdAt, created_at), so both spellings are tried. Parents and blockers are resolved after all issues are read.
package github

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/jsonfile"
	"docket/board/transfer/internal/source"
)

// ghFields are those that gh issue list --json offers.
var ghFields = strings.Fields(`assignees author blockedBy blocking body closed closedAt closedByPullRequestsReferences comments createdAt id isPinned
	issueType labels milestone number parent projectCards projectItems reactionGroups state stateReason subIssues subIssuesSummary title updatedAt url`)

// Recognises reports whether a record is a GitHub issue. A title alone is not enough, since other trackers have titles too.
func Recognises(r *jsonfile.Record) bool {
	if r.Has("number") && (r.Has("html_url") || r.Has("title") && r.Has("url", "state", "body", "labels")) {
		return true
	}
	return r.Has("title", "number") && !slices.ContainsFunc(r.Names(), func(name string) bool { return !slices.Contains(ghFields, name) })
}

type reader struct {
	*source.Project
	// titles maps the ID of each issue read so far to its title.
	titles map[string]string
	links  []link

	records, pulls, withoutState, withoutBody, missingComments, missingBlockers int
}

// Read reads issues, and leaves out pull requests. zone is that of times that name none.
func Read(text []byte, zone *time.Location) (none board.PortableProject, _ error) {
	r := reader{Project: source.New("GitHub"), titles: map[string]string{}}
	r.Column(open)
	for record, err := range jsonfile.Records(text) {
		record.Zone = zone
		if err != nil {
			return none, err
		} else if r.records++; !record.Has("title", "number") {
			return none, source.Refuse("Line %d has neither a title nor a number, so it is not a GitHub issue. Name both after gh issue list --json.", record.Line)
		} else if err := r.issue(&record); err != nil {
			return none, err
		}
	}
	if r.records == 0 {
		return none, ErrNoIssues
	} else if len(r.Tasks) == 0 {
		return none, source.Refuse("The file holds only pull requests. Save the issues, with gh issue list.")
	}
	r.resolveLinks()
	r.warnOfGaps()
	r.OldestFirst()
	return r.PortableProject, nil
}

// ErrNoIssues refuses an empty list.
var ErrNoIssues = source.Refuse("The JSON is an empty list. If it is from gh issue list, add --state all.")

func (r *reader) warnOfGaps() {
	for _, gap := range []struct {
		count int
		says  string
	}{
		{r.pulls, "Pull requests are left out: %d."},
		{r.withoutState, "Issues that do not say whether they are closed are taken as open: %d. Add state to the fields after --json."},
		{r.withoutBody, "Issues whose description is not in the file: %d. Add body to the fields after --json."},
		{r.missingComments, "Comments that the file counts but does not hold: %d. gh issue list --json has them, as comments."},
		{r.missingBlockers, "Blockers that the file counts but does not name: %d. gh issue list --json has them, as blockedBy."},
	} {
		if gap.count > 0 {
			r.Warnings = append(r.Warnings, fmt.Sprintf(gap.says, gap.count))
		}
	}
	if r.records == 30 {
		r.Warn("", "The file has 30 entries, which is where GitHub stops unless told otherwise. For all, give gh issue list --state all --limit 100000.")
	}
}
