package web_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/schedule"
	"docket/board/template"
)

// furnishTemplate adds a template of four steps, with an active schedule and a paused one.
func (m *team) furnishTemplate(project, word string) {
	ctx := m.t.Context()
	t := must(m.Templates.AddStarter(ctx, m.ana.Actor, project, "Article"))
	must(m.Templates.Update(ctx, m.ana.Actor, project, t.ID, template.Change{Name: word}))
	n := schedule.NewSchedule{Project: project, Template: word, Cron: "0 9 * * 1", Inputs: map[string]string{"topic": word}}
	must(m.Schedules.Add(ctx, m.ana.Actor, n))
	n.Cron = "*/30 9-17 * * *"
	must(m.Schedules.Pause(ctx, m.ana.Actor, must(m.Schedules.Add(ctx, m.ana.Actor, n)).ID))
}

// addStarter adds the Article starter from the page, and returns its address.
func (m *team) addStarter() string {
	m.t.Helper()
	path, _, _ := strings.Cut(m.tab.get("/p/WEB/templates").press("Add Article", nil).is(http.StatusSeeOther).location(), "?")
	return path
}

func (m *team) article() template.Template {
	return must(m.Templates.Get(m.t.Context(), m.ana.Actor, "WEB", "Article"))
}

func (m *team) schedules() []schedule.Schedule {
	return must(m.Schedules.List(m.t.Context(), m.ana.Actor, "WEB"))
}

func TestAnEmptyProjectLeadsToStartersThatStartFromPipelines(t *testing.T) {
	m := newTeam(t)
	m.tab.get("/p/WEB/pipelines").click("Start from a template").shows("No templates yet")
	m.as(m.Person("Vera", board.Viewer)).get("/p/WEB/templates").shows("No templates yet").lacks("Add Article")
	m.tab.get("/p/WEB").click("start from a template").press("Add Article", nil).follow().shows("The template is added.", "{{topic}}", "After 3")
	m.tab.get("/p/WEB/templates").shows("4 steps", "2. Research {{topic}}", "Add Fact check").lacks("Add Article")

	form := m.tab.get("/p/WEB/pipelines").click("Start Article")
	form.press("Start", typing("input_topic", " ")).is(http.StatusBadRequest).shows(`needs a value for "topic"`)
	form.press("Start", typing("input_topic", "<b>owls</b>")).follow().shows("Article on <b>owls</b>, 2027-03-01")
}

func TestSavingATaskLandsOnItsTemplateAndSaysWhatWasNotKept(t *testing.T) {
	m := newTeam(t)
	plain := m.add(board.NewTask{Title: "Report on {{team}}"})
	blocked := m.add(board.NewTask{Title: "Launch", BlockedBy: []string{plain}, Subtasks: []board.NewSubtask{{Title: "Announce", Assignee: "Ana"}}})
	m.tab.get("/t/"+plain).click("Save as template").shows("{{topic}}", "{{date}}").
		press("Save template", typing("name", "Report")).follow().shows("The template is added.", "{{team}}")

	form := m.tab.get("/t/" + blocked).click("Save as template").keeps(typing("name", "Launch"))
	form.press("Save template", typing("name", "report", "form_key", "1")).is(http.StatusConflict).keeps(typing("name", "report"))
	form.press("Save template", nil).is(http.StatusOK).shows("leaves out 1 blocker", "Announce", "Ana").
		click("Rename").press("Rename", typing("name", "Go live")).follow().shows("Go live")
}

