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
	"docket/board/account"
	"docket/web/internal/oauth"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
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

// requireProofToPost lets a GET through, and a POST only with the proof or the password.
func (s *site) requireProofToPost(h handler) handler {
	guarded := s.requireProof(h)
	return func(v visit) error {
		if v.Request().Method == http.MethodPost {
			return guarded(v)
		}
		return h(v)
	}
}

// requireProof needs the proof or the password whatever the method, as an export does.
func (s *site) requireProof(h handler) handler {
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

// requireProofToUpload is requireProof for a form with files. It checks before the files are read.
func (s *site) requireProofToUpload(h handler) handler {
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
		_, _ = io.CopyN(io.Discard, r.Body, board.MaxImportSize) // a browser that is cut off while sending may show no page at all
		switch {
		case isScripted(v):
			return s.askForProof(v, err)
		case offered.Get(views.PasswordField) == "":
			return errNoUploadPassword
		}
		// A page cannot hold the chosen files to send them again, but the page that the person came from still has them.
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
	if account.Proves(v.Request().Header.Get(proofHeader), cookie.Value) || account.Proves(offered.Get(proofField), cookie.Value) {
		return nil
	}
	if password := offered.Get(views.PasswordField); password != "" {
		return s.board.Accounts.ConfirmPassword(v.ctx, v.me, password, v.RealIP())
	}
	return errNoProof
}

// askForProof shows a page that holds the refused form, to send it again with the password.
func (s *site) askForProof(v visit, why error) error {
	methods, err := s.board.Accounts.OwnSignInMethods(v.ctx, v.me)
	if err != nil {
		return err
	}
	r := v.Request()
	page := accountview.SignInAgain{Email: v.me.Who().Email, HasPassword: methods.Password, Provider: s.signOn().Provider, Action: localPath(r.URL.RequestURI(), "/")}
	if r.Method != http.MethodPost {
		page.FromLink = true
		return s.send(v, page.Standalone())
	}
	v = v.refused(why)
	page.Problem = v.draft.Refusal.Message
	page.WrongPassword = v.draft.Refusal != errNoProof
	if !isScripted(v) { // a script repeats its own request
		page.Fields = v.form
	}
	h := v.Response().Header()
	h.Set(proofNeededHeader, "1")
	if r.URL.Path == oauth.AuthorizePath {
		h.Set("Content-Security-Policy", strings.Replace(contentPolicy, " form-action 'self';", "", 1)) // as on the consent page
	}
	return s.send(v, page.Standalone())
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
