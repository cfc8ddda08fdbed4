package web_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"docket/board"
)

const foreignPlan = "Task,Tehty,Tekijä\nDig,TRUE,Ola Berg\nSow,FALSE,\n"

func TestATablesRolesAreShownAndChosenWithoutScripts(t *testing.T) {
	m := newTeam(t)
	var again page
	m.staysUnchanged(func() {
		first := m.tab.importing(foreignPlan, typing("project", "WEB")).is(http.StatusOK).
			shows("2 open, 0 done, 0 assigned", "TRUE · FALSE", "No column gave a status", "may hold people").lacks("--field")
		m.tab.importing(foreignPlan, typing("project", "WEB", "field", "title=")).is(http.StatusBadRequest).shows("No column has titles", "Dig · Sow").lacks("--field")

		// What was not previewed is not imported.
		fields := first.one(attr("id", "import")).fields()
		fields.Set("act", "import")
		fields["field"] = []string{"", "done=Column B", "assignee=Column C"}
		again = m.tab.importing(foreignPlan, fields).is(http.StatusOK).shows("1 open, 1 done, 1 assigned").lacks("No column gave a status", "Imported into")
	})
	fields := again.one(attr("id", "import")).fields()
	fields.Set("act", "import")
	m.tab.importing(foreignPlan, fields).shows("Imported into WEB")
	if task := m.task("WEB-1"); task.Status != board.Completed {
		t.Errorf("the task is %s", task.Status)
	}
}

func TestInChromiumChoosingARoleMakesThePreviewAgain(t *testing.T) {
	m := newTeam(t)
	file := filepath.Join(t.TempDir(), "plan.csv")
	check(os.WriteFile(file, []byte(foreignPlan), 0o600))
	ana := m.browse(m.ana, "/import?project=WEB")
	ana.tab.ChooseFile("#field-file", file)
	ana.click("button", "Preview")
	ana.sees("#import-fields", "No column gave a status")
	ana.audit("a table's roles")
	ana.until(`(menu => (menu.focus(), menu.value = "done=Column B", menu.dispatchEvent(new Event("change", {bubbles: true}))))(document.getElementById("role-B"))`)
	ana.sees("#import-fields", "1 open, 1 done")
	ana.until(`document.activeElement.id === "role-B"`)
	ana.click("button", "Import 2 tasks")
	ana.sees("#imported", "Imported into WEB")
	ana.until(`!document.querySelector("#import-fields *")`)
	if task := m.task("WEB-1"); task.Status != board.Completed {
		t.Errorf("the task is %s", task.Status)
	}
}

func TestAnImportIntoANewProjectReadsDatesInTheImportersZone(t *testing.T) {
	m := newTeam(t)
	m.tab.chooseZone("Asia/Seoul")
	m.tab.importing("Task,Due\nDig,2026-03-14T20:00:00Z\n", typing("project", "NEW", "act", "import")).shows("Imported into NEW")
	m.tab.importing("Task,Due\nDig,2026-03-14T20:00:00Z\n", typing("project", "WEB", "act", "import")).shows("Imported into WEB")
	if east, west := m.task("NEW-1").Due, m.task("WEB-1").Due; east != "2026-03-15" || west != "2026-03-14" {
		t.Errorf("the task is due on %s in Seoul and on %s in UTC", east, west)
	}
}
