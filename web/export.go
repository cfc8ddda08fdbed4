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

// routeExports adds the downloads. Over plain HTTP they need the proof, which a browser can send only in a form.
func (s *site) routeExports(r router) {
	add := func(path, subject, media string, write exportWriter) {
		download := s.requireSession(withForm(s.requireProof(s.export(subject, filepath.Ext(path), media, write))))
		r.Match([]string{http.MethodGet, http.MethodHead, http.MethodPost}, path, download)
	}
	add("/p/:project/export.json", "project", "application/json", transfer.WriteJSON)
	add("/p/:project/export.csv", "project", "text/csv; charset=utf-8", transfer.WriteCSV)
	add("/t/:task/results.csv", "task", "text/csv; charset=utf-8", transfer.WriteResults)
}

func (s *site) showExport(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.Export{})
}

type exportWriter func(context.Context, io.Writer, *board.Board, board.Actor, string) error

// export writes a temporary file first, so that a slow download holds no database connection, and an error cannot leave half a download.
// subject is the parameter of the path that names what to export.
func (s *site) export(subject, extension, media string, write exportWriter) handler {
	return func(v visit) error {
		file, err := os.CreateTemp("", "docket-export-")
		if err != nil {
			return err
		}
		defer os.Remove(file.Name())
		defer file.Close()
		if err := write(v.ctx, file, s.board, v.me, v.Param(subject)); err != nil {
			return err
		}
		name := strings.ToUpper(v.Param(subject)) + "-" + s.now(v).Format(time.DateOnly) + extension
		h := v.Response().Header()
		h.Set("Content-Type", media)
		h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		v.Request().Header.Del("Range") // a resumed download would join parts of two different exports
		http.ServeContent(v.Response(), v.Request(), "", time.Time{}, file)
		return nil
	}
}
