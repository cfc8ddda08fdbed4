package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"

	"github.com/labstack/echo/v4"

	"docket/board/submission"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

// checkHeader marks a script's post that only asks whether an earlier one took effect.
const checkHeader = "Docket-Check"

// publicForms matches the routes of the forms that are for somebody who is not signed in.
var publicForms = regexp.MustCompile(`^/(login|setup|enter|join|reset)(/|$)`)

// idempotent makes each form take effect once, and gives a repeat the first reply. It comes before a sign-in is required,
// since a form such as Change password ends the sign-in that its repeat arrives with.
//
// Forms with files pass through. The board adds neither the same attachment nor the same imported task twice. So do exports, which change nothing.
func (s *site) idempotent(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if r.Method != http.MethodPost || !isPlainForm(r) || s.exportRoutes[c.Path()] {
			return next(c)
		}
		form, err := s.readForm(c)
		if errors.Is(err, errHugeSignedOutForm) && !publicForms.MatchString(c.Path()) {
			// Most likely a long text, typed while the session ended. After signing in it can be sent, or repeated.
			return askToSignIn(c)
		} else if err != nil {
			return err
		}
		submission := submissionOf(r.URL, form)
		if r.Header.Get(checkHeader) != "" {
			stored, err := s.board.Submissions.FirstReply(r.Context(), submission)
			return s.replay(c, stored, err)
		}
		if submission.Key == "" {
			return next(c)
		}
		var reply formReply
		stored, repeat, err := s.board.Submissions.Once(r.Context(), submission, func(ctx context.Context) []byte {
			reply = s.record(ctx, c, next)
			return reply.stored()
		})
		if repeat || err != nil {
			return s.replay(c, stored, err)
		}
		return reply.send(c)
	}
}

func submissionOf(address *url.URL, form url.Values) submission.Form {
	return submission.Form{Key: form.Get(views.FormKey), Content: address.RequestURI() + "\n" + withoutProofs(form).Encode()}
}

// formReply is a reply as it is stored for repeats.
type formReply struct {
	Status  int         `json:"status"`
	Headers http.Header `json:"headers"`
	Body    []byte      `json:"body"`
	// Reader is the email address of the only person who may be sent it again, if it is a page for somebody signed in.
	Reader string `json:"reader"`
}

// record is [capture] for a reply that will be stored.
func (s *site) record(ctx context.Context, c echo.Context, handle echo.HandlerFunc) formReply {
	reply := capture(ctx, c, handle)
	if len(reply.Body) > 0 && reply.Headers.Get(echo.HeaderSetCookie) == "" {
		reply.Reader = s.signedInEmail(c)
	}
	return reply
}

// capture runs a handler and returns its reply without sending it.
func capture(ctx context.Context, c echo.Context, handle echo.HandlerFunc) formReply {
	request, response := c.Request(), c.Response()
	defer func() {
		c.SetRequest(request)
		c.SetResponse(response)
	}()
	buffer := &replyBuffer{header: response.Header().Clone()}
	c.SetRequest(request.WithContext(ctx))
	c.SetResponse(echo.NewResponse(buffer, c.Echo()))
	c.Response().Status = http.StatusOK
	if err := handle(c); err != nil {
		c.Error(err)
	}
	return formReply{Status: c.Response().Status, Headers: buffer.header, Body: buffer.Bytes()}
}

// signedInEmail is empty for somebody who is not signed in.
func (s *site) signedInEmail(c echo.Context) string {
	me, err := s.signedInPerson(c)
	if err != nil {
		return ""
	}
	return me.Who().Email
}

// stored encodes the reply for repeats. It is nil for a server error, since the change may have been made after all,
// and a repeat must not then be told that it failed.
func (r formReply) stored() []byte {
	stored, err := json.Marshal(r)
	if err != nil || r.Status >= http.StatusInternalServerError {
		return nil
	}
	return stored
}

func (r formReply) send(c echo.Context) error {
	maps.Copy(c.Response().Header(), r.Headers)
	c.Response().WriteHeader(r.Status)
	_, err := c.Response().Write(r.Body)
	return err
}

// replay sends the first reply again, or says why it cannot.
func (s *site) replay(c echo.Context, stored []byte, err error) error {
	if errors.Is(err, submission.ErrReplyLost) {
		return s.showAlreadyDone(c)
	} else if err != nil {
		return err
	}
	var reply formReply
	if err := json.Unmarshal(stored, &reply); err != nil {
		return err
	}
	// A browser's history keeps what it posted. Going back after a sign-out must not show a token or a link again.
	if reply.Reader != "" && reply.Reader != s.signedInEmail(c) {
		return s.showAlreadyDone(c)
	}
	return reply.send(c)
}

func (s *site) showAlreadyDone(c echo.Context) error {
	var page bytes.Buffer
	if err := frame.AlreadyDone().Render(c.Request().Context(), &page); err != nil {
		return err
	}
	return c.HTMLBlob(http.StatusAlreadyReported, page.Bytes())
}

// replyBuffer is a response writer that keeps what it is given. [echo.Response] keeps the status.
type replyBuffer struct {
	bytes.Buffer
	header http.Header
}

func (b *replyBuffer) Header() http.Header { return b.header }
func (b *replyBuffer) WriteHeader(int)     {}
