package github

import (
	"fmt"
	"regexp"
	"strconv"

	"docket/board"
	"docket/board/transfer/internal/jsonfile"
)

// reference names an issue by its address, its number or both.
type reference struct {
	Number     jsonfile.Whole
	Title, URL string
}

var addressPattern = regexp.MustCompile(`/([^/]+/[^/]+)/(issues|pull|pulls)/(\d+)$`)

// address is the parsed URL of an issue or a pull request, on the site or in the API.
type address struct {
	repository string
	number     int
	pull       bool
}

func (ref reference) address() address {
	parts := addressPattern.FindStringSubmatch(ref.URL)
	if parts == nil {
		return address{number: int(ref.Number)}
	}
	number, _ := strconv.Atoi(parts[3])
	return address{parts[1], number, parts[2] != "issues"}
}

// id names the issue as GitHub does: owner/name#12, or #12.
func (a address) id() string {
	if a.number == 0 {
		return ""
	}
	return fmt.Sprintf("%s#%d", a.repository, a.number)
}

// link is a parent or a blocker, to be resolved once all issues are read.
type link struct {
	task   int
	from   address
	to     reference
	parent bool
}

func (r *reader) noteLinks(issue *jsonfile.Record, from address) {
	parent := jsonfile.Take[reference](issue, "parent")
	if url := issue.Text("parent_issue_url"); url != "" {
		parent.URL = url
	}
	if parent != (reference{}) {
		r.links = append(r.links, link{len(r.Tasks), from, parent, true})
	}
	blockers := jsonfile.Take[struct {
		Nodes      []reference
		TotalCount jsonfile.Whole
	}](issue, "blockedBy")
	for _, to := range blockers.Nodes {
		r.links = append(r.links, link{len(r.Tasks), from, to, false})
	}
	counted := jsonfile.Take[struct {
		Total jsonfile.Whole `json:"total_blocked_by"`
	}](issue, "issue_dependencies_summary").Total
	r.missingBlockers += max(0, int(max(counted, blockers.TotalCount))-len(blockers.Nodes))
}

func (r *reader) resolveLinks() {
	for _, l := range r.links {
		to := l.to.address()
		if to.repository == "" {
			to.repository = l.from.repository
		}
		// In a file without URLs, only the title shows whether #12 is this repository's issue or another's.
		if local := (address{number: to.number}); l.from.repository == "" && r.titles[local.id()] == l.to.Title {
			to = local
		}
		switch t := &r.Tasks[l.task]; {
		case to.id() == "":
			r.Warn(t.Where, "A link to an issue without a number is left out.")
		case l.parent:
			t.Parent = to.id()
		default:
			t.BlockedBy = append(t.BlockedBy, board.PortableBlocker{Task: to.id()})
		}
	}
}
