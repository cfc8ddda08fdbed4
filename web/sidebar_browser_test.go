package web_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/board"
)

func TestTheSidebarAndThePhonesBarReachEveryPlaceAmongSixtyProjects(t *testing.T) {
	m := newTeam(t)
	for i := range 59 {
		m.Project(board.NewProject{Key: fmt.Sprintf("P%02d", i), Name: fmt.Sprintf("Project %02d %s", i, strings.Repeat("long ", 8))})
	}
	const links = `[...document.querySelectorAll("#project-menu a[href^='/p/']")].filter(link => link.checkVisibility())`
	ana := m.browse(m.ana, "/my-tasks")
	ana.until(links + `.length === 10`)
	ana.click("#project-menu summary", "50 more")
	ana.click("#project-menu a", "Project 58")
	ana.sees("#project-menu [aria-current]", "Project 58")
	ana.until(links + `.length === 11`)
	ana.audit("sixty projects")
	for _, c := range []struct{ keys, path string }{{"gb", "/p/P58"}, {"gm", "/my-tasks"}, {"gi", "/inbox"}, {"go", "/"}} {
		ana.open("/p/P58/list").keys(c.keys)
		ana.until(`location.pathname === %s`, c.path)
	}

	ana.tab.Resize(390, 800)
	ana.open("/my-tasks")
	m.ask(board.NewQuestion{Project: "WEB", Kind: board.Text, Prompt: "Is it live?"})
	ana.sees("#inbox-count", "1")
	ana.until(`$(".places").getBoundingClientRect().bottom === innerHeight && !$("#project-menu")`)
	ana.click(".places button", "Projects")
	ana.click("#project-menu a", "Project 03")
	ana.sees(".sidebar .here", "Project 03")
	ana.until(`$(".columns").getBoundingClientRect().bottom <= $(".places").getBoundingClientRect().top`)
	ana.click(".places a", "Assistants")
	ana.sees("h1", "Assistants")
}
