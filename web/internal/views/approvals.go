package views

import (
	"fmt"
	"strings"

	"docket/board"
)

// Tally gives "1 of 2". It is empty unless several people must approve.
func Tally(given, needed int) string {
	return If(needed > 1, fmt.Sprintf("%d of %d", given, needed), "")
}

// NamesWith joins the last name with a word, as in "Ana, Ben or Cat".
func NamesWith(word string, people []board.Who) string {
	if len(people) < 2 {
		return JoinNames(people)
	}
	last := len(people) - 1
	return strings.Join([]string{JoinNames(people[:last]), word, JoinNames(people[last:])}, " ")
}

// SomeOf says that n of these people are wanted: "Ana and Ben", "Ana or Ben", or "any 2 of Ana, Ben and Cat".
func SomeOf(n int, people []board.Who) string {
	switch {
	case n >= len(people):
		return NamesWith("and", people)
	case n == 1:
		return NamesWith("or", people)
	}
	return fmt.Sprintf("any %d of %s", n, NamesWith("and", people))
}

// PolicyPath is the address of the settings in which admins set a project's policy.
func PolicyPath(project string) string { return ProjectPath(project) + "/settings/approvals" }
