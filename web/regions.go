package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/web/internal/views"
)

const (
	// regionsHeader lists the addresses of a page's live regions, with spaces between. live.js sends it with each post.
	regionsHeader = "Docket-Regions"
	// updateHeader marks the read of a region, which needs nothing around the page's main element.
	updateHeader = "Docket-Update"
	// redirectTarget stands in that list for the address that the post redirects to.
	redirectTarget = "."
	maxRegions     = 4
	// maxRegionSize is the largest page that a reply carries. The script fetches a larger one itself.
	maxRegionSize = 4 << 20
)

var errRegions = &board.Error{Code: board.Invalid, Message: fmt.Sprintf("%s takes up to %d paths on this site. Nothing was changed.", regionsHeader, maxRegions)}

// carriedPage is one line of a reply that carries regions. Its status is 0 if the region could not be carried.
type carriedPage struct {
	Status int    `json:"status"`
	HTML   string `json:"html"`
	// State is what the live stream would have said at the time, with the inbox's count.
	State *views.LiveState `json:"state,omitzero"`
}

type carriedPageKey struct{}

func isCarried(ctx context.Context) bool { return ctx.Value(carriedPageKey{}) != nil }

// noteCarriedState gives a live page's state to the reply that will carry the page, if any does.
func noteCarriedState(ctx context.Context, p board.Pulse) {
	if page, ok := ctx.Value(carriedPageKey{}).(*carriedPage); ok {
		page.State = new(views.NewLiveState(p))
	}
}

func asksForRegions(c echo.Context) bool {
	return c.Request().Method == http.MethodPost && isScripted(c) && c.Request().Header.Get(regionsHeader) != ""
}

// carryRegions saves a script the second round trip after a post. The reply is lines of JSON: first the post's own page,
// and then a page for each region. Each is sent when it is ready, so that a slow board does not hold up the panel over it.
//
// It comes before [site.idempotent], so that regions are never stored, and a repeat gets the present ones.
func (s *site) carryRegions(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !asksForRegions(c) || s.exportRoutes[c.Path()] {
			return next(c)
		}
		addresses := strings.Fields(c.Request().Header.Get(regionsHeader))
		for i, address := range addresses {
			if i == maxRegions || address != redirectTarget && localPath(address, "") == "" {
				return errRegions
			}
		}
		reply := capture(c.Request().Context(), c, next)
		if reply.Status >= http.StatusInternalServerError || reply.Headers.Get(proofNeededHeader) != "" {
			return reply.send(c)
		}
		w := c.Response()
		maps.Copy(w.Header(), reply.Headers)
		w.Header().Set(echo.HeaderContentType, "application/x-ndjson")
		w.Header().Set("X-Accel-Buffering", "no")
		w.WriteHeader(reply.Status)
		lines := json.NewEncoder(w)
		lines.SetEscapeHTML(false)
		if err := lines.Encode(carriedPage{Status: reply.Status, HTML: string(reply.Body)}); err != nil {
			return err
		}
		for _, address := range addresses {
			w.Flush()
			if address == redirectTarget {
				address, _, _ = strings.Cut(reply.Headers.Get(echo.HeaderLocation), "#")
			}
			if err := lines.Encode(s.readRegion(c, address)); err != nil {
				return err
			}
		}
		return nil
	}
}

// readRegion gets a page as a live update would, with the browser's cookies and through its route's own checks.
// It gives only a live page, or the page that says that there is none.
func (s *site) readRegion(c echo.Context, address string) carriedPage {
	var page carriedPage
	ctx, stop := context.WithCancel(context.WithValue(c.Request().Context(), carriedPageKey{}, &page))
	defer stop()
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, localPath(address, ""), http.NoBody)
	if err != nil || r.URL.Path == "" {
		return carriedPage{}
	}
	route := c.Echo().NewContext(r, nil)
	c.Echo().Router().Find(http.MethodGet, echo.GetPath(r), route)
	if !s.liveRoutes[route.Path()] {
		return carriedPage{}
	}
	r.Host, r.RemoteAddr = c.Request().Host, c.Request().RemoteAddr
	r.Header[echo.HeaderCookie] = c.Request().Header[echo.HeaderCookie]
	r.Header.Set(scriptHeader, "1") // or the overview would take it for a visit
	r.Header.Set(updateHeader, "1")
	w := &pageBuffer{header: http.Header{}, stop: stop}
	c.Echo().ServeHTTP(w, r)
	status, err := strconv.Atoi(w.header.Get(statusHeader))
	isLive := status == http.StatusOK && page.State != nil
	if err != nil || ctx.Err() != nil || !isLive && status != http.StatusNotFound {
		return carriedPage{}
	}
	page.Status, page.HTML = status, w.page.String()
	return page
}

var errRegionSize = errors.New("the region is too large to carry")

// pageBuffer is a response writer that keeps a page of up to [maxRegionSize].
type pageBuffer struct {
	page   strings.Builder
	header http.Header
	stop   context.CancelFunc
}

func (b *pageBuffer) Header() http.Header { return b.header }
func (b *pageBuffer) WriteHeader(int)     {}

func (b *pageBuffer) Write(p []byte) (int, error) {
	if b.page.Len()+len(p) > maxRegionSize {
		b.stop()
		return 0, errRegionSize
	}
	return b.page.Write(p)
}