func TestEveryFieldOfAStepIsSavedAndShownAgain(t *testing.T) {
	m := newTeam(t)
	path := m.addStarter()
	for i := range m.article().Steps {
		m.tab.get(fmt.Sprint(path, "/step?step=", i)).press("Save", nil).is(http.StatusSeeOther)
	}
	if got := m.article().Version; got != 1 {
		t.Errorf("saving unedited forms made version %d", got)
	}

	typed := typing("title", "Translate to {{language}}", "description", "\nOne\n\nTwo", "assignee", "claude@assistant", "priority", "high", "labels", "a, b",
		"checklist", "Read\nWrite", "blocker", "1", "blocker", "3", "needs_review", "on", "retries", "0", "due_in_days", "3", "schema", `{"type":"object"}`)
	for field, bad := range map[string]string{"schema": "{", "retries": "9", "due_in_days": "soon", "title": ""} {
		wrong := maps.Clone(typed)
		wrong.Set(field, bad)
		m.tab.get(path).click("Add a step").press("Add the step", wrong).is(http.StatusBadRequest).keeps(wrong)
	}
	m.tab.get(path).click("Add a step").press("Add the step", typed).follow().shows("{{language}}", "After 1, 3", "No retries", "Due in 3 days")
	m.tab.get(path + "/step?step=5").keeps(typed)
	got := m.article().Steps[5]
	want := template.Step{
		Title: "Translate to {{language}}", Description: "\nOne\n\nTwo", Assignee: got.Assignee, Priority: "high", Labels: []string{"a", "b"},
		Checklist: []string{"Read", "Write"}, BlockedBy: []int{1, 3}, NeedsReview: true, Retries: new(0), DueInDays: new(3), ResultSchema: `{"type":"object"}`,
	}
	if !reflect.DeepEqual(got, want) || got.Assignee.Name != "claude" {
		t.Errorf("the step is %+v", got)
	}
	m.tab.get(path+"/step?step=1").press("Save", typing("blocker", "5")).is(http.StatusBadRequest).shows("would wait for itself")
	m.tab.get(path+"/step?step=2").click("Remove the step").press("Remove the step", nil).follow().shows("After 1, 2").lacks("Research {{topic}}")
	for _, missing := range []string{"/step?step=5", "/step?step=-1", "/step?step=x", "/step/remove"} {
		m.tab.get(path + missing).is(http.StatusNotFound)
	}
}

func TestCollidingEditsOfATemplateLoseNothing(t *testing.T) {
	m := newTeam(t)
	path, omar := m.addStarter(), m.as(m.Person("Omar", board.Member))
	step := func(b tab, index int) page { return b.get(fmt.Sprint(path, "/step?step=", index)) }
	mine := typing("description", "Mine")
	first, second, third, last := step(m.tab, 1), step(m.tab, 2), step(m.tab, 3), step(m.tab, 4)
	removal := third.click("Remove the step")

	step(omar, 2).press("Save", typing("description", "His")).is(http.StatusSeeOther)
	first.press("Save", mine).is(http.StatusSeeOther)
	refused := second.press("Save", mine).is(http.StatusConflict).keeps(mine).shows("His")
	refused = refused.press("Save", nil).is(http.StatusConflict).keeps(mine)
	refused.press("Save", typing("accepted_step", refused.one(attr("name", "accepted_step")).get("value"))).is(http.StatusSeeOther)

	// The numbers move, so each old form's is now another step's, or none.
	step(omar, 1).click("Remove the step").press("Remove the step", nil).is(http.StatusSeeOther)
	removal.press("Remove the step", nil).is(http.StatusConflict)
	third.press("Save", mine).is(http.StatusConflict).shows("Make the images").press("Add mine as a new step", nil).is(http.StatusSeeOther)
	step(omar, 3).click("Remove the step").press("Remove the step", nil).is(http.StatusSeeOther)
	last.press("Save", mine).is(http.StatusConflict).keeps(mine).press("Add the step", nil).is(http.StatusSeeOther)

	var got []string
	for _, s := range m.article().Steps[1:] {
		got = append(got, s.Title[:5]+" "+s.Description[:4])
	}
	if want := []string{"Resea Mine", "Write Writ", "Write Mine", "Make  Mine"}; !slices.Equal(got, want) {
		t.Errorf("the steps are %q", got)
	}

	start := m.tab.get(path + "/start")
	step(omar, 0).press("Save", typing("title", "For {{reader}}")).is(http.StatusSeeOther)
	start.press("Start", typing("input_topic", "owls")).is(http.StatusConflict).keeps(typing("input_topic", "owls")).
		press("Start", typing("input_reader", "Bo")).follow().shows("For Bo")

	omar.get(path+"/remove").press("Remove the template", nil).is(http.StatusSeeOther)
	first.press("Save", typing("description", "An hour’s work")).is(http.StatusNotFound).shows("has been removed", "An hour’s work")
}

