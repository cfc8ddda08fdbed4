package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

func (w window) loseStorage() {
	w.site.t.Helper()
	w.until(`(localStorage.clear(), true)`)
}

func TestAnotherLocalServerCannotApproveWithWhatTheBrowserSendsIt(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?"})
	cookies := make(chan string, 1)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookies <- r.Header.Get("Cookie")
		must(io.WriteString(w, `<!DOCTYPE html><link rel="icon" href="data:,">`))
	}))
	t.Cleanup(other.Close)

	ana := m.browse(boardtest.Person{}, "/inbox")
	ana.click("[name=email]", "")
	ana.keys(m.ana.Email + "\t" + boardtest.Password + "\r")
	ana.sees("main", "Deploy?")
	ana.tab.Open(other.URL)
	thief := m.stranger().with("Cookie", <-cookies)
	m.staysUnchanged(func() { thief.get("/q/"+id).press("Approve", nil).is(http.StatusForbidden) })

	ana.open("/inbox").click(".decision button", "Approve")
	ana.sees("main", "Approved")

	folder := t.TempDir()
	ana.tab.DownloadTo(folder)
	m.add(board.NewTask{Title: "Exported task"})
	downloads := func(name string) {
		t.Helper()
		for limit := time.Now().Add(time.Minute); time.Now().Before(limit); time.Sleep(20 * time.Millisecond) {
			if content, _ := os.ReadFile(filepath.Join(folder, name)); strings.Contains(string(content), "Exported task") {
				return
			}
		}
		t.Fatalf("%s was not downloaded", name)
	}
	ana.open("/p/WEB/settings/export").click("a", "Export CSV")
	downloads("WEB-2027-03-01.csv")
	ana.open("/p/WEB/export.json").click("button", "Continue")
	downloads("WEB-2027-03-01.json")

	ana.open("/account").click("[name=current]", "")
	ana.keys(boardtest.Password + "\ta new password\r")
	ana.sees("main", "Your password is changed")
	ana.click("button[aria-label^='Your account']", "")
	ana.click("button", "Sign out")
	ana.sees("h1", "Sign in to Docket")
}

func TestABrowserThatLostItsStorageSignsInAgainAndLosesNothing(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/t/"+m.add(board.NewTask{Title: "Plan"}))
	ana.loseStorage()
	ana.click("#comment textarea", "")
	ana.keys("Typed with care")
	ana.click("button", "Add comment")
	ana.focuses("dialog [type=password]")
	ana.keys("\x1b")
	ana.until(`!$("dialog [type=password]") && !$("#comment").ariaBusy`)
	ana.holds("#comment textarea", "Typed with care")
	ana.click("button", "Add comment")
	ana.focuses("dialog [type=password]")
	ana.keys("a wrong guess\r")
	ana.sees("dialog", "not your password")
	ana.audit("signing in again")
	ana.keys(boardtest.Password + "\r")
	ana.sees(".timeline", "Typed with care")
	sentToSignIn(t, m.tab.get("/account"))

	// This form is sent by the browser itself. The address tells the console's reader to expect a refusal.
	ana.open("/account").loseStorage()
	ana.until(`$("form[action='/account']").action += "?refused"`)
	ana.click("#field-name", "")
	ana.keys(" Lind\r")
	ana.focuses("#sign-in-again [type=password]")
	ana.audit("a form that waits for a password")
	ana.keys(boardtest.Password + "\r")
	ana.holds("#field-name", "Ana Lind")
	ana.sees("main", "Signed-in browsers 1")
	ana.click("#field-name", "")
	ana.keys("gren\r")
	ana.sees("title, main", "Your name is saved")
	ana.until(`document.querySelector("#person-menu").textContent.includes("Ana Lindgren")`)
}

func TestWithoutAPasswordALostStorageIsMendedFromAnotherTab(t *testing.T) {
	c := newCompanyAt(t, account.SignOn{NoPasswords: true}, "")
	ana := c.browse(c.ana, "/t/"+c.add(board.NewTask{Title: "Plan"}))
	ana.loseStorage()
	ana.click("#comment textarea", "")
	ana.keys("Typed with care")
	ana.click("button", "Add comment")
	ana.sees("dialog a[target=_blank][href='/login']", "new tab")

	other := ana.newTab().open("/login")
	c.through(other, withAcme, anaAtAcme)
	other.sees("h1", "Overview")
	ana.until(`!$("dialog a[href='/login']") && ($("dialog button", "Continue").click(), true)`)
	ana.sees(".timeline", "Typed with care")
}

func TestWithoutScriptsThePasswordPageDoesNotAskForASignIn(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/t/"+m.add(board.NewTask{Title: "Plan"}))
	ana.until(`(localStorage.clear(), true)`)
	ana.withoutScripts().open("/t/WEB-1").click("#field-body", "")
	ana.keys("Hello")
	ana.tab.AllowFailedRequests() // the refusal is meant
	ana.click("#comment button", "Add comment")
	ana.sees("#sign-in-again", "needs your password")
	if text := must(evaluate[string](ana, `$("#sign-in-again").innerText`)); strings.Contains(text, "sign in again") {
		t.Errorf("the page says %q", text)
	}
}
