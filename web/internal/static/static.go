// Package static holds the stylesheet, scripts and icons, under addresses that change when any of them does.
package static

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// Prefix starts the path of every file.
const Prefix = "/static/"

// Stylesheet names every file of css/ served as one. Their cascade layers, not their order, say which rule wins.
const Stylesheet = "docket.css"

// BoardStylesheet is [Stylesheet] without the files in notOnBoard. A board loads the whole when it is about to open a task.
const BoardStylesheet = "docket-board.css"

// notOnBoard are the files of css/ that neither a board nor its prompts use.
var notOnBoard = []string{
	"files.css", "import.css", "inbox.css", "insights.css", "overview.css", "question.css", "review.css", "run.css", "task.css", "team.css",
}

//go:embed css js *.css *.svg
var sources embed.FS

var files, version = load()

func load() (map[string][]byte, string) {
	files, hash := map[string][]byte{}, sha256.New()
	err := fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := sources.ReadFile(name)
		if path.Dir(name) == "css" {
			if !slices.Contains(notOnBoard, path.Base(name)) {
				files[BoardStylesheet] = append(files[BoardStylesheet], content...)
			}
			name = Stylesheet
		}
		files[name] = append(files[name], content...)
		hash.Write(content)
		return err
	})
	if err != nil {
		panic(err) // the files are part of the program
	}
	return files, hex.EncodeToString(hash.Sum(nil)[:4])
}

// gzipped compresses each file once, when it is first asked for. A compressor for each request would let a stranger hold a
// megabyte with every reply left unread.
var gzipped = func() map[string]func() []byte {
	all := map[string]func() []byte{}
	for name, content := range files {
		all[name] = sync.OnceValue(func() []byte {
			var packed bytes.Buffer
			w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid, and a buffer takes every write
			_, _ = w.Write(content)
			_ = w.Close()
			return packed.Bytes()
		})
	}
	return all
}()

// Path is where a file is served.
func Path(name string) string {
	return Prefix + version + "/" + name
}

// Serve sends the file that r asks for, and reports whether there is one.
// A page from before an upgrade gets the present file, which must then not be kept under the old address.
func Serve(w http.ResponseWriter, r *http.Request) bool {
	asked, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Prefix), "/")
	content, ok := files[name]
	if !ok {
		return false
	}
	if asked == version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Header().Add("Vary", "Accept-Encoding")
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		content = gzipped[name]()
		w.Header().Set("Content-Encoding", "gzip")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	return true
}
