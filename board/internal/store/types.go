package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"
)

// RowID is a row's number in the database. Zero is stored as NULL.
type RowID int64

// Value implements [driver.Valuer].
func (id RowID) Value() (driver.Value, error) { return nullIfZero(int64(id)) }

// Scan implements [sql.Scanner].
func (id *RowID) Scan(src any) error { return zeroIfNull((*int64)(id), src) }

// Instant is a time in Unix milliseconds. Zero is stored as NULL.
type Instant int64

// Value implements [driver.Valuer].
func (i Instant) Value() (driver.Value, error) { return nullIfZero(int64(i)) }

// Scan implements [sql.Scanner].
func (i *Instant) Scan(src any) error { return zeroIfNull((*int64)(i), src) }

// InstantOf converts a time, dropping what is less than a millisecond.
func InstantOf(t time.Time) Instant { return Instant(t.UnixMilli()) }

// Add returns the instant d after i.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Milliseconds()) }

// Since returns the time from earlier to i.
func (i Instant) Since(earlier Instant) time.Duration { return Milliseconds(int64(i - earlier)) }

// ReachedBy reports whether i is set and is no later than now.
func (i Instant) ReachedBy(now Instant) bool { return i != 0 && i <= now }

// Time returns i in UTC. The zero Instant gives the zero time.
func (i Instant) Time() time.Time {
	if i == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(i)).UTC()
}

// Milliseconds converts a stored number of milliseconds to a duration.
func Milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// timeColumn scans an instant into a time.
type timeColumn struct{ dest *time.Time }

// ScanTime scans a column that holds an [Instant] into t.
func ScanTime(t *time.Time) sql.Scanner { return timeColumn{t} }

func (a timeColumn) Scan(src any) error {
	var i Instant
	err := i.Scan(src)
	*a.dest = i.Time()
	return err
}

// JSONColumn stores what v points to as JSON text.
type JSONColumn[T any] struct{ v *T }

// JSON wraps v for use as a query's argument or as a destination of Scan.
func JSON[T any](v *T) JSONColumn[T] { return JSONColumn[T]{v} }

// Value implements [driver.Valuer].
func (j JSONColumn[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(j.v)
	return string(text), err
}

// Scan implements [sql.Scanner].
func (j JSONColumn[T]) Scan(src any) error {
	var text sql.NullString
	if err := text.Scan(src); err != nil {
		return err
	}
	return json.Unmarshal([]byte(text.String), j.v)
}

func nullIfZero(n int64) (driver.Value, error) {
	return sql.NullInt64{Int64: n, Valid: n != 0}.Value()
}

func zeroIfNull(dest *int64, src any) error {
	n, ok := src.(int64)
	*dest = n
	if !ok && src != nil {
		return fmt.Errorf("%T is not an integer", src)
	}
	return nil
}
