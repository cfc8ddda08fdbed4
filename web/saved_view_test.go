package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/savedview"
)

func (m *team) furnishViews(project, word string) {
	for _, shared := range []bool{true, false} {
		settings := savedview.Settings{Layout: savedview.Board, Label: word, Group: string(board.ByLabel)}
		must(m.Views.Add(m.t.Context(), m.ana.Actor, savedview.NewView{Project: project, Name: word, Shared: shared, Settings: settings}))
	}
}

func hasCards(t *testing.T, e element, want ...string) {
	t.Helper()
	if got := e.keys(); !slices.Equal(got, want) {
		t.Errorf("the tasks are %v; want %v", got, want)
	}
}

func TestAViewIsSavedOpenedChangedAndRemoved(t *testing.T) {
	m := newTeam(t)
	omar := m.as(m.Person("Omar", board.Member))
	m.add(board.NewTask{Title: "Hers", Assignee: "Ana", Labels: []string{"bug"}})
	m.add(board.NewTask{Title: "His", Assignee: "Omar", Labels: []string{"bug"}})
	m.add(board.NewTask{Title: "Unlabelled", Assignee: "Ana"})

	form := m.tab.get("/p/WEB/list?assignee=me&label=bug&sort=key").click("Save view").shows("Assigned to whoever reads it")
	long := typing("name", strings.Repeat("x", 101), "audience", "project")
	form.press("Save view", long).is(http.StatusRequestEntityTooLarge).keeps(long)
	path := form.press("Save view", typing("name", "My <b>bugs", "audience", "project")).is(http.StatusSeeOther).location()
	hasCards(t, m.tab.get(path).shows("My <b>bugs", "Edit view").element, "WEB-1")
	if sidebar := omar.get("/inbox").one(attr("href", path)).text(); squeeze(sidebar) != "My <b>bugs" {
		t.Errorf("the sidebar says %q", sidebar)
	}
	hasCards(t, omar.get(path).lacks("Edit view").element, "WEB-2")

	// An open page has the old name in its address.
	live := m.tab.get(path).one(attr("id", "list")).get("data-live")
	check(m.RenameLabel(t.Context(), m.ana.Actor, "WEB", board.LabelChange{Label: "bug", Name: "defect"}))
	check(m.UpdateColumn(t.Context(), m.ana.Actor, "WEB", board.ColumnPlan{Name: "Ready", Stage: board.ReadyStage}, board.ColumnPlan{Name: "Next", Stage: board.ReadyStage}))
	hasCards(t, m.tab.get(live).element, "WEB-1")
	m.tab.get(path).click("Key").shows("Changed", "Update for all")

	check(m.DeleteLabel(t.Context(), m.ana.Actor, "WEB", "defect"))
	broken := m.tab.get(live).shows("This view is out of date", "defect")
	hasCards(t, broken.element)
	mended := broken.click("Open it without that filter").press("Update for all", nil).follow().lacks("Changed")
	hasCards(t, mended.element, "WEB-1", "WEB-3")

	mended.click("Edit view").press("Save view", typing("name", "Mine", "audience", "me")).follow().shows("Mine", "Personal")
	omar.get(path).is(http.StatusNotFound).lacks("Mine")
	m.tab.get("/views").shows("Mine Personal")
	m.tab.get(path).click("Edit view").click("Remove view").press("Remove view", nil).follow().shows("The view is removed.").lacks("Mine")
}

func TestAViewerKeepsPersonalViews(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	form := m.as(m.Person("Vera", board.Viewer)).get("/p/WEB?group=parent").click("Save view").lacks("Everybody who")
	form.press("Save view", typing("name", "Trees", "audience", "project")).is(http.StatusForbidden)
	form.tab.get(form.path).press("Save view", typing("name", "Trees")).follow().shows("Trees", "No parent")
	m.tab.get("/views").lacks("Trees")
}

