package mcpbridge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/board"
)

func (r reply) claims() (all []object) {
	for _, c := range r.at("claims").([]any) {
		all = append(all, c.(object))
	}
	return all
}

func completing(claims []object, result any) (items []object) {
	for _, c := range claims {
		items = append(items, object{"claim_id": c["claim_id"], "outcome": "completed", "result": result})
	}
	return items
}

func TestThirtyClaimsAreCheckedInSixSmallCalls(t *testing.T) {
	t.Parallel()
	bot := newWorld(t).assistant("bot")
	var calls, sent, received int
	do := func(tool string, arguments object) reply {
		r := bot.do(tool, arguments)
		calls, sent, received = calls+1, sent+len(toJSON(arguments)), received+len(r.text)
		t.Logf("%s: %d bytes of arguments, %d of reply", tool, len(toJSON(arguments)), len(r.text))
		return r
	}
	var steps []object
	for i := range 30 {
		steps = append(steps, object{"title": fmt.Sprintf("The bridge at kilometre %d opened before 1950.", 100+i)})
	}
	const schema = `{"type":"object","required":["verdict"],"properties":{"verdict":{"enum":["true","false"]}}}`

	do("get_board", object{})
	do("create_task", object{"title": "Check the article", "description": "Say whether each is true.", "result_schema": schema, "subtasks": steps}).
		says("claim_task with parent WEB-1 and count 100").has(object{"task.subtasks.29.key": "WEB-31"})
	claimed := do("claim_task", object{"parent": "WEB-1", "count": 100}).says("finish_task once with items").has(object{
		"claims.#": 30, "parent_title": "Check the article", "parent_description": "Say whether each is true.", "result_schema": schema, "lease_seconds": 3600,
	})
	claimed.has(object{"claims.0": object{"claim_id": claimed.str("claims.0.claim_id"), "key": "WEB-2", "title": steps[0]["title"]}})
	finished := do("finish_task", object{"items": completing(claimed.claims(), object{"verdict": "true"})}).
		has(object{"items.#": 30, "items.29": object{"key": "WEB-31", "status": "completed"}})
	if len(finished.value.(object)) != 1 {
		t.Errorf("there is more than items in %s", finished.text)
	}
	do("wait", object{"tasks": "WEB-1"}).says("get_task with part results").
		has(object{"ended": true, "subtask_counts": object{"completed": 30}, "tasks.0.subtask_counts": object{"completed": 30}})
	do("get_task", object{"task": "WEB-1", "part": "results"}).
		has(object{"task.subtasks.29": object{"key": "WEB-31", "status": "completed", "result": `{"verdict":"true"}`}})

	t.Logf("%d calls, %d bytes of arguments, %d of replies", calls, sent, received)
	if calls > 6 || received > 12_000 {
		t.Errorf("that took %d calls and %d bytes of replies", calls, received)
	}
}

func TestASingleClaimAmongManySuggestsABatch(t *testing.T) {
	t.Parallel()
	bot := newWorld(t).assistant("bot")
	bot.do("create_task", object{"title": "Check", "subtasks": slices.Repeat([]object{{"title": "Claim"}}, 6)})
	bot.do("claim_task", object{}).says("parent WEB-1 and count 100")
	if r := bot.do("claim_task", object{}); strings.Contains(r.str("next"), "count") {
		t.Errorf("with four left: %s", r.str("next"))
	}
}

func TestABatchClaimsOnlyWhatItsReplyHolds(t *testing.T) {
	t.Parallel()
	bot := newWorld(t).assistant("bot")
	bot.do("create_task", object{"title": "Check", "subtasks": slices.Repeat([]object{{"title": "Claim", "description": strings.Repeat("가", 300)}}, 40)})
	again := object{"count": 100, "request_id": "once"}
	r := bot.do("claim_task", again).says("More are ready")
	held := r.count("claims")
	if held < 20 || strings.Contains(r.text, "omitted") {
		t.Errorf("it claimed %d in %d bytes", held, len(r.text))
	}
	bot.do("list_tasks", object{"ready": true, "limit": 100}).has(object{"tasks.#": 40 - held})

	// A repeat has every claim, although they no longer fit whole.
	bot.do("update_task", object{"task": "WEB-2", "version": 1, "description": strings.Repeat("long ", 10_000)})
	bot.do("finish_task", object{"items": completing(r.claims()[1:2], "")})
	bot.do("claim_task", again).says("Leave those that have ended").
		has(object{"claims.#": held, "claims.0.omitted": []string{"description"}, "claims.1.ended": true, "claims.2.claim_id": r.at("claims.2.claim_id")})
}

