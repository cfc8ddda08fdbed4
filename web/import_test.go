package web_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/board"
)

const plan = "Title,Status,Assignee,Blocked by\n<b>Write</b>,Next,Annie,\nShip,Shipped,,Nothing\n"

// importing posts the import form as a browser without scripts does.
func (b tab) importing(content string, fields url.Values) page {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(must(form.CreateFormFile("file", "plan.csv")).Write([]byte(content)))
	for name, values := range fields {
		for _, value := range values {
			check(form.WriteField(name, value))
		}
	}
	check(form.Close())
	return b.with("Content-Type", form.FormDataContentType()).send(http.MethodPost, "/import", body.String())
}

func TestAnImportIsPreviewedAndThenMadeWithoutScripts(t *testing.T) {
	m := newTeam(t)
	member := m.as(m.Person("Max", board.Member))
	var preview page
	m.staysUnchanged(func() {
		preview = m.tab.importing(plan, typing("project", "WEB")).is(http.StatusOK).shows("2 tasks", "<b>Write</b>", "Next (new)", "Annie", "not in the file")
		m.tab.importing("Title\nCaf\xe9\n", typing("project", "WEB")).is(http.StatusBadRequest).shows("“Encoding”").lacks("--encoding")
		m.tab.importing(plan, typing("project", "no key")).is(http.StatusBadRequest).shows("like WEB")
		m.tab.importing(plan, typing("project", "WEB", "act", "import", "column_from", "Next", "column_to", "Needs input")).shows("cannot be put")
		m.tab.post("/import", typing("project", "WEB")).is(http.StatusBadRequest)
		m.tab.with("Sec-Fetch-Site", "cross-site").importing(plan, typing("project", "WEB", "act", "import")).is(http.StatusForbidden)
		member.importing(plan, typing("project", "WEB", "act", "import")).is(http.StatusForbidden)
		sentToSignIn(t, m.stranger().importing(plan, typing("project", "WEB", "act", "import")))
	})
	fields := preview.one(attr("id", "import")).fields()
	fields.Set("act", "import")
	m.tab.importing(plan, fields).is(http.StatusOK).shows("Imported into WEB", "2 tasks").click("Open the board").shows("Next", "<b>Write</b>")
	m.tab.get("/t/WEB-2").shows("Imported fields", "Shipped", "Nothing")
}

func TestExportsAreDownloadsForThoseWhoMayHaveThem(t *testing.T) {
	m, approval, visitors := privateTeam(t)
	for _, v := range visitors {
		for path, from := range map[string]standing{"/p/HUSH/export.json": admin, "/p/HUSH/export.csv": viewer} {
			p := v.tab.get(path)
			saved := strings.HasPrefix(p.header.Get("Content-Disposition"), "attachment; filename=HUSH-2027-03-01.")
			if may := v.standing >= from; saved != may || strings.Contains(p.body, "zebra plan") != may {
				t.Errorf("%s gets %d from %s", v.name, p.status, path)
			}
		}
	}
	must(m.AnswerQuestion(t.Context(), m.ana.Actor, board.NewAnswer{Question: approval}))
	m.tab.get("/q/" + approval).lacks("Imported")
	m.tab.importing(m.tab.get("/p/HUSH/settings/export").click("Export JSON").body, typing("project", "COPY", "act", "import")).shows("Imported into COPY")
	m.tab.get("/q/"+m.task("COPY-1").Questions[0].ID).shows("Approved", "Imported")
}

func TestAnExportWithOnlyTemplatesIsImportedIntoAnExistingProject(t *testing.T) {
	m := newTeam(t)
	must(m.AddProject(t.Context(), m.ana.Actor, board.NewProject{Key: "OLD", Name: "Old"}))
	must(m.Templates.AddStarter(t.Context(), m.ana.Actor, "OLD", "Article"))
	file := m.tab.get("/p/OLD/settings/export").click("Export JSON").body
	m.tab.importing(file, typing("project", "WEB")).shows("Also 1 template.", "Import 1 template")
	m.tab.importing(file, typing("project", "WEB", "act", "import")).shows("Imported into WEB", "Also 1 template.")
	m.tab.get("/p/WEB/templates/" + must(m.Templates.Get(t.Context(), m.ana.Actor, "WEB", "Article")).ID).shows("Find the trends in")
}

func TestInChromiumAFileIsChosenOnceMappedAndImported(t *testing.T) {
	m := newTeam(t)
	file := filepath.Join(t.TempDir(), "plan.csv")
	check(os.WriteFile(file, []byte(plan), 0o600))
	ana := m.browse(m.ana, "/import?project=WEB")
	ana.tab.ChooseFile("#field-file", file)
	ana.click("button", "Preview")
	ana.sees("#import-preview", "Import 2 tasks")
	ana.audit("an import's preview")
	ana.until(`(document.querySelector("[aria-label=Next]").value = "Ready", document.querySelector("[aria-label=Annie]").value = "ana@example.com", true)`)
	ana.click("button", "Import 2 tasks")
	ana.sees("#imported", "Imported into WEB")
	ana.until(`!document.querySelector("#import-preview *") && !document.querySelector("progress")?.checkVisibility()`)
	if task := m.task("WEB-1"); !task.Ready || task.Assignee.Email != "ana@example.com" {
		t.Errorf("the task is in %s, for %+v", task.Column, task.Assignee)
	}
	ana.click("button", "Preview")
	ana.sees("#import-preview", "2 tasks that came in before")
}
