package notify_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/delegation"
	"docket/board/notify"
	agent "docket/web/a2a"
)

var whichLanguage = board.NewQuestion{Kind: board.Text, Prompt: "Which language?"}

func TestATasksChangesArePushedToItsSender(t *testing.T) {
	w := withAgent(newWorld(t))
	r := w.receive(nil)
	config := &a2a.PushConfig{URL: r.url + "/hook?k=1", Token: "xyzzy", Auth: &a2a.PushAuthInfo{Scheme: "Bearer", Credentials: "plugh"}}
	task := must(w.outside.send("", "Translate", config)).ID
	w.wantPushes(r)

	w.claim(task)
	push := w.wantPushes(r, "task working")[0]
	w.want("the headers are the config's", push.Header.Get("A2A-Notification-Token") == "xyzzy" && push.Header.Get("Authorization") == "Bearer plugh")
	w.want("it is a POST of A2A's type", push.Method == http.MethodPost && push.RequestURI == "/hook?k=1" && push.Header.Get("Content-Type") == "application/a2a+json")

	approval := w.question(task, board.NewQuestion{Kind: board.Approval, Prompt: "Publish?", ExactAction: "publish"})
	w.wantPushes(r)
	must(w.AnswerQuestion(t.Context(), w.ana.Actor, board.NewAnswer{Question: approval}))

	w.question(task, whichLanguage)
	wantIn(t, w.wantPushes(r, "task input_required")[0].body, "Which language?")
	w.want("the next message answers it", must(w.outside.send(task, "Korean", nil)).Status.State == a2a.TaskStateWorking)
	w.wantPushes(r, "task working")

	for name, size := range map[string]int{"small.txt": 10, "large.txt": delegation.MaxPushedContent + 1} {
		_, _, err := w.Attach(t.Context(), w.bot, board.NewAttachment{Task: string(task), Name: name, Content: strings.NewReader(strings.Repeat("a", size))})
		must(0, err)
	}
	w.finish(task, "번역")
	must(w.Reopen(t.Context(), w.ana.Actor, string(task), "Again"))
	push = w.wantPushes(r, "task completed")[0]
	contents := map[string]a2a.PartContent{}
	for _, a := range eventOf(push).(*a2a.Task).Artifacts {
		contents[a.Name] = a.Parts[0].Content
	}
	_, linked := contents["large.txt"].(a2a.URL)
	w.want("the end has its artifacts", contents["result"] == a2a.Text("번역") && reflect.DeepEqual(contents["small.txt"], a2a.Raw("aaaaaaaaaa")))
	w.want("a large file is only a link", linked && len(push.body) < 5000)

	w.claim(task)
	w.finish(task, "Second")
	w.wantPushes(r)
	w.want("the board is sound", len(must(w.Check(t.Context()))) == 0)

	w.want("the config is listed for a while", len(w.outside.configs(task)) == 1)
	w.Clock.Advance(time.Hour)
	w.want("and then not", len(w.outside.configs(task)) == 0)
	must(0, notify.Tidy(t.Context(), w.Notifications))
	w.want("nothing is left", w.count("channels") == 0)
}

func TestPushesKeepTheirOrderThroughFailuresAndACrash(t *testing.T) {
	w := withAgent(newWorld(t))
	var status atomic.Int32
	status.Store(http.StatusInternalServerError)
	r := w.receive(func(rw http.ResponseWriter, r request) {
		http.Error(rw, r.Header.Get("A2A-Notification-Token"), int(status.Load()))
	})
	task := w.outside.start(r.url + "/xyzzy")
	w.claim(task)
	question := w.question(task, whichLanguage)
	w.wantPushes(r, "update working")
	must(w.AnswerQuestion(t.Context(), w.ana.Actor, board.NewAnswer{Question: question, Value: "Korean"}))
	w.finish(task, "Done")
	w.wantPushes(r)
	w.Clock.Advance(2 * time.Second)
	w.wantPushes(r, "update working")
	wantIn(t, w.log.String(), "HTTP 500")
	w.want("the operator's figures leave it out", must(w.Stats(t.Context())) == board.Stats{})
	w.want("the log has no secret", !strings.Contains(w.log.String(), "xyzzy") && w.count("sendings WHERE error LIKE '%xyzzy%'") == 0)

	status.Store(http.StatusOK)
	w.Clock.Advance(2 * time.Hour)
	must(0, notify.Tidy(t.Context(), w.Notifications))
	w.want("a sender takes it, and dies", len(must(w.Notifications.TakeDeliveries(t.Context(), 0))) == 1)
	w.Restart(notify.DeliveryLease)
	w.options.Calls = agent.Pushes(w.Board.Board, site)
	w.wantPushes(r, "update working", "update working", "task completed")
}

