package web_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"docket/board"
)

type carriedPage struct {
	Status int
	HTML   string
	State  struct{ Waiting int }
}

// postForRegions posts as a script does. The first page is the post's own.
func (b tab) postForRegions(path string, form url.Values, regions ...string) (pages []carriedPage) {
	b.site.t.Helper()
	reply := b.with("Docket-Script", "1").with("Docket-Regions", strings.Join(regions, " ")).post(path, form)
	for line := range strings.Lines(reply.body) {
		var page carriedPage
		check(json.Unmarshal([]byte(line), &page))
		pages = append(pages, page)
	}
	if len(pages) != 1+len(regions) {
		b.site.t.Fatalf("the reply has %d pages", len(pages))
	}
	return pages
}

func (p carriedPage) must(t *testing.T, status int, text string) {
	t.Helper()
	if p.Status != status || !strings.Contains(p.HTML, text) {
		t.Errorf("wanted %d and %q, got %d: %.300s", status, text, p.Status, p.HTML)
	}
}

func TestAReplyCarriesThePresentRegionsEvenForARepeatOrARefusal(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	comment := typing("body", "Once", "form_key", "0123456789abcdef0123456789")
	pages := m.tab.postForRegions("/t/WEB-1/comment", comment, ".", "/p/WEB")
	pages[0].must(t, http.StatusSeeOther, "")
	pages[1].must(t, http.StatusOK, "Once")
	pages[2].must(t, http.StatusOK, `id="card-WEB-1"`)

	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Asked since"})
	pages = m.tab.postForRegions("/t/WEB-1/comment", comment, "/p/WEB")
	pages[0].must(t, http.StatusSeeOther, "")
	pages[1].must(t, http.StatusOK, "Asked since")
	if got := m.comments(); len(got) != 1 || pages[1].State.Waiting != 1 {
		t.Errorf("the comments are %q, and the inbox's count is %d", got, pages[1].State.Waiting)
	}

	pages = m.tab.postForRegions("/t/WEB-1/update", typing("due", "0027-01-15"), "/t/WEB-1")
	pages[0].must(t, http.StatusBadRequest, "four digits")
	pages[1].must(t, http.StatusOK, "Once")
}

func TestAReplyCarriesOnlyLivePagesThatItsSenderMayRead(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	m.Project(board.NewProject{Key: "HUSH", Private: true})
	hidden := m.add(board.NewTask{Project: "HUSH", Title: secret})
	ben := m.as(m.Person("Ben", board.Member))
	post := func(from tab, regions ...string) []carriedPage {
		return from.postForRegions("/t/WEB-1/update", typing("priority", "high"), regions...)[1:]
	}
	for _, page := range post(ben, "/p/HUSH", "/t/"+hidden, "/t/HUSH-99") {
		if page.Status != http.StatusNotFound || strings.Contains(page.HTML, secret) {
			t.Errorf("got %d: %.300s", page.Status, page.HTML)
		}
	}
	for _, page := range append(post(ben, "/live", "/account", "/healthz", "/inbox/arrivals"), post(m.stranger(), "/p/WEB")...) {
		if page.Status != 0 || page.HTML != "" {
			t.Errorf("got %d: %.300s", page.Status, page.HTML)
		}
	}
	m.staysUnchanged(func() {
		for _, regions := range []string{"p/WEB", m.url + "/p/WEB", "/ / / / /"} {
			ben.with("Docket-Script", "1").with("Docket-Regions", regions).post("/t/WEB-1/update", typing("priority", "low")).shows("takes up to 4 paths")
		}
	})
}

func TestACarriedOverviewIsNoVisit(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	m.tab.get("/")
	m.Clock.Advance(time.Hour)
	m.endAs(board.Completed, m.add(board.NewTask{Title: "Logo"}), "Blue")
	for _, priority := range []string{"high", "low"} {
		m.Clock.Advance(time.Hour)
		m.tab.postForRegions("/t/WEB-1/update", typing("priority", priority), "/")[1].must(t, http.StatusOK, "Logo")
	}
}

func TestAReplyThatCarriesABoardIsCompressed(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	script := m.tab.with("Docket-Script", "1").with("Docket-Regions", "/p/WEB").with("Accept-Encoding", "gzip")
	for _, path := range []string{"/t/WEB-1/update", "/watching/WEB-1", "/undo/x", "/comments/x/edit", "/views/x/update"} {
		if script.post(path, typing("watch", "yes")).header.Get("Content-Encoding") != "gzip" {
			t.Errorf("the reply to %s is not compressed", path)
		}
	}
}

func TestAnUpdateLeavesOutTheFrame(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	carried := m.tab.postForRegions("/t/WEB-1/update", typing("priority", "high"), "/p/WEB")[1].HTML
	for _, page := range []string{carried, m.tab.with("Docket-Update", "1").get("/p/WEB").body} {
		if !strings.Contains(page, `id="card-WEB-1"`) || strings.Contains(page, "inbox-link") || strings.Contains(page, "<script") {
			t.Errorf("got %.600s", page)
		}
	}
}
