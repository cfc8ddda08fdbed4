package web

import (
	"time"

	"github.com/labstack/echo/v4"

	"docket/board/zone"
	"docket/web/internal/views"
)

// zoneCookie is where local-time.js puts the browser's time zone.
const zoneCookie = "docket_zone"

// browserZone is empty for a browser without scripts, or with a zone that is unknown here.
func browserZone(c echo.Context) zone.Name {
	cookie, err := c.Cookie(zoneCookie)
	if err != nil {
		return ""
	}
	name, _ := zone.Parse(cookie.Value)
	return name
}

// now is the time in the reader's zone, from which a page takes its days.
func (s *site) now(v visit) time.Time { return s.board.Now().In(v.me.TimeZone().Location()) }

func (s *site) changeTimeZone(v visit) error {
	if err := s.board.Accounts.ChangeTimeZone(v.ctx, v.me, v.form.Get("time_zone")); err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return v.goTo(views.TimeZoneChanged.At("/account"))
}
