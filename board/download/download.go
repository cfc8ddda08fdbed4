// Package download sends an attachment over HTTP so that no browser runs it as a page of the site.
// Every route that serves a file uses it.
package download

import (
	"mime"
	"net/http"

	"docket/board"
)

// policy is the Content-Security-Policy of every file: even if a browser shows the file as a page, it has an origin of its own and
// runs no script. Inline styles are allowed because browsers' image viewers use them.
const policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"

// Serve sends a file, or the range of it that r asks for. An image is shown, and anything else is saved.
func Serve(w http.ResponseWriter, r *http.Request, f board.File) {
	disposition, media := "attachment", string(f.MediaType)
	if f.IsImage() {
		disposition = "inline"
	}
	if f.MediaType == board.PlainText {
		media += "; charset=utf-8"
	}
	h := w.Header()
	h.Set("Content-Type", media)
	h.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": f.Name}))
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Content-Type-Options", "nosniff")
	// A browser may keep the bytes, but must ask each time whether it may still show them.
	h.Set("Cache-Control", "private, no-cache")
	h.Set("ETag", `"`+f.SHA256+`"`)
	http.ServeContent(w, r, "", f.At, f.Content)
}
