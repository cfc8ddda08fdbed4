package main

import (
	"database/sql"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
)

func TestACPUpdatesAreTheLogTheProgressTheUsageAndTheResult(t *testing.T) {
	s := newACPShop(t)
	a := s.working()
	if cwd := a.setup.Params.Text("cwd"); must(filepath.EvalSymlinks(cwd)) != must(filepath.EvalSymlinks(s.dir)) {
		t.Errorf("the session is in %s", cwd)
	}
	a.update("agent_thought_chunk", `"content":{"type":"text","text":"Which\ntable?"}`)
	a.say("I will ")
	a.say("look.")
	a.update("plan", `"entries":[{"content":"Read","priority":"high","status":"completed"},{"content":"Alter the table","priority":"high","status":"in_progress"},
		{"content":"Test","priority":"low","status":"pending"},{"content":"Report","priority":"low","status":"pending"}]`)
	a.update("tool_call", `"toolCallId":"1","title":"Run the\ntests","kind":"execute","rawInput":{"command":"make test"}`)
	s.until("the running call is in the log", func() bool { return strings.Contains(s.log(), "▸ Run the tests\n") })
	s.until("the plan is on the card", func() bool { return s.card(s.key).StatusMessage == "Alter the table" })
	wantIn(t, string(s.api("/tasks/"+s.key)), `"progress":25`)
	a.update("tool_call_update", `"toolCallId":"1","status":"failed","content":[{"type":"content","content":{"type":"text","text":"2 failed\n▸ forged"}}]`)
	a.update("tool_call", `"toolCallId":"2","title":"Edit a.sql","status":"completed","content":[{"type":"diff","path":"/a.sql","oldText":"int\n","newText":"bigint\n"}]`)
	a.update("a_kind_from_the_future", `"x":1`)
	a.print("Update available!")
	a.print(`{"level":"info"}`)
	a.cost("0.25")
	a.cost("0.75")
	a.update("usage_update", `"used":1,"size":2,"cost":{"amount":900,"currency":"JPY"}`)
	a.say("  It is ")
	a.say("bigint now.")
	// What it writes to standard error as it exits could overtake these, in a pipe of its own.
	s.until("the last message is in the log", func() bool { return strings.Contains(s.log(), "It is bigint now.") })
	a.reply(a.turn, `{"stopReason":"end_turn","usage":{"inputTokens":100,"cachedReadTokens":20,"outputTokens":7,"totalTokens":127}}`)
	must(0, a.Close()) // how it exits after its turn does not matter

	if result := s.ends(s.key, "completed").Result; strings.TrimSpace(result) != "It is bigint now." {
		t.Errorf("the result is %q", result)
	}
	wantIn(t, s.log(), "▸ Thinking\n  Which\n  table?\n", "\nI will look.\n", "▸ Plan\n  [x] Read\n  [>] Alter the table\n  [ ] Test\n",
		"▸ Run the tests\n  Failed.\n  $ make test\n  2 failed\n  ▸ forged\n", "▸ Edit a.sql\n  --- /a.sql\n", "  -int\n  +bigint\n",
		"▸ Output that is not ACP\n  Update available!\n  {\"level\":\"info\"}\n\n  It is bigint now.")
	if run := s.lastRun(); run.Session != "s1" || run.Usage != (record.Usage{InputTokens: 120, OutputTokens: 7, CostUSD: 0.75}) {
		t.Errorf("the run is %+v", run)
	}
}

func TestACPAgentGetsDocketsToolsOnTheClaimsToken(t *testing.T) {
	for name, capabilities := range map[string]string{"http": `{"mcpCapabilities":{"http":true}}`, "stdio": `{}`} {
		t.Run(name, func(t *testing.T) {
			s := newACPShop(t)
			a := s.agent().greet(capabilities).newSession()
			a.prompted("your last message")
			server := client.Field[[]client.Object](a.setup.Params, "mcpServers")[0]
			var tools assistant
			if name == "http" {
				tools = connect(t, server.Text("url"), strings.TrimPrefix(client.Field[[]client.Object](server, "headers")[0].Text("value"), "Bearer "))
			} else {
				relay, env := exec.CommandContext(t.Context(), server.Text("command"), client.Field[[]string](server, "args")...), client.Field[[]client.Object](server, "env")[0]
				relay.Env = []string{env.Text("name") + "=" + env.Text("value")}
				tools = connectBy(t, &mcp.CommandTransport{Command: relay})
			}
			wantIn(t, must(tools.CallTool(t.Context(), &mcp.CallToolParams{Name: "get_board"})).Content[0].(*mcp.TextContent).Text, `"scope":"`+s.key+`"`)
			if strings.Contains(string(a.setup.Line()), s.token) {
				t.Error("the agent has the worker's token")
			}
		})
	}
}

