package web

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/inflight"
	"docket/web/internal/views"
)

// maxForm fits the longest text that the board takes, 1 MiB, which a form's encoding can make six times as long.
const maxForm = 8 << 20

// maxSignedOutForm fits every form that needs no sign-in. The longest holds a passkey's reply and a page to return to.
const maxSignedOutForm = 256 << 10

var (
	errBrokenForm = &board.Error{Code: board.Invalid, Message: "This form could not be read, so nothing was changed. Load its page again and resend it."}
	errHugeForm   = &board.Error{
		Code:    board.TooLarge,
		Message: fmt.Sprintf("This form holds more than %d MiB, so nothing was changed. Go back and shorten it.", maxForm>>20),
	}
	errHugeSignedOutForm = &board.Error{
		Code:    board.TooLarge,
		Message: fmt.Sprintf("Before you sign in, a form can hold %d KiB, so nothing was changed. Go back and shorten it.", maxSignedOutForm>>10),
	}
)

// isPlainForm is false for a form with files.
func isPlainForm(r *http.Request) bool {
	kind, _, _ := mime.ParseMediaType(r.Header.Get(echo.HeaderContentType))
	return kind == echo.MIMEApplicationForm
}

// readForm returns what was posted, with the line endings that were typed: browsers send every one as CRLF.
// Only the first call reads the body.
func (s *site) readForm(c echo.Context) (url.Values, error) {
	r := c.Request()
	switch {
	case r.Method != http.MethodPost:
		return nil, nil
	case !isPlainForm(r):
		return nil, errBrokenForm
	case r.PostForm != nil:
		return r.PostForm, nil
	}
	if err := s.parseForm(c); err != nil {
		inflight.Discard(r, 5*maxForm) // a browser that is cut off while sending shows no page at all
		return nil, err
	}
	for _, values := range r.PostForm {
		for i, value := range values {
			values[i] = strings.ReplaceAll(value, "\r\n", "\n")
		}
	}
	return r.PostForm, nil
}

// parseForm looks at who is sending before it reads, since a stranger may send much less.
func (s *site) parseForm(c echo.Context) error {
	r := c.Request()
	limit, huge := int64(maxSignedOutForm), errHugeSignedOutForm
	me, err := s.signedInPerson(c)
	if err == nil {
		inflight.Identify(r, me)
		limit, huge = maxForm, errHugeForm
	} else if !errors.Is(err, board.ErrCredential) {
		return err
	}
	if r.ContentLength > limit {
		return huge
	}
	body := r.Body
	defer func() { r.Body = body }()
	r.Body = http.MaxBytesReader(c.Response().Writer, body, limit)
	err = r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return huge
	} else if err != nil {
		return inflight.Refusal(err, errBrokenForm)
	}
	return nil
}

// splitList splits what was typed as a list, and leaves out blank items, such as one after a final separator.
func splitList(text, separator string) []string {
	return slices.DeleteFunc(strings.Split(text, separator), func(item string) bool { return strings.TrimSpace(item) == "" })
}

// typedLabels passes on a field of labels whole, since only the board knows which commas separate them.
func typedLabels(text string) []string {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []string{text}
}

// seen is what a field held when the form was shown, or the newer value that the person has since accepted.
func (v visit) seen(name string) string { return views.SeenIn(v.form, name) }

// contextWithSeen is the context for an action on one task. With it the board refuses if the task is not as the form showed it.
func (v visit) contextWithSeen() (context.Context, error) {
	text := v.seen(views.TaskState)
	if text == "" {
		return v.ctx, nil
	}
	seen, err := board.ParseSeen(text)
	return board.WithSeen(v.ctx, seen), err
}

// seenRows gives the state that the list showed for each selected task.
func (v visit) seenRows() (selected []board.Seen, _ error) {
	for _, text := range v.form[views.SeenPrefix+views.TaskState] {
		seen, err := board.ParseSeen(text)
		if err != nil {
			return nil, err
		}
		if slices.Contains(v.form["task"], seen.Task) {
			selected = append(selected, seen)
		}
	}
	return selected, nil
}
