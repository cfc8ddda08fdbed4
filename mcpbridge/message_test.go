package mcpbridge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
)

// send sends bot a message on WEB-1, and returns its id.
func (w *world) send(body string) string {
	c, _, err := w.AddComment(w.t.Context(), w.ana.Actor, board.NewComment{Task: "WEB-1", To: "bot", Body: body})
	return must(c, err).ID
}

func (w *world) wantSeen(id string, want bool) {
	w.t.Helper()
	if seen := !must(w.Comment(w.t.Context(), w.ana.Actor, id)).Receipts[0].SeenAt.IsZero(); seen != want {
		w.t.Errorf("whether the message is seen is %t", seen)
	}
}

// holder is bot, with its claim on WEB-1.
func (w *world) holder(claim object) (*client, string) {
	bot := w.assistant("bot")
	bot.do("create_task", object{"title": "Migrate", "description": strings.Repeat("long ", 20_000)})
	return bot, bot.do("claim_task", claim).str("claim_id")
}

// untilWaiting returns once a call is held.
func (w *world) untilWaiting() {
	for tick, limit := time.Tick(time.Millisecond), time.After(time.Minute); w.Load().Waits == 0; {
		select {
		case <-tick:
		case <-limit:
			w.t.Fatal("no call waits")
		}
	}
}

func TestAMessageIsAtTheTopOfTheNextReplyAboutItsTaskAndOfNoLaterOne(t *testing.T) {
	w := newWorld(t)
	bot, claim := w.holder(nil)
	question := bot.do("ask_human", object{"claim_id": claim, "kind": "text", "prompt": "Which?"}).str("question.id")
	for _, c := range []struct {
		tool      string
		arguments object
	}{
		{"get_task", object{"task": "WEB-1"}},
		{"get_task", object{"task": "WEB-1", "part": "description"}},
		{"get_task", object{"task": "WEB-1", "part": "history"}},
		{"update_task", object{"claim_id": claim, "progress": 5}},
		{"add_comment", object{"claim_id": claim, "body": "Going on"}},
		{"attach_file", object{"claim_id": claim, "name": "a.txt", "text": "A"}},
		{"ask_human", object{"claim_id": claim, "kind": "text", "prompt": "And?"}},
		{"ask_human", object{"claim_id": claim, "kind": "text", "prompt": "Or?", "wait": true}},
		{"wait", object{"question": question}},
		{"withdraw_question", object{"question": question}},
		{"cancel_task", object{"task": "WEB-1"}},
		{"finish_task", object{"claim_id": claim, "outcome": "cancelled"}},
	} {
		body := strings.Repeat("Use bigint. ", 700)
		id := w.send(body)
		bot.do("get_board", nil).has(object{"messages.0.id": id})
		must(bot.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "docket://tasks/WEB-1"}))
		w.wantSeen(id, false)
		r := bot.do(c.tool, c.arguments).has(object{
			"messages": []object{{"id": id, "task": "WEB-1", "by": "Ana", "at": w.Now().UTC(), "body": body}},
		})
		if !strings.HasPrefix(r.text, `{"next":"Ana sent you a message about WEB-1.`) {
			t.Errorf("%s starts with %.100s", c.tool, r.text)
		}
		w.wantSeen(id, true)
		bot.do("get_task", object{"task": "WEB-1"}).has(object{"messages": nil})
	}
}

func TestHandingBackShowsAMessageAndLeavesItForTheNextClaim(t *testing.T) {
	w := newWorld(t)
	bot, claim := w.holder(nil)
	id := w.send("Use bigint")
	bot.do("finish_task", object{"claim_id": claim, "outcome": "handed_back"}).has(object{"messages.0.id": id})
	w.wantSeen(id, false)
	bot.do("claim_task", object{"task": "WEB-1"}).has(object{"messages.0.id": id})
	w.wantSeen(id, true)
}

func TestAMessageReachesAHolderThatWaits(t *testing.T) {
	w := newWorld(t)
	bot, claim := w.holder(object{"instance": "one"})
	done := make(chan reply)
	go func() {
		done <- bot.try("ask_human", object{"claim_id": claim, "kind": "approval", "prompt": "Drop it?", "wait": true, "timeout_seconds": 240})
	}()
	w.untilWaiting()
	id := w.send("Use bigint")
	(<-done).has(object{"ended": false, "question.state": "open", "messages.#": 1, "messages.0.body": "Use bigint"})
	w.wantSeen(id, true)
}

func TestAMessageBetweenTheLastCallAndTheFinishRefusesItOnce(t *testing.T) {
	w := newWorld(t)
	bot, claim := w.holder(object{"instance": "one"})
	id := w.send("Use bigint")
	bot.do("get_task", object{"task": "WEB-1"}).has(object{"messages.0.id": id}).says("claim_id") // it could be another copy
	w.wantSeen(id, false)
	finish := object{"claim_id": claim, "outcome": "completed"}
	bot.refused(board.Conflict, "finish_task", finish, "was not completed", id, `"body":"Use bigint"`)
	w.wantSeen(id, true)
	bot.do("finish_task", finish).has(object{"task.status": "completed", "messages": nil})
}