func TestACPPermissionRequestsShowTheActionAndHoldOnce(t *testing.T) {
	s := newACPShop(t)
	a := s.working()
	a.update("tool_call", `"toolCallId":"15","title":"Terminal","kind":"execute","rawInput":{"command":"rm -rf build && make","unsandboxed":true}`)
	for _, c := range []struct {
		call  string
		shows []string
	}{
		{`"title":"Clean"`, []string{"Run this command once?", "rm -rf build && make", "unsandboxed"}},
		{`"kind":"edit","content":[{"type":"diff","path":"/a.go","oldText":"x\na < b\n","newText":"x\na > b\n"},{"type":"diff","path":"/new.go","newText":""}]`,
			[]string{"-a < b", "+a > b", "+++ /new.go"}},
		{`"kind":"edit","rawInput":{"file_path":"/a.go","old_string":"a","new_string":"b","replace_all":true},
			"content":[{"type":"diff","path":"/a.go","oldText":"a","newText":"b"}]`, []string{"Make this edit once?", "replace_all"}},
		{`"kind":"edit","rawInput":{"file_path":"/a.go","content":"x"},"content":[{"type":"diff","path":"/a.go","newText":"x"}]`, []string{"over any that is there"}},
		{`"kind":"edit","locations":[{"path":"/moved"},{"path":"/a.go"}],"content":[{"type":"diff","path":"/a.go","oldText":"a","newText":"b"}]`,
			[]string{"also_changes_or_removes", "/moved"}},
		{`"kind":"edit","content":[{"type":"diff","path":"/old.go","oldText":"x\n","newText":"","_meta":{"kind":"delete"}},
			{"type":"diff","path":"/emptied.go","oldText":"y\n","newText":"","_meta":{"kind":"update"}}]`,
			[]string{"\"deletes\": [\n    \"/old.go\"\n  ]", "--- /old.go", "+++ /dev/null", "+++ /emptied.go"}},
		{`"kind":"execute","rawInput":{"command":"make"},"content":[{"type":"content","content":{"type":"text","text":"Reach db.example.com"}}]`,
			[]string{"Run this command once?", "db.example.com"}},
		{`"kind":"execute","rawInput":{"command":"curl -u ` + s.token + `"}`, []string{"curl -u ", "xxxx"}},
		{`"kind":"execute","title":"mcp__docket__get_board","rawInput":{"server":"docket","command":["sh","-c","make"]}`, []string{"with this input?", `"make"`}},
	} {
		a.askPermission(c.call)
		prompt := s.inbox.inbox(1)[0]
		s.inbox.shows(prompt, c.shows...)
		s.inbox.approve(prompt)
		a.answered(`"optionId":"once"`)
	}

	a.request("session/request_permission", `"toolCall":{"toolCallId":"x"},"options":[{"optionId":"always","name":"Yes","kind":"allow_always"}]`)
	a.answered(`"outcome":"cancelled"`)

	a.request("session/request_permission", `"toolCall":{"toolCallId":"y"},"options":[{"optionId":"turn","name":"Yes, grant for this turn","kind":"allow_once"}]`)
	a.answered(`"outcome":"cancelled"`)

	a.askPermission(`"title":"Publish"`)
	s.inbox.decline(s.inbox.inbox(1)[0], "Run the tests first")
	a.answered(`"optionId":"no"`)
	a.expect("session/cancel")
	a.stop("cancelled")
	a.prompted("Publish", "Declined by Ana: Run the tests first")

	a.askPermission(`"kind":"execute","rawInput":{"command":"` + strings.Repeat("x", 300<<10) + `"}`)
	a.answered(`"optionId":"no"`)
	a.stop("cancelled") // as some agents do on a denial
	a.prompted("not allowed")
	a.finish("Not published")
	s.ends(s.key, "completed")
	wantIn(t, s.log(), "▸ Clean\n  Waiting for permission.\n  Allowed.\n", "no way to allow it only once", "too large to show whole")
}

