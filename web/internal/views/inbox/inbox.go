package inboxview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yuin/goldmark/ast"

	"docket/board"
	"docket/board/account"
	"docket/board/markup"
	"docket/board/watch"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

// Inbox is a list of what waits for a person and what they have just settled, beside the one item that they read.
type Inbox struct {
	// Arrived holds questions that came while the page was open, and would have pushed others down.
	ForMe, ForAnyone, Arrived, Replies, Answered InboxList
	Mentions                                     board.Page[board.Mention]
	Watched                                      board.Page[watch.News]
	// Assistants names those that the list can be filtered by.
	Assistants []string
	Reading    Reading
	Alerts     []account.Token
	Address    views.Address
}

// InboxList is a page of one part of the inbox.
type InboxList struct {
	board.InboxList
	// Name is the query parameter that holds its cursor.
	Name string
}

// Reading is what is open beside the list: a question, a mention or a watched task's news. It is none of them if ID names nothing that the person sees.
type Reading struct {
	ID       string
	Question *board.InboxItem
	Texts    Texts
	Diff     views.Diff
	Mention  *board.Mention
	News     *watch.News
}

// MentionKind is the filter's value for mentions. No question is of this kind.
const MentionKind board.QuestionKind = "mention"

// The query parameters that say what is open. A narrow screen shows the list until the person has chosen something.
const (
	chosenParam   = "open"
	answeredParam = "just-answered"
	// keptParam holds what the page opened by itself, so that a live update never opens something else.
	keptParam = "shown-open"
)

var filterParams = []string{"project", "kind", "assistant"}

// Shown names the query parameter in which a live inbox remembers the ids of the questions that this list shows.
func (l InboxList) Shown() string { return "shown-" + l.Name }

// IDToOpen is the id of the item that the address names, or else of the first question that waits, or else of the latest news.
func (p Inbox) IDToOpen() string {
	if id := cmp.Or(p.chosen(), p.Address.Get(keptParam)); id != "" {
		return id
	}
	if items := slices.Concat(p.waiting(), p.Replies.Items); len(items) > 0 {
		return items[0].ID
	}
	if len(p.Mentions.Items) > 0 {
		return p.Mentions.Items[0].ID
	}
	if len(p.Watched.Items) > 0 {
		return newsID(p.Watched.Items[0])
	}
	return ""
}

func (p Inbox) chosen() string {
	return cmp.Or(p.Address.Get(chosenParam), p.Address.Get(answeredParam))
}

func (p Inbox) lists() []InboxList { return []InboxList{p.ForMe, p.ForAnyone, p.Arrived} }

func (p Inbox) questions() []board.InboxItem {
	return slices.Concat(p.ForMe.Items, p.ForAnyone.Items, p.Arrived.Items)
}

func hasEnded(item board.InboxItem) bool { return item.State != board.Unanswered }

func isSettled(item board.InboxItem) bool { return isSettledForReader(item.Question) }

// waiting lists the questions that wait for the person, in the order of their rows.
func (p Inbox) waiting() []board.InboxItem { return slices.DeleteFunc(p.questions(), isSettled) }

// isClear can be false when nothing waits for the person: a question stays in place after they readdress it.
func (p Inbox) isClear() bool { return p.ForMe.Count+p.ForAnyone.Count+len(p.waiting()) == 0 }

// next is the id of the open question after the one being read, going round at the end. It is empty if there is no other.
func (p Inbox) next() string {
	all := p.questions()
	at := slices.IndexFunc(all, func(item board.InboxItem) bool { return item.ID == p.Reading.ID })
	if q := p.Reading.Question; at < 0 && q != nil {
		// Without scripts an answered question has left its list, so its age says where it was.
		at = slices.IndexFunc(all, func(item board.InboxItem) bool { return item.AskedAt.After(q.AskedAt) }) - 1
	}
	at = max(at, -1)
	for _, item := range slices.Concat(all[at+1:], all[:at+1]) {
		if !isSettled(item) && item.ID != p.Reading.ID {
			return item.ID
		}
	}
	return ""
}

func (p Inbox) filters() views.Address { return p.Address.Only(filterParams...) }

func (p Inbox) isFiltered() bool { return p.filters().QueryString() != "" }

