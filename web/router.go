package web

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

var readMethods = []string{http.MethodGet, http.MethodHead}

// router adds routes. Those of get, form and upload need a person who is signed in.
type router struct {
	*echo.Echo
	site *site
}

func (r router) get(path string, h handler) { r.Match(readMethods, path, r.site.private(h)) }

func (r router) form(path string, show, submit handler) {
	r.get(path, show)
	r.POST(path, r.site.private(submit))
}

// upload is form for a handler that reads the files from the request's body itself.
func (r router) upload(path string, show, submit handler) {
	r.get(path, show)
	r.POST(path, r.site.privateUpload(submit))
}

// setRoutePattern puts the matched route in the request, as [http.ServeMux] does, so that the server's metrics can name it.
func setRoutePattern(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Request().Pattern = c.Path()
		return next(c)
	}
}
