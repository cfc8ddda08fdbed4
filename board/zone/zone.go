// Package zone names the time zones of people and projects, and says when their days begin.
//
// Times are stored in UTC, and a due date as a bare day. A zone only decides which day a moment falls on.
package zone

import (
	"cmp"
	"regexp"
	"sort"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for systems without a zone database, such as Windows and small containers

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

// Name is a zone's name in the IANA database, such as Asia/Seoul. The empty Name is one that has not been chosen, and acts as UTC.
type Name string

// UTC is the zone of a project until somebody sets another.
const UTC Name = "UTC"

var (
	// areaAndPlace leaves out what else [time.LoadLocation] takes: Local, which differs between servers, and abbreviations
	// such as EST, which has no daylight time.
	areaAndPlace = regexp.MustCompile(`^[A-Z][A-Za-z]{1,15}(/[A-Z][A-Za-z0-9_+-]{1,30}){1,2}$`)
	word         = regexp.MustCompile(`[a-z]+`)

	// locations maps a Name to its *time.Location, since loading one reads a file.
	locations sync.Map
)

// Parse checks a name that somebody typed. It also takes "america/new york" for America/New_York.
func Parse(text string) (Name, error) {
	typed := strings.Join(strings.Fields(text), "_")
	if strings.EqualFold(typed, string(UTC)) {
		return UTC, nil
	}
	capitalised := word.ReplaceAllStringFunc(strings.ToLower(typed), func(w string) string { return strings.ToUpper(w[:1]) + w[1:] })
	for _, n := range []Name{Name(typed), Name(capitalised)} {
		if n != "" && n.Known() {
			return n, nil
		}
	}
	return "", refusal.Invalid.Errorf("%s is not a time zone. Give a name such as Asia/Seoul, America/New_York or UTC.", textutil.Quote(text))
}

// load returns nil for a name that is no zone's.
func (n Name) load() *time.Location {
	if n == "" || n == UTC {
		return time.UTC
	}
	if cached, ok := locations.Load(n); ok {
		location, _ := cached.(*time.Location)
		return location
	}
	if !areaAndPlace.MatchString(string(n)) {
		return nil
	}
	location, err := time.LoadLocation(string(n))
	if err != nil {
		return nil
	}
	locations.Store(n, location)
	return location
}

// Known reports whether the name is empty or a zone's. A stored one may not be, if a newer zone database accepted it.
func (n Name) Known() bool { return n.load() != nil }

// Location is the zone's rules, or UTC's if it is not [Name.Known].
func (n Name) Location() *time.Location { return cmp.Or(n.load(), time.UTC) }

// Day returns the day that a moment falls on in the zone, as midnight UTC of that date. Days can be added to that with no
// regard for daylight time.
func (n Name) Day(at time.Time) time.Time {
	year, month, day := at.In(n.Location()).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// StartOf returns the first moment of a day in the zone. The day is given as [Name.Day] returns it.
func (n Name) StartOf(day time.Time) time.Time {
	location := n.Location()
	if location == time.UTC {
		return day
	}
	// Where clocks change at midnight, as in Santiago and Havana, it is skipped or comes twice, and [time.Date] may be an hour
	// out. So this searches the minutes around it.
	minute := func(i int) time.Time { return day.Add(time.Duration(i)*time.Minute - 24*time.Hour) }
	first := sort.Search(48*60, func(i int) bool { return !n.Day(minute(i)).Before(day) })
	return minute(first).In(location)
}
