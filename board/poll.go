package board

import (
	"context"

	"docket/board/internal/wake"
)

// noticeOutside has every wait poll if another program has written a SQLite file since seen. On PostgreSQL, that sends hints.
func (b *Board) noticeOutside(ctx context.Context, seen *int64) error {
	if b.store.DB.Postgres() {
		return nil
	}
	version, err := b.store.DB.Outside(ctx)
	if err == nil && version != *seen {
		*seen = version
		b.store.Waits.Wake(map[wake.Topic]bool{wake.AccessChanged: true})
	}
	return err
}
