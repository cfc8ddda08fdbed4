package web

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/web/internal/oauth"
	"docket/web/internal/views"
)

// Browsers send a host's cookies to all its ports, so over plain HTTP any other server on the host can get the session cookie.
// There, a change or an export also needs the session's proof. Only the reply to signing in holds it, and proof.js keeps it
// in this origin's storage, which other ports cannot read. A browser without it gives the password instead.
const (
	proofHeader = "Docket-Proof"
	proofField  = "docket-proof"
	// proofNeededHeader marks a refusal, so that a script can have the person sign in again.
	proofNeededHeader = "Docket-Proof-Needed"
)

var (
	errNoProof          = &board.Error{Code: board.Forbidden, Message: "Nothing has been done yet. Confirm who you are first."}
	errNoUploadPassword = &board.Error{Code: board.Forbidden, Message: "Nothing was uploaded. Without scripts, this form needs your password: " +
		"go back and type it. If you have none, Docket must be served over HTTPS."}
)

// proven lets a read through, and a form only with the proof or the password.
func (s *site) proven(h handler) handler {
	guarded := s.alwaysProven(h)
	return func(v visit) error {
		if v.Request().Method == http.MethodPost {
			return guarded(v)
		}
		return h(v)
	}
}

// alwaysProven is proven for a handler whose reads need the proof too.
func (s *site) alwaysProven(h handler) handler {
	return func(v visit) error {
		offered := url.Values{}
		for _, name := range []string{proofField, views.PasswordField} {
			offered.Set(name, v.form.Get(name))
			v.form.Del(name) // so that no page repeats it
		}
		if err := s.checkProof(v, offered); err != nil {
			return s.askForProof(v, err)
		}
		return h(v)
	}
}

// provenUpload is proven for a form with files, which is checked before they are read.
func (s *site) provenUpload(h handler) handler {
	return func(v visit) error {
		r := v.Request()
		if s.checkProof(v, nil) == nil {
			return h(v)
		}
		offered := peekFields(r)
		err := s.checkProof(v, offered)
		if err == nil {
			return h(v)
		}
		_, _ = io.CopyN(io.Discard, r.Body, maxImportForm) // a browser that is cut off while sending may show no page at all
		switch {
		case isScripted(v):
			return s.askForProof(v, err)
		case offered.Get(views.PasswordField) == "":
			return errNoUploadPassword
		}
		// No page can hold the chosen files, but the one before still does.
		refusal := *board.ErrorOf(err)
		refusal.Message += " Nothing was uploaded: go back and send it again."
		return &refusal
	}
}

func (s *site) checkProof(v visit, offered url.Values) error {
	if s.https {
		return nil
	}
	cookie, err := v.Cookie(s.cookieName())
	if err != nil {
		return board.ErrCredential
	}
	if board.Proves(v.Request().Header.Get(proofHeader), cookie.Value) || board.Proves(offered.Get(proofField), cookie.Value) {
		return nil
	}
	if password := offered.Get(views.PasswordField); password != "" {
		return s.board.ConfirmPassword(v.ctx, v.me, password, v.RealIP())
	}
	return errNoProof
}

// askForProof shows a page that holds the refused form, to send it again with the password.
func (s *site) askForProof(v visit, why error) error {
	ways, err := s.board.OwnWaysIn(v.ctx, v.me)
	if err != nil {
		return err
	}
	r := v.Request()
	page := views.SignInAgain{Email: v.me.Who().Email, HasPassword: ways.Password, Provider: s.signOn().Provider, Action: localPath(r.URL.RequestURI(), "/")}
	if r.Method != http.MethodPost {
		page.Untried = true
		return s.send(v, page.Alone())
	}
	v = v.refused(why)
	page.Problem = v.draft.Refusal.Message
	page.Mistake = v.draft.Refusal != errNoProof
	if !isScripted(v) { // a script repeats its own request
		page.Fields = v.form
	}
	h := v.Response().Header()
	h.Set(proofNeededHeader, "1")
	if r.URL.Path == oauth.AuthorizePath {
		h.Set("Content-Security-Policy", strings.Replace(contentPolicy, " form-action 'self';", "", 1)) // as on the consent page
	}
	return s.send(v, page.Alone())
}

// peekFields returns the fields that come before a multipart form's first file, and leaves the body to be read from its start.
func peekFields(r *http.Request) url.Values {
	const maxPeek = 64 << 10
	_, params, _ := mime.ParseMediaType(r.Header.Get(echo.HeaderContentType))
	var seen bytes.Buffer
	parts := multipart.NewReader(io.TeeReader(io.LimitReader(r.Body, maxPeek), &seen), params["boundary"])
	fields := url.Values{}
	for {
		part, err := parts.NextPart()
		if err != nil || part.FileName() != "" {
			break
		}
		value, err := io.ReadAll(part)
		if err != nil {
			break
		}
		fields.Add(part.FormName(), string(value))
	}
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(&seen, r.Body), r.Body}
	return fields
}
