package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"docket/board"
)

func (m *team) completeAsClaude(key string) {
	must(m.FinishTask(m.t.Context(), m.claude.Actor, board.Finish{ClaimID: m.claim(key), Status: board.Completed}))
}

// ticking is what ticking a checkbox adds to its form.
func (p page) ticking(label string) url.Values {
	p.tab.site.t.Helper()
	box := p.one(attr("id", p.one(named("label", label)).get("for")))
	if box.get("type") != "checkbox" {
		p.tab.site.t.Fatalf("%s has no checkbox %q: %.2000s", p.path, label, p.text())
	}
	return typing(box.get("name"), box.get("value"))
}

func TestAPromptActsOnlyOnTheStateThatItWasOpenedOn(t *testing.T) {
	m := newTeam(t)
	ctx := t.Context()
	open := func() string { return m.add(board.NewTask{Title: "Plan", NeedsReview: true}) }
	claimed := func() string { key := open(); m.claim(key); return key }
	cancel := func(key string) { must(m.CancelTasks(ctx, m.ana.Actor, board.Cancel{Tasks: []string{key}})) }
	ended := func() string { key := open(); cancel(key); return key }
	claimAgain := func(key string) { must(m.TakeBack(ctx, m.ana.Actor, key)); m.claim(key) }
	addSubtask := func(key string) {
		m.update(board.TaskChange{Task: key, AddSubtasks: []board.NewSubtask{{Title: "Step"}}})
	}
	for _, c := range []struct {
		path, button string
		task         func() string
		meanwhile    func(key string)
		says         string
	}{
		{"take-back", "Take back", claimed, claimAgain, "has been claimed by claude"},
		{"take-back", "Take back", claimed, cancel, "has been asked to stop"},
		{"force-cancel", "Force cancel", claimed, claimAgain, "has been claimed by claude"},
		{"force-cancel", "Force cancel", claimed, func(key string) {
			must(m.FinishTask(ctx, m.ana.Actor, board.Finish{Task: key, Status: board.Completed}))
		}, "has ended as completed"},
		{"cancel", "Cancel task", open, m.completeAsClaude, "has gone to review"},
		{"fail", "Mark failed", open, func(key string) { m.claim(key) }, "has been claimed"},
		{"complete", "Complete", open, func(key string) { cancel(key); must(m.Reopen(ctx, m.ana.Actor, key, "")) }, "has been reopened"},
		{"reopen", "Reopen", ended, func(key string) { must(m.Reopen(ctx, m.ana.Actor, key, "")); cancel(key) }, "has been reopened"},
		{"delete", "Delete", open, addSubtask, "has gained a subtask"},
		{"move", "Backlog", open, cancel, "has ended as cancelled"},
	} {
		key := c.task()
		p := m.tab.get("/t/" + key + "/" + c.path)
		c.meanwhile(key)
		typed, before := url.Values{}, m.tab.get("/t/"+key).text()
		if p.fields().Has("note") {
			typed.Set("note", "Typed")
		}
		// The second press is the other half of a double click.
		for range 2 {
			p = p.press(c.button, typed)
			if p.status != http.StatusConflict {
				t.Errorf("%s, after it %s: status %d", c.path, c.says, p.status)
				break
			}
			if p.shows(c.says).keeps(typed).one(named("button", c.button)).Data == "" {
				break
			}
		}
		if m.tab.get("/t/"+key).text() != before {
			t.Errorf("%s changed a task that %s", c.path, c.says)
		}
	}
}

func TestAPromptGoesAheadAfterOtherNewsOrOnceTheChangeIsAccepted(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	claim := m.claim(key)
	p := m.tab.get("/t/" + key + "/take-back")
	m.update(board.TaskChange{ClaimID: claim, Progress: new(50), Priority: board.High})
	p.press("Take back", nil).follow()

	p = m.tab.get("/t/" + key + "/fail")
	m.claim(key)
	p = p.press("Mark failed", nil).is(http.StatusConflict)
	p.press("Mark failed", p.ticking("Go ahead anyway")).follow().shows("ended the task as failed")
	m.tab.get("/t/" + key + "/force-cancel").shows("has already ended").lacks("<button class=\"button danger\">")

	key = m.add(board.NewTask{Title: "Plan"})
	typed := typing("note", "Kept")
	m.tab.post("/t/"+key+"/reopen", typed).is(http.StatusConflict).shows("still open").keeps(typed)
	m.tab.get("/t/"+key+"/fail").press("Mark failed", typing("note", "Kept", "seen_task", "x")).is(http.StatusBadRequest).keeps(typed)
}

func TestAConfirmationCoversOnlyWhatItListed(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	m.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: "When?"})
	p := m.tab.get("/t/" + key + "/complete").shows("withdraws 1 open question")
	m.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: "Where?"})
	p = p.press("Confirm and complete", nil).is(http.StatusConflict).shows("has had a new question", "withdraws 2 open questions")
	p = p.press("Confirm and complete", nil).is(http.StatusConflict)
	p.press("Confirm and complete", p.ticking("Go ahead anyway")).follow().shows("Ana completed the task")
}

func TestTheListActsOnlyOnRowsAsItShowedThem(t *testing.T) {
	m := newTeam(t)
	for range 4 {
		m.add(board.NewTask{Title: "Plan"})
	}
	list := m.tab.get("/p/WEB/list")
	selecting := func(keys ...string) url.Values {
		return url.Values{"task": keys, "seen_task": list.fields()["seen_task"]}
	}
	m.completeAsClaude("WEB-1")
	list.press("Reopen", selecting("WEB-1")).is(http.StatusConflict).shows("WEB-1 has ended as completed")

	// Stopping a batch must work while assistants claim its tasks.
	prompt := list.press("Cancel tasks", selecting("WEB-2", "WEB-3"))
	m.claim("WEB-2")
	prompt.press("Cancel them", nil).follow()

	prompt = list.press("Cancel tasks", selecting("WEB-4"))
	m.update(board.TaskChange{Task: "WEB-4", NeedsReview: new(true)})
	m.completeAsClaude("WEB-4")
	prompt.press("Cancel them", nil).is(http.StatusConflict).shows("WEB-4 has gone to review")
}

func TestDroppingACardThatWasJustCompletedDoesNotReopenIt(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	ana := m.browse(m.ana, "/p/WEB")
	ana.drag(key, ana.find(column("Backlog")+" .cards", ""), func() { m.completeAsClaude(key) })
	ana.sees(".toast", "has ended as completed")
	ana.order("Done", key)
}

func TestTheFirstReasonForCancellingStays(t *testing.T) {
	m := newTeam(t)
	for _, second := range []string{"", "No reply"} {
		key := m.add(board.NewTask{Title: "Plan"})
		m.claim(key)
		p := m.tab.get("/t/"+key+"/cancel").press("Cancel task", typing("note", "Wrong customer")).follow()
		p.click("Force cancel").press("Force cancel", typing("note", second)).follow().shows(second)
		if got := m.task(key).Outcome.Summary; got != "Wrong customer" {
			t.Errorf("the summary is %q", got)
		}
	}
}
