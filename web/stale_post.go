package web

import (
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	// timeHeader is the server's time in Unix milliseconds. A script's post carries its estimate, and each reply the true one.
	timeHeader = "Docket-Time"
	// maxPostAge is under the 10 seconds after which a page says "Not saved" and offers Discard.
	maxPostAge = 8 * time.Second
	// maxPostLead allows for the clocks of several nodes.
	maxPostLead = 2 * time.Second
)

// refuseStalePosts turns away a script's post that was held up by a stalled server or a proxy, since the person may have
// discarded it meanwhile. A page that still wants the change sends it again at once. A post from the future is turned away too,
// so that a browser whose clock is wrong learns the right time.
func refuseStalePosts(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !isScripted(c) {
			return next(c)
		}
		w := c.Response()
		w.Before(func() { w.Header().Set(timeHeader, strconv.FormatInt(time.Now().UnixMilli(), 10)) })
		sent, err := strconv.ParseInt(c.Request().Header.Get(timeHeader), 10, 64)
		age := time.Since(time.UnixMilli(sent))
		if err == nil && (age > maxPostAge || age < -maxPostLead) {
			return c.NoContent(http.StatusRequestTimeout)
		}
		return next(c)
	}
}
