package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/jsonfile"
	"docket/board/transfer/internal/source"
)

// skippedFields are the fields that repeat others or only serve the API.
var skippedFields = strings.Fields(`assignee author_association authorAssociation comments_url events_url id labels_url performed_via_github_app
	repository repository_url score sub_issues_summary subIssuesSummary timeline_url url`)

var (
	open       = board.PortableColumn{Name: "Open", Stage: board.BacklogStage}
	closed     = board.PortableColumn{Name: "Closed", Ends: board.Completed}
	notPlanned = board.PortableColumn{Name: "Not planned", Ends: board.Cancelled}
	duplicate  = board.PortableColumn{Name: "Duplicate", Ends: board.Cancelled}
)

// name is the name of a person, a label or a type. The JSON may be an object or, after --jq, a plain string. People are named by their
// logins, since comments have nothing else.
type name string

func (n *name) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, (*string)(n))
	}
	var object struct{ Login, Name, Title string }
	err := json.Unmarshal(text, &object)
	*n = name(cmp.Or(object.Login, object.Name, object.Title))
	return err
}

func (n name) who() board.PortableWho { return board.PortableWho{Name: string(n)} }

func (r *reader) issue(issue *jsonfile.Record) error {
	self := reference{Number: jsonfile.Take[jsonfile.Whole](issue, "number"), URL: issue.Text("html_url", "url")}
	at := self.address()
	if at.pull || issue.Starts("pull_request", "{") || issue.Has("headRefName", "isDraft", "mergedAt") {
		r.pulls++
		return nil
	}
	if !issue.Has("body") {
		r.withoutBody++
	}
	made := issue.TimeForOrigin("createdAt", "created_at")
	t := board.PortableTask{
		ID: at.id(), Where: "issue " + at.id(), Title: issue.Text("title"), Description: issue.Text("body"),
		CreatedBy: jsonfile.Take[name](issue, "author", "user").who(), CreatedAt: issue.Time("createdAt", "created_at"),
		UpdatedAt: issue.Time("updatedAt", "updated_at"), Place: len(r.Tasks),
	}
	if t.ID == "" {
		t.Where = fmt.Sprintf("entry %d", r.records)
	} else if title, ok := r.titles[t.ID]; ok && (at.repository != "" || title == t.Title) {
		r.Warn(t.Where, "It is in the file again, and is imported once.")
		return nil
	} else if ok {
		r.Warn(t.Where, "Another issue has this number, and links go to that one. Add url to the fields after --json.")
		t.ID = ""
	} else {
		r.titles[t.ID] = t.Title
	}
	if r.Name == "" && at.repository != "" {
		r.Name = path.Base(at.repository)
	}
	r.setOrigins(&t, issue, at, made)
	source.Keep(&t, "ID", at.id())
	source.Keep(&t, "Link", self.URL)
	r.setState(&t, issue)
	r.noteLinks(issue, at)
	r.addComments(&t, issue)
	addDetails(&t, issue)
	issue.Skip(skippedFields...)
	issue.Finish(r.Project, &t)
	return r.Add(t)
}

// setOrigins identifies the issue for later imports, by its node id and its URL if the file has them. Otherwise it pairs the number
// with the time of creation or the title, since other repositories use the same numbers.
func (r *reader) setOrigins(t *board.PortableTask, issue *jsonfile.Record, at address, made time.Time) {
	node := issue.Text("node_id")
	if issue.Starts("id", `"`) {
		node = issue.Text("id")
	}
	// GitHub's node ids for issues start like this. Any other id may be only a row number.
	if strings.HasPrefix(node, "I_") || strings.HasPrefix(node, "MDU6") {
		t.Origins = r.Origin(node)
	} else {
		source.Keep(t, "id", node)
	}
	switch {
	case at.repository != "":
		t.Origins = append(t.Origins, r.Origin(strings.ToLower(at.id()))...)
	case t.Origins != nil:
	case at.number != 0 && !made.IsZero():
		t.Origins = r.Origin(at.id(), made.UTC().Format(time.RFC3339))
	case at.number != 0:
		t.Origins = r.Origin(at.id(), t.Title)
	default:
		t.Origins = r.Origin("", t.Title, t.Description)
	}
}

func (r *reader) setState(t *board.PortableTask, issue *jsonfile.Record) {
	says := issue.Has("state", "closed", "closedAt", "closed_at", "stateReason", "state_reason")
	state, reason := issue.Text("state"), issue.Text("stateReason", "state_reason")
	ending := board.PortableOutcome{At: issue.Time("closedAt", "closed_at"), By: jsonfile.Take[name](issue, "closed_by").who()}
	reason = source.Word(reason)
	ended := jsonfile.Take[bool](issue, "closed") || reason != "reopened" && (reason != "" || !ending.At.IsZero())
	column := open
	switch word := source.Word(state); {
	case !says:
		r.withoutState++
	case word == "open" || word == "" && !ended:
	case word != "closed" && word != "":
		column = source.ColumnFor(state)
	case reason == "not planned":
		column = notPlanned
	case reason == "duplicate":
		column = duplicate
	default:
		column = closed
	}
	if t.Column = r.Column(column); column.Ends != "" {
		t.Ending = ending
	}
}

func (r *reader) addComments(t *board.PortableTask, issue *jsonfile.Record) {
	if !issue.Starts("comments", "[") {
		if n := issue.Count("comments"); n > 0 {
			r.missingComments += n
			source.Keep(t, "Comments not imported", strconv.Itoa(n))
		}
		return
	}
	for _, c := range jsonfile.Take[[]struct {
		Author, User    name
		Body, CreatedAt string
		RESTCreatedAt   string `json:"created_at"`
	}](issue, "comments") {
		at := issue.ParseTime(cmp.Or(c.CreatedAt, c.RESTCreatedAt))
		t.Comments = append(t.Comments, board.PortableComment{By: cmp.Or(c.Author, c.User).who(), At: at, Body: c.Body})
	}
	if source.SortComments(t.Comments); len(t.Comments) == 100 {
		r.Warn(t.Where, "It may have more than these 100 comments, which is as many as gh issue list gives.")
	}
}
