package download

import (
	"mime"
	"net/http"

	"docket/board"
	"docket/board/runs"
)

// ServeLog sends a run's log as a text file. first is the excerpt from its start.
func ServeLog(w http.ResponseWriter, r *http.Request, b *board.Board, a board.Actor, first runs.Excerpt) {
	name := first.Run.Task + "-" + first.Run.StartedAt.Format("20060102-150405") + ".log"
	h := w.Header()
	h.Set("Content-Type", "text/plain; charset=utf-8")
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "private, no-cache")
	if b.Runs.Copy(r.Context(), a, w, first) != nil {
		panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
	}
}