func TestAMessageThatAReplyCutIsNotSeenUntilItIsReadToItsEnd(t *testing.T) {
	w := newWorld(t)
	bot, claim := w.holder(nil)
	body := strings.Repeat("한글\n\"", 8000)
	short, long, last := w.send("First"), w.send(body), w.send("Last")
	r := bot.do("update_task", object{"claim_id": claim}).has(object{"messages.#": 2}).says("…[cut]", "more messages")
	w.wantSeen(short, true)
	w.wantSeen(last, false)
	finish := object{"claim_id": claim, "outcome": "completed"}
	bot.refused(board.Conflict, "finish_task", finish, "until you read all of it")
	var cursor, read string
	for _, cut := range r.at("cut").([]any) {
		if cut := cut.(object); strings.HasPrefix(cut["what"].(string), "message "+long) {
			cursor = cut["cursor"].(string)
		}
	}
	for cursor != "" {
		w.wantSeen(long, false)
		piece := bot.do("get_task", object{"task": "WEB-1", "cursor": cursor})
		read, cursor = read+piece.str("task.comments.0.body"), piece.str("next_cursor")
	}
	if read != body {
		t.Errorf("read %d bytes of %d", len(read), len(body))
	}
	w.wantSeen(long, true)
	bot.refused(board.Conflict, "finish_task", finish, `"body":"Last"`)
	bot.do("finish_task", finish)
}

func TestMessagesLeaveRoomForTheTasksOfAWait(t *testing.T) {
	w := newWorld(t)
	bot, claim := w.holder(nil)
	w.Project(board.NewProject{Key: "LONGESTKEY"})
	steps := slices.Repeat([]object{{"title": "Step", "priority": "urgent"}}, 99)
	keys := []string{bot.do("create_task", object{"project": "LONGESTKEY", "title": "Batch", "subtasks": steps}).str("task.key")}
	for n := range steps {
		keys = append(keys, fmt.Sprint("LONGESTKEY-", n+2))
	}
	var ids []string
	for range 20 {
		ids = append(ids, w.send(strings.Repeat("x", 900)))
	}
	r := bot.do("wait", object{"tasks": keys, "claim_id": claim}).has(object{"tasks.#": 100, "messages.0.id": ids[0]}).says("more messages")
	for i, id := range ids {
		w.wantSeen(id, i < r.count("messages"))
	}
}

func TestAHandleGoesOnPastAMessageAndItsResultCarriesIt(t *testing.T) {
	w := newWorld(t)
	_, claim := w.holder(object{"instance": "one"})
	bot := w.withTasks(w.token("bot"))
	handle := bot.handle("ask_human", object{"claim_id": claim, "kind": "approval", "prompt": "Drop it?", "wait": true})
	read := w.send("Read meanwhile")
	bot.get(handle).has(object{"status": "working"}).says("Ana sent you a message about WEB-1")
	w.wantSeen(read, false)
	w.answer(board.NewAnswer{Question: w.oldest()})
	bot.call("update_task", object{"claim_id": claim})
	late := w.send("After the answer")
	for range 2 {
		bot.get(handle).has(object{"status": "completed", "result.structuredContent.messages.#": 1, "result.structuredContent.messages.0.id": late})
	}
	w.wantSeen(late, true)

	early := w.send("Before the wait")
	bot.call("wait", object{"tasks": "WEB-1", "claim_id": claim}).has(object{"structuredContent.ended": false, "structuredContent.messages.0.id": early})
	w.wantSeen(early, true)
}

func TestACancelledCallAndAWorkersCallCollectNothing(t *testing.T) {
	w := newWorld(t)
	_, claim := w.holder(nil)
	id, token := w.send("Use bigint"), w.token("bot")
	renew := toolCall("update_task", toJSON(object{"claim_id": claim}))
	w.exchange(token, "/mcp", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, "Mcp-Session-Id", "s")
	w.exchange(token, "/mcp", renew, "Mcp-Session-Id", "s")
	w.wantSeen(id, false)
	if status, text := w.exchange(token, "/mcp", renew, "Docket-Worker", "1"); status != http.StatusOK || !strings.Contains(text, id) {
		t.Errorf("HTTP %d: %.200s", status, text)
	}
	w.wantSeen(id, false)
	w.exchange(token, "/mcp", renew)
	w.wantSeen(id, true)
}

func TestACancelThatCrossesAReplyRepeatsItsMessageAFewTimes(t *testing.T) {
	w := newWorld(t)
	_, claim := w.holder(nil)
	token := w.token("bot")
	callAndCancel := func(session string, after time.Duration) {
		w.exchange(token, "/mcp", toolCall("update_task", toJSON(object{"claim_id": claim})), "Mcp-Session-Id", session)
		w.Clock.Advance(after)
		w.exchange(token, "/mcp", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, "Mcp-Session-Id", session)
	}
	id := w.send("Use bigint")
	for i := range 4 {
		callAndCancel(fmt.Sprint("s", i), time.Second)
		w.wantSeen(id, i == 3)
	}
	id = w.send("And an index")
	callAndCancel("late", time.Minute)
	w.wantSeen(id, true)
}
