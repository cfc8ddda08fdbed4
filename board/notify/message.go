package notify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"docket/board/internal/store"
)

const (
	maxItems    = 10
	maxHeadline = 150 // characters
	maxDetail   = 400 // characters
)

// message is what a person reads, in plain text. Each text in it is kept to one line, so that a user's words cannot pose as a
// line that Docket wrote.
type message struct {
	subject string
	link    string
	items   []item
	// rest says how many notices did not fit among the items, as in "And 3 more."
	rest string
}

type item struct {
	headline, detail, link string
}

func (i item) shortDetail() string { return cutMiddle(i.detail, maxDetail) }

// cutMiddle cuts text to at most that many characters by removing its middle, since a long prompt often ends with its question.
func cutMiddle(text string, characters int) string {
	all := []rune(text)
	if len(all) <= characters {
		return text
	}
	return string(all[:characters/2]) + "…" + string(all[len(all)-(characters-1)/2:])
}

// confirmation is the mail that asks to confirm an address. It holds no free text from a user, since it can be sent to
// strangers.
func (s *sender) confirmation(d Delivery) message {
	return message{subject: "Confirm this address", items: []item{{
		headline: d.Notices[0].By + " asked Docket to send their notifications to this address.",
		detail:   "If that is you, open this link and press Confirm. If not, ignore this mail, and no notifications will come.",
		link:     s.PublicURL + "/account/notifications/confirm?channel=" + d.Channel + "&link=" + d.Secret,
	}}}
}

// compose makes one message of the notices, and lists at most maxItems of them.
func (s *sender) compose(notices []Notice) message {
	var m message
	questions := 0
	for _, n := range notices {
		if n.Question != "" {
			questions++
		}
		if len(m.items) < maxItems {
			m.items = append(m.items, s.item(n))
		}
	}
	if len(notices) == 1 {
		m.subject, m.link = m.items[0].headline, m.items[0].link
		return m
	}
	m.subject, m.link = fmt.Sprintf("%d updates", len(notices)), s.PublicURL+"/inbox"
	if questions == len(notices) {
		m.subject = fmt.Sprintf("%d questions wait for an answer", questions)
	}
	if !slices.ContainsFunc(notices, func(n Notice) bool { return n.Reason != ReasonStuck }) {
		m.subject, m.link = fmt.Sprintf("%d tasks are stuck", len(notices)), s.PublicURL+"/"
	}
	if more := len(notices) - len(m.items); more > 0 {
		m.rest = fmt.Sprintf("And %d more.", more)
	}
	return m
}

func (s *sender) item(n Notice) item {
	by, task := cmp.Or(n.By, "Docket"), n.Task+" "+n.Title
	if n.Owner != "" {
		by += " (" + n.Owner + "’s)"
	}
	i := item{detail: task, link: s.link(n)}
	switch n.Reason {
	case ReasonAsked:
		i.headline = questionHeadline(by, n)
	case ReasonReminder:
		i.headline = "Still waiting: " + questionHeadline(by, n)
	case ReasonEscalated:
		i.headline = "No answer from " + shorten(cmp.Or(strings.Join(n.For, ", "), "anybody"), 50) + ": " + questionHeadline(by, n)
	case ReasonAssigned:
		i.headline, i.detail = by+" assigned you "+task, ""
	case ReasonMentioned:
		i.headline, i.detail = by+" mentioned you on "+task, n.Text
	case ReasonCommented:
		i.headline, i.detail = by+" commented on "+task, n.Text
	case ReasonEnded:
		i.headline, i.detail = "Ended as "+n.After+": "+task, n.Note
	case ReasonFailed:
		i.headline, i.detail = "Failed: "+task, n.Note
	case ReasonStuck:
		i.headline, i.detail = "Stuck: "+task, n.Note
	case ReasonBudgetSpent:
		i.headline, i.detail = "Budget spent: "+n.Project, n.Note+" Running work goes on."
	case ReasonSchedule:
		i.headline, i.detail = n.Title, n.Note
	case ReasonTokenReused:
		i.headline = by + " sent a token that it had already used"
		i.detail = "Only that request was refused. An idle copy of its client does this. If somebody else could have the token, revoke the connection."
	case ReasonDisconnected:
		i.headline = by + " was disconnected"
		i.detail = "A secret that it had already used was sent again. Connect its client again to carry on its work."
	case ReasonPasskeyAdded:
		i.headline, i.link = "A passkey was added to your account: "+n.Title, s.PublicURL+"/account"
		i.detail = "If you did not add it, somebody else can sign in as you. Tell an admin at once."
	case ReasonPasskeyRemoved:
		i.headline, i.link = "A passkey was removed from your account: "+n.Title, s.PublicURL+"/account"
		if n.Title == "" {
			i.headline = by + " removed your passkeys"
		}
		i.detail = "If you did not expect this, tell an admin."
	default:
		i.headline, i.detail = "A test from Docket", by+" sent it. Notifications will arrive here."
	}
	if n.Question != "" && utf8.RuneCountInString(i.headline) > maxHeadline {
		i.detail = n.Task + ": " + n.Text
	}
	i.headline, i.detail = shorten(i.headline, maxHeadline), shorten(i.detail, math.MaxInt)
	return i
}

func questionHeadline(by string, n Notice) string {
	switch n.QuestionKind {
	case approvalQuestion:
		if n.Permission {
			return by + " asks for permission: " + n.Text
		}
		return by + " asks for approval: " + n.Text
	case reviewQuestion:
		return by + " asks for a review: " + n.Title
	default:
		return by + " asks: " + n.Text
	}
}

// link returns the address of the page that a notice is about. Opening it changes nothing, and needs a sign-in.
func (s *sender) link(n Notice) string {
	switch {
	case n.Question != "":
		return s.PublicURL + "/q/" + n.Question
	case n.Task != "" && n.Event != store.EventDeleted:
		return s.PublicURL + "/t/" + n.Task
	case n.Reason == ReasonSchedule || n.Event == store.EventSchedule:
		return s.PublicURL + "/p/" + n.Project + "/templates"
	case n.Project != "":
		return s.PublicURL + "/p/" + n.Project
	}
	return s.PublicURL + "/inbox"
}

// shorten puts text on one line, without control characters, and cuts it to that many characters.
func shorten(text string, characters int) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
	line := []rune(strings.Join(words, " "))
	if len(line) > characters {
		return string(line[:characters-1]) + "…"
	}
	return string(line)
}

func joinNonEmpty(between string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), between)
}
