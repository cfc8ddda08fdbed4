package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

// part narrows a page to the element with an id, which must be there.
func (p page) part(id string) page {
	t := p.tab.site.t
	t.Helper()
	if p.element = p.one(attr("id", id)); p.Data == "" {
		t.Fatalf("%s has no #%s", p.path, id)
	}
	p.body = p.text()
	return p
}

func (m *team) endAs(status board.Status, key, summary string) {
	must(m.FinishTask(m.t.Context(), m.claude.Actor, board.Finish{Task: key, Status: status, Summary: summary}))
}

// stall makes one task stuck for each reason. WEB-1 failed, and WEB-2 waits for it.
func (m *team) stall(word string) {
	failed := m.add(board.NewTask{Project: "WEB", Title: word})
	m.add(board.NewTask{Project: "WEB", Title: word, BlockedBy: []string{failed}})
	m.endAs(board.Failed, failed, word+" broke")
	m.claim(m.add(board.NewTask{Project: "WEB", Title: word}))
	m.add(board.NewTask{Project: "WEB", Title: word, Assignee: "claude"})
	m.add(board.NewTask{Project: "WEB", Title: word, Due: "2027-02-01"})
	leaver := m.Person("Lee", board.Member)
	m.ask(board.NewQuestion{Task: m.add(board.NewTask{Project: "WEB", Title: word}), Kind: board.Text, Prompt: word, To: []string{leaver.Email}})
	check(m.Accounts.UpdatePerson(m.t.Context(), m.ana.Actor, leaver.Email, account.PersonChange{Disabled: new(true)}))
	m.Clock.Advance(3 * time.Hour)
}

func TestANewBoardsOverviewLeadsToAProjectAnAssistantAndATask(t *testing.T) {
	s := newSiteAt(t, publicURL)
	ana, vera := s.as(s.Person("Ana", board.Admin)), s.as(s.Person("Vera", board.Viewer))
	vera.get("/").part("overview").shows("Ask an admin").lacks("New project")
	first := ana.get("/").part("overview").shows("No projects yet").lacks("(done)")
	first.click("Connect").shows("Create token")
	first.click("New project").press("Create project", typing("project_name", "Website", "project_key", "WEB"))
	vera.get("/").part("overview").shows("No tasks yet").lacks("New task")
	ana.get("/").part("overview").shows("(done)").click("New task").press("Add task", typing("title", "First"))
	ana.get("/").shows("No questions are waiting", "Nothing is stuck", "No assistant is working", "Nothing has ended").lacks("No tasks yet")
}

func TestTheOverviewHasMyOldestQuestionsAndThenThoseForAnyone(t *testing.T) {
	m := newTeam(t)
	ben := m.as(m.Person("Ben", board.Member))
	for i := range 7 {
		m.ask(board.NewQuestion{Kind: board.Text, Prompt: fmt.Sprint("Prompt ", i)})
		m.Clock.Advance(time.Minute)
	}
	m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Ben’s own", To: []string{"Ben"}})
	m.Clock.Advance(2 * time.Minute)
	m.tab.get("/").part("needs").shows("oldest wait 9 min", "Prompt 0", "Prompt 4", "2 more for you").lacks("Prompt 5", "Ben’s own")
	ben.get("/").part("needs").shows("oldest wait 2 min", "Ben’s own", "Question for anyone", "Prompt 3", "3 more for anyone").lacks("Prompt 4")
}

