package inboxview

import (
	"strings"
	"unicode"

	"docket/board"
	"docket/web/internal/views"
)

// NewQuestions is what a script needs for a browser's notification. All but Stamps and Count is about the latest question.
type NewQuestions struct {
	Stamps map[string]string `json:"stamps"`
	Count  int               `json:"count"`
	Title  string            `json:"title,omitempty"`
	Body   string            `json:"body,omitempty"`
	Path   string            `json:"path,omitempty"`
	// At is in milliseconds, by the server's clock.
	At int64 `json:"at,omitempty"`
}

var askWords = map[board.QuestionKind]string{board.Approval: " for approval", board.Review: " for a review"}

// DescribeNewQuestions words the notification that a browser shows for new questions.
func DescribeNewQuestions(a board.Arrivals) NewQuestions {
	m := NewQuestions{Stamps: views.NewLiveState(a.Pulse).Stamps, Count: a.Count}
	if q := a.Latest; a.Count > 0 {
		asker := "Docket"
		if q.AskedBy != nil {
			asker = views.NameWithOwner(*q.AskedBy)
		}
		m.Title, m.Body = plainLine(asker+" asks"+views.If(q.Permission && q.Kind == board.Approval, " for permission", askWords[q.Kind])), plainLine(q.Task+" · "+q.Prompt)
		m.Path, m.At = views.QuestionPath(q.ID), q.AskedAt.UnixMilli()
	}
	return m
}

// plainLine makes a text safe for a system notification, which cannot isolate it as a page does.
// It drops control characters, and those that change the direction of text.
func plainLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Bidi_Control) })
	return views.Truncate(strings.Join(words, " "), 200)
}
