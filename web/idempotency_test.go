package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
)

var formKeys = regexp.MustCompile(`name="form_key" value="\w+"`)

// withoutKeys is a page's body less what is random in each of its forms.
func (p page) withoutKeys() string { return formKeys.ReplaceAllString(p.body, "") }

func TestAReloadShowsTheSameTokenOnlyToItsOwnerAndOnlyForADay(t *testing.T) {
	m := newTeam(t)
	form := m.tab.get("/connect")
	token := tokenPattern.FindString(form.press("Create token", nil).body)
	m.stop()
	m.Restart(time.Hour)
	m.serve(strings.TrimPrefix(m.url, "http://"))
	http.DefaultClient.CloseIdleConnections()
	ben := m.as(m.Person("Ben", board.Admin))

	m.staysUnchanged(func() {
		form.press("Create token", nil).is(http.StatusOK).shows(token)
		for _, other := range []tab{m.stranger(), ben} {
			history := form
			history.tab = other
			history.press("Create token", nil).shows("Already done").lacks(token)
		}
		m.Clock.Advance(24 * time.Hour)
		form.press("Create token", nil).shows("Already done").lacks(token)
	})
	m.tab.get("/connect").press("Create token", nil).is(http.StatusOK).lacks(token)
}

func TestAReloadedInvitationKeepsItsLink(t *testing.T) {
	m := newTeam(t)
	key := m.tab.get("/people").one(attr("action", "/people")).fields()
	key.Set("email", "ivy@example.com")
	link := regexp.MustCompile(`/join\?link=\w+`).FindString(m.tab.post("/people", key).body)
	m.tab.post("/people", key).shows(link)
	m.stranger().get(link).is(http.StatusOK).shows("ivy@example.com")
}

func TestAFormWithOtherContentOrAfterARefusalIsNoRepeat(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	blocker := url.Values{"form_key": {"one key"}, "add_blocker": {"WEB-2"}}
	m.staysUnchanged(func() { m.tab.post("/t/WEB-1/update", blocker).is(http.StatusNotFound) })
	m.add(board.NewTask{Title: "Groundwork"})
	m.tab.post("/t/WEB-1/update", blocker).is(http.StatusSeeOther)
	m.tab.post("/t/WEB-1/update", url.Values{"form_key": {"one key"}, "add_label": {"bug"}}).is(http.StatusSeeOther)
	if got := m.task("WEB-1"); len(got.BlockedBy) != 1 || len(got.Labels) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAskingWhatBecameOfAFormDoesNotSendIt(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	asker, comment := m.tab.with("Docket-Check", "1"), typing("form_key", "a key", "body", "Hello")
	m.staysUnchanged(func() { asker.post("/t/WEB-1/comment", comment).is(http.StatusNotFound) })
	m.tab.post("/t/WEB-1/comment", comment).is(http.StatusSeeOther)
	asker.post("/t/WEB-1/comment", comment).is(http.StatusSeeOther)
}

func TestAWrongCurrentPasswordIsRefusedEachTime(t *testing.T) {
	m := newTeam(t)
	account := m.tab.get("/account")
	for range 2 {
		account.press("Change password", typing("current", "a wrong guess", "password", boardtest.Password)).is(http.StatusForbidden)
	}
}