func TestAGoneAssigneeIsShownAndReplacedInEveryStepAtOnce(t *testing.T) {
	m := newTeam(t)
	m.Person("Omar", board.Member)
	steps := slices.Repeat([]board.NewSubtask{{Title: "His", Assignee: "Omar"}}, 3)
	must(m.SaveTemplate(t.Context(), m.ana.Actor, m.add(board.NewTask{Title: "Plan", Subtasks: steps}), "Plan"))
	check(m.Accounts.UpdatePerson(t.Context(), m.ana.Actor, "omar@example.com", account.PersonChange{Disabled: new(true)}))

	list := m.tab.get("/p/WEB/templates").shows("It cannot start", "Omar has gone")
	list.click("Start").press("Start", nil).is(http.StatusConflict).shows("Omar, who can no longer work")
	list.click("Reassign").shows("Omar (gone)").press("Save", typing("title", "Still his")).follow().shows("Still his", "Omar can no longer work here")
	list.click("Reassign").shows("Omar’s 2 other steps").press("Save", typing("assignee", "claude@assistant", "reassign_all", "on")).
		follow().lacks("Omar").click("Start").press("Start", nil).is(http.StatusSeeOther)
}

func TestSeveralStartTogetherOrNotAtAll(t *testing.T) {
	m := newTeam(t)
	form := m.tab.get(m.addStarter()).click("Start several")
	long := typing("lines", "owls\n\n"+strings.Repeat("x", 1001), "form_key", "1")
	form.press("Start all", long).is(http.StatusRequestEntityTooLarge).shows("Line 3:").keeps(url.Values{"lines": long["lines"]})
	m.tab.get("/p/WEB/list").lacks("owls")

	lines := typing("lines", "Topic\nowls, mostly\n\n부엉이\n")
	form.press("Start all", lines)
	started := form.press("Start all", lines).follow().shows("Started 2 tasks", "WEB-1", "Article on owls, mostly", "WEB-6", "Article on 부엉이")
	m.tab.get("/t/WEB-11").is(http.StatusNotFound)
	check(m.DeleteTask(t.Context(), m.ana.Actor, "WEB-1"))
	m.tab.get(started.path).shows("부엉이").lacks("owls")
}

func TestATemplatesPagesGrowInLineWithItsSteps(t *testing.T) {
	m := newTeam(t)
	path := m.addStarter()
	steps := []template.Step{{Title: "Top", Group: true}}
	for i := 1; i < template.MaxSteps; i++ {
		steps = append(steps, template.Step{Title: fmt.Sprint("Part ", i), Description: strings.Repeat("word ", 300)})
		for blocker := max(1, i-20); blocker < i; blocker++ {
			steps[i].BlockedBy = append(steps[i].BlockedBy, blocker)
		}
	}
	must(m.Templates.Update(t.Context(), m.ana.Actor, "WEB", "Article", template.Change{Name: "Article", Steps: steps}))
	for address, limit := range map[string]int{"/p/WEB/templates": 20_000, path: 350_000, path + "/step?step=250": 100_000, path + "/step": 120_000} {
		if size := len(m.tab.get(address).is(http.StatusOK).body); size > limit {
			t.Errorf("%s has %d bytes", address, size)
		}
	}
	m.tab.get(path+"/step?step=500").press("Save", typing("title", "The end")).follow().shows("The end", "After 480, 481, 482, 483, 484 and 15 more")
}

func TestOutsidersFindNoPageOfATemplateOrSchedule(t *testing.T) {
	m := newTeam(t)
	omar := m.as(m.Person("Omar", board.Member))
	m.Project(board.NewProject{Key: "HUSH", Private: true})
	m.furnishTemplate("HUSH", secret)
	found := 0
	for path, p := range m.tab.crawl("/p/HUSH/templates", "/p/HUSH/templates/started", "/p/HUSH/schedules/preview?repeat=never") {
		if strings.HasPrefix(path, "/p/HUSH/templates") || strings.HasPrefix(path, "/p/HUSH/schedules") {
			found++
			p.is(http.StatusOK)
			omar.get(path).is(http.StatusNotFound)
			omar.get(strings.Replace(path, "HUSH", "WEB", 1)).lacks(secret)
		}
	}
	if found < 15 {
		t.Errorf("only %d pages were found", found)
	}
}
