package web

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"docket/board"
	"docket/board/download"
	"docket/web/internal/views"
	inboxview "docket/web/internal/views/inbox"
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

// A question shows text files in place up to these sizes, in bytes: one file, and all together. The rest are links.
const (
	maxShownText  = 64 << 10
	maxShownTexts = 192 << 10
)

// readTexts loads the text files that a question shows in place, and then their earlier versions, for as long as they fit.
func (s *site) readTexts(v visit, item board.InboxItem) (inboxview.Texts, error) {
	files := slices.Clone(item.Attachments)
	for _, f := range item.Attachments {
		if earlier, ok := inboxview.EarlierVersion(item, f); ok && earlier.SHA256 != f.SHA256 {
			files = append(files, earlier)
		}
	}
	texts, room := inboxview.Texts{}, int64(maxShownTexts)
	for _, f := range files {
		if f.MediaType != board.PlainText || f.Removed || views.IsDiff(f) || f.Size > min(room, maxShownText) {
			continue
		}
		text, err := s.readText(v, f.ID)
		if err != nil && board.ErrorOf(err).Code == board.NotFound {
			continue // it was removed a moment ago
		}
		if err != nil {
			return nil, err
		}
		texts[f.ID], room = text, room-f.Size
	}
	return texts, nil
}

func (s *site) readText(v visit, id string) (string, error) {
	f, err := s.board.OpenAttachment(v.ctx, v.me, id)
	if err != nil {
		return "", err
	}
	content := make([]byte, f.Size)
	_, err = io.ReadFull(f.Content, content)
	return string(content), err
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
