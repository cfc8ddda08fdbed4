package web

import (
	"context"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"docket/board"
	"docket/board/download"
	"docket/board/transfer"
	settingsview "docket/web/internal/views/settings"
)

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
	add("/p/:project/export.csv", "project", download.CSV, transfer.WriteCSV)
	add("/t/:task/results.csv", "task", download.CSV, transfer.WriteResults)
}

// routeDownload adds an export. Over plain HTTP it needs the proof, which a browser can send only in a form.
func (s *site) routeDownload(r router, path string, h handler) {
	s.exportRoutes[path] = true
	r.Match([]string{http.MethodGet, http.MethodHead, http.MethodPost}, path, s.requireSession(s.withForm(s.requireProof(h))))
}

func (s *site) showExport(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.Export{})
}

type exportWriter func(context.Context, io.Writer, *board.Board, board.Actor, string) error

// download sends an export, with today's date in its name.
func (s *site) download(v visit, name, extension, media string, write func(io.Writer) error) error {
	return s.exports.Serve(v.Response(), v.Request(), v.me, name+"-"+s.now(v).Format(time.DateOnly)+extension, media, write)
}
