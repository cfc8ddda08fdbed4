package web

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/wire"
	"docket/web/internal/views"
)

// live takes the pulse before a page is read. A change that comes between the two then costs a refresh, and is never missed.
func (s *site) live(h handler) handler {
	return func(v visit) error {
		s.pace.making.Add(1)
		defer s.pace.making.Add(-1)
		pulse, err := s.board.Pulse(v.ctx, v.me)
		if err != nil {
			return err
		}
		v.ctx = views.WithLiveState(v.ctx, pulse)
		return h(v)
	}
}

const (
	// heartbeat keeps proxies from dropping a quiet stream, and lets a browser notice one that has died silently.
	heartbeat = 15 * time.Second
	// pulseGap gathers a burst of changes into a few messages.
	pulseGap = 400 * time.Millisecond
)

// streamPulse tells a browser only that something has changed. Its pages then read themselves again, with every access check.
func (s *site) streamPulse(v visit) error {
	w := v.Response()
	w.Header().Set(echo.HeaderContentType, "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w.Writer)
	var told map[string]int64
	tell := func(p board.Pulse) (err error) {
		if !maps.Equal(p.Projects, told) {
			s.pace.wait(v.ctx)
			if p, err = s.board.Pulse(v.ctx, v.me); err != nil { // as it is now
				return err
			}
		}
		told = p.Projects
		message, err := json.Marshal(views.NewLiveState(p))
		if err != nil {
			return err
		}
		_ = control.SetWriteDeadline(time.Now().Add(2 * heartbeat)) // not every writer has deadlines
		if _, err := fmt.Fprintf(w, "data: %s\n\n", message); err != nil {
			return err
		}
		defer time.Sleep(pulseGap)
		return control.Flush()
	}
	// Each round starts by telling the pulse, which is the heartbeat.
	for v.Request().Method == http.MethodGet {
		round, stop := context.WithTimeout(v.ctx, heartbeat)
		err := s.board.FollowPulse(round, v.me, tell) // whatever ends it, the browser connects again and learns why
		if err != nil && !w.Committed && board.ErrorOf(err).Code == board.RateLimited {
			http.Error(w, string(board.RateLimited)+": "+err.Error(), wire.Refuse(w.Header(), err))
		}
		more := round.Err() != nil && v.ctx.Err() == nil
		if stop(); !more {
			break
		}
	}
	return nil
}