const databaseForm = `"mode":"form","message":"Which database?","requestedSchema":{"type":"object","required":["engine"],"properties":{
	"engine":{"type":"string","title":"Engine","default":"lite","oneOf":[{"const":"pg","title":"PostgreSQL"},{"const":"lite","title":"SQLite"}]},
	"checks":{"type":"array","default":["vet"],"items":{"type":"string","enum":["lint","vet"]}},
	"pool":{"type":"integer"},"backup":{"type":"boolean"},"remark":{"type":"string"}}}`

func TestACPElicitationsAreQuestions(t *testing.T) {
	s := newACPShop(t)
	a := s.working()
	a.request("elicitation/create", databaseForm)
	question := s.inbox.inbox(1)[0]
	s.inbox.shows(question, "Which database?", "PostgreSQL")
	s.inbox.ana.submit(question, url.Values{"decision": {"accept"}, "field-0": {"PostgreSQL"}, "field-1": {"lint"}, "field-2": {"12"}, "field-3": {"true"}})
	a.answered(`"action":"accept"`, `"content":{"backup":true,"checks":["lint"],"engine":"pg","pool":12}`)

	a.request("elicitation/create", `"mode":"url","message":"Sign in","elicitationId":"1","url":"https://example.com"`)
	a.answered("only forms are supported")

	a.request("elicitation/create", `"mode":"form","message":"Go on?","requestedSchema":{"type":"object","properties":{}}`)
	s.inbox.decline(s.inbox.inbox(1)[0], "Ask Ben")
	a.answered(`"action":"decline"`)
	a.expect("session/cancel")
	a.stop("cancelled")
	a.prompted("Go on?", "Ask Ben")
	a.finish("Asked Ben")
	s.ends(s.key, "completed")
}

func TestACPTokensAreBlankedWhereverTheAgentPutsThem(t *testing.T) {
	s := newACPShop(t)
	one, two := s.home.token("one"), s.home.token("two") // which the worker knows only by their shape
	fill := strings.NewReplacer("OWN", s.token, "ONE", one, "TWO", two).Replace
	// cutAt puts a token where a cut after n bytes goes through it.
	cutAt := func(n int) string { return strings.Repeat(".", n-20) + one }
	a := s.working()
	a.update("tool_call", `"toolCallId":"1","status":"completed","title":"`+cutAt(300)+`","rawOutput":"`+cutAt(8<<10)+`"`)
	a.update("plan", fill(`"entries":[{"content":"Use ONE","priority":"high","status":"in_progress"}]`))

	a.askPermission(fill(`"name":"ONE","title":"TWO"`))
	prompt := s.inbox.inbox(1)[0]
	seen := s.inbox.ana.open(prompt)
	s.inbox.approve(prompt)
	a.answered(`"optionId":"once"`)

	a.request("elicitation/create", fill(`"mode":"form","message":"`+cutAt(990)+`","requestedSchema":{"type":"object","properties":{
		"ONE":{"type":"string","title":"Pick OWN","description":"Or TWO","default":"ONE","enum":["ONE","TWO"]},
		"TWO":{"type":"string","title":"`+cutAt(990)+`","default":"Bearer OWN"},
		"edited":{"type":"string","default":"ONE"},
		"many":{"type":"array","items":{"anyOf":[{"const":"a","title":"ONE","description":"OWN"}]}}}}`))
	question, blank := s.inbox.inbox(1)[0], strings.Repeat("x", len(one))
	s.inbox.shows(question, "Pick "+blank, "Bearer "+blank)
	seen += s.inbox.ana.open(question)
	s.inbox.ana.submit(question, url.Values{"decision": {"accept"}, "field-0": {"2. " + blank}, "field-1": {"Bearer " + blank}, "field-2": {"mine"}})
	a.answered(fill(`"ONE":"TWO"`), fill(`"TWO":"Bearer OWN"`), `"edited":"mine"`)

	a.refuse(a.turn, -32000, fill("Bad key ONE"))
	s.stopsWorker("Bad key ")
	seen += s.worker.log.String() + s.log()

	s.startWorker()
	a = s.agent().greet(`{}`)
	a.reply(a.expect("session/new"), fill(`{"sessionId":"ONE"}`))
	s.until("the session is recorded", func() bool { return s.lastRun().Session != "" })
	wantNoPieceOf(t, seen+s.run("export", "--project", "WEB"), s.token, one, two)
}

