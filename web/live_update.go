package web

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/zone"
	"docket/web/internal/updates"
	"docket/web/internal/views"
	boardview "docket/web/internal/views/board"
)

// commonPage is all that a board or a list depends on, if it shows nothing personal and its reader sees the project.
type commonPage struct {
	address string
	role    board.Role
	zone    zone.Name
}

// renderedPage is a page that several browsers get.
type renderedPage struct {
	gzipped []byte
	began   time.Time
}

type updateQueue = updates.Queue[commonPage, renderedPage]

// newUpdateQueue leaves half the cores to calls.
func newUpdateQueue() *updateQueue {
	return updates.NewQueue[commonPage, renderedPage](max(1, runtime.GOMAXPROCS(0)/2))
}

// isQueued reports whether a request is a live update. One that a post's reply carries is somebody's own change, and never waits.
func isQueued(c echo.Context) bool {
	return c.Request().Header.Get(updateHeader) != "" && c.Request().Method == http.MethodGet && !isCarried(c.Request().Context())
}

// isShared reports whether a request is a live update that others may be given too. It is compressed once for them all.
func isShared(c echo.Context) bool {
	return isQueued(c) && (c.Path() == boardRoute || c.Path() == listRoute) && boardview.IsImpersonal(c.QueryParams()) &&
		strings.Contains(c.Request().Header.Get(echo.HeaderAcceptEncoding), "gzip")
}

// queued makes a page's live updates wait for their turn.
func (s *site) queued(show handler) handler {
	return func(v visit) error {
		arrived := time.Now()
		switch {
		case isShared(v):
			return s.sendShared(v, show, arrived)
		case isQueued(v):
			return s.updates.Run(v.ctx, func() error {
				noteWait(v, time.Since(arrived))
				return show(v)
			})
		}
		return show(v)
	}
}

var errNotShared = errors.New("a refusal is only for its own reader")

func (s *site) sendShared(v visit, show handler, arrived time.Time) error {
	var own formReply
	key := commonPage{v.Request().URL.RequestURI(), v.me.Role(), v.me.TimeZone()}
	page, err := s.updates.Share(v.ctx, key, func() (page renderedPage, err error) {
		page.began = time.Now()
		v.ctx = views.WithoutFormKeys(v.ctx)
		own = capture(v.ctx, v.Context, func(echo.Context) error { return show(v) })
		if own.Status != http.StatusOK {
			return page, errNotShared
		}
		page.gzipped, err = gzipped(own.Body)
		return page, err
	})
	if errors.Is(err, errNotShared) {
		return own.send(v.Context)
	} else if err != nil {
		return err
	}
	// Access is checked after the read, so that nobody is shown what was written since they lost it.
	if _, err := s.board.ProjectPulse(v.ctx, v.me, v.project()); err != nil {
		return err
	}
	noteWait(v, page.began.Sub(arrived))
	v.Response().Header().Set(echo.HeaderContentEncoding, "gzip")
	v.Response().Header().Add(echo.HeaderVary, echo.HeaderAcceptEncoding)
	return v.HTMLBlob(http.StatusOK, page.gzipped)
}

// noteWait tells the browser's developer tools, and the benchmark, how long an update was queued.
func noteWait(v visit, waited time.Duration) {
	v.Response().Header().Set("Server-Timing", fmt.Sprint("queue;dur=", waited.Milliseconds()))
}

func gzipped(page []byte) ([]byte, error) {
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(page)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