func TestAPushedQuestionCountsAsSentUnlessThePushFails(t *testing.T) {
	w := withAgent(newWorld(t))
	down := w.receive(func(rw http.ResponseWriter, r request) {
		if strings.Contains(r.body, "INPUT_REQUIRED") {
			rw.WriteHeader(http.StatusBadGateway)
		}
	})
	task := w.outside.start(down.url)
	w.question(task, whichLanguage)
	w.wantPushes(down, "task input_required")
	w.want("a message is then a comment", must(w.outside.send(task, "Hurry", nil)).Status.State == a2a.TaskStateInputRequired)

	eager := w.receive(func(_ http.ResponseWriter, r request) {
		if e, ok := eventOf(r).(*a2a.Task); ok && e.Status.State == a2a.TaskStateInputRequired {
			must(w.outside.send(e.ID, "Korean", nil))
		}
	})
	w.question(w.outside.start(eager.url), whichLanguage)
	w.wantPushes(eager, "task input_required", "task working")
}

func TestAStoppedConfigIsSentToAgainOnceItIsCreatedAgain(t *testing.T) {
	w := withAgent(newWorld(t))
	gone := w.receive(func(rw http.ResponseWriter, _ request) { rw.WriteHeader(http.StatusGone) })
	task := w.outside.start(gone.url)
	w.claim(task)
	w.wantPushes(gone, "task working")
	must(w.outside.send(task, "I am back", &a2a.PushConfig{URL: gone.url, Token: "xyzzy"}))
	w.wantPushes(gone, "task working")
}

func TestWhatAReceiverAnswersDecidesWhatItIsSentAndIsNeverShown(t *testing.T) {
	w := withAgent(newWorld(t))
	elsewhere := w.receive(nil)
	answering := func(status int, want ...string) receiver {
		r := w.receive(func(rw http.ResponseWriter, r request) { http.Redirect(rw, r.Request, elsewhere.url, status) })
		task := w.outside.start(r.url)
		w.claim(task)
		w.finish(task, "Done")
		w.wantPushes(r, want...)
		w.want("the config is listed as before", len(w.outside.configs(task)) == 1)
		return r
	}
	gone := answering(http.StatusGone, "update working")
	moved := answering(http.StatusTemporaryRedirect, "update working")
	refusing := answering(http.StatusBadRequest, "update working", "task completed")
	w.Clock.Advance(2 * time.Second)
	w.wantPushes(gone)
	w.wantPushes(moved, "update working")
	w.wantPushes(refusing, "task completed")
	w.wantPushes(elsewhere)

	for range 12 {
		w.Clock.Advance(7 * time.Hour)
		w.flush()
	}
	must(0, notify.Tidy(t.Context(), w.Notifications))
	w.want("all is given up after three days", w.count("channels") == 0)

	w.options.Allowed = nil
	w.claim(w.outside.start(elsewhere.url))
	w.wantPushes(elsewhere)
	wantIn(t, w.log.String(), "--allow-network")
}

func TestAPushConfigIsOneTokensOwn(t *testing.T) {
	w := withAgent(newWorld(t))
	r := w.receive(nil)
	for _, binding := range []a2a.TransportProtocol{a2a.TransportProtocolJSONRPC, a2a.TransportProtocolHTTPJSON} {
		ctx, o := t.Context(), w.connect(account.NewToken{Assistant: "outside"}, binding)
		task := must(o.send("", "Translate", nil)).ID
		config := &a2a.PushConfig{TaskID: task, ID: "a", URL: r.url, Token: "xyzzy", Auth: &a2a.PushAuthInfo{Scheme: "Basic", Credentials: "YTpi"}}
		get, remove := &a2a.GetTaskPushConfigRequest{TaskID: task, ID: "a"}, &a2a.DeleteTaskPushConfigRequest{TaskID: task, ID: "a"}
		w.want("create returns it", reflect.DeepEqual(must(o.CreateTaskPushConfig(ctx, config)), config))
		w.want("get returns it", reflect.DeepEqual(must(o.GetTaskPushConfig(ctx, get)), config))

		_, err := w.outside.GetTaskPushConfig(ctx, get)
		w.want("the same assistant's other token has none", errors.Is(err, a2a.ErrTaskNotFound) && len(w.outside.configs(task)) == 0)
		must(0, w.outside.DeleteTaskPushConfig(ctx, remove))
		_, err = w.connect(account.NewToken{Assistant: "stranger"}, binding).CreateTaskPushConfig(ctx, config)
		w.want("a stranger finds no task", errors.Is(err, a2a.ErrTaskNotFound))
		w.want("no page lists it", len(must(w.Notifications.Channels(ctx, w.ana.Actor, "WEB")))+len(must(w.Notifications.Channels(ctx, w.ben.Actor, ""))) == 0)

		w.claim(task)
		w.wantPushes(r, "task working")
		must(o.CreateTaskPushConfig(ctx, config))
		w.wantPushes(r)
		config.Token = "plugh"
		must(o.CreateTaskPushConfig(ctx, config))
		w.want("its id replaces it", w.wantPushes(r, "task working")[0].Header.Get("A2A-Notification-Token") == "plugh" && len(o.configs(task)) == 1)

		w.finish(task, "Done")
		must(0, o.DeleteTaskPushConfig(ctx, remove))
		must(0, o.DeleteTaskPushConfig(ctx, remove))
		w.wantPushes(r)
		w.want("a config that comes late gets an id", must(o.CreateTaskPushConfig(ctx, &a2a.PushConfig{TaskID: task, URL: r.url})).ID != "")
		w.wantPushes(r, "task completed")
	}
}