func TestNoPageTellsOfAViewOnceItsProjectIsHidden(t *testing.T) {
	m := newTeam(t)
	omar := m.Person("Omar", board.Member)
	m.Project(board.NewProject{Key: "HUSH"})
	m.add(board.NewTask{Project: "HUSH", Title: "Plan", Labels: []string{secret}})
	tab := m.as(omar)
	path := tab.get("/p/HUSH?label="+secret).click("Save view").press("Save view", typing("name", secret, "audience", "project")).location()
	_, id, _ := strings.Cut(path, "=")
	hidden := func() {
		t.Helper()
		for _, page := range []string{"/views", "/p/WEB", "/p/WEB?view=ID", "/p/WEB/list?from=ID", "/p/HUSH?view=ID", "/views/ID", "/views/ID/remove"} {
			const never = "0123456789abcdef0123456789abcdef"
			actual, fake := tab.get(strings.Replace(page, "ID", id, 1)).lacks(secret), tab.get(strings.Replace(page, "ID", never, 1))
			if actual.status != fake.status || strings.ReplaceAll(actual.withoutKeys(), id, never) != fake.withoutKeys() {
				t.Errorf("%s tells the view from one that never was", page)
			}
		}
		for _, form := range []string{"/views/" + id, "/views/" + id + "/update", "/views/" + id + "/remove", "/views/new/HUSH"} {
			tab.post(form, typing("name", "New")).is(http.StatusNotFound).lacks(secret)
		}
	}
	tab.get("/views").shows(secret)
	check(m.Accounts.SetPrivate(t.Context(), m.ana.Actor, "HUSH", true))
	hidden()
	check(m.Accounts.SetMembership(t.Context(), m.ana.Actor, "HUSH", omar.Email, account.PlainMembership))
	tab.get(path).shows(secret)
	check(m.Accounts.SetMembership(t.Context(), m.ana.Actor, "HUSH", omar.Email, account.NoMembership))
	hidden()
}

func TestARowFoldsAndShowsAllItsCards(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Twice", Labels: []string{"api", "web"}})
	for range 12 {
		m.add(board.NewTask{Title: "Chore"})
	}
	rows := m.tab.get("/p/WEB?group=label")
	if cards := rows.all(attr("data-key", "WEB-1")); len(cards) != 2 || cards[0].get("id") == cards[1].get("id") {
		t.Errorf("a task with two labels has %d cards, or they share an id", len(cards))
	}
	hasCards(t, rows.click("No label 12").shows("No label 12").element, "WEB-1", "WEB-1")
	alone := rows.click("2 more").shows("No label", "12 of 13").lacks("Twice")
	if n := len(alone.column("Ready").keys()); n != 12 {
		t.Errorf("the row has %d cards", n)
	}
	alone.click("All rows").shows("Twice")
	m.tab.get("/p/WEB?group=title").is(http.StatusBadRequest).shows("The grouping cannot be", "Twice")
}

func TestTheBoardSaysHowManyTasksEndedLongAgo(t *testing.T) {
	m := newTeam(t)
	done := func(title string) {
		must(m.MoveTask(t.Context(), m.ana.Actor, board.Move{Task: m.add(board.NewTask{Title: title}), Column: "Done"}))
	}
	done("Ancient")
	m.Clock.Advance((board.FoldDays + 1) * 24 * time.Hour)
	done("Recent")
	for _, path := range []string{"/p/WEB", "/p/WEB?group=assignee"} {
		m.tab.get(path).shows("Done 2", "Recent").lacks("Ancient").
			click("Show 1 that ended over 14 days ago").shows("Done 2", "Ancient").
			click("Hide what ended over 14 days ago").lacks("Ancient")
	}
	m.tab.get("/p/WEB?status=completed").shows("Ancient").lacks("days ago</a>")
}

func TestACardMovesOnlyWithinItsRow(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Hers", Assignee: "Ana"})
	m.add(board.NewTask{Title: "Nobody's"})
	ana := m.browse(m.ana, "/p/WEB?group=assignee")
	const hers, none = ".swimlane:not(#lane-none) ", "#lane-none "
	isIn := func(key, row, name string) { ana.sees(row+column(name)+" #card-"+key, "") }

	ana.drag("WEB-1", ana.find(none+column("Backlog"), ""), func() {
		ana.until(`getComputedStyle(document.querySelector("#lane-none")).pointerEvents === "none"`)
	})
	isIn("WEB-1", hers, "Ready")
	ana.drag("WEB-1", ana.find(hers+column("In progress"), ""), func() {})
	isIn("WEB-1", hers, "In progress")

	m.update(board.TaskChange{Task: "WEB-2", Column: "In progress"})
	isIn("WEB-2", none, "In progress")
	ana.tabTo("#card-WEB-1 h3 a", "")
	ana.keys("j")
	ana.focuses("#card-WEB-2 h3 a")
	ana.keys("H")
	isIn("WEB-2", none, "Ready")
	if task := m.task("WEB-1"); task.Column != "In progress" || task.Assignee.Name != "Ana" {
		t.Errorf("WEB-1 is in %s for %v", task.Column, task.Assignee)
	}
}
