package web

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/account"
	"docket/board/notify"
	"docket/web/internal/static"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

// deviceCookieLife is the longest that browsers keep a cookie. Each sign-in starts it again.
const deviceCookieLife = 400 * 24 * time.Hour

// routePush adds what a browser needs to install Docket and to get pushes. It asks for most of that without a session.
func (s *site) routePush(r router) {
	for _, path := range static.RootPaths() {
		r.Match(readMethods, path, echo.WrapHandler(http.HandlerFunc(static.ServeRoot)))
	}
	r.Match(readMethods, "/push/key", s.sendPushKey)
	r.POST("/push/renew", s.public(s.renewDevice))
	r.form(views.OwnChannelsPath+"/device", s.live(s.showOwnNotifications), s.subscribe)
}

func (s *site) deviceCookieName() string {
	return views.If(s.https, "__Host-docket_device", "docket_device")
}

// deviceCookie returns the browser's lasting secret, or nothing if it has never subscribed. See [notify.Device].
func (s *site) deviceCookie(v visit) string {
	cookie, err := v.Cookie(s.deviceCookieName())
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (v visit) subscription() notify.Subscription {
	return notify.Subscription{Endpoint: v.form.Get("endpoint"), Key: v.form.Get("p256dh"), Auth: v.form.Get("auth")}
}

func (s *site) sendPushKey(c echo.Context) error {
	key, err := s.board.Notifications.PushKey(c.Request().Context())
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, key)
}

func (s *site) subscribe(v visit) error {
	device := notify.NewDevice{
		Subscription: v.subscription(), Name: accountview.BrowserName(v.Request().UserAgent()), Cookie: cmp.Or(s.deviceCookie(v), rand.Text()),
	}
	if _, err := s.board.Notifications.Subscribe(v.ctx, v.me, device); err != nil {
		return s.live(s.showOwnNotifications)(v.refused(err))
	}
	v.SetCookie(s.newCookie(s.deviceCookieName(), device.Cookie, deviceCookieLife))
	return v.goToChannels(views.ChannelAdded)
}

// renewDevice is for the service worker, which has cookies but no proof. So it is refused over plain HTTP, where other ports
// get the cookies too.
func (s *site) renewDevice(v visit) error {
	if !s.https {
		return &board.Error{Code: board.Forbidden, Message: "Over plain HTTP, only the Notifications page can renew a subscription."}
	}
	if err := s.board.Notifications.RenewDevice(v.ctx, s.deviceCookie(v), v.subscription()); err != nil {
		return err
	}
	return v.NoContent(http.StatusNoContent)
}

// resumeDevice ties the browser's pushes to its new session, or ends them if they are somebody else's.
func (s *site) resumeDevice(v visit, session account.Session) error {
	cookie := s.deviceCookie(v)
	if cookie == "" {
		return nil
	}
	me, err := s.board.Accounts.ActorForSession(v.ctx, session.Secret)
	if err != nil {
		return err
	}
	if err := s.board.Notifications.ResumeDevice(v.ctx, me, cookie); err != nil {
		return err
	}
	v.SetCookie(s.newCookie(s.deviceCookieName(), cookie, deviceCookieLife))
	return nil
}

// forgetDevice ends the pushes of a browser that signs out, even if its session has already expired.
func (s *site) forgetDevice(v visit) error {
	cookie := s.deviceCookie(v)
	if cookie == "" {
		return nil
	}
	if err := s.board.Notifications.ForgetDevice(v.ctx, cookie); err != nil {
		return err
	}
	s.clearCookie(v, s.deviceCookieName())
	return nil
}
