package web_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"docket/board"
)

func (b tab) update(path string) page { return b.with("Docket-Update", "1").get(path) }

// An update is given to whoever has the same role and zone, so it must hold nothing of the person for whom it was rendered.
func TestASharedUpdateIsTheSameForEveryMember(t *testing.T) {
	m := newTeam(t)
	ben, omar := m.Person("Ben", board.Member), m.Person("Omar", board.Member)
	for _, p := range []string{ben.Email, omar.Email} {
		m.add(board.NewTask{Title: "For " + p, Assignee: p})
	}
	asked := m.add(board.NewTask{Title: "Asked"})
	m.ask(board.NewQuestion{Task: asked, Kind: board.Approval, Prompt: "May I?", To: []string{ben.Email}})
	for _, path := range []string{"/p/WEB", "/p/WEB?group=assignee", "/p/WEB?assignee=" + ben.Email, "/p/WEB/list", "/p/WEB/list?sort=due"} {
		first, second := m.as(ben).update(path), m.as(omar).update(path)
		if first.status != http.StatusOK || first.body != second.body {
			t.Errorf("%s (%d) differs between members:\n%s\n%s", path, first.status, first.body, second.body)
		}
	}
	for _, path := range []string{"/p/WEB/list?assignee=me", "/p/WEB/list?assignee=owner", "/p/WEB/list?parent=" + asked, "/t/" + asked} {
		if body := m.as(ben).update(path).body; regexp.MustCompile(`name="form_key"[^>]* value=""`).MatchString(body) {
			t.Errorf("%s was rendered to be shared", path)
		}
	}
	if body := m.as(ben).update("/p/WEB/list").body; !regexp.MustCompile(`name="form_key"[^>]* value=""`).MatchString(body) {
		t.Error("the list was not rendered to be shared")
	}
	m.Project(board.NewProject{Key: "HUSH", Private: true})
	m.tab.update("/p/HUSH").is(http.StatusOK)
	m.as(ben).update("/p/HUSH").is(http.StatusNotFound)
}

func TestPagesDoNotGrowWithProjectsAndEachCanBeReached(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "One"})
	addProjects := func(from, to int) {
		for i := from; i < to; i++ {
			m.Project(board.NewProject{Key: fmt.Sprint("P", i), Name: fmt.Sprint("Équipe ", i)})
		}
	}
	addProjects(100, 201)
	sizes := map[string]int{}
	for _, path := range []string{"/", "/inbox", "/p/WEB", "/t/" + key} {
		sizes[path] = len(m.tab.get(path).body)
	}
	addProjects(201, 240)
	for path, before := range sizes {
		if after := len(m.tab.get(path).body); after > before+20 { // a stamp's length varies
			t.Errorf("%s grew from %d bytes to %d", path, before, after)
		}
	}
	m.Project(board.NewProject{Key: "HUSH", Private: true})
	ben := m.as(m.Person("Ben", board.Member))
	for path, want := range map[string]string{
		"/": `href="/projects"`, "/projects": `after=P198`, "/projects?after=P198": `href="/p/P239"`,
		"/projects?q=%C3%A9quipe+230": `href="/p/P230"`, "/projects?q=hush": "No projects match", "/p/P239": `id="board-link"`,
		"/find?projects=1&q=p230": `href="/p/P230"`,
	} {
		if !strings.Contains(ben.get(path).body, want) {
			t.Errorf("%s lacks %s", path, want)
		}
	}
	if strings.Contains(ben.get("/find?projects=1&q=hush").body, "HUSH") {
		t.Error("Ctrl+K found a private project")
	}

	listed := map[string]bool{}
	for o := (board.Overview{MoreProjects: true}); o.MoreProjects; {
		after := ""
		if len(o.Projects) > 0 {
			after = o.Projects[len(o.Projects)-1].Key
		}
		o = must(m.OverviewAfter(t.Context(), m.claude.Actor, "", after))
		for _, p := range o.Projects {
			listed[p.Key] = len(o.Projects) <= 50 && len(p.Columns) == 7
		}
	}
	if len(listed) != 142 || !listed["WEB"] || !listed["P239"] {
		t.Errorf("an assistant's pages listed %v", listed)
	}
}

func TestATasksCommentsShareABudgetAndEachCanBeReadInFull(t *testing.T) {
	m := newTeam(t)
	for _, body := range []string{strings.Repeat("<<<<<<< ", 32_000), strings.Repeat(strings.Repeat("- ", 130)+"x\n", 20)} {
		key := m.add(board.NewTask{Title: "Long"})
		for range 5 {
			_, _, err := m.AddComment(t.Context(), m.claude.Actor, board.NewComment{Task: key, Body: body + "\n\nTheEnd"})
			check(err)
		}
		page := m.tab.get("/t/" + key).body
		links := regexp.MustCompile(`href="(/comments/[^"/]+)">Read it in full`).FindAllStringSubmatch(page, -1)
		if whole := strings.Count(page, "TheEnd"); whole == 0 || len(links) == 0 || whole+len(links) != 5 {
			t.Fatalf("a page of %d bytes has %d whole comments and %d links", len(page), whole, len(links))
		}
		if strings.LastIndex(page, "Read it in full") > strings.Index(page, "TheEnd") {
			t.Error("a comment is cut, though an older one is whole")
		}
		if !strings.Contains(m.tab.get(links[0][1]).body, "TheEnd") {
			t.Error("a comment's own page is cut")
		}
	}
}

func TestEarlierResultsShareThatBudgetAndEachCanBeReadInFull(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Tried often", Retries: new(2)})
	for _, end := range []string{"FirstEnd", "SecondEnd"} {
		claim := must(m.ClaimTask(t.Context(), m.claude.Actor, board.NewClaim{Task: key})).ClaimID
		must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{ClaimID: claim, Status: board.Failed, Result: strings.Repeat("word ", 60_000) + end}))
	}
	page, link := m.tab.get("/t/"+key).body, "/t/"+key+"?attempt=1"
	if !strings.Contains(page, "SecondEnd") || strings.Contains(page, "FirstEnd") || !strings.Contains(page, `href="`+link+`#earlier"`) {
		t.Fatalf("a page of %d bytes does not show the later result and link to the earlier", len(page))
	}
	if !strings.Contains(m.tab.get(link).body, "FirstEnd") {
		t.Error("the linked result is cut")
	}
}