// listAddress leads to the same filters and pages, with nothing chosen.
func (p Inbox) listAddress() views.Address {
	return p.Address.Only(slices.Concat(filterParams, []string{p.ForMe.Name, p.ForAnyone.Name, p.Replies.Name, p.Answered.Name, "mentions", WatchedParam})...)
}

func (p Inbox) addressOf(id string) string { return p.listAddress().With(chosenParam, id).String() }

func (p Inbox) liveAddress() string {
	a := p.listAddress().With(views.If(p.chosen() != "", chosenParam, keptParam), p.Reading.ID)
	for _, l := range p.lists() {
		var ids []string
		for _, item := range l.Items {
			ids = append(ids, item.ID)
		}
		a = a.With(l.Shown(), strings.Join(ids, " "))
	}
	return a.String()
}

func (p Inbox) card() questionCard {
	r := p.Reading
	return questionCard{item: *r.Question, texts: r.Texts, diff: r.Diff, back: p.listAddress().With(answeredParam, r.ID).String()}
}

func kindOptions() []views.Option {
	options := views.WordOptions(views.KindWords, board.Approval, board.Review, board.Choice, board.Text, board.Form)
	return append(options, views.Option{Value: string(MentionKind), Label: "Mention"}, views.Option{Value: string(WatchedKind), Label: "Watched"})
}

// projectOptions offers the sidebar's projects. Of the others it offers the chosen one, and those with a question on the page.
func (p Inbox) projectOptions(f frame.Frame) (options []views.Option) {
	for _, project := range f.Projects {
		options = append(options, views.Option{Value: project.Key, Label: project.Name})
	}
	if !f.MoreProjects {
		return options
	}
	keys := []string{strings.ToUpper(p.Address.Get("project"))}
	for _, item := range slices.Concat(p.ForMe.Items, p.ForAnyone.Items, p.Arrived.Items) {
		keys = append(keys, item.Project)
	}
	for _, key := range keys {
		if key != "" && !slices.ContainsFunc(options, func(o views.Option) bool { return o.Value == key }) {
			options = append(options, views.Option{Value: key, Label: key})
		}
	}
	return options
}

// row is one line of the list.
type row struct {
	id, kind, text string
	// direction is that of text. If it is empty, the browser takes that of the first letter.
	direction markup.Direction
	// context says what it is part of.
	context string
	who     *board.Who
	at      time.Time
	blocks  int
	// tally counts the approvals so far, where several are needed.
	tally   string
	waiting bool
}

func questionRow(item board.InboxItem) row {
	r := row{id: item.ID, kind: views.KindOf(item.Question), text: item.Prompt, context: item.ParentTitle, who: item.AskedBy, at: item.AskedAt}
	if item.Kind == board.Review {
		r.text = strings.TrimPrefix(item.Prompt, "Review: ")
	} else if !item.QuestionOnly {
		r.context = cmp.Or(item.ParentTitle, item.TaskTitle)
	}
	r.tally = Tally(item.Question)
	switch {
	case hasEnded(item):
		r.kind, r.at = strings.TrimSuffix(Verdict(item.Question), " with edits"), item.EndedAt
	case leftToOthers(item.Question):
		r.kind = "Agreed"
	default:
		r.waiting, r.blocks = true, item.BlockCount
	}
	return r
}

// replyRow is for the person's own question, so it names who answered, and gives the answer.
func replyRow(item board.InboxItem) row {
	r := questionRow(item)
	r.who, r.context = &item.Answer.By, cmp.Or(item.Answer.Value, item.Answer.Note, r.context)
	return r
}

func mentionRow(m board.Mention) row {
	return row{id: m.ID, kind: "Mention", text: m.Body, direction: mentionDirection(m), context: m.TaskTitle, who: m.By, at: m.At}
}

// mentionDirection passes over names and code, as the whole comment does, since "@Ana" often starts an Arabic or Hebrew one.
func mentionDirection(m board.Mention) markup.Direction {
	source := []byte(views.Truncate(m.Body, views.ExcerptLength))
	document := markup.Parse(source, m.Mentions)
	if document == nil {
		return ""
	}
	for _, node := range markup.Nodes(document) {
		if words, ok := node.(*ast.Text); ok && node.Parent().Kind() != ast.KindCodeSpan {
			if d := markup.DirectionOf(string(words.Value(source))); d != "" {
				return d
			}
		}
	}
	return ""
}

// shortAge gives "now", "5m", "3h" or "2d".
func shortAge(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < views.Day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/views.Day)
}