func TestACPAgentIsToldToPreferTheSessionsMCPServer(t *testing.T) {
	s := newShop(t)
	s.env = append(s.env, "DISABLE_MCP_CONFIG_FILTERING=false")
	s.add("Migrate")
	s.work(`echo "$DISABLE_MCP_CONFIG_FILTERING" > seen`, "--acp")
	if seen := s.file("seen"); seen != "true" {
		t.Errorf("the agent has DISABLE_MCP_CONFIG_FILTERING=%s", seen)
	}
}

func TestACPMessageInterruptsTheTurnAndIsSeenOnceItIsSent(t *testing.T) {
	s := newACPShop(t)
	a, ana := s.working(), s.inbox.ana
	a.say("Using int")
	ana.send(s.key)
	a.expect("session/cancel")
	ana.wantSeen(s.key, false)
	a.reply(a.turn, `{"stopReason":"cancelled","usage":{"inputTokens":10,"outputTokens":1,"totalTokens":11}}`)
	a.prompted("Message to you from Ana", "Use bigint")
	s.until("the message is seen", func() bool { return strings.Contains(ana.open("/t/"+s.key), "Seen by <bdi>worker") })

	// A message also ends whatever the agent is asking, and outlasts a restart.
	s.server = s.crash(s.server)
	a.request("elicitation/create", databaseForm)
	s.inbox.inbox(1)
	ana.send(s.key)
	a.withdrawn(`"action":"cancel"`)
	a.refuse(a.turn, -32603, "Aborted")
	a.prompted("Use bigint")
	s.inbox.inbox(0)

	a.askPermission(`"title":"Drop the table"`)
	s.inbox.inbox(1)
	long := strings.Repeat("Keep it. ", 10_000) + "Thanks"
	ana.submit("/t/"+s.key+"/comment", url.Values{"body": {long}, "to": {"worker@assistant"}})
	a.withdrawn(`"outcome":"cancelled"`)
	a.stop("cancelled")
	a.prompted(long)
	a.say("Used bigint")
	a.reply(a.turn, `{"stopReason":"end_turn","usage":{"inputTokens":30,"outputTokens":2,"totalTokens":32}}`)
	if result, run := s.ends(s.key, "completed").Result, s.lastRun(); result != "Used bigint" || run.Usage.InputTokens != 40 {
		t.Errorf("the result is %q, of %+v", result, run)
	}
}

func TestACPMessageThatBecomesUnseenAgainDoesNotInterruptTwice(t *testing.T) {
	s := newACPShop(t)
	a := s.working()
	s.inbox.ana.send(s.key)
	a.expect("session/cancel")
	a.stop("cancelled")
	a.prompted("Use bigint")
	s.until("the message is seen", func() bool { return strings.Contains(s.inbox.ana.open("/t/"+s.key), "Seen by <bdi>worker") })
	db := must(sql.Open("sqlite3", s.db()))
	must(db.ExecContext(t.Context(), `UPDATE messages SET seen_at = NULL, sending = FALSE`)) // as when a reply that carried it is reported lost
	must(0, db.Close())
	a.finish("Used bigint")
	s.ends(s.key, "completed")
	s.inbox.ana.wantSeen(s.key, true)
}

