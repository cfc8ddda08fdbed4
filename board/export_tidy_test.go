package board

import "context"

// Tidy does now what a server does once a minute.
func (b *Board) Tidy(ctx context.Context) error { return b.tidy(ctx) }
