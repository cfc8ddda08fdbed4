package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/wire"
	"docket/web/internal/views"
)

// live makes a page one that scripts keep up to date. It reads the projects' versions before the page's data,
// so that a change between the two causes an extra refresh and is never missed.
func (s *site) live(h handler) handler {
	return func(v visit) error {
		pulse, err := s.pulseOfPage(v)
		if err != nil {
			return err
		}
		noteCarriedState(v.ctx, pulse)
		v.ctx = views.WithLiveState(v.ctx, pulse)
		return h(v)
	}
}

// pulseOfPage reads only one project's version if the address names it. A post's reply carries the whole state.
func (s *site) pulseOfPage(v visit) (board.Pulse, error) {
	project := v.project()
	if key, _, isKey := strings.Cut(v.Param("task"), "-"); isKey {
		project = key
	}
	if project != "" && !isCarried(v.ctx) {
		// A refusal is left to the page, which words it better.
		if pulse, err := s.board.ProjectPulse(v.ctx, v.me, project); err == nil {
			return pulse, nil
		}
	}
	return s.board.Pulse(v.ctx, v.me)
}

const (
	// heartbeat keeps proxies from dropping a quiet stream, and lets a browser notice one that has died silently.
	heartbeat = 15 * time.Second
	// messageGap gathers a burst of changes into a few messages.
	messageGap = 400 * time.Millisecond
)

// streamChanges is the server-sent event stream at /live. It says only which projects have changed.
// The browser then fetches its pages again, so updates pass the same access checks as pages do.
func (s *site) streamChanges(v visit) error {
	w := v.Response()
	w.Header().Set(echo.HeaderContentType, "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w.Writer)
	var sent views.LiveState
	send := func(p board.Pulse) error {
		state := views.NewLiveState(p)
		message, err := json.Marshal(state.Since(sent))
		sent = state
		if err != nil {
			return err
		}
		_ = control.SetWriteDeadline(time.Now().Add(2 * heartbeat)) // not every writer has deadlines
		if _, err := fmt.Fprintf(w, "data: %s\n\n", message); err != nil {
			return err
		}
		defer time.Sleep(messageGap)
		return control.Flush()
	}
	// Each round starts by sending the present state, which serves as the heartbeat.
	for v.Request().Method == http.MethodGet {
		round, stop := context.WithTimeout(v.ctx, heartbeat)
		err := s.board.FollowPulse(round, v.me, send) // whatever ends it, the browser connects again and learns why
		if err != nil && !w.Committed && board.ErrorOf(err).Code == board.RateLimited {
			http.Error(w, string(board.RateLimited)+": "+err.Error(), wire.Refuse(w.Header(), err))
		}
		more := round.Err() != nil && v.ctx.Err() == nil
		stop()
		if !more {
			break
		}
	}
	return nil
}
