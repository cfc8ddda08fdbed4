package download

import (
	"crypto/sha256"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"time"
)

// CSV is the media type of a spreadsheet.
const CSV = "text/csv; charset=utf-8"

// ServeExport sends what write writes, as a file to save. That goes to a temporary file first, so that a slow download holds no
// database connection, and an error cannot leave half a download. If it returns an error, it has sent nothing.
func ServeExport(w http.ResponseWriter, r *http.Request, name, media string, write func(io.Writer) error) error {
	file, err := os.CreateTemp("", "docket-export-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	hash := sha256.New()
	if err := write(io.MultiWriter(file, hash)); err != nil {
		return err
	}
	h := w.Header()
	h.Set("Content-Type", media)
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("ETag", fmt.Sprintf(`W/"%x"`, hash.Sum(nil)[:16]))
	r.Header.Del("Range") // a resumed download would join parts of two different exports
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}