func TestACPMessagesAreOnlyForTheClaimThatHoldsTheTask(t *testing.T) {
	s := newShop(t)
	key, ana, bot := s.add("Migrate"), signInAna(t, s.server), connect(t, s.server.url+"/mcp", s.token)
	claim := bot.call("claim_task", object{}).ClaimID
	ana.send(key)
	get := func(token, query string) (string, error) {
		var text strings.Builder
		_, err := must(client.New(s.server.url+"/mcp/tasks/"+key+"/brief/messages?"+query, token)).Download(t.Context(), &text)
		return text.String(), err
	}
	wantIn(t, must(get(s.token, "wait=60&claim_id="+claim)), "Use bigint")
	ana.wantSeen(key, false)
	if text, _ := get(s.home.token("other"), "claim_id="+claim); text != "" {
		t.Errorf("another assistant got %q", text)
	}
	for _, query := range []string{"", "wait=-1&claim_id=" + claim} {
		if _, err := get(s.token, query); client.CodeOf(err) != "invalid" {
			t.Errorf("%q gives %v", query, err)
		}
	}
	bot.call("finish_task", object{"claim_id": claim, "outcome": "handed_back"})
	if text, _ := get(s.token, "claim_id="+claim); text != "" {
		t.Errorf("an ended claim got %q", text)
	}
}

func TestACPAgentThatIgnoresAMessageIsStoppedAndTheMessageKept(t *testing.T) {
	s := newACPShop(t, "--acp-timeout", "5s")
	a := s.working()
	s.inbox.ana.send(s.key)
	a.expect("session/cancel")
	s.worker.log.await(t, "was handed back. To be tried later. The agent was stopped, since it did not stop its turn")
	s.inbox.ana.wantSeen(s.key, false)
	s.startWorker()
	s.agent().greet(`{}`).newSession().prompted("Message to you from Ana")
}

func TestACPCancellingIsSessionCancelAndThenTheUsualStop(t *testing.T) {
	for _, obeys := range []bool{true, false} {
		t.Run(map[bool]string{true: "obeyed", false: "ignored"}[obeys], func(t *testing.T) {
			s := newACPShop(t)
			a := s.working()
			a.cost("0.5")
			s.planner.call("cancel_task", object{"task": s.key})
			a.expect("session/cancel")
			if obeys {
				a.stop("cancelled")
			}
			s.ends(s.key, "cancelled")
			if _, err := a.Read(make([]byte, 1)); err == nil || s.lastRun().Usage.CostUSD != 0.5 {
				t.Errorf("reading from the agent gives %v, and the run is %+v", err, s.lastRun())
			}
		})
	}
}

// again stops the worker in mid-turn, and starts another.
func (s *acpShop) again(a *scriptedAgent) *scriptedAgent {
	must(0, s.worker.Process.Signal(syscall.SIGTERM))
	a.expect("session/cancel")
	a.stop("cancelled")
	must(0, receive(s.t, s.worker.exited, "the worker to stop"))
	s.startWorker()
	return s.agent()
}

func TestACPLaterRunResumesTheSessionAndCountsOnlyItsOwnCost(t *testing.T) {
	s := newACPShop(t)
	a := s.working()
	a.cost("1")

	a = s.again(a).greet(`{"loadSession":true,"sessionCapabilities":{"resume":{}}}`)
	resume := a.expect("session/resume")
	wantIn(t, string(resume.Line()), `"sessionId":"s1"`, `"name":"docket"`)
	a.reply(resume, `{}`)
	a.prompted("Migrate")
	a.cost("1.5")

	a = s.again(a).greet(`{"loadSession":true}`)
	load := a.expect("session/load")
	for range 5000 {
		a.say("History. ")
	}
	a.update("tool_call", `"toolCallId":"1","title":"History"`)
	a.reply(load, `null`)
	a.prompted("Migrate")
	a.cost("1.75")
	a.stop("end_turn")
	if result, log := s.ends(s.key, "completed").Result, s.log(); strings.Contains(result+log, "History") {
		t.Errorf("the result is %.100q, and the log %.300q", result, log)
	}
	for i, run := range runsOn(s.server, s.token, s.key) {
		if want := []float64{0.25, 0.5, 1}[i]; run.Usage.CostUSD != want || run.Session != "s1" {
			t.Errorf("want a cost of %v in %+v", want, run)
		}
	}
}