func TestABadPushConfigIsRefusedAndMakesNoTask(t *testing.T) {
	w := withAgent(newWorld(t))
	url := w.receive(nil).url
	for _, config := range []a2a.PushConfig{
		{},
		{URL: "hook"},
		{URL: url + "/" + strings.Repeat("a", 1000)},
		{URL: url + "/\x00"},
		{URL: url, ID: "a/b"},
		{URL: url, ID: ".."},
		{URL: url, Token: "a\r\nX-Other: b"},
		{URL: url, Token: "열쇠"},
		{URL: url, Token: strings.Repeat("a", 4097)},
		{URL: url, Auth: &a2a.PushAuthInfo{Credentials: "a"}},
		{URL: url, Auth: &a2a.PushAuthInfo{Scheme: "Two words", Credentials: "a"}},
		{URL: url, Auth: &a2a.PushAuthInfo{Scheme: "Bearer", Credentials: "a\n"}},
	} {
		if _, err := w.outside.send("", "Translate", &config); !errors.Is(err, a2a.ErrInvalidParams) {
			t.Errorf("%.80v: %v", config, err)
		}
	}
	w.want("no task was made", w.count("tasks") == 0)
}

func TestPushesEndWithTheirToken(t *testing.T) {
	t.Parallel()
	disable := func(w *agentWorld, disabled bool) error {
		return w.Accounts.UpdatePerson(w.t.Context(), w.ana.Actor, w.ben.Email, account.PersonChange{Disabled: &disabled})
	}
	for name, end := range map[string]func(*agentWorld, a2a.TaskID) error{
		"revoked": func(w *agentWorld, _ a2a.TaskID) error { return w.Accounts.Revoke(w.t.Context(), w.ben.Actor, "brief") },
		"expired": func(w *agentWorld, _ a2a.TaskID) error {
			w.Clock.Advance(48 * time.Hour)
			return nil
		},
		"disabled, even for a moment": func(w *agentWorld, _ a2a.TaskID) error { return errors.Join(disable(w, true), disable(w, false)) },
		"out of the project": func(w *agentWorld, _ a2a.TaskID) error {
			return w.Accounts.SetPrivate(w.t.Context(), w.ana.Actor, "WEB", true)
		},
		"deleted": func(w *agentWorld, task a2a.TaskID) error {
			return w.DeleteTask(w.t.Context(), w.ana.Actor, string(task))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := withAgent(newWorld(t))
			r := w.receive(nil)
			task := w.connect(account.NewToken{Assistant: "brief", ExpiresIn: 24 * time.Hour}, a2a.TransportProtocolHTTPJSON).start(r.url)
			w.claim(task)
			w.finish(task, "Done")
			w.want("two pushes wait", w.count("deliveries") == 2)
			must(0, end(w, task))
			w.wantPushes(r)
			must(0, notify.Tidy(t.Context(), w.Notifications))
			w.want("nothing is left", w.count("channels") == 0)
		})
	}
}