func TestABatchGivesOnEachClaimWhatTheyDoNotShare(t *testing.T) {
	t.Parallel()
	bot := newWorld(t).assistant("bot")
	huge := strings.Repeat(`"`, 30_000)
	bot.do("create_task", object{"title": "Plain", "retries": 2, "subtasks": []object{{"title": "A", "result_schema": `{"type":"number"}`}}})
	bot.do("create_task", object{"title": "Alone"})
	bot.do("create_task", object{"title": huge[:1000], "description": huge, "subtasks": []object{{
		"title": huge[:1000], "description": huge, "result_schema": `{"description":"` + strings.Repeat("x", 6000) + `"}`,
	}}})
	bot.do("claim_task", object{"count": 2}).has(object{
		"parent": nil, "result_schema": nil, "retries": nil, "parents": []object{{"key": "WEB-1", "title": "Plain"}},
		"claims.0.parent": "WEB-1", "claims.0.retries": 2, "claims.0.result_schema": `{"type":"number"}`, "claims.1.parent": nil,
	})
	bot.do("claim_task", object{"count": 2}).says("first read that with get_task").has(object{
		"result_schema": nil, "claims.0.omitted": []string{"title", "description", "parent_title", "parent_description", "result_schema"},
	})
	bot.do("claim_task", object{"count": 2}).says("No task is ready").has(object{"claims": []object{}})
}

func TestABadItemIsRefusedAloneAndCanBeToldFromTheOthers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bot := w.assistant("bot")
	for range 4 {
		bot.do("create_task", object{"title": "Check"})
	}
	message := w.send("Use the new figures")
	claimed := bot.do("claim_task", object{"count": 4}).has(object{"claims.0.omitted": []string{"messages", "comments"}})
	w.wantSeen(message, false)
	items := append(completing(claimed.claims(), "true"), object{"claim_id": "abc", "outcome": "failed"}, object{"outcome": "failed"})
	items[1]["outcome"], items[2]["verdict"] = "done", true

	bot.refused(board.Invalid, "finish_task", object{"items": items, "outcome": "completed"}, "items alone")
	bot.refused(board.Invalid, "finish_task", object{"items": items, "usage": object{"cost_usd": 1}}, "usage belongs to one claim")
	bot.refused(board.Invalid, "finish_task", object{"items": []object{}}, "outcome is required")
	r := bot.do("finish_task", object{"items": toJSON(items)}).
		has(object{"items.1.key": "WEB-2", "items.2.key": "WEB-3", "items.3": object{"key": "WEB-4", "status": "completed"}})
	for i, want := range map[int]string{
		0: "Ana wrote: Use the new figures", 1: `outcome cannot be "done"`, 2: `no argument "verdict"`,
		4: `claim_lost: Item 5, claim_id "abc"`, 5: `Item 6, claim_id "": claim_id is required`,
	} {
		if got := r.str(fmt.Sprintf("items.%d.error", i)); !strings.Contains(got, want) {
			t.Errorf("item %d has the error %q, without %q", i, got, want)
		}
	}
	w.wantSeen(message, true)
	bot.do("finish_task", object{"items": items[0]}).has(object{"items.0.status": "completed"})
}

func TestAHundredErrorsFitAndOnlyWholeMessagesAreSeen(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bot, claim := w.holder(object{})
	message := w.send(strings.Repeat("long ", 4000))
	items := slices.Repeat([]object{{"claim_id": strings.Repeat("\x01", 100), strings.Repeat("\x01", 100): 1}}, 100)
	items[0] = object{"claim_id": claim, "outcome": "completed"}
	bot.do("finish_task", object{"items": items}).has(object{"items.#": 100}).says("Finish it alone", "Item 100,")
	w.wantSeen(message, false)
}
