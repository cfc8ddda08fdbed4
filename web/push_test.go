package web_test

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
)

const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"

func subscriptionOf(p *boardtest.Phone) url.Values {
	return typing("endpoint", p.Endpoint, "p256dh", p.Key, "auth", p.Auth)
}

// subscribedPhone is a site on HTTPS where Ana's phone has subscribed, and its session has since expired. The tab has only the
// device's cookie.
func subscribedPhone(t *testing.T) (*site, tab) {
	s := newSiteAt(t, "https://docket.example.com")
	phone := s.stranger().with("Cookie", "__Host-docket_session="+s.Person("Ana", board.Admin).Session).with("User-Agent", iPhone)
	subscription := boardtest.NewPhone(t)
	reply := phone.post(ownChannels+"/device", subscriptionOf(subscription)).is(http.StatusSeeOther)
	if c := reply.cookie; c.Name != "__Host-docket_device" || !c.HttpOnly || !c.Secure || c.MaxAge < 365*24*60*60 {
		t.Errorf("the cookie is %v", c)
	}
	phone.get(ownChannels).shows("Safari on iPhone", "Send test", "Remove").lacks(path.Base(subscription.Endpoint), subscription.Auth)
	s.Clock.Advance(31 * 24 * time.Hour)
	sentToSignIn(t, phone.get(ownChannels))
	return s, reply.tab
}

// signInAs gives a tab that has only the new session's cookie.
func (b tab) signInAs(name string) tab {
	return b.post("/login", typing("email", name+"@example.com", "password", boardtest.Password)).is(http.StatusSeeOther).tab
}

func TestADeviceFollowsItsOwnerIntoTheirNextSession(t *testing.T) {
	s, phone := subscribedPhone(t)
	laptop := s.stranger().signInAs("ana")
	again := phone.signInAs("ana")
	listed := func(b tab) string { return b.get(ownChannels).one(attr("class", "address")).text() }
	if there, here := listed(laptop), listed(again); !strings.HasPrefix(there, "http://127.0.0.1") || here != "This device" {
		t.Errorf("the laptop lists it as %q, and the phone as %q", there, here)
	}
	again.post("/logout", nil).is(http.StatusSeeOther)
	laptop.get(ownChannels).shows("None yet")
}

func TestSigningOutAfterTheSessionExpiredEndsTheDevice(t *testing.T) {
	s, phone := subscribedPhone(t)
	phone.post("/logout", nil).is(http.StatusSeeOther)
	s.stranger().signInAs("ana").get(ownChannels).shows("None yet")
}

func TestSomebodyElsesSignInEndsTheDevice(t *testing.T) {
	s, phone := subscribedPhone(t)
	s.Person("Ben", board.Member)
	phone.signInAs("ben").get(ownChannels).shows("None yet")
	s.stranger().signInAs("ana").get(ownChannels).shows("None yet")
}

func TestOnlyTheDeviceItselfRenewsItsSubscription(t *testing.T) {
	s, phone := subscribedPhone(t)
	renewed := boardtest.NewPhone(t)
	s.staysUnchanged(func() {
		s.stranger().post("/push/renew", subscriptionOf(renewed)).is(http.StatusNotFound)
		phone.with("Sec-Fetch-Site", "cross-site").post("/push/renew", subscriptionOf(renewed)).is(http.StatusForbidden)
		sentToSignIn(t, phone.post(ownChannels+"/device", subscriptionOf(renewed)))
	})
	phone.post("/push/renew", subscriptionOf(renewed)).is(http.StatusNoContent)
	origin, _, _ := strings.Cut(renewed.Endpoint, "/push/")
	s.stranger().signInAs("ana").get(ownChannels).shows("Channels 1", origin+"/…")
}

func TestOverPlainHTTPCookiesAloneChangeNoSubscription(t *testing.T) {
	m := newTeam(t)
	device := m.tab.post(ownChannels+"/device", subscriptionOf(boardtest.NewPhone(t))).is(http.StatusSeeOther).cookie
	otherPort := m.stranger().with("Cookie", "docket_session="+m.ana.Session+"; "+device.Name+"="+device.Value)
	m.staysUnchanged(func() {
		for _, path := range []string{"/push/renew", ownChannels + "/device"} {
			otherPort.post(path, subscriptionOf(boardtest.NewPhone(t))).is(http.StatusForbidden)
		}
	})
}
