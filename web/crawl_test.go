package web_test

import (
	"bufio"
	"bytes"
	"image"
	"image/png"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/form"
)

// furnish gives a project one of everything, with word in all its texts.
func (m *team) furnish(project, word string) {
	ctx := m.t.Context()
	var picture bytes.Buffer
	check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 30))))
	add := func(n board.NewTask) string {
		n.Project, n.Title = project, word+" task"
		return m.add(n)
	}
	end := func(status board.Status) string {
		return must(m.FinishTask(ctx, m.claude.Actor, board.Finish{Task: add(board.NewTask{}), Status: status, Summary: word, Result: word})).Task.Key
	}
	end(board.Completed)
	failed := end(board.Failed)
	must(m.Archive(ctx, m.ana.Actor, end(board.Cancelled), true))
	plan := add(board.NewTask{
		Description: "# " + word + "\n\n[link](https://example.com) `code`\n\n- [x] done\n\n| a |\n|---|\n| b |", Labels: []string{word}, Checklist: []string{word},
		Due: "2027-02-01", Priority: board.Urgent, Assignee: "owner", BlockedBy: []string{failed}, Subtasks: []board.NewSubtask{{Title: word}},
	})
	m.update(board.TaskChange{Task: plan, Version: m.task(plan).Version, Description: m.task(plan).Description + "\n\nEdited"})
	held, reviewed := add(board.NewTask{}), add(board.NewTask{NeedsReview: true, Checklist: []string{word}})
	claim := m.claim(held)
	m.update(board.TaskChange{ClaimID: claim, Progress: new(40), StatusMessage: word})
	m.log(claim, word+"\n▸ "+word+"\n  "+word+"\n")
	for _, key := range []string{plan, reviewed} {
		for name, content := range map[string]string{".png": picture.String(), ".txt": word} {
			_, _, err := m.Attach(ctx, m.claude.Actor, board.NewAttachment{Task: key, Name: word + name, Content: strings.NewReader(content)})
			check(err)
		}
	}
	_, _, err := m.AddComment(ctx, m.claude.Actor, board.NewComment{Task: plan, Body: word + " @Ana @Omar @Vera"})
	check(err)
	must(m.FinishTask(ctx, m.claude.Actor, board.Finish{Task: reviewed, Status: board.Completed, Summary: word, Result: word}))
	must(m.AnswerQuestion(ctx, m.ana.Actor, board.NewAnswer{Question: m.ask(board.NewQuestion{Task: held, Kind: board.Text, Prompt: word}), Value: word}))
	for _, n := range []board.NewQuestion{
		{Kind: board.Approval, ExactAction: "@@ -1 +1 @@\n-a\n+\u202e" + word, Editable: true}, {Kind: board.Choice, Options: []string{word, "No"}}, {Kind: board.Text},
		{Kind: board.Form, Fields: []form.Field{{Name: word, Type: form.DateField}, {Name: "b", Type: form.BooleanField}, {Name: "c", Type: form.MultiChoiceField, Options: []string{"A"}}}},
	} {
		n.Project, n.Prompt = project, word
		m.ask(n)
	}
	m.approved(board.NewQuestion{Task: held, Prompt: word, ExactAction: word})
	m.furnishPermission(plan, word)
	m.furnishChannels(project, word)
	m.furnishViews(project, word)
	m.furnishTemplate(project, word)
	m.furnishLinks(project, word, plan, reviewed)
}

// crawl reads every page that links lead to. Of addresses that differ only in their queries' values, it reads one.
func (b tab) crawl(start ...string) map[string]page {
	pages, seen := map[string]page{}, map[string]bool{}
	for queue := start; len(queue) > 0; queue = queue[1:] {
		u := must(url.Parse(queue[0]))
		kind := u.Path + "?" + strings.Join(slices.Sorted(maps.Keys(u.Query())), "&")
		if u.Path == "/inbox" {
			kind += u.Query().Get("open") // it shows one question at a time
		}
		if !strings.HasPrefix(u.Path, "/") || u.Host != "" || len(u.Query()) > 1 || seen[kind] {
			continue
		}
		seen[kind] = true
		p := b.get(u.RequestURI())
		pages[p.path] = p
		for _, link := range p.all(func(e element) bool { return e.Data == "a" }) {
			queue = append(queue, link.get("href"))
		}
	}
	return pages
}

