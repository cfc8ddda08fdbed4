package web_test

import (
	"net/http"
	"testing"

	"docket/board"
)

func TestAnImportsPreviewSaysWhoWillSeeItAndOffersPrivate(t *testing.T) {
	m := newTeam(t)
	outsider := m.as(m.Person("Max", board.Member))
	export := m.tab.get("/p/WEB/export.json").body
	for key, file := range map[string]string{"CSV": plan, "COPY": export} {
		preview := m.tab.importing(file, typing("project", key)).shows("Everybody on the team will see")
		if len(preview.all(attr("name", "private"))) != 1 {
			t.Errorf("%s: Private is not offered", key)
		}
		m.tab.importing(file, typing("project", key, "private", "on", "act", "import")).shows("Imported into "+key, "Only admins and its members")
		outsider.get("/p/" + key).is(http.StatusNotFound)
	}
	m.tab.importing(plan, typing("project", "WEB")).shows("Everybody on the team").lacks(`name="private"`)
	m.tab.importing(m.tab.get("/p/CSV/export.json").body, typing("project", "AGAIN")).shows("Only admins and its members").lacks(`name="private"`)
	m.staysUnchanged(func() {
		m.tab.importing(plan, typing("project", "WEB", "private", "on", "act", "import")).shows("WEB is open to the whole team")
	})
}
