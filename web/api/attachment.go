package api

import (
	"context"
	"fmt"
	"mime"
	"net/http"

	"docket/board"
	"docket/board/download"
	"docket/board/inflight"
	"docket/board/wire"
	"docket/board/wire/record"
)

var errFileSize = &board.Error{
	Code: board.TooLarge, Message: fmt.Sprintf("The limit for a file is %d MiB. Compress it, or link to it.", board.MaxAttachment>>20),
}

type attachmentList struct {
	Attachments []*record.Attachment `json:"attachments"`
}

func listAttachments(ctx context.Context, c *call, _ none) error {
	t, err := c.board.ViewTask(ctx, c.actor, c.r.PathValue("task"))
	if err != nil {
		return err
	}
	return show(c, attachmentList{record.Each(t.Attachments, c.records.Attachment)})
}

type attachArgs struct {
	Name    string `arg:"name,required"`
	ClaimID string `arg:"claim_id"`
}

func attach(ctx context.Context, c *call, a attachArgs) error {
	if media, _, _ := mime.ParseMediaType(c.r.Header.Get("Content-Type")); media == "multipart/form-data" {
		// Stored as it came, the file would have the form's wrapping in it.
		return invalid("Send the file itself as the body, not in a form: with curl, --data-binary @FILE.")
	}
	if c.r.ContentLength > board.MaxAttachment {
		return errFileSize
	}
	if err := inflight.Stream(c.r); err != nil {
		return err
	}
	f, standing, err := c.board.Attach(ctx, c.actor, board.NewAttachment{
		Task: c.r.PathValue("task"), ClaimID: a.ClaimID, Name: a.Name, Content: c.r.Body, Worker: wire.IsWorker(c.r),
	})
	if err != nil {
		if board.ErrorOf(err).Code == board.TooLarge {
			wire.Discard(c.r) // the upload has begun, so let the client finish it and read the error
		}
		return err
	}
	c.carry(standing.Messages)
	c.setLocation("/attachments/" + f.ID)
	return c.reply(http.StatusCreated, record.Reply{Attachment: c.records.Attachment(f), CancelRequested: standing.MustStop})
}

func getAttachment(ctx context.Context, c *call, _ none) error {
	f, err := c.board.OpenAttachment(ctx, c.actor, c.r.PathValue("attachment"))
	if err != nil {
		return err
	}
	w := &refusalCatcher{ResponseWriter: c.w}
	if download.Serve(w, c.r, f); w.status != 0 {
		c.w.Header().Del("Content-Disposition")
		writeProblem(c.w, w.status, invalid("The request's range or condition does not fit this file, which has %d bytes and never changes.", f.Size))
	}
	return nil
}

// refusalCatcher holds back a refusal by [http.ServeContent], which would be plain text.
type refusalCatcher struct {
	http.ResponseWriter
	status int
}

func (w *refusalCatcher) WriteHeader(status int) {
	if status >= http.StatusBadRequest {
		w.status = status
		return
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *refusalCatcher) Write(p []byte) (int, error) {
	if w.status != 0 {
		return len(p), nil
	}
	return w.ResponseWriter.Write(p)
}
