package web

import (
	"net/url"

	"docket/board"
	"docket/board/undo"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

// undoHeader gives a script the toast that a browser without scripts finds on the page that it is sent to. See undo.js.
const undoHeader = "Docket-Undo"

// undone stands in an address for the offer's id, once that has been taken up.
const undone undo.ID = "done"

// undoable returns the visit with a context whose write can be undone, if the board can take it back exactly.
func (v visit) undoable() visit {
	v.ctx, _ = undo.Offering(v.ctx)
	return v
}

// goToWithUndo is [visit.goTo], with an offer of Undo if the visit's write left one.
func (s *site) goToWithUndo(v visit, address string) error {
	return s.goToWithToast(v, address, undo.IDIn(v.ctx))
}

func (s *site) goToWithToast(v visit, address string, id undo.ID) error {
	toast, err := s.undoToast(v, id)
	if err != nil {
		s.logServerError(v, board.ErrorOf(err)) // the change is made, and its sender must hear so
	}
	switch {
	case toast.Text == "":
	case isScripted(v):
		v.Response().Header().Set(undoHeader, url.Values{"text": {toast.Text}, "action": {toast.Action}}.Encode())
	default:
		u, err := url.Parse(address)
		if err != nil {
			return err
		}
		query := u.Query()
		query.Set(views.UndoParam, string(id))
		u.RawQuery = query.Encode()
		address = u.String()
	}
	return v.goTo(address)
}

// loadUndoToast gives the toast that the page's address asks for.
func (s *site) loadUndoToast(v visit) (frame.UndoToast, error) {
	toast, err := s.undoToast(v, undo.ID(v.QueryParam(views.UndoParam)))
	if toast.Text != "" {
		toast.Back = views.NewAddress(v.Request().URL.EscapedPath(), v.QueryParams()).String()
	}
	return toast, err
}

// undoToast is the zero toast if id names nothing that the person can undo.
func (s *site) undoToast(v visit, id undo.ID) (frame.UndoToast, error) {
	switch id {
	case "":
		return frame.UndoToast{}, nil
	case undone:
		return frame.UndoToast{Text: "Undone."}, nil
	}
	offer, err := s.board.UndoOffer(v.ctx, v.me, id)
	if err != nil && board.ErrorOf(err).Code == board.NotFound {
		return frame.UndoToast{}, nil
	}
	if err != nil {
		return frame.UndoToast{}, err
	}
	return frame.UndoToast{Text: frame.UndoWords(offer), Action: views.UndoPath(string(id))}, nil
}

func (s *site) undo(v visit) error {
	if err := s.board.Undo(v.ctx, v.me, undo.ID(v.Param("undo"))); err != nil {
		return err
	}
	return s.goToWithToast(v, localPath(v.form.Get("back"), "/"), undone)
}
