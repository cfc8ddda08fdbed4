package static

import (
	"bytes"
	"embed"
	"io/fs"
	"net/http"
	"path"
	"time"
)

// rootFiles are served at the top of the site, under addresses that never change, since an installed app and a service worker
// remember them across upgrades.
//
// The icons are logo.svg as PNG files. The maskable and Apple ones have square corners, which a phone rounds in its own way,
// and the badge is only the three bars, for Android's status bar. They have a palette of 16 colours at most, since Chromium
// fetches one with a first page.
//
//go:embed root
var rootFiles embed.FS

// RootPaths lists the addresses that [ServeRoot] serves.
func RootPaths() (paths []string) {
	names, _ := fs.Glob(rootFiles, "root/*") // it fails only for a malformed pattern
	for _, name := range names {
		paths = append(paths, "/"+path.Base(name))
	}
	return paths
}

// ServeRoot sends the manifest, the service worker or an icon.
func ServeRoot(w http.ResponseWriter, r *http.Request) {
	name := path.Base(r.URL.Path)
	content, err := rootFiles.ReadFile("root/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	if path.Ext(name) == ".webmanifest" {
		w.Header().Set("Content-Type", "application/manifest+json")
	}
	// A browser checks its service worker for updates whatever this says.
	w.Header().Set("Cache-Control", "public, max-age=86400")
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
