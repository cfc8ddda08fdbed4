package web

import (
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"time"

	"docket/board"
	"docket/board/inflight"
	"docket/board/spool"
)

const (
	maxImportForm = board.MaxImportUpload + maxImportFields
	// maxImportFields limits the bytes of the form's other fields, which name each of the file's columns and people.
	maxImportFields = 10 << 20
	// maxImportTime lets the largest export arrive at 5 MB a second.
	maxImportTime = time.Hour
)

var (
	errNoImportFile = &board.Error{Code: board.Invalid, Message: "Choose the file to import."}
	errHugeImport   = &board.Error{Code: board.TooLarge, Message: fmt.Sprintf(
		"The limit for an upload is %d GiB. The command docket import takes a Docket export of any size.", board.MaxImportUpload>>30)}
)

// receiveImport copies the form's file to a temporary one and to sum, and sets v.form to the other fields.
func receiveImport(v *visit, file *spool.File, sum io.Writer) error {
	r := v.Request()
	if r.ContentLength > maxImportForm {
		return errHugeImport
	}
	inflight.AllowTime(r, maxImportTime)
	r.Body = http.MaxBytesReader(v.Response().Writer, r.Body, maxImportForm)
	fields, hasFile, err := readImportParts(r, io.MultiWriter(file, sum))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errHugeImport
	}
	inflight.Discard(r, maxImportForm) // a browser that is cut off while sending may show no page at all
	switch {
	case file.Err() != nil:
		return file.Err()
	case err != nil:
		return errBrokenUpload
	}
	v.form = fields
	if !hasFile {
		return errNoImportFile
	}
	return nil
}

// readImportParts is used in place of [http.Request.ParseMultipartForm], whose temporary files would outlast a crash.
func readImportParts(r *http.Request, file io.Writer) (fields url.Values, hasFile bool, _ error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, false, err
	}
	fields = url.Values{}
	for room := int64(maxImportFields); room > 0; {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one means that the form is cut off
			return fields, hasFile, nil
		} else if err != nil {
			return nil, false, err
		}
		const emptyPart = 200 // bytes of memory
		room -= emptyPart + int64(len(part.FormName()))
		switch {
		case part.FileName() == "":
			var value []byte
			value, err = io.ReadAll(io.LimitReader(part, room))
			room -= int64(len(value))
			fields.Add(part.FormName(), string(value))
		case part.FormName() == "file" && !hasFile:
			hasFile = true
			_, err = io.Copy(file, part)
		}
		if err != nil {
			return nil, false, err
		}
	}
	return nil, false, multipart.ErrMessageTooLarge
}
