package web

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"docket/board"
	"docket/board/download"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

// maxUpload leaves room for the form around the files.
const maxUpload = taskview.MaxUpload + 1<<20

var (
	errNoFile       = &board.Error{Code: board.Invalid, Message: "Choose a file to attach."}
	errBrokenUpload = &board.Error{Code: board.Invalid, Message: "A file broke off before its end. Send it again."}
	errHugeUpload   = &board.Error{Code: board.TooLarge, Message: fmt.Sprintf(
		"That is too large, so nothing was attached. The limit is %d MiB for a file, and %d MiB at a time.", board.MaxAttachment>>20, taskview.MaxUpload>>20)}
)

func (s *site) sendAttachment(v visit) error {
	f, err := s.board.OpenAttachment(v.ctx, v.me, v.Param("attachment"))
	if err != nil {
		return err
	}
	download.Serve(v.Response(), v.Request(), f)
	return nil
}

func (s *site) upload(v visit) error {
	r := v.Request()
	if r.ContentLength > maxUpload {
		return s.showTask(v.refused(errHugeUpload))
	}
	r.Body = http.MaxBytesReader(v.Response().Writer, r.Body, maxUpload)
	if err := s.attachAll(v); err != nil {
		_, _ = io.Copy(io.Discard, r.Body) // a browser that is cut off while sending may show no page at all
		return s.showTask(v.refused(err))
	}
	return v.goTo(views.TaskPath(v.Param("task")) + "#attachments")
}

// attachAll hands each file to the board as it arrives, and stops at the first that is refused.
func (s *site) attachAll(v visit) error {
	parts, err := v.Request().MultipartReader()
	if err != nil {
		return errBrokenForm
	}
	for attached := 0; ; {
		part, err := parts.NextPart()
		switch ended := err == io.EOF; { //nolint:errorlint // a wrapped EOF means that the form broke off
		case ended && attached == 0:
			return errNoFile
		case ended:
			return nil
		case err != nil:
			return partialUploadError(attached, errBrokenUpload)
		case part.FileName() == "":
			continue
		}
		if _, _, err := s.board.Attach(v.ctx, v.me, board.NewAttachment{Task: v.Param("task"), Name: unescapeFileName.Replace(part.FileName()), Content: part}); err != nil {
			return partialUploadError(attached, err)
		}
		attached++
	}
}

// unescapeFileName undoes the only three escapes that browsers make in a file's name.
var unescapeFileName = strings.NewReplacer("%22", `"`, "%0D", "\r", "%0A", "\n")

func partialUploadError(files int, err error) error {
	e := *board.ErrorOf(err)
	if files > 0 {
		e.Message += " Only what came before it was attached."
	}
	return &e
}

func (s *site) removeAttachment(v visit) error {
	task, err := s.board.RemoveAttachment(v.ctx, v.me, v.Param("task"), v.form.Get("attachment"))
	if err != nil {
		return s.showTask(v.refused(err))
	}
	return v.goTo(views.TaskPath(task.Key) + "#attachments")
}
