package web

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"
)

const (
	scriptHeader = "Docket-Script"
	statusHeader = "Docket-Status"
)

// isScripted reports whether one of the pages' own scripts made the request.
func isScripted(c echo.Context) bool { return c.Request().Header.Get(scriptHeader) != "" }

// statusInHeader gives the pages' own scripts a reply's status in a header. They can then read where a redirect leads
// without following it, and a refusal is not an error in the browser's console.
func statusInHeader(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if w := c.Response(); isScripted(c) {
			w.Before(func() {
				w.Header().Set(statusHeader, strconv.Itoa(w.Status))
				w.Status = http.StatusOK
			})
		}
		return next(c)
	}
}
