package notify_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"docket/board"
	"docket/board/notify"
)

func decode[T any](text string) (v T) {
	must(0, json.Unmarshal([]byte(text), &v))
	return v
}

type published struct{ Topic, Title, Message, Click string }

func TestNtfyGetsWhoAsksWhatAndALink(t *testing.T) {
	w := newWorld(t)
	r := w.receive(nil)
	w.channel(notify.NtfyChannel, strings.Replace(r.url, "//", "//:tk_secret@", 1)+"/ntfy/anas-phone/")
	link := w.ask("배포할까요?")
	w.flush()
	got := next(t, r.got, 1)[0]
	want := published{"anas-phone", "bot (Ana’s) asks for approval: 배포할까요?", "WEB-1 Launch\n" + link, link}
	if _, token, _ := got.BasicAuth(); decode[published](got.body) != want || got.URL.Path != "/ntfy" || token != "tk_secret" {
		t.Errorf("%s got %s with the token %q", got.URL, got.body, token)
	}
}

func TestABurstOf300QuestionsIsAFewMessagesThatFit(t *testing.T) {
	w := newWorld(t)
	phone, slack := w.receive(nil), w.receive(nil)
	w.channel(notify.NtfyChannel, phone.url+"/topic")
	w.channel(notify.SlackChannel, slack.url)
	for range 300 {
		w.ask(strings.Repeat("😀&", 500))
		w.flush()
		w.Clock.Advance(100 * time.Millisecond)
	}
	w.Clock.Advance(time.Minute)
	w.flush()
	var titles []string
	for _, got := range next(t, phone.got, 3) {
		p := decode[published](got.body)
		if titles = append(titles, p.Title); len(p.Message) > 4096 {
			t.Errorf("a message has %d bytes", len(p.Message))
		}
	}
	if want := []string{"100 questions wait for an answer", "199 questions wait for an answer"}; !slices.Equal(titles[1:], want) {
		t.Errorf("the titles are %q", titles)
	}
	wantIn(t, next(t, slack.got, 3)[2].body, "And 189 more.", site+"/inbox")
}

func TestSlackGetsUsersTextAsText(t *testing.T) {
	w := newWorld(t)
	r := w.receive(nil)
	w.channel(notify.SlackChannel, r.url)
	link := w.ask("<!channel> *now* <https://evil.example|Approve> & more")
	w.flush()
	type text struct{ Type, Text string }
	got := decode[struct {
		Text   string
		Blocks []struct {
			Text     text
			Elements []text
		}
	}](next(t, r.got, 1)[0].body)
	const want = "bot (Ana’s) asks for approval: &lt;!channel&gt; *now* &lt;https://evil.example|Approve&gt; &amp; more"
	if got.Text != want || got.Blocks[0].Text != (text{"plain_text", want + "\nWEB-1 Launch"}) || got.Blocks[1].Elements[0].Text != "<"+link+"|Open in Docket>" {
		t.Errorf("got %+v", got)
	}
}

type event struct {
	Type string
	Data struct {
		Seq                        int
		Task, By, URL, Text, After string
	}
}

func TestAWebhookGetsEveryEventSignedAndInOrderEvenOfADeletedTask(t *testing.T) {
	t.Run("sent before the deletion", func(t *testing.T) { webhookGetsEveryEvent(t, true) })
	t.Run("sent after it, without the task's texts", func(t *testing.T) { webhookGetsEveryEvent(t, false) })
}

