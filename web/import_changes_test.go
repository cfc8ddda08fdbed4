package web_test

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"docket/board"
)

func (w window) chooseFile(content string) {
	file := filepath.Join(w.site.t.TempDir(), "plan.csv")
	check(os.WriteFile(file, []byte(content), 0o600))
	w.tab.ChooseFile("#field-file", file)
}

func TestOnlyWhatWasPreviewedIsImported(t *testing.T) {
	m := newTeam(t)
	const previewed = "Title,Due\nDig,2027-03-14\n"
	preview := m.tab.importing(previewed, typing("project", "WEB"))
	for _, changed := range []struct {
		file   string
		fields url.Values
	}{
		{"Title,Due\nSow,2027-03-14\n", nil},
		{previewed, typing("project", "NEW")},
		{previewed, typing("header", "none")},
		{previewed, typing("encoding", "windows-1252")},
		{previewed, typing("dates", "day-first")},
		{plan, nil}, // it lacks the previewed file's column
	} {
		fields := preview.one(attr("id", "import")).fields()
		fields.Set("act", "import")
		for name := range changed.fields {
			fields.Set(name, changed.fields.Get(name))
		}
		m.staysUnchanged(func() { m.tab.importing(changed.file, fields).shows("Nothing was imported", "Who sees it") })
	}
}

func TestInChromiumAPreviewThatIsOnItsWayGivesWayToAChange(t *testing.T) {
	for want, change := range map[string]func(window){
		"<b>Write</b>":    func(w window) { w.chooseFile(plan) },
		"the new project": func(w window) { w.do(chromedp.SendKeys("#field-project", "X")) },
	} {
		t.Run(want, func(t *testing.T) {
			ana, network := newTeam(t).browseBadly("/import?project=WEB")
			ana.until(`(send => window.fetch = (address, init) => (window.signal = init?.signal, send(address, init)))(fetch)`)
			network.set(networkHangs)
			ana.chooseFile(foreignPlan)
			ana.click("button", "Preview")
			ana.sees("#import-status", "Reading the file")
			change(ana)
			ana.until(`signal.aborted`)
			ana.click("button", "Preview")
			close(network.release)
			ana.sees("#import-preview", want)
		})
	}
}

func TestInChromiumImportWorksWhileAPreviewIsOnItsWay(t *testing.T) {
	m := newTeam(t)
	ana, network := m.browseBadly("/import?project=WEB")
	ana.chooseFile(plan)
	ana.click("button", "Preview")
	ana.sees("#import-preview", "Import 2 tasks")
	network.set(networkHangs)
	ana.choose("[aria-label=Next]", "Ready")
	ana.sees("#import-status", "Reading the file")
	ana.click("button", "Import 2 tasks")
	close(network.release)
	ana.sees("#imported", "2 tasks")
	if task := m.task("WEB-1"); !task.Ready {
		t.Errorf("the task is in %s", task.Column)
	}
}

func TestInChromiumChoicesOutlastAChangeOfRole(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/import?project=NEW")
	ana.chooseFile("Title,Status,Assignee,Huom\nDig,Next,Annie,deep\nSow,Tehty2,,thin\n")
	ana.click("button", "Preview")
	ana.sees(".import-counts", "2 open, 0 done")
	ana.click("[name=private]", "")
	ana.choose("[aria-label=Annie]", "Ana")
	ana.choose("[aria-label=Next]", "Ready")
	ana.choose("[aria-label=Tehty2]", "Done")
	ana.sees(".import-counts", "1 open, 1 done")
	ana.sees("[aria-label=Next]", "Next (new)")
	ana.choose("#role-D", "Labels")
	ana.click("button", "Import 2 tasks")
	ana.sees("#imported", "NEW is private")
	if dig, sow := m.task("NEW-1"), m.task("NEW-2"); !dig.Ready || dig.Assignee.Email != "ana@example.com" || len(dig.Labels) != 1 || sow.Status != board.Completed {
		t.Errorf("the tasks are %+v and %+v", dig.Card, sow.Card)
	}
}

func TestInChromiumARefusalIsInSightAndItsAnswerMakesThePreview(t *testing.T) {
	m := newTeam(t)
	ana, network := m.browseBadly("/import?project=WEB")
	ana.tab.Resize(390, 600)
	const refusalInSight = `(box => box?.top > 0 && box.bottom < innerHeight)($("#import-status .notice", %s)?.getBoundingClientRect())`
	ana.chooseFile("Task,Due,Assignee\nDig,26-Mar-14,Annie\n")
	ana.click("button", "Preview")
	ana.until(refusalInSight, "Year first")
	ana.choose("#field-dates", "Year first")
	ana.sees("#import-preview", "2026-03-14")

	ana.choose("#role-A", "Keep as text")
	ana.until(refusalInSight, "No column has titles")
	ana.until(`!$("button", "Import") && !$(".import-counts", "open")`)

	network.set(networkDown)
	ana.choose("#role-A", "Title")
	ana.until(refusalInSight, "Nothing was imported")
}

func TestInChromiumAMenuStaysWhereItIsWhenItGetsARole(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/import?project=WEB")
	ana.tab.Resize(390, 600)
	ana.chooseFile(foreignPlan)
	ana.click("button", "Preview")
	ana.find("#role-C", "")
	ana.until(`(window.menu = $("#role-C"), menu.scrollIntoView({block: "center"}), menu.focus(), window.was = menu.getBoundingClientRect().top)`)
	ana.choose("#role-C", "Assignee")
	ana.sees(".import-counts", "1 assigned")
	ana.until(`document.activeElement === menu && Math.abs(menu.getBoundingClientRect().top - was) < 2`)
	ana.until(`[...document.querySelectorAll("[name=field]")].map(menu => menu.id).join() === "role-A,role-B,role-C"`)
}
