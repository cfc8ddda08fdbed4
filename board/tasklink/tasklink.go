// Package tasklink stores the web addresses that tasks link to. Docket never fetches them: a link has a title and a state
// only if GitHub's webhook has described a pull request at its address.
//
// The functions here run in the transaction of an operation that has already checked access, and that records the history.
package tasklink

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// The limits on one task's links. Outsiders' pull requests are counted apart, so that they cannot crowd out the others.
const (
	Max          = 50
	MaxOutsiders = 5
)

// maxAddress is in bytes, so that an address fits in an index of PostgreSQL and in a line of history.
const maxAddress = 1000

// The properties that a task's history has for its links.
const (
	PropLinks  store.Property = "links"       // After: the address that was added; Before: the one that was removed
	PropState  store.Property = "link_state"  // Before, After: States; Note: the address
	PropChecks store.Property = "link_checks" // Before, After: Checks; Note: the address
	PropMerge  store.Property = "link_merge"  // After: the address of a merge that did not complete the task; Note: why
)

// State is where a pull request stands. It is empty for any other link.
type State string

// The states.
const (
	Draft  State = "draft"
	Open   State = "open"
	Merged State = "merged"
	Closed State = "closed"
)

// Checks sums up the checks on a pull request's latest commit. It is empty if none has been reported.
type Checks string

// The results of checks.
const (
	Pending Checks = "pending"
	Passing Checks = "passing"
	Failing Checks = "failing"
)

// Link is one of a task's links.
type Link struct {
	URL string `json:"url"`
	Details
	// Outsider is set if the link is there only because a pull request from outside the team names the task.
	Outsider bool `json:"outsider,omitzero"`
}

// Details is what is known of a pull request. An outsider's has no Title.
type Details struct {
	Title  string `json:"title,omitzero"`
	State  State  `json:"state,omitzero"`
	Checks Checks `json:"checks,omitzero"`
}

// CheckAddress refuses what is not a web address. It trims *address.
func CheckAddress(address *string) error {
	if len(*address) > maxAddress {
		return refusal.TooLarge.Errorf("The link has %d bytes; the limit is %d. Give a shorter address.", len(*address), maxAddress)
	}
	if err := refusal.CheckText("link", *address); err != nil {
		return err
	}
	*address = strings.TrimSpace(*address)
	u, err := url.Parse(*address)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return refusal.Invalid.Errorf("The link %s is not a web address. Give one that starts with https:// or http://.", textutil.Quote(*address))
	case u.User != nil:
		return refusal.Invalid.Errorf("A link cannot hold a user name or a password, since everybody who sees the task would see them.")
	case strings.ContainsFunc(*address, isUnsafe):
		return refusal.Invalid.Errorf("The link %s holds a space, a backslash or an invisible character. Write it in percent-encoding, such as %%20.",
			textutil.Quote(*address))
	}
	return nil
}

// isUnsafe matches the characters with which a link could show one address and open another.
func isUnsafe(r rune) bool { return r == ' ' || r == '\\' || !unicode.IsPrint(r) }

// CheckImported refuses a task's links from an export if Docket could not have stored them.
func CheckImported(links []Link) error {
	outsiders := 0
	for i := range links {
		l := &links[i]
		err := cmp.Or(
			CheckAddress(&l.URL),
			refusal.CheckLength("link's title", l.Title, refusal.MaxLine),
			refusal.CheckOneOf("link's state", cmp.Or(l.State, Open), Draft, Open, Merged, Closed),
			refusal.CheckOneOf("result of a link's checks", cmp.Or(l.Checks, Pending), Pending, Passing, Failing),
		)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(links[:i], func(earlier Link) bool { return earlier.URL == l.URL }):
			return refusal.Invalid.Errorf("It has the link %s twice.", textutil.Quote(l.URL))
		case l.Outsider && l.Title != "":
			return refusal.Invalid.Errorf("An outsider's pull request has no title.")
		case l.Outsider:
			outsiders++
		}
		if err := cmp.Or(refusal.CheckCount("links", i+1-outsiders, Max), refusal.CheckCount("outsiders' links", outsiders, MaxOutsiders)); err != nil {
			return err
		}
	}
	return nil
}