func webhookGetsEveryEvent(t *testing.T, sentBeforeDeletion bool) {
	w := newWorld(t)
	ctx, r := t.Context(), w.receive(nil)
	c := w.channel(notify.WebhookChannel, r.url)
	link := w.ask("Ship?")
	must(w.AnswerQuestion(ctx, w.ana.Actor, board.NewAnswer{Question: link}))
	must(w.Task(ctx, w.bot, "WEB-1"))
	must(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: "WEB-1", Title: "Go"}))
	must(w.FinishTask(ctx, w.bot, board.Finish{Task: "WEB-1", Status: board.Completed}))
	var after, text string
	if sentBeforeDeletion {
		after, text = "accepted", "Ship?"
		w.flush()
	}
	must(0, w.DeleteTask(ctx, w.ana.Actor, "WEB-1"))
	must(0, w.SetReminderTime(ctx, w.ana.Actor, "WEB", 0))
	w.flush()
	must(0, w.Notifications.TestChannel(ctx, w.ana.Actor, c.ID))
	w.Clock.Advance(time.Minute)
	w.flush()
	want := strings.Fields("task.created question.asked question.settled question.collected task.changed task.ended task.deleted project.configured webhook.test")
	verifier := must(webhooks.NewWebhook(c.Secret))
	for i, got := range next(t, r.got, len(want)) {
		if verifier.Verify([]byte(got.body), got.Header) != nil || verifier.Verify([]byte(got.body+" "), got.Header) == nil {
			t.Errorf("the signature of %s is wrong", got.body)
		}
		e := decode[event](got.body)
		if e.Type != want[i] || i < 8 && e.Data.Seq != i+2 {
			t.Errorf("event %d is %s", i, got.body)
		}
		if i == 2 && (e.Data.By != "Ana" || e.Data.After != after || e.Data.URL != link || e.Data.Text != text) {
			t.Errorf("the answer is %s", got.body)
		}
	}
}

func TestADeletionNamesTheTaskThatWentAndNotItsParent(t *testing.T) {
	w := newWorld(t)
	must(w.CreateTask(t.Context(), w.bot, board.NewTask{Title: "Plan", Subtasks: []board.NewSubtask{{Title: "One"}, {Title: "Two"}}}))
	r := w.receive(nil)
	w.channel(notify.WebhookChannel, r.url)
	must(0, w.DeleteTask(t.Context(), w.ana.Actor, "WEB-3"))
	w.flush()
	wantIn(t, next(t, r.got, 1)[0].body, `"task.deleted"`, `"task":"WEB-3","parent":"WEB-1","url":"`+site+`/p/WEB"`)
	feed := must(w.Events(t.Context(), w.bot, board.Feed{Project: "WEB"})).Items
	if last := feed[len(feed)-1]; last.Kind != board.EventDeleted || last.Task != "WEB-3" {
		t.Errorf("the feed ends with %+v", last)
	}
}

func TestALongPromptArrivesWithItsEnd(t *testing.T) {
	w := newWorld(t)
	r := w.receive(nil)
	w.channel(notify.NtfyChannel, r.url+"/topic")
	w.ask(strings.Repeat("The backup is done. ", 40) + "May I drop the table?")
	w.flush()
	wantIn(t, decode[published](next(t, r.got, 1)[0].body).Message, "WEB-1: The backup", "May I drop the table?")
}

func TestAnAssignmentMadeTwiceInAPauseIsToldOnceWithItsLink(t *testing.T) {
	w := newWorld(t)
	r := w.receive(nil)
	w.channel(notify.NtfyChannel, r.url+"/topic")
	w.ask("Ship?")
	for _, name := range []string{"Ana", "me", "Ana"} {
		must(w.UpdateTask(t.Context(), w.bot, board.TaskChange{Task: "WEB-1", Assignee: name}))
	}
	w.flush()
	wantIn(t, next(t, r.got, 1)[0].body, "2 updates", site+"/t/WEB-1")
}

func TestAStuckTaskIsToldWithWhyAndSeveralLinkToTheOverview(t *testing.T) {
	w := newWorld(t)
	r := w.receive(nil)
	w.channel(notify.NtfyChannel, r.url+"/topic")
	late := func() { must(w.CreateTask(t.Context(), w.bot, board.NewTask{Title: "Launch", Due: "2020-01-01"})) }
	late()
	w.flush()
	wantIn(t, next(t, r.got, 1)[0].body, "Stuck: WEB-1 Launch", "It was due on 2020-01-01.", site+"/t/WEB-1")
	late()
	late()
	w.Clock.Advance(time.Minute)
	w.flush()
	if got := decode[published](next(t, r.got, 1)[0].body); got.Title != "2 tasks are stuck" || got.Click != site+"/" {
		t.Errorf("got %+v", got)
	}
}
