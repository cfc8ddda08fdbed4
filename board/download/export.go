package download

import (
	"crypto/sha256"
	"fmt"
	"io"
	"mime"
	"net/http"
	"sync"
	"time"

	"docket/board"
	"docket/board/spool"
)

// CSV is the media type of a spreadsheet.
const CSV = "text/csv; charset=utf-8"

// maxExports is how many exports one caller can have under way, since each takes room on the disk until it has been sent.
const maxExports = 8

var errTooManyExports = &board.Error{
	Code: board.RateLimited, Message: fmt.Sprintf("You have %d exports under way, which is the limit. Wait for one to end, or cancel it.", maxExports),
}

// Exports sends exports. The zero Exports is ready.
type Exports struct {
	mutex sync.Mutex
	// underWay counts each caller's exports, by the caller's id.
	underWay map[int64]int
}

// Serve sends what write writes, as a file to save. That goes to a temporary file first, so that a slow download holds no
// database connection, and an error cannot leave half a download. If it returns an error, it has sent nothing.
func (e *Exports) Serve(w http.ResponseWriter, r *http.Request, a board.Actor, name, media string, write func(io.Writer) error) error {
	caller := int64(a.Who().ID)
	defer e.count(caller, -1)
	if e.count(caller, 1) > maxExports {
		return errTooManyExports
	}
	var file spool.File
	defer file.Close()
	hash := sha256.New()
	if err := write(io.MultiWriter(&file, hash)); err != nil {
		return err
	}
	h := w.Header()
	h.Set("Content-Type", media)
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("ETag", fmt.Sprintf(`W/"%x"`, hash.Sum(nil)[:16]))
	r.Header.Del("Range") // a resumed download would join parts of two different exports
	http.ServeContent(w, r, "", time.Time{}, sending{file.From(0)})
	return nil
}

// count changes the number of a caller's exports, and returns the new one.
func (e *Exports) count(caller int64, change int) int {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.underWay == nil {
		e.underWay = map[int64]int{}
	}
	e.underWay[caller] += change
	n := e.underWay[caller]
	if n == 0 {
		delete(e.underWay, caller)
	}
	return n
}

// sending aborts the reply if the export cannot be read, which [http.ServeContent] would ignore.
type sending struct{ io.ReadSeeker }

func (s sending) Read(p []byte) (int, error) {
	n, err := s.ReadSeeker.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // it is never wrapped
		panic(http.ErrAbortHandler) // a compressed reply states no length, so the client would take a part for the whole
	}
	return n, err
}
