package views

import (
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"docket/board"
	"docket/board/markup"
)

// StatusWords holds what pages call each status.
var StatusWords = map[board.Status]string{
	board.Working: "Working", board.InputRequired: "Needs input",
	board.Completed: "Done", board.Failed: "Failed", board.Cancelled: "Cancelled",
}

// PriorityWords holds what pages call each priority.
var PriorityWords = map[board.Priority]string{board.Urgent: "Urgent", board.High: "High", board.Normal: "Normal", board.Low: "Low"}

// KindWords holds what pages call each kind of question.
var KindWords = map[board.QuestionKind]string{
	board.Approval: "Approval", board.Review: "Review", board.Choice: "Choice", board.Text: "Question", board.Form: "Form",
}

// KindOf names a question's kind. A permission prompt must not pass for an approval, which a policy may govern.
func KindOf(q board.Question) string {
	return If(IsPermission(q), "Permission", KindWords[q.Kind])
}

// IsPermission reports whether a question asks to allow a coding agent's tool call.
func IsPermission(q board.Question) bool { return q.Permission && q.Kind == board.Approval }

// RoleWords holds what pages call each role.
var RoleWords = map[board.Role]string{board.Admin: "Admin", board.Member: "Member", board.Viewer: "Viewer"}

// Number separates thousands, as in 12,345.
func Number(n int) string {
	return message.NewPrinter(language.English).Sprint(n)
}

// Plural gives "1 task" or "2 tasks".
func Plural(n int, noun string) string {
	return Number(n) + " " + noun + If(n == 1, "", "s")
}

// If chooses between two values, for expressions in templates. Both are evaluated.
func If[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// ExcerptLength is how many characters of a title, prompt or summary a card or a row shows.
const ExcerptLength = 160

// Truncate cuts a long text and adds an ellipsis, so that one long item cannot make a whole list slow to load.
func Truncate(text string, characters int) string {
	if runes := []rune(text); len(runes) > characters {
		return strings.TrimSpace(string(runes[:characters])) + "…"
	}
	return text
}

// First is at most the first n items.
func First[T any](items []T, n int) []T {
	return items[:min(n, len(items))]
}

// NameWithOwner names somebody in plain text: "Ana", "claude (Ana’s)" or "Ben (imported)".
func NameWithOwner(w board.Who) string {
	if w.IsAssistant() {
		return Isolate(w.Name) + " (" + Isolate(w.Owner) + "’s)"
	} else if w.StandIn {
		return Isolate(w.Name) + " (imported)"
	}
	return w.Name
}

// JoinNames lists people's names with commas.
func JoinNames(people []board.Who) string {
	all := make([]string, len(people))
	for i, w := range people {
		all[i] = Isolate(w.Name)
	}
	return strings.Join(all, ", ")
}

// Quoted puts an excerpt of a text in quotation marks.
func Quoted(text string) string {
	return "“" + Isolate(Truncate(text, ExcerptLength)) + "”"
}

// Isolate does for a part of a plain sentence what a bdi element does: Arabic or Hebrew text takes its own direction, and
// leaves the words and punctuation around it in place. Other text is returned as it is.
func Isolate(text string) string {
	if !markup.HasRightToLeft(text) {
		return text
	}
	return "\u2068" + text + "\u2069"
}