func TestATokenCannotFlood(t *testing.T) {
	w := withAgent(newWorld(t))
	ctx, r := t.Context(), w.receive(nil)
	// These go straight to the board, past the rate limit.
	start := func(a board.Actor) string {
		m := delegation.Message{ID: fmt.Sprint(w.count("tasks")), Parts: []delegation.Part{{Kind: delegation.TextPart, Text: "Translate"}}}
		id := must(w.Delegate(ctx, a, delegation.Send{Project: "WEB", Message: m}, delegation.Parts{})).ID
		for i := range 5 {
			must(w.SetCallback(ctx, a, id, notify.Callback{ID: fmt.Sprint(i), URL: r.url}))
		}
		return id
	}
	task := start(w.outside.Actor)
	_, err := w.SetCallback(ctx, w.outside.Actor, task, notify.Callback{URL: r.url})
	wantIn(t, fmt.Sprint(err), "for one task; the limit is 5")
	for range 99 {
		start(w.outside.Actor)
	}
	_, err = w.outside.send("", "One more", &a2a.PushConfig{URL: r.url})
	wantIn(t, fmt.Sprint(err), "of one token; the limit is 500")

	w.claim(a2a.TaskID(task))
	taken := must(w.Notifications.TakeDeliveries(ctx, 0))
	w.want("a token has four calls at a time", len(taken) == 4 && len(must(w.Notifications.TakeDeliveries(ctx, 0))) == 0)
	for i := range 8 {
		w.claim(a2a.TaskID(start(w.Assistant(w.ben, account.NewToken{Assistant: fmt.Sprint("agent", i)}).Actor)))
	}
	w.want("all together have 32", len(must(w.Notifications.TakeDeliveries(ctx, 0))) == 28)
	must(0, w.Notifications.ReportDelivery(ctx, taken[0], notify.Report{}))
	w.want("one that ends makes room for one", len(must(w.Notifications.TakeDeliveries(ctx, 0))) == 1)

	before := w.count("deliveries")
	busy := w.connect(account.NewToken{Assistant: "busy"}, a2a.TransportProtocolJSONRPC).start(r.url)
	for range 11 {
		must(w.AnswerQuestion(ctx, w.ana.Actor, board.NewAnswer{Question: w.question(busy, whichLanguage), Value: "Korean"}))
	}
	w.want("twenty changes wait for a config", w.count("deliveries") == before+20)
}

func TestRemovingAConfigMakesNoRoomWhileItsPushHangs(t *testing.T) {
	w := withAgent(newWorld(t))
	r := w.receive(func(_ http.ResponseWriter, r request) { <-r.Context().Done() })
	task := must(w.outside.send("", "Translate", nil)).ID
	w.claim(task)
	log, logWriter := io.Pipe()
	w.options.Logger = slog.New(slog.NewTextHandler(logWriter, nil))
	var sender sync.WaitGroup
	sender.Go(func() { notify.Run(t.Context(), w.Notifications, w.options) })
	t.Cleanup(sender.Wait)
	defer log.Close()
	config := &a2a.PushConfig{TaskID: task, ID: "a", URL: r.url}
	for range 4 {
		must(w.outside.CreateTaskPushConfig(t.Context(), config))
		<-r.got
		must(0, w.outside.DeleteTaskPushConfig(t.Context(), &a2a.DeleteTaskPushConfigRequest{TaskID: task, ID: "a"}))
	}
	must(w.outside.CreateTaskPushConfig(t.Context(), config))
	wantIn(t, must(bufio.NewReader(log).ReadString('\n')), "Too many pushes")
	next(t, r.got, 0)
}

func TestPushConfigsSurviveARestoreAndACopy(t *testing.T) {
	if boardtest.OnPostgres() {
		t.Skip("both start from SQLite")
	}
	w := withAgent(newWorld(t))
	ctx, r := t.Context(), w.receive(nil)
	kept, removed := w.outside.start(r.url), w.outside.start(r.url)
	w.claim(kept)
	w.claim(removed)
	backup := board.Backup{Database: w.Path, File: filepath.Join(t.TempDir(), "backup.db"), Force: true}
	must(0, backup.Take(ctx))
	must(0, w.outside.DeleteTaskPushConfig(ctx, &a2a.DeleteTaskPushConfigRequest{TaskID: removed, ID: w.outside.configs(removed)[0].ID}))
	backup.Notes = w.log
	must(backup.Restore(ctx))
	wantIn(t, w.log.String(), "a channel (a2a) of a token has ended")
	w.want("only the kept one is pushed", eventOf(w.wantPushes(r, "task working")[0]).TaskInfo().TaskID == kept)

	w.claim(kept)
	w.finish(kept, "Done")
	there := boardtest.New(t, board.Options{Path: boardtest.Postgres(t)})
	must(w.CopyTo(ctx, there.Board))
	w.Board, w.options.Calls = there, agent.Pushes(there.Board, site)
	w.wantPushes(r, "task completed")
}
