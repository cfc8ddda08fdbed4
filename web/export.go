package web

import (
	"context"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer"
	settingsview "docket/web/internal/views/settings"
)

const csvMedia = "text/csv; charset=utf-8"

func (s *site) routeExports(r router) {
	// subject is the parameter of the path that names what to export.
	add := func(path, subject, media string, write exportWriter) {
		s.routeDownload(r, path, func(v visit) error {
			return s.download(v, strings.ToUpper(v.Param(subject)), filepath.Ext(path), media, func(w io.Writer) error {
				return write(v.ctx, w, s.board, v.me, v.Param(subject))
			})
		})
	}
	add("/p/:project/export.json", "project", "application/json", transfer.WriteJSON)
	add("/p/:project/export.csv", "project", csvMedia, transfer.WriteCSV)
	add("/t/:task/results.csv", "task", csvMedia, transfer.WriteResults)
}

// routeDownload adds an export. Over plain HTTP it needs the proof, which a browser can send only in a form.
func (s *site) routeDownload(r router, path string, h handler) {
	r.Match([]string{http.MethodGet, http.MethodHead, http.MethodPost}, path, s.requireSession(withForm(s.requireProof(h))))
}

func (s *site) showExport(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.Export{})
}

type exportWriter func(context.Context, io.Writer, *board.Board, board.Actor, string) error

// download writes a temporary file first, so that a slow download holds no database connection, and an error cannot leave half a download.
func (s *site) download(v visit, name, extension, media string, write func(io.Writer) error) error {
	file, err := os.CreateTemp("", "docket-export-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	name += "-" + s.now(v).Format(time.DateOnly) + extension
	h := v.Response().Header()
	h.Set("Content-Type", media)
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	v.Request().Header.Del("Range") // a resumed download would join parts of two different exports
	http.ServeContent(v.Response(), v.Request(), "", time.Time{}, file)
	return nil
}
