package trello

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/jsonfile"
	"docket/board/transfer/internal/source"
)

// skippedFields are the fields that repeat others or only serve Trello's pages. The email address is a secret: it lets anybody write to the card.
var skippedFields = strings.Fields(`agent checkItemStates cover creationMethod creationMethodError creationMethodLoadingStartedAt dateViewedByCreator
	descData dueReminder email faviconUrl idAttachmentCover idBoard idChecklists idOrganization limits manualCoverAttachment mirrorSourceNodeId
	nodeId originalDesc originalName shortLink singleInstrumentationId staticMapUrl subscribed url`)

type label struct{ ID, Name, Color string }

type attachment struct {
	Name, URL string
	IsUpload  bool
}

func (r *reader) card(card *jsonfile.Record) board.PortableTask {
	t := board.PortableTask{
		ID: card.Text("id"), Title: card.Text("name"), Description: card.Text("desc"),
		Archived: jsonfile.Take[bool](card, "closed"), UpdatedAt: card.Time("dateLastActivity"),
	}
	t.Where = fmt.Sprintf("card %.40q", t.Title)
	if n := card.Count("idShort"); n > 0 {
		t.Where = fmt.Sprintf("card %d, %.40q", n, t.Title)
		source.Keep(&t, "Number", strconv.Itoa(n))
	}
	if t.ID != "" {
		t.Origins = r.Origin(t.ID)
	} else {
		t.Origins = r.Origin(clip(r.boardID), clip(r.Name), t.Title)
	}
	source.Keep(&t, "ID", t.ID)
	source.Keep(&t, "Link", card.Text("shortUrl", "url"))
	endedByList := r.place(&t, card.Text("idList"), jsonfile.Take[bool](card, "dueComplete"))

	past := r.activity[t.ID]
	delete(r.activity, t.ID)
	t.CreatedAt = createdAt(t.ID)
	t.CreatedBy = r.person(cmp.Or(card.Text("idMemberCreator"), past.created.MemberCreator.ID))
	if endedByList && past.moved.Date != "" {
		t.Ending = board.PortableOutcome{At: card.ParseTime(past.moved.Date), By: board.PortableWho{Name: past.moved.MemberCreator.name()}}
	} else {
		t.Ending.At = cmp.Or(card.Time("dateCompleted", "dateClosed"), t.UpdatedAt)
	}
	if due := card.Time("due"); !due.IsZero() {
		due = source.DueTime(due.UTC(), card.Zone)
		t.Due = due.Format(time.DateOnly)
		source.Keep(&t, "Due at", due.Format("2006-01-02 15:04 MST"))
	}

	r.addMembers(&t, card)
	r.addLabels(&t, card)
	r.addComments(&t, card, past.comments)
	own := jsonfile.Take[[]checklist](card, "checklists")
	if listed := r.checklists[t.ID]; listed != nil {
		own = listed
		delete(r.checklists, t.ID)
	}
	r.addChecklists(&t, own)
	r.addCustomFields(&t, jsonfile.Take[[]customValue](card, "customFieldItems"))
	r.addAttachments(&t, jsonfile.Take[[]attachment](card, "attachments"))
	card.Skip(skippedFields...)
	card.Finish(r.Project, &t)
	return t
}

// createdAt reads the seconds that every Trello id starts with.
func createdAt(id string) time.Time {
	if len(id) == 24 {
		if seconds, err := strconv.ParseUint(id[:8], 16, 32); err == nil {
			return time.Unix(int64(seconds), 0).UTC()
		}
	}
	return time.Time{}
}

func (r *reader) addMembers(t *board.PortableTask, card *jsonfile.Record) {
	for i, id := range jsonfile.Take[[]string](card, "idMembers") {
		if i == 0 {
			t.Assignee = r.person(id)
		} else {
			source.Keep(t, "Also assigned", r.person(id).Name)
		}
	}
	if votes := len(jsonfile.Take[[]string](card, "idMembersVoted")); votes > 0 {
		source.Keep(t, "Votes", strconv.Itoa(votes))
	}
}

func (r *reader) addLabels(t *board.PortableTask, card *jsonfile.Record) {
	labels, ids := jsonfile.Take[[]label](card, "labels"), jsonfile.Take[[]string](card, "idLabels")
	if len(labels) == 0 {
		for _, id := range ids {
			labels = append(labels, r.labels[id])
		}
	}
	for _, l := range labels {
		if name := cmp.Or(strings.TrimSpace(l.Name), l.Color); name != "" {
			t.Labels = append(t.Labels, name)
		} else {
			r.Warn(t.Where, "A label with neither a name nor a colour is left out.")
		}
	}
}

func (r *reader) addAttachments(t *board.PortableTask, attachments []attachment) {
	for _, a := range attachments {
		if a.Name == a.URL {
			a.Name = ""
		}
		source.Keep(t, "Attachment", a.Name+" "+a.URL)
		if a.IsUpload {
			r.uploads++
		}
	}
}

type customField struct {
	ID, Name string
	Options  []struct {
		ID    string
		Value struct{ Text string }
	}
}

type customValue struct {
	IDCustomField, IDValue string
	Value                  struct{ Text, Number, Date, Checked string }
}

func fieldNames(fields []customField) map[string]string {
	names := map[string]string{}
	for _, f := range fields {
		names[f.ID] = f.Name
		for _, o := range f.Options {
			names[o.ID] = o.Value.Text
		}
	}
	delete(names, "")
	return names
}

func (r *reader) addCustomFields(t *board.PortableTask, values []customValue) {
	for _, v := range values {
		name := cmp.Or(r.fields[v.IDCustomField], "Custom field")
		value := cmp.Or(r.fields[v.IDValue], v.Value.Text, v.Value.Number, v.Value.Date, v.Value.Checked, v.IDValue)
		if source.Word(clip(name)) == "priority" && value == clip(value) {
			source.SetPriority(t, value)
		} else {
			source.Keep(t, name, value)
		}
	}
}
