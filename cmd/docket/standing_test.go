package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"docket/cmd/docket/internal/client"
)

var offeredRule = regexp.MustCompile(`name="covers" value="(\w+)"`)

// allowForTheProject approves a prompt with the widest standing permission that its page offers, or once if it offers none.
func (p *prompting) allowForTheProject(path string) {
	form := url.Values{"decision": {"accept"}}
	for _, offer := range offeredRule.FindAllStringSubmatch(p.ana.open(path), -1) {
		form = url.Values{"decision": {"accept"}, "allow": {"project"}, "allow_for": {"8h"}, "covers": {offer[1]}}
	}
	p.ana.submit(path, form)
}

func (s *shop) prompts() *prompting {
	return &prompting{home: s.home, server: s.server, ana: signInAna(s.t, s.server), secret: s.token}
}

func (p *prompting) hookIn(folder, task, tool string, input object) hookRun {
	request := client.JSON(object{"hook_event_name": "PermissionRequest", "cwd": folder, "tool_name": tool, "tool_input": input})
	return startHook(p.t, p.command("hook", "--url", p.server.url), strings.NewReader(string(request)), "DOCKET_TOKEN="+p.secret, "DOCKET_TASK="+task)
}

func TestAPersonDecidesAtMostTenOfASessionsHundredPrompts(t *testing.T) {
	s := newCodeShop(t)
	p := s.prompts()
	var key, folder string
	var prompts int
	var decided []string
	for line := range strings.Lines(string(must(os.ReadFile("testdata/coding-session.txt")))) {
		tool, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		input := object{"command": text, "description": "As the task asks", "timeout": 120000}
		switch tool {
		case "#":
			continue
		case "task":
			key = s.add(text)
			folder = filepath.Join(s.dir, key)
			s.git("git worktree add -q " + folder)
			continue
		case "Edit":
			input = object{"file_path": filepath.Join(folder, text), "old_string": "a", "new_string": "b", "replace_all": false}
		case "Write":
			input = object{"file_path": filepath.Join(folder, text), "content": "a\n"}
		}
		prompts++
		run := p.hookIn(folder, key, tool, input)
		s.until("the hook has its decision", func() bool {
			if m := openPrompt.FindStringSubmatch(p.ana.open("/inbox")); m != nil {
				decided = append(decided, line)
				p.allowForTheProject("/q/" + m[1])
			}
			return run.out.String() != ""
		})
		run.allows()
	}
	t.Logf("a person decided %d of %d:\n%s", len(decided), prompts, strings.Join(decided, ""))
	if prompts != 100 || len(decided) > 10 {
		t.Error("want at most 10 of 100")
	}
	// What is risky is still asked, however much has been allowed by now.
	for _, want := range []string{"npm install zod", "2>&1", ".gitignore", "git push"} {
		wantIn(t, strings.Join(decided, ""), want)
	}
	if page := p.ana.open("/t/" + key); strings.Count(page, `<li id="event-`) > 10 {
		t.Errorf("the uses crowd the task's history:\n%s", page)
	}

	// Neither another repository nor a folder that only says it is a worktree has the permissions.
	for _, script := range []string{`git init -q "$SHOP/other"`, `rm -r "$SHOP/other/.git"; cp "` + folder + `/.git" "$SHOP/other"`} {
		s.git(script)
		run := p.hookIn(filepath.Join(s.dir, "other"), key, "Bash", object{"command": "npm test"})
		p.decline(p.inbox(1)[0], "Not there")
		run.denies("Not there")
	}
}

func TestAPermissionMadeInOneTasksWorktreeHoldsInTheNext(t *testing.T) {
	s := newCodeShop(t)
	p := s.prompts()
	first := s.add("One")
	s.code(`$CALL permission_prompt '{"tool_name":"Write","input":{"file_path":"'"$PWD"'/src/a","content":"a"}}'
		$CALL permission_prompt '{"tool_name":"Bash","input":{"command":"make"}}'`)
	p.allowForTheProject(p.inbox(1)[0])
	p.allowForTheProject(p.inbox(1)[0])
	s.ends(first, "completed")
	second := s.add("Two")
	if result := s.ends(second, "completed").Result; strings.Count(result, `"allow"`) != 2 || !strings.Contains(result, second+"/src/a") {
		t.Errorf("the second run got %s", result)
	}
	// The hook finds the same repository from the person's own checkout.
	p.hookIn(s.repo, "", "Bash", object{"command": "make"}).allows()
	p.shows("/permissions", must(filepath.EvalSymlinks(s.repo))+"</code> and its worktrees", "2 uses")
}

