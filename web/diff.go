package web

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"docket/board"
	"docket/web/internal/patch"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

// diffSlots limits how many diffs are read at once, since reading one can take several times its size in memory.
var diffSlots = make(chan struct{}, 2)

var errNoSuchPart = &board.Error{Code: board.NotFound, Message: "This diff has no such part."}

// showDiff shows a page of a diff's files, or with ?file= a page of one file's lines.
func (s *site) showDiff(v visit) (err error) {
	var from, file, line int
	for name, index := range map[string]*int{"from": &from, "file": &file, "line": &line} {
		if text := v.QueryParam(name); text != "" {
			if *index, err = strconv.Atoi(text); err != nil || *index < 0 {
				return errNoSuchPart
			}
		}
	}
	page := taskview.Diff{OneFile: v.QueryParam("file") != ""}
	if page.OneFile {
		page.Diff, err = s.readDiff(v, v.Param("attachment"), func(r io.Reader) (patch.Part, error) { return patch.OneFile(r, file, line) })
	} else {
		page.Diff, err = s.listDiff(v, v.Param("attachment"), from)
	}
	if err != nil {
		return err
	}
	if len(page.Files) == 0 && (page.OneFile || from > 0) {
		return errNoSuchPart
	}
	project, _, _ := strings.Cut(page.File.Task, "-")
	return s.show(v, project, page)
}

// firstDiff reads a question's first diff, so that the page arrives with it and needs no script.
// A live update reads none: the page already has the diff, or its script loads it.
func (s *site) firstDiff(v visit, item board.InboxItem) (views.Diff, error) {
	i := slices.IndexFunc(item.Attachments, views.IsDiff)
	if i < 0 || isScripted(v.Context) {
		return views.Diff{}, nil
	}
	d, err := s.listDiff(v, item.Attachments[i].ID, 0)
	if err != nil && board.ErrorOf(err).Code == board.NotFound {
		return views.Diff{}, nil // it was removed a moment ago
	}
	return d, err
}

func (s *site) listDiff(v visit, id string, from int) (views.Diff, error) {
	d, err := s.readDiff(v, id, func(r io.Reader) (patch.Part, error) { return patch.List(r, from) })
	if err == nil && d.Total.Files == 0 && d.LeftOut == "" && d.File.MediaType == board.PlainText && d.File.Size <= maxShownText {
		d.Text, err = s.readText(v, id)
	}
	return d, err
}

func (s *site) readDiff(v visit, id string, read func(io.Reader) (patch.Part, error)) (views.Diff, error) {
	f, err := s.board.OpenAttachment(v.ctx, v.me, id)
	if err != nil {
		return views.Diff{}, err
	}
	select {
	case diffSlots <- struct{}{}:
		defer func() { <-diffSlots }()
	case <-v.ctx.Done():
		return views.Diff{}, v.ctx.Err()
	}
	part, err := read(f.Content)
	return views.Diff{File: f.Attachment, Part: part}, err
}
