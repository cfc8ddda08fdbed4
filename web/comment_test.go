package web_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/board"
)

func (p page) holdsHTML(html string) page {
	p.tab.site.t.Helper()
	if !strings.Contains(p.body, html) {
		p.tab.site.t.Errorf("%s lacks %s", p.path, html)
	}
	return p
}

func TestACommentIsEditedAndDeletedWithoutScripts(t *testing.T) {
	m := newTeam(t)
	ben := m.as(m.Person("Ben", board.Member))
	path := "/t/" + m.add(board.NewTask{Title: "Launch"})
	ben.post(path+"/comment", typing("body", "Frist thoughts")).is(http.StatusSeeOther)
	edit := "/comments/" + m.task("WEB-1").Comments[0].ID + "/edit"
	m.tab.get(path).lacks(edit).holdsHTML(`aria-label="Delete comment"`)
	m.as(m.Person("Vi", board.Viewer)).get(path).lacks("/comments/")
	m.tab.post(edit, typing("body", "Ana's words")).is(http.StatusForbidden).shows("Only its author")

	form := ben.get(path).holdsHTML(edit).tab.get(edit).shows("Frist thoughts")
	form.press("Save", typing("body", " ")).is(http.StatusBadRequest)
	form.press("Save", typing("body", "First thoughts")).follow().shows("First thoughts", "edited a comment").lacks("Frist")
	// The same form, as a second tab would still have it.
	form = form.press("Save", typing("form_key", "", "body", "Other thoughts")).is(http.StatusConflict).shows("edited since", "First thoughts", "Other thoughts")
	form.press("Save", typing("body", "First thoughts, and others")).follow().shows("and others")
	m.tab.get("/search?q=thought").shows("Comment: First thoughts").holdsHTML("<mark>thoughts</mark>")

	m.tab.get(strings.Replace(edit, "/edit", "/delete", 1)).press("Delete comment", nil).follow().shows("deleted a comment by", "Ben").lacks("thoughts", "/comments/")
	form.press("Save", typing("body", "Second thoughts")).is(http.StatusNotFound).shows("Second thoughts")
}

func TestAHiddenTasksKeyLooksLikeOneThatNoTaskHas(t *testing.T) {
	m := newTeam(t)
	m.Project(board.NewProject{Key: "HUSH", Private: true})
	const text = "See HUSH-1, HUSH-2, NONE-1, UTF-8 and WEB-1"
	path := "/t/" + m.add(board.NewTask{Project: "WEB", Title: "Open", Description: text})
	m.add(board.NewTask{Project: "WEB", Title: "Neighbour", Description: "After WEB-1"})
	m.add(board.NewTask{Project: "HUSH", Title: secret, Description: "Because of WEB-1"})

	m.tab.get(path).holdsHTML(`See <a href="/t/HUSH-1" title="`+secret+`">HUSH-1</a>, HUSH-2`).shows("Mentioned in", "Neighbour")
	m.tab.get("/t/HUSH-1").shows("Mentioned in", "Open")

	outsider := m.as(m.Person("Omar", board.Member))
	want := "<p>" + strings.Replace(text, "WEB-1", `<a href="/t/WEB-1" title="Open">WEB-1</a>`, 1) + "</p>"
	outsider.get(path).holdsHTML(want).shows("Neighbour").lacks(secret, "/t/HUSH")
	m.staysUnchanged(func() {
		outsider.post("/p/WEB/preview", typing("text", text)).is(http.StatusOK).holdsHTML(want)
		outsider.post("/p/HUSH/preview", typing("text", "@Ana")).is(http.StatusNotFound)
		outsider.post("/p/WEB/preview", typing("text", strings.Repeat("x", 256<<10+1))).is(http.StatusRequestEntityTooLarge)
	})
}

func TestAPreviewShowsWhatWillBeSavedAndLosesNothing(t *testing.T) {
	m := newTeam(t)
	w := m.browse(m.ana, "/t/"+m.add(board.NewTask{Title: "Launch"}))
	w.click("#field-body", "")
	w.keys("**Hello** @Ana in WEB-1\r```go\rreturn \"x\" // why\r```")
	w.click("#comment [data-preview]", "Preview")
	w.sees("#comment .previewed .mention", "@Ana")
	w.sees("#comment .previewed .keyword", "return")
	w.audit("a preview")
	w.click("#add-comment", "")
	w.sees("#activity .prose a", "WEB-1")
	w.sees("#comment [aria-pressed=true]", "Write")
	w.holds("#field-body", "")

	w.click("#activity a", "Edit")
	w.focuses("#edit-body")
	w.keys("Oh, ")
	w.click("#prompt [data-preview]", "Preview")
	w.sees("#prompt .previewed", "Oh,")
	w.click("#prompt [data-preview]", "Write")
	w.focuses("#edit-body")
	w.click("#prompt button", "Save")
	w.sees("#activity .prose", "Oh,")
}

func TestANewTasksPreviewWorksOnABoardThatHasOpenedNoTask(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	ana := m.browse(m.ana, "/p/WEB")
	ana.click("#new-task", "")
	ana.click("#prompt textarea", "")
	ana.keys("After WEB-1")
	ana.until(`getComputedStyle($(".view-switch")).display === "flex"`)
	ana.until(`(document.addEventListener("docket:posting", () => window.endedUndo = true), true)`)
	ana.click("#prompt [data-preview]", "Preview")
	ana.sees(".previewed a", "WEB-1")
	ana.until(`!window.endedUndo`)

	// Its link is left to the browser, which opens another tab. A panel would cover the unsent form.
	ana.until(`(addEventListener("click", (event) => (window.leftAlone = !event.defaultPrevented, event.preventDefault())), true)`)
	ana.click(".previewed a", "WEB-1")
	ana.until(`window.leftAlone`)
}