// postEverything presses every button of every form that posts, with something typed in each empty field.
func (b tab) postEverything(pages map[string]page, wanted *regexp.Regexp, each func(page)) (sent int) {
	done := map[string]bool{}
	for _, p := range pages {
		for _, form := range p.all(attr("method", "post")) {
			for _, button := range form.all(func(e element) bool { return e.Data == "button" }) {
				values, action := form.fields(), form.get("action")
				for name := range values {
					if values.Get(name) == "" && name != "due" && name != "to" && name != "assignee" {
						values.Set(name, "typed")
					}
				}
				values.Set(button.get("name"), button.get("value"))
				values.Set("task", "HUSH-1")
				if post := action + values.Encode(); wanted.MatchString(action) && !done[post] {
					done[post] = true
					each(b.post(action, values))
				}
			}
		}
	}
	return len(done)
}

// teamWide matches the forms that are about more than one's own account and assistants.
var teamWide = regexp.MustCompile(`^/(p|t|q|people|projects)(/|$)`)

func TestAViewerCanChangeNothingWithAnyFormOfAnyPage(t *testing.T) {
	m := newCompany(t, account.SignOn{})
	m.Project(board.NewProject{Key: "HUSH"})
	vera := m.as(m.Person("Vera", board.Viewer))
	m.link("vera@example.com")
	m.furnish("HUSH", secret)
	m.tab.get("/") // the admin's visit to the overview is stored, but not again within a minute
	var sent int
	changed := m.Changes(func() {
		sent = vera.postEverything(m.tab.crawl("/p/HUSH", "/people/manage?email=vera@example.com"), teamWide, func(p page) {
			if p.status < 400 {
				t.Errorf("%s: status %d", p.path, p.status)
			}
		})
	})
	if changed || sent < 100 {
		t.Errorf("%d posts, changed: %t", sent, changed)
	}
	for path, p := range vera.crawl("/p/HUSH") {
		for _, form := range p.all(attr("method", "post")) {
			if teamWide.MatchString(form.get("action")) && len(form.all(func(e element) bool { return e.Data == "button" && !e.has("disabled") })) > 0 {
				t.Errorf("%s offers a viewer %s", path, form.get("action"))
			}
		}
	}
}

func TestAnOutsiderLearnsNothingOfAPrivateProjectFromAnyPage(t *testing.T) {
	m := newCompany(t, account.SignOn{})
	omar := m.as(m.Person("Omar", board.Member))
	m.furnish("WEB", "open")
	start := []string{"/p/WEB", "/search?q=" + secret, "/search?q=HUSH-1", "/search?q=task"}
	before := omar.crawl(start...)

	m.Project(board.NewProject{Key: "HUSH", Name: secret, Private: true})
	m.claude = m.Assistant(m.ana, account.NewToken{Assistant: secret + "-bot", Scope: board.Scope{Project: "HUSH"}})
	m.furnish("HUSH", secret)
	for path, p := range omar.crawl(start...) {
		if suggestedTopic.ReplaceAllString(p.withoutKeys(), "") != suggestedTopic.ReplaceAllString(before[path].withoutKeys(), "") {
			t.Errorf("%s changed with the private project", path)
		}
	}

	hidden := m.tab.crawl("/p/HUSH")
	maps.DeleteFunc(hidden, func(path string, _ page) bool { return before[path].status != 0 })
	for path := range hidden {
		if p := omar.get(path); !strings.Contains(path, secret) {
			p.lacks(secret)
		}
	}
	if m.Changes(func() { omar.postEverything(hidden, regexp.MustCompile(`HUSH`), func(p page) { p.lacks(secret) }) }) || len(hidden) < 50 {
		t.Errorf("an outsider changed something, or %d pages are too few", len(hidden))
	}
}

func TestTheLiveStreamIsSilentAboutAPrivateProjectAndEndsWithTheSignIn(t *testing.T) {
	m := newTeam(t)
	omar := m.Person("Omar", board.Member)
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, m.url+"/live", nil))
	request.Header = m.as(omar).header
	response, err := http.DefaultTransport.RoundTrip(request)
	check(err)
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	next := func() string {
		lines.Scan()
		defer lines.Scan() // the empty line that ends an event
		return lines.Text()
	}
	first := next()

	m.Project(board.NewProject{Key: "HUSH", Private: true})
	m.furnish("HUSH", secret)
	m.add(board.NewTask{Project: "WEB", Title: "Open"})
	second := next()
	const heartbeat = `"stamps":{}`
	for strings.Contains(second, heartbeat) {
		second = next()
	}
	if strings.Contains(second, "HUSH") || !strings.Contains(first, `"WEB":"1"`) || !strings.Contains(second, `"WEB":"2"`) {
		t.Errorf("the stream said %s and then %s", first, second)
	}
	check(m.Accounts.SignOut(t.Context(), omar.Session))
	for line := next(); line != ""; line = next() {
		if !strings.Contains(line, heartbeat) {
			t.Errorf("after signing out it said %s", line)
		}
	}
	sentToSignIn(t, m.as(omar).get("/live"))
}
