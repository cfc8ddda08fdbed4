package board

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"
)

// rowID is a row's number in the database. Zero is stored as NULL.
type rowID int64

func (id rowID) Value() (driver.Value, error) { return nullIfZero(int64(id)) }

func (id *rowID) Scan(src any) error { return zeroIfNull((*int64)(id), src) }

// instant is a time in Unix milliseconds. Zero is stored as NULL.
type instant int64

func (i instant) Value() (driver.Value, error) { return nullIfZero(int64(i)) }

func (i *instant) Scan(src any) error { return zeroIfNull((*int64)(i), src) }

func instantOf(t time.Time) instant { return instant(t.UnixMilli()) }

func (i instant) add(d time.Duration) instant { return i + instant(d.Milliseconds()) }

func (i instant) since(earlier instant) time.Duration { return milliseconds(int64(i - earlier)) }

func (i instant) time() time.Time {
	if i == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(i)).UTC()
}

// asTime scans an instant into a time.
type asTime struct{ t *time.Time }

func (a asTime) Scan(src any) error {
	var i instant
	err := i.Scan(src)
	*a.t = i.time()
	return err
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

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

// asJSON stores what v points to as JSON text.
type asJSON[T any] struct{ v *T }

func stored[T any](v *T) asJSON[T] { return asJSON[T]{v} }

func (j asJSON[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(j.v)
	return string(text), err
}

func (j asJSON[T]) Scan(src any) error {
	var text sql.NullString
	if err := text.Scan(src); err != nil {
		return err
	}
	return json.Unmarshal([]byte(text.String), j.v)
}