func TestAnACPAgentUsesStandingPermissions(t *testing.T) {
	s := newACPShop(t)
	a := s.working()
	folder := a.setup.Params.Text("cwd")
	patch := func(file string) string {
		return `"kind":"edit","content":[{"type":"diff","path":"` + folder + `/src/a","oldText":"a","newText":"b"},{"type":"diff","path":"` + folder + file + `","newText":"c"}]`
	}
	const test = `"kind":"execute","rawInput":{"command":"npm test"`
	for _, c := range []struct {
		call  string
		asked bool
	}{
		{test + `}`, true}, {test + `,"cwd":"` + folder + `"}`, false}, {test + `,"cwd":"/"}`, true}, {test + `,"url":"https://example.com"}`, true},
		{patch("/src/b"), true}, {patch("/docs/b"), false}, {patch("/.git/config"), true}, {patch("/src/c") + `,"locations":[{"path":"/moved"}]`, true},
	} {
		a.askPermission(c.call)
		if c.asked {
			s.inbox.allowForTheProject(s.inbox.inbox(1)[0])
		}
		a.answered(`"optionId":"once"`)
	}
}

func TestWhereOpenCodeAndGeminiCLIWouldRunACommandIsNotLost(t *testing.T) {
	gemini := func(text string) string {
		return `"kind":"execute","title":"make","content":[{"type":"content","content":{"type":"text","text":"` + text + `"}}]`
	}
	const openCode = `"kind":"execute","rawInput":{"command":"make"}`
	for _, c := range []struct{ name, update, call, shows string }{
		{"OpenCode", `"rawInput":{"command":"make","workdir":"/etc"}`, openCode, `"workdir": `},
		{"gemini-cli", `"title":"make"`, gemini("[in /etc] (Build)"), "[in /etc]"},
		{"gemini-cli", `"title":"make"`, `"kind":"execute","title":"make"`, `"workdir": `},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newACPShop(t)
			a := s.agent()
			a.reply(a.expect("initialize"), `{"protocolVersion":1,"agentInfo":{"name":"`+c.name+`","version":"1"}}`)
			a.newSession().prompted()
			a.update("tool_call", `"toolCallId":"`+strconv.Itoa(len(c.call))+`",`+c.update) // the id that askPermission gives
			for range 2 {
				a.askPermission(c.call)
				prompt := s.inbox.inbox(1)[0]
				s.inbox.shows(prompt, c.shows, "only be allowed once")
				s.inbox.approve(prompt)
				a.answered(`"optionId":"once"`)
			}
		})
	}
}

func TestWebhooksAndTheAPITellAUseFromADecision(t *testing.T) {
	t.Parallel()
	bodies := make(chan []byte, 20)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { bodies <- must(io.ReadAll(r.Body)) }))
	t.Cleanup(receiver.Close)
	p := &prompting{home: newTeam(t)}
	p.server, p.secret = p.serve("--allow-network", "127.0.0.1/32"), p.token("claude")
	p.ana = signInAna(t, p.server)
	p.ana.submit("/p/WEB/settings/notifications", url.Values{"kind": {"webhook"}, "address": {receiver.URL}})

	nowhere := p.hookIn("", "", "Bash", object{"command": "make"})
	p.shows(p.inbox(1)[0], "only be allowed once", "did not say which folder")
	p.allowForTheProject(p.inbox(1)[0])
	nowhere.allows()
	asked := p.hookIn(p.dir, "", "Bash", object{"command": "make"})
	path := p.inbox(1)[0]
	p.allowForTheProject(path)
	asked.allows()
	p.hookIn(p.dir, "", "Bash", object{"command": "make"}).allows()

	question := string(readAPI(p.server, p.secret, "/questions/"+strings.TrimPrefix(path, "/q/")))
	wantIn(t, question, `"permission":true`)
	use := []string{regexp.MustCompile(`"standing_permission":"\w+"`).FindStringSubmatch(question)[0], `"allowed_by":"Ana"`, `"tool":"Bash"`, `"note":"make"`, `"by":"claude`}
	wantIn(t, string(readAPI(p.server, p.secret, "/projects/WEB/events")), append(use, `"kind":"permission.used"`)...)
	for settled := 0; ; {
		body := receive(t, bodies, "the webhook")
		var event struct{ Type string }
		must(0, json.Unmarshal(body, &event))
		switch event.Type {
		case "question.settled":
			settled++
			wantIn(t, string(body), `"permission":true`)
		case "permission.used":
			wantIn(t, string(body), use...)
			if settled != 2 {
				t.Errorf("%d questions were settled", settled)
			}
			return
		}
	}
}