func TestEachStuckTaskSaysWhyAndItsButtonMendsIt(t *testing.T) {
	m := newTeam(t)
	m.stall("Deploy")
	row := func(id string) page { return m.tab.get("/").part("stuck-" + id) }
	row("WEB-2-blocked").shows("Held up by WEB-1").click("Remove blocker").press("Remove blocker", nil).is(http.StatusSeeOther)
	row("WEB-1-failed").shows("Deploy broke").press("Retry", nil).is(http.StatusSeeOther)
	row("WEB-3-lapsed").click("Reassign").shows("stays stuck until it is claimed").lacks("Nobody, so").press("Reassign", nil).is(http.StatusBadRequest).shows("Choose somebody.")
	row("WEB-3-lapsed").click("Reassign").press("Reassign", typing("assignee", "claude")).follow().part("stuck-WEB-3-lapsed").shows("Assigned to claude", "stuck until claimed")
	row("WEB-3-lapsed").shows("claude (Ana’s) let its claim lapse").click("Reassign").press("Reassign", typing("assignee", m.ana.Email)).is(http.StatusSeeOther)
	row("WEB-4-assignee_absent").shows("Ready for claude").click("Reassign").press("Reassign", nil).is(http.StatusSeeOther)
	form := row("WEB-5-overdue").shows("Was due Feb 1").click("Reschedule")
	m.staysUnchanged(func() {
		yesterday := m.Now().UTC().Add(-24 * time.Hour).Format(time.DateOnly)
		row("WEB-5-overdue").click("Reschedule").press("Reschedule", typing("due", yesterday)).is(http.StatusBadRequest).shows("That date has passed")
	})
	form.press("Reschedule", typing("due", "soon")).is(http.StatusBadRequest).press("Reschedule", typing("due", "2027-06-01")).is(http.StatusSeeOther)
	unanswerable := row("WEB-6-unanswerable").shows("Asked of Lee")
	unanswerable.click("Readdress").shows("Deploy")
	unanswerable.press("Dismiss", nil).follow().click("Hide settled").shows("Nothing is stuck")

	if m.task("WEB-1").Attempt != 2 || !m.task("WEB-2").Ready || m.task("WEB-3").Assignee.Name != "Ana" || m.task("WEB-4").Assignee != nil || m.task("WEB-5").Due != "2027-06-01" {
		t.Error("a button did not change its task")
	}
}

func TestAStuckTasksButtonsAreRefusedOnceItsStateHasChanged(t *testing.T) {
	m := newTeam(t)
	m.stall("Deploy")
	old := m.tab.get("/")
	unblock, reassign := old.part("stuck-WEB-2-blocked").click("Remove blocker"), old.part("stuck-WEB-3-lapsed").click("Reassign")
	must(m.Reopen(t.Context(), m.ana.Actor, "WEB-1", ""))
	m.endAs(board.Failed, "WEB-1", "Again")
	m.claim("WEB-3")
	m.staysUnchanged(func() {
		old.part("stuck-WEB-1-failed").press("Retry", nil).is(http.StatusConflict).shows("has been reopened")
		old.part("stuck-WEB-1-failed").press("Dismiss", nil).is(http.StatusConflict).shows("has been reopened")
		unblock.press("Remove blocker", nil).is(http.StatusConflict).shows("WEB-1 has been reopened", "Go ahead anyway")
		reassign.press("Reassign", typing("assignee", m.ana.Email)).is(http.StatusConflict).shows("has been claimed by claude")
	})
}

func TestWhatIsStuckIsPaged(t *testing.T) {
	m := newTeam(t)
	for i := range 31 {
		m.endAs(board.Failed, m.add(board.NewTask{Title: fmt.Sprint("Job ", i)}), "No")
	}
	first := m.tab.get("/").part("stuck").shows("Job 29").lacks("Job 30")
	first.click("Show more").part("stuck").shows("Job 30", "Back to the first").lacks("Job 29")
}

func TestEverybodySeesWhoIsWorking(t *testing.T) {
	m := newTeam(t)
	vera := m.as(m.Person("Vera", board.Viewer))
	m.add(board.NewTask{Title: "Spring article", Subtasks: []board.NewSubtask{{Title: "Draft"}}})
	m.update(board.TaskChange{ClaimID: m.claim("WEB-2"), StatusMessage: "Second paragraph"})
	m.ask(board.NewQuestion{ClaimID: m.claim(m.add(board.NewTask{Title: "Logo"})), Kind: board.Text, Prompt: "Which blue?"})
	m.Clock.Advance(4 * time.Minute)
	p := vera.get("/")
	p.part("working-WEB-2").shows("Draft", "Spring article", "claude", "Second paragraph", "4 min")
	p.part("waiting").shows("1 waiting for an answer", "Which blue?").lacks("Draft")
}