func TestACPLaterRunStartsAfreshIfTheSessionCannotBeResumed(t *testing.T) {
	for name, fail := range map[string]func(*acpShop, *scriptedAgent) *scriptedAgent{
		"unsupported": func(_ *acpShop, a *scriptedAgent) *scriptedAgent { return a.greet(`{}`) },
		"forgotten": func(_ *acpShop, a *scriptedAgent) *scriptedAgent {
			a.refuse(a.greet(`{"loadSession":true}`).expect("session/load"), -32002, "No such session")
			return a
		},
		"crashes": func(s *acpShop, a *scriptedAgent) *scriptedAgent {
			a.greet(`{"loadSession":true}`).expect("session/load")
			must(0, a.Close())
			return s.agent().greet(`{"loadSession":true}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newACPShop(t)
			a := s.working()
			a.cost("1")
			a = fail(s, s.again(a)).newSession()
			a.prompted("Migrate")
			a.cost("3")
			a.finish("Done")
			s.ends(s.key, "completed")
			wantIn(t, s.log(), "Starting a new session")
			if cost := s.lastRun().Usage.CostUSD; cost != 3 {
				t.Errorf("the run cost %v", cost)
			}
		})
	}
}

func TestACPAgentThatFailsInMidTurnFailsItsTask(t *testing.T) {
	for says, fail := range map[string]func(*scriptedAgent){
		"it exited in mid-turn: exit status 3": func(a *scriptedAgent) { must(0, a.Close()) },
		"it refused the task":                  func(a *scriptedAgent) { a.stop("refusal") },
		"its limit of tokens":                  func(a *scriptedAgent) { a.stop("max_tokens") },
		"it reported an error: Overloaded":     func(a *scriptedAgent) { a.refuse(a.turn, -32603, "Overloaded") },
	} {
		t.Run(says, func(t *testing.T) {
			s := newACPShop(t)
			a := s.working()
			a.cost("0.5")
			a.say("Half done")
			fail(a)
			wantIn(t, s.ends(s.key, "failed").Summary, says, "Half done")
			if cost := s.lastRun().Usage.CostUSD; cost != 0.5 {
				t.Errorf("the run cost %v", cost)
			}
		})
	}
}

func TestACPAgentThatCannotWorkStopsTheWorkerAndLeavesTheTask(t *testing.T) {
	for says, fail := range map[string]func(*scriptedAgent){
		"did not answer initialize within 5s. Check that the command": func(a *scriptedAgent) { a.print("Welcome! Type a question.") },
		"exit status 3; out of memory":                                func(a *scriptedAgent) { must(0, a.Close()) },
		"it speaks version 7":                                         func(a *scriptedAgent) { a.reply(a.expect("initialize"), `{"protocolVersion":7}`) },
		"it needs a login (No key). Log in":                           func(a *scriptedAgent) { a.refuse(a.greet(`{}`).expect("session/new"), -32000, "No key") },
	} {
		t.Run(says, func(t *testing.T) {
			s := newACPShop(t, "--acp-timeout", "5s")
			fail(s.agent())
			s.stopsWorker(says)
		})
	}
}

func TestACPModeIsSetBeforeTheFirstPrompt(t *testing.T) {
	s := newACPShop(t, "--acp-mode", "ask")
	a := s.agent().greet(`{}`)
	a.reply(a.expect("session/new"), `{"sessionId":"s1","modes":{"currentModeId":"auto","availableModes":[{"id":"auto","name":"A"},{"id":"manual","name":"M"}]}}`)
	s.stopsWorker(`it has no mode "ask". Give --acp-mode one of: auto, manual`)

	s.startWorker("--acp-mode", "manual")
	a = s.agent().greet(`{}`).newSession()
	set := a.expect("session/set_mode")
	wantIn(t, string(set.Line()), `"modeId":"manual"`)
	a.reply(set, `{}`)
	a.prompted("Migrate")
}

func TestACPMessageInAPromptThatNeededALoginStaysUnseen(t *testing.T) {
	s := newACPShop(t)
	a := s.working()
	s.inbox.ana.send(s.key)
	a.expect("session/cancel")
	a.stop("cancelled")
	a.refuse(a.expect("session/prompt"), -32000, "Expired")
	s.stopsWorker("it needs a login (Expired)", "Use an API key")
	s.inbox.ana.wantSeen(s.key, false)
}
