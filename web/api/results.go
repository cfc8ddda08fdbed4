package api

import (
	"context"
	"io"

	"docket/board/download"
	"docket/board/transfer"
)

func getResults(ctx context.Context, c *call, _ none) error {
	c.w.Header().Set("Cache-Control", "private, no-cache")
	return c.exports.Serve(c.w, c.r, c.actor, "results.csv", download.CSV, func(w io.Writer) error {
		return transfer.WriteResults(ctx, w, c.board, c.actor, c.r.PathValue("task"))
	})
}
