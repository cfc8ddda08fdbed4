package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/notify"
)

// plant leaves behind what a thief would, and returns a function that counts how much of it still works.
func (m *team) plant(p boardtest.Person, name string) (working func() int) {
	ctx := m.t.Context()
	token := m.Assistant(p, account.NewToken{Assistant: name}).Token
	channel := must(m.Notifications.AddChannel(ctx, p.Actor, notify.NewChannel{Kind: notify.NtfyChannel, Address: "https://ntfy.example.com/" + name}))
	invitation := must(m.Accounts.Invite(ctx, p.Actor, name+"@example.com", board.Admin)).Secret
	return func() (n int) {
		session := must(m.Accounts.SignInWithSecret(ctx, must(m.Accounts.NewSignInSecret(ctx, p.Email)), ""))
		_, tokenErr := m.Accounts.ActorForToken(ctx, token, board.Scope{})
		_, invitationErr := m.Accounts.CheckInvitation(ctx, invitation)
		for _, err := range []error{tokenErr, invitationErr, m.Notifications.TestChannel(ctx, must(m.Accounts.ActorForSession(ctx, session.Secret)), channel.ID)} {
			if err == nil {
				n++
			}
		}
		return n
	}
}

func (m *team) wantWorking(want int, working func() int) {
	m.t.Helper()
	if got := working(); got != want {
		m.t.Errorf("%d of the token, channel and invitation work, want %d", got, want)
	}
}

func TestAResetRevokesWhatAThiefLeftUnlessTheAdminUnticksIt(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Admin)
	before, anas := m.plant(ben, "spy"), m.plant(m.ana, "helper")
	manage := m.tab.get("/people/manage?email="+ben.Email).shows("spy", "1 notification channel", "1 invitation or reset link").lacks("helper")
	link := manage.press("Create reset link", nil).oneTimeLink()
	m.wantWorking(0, before)

	// The thief still has the password until the link is used.
	meanwhile := m.plant(ben, "second-spy")
	newPassword := typing("password", "a new password")
	in := m.stranger().get(link).press("Save password", newPassword).follow()
	m.wantWorking(0, meanwhile)
	m.wantWorking(3, anas)
	m.tab.get("/account-changes").shows("Ana revoked spy", "Ben revoked second-spy")

	ben.Actor = must(m.Accounts.ActorForSession(t.Context(), in.tab.header.Get("Cookie")[len("docket_session="):]))
	kept := m.plant(ben, "kept")
	link = m.tab.get(manage.path).press("Create reset link", url.Values{"revoke": nil}).oneTimeLink()
	m.stranger().get(link).press("Save password", newPassword).is(http.StatusSeeOther)
	m.wantWorking(3, kept)

	// This serves an account that has no password to reset.
	m.tab.get(manage.path).click("Revoke all").shows("kept").press("Revoke all", nil).follow().lacks("kept")
	m.wantWorking(0, kept)
}

func TestChangingOnesOwnPasswordOffersToRevokeTheRest(t *testing.T) {
	m := newTeam(t)
	planted := m.plant(m.ana, "spy")
	account := m.tab.get("/account").shows("claude, spy").press("Change password", typing("current", boardtest.Password, "password", "a new password")).follow()
	m.wantWorking(3, planted)
	account.press("Change password", typing("current", "a new password", "password", "another password", "revoke", "on")).follow().lacks("spy")
	m.wantWorking(0, planted)
}

func TestAResetEndsOAuthGrantsAndUnredeemedCodes(t *testing.T) {
	a := newAuthority(t, nil)
	granted, code := a.connect(), a.allow(a.tab.get(a.request()))
	a.as(a.Person("Ben", board.Admin)).get("/people/manage?email="+a.ana.Email).press("Create reset link", nil).is(http.StatusOK)
	a.works(granted.Access, account.Address{Kind: account.FileAddress}, false)
	a.refresh(granted.Refresh).refusesWith("invalid_grant")
	a.redeem(code).refusesWith("invalid_grant")
}
