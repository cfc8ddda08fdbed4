package mcpbridge

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"docket/board"
	"docket/board/account"
	"docket/board/download"
	"docket/board/inflight"
	"docket/board/wire"
	"docket/board/wire/record"
	"docket/mcpbridge/internal/document"
)

// transfer handles a plain HTTP upload or download, for what is too large for a tool call. It is here because pages never accept a token.
type transfer func(http.ResponseWriter, *http.Request, board.Actor) error

func (b *bridge) serveTransfer(t transfer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		actor, err := b.authenticate(r, account.FileAddress)
		if err == nil {
			err = b.board.Accounts.CheckRateLimit(actor)
		}
		if err == nil {
			err = t(w, r, actor)
		}
		if err != nil {
			b.refuseRequest(w, err)
		}
	}
}

func (b *bridge) serveAttachment(w http.ResponseWriter, r *http.Request) {
	// Assistants pass the address on to people, whose browsers sign in to the pages.
	if r.Header.Get("Authorization") == "" && strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Redirect(w, r, b.site+"/attachments/"+url.PathEscape(r.PathValue("attachment")), http.StatusSeeOther)
		return
	}
	b.serveTransfer(b.sendAttachment)(w, r)
}

func (b *bridge) sendAttachment(w http.ResponseWriter, r *http.Request, actor board.Actor) error {
	f, err := b.board.OpenAttachment(r.Context(), actor, r.PathValue("attachment"))
	if err == nil {
		download.Serve(w, r, f)
	}
	return err
}

func (b *bridge) receiveAttachment(w http.ResponseWriter, r *http.Request, actor board.Actor) error {
	if err := inflight.Stream(r); err != nil {
		wire.Discard(r)
		return err
	}
	f, _, err := b.board.Attach(r.Context(), actor, board.NewAttachment{Name: r.URL.Query().Get("name"), Content: r.Body, Worker: wire.IsWorker(r)})
	if err != nil {
		wire.Discard(r)
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(record.Fit(b.site, func(m *record.Maker) record.Reply { return record.Reply{Attachment: m.Attachment(f)} })) // the file is stored even if the client is gone
	return nil
}

func (b *bridge) sendBrief(w http.ResponseWriter, r *http.Request, actor board.Actor) error {
	t, err := b.board.WholeBrief(r.Context(), actor, "")
	if err != nil {
		return err
	}
	projects, err := b.board.Projects(r.Context(), actor) // a task's scope has one
	if err != nil {
		return err
	}
	nameMessages(w.Header(), t.Messages)
	if r.URL.Query().Get("outside") == "1" {
		writeMarkdown(w, document.OutsideBrief(t))
	} else {
		writeMarkdown(w, document.Brief(b.site, t, projects))
	}
	return nil
}

func writeMarkdown(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", markdown+"; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = io.WriteString(w, text) // a client that is gone needs no answer
}
