package store

import (
	"context"
	"errors"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
)

var (
	errTooManyLongReads = refusal.Unavailable.Errorf("Docket is busy with other exports and reports. Try again in a minute.")
	errLogFull          = refusal.Unavailable.Errorf("Too much was changed while this was being read. Try again.")
)

func (s *Store) readLong(ctx context.Context, fn func(*SQL) error) error {
	err := s.DB.ReadLong(ctx, fn)
	if errors.Is(err, sqldb.ErrTooManyLongReads) {
		return errTooManyLongReads
	}
	if errors.Is(err, sqldb.ErrLogFull) {
		return errLogFull
	}
	return err
}
