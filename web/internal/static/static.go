// Package static holds the stylesheet, scripts and icons, under addresses that change when any of them does.
package static

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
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
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	return true
}