func TestWhatEndedStaysUntilTheNextVisitAndALiveUpdateIsNone(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Spring article", Subtasks: []board.NewSubtask{{Title: "Research"}, {Title: "Draft"}, {Title: "Edit"}}})
	m.tab.get("/")
	m.Clock.Advance(time.Hour)
	m.endAs(board.Completed, "WEB-2", "Nine sources")
	m.endAs(board.Failed, "WEB-3", "No style guide")
	for range 2 {
		m.Clock.Advance(time.Hour)
		m.staysUnchanged(func() { m.tab.with("Docket-Script", "1").get("/") })
	}
	for range 2 {
		m.tab.get("/").shows("in the last 3 hours").part("ended-in-WEB-1").shows("Spring article", "1 done, 1 failed", "1 still open", "Nine sources", "No style guide")
		m.Clock.Advance(2 * time.Minute)
	}
	m.Clock.Advance(time.Hour)
	m.tab.get("/").shows("Nothing has ended")

	m.endAs(board.Completed, m.add(board.NewTask{Title: "Logo"}), "Blue")
	m.Clock.Advance(time.Second)
	m.tab.get("/").part("ended").shows("Logo").press("Mark as seen", nil).follow().shows("Nothing has ended")
}

func TestAPrivateProjectLeavesNoTraceInTheOverviewOrMyTasks(t *testing.T) {
	m := newTeam(t)
	omar := m.Person("Omar", board.Member)
	m.stall("Open")
	look := func() string { return m.as(omar).get("/").withoutKeys() + m.as(omar).get("/my-tasks").withoutKeys() }
	before := look()

	m.Project(board.NewProject{Key: "HUSH", Name: secret, Private: true})
	m.claude = m.Assistant(m.ana, account.NewToken{Assistant: secret + "-bot", Scope: board.Scope{Project: "HUSH"}})
	m.furnish("HUSH", secret)
	if look() != before {
		t.Error("the pages changed with the private project")
	}
	for _, id := range []string{"needs", "stuck", "working", "ended"} {
		m.tab.get("/").part(id).shows("HUSH-")
	}
	m.as(omar).get("/t/WEB-2/unblock?blocker=HUSH-1").is(http.StatusNotFound).lacks(secret)
}

func TestTheOverviewIsLiveAndMendsInPlace(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/")
	ana.sees("main", "No tasks yet")
	ana.audit("the first steps")
	m.stall(strings.Repeat("한국어 long-title ", 9))
	m.furnish("WEB", "Plan")
	m.update(board.TaskChange{ClaimID: m.claim(m.add(board.NewTask{Title: "Index"})), Progress: new(10), StatusMessage: "Row 1 of 9"})
	ana.sees("#working", "Row 1 of 9")
	ana.sees("#working .holder", "claude")
	ana.audit("a busy overview")
	ana.audit("a busy overview, in the other colours")

	ana.until(`window.stayed = true`)
	ana.click("#stuck-WEB-2-blocked a", "Remove blocker")
	ana.sees("#prompt", "which failed")
	ana.audit("removing a blocker")
	ana.click("#prompt button", "Remove blocker")
	ana.until(`$("#stuck-WEB-2-blocked", "Blocker removed") && !$("#prompt")`)
	ana.click("#stuck-WEB-1-failed button", "Retry")
	ana.sees("#stuck-WEB-1-failed", "Retried")
	ana.audit("receipts")
	ana.click("#working .entry-title", "Index")
	ana.sees("#panel", "Row 1 of 9")
	ana.keys("\x1b")
	ana.until(`window.stayed && location.pathname === "/" && !$("#panel")`)
}
