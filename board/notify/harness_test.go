package notify_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/notify"
)

const site = "https://docket.example.com"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// world has the project WEB, and an admin Ana who owns bot.
type world struct {
	*boardtest.Board
	t       *testing.T
	ana     boardtest.Person
	bot     board.Actor
	options notify.Options
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Board: boardtest.New(t, board.Options{}), t: t}
	w.Project(board.NewProject{Key: "WEB"})
	w.ana = w.Person("Ana", board.Admin)
	w.bot = w.Assistant(w.ana, account.NewToken{Assistant: "bot"}).Actor
	w.options = notify.Options{PublicURL: site, Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}
	return w
}

func (w *world) channel(kind notify.ChannelKind, address string) notify.Channel {
	n := notify.NewChannel{Kind: kind, Address: address}
	if kind == notify.SlackChannel || kind == notify.WebhookChannel {
		n.Project = "WEB"
	}
	return must(w.Notifications.AddChannel(w.t.Context(), w.ana.Actor, n))
}

// ask returns the question's link.
func (w *world) ask(prompt string) string {
	task := must(w.CreateTask(w.t.Context(), w.bot, board.NewTask{Title: "Launch"}))
	must(w.Ask(w.t.Context(), w.bot, board.NewQuestion{Task: task.Key, Kind: board.Approval, Prompt: prompt, ExactAction: "deploy"}))
	return site + "/q/" + must(w.ViewTask(w.t.Context(), w.bot, task.Key)).Questions[0].ID
}

func (w *world) flush() { must(0, notify.Flush(w.t.Context(), w.Notifications, w.options)) }

func (w *world) state(c notify.Channel) notify.Channel {
	for _, now := range must(w.Notifications.Channels(w.t.Context(), w.ana.Actor, c.Project)) {
		if now.ID == c.ID {
			return now
		}
	}
	panic("the channel is gone")
}

type request struct {
	*http.Request
	body string
}

type receiver struct {
	url string
	got chan request
}

// receive serves on loopback. answer may be nil.
func (w *world) receive(answer func(http.ResponseWriter, request)) receiver {
	got := make(chan request, 1000)
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		req := request{r, string(must(io.ReadAll(r.Body)))}
		if got <- req; answer != nil {
			answer(rw, req)
		}
	}))
	w.t.Cleanup(server.Close)
	return receiver{server.URL, got}
}

// next wants exactly n to have come.
func next[T any](t *testing.T, got chan T, n int) (all []T) {
	t.Helper()
	if len(got) != n {
		t.Fatalf("%d messages came, want %d", len(got), n)
	}
	for range n {
		all = append(all, <-got)
	}
	return all
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in %s", part, text)
		}
	}
}

func TestAllOfThisAgainOnPostgreSQL(t *testing.T) { boardtest.AgainOnPostgres(t) }
