package web_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
)

// stillAllowed matches what an admin can change in an archived project.
var stillAllowed = regexp.MustCompile(`/settings/(access|archive)|/blank$`)

// aboutAProject matches the addresses of a project, its tasks, its questions, its runs and so on.
var aboutAProject = regexp.MustCompile(`^/(p/HUSH|t|q|runs|comments|watching|views/new/HUSH|views/\w{32})(/|$|\?)`)

var aboutItsTasks = regexp.MustCompile(`^/(p/HUSH/(new|templates|schedules)|t/HUSH-|q/)`)

func TestAnArchivedProjectsPagesOfferNothingThatIsRefusedAndLeadToItsDeletion(t *testing.T) {
	m := newCompany(t, account.SignOn{})
	m.Project(board.NewProject{Key: "HUSH"})
	m.furnish("HUSH", secret)
	const settings = "/p/HUSH/settings/archive"
	before := m.tab.crawl("/p/HUSH")
	view := must(m.Views.Links(t.Context(), m.ana.Actor))[0].ID
	m.tab.post(settings, typing())

	refused := 0
	m.staysUnchanged(func() {
		m.tab.postEverything(before, aboutItsTasks, func(p page) {
			if p.status == http.StatusConflict && strings.Contains(p.withoutKeys(), "The project HUSH is archived") {
				refused++
			}
		})
	})
	if refused < 50 {
		t.Errorf("only %d forms were refused with the reason", refused)
	}
	for _, path := range []string{"/", "/inbox", "/my-tasks"} {
		if p := m.tab.get(path); p.status != http.StatusOK || strings.Contains(p.withoutKeys(), "HUSH") {
			t.Errorf("%s has status %d, or still shows the project", path, p.status)
		}
	}
	pages := m.tab.crawl("/projects/archived", "/p/HUSH?view="+view, "/views/"+view, "/views/new/HUSH")
	if len(pages["/t/HUSH-1"].all(attr("class", "archived-project notice needs-person"))) != 1 {
		t.Error("the list of archived projects does not lead to a task with the banner")
	}
	for path, p := range pages {
		if p.status >= http.StatusInternalServerError || aboutAProject.MatchString(path) && p.status >= http.StatusBadRequest {
			t.Errorf("%s: status %d", path, p.status)
		}
		if strings.Contains(p.body, `href="/views/`) && aboutAProject.MatchString(path) {
			t.Errorf("%s offers to save a view", path)
		}
		for _, form := range p.all(attr("method", "post")) {
			action := form.get("action")
			if aboutAProject.MatchString(action) && !stillAllowed.MatchString(action) && len(form.all(sendsItsForm)) > 0 {
				t.Errorf("%s offers %s", path, action)
			}
		}
	}

	if !pages["/t/HUSH-1"].one(attr("id", "palette")).has("data-writes") {
		t.Error("Ctrl+K offers no new task in the other projects")
	}

	if p := m.tab.post(settings+"/delete", typing("confirm_key", "WEB")); !strings.Contains(p.alert(), "Type HUSH") {
		t.Errorf("a wrong key gave %d %q", p.status, p.alert())
	}
	m.tab.post(settings+"/delete", typing("confirm_key", "HUSH"))
	if p := m.tab.get("/p/HUSH"); p.status != http.StatusNotFound {
		t.Errorf("the deleted project has status %d", p.status)
	}
	kept := 0
	for path, p := range m.tab.crawl("/decisions") {
		if p.status >= http.StatusBadRequest {
			t.Errorf("after the deletion, %s has status %d", path, p.status)
		}
		if strings.HasPrefix(path, "/decisions/") && strings.Contains(p.withoutKeys(), "HUSH (deleted)") {
			kept++
		}
	}
	if kept == 0 {
		t.Error("no decision of the deleted project can be read")
	}
}

func TestAnOpenBoardAndPanelSayWhetherTheirProjectIsArchived(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	ana := m.browse(m.ana, "/p/WEB")
	ana.click("#card-WEB-1", "")
	ana.sees("#watch", "")
	check(m.ArchiveProject(t.Context(), m.ana.Actor, "WEB", true))
	ana.sees("#task .archived-project", "WEB is archived")
	ana.until(`document.querySelectorAll("main > .archived-project").length === 1 && !document.querySelector("#watch, #save-view")`)
	check(m.ArchiveProject(t.Context(), m.ana.Actor, "WEB", false))
	ana.until(`!document.querySelector(".archived-project") && $("#watch")`)
}
