package source

import "time"

// LocalTime returns the moment at which clocks in zone show the date and time of written. A nil zone is UTC.
func LocalTime(written time.Time, zone *time.Location) time.Time {
	if zone == nil || written.IsZero() {
		return written
	}
	at := time.Date(written.Year(), written.Month(), written.Day(), written.Hour(), written.Minute(), written.Second(), written.Nanosecond(), zone)
	// Where daylight time starts at midnight, that day begins at 01:00.
	if at.Day() != written.Day() && written.Hour() == 0 {
		return at.Add(time.Hour)
	}
	return at
}

// DueTime returns a due time in the zone that decides its day. UTC is the zone of a project that has chosen none, so there a
// time keeps the offset with which it was written.
func DueTime(due time.Time, zone *time.Location) time.Time {
	if zone == nil || zone.String() == "UTC" {
		return due
	}
	return due.In(zone)
}
