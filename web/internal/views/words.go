package views

import (
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"docket/board"
)

var StatusWords = map[board.Status]string{
	board.Working: "Working", board.InputRequired: "Needs input",
	board.Completed: "Done", board.Failed: "Failed", board.Cancelled: "Cancelled",
}

var PriorityWords = map[board.Priority]string{board.Urgent: "Urgent", board.High: "High", board.Normal: "Normal", board.Low: "Low"}

var RoleWords = map[board.Role]string{board.Admin: "Admin", board.Member: "Member", board.Viewer: "Viewer"}

func Number(n int) string {
	return message.NewPrinter(language.English).Sprint(n)
}

func Plural(n int, noun string) string {
	return Number(n) + " " + noun + If(n == 1, "", "s")
}

func If[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

const ExcerptLength = 160

// Truncate keeps a list's weight from depending on what its items hold.
func Truncate(text string, characters int) string {
	if runes := []rune(text); len(runes) > characters {
		return strings.TrimSpace(string(runes[:characters])) + "…"
	}
	return text
}

func First[T any](items []T, n int) []T {
	return items[:min(n, len(items))]
}

func initial(name string) string {
	return strings.ToUpper(string(First([]rune(name), 1)))
}

func NameWithOwner(w board.Who) string {
	if w.IsAssistant() {
		return w.Name + " (" + w.Owner + "’s)"
	} else if w.StandIn {
		return w.Name + " (imported)"
	}
	return w.Name
}

func JoinNames(people []board.Who) string {
	all := make([]string, len(people))
	for i, w := range people {
		all[i] = w.Name
	}
	return strings.Join(all, ", ")
}

func Quoted(text string) string {
	return "“" + Truncate(text, ExcerptLength) + "”"
}
