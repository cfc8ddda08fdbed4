package web_test

import (
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"docket/board"
)

const webSettings = "/p/WEB/settings"

func (m *team) settings() board.Project {
	return must(m.ProjectSettings(m.t.Context(), m.ana.Actor, "WEB"))
}

func TestTwoAdminsEditingSettingsLoseNothing(t *testing.T) {
	m := newTeam(t)
	anas, dans := m.tab.get(webSettings), m.as(m.Person("Dan", board.Admin)).get(webSettings)
	theirs := typing("instructions", "\nTest first.\nThen ask.", "needs_review", "on", "lease", "1h0m0s")
	anas.press("Save settings", theirs).follow().shows("The settings are saved").keeps(theirs)

	mine := typing("name", "Site", "instructions", "Ship first.")
	m.staysUnchanged(func() {
		dans = dans.press("Save settings", typing("name", "", "instructions", "Ship first.")).is(http.StatusBadRequest)
		dans = dans.press("Save settings", typing("name", "Site")).is(http.StatusConflict).keeps(mine).shows("Their version", "Test first. Then ask.")
	})
	dans.press("Save settings", dans.ticking("Replace their instructions")).follow()
	if p := m.settings(); p.Name != "Site" || p.Instructions != "Ship first." || !p.NeedsReview || p.Lease != time.Hour {
		t.Errorf("got %+v", p)
	}
	m.tab.get(webSettings).press("Save settings", url.Values{"needs_review": nil}).follow()
	if m.settings().NeedsReview {
		t.Error("review is still on")
	}
}

func TestTwoAdminsEditingColumnsLoseNothing(t *testing.T) {
	m := newTeam(t)
	list := m.tab.get(webSettings).click("Columns")
	first, second, third := list.openRow("Edit Ready"), list.openRow("Edit Ready"), list.openRow("Edit Ready")

	bad := typing("name", "Review", "limit", "two", "stage", "ready")
	list.press("Add column", bad).is(http.StatusBadRequest).keeps(bad).press("Add column", typing("limit", "2")).follow().shows("The column is added")
	first.press("Save column", typing("limit", "5")).follow()
	m.staysUnchanged(func() {
		second.press("Save column", typing("limit", "3")).is(http.StatusConflict).shows("It is now: 5").keeps(typing("limit", "3")).
			press("Save column", nil).is(http.StatusConflict).ticking("Replace their limit")
	})
	second.press("Save column", typing("name", "Next")).follow().shows("The column is saved")
	third.press("Save column", typing("name", "Soon")).is(http.StatusNotFound).shows("just renamed").keeps(typing("name", "Soon"))

	moved := m.tab.post(webSettings+"/columns/move?column=Review", typing("direction", "earlier")).follow().shows("The column is moved")
	if focused := moved.one(func(e element) bool { return e.has("autofocus") }).get("aria-label"); focused != "Move Review earlier" {
		t.Errorf("the focus is on %q", focused)
	}
	want := []board.Column{
		{Name: "Review", Status: board.Working, Stage: board.ReadyStage, Limit: 2},
		{Name: "Next", Status: board.Working, Stage: board.ReadyStage, Limit: 5},
	}
	if got := m.settings().Columns[1:3]; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestRemovingAColumnSaysWhereItsTasksGo(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	edit := m.tab.get(webSettings + "/columns").openRow("Edit Ready")
	edit.click("Remove").shows("must stay").lacks("Remove column")
	m.tab.post(webSettings+"/columns", typing("name", "Soon", "stage", "ready")).follow()
	edit.click("Remove").shows("1 task", "move to “Soon”").press("Remove column", nil).follow().shows("The column is removed")
	if task := m.task(key); task.Column != "Soon" || !task.Ready {
		t.Errorf("the task is in %s, ready: %t", task.Column, task.Ready)
	}
}

func TestAPrivateProjectIsKeptToTheMembersThatAnAdminAdds(t *testing.T) {
	m := newTeam(t)
	ben, vera := m.Person("Ben", board.Member), m.Person("Vera", board.Viewer)
	access := m.tab.get(webSettings).click("Access")
	reviewer := typing("email", vera.Email, "membership", "reviewer")
	m.staysUnchanged(func() {
		access.press("Add", reviewer).is(http.StatusBadRequest).keeps(reviewer).shows("viewers cannot review")
	})
	access = access.press("Add", typing("email", ben.Email)).follow().press("Make reviewer", nil).follow().shows("Stop reviewing")

	key := m.add(board.NewTask{Title: "Plan", NeedsReview: true})
	must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{Task: key, Status: board.Completed}))
	if n := must(m.InboxCount(t.Context(), ben.Actor, board.ForMe)); n != 1 {
		t.Errorf("the reviewer has %d questions", n)
	}

	access = access.click("Make private").shows("ready again: Vera.").press("Make private", nil).follow().shows("now private")
	m.as(vera).get("/p/WEB").is(http.StatusNotFound)
	m.as(ben).get("/p/WEB").is(http.StatusOK)
	access = access.click("Remove").press("Remove", nil).follow().shows("The member is removed")
	m.as(ben).get("/p/WEB").is(http.StatusNotFound)
	access.click("Open to the team").press("Open to the team", nil).follow().shows("now open")
	m.as(vera).get("/p/WEB").is(http.StatusOK)
	m.tab.get("/account-changes").shows("Ana made WEB private", "made ben@example.com a reviewer of WEB", "removed ben@example.com from", "opened WEB")
}

func TestMergingAndDeletingLabelsAskFirst(t *testing.T) {
	m := newTeam(t)
	m.tab.get(webSettings).click("Labels").shows("No labels yet")
	key := m.add(board.NewTask{Title: "Plan", Labels: []string{"a/b?", "bug"}})
	list := m.tab.get(webSettings+"/labels").openRow("Rename a/b?").press("Rename label", typing("name", "defect")).follow().shows("is renamed")

	var question page
	m.staysUnchanged(func() {
		question = list.openRow("Rename defect").press("Rename label", typing("name", "Bug")).shows("Merge “defect” into “Bug”?")
	})
	list = question.press("Merge labels", nil).follow().shows("The labels are merged").lacks("defect")
	if labels := m.task(key).Labels; !slices.Equal(labels, []string{"bug"}) {
		t.Errorf("the labels are %q", labels)
	}
	list.click("Delete").shows("1 task").press("Delete label", nil).follow().shows("The label is deleted", "No labels yet")
}
