package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

// limited is a running server with the task WEB-1, and the headers of those who call it.
type limited struct {
	*testing.T
	url                       string
	stranger, ana, bot, rival http.Header
}

func serveLimited(t *testing.T) limited {
	t.Parallel()
	b := boardtest.New(t, board.Options{})
	ana := b.Person("Ana", board.Admin)
	b.Project(board.NewProject{Key: "WEB"})
	if _, err := b.CreateTask(t.Context(), ana.Actor, board.NewTask{Project: "WEB", Title: "One"}); err != nil {
		t.Fatal(err)
	}
	s, err := Listen(t.Context(), Site{Address: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- s.Serve(ctx, Options{Board: b.Board, Logger: slog.New(slog.DiscardHandler)}) }()
	t.Cleanup(func() {
		stop()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	bearer := func(name string) http.Header {
		return http.Header{"Authorization": {"Bearer " + b.Assistant(ana, account.NewToken{Assistant: name}).Token}, "A2a-Version": {"1.0"}}
	}
	form := []string{"application/x-www-form-urlencoded"}
	return limited{
		T: t, url: s.URL, bot: bearer("bot"), rival: bearer("rival"), stranger: http.Header{"Content-Type": form},
		ana: http.Header{"Content-Type": form, "Cookie": {"docket_session=" + ana.Session}, "Docket-Proof": {ana.Proof}},
	}
}

// begin opens posts and sends none of their bodies. It returns once the server has asked for each.
func (l limited) begin(count int, from http.Header, path string, size int) {
	l.Helper()
	host := strings.TrimPrefix(l.url, "http://")
	for range count {
		conn, err := new(net.Dialer).DialContext(l.Context(), "tcp", host)
		if err != nil {
			l.Fatal(err)
		}
		l.Cleanup(func() { _ = conn.Close() })
		var headers strings.Builder
		_ = from.Write(&headers)
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n%s\r\n", path, host, size, &headers)
		if line, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(line, "100 Continue") {
			l.Fatalf("%s was not let in: %q, %v", path, line, err)
		}
	}
}

func (l limited) post(from http.Header, path, body string, status int, says string) http.Header {
	l.Helper()
	request, err := http.NewRequestWithContext(l.Context(), http.MethodPost, l.url+path, strings.NewReader(body))
	if err != nil {
		l.Fatal(err)
	}
	request.Header = from
	transport := new(http.Transport)
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	if err != nil {
		l.Fatalf("%s: %v", path, err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.StatusCode != status || !strings.Contains(string(text), says) {
		l.Errorf("%s gave %d, not %d with %q: %.300s", path, response.StatusCode, status, says, text)
	}
	if status == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "" {
		l.Errorf("%s gave no Retry-After", path)
	}
	return response.Header
}

const (
	apiComments = "/api/v1/tasks/WEB-1/comments"
	apiFiles    = "/api/v1/tasks/WEB-1/attachments?name=a.txt"
)

var longText = strings.Repeat("a", 100<<10)

func TestOneCallerCanFillOnlyItsOwnShareOfMemory(t *testing.T) {
	l := serveLimited(t)
	l.begin(3, l.bot, "/mcp", 4<<20)
	comment := `{"body":"` + longText + `"}`
	for _, path := range []string{"/mcp", apiComments, "/a2a/projects/WEB/message:send", "/api/v1/claims/any/log?offset=0"} {
		l.post(l.bot, path, comment, 429, "12 MiB")
	}
	l.post(l.bot, apiComments, `{"body":"Short"}`, 201, "Short")
	l.post(l.bot, apiFiles, longText, 201, "a.txt")
	l.post(l.rival, apiComments, comment, 201, "")
}

func TestWithTheBudgetUsedUpOnlySmallRequestsGetIn(t *testing.T) {
	l := serveLimited(t)
	l.begin(3, l.bot, "/mcp", 4<<20)
	l.begin(3, l.rival, "/mcp", 4<<20)
	l.begin(1, l.ana, "/t/WEB-1/comment", 8<<20)
	l.post(l.ana, "/t/WEB-1/comment", "body="+longText, 429, "too much at once")
	l.post(l.ana, "/t/WEB-1/comment", "body=Short", 303, "")
}

func TestStrangersTakeNothingFromThoseSignedIn(t *testing.T) {
	l := serveLimited(t)
	l.begin(2, l.stranger, "/hooks/github/WEB", 4<<20)
	l.post(l.stranger, "/hooks/github/WEB", longText, 429, "8 MiB")
	l.post(l.stranger, "/login", "email="+longText, 429, "8 MiB")
	l.post(l.stranger, "/login", "email=ana@example.com&password="+boardtest.Password, 303, "")
	l.begin(254, l.stranger, "/login", 100)
	for _, path := range []string{"/login", "/oauth/token", "/oauth/register"} {
		l.post(l.stranger, path, "a=b", 429, "256 requests")
	}
	l.post(l.ana, "/t/WEB-1/comment", "body="+longText, 303, "")
	l.post(l.bot, apiComments, `{"body":"`+longText+`"}`, 201, "")
}

func TestALongFormAfterItsSessionEndedLeadsToSigningIn(t *testing.T) {
	l := serveLimited(t)
	form := "body=" + strings.Repeat("%61", 200<<10)
	l.post(l.stranger, "/login", form, 413, "256 KiB")
	if to := l.post(l.stranger, "/t/WEB-1/comment", form, 303, "").Get("Location"); !strings.HasPrefix(to, "/login?next=") {
		t.Errorf("signed out, it led to %s", to)
	}
	if to := l.post(l.ana, "/t/WEB-1/comment", form, 303, "").Get("Location"); !strings.HasPrefix(to, "/t/WEB-1") {
		t.Errorf("signed in, it led to %s", to)
	}
}

func TestUploadsAtOnceAreLimitedForEachCaller(t *testing.T) {
	l := serveLimited(t)
	l.begin(50, l.bot, apiFiles, 25<<20)
	l.post(l.bot, apiFiles, longText, 429, "50 uploads")
	l.post(l.bot, "/mcp/tasks/WEB-1/attachments?name=a.txt", longText, 429, "50 uploads")
	l.post(l.rival, apiFiles, longText, 201, "a.txt")

	page := maps.Clone(l.ana)
	page.Set("Content-Type", "multipart/form-data; boundary=b")
	l.begin(50, page, "/t/WEB-1/attachments", 50<<20)
	l.post(page, "/import", longText, 429, "50 uploads")
}

func TestHeadersAreLimited(t *testing.T) {
	l := serveLimited(t)
	l.post(http.Header{"Cookie": {strings.Repeat("a", 140<<10)}}, "/login", "", 431, "")
}

func TestUnfinishedHeadersShareOneLimit(t *testing.T) {
	l := serveLimited(t)
	host := strings.TrimPrefix(l.url, "http://")
	const count, kept = 100, maxUnfinished / (100 << 10)
	conns, closed := make([]net.Conn, count), make(chan struct{}, count)
	replies := make(chan string, count)
	for i := range conns {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", host)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		conns[i] = conn
		fmt.Fprintf(conn, "GET /readyz HTTP/1.1\r\nHost: %s\r\nCookie: %s", host, longText)
		go func() {
			if line, err := bufio.NewReader(conn).ReadString('\n'); err != nil {
				closed <- struct{}{}
			} else {
				replies <- line
			}
		}()
	}
	for range count - kept {
		<-closed
	}
	l.post(l.bot, apiComments, `{"body":"Short"}`, 201, "Short")
	// Had they been closed only for taking too long, none would be left to answer.
	for _, conn := range conns {
		fmt.Fprint(conn, "\r\n\r\n")
	}
	answered := 0
	for range kept {
		select {
		case <-replies:
			answered++
		case <-closed:
		}
	}
	if answered < kept/2 {
		t.Errorf("only %d were answered", answered)
	}
}

func TestHeadersThatCameWithTheLastRequestAreCountedToo(t *testing.T) {
	t.Parallel()
	var headers unfinishedHeaders
	s := httptest.NewUnstartedServer(nil)
	s.Listener, s.Config = meteredListener{s.Listener, &headers}, newHTTPServer(slog.New(slog.DiscardHandler), http.NotFoundHandler())
	counted := make(chan int, 1)
	s.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateActive {
			counted <- headers.total // there is only this connection
		}
		headers.track(conn, state)
	}
	s.Start()
	defer s.Close()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	const start = "GET / HTTP/1.1\r\nHost: a\r\n"
	replies := bufio.NewReader(conn)
	for _, step := range []struct {
		sent string
		want int
	}{{start + "\r\n", len(start) + 2}, {start + "\r\n" + start, 2*len(start) + 2}, {"\r\n", plainReadAhead + 2}} {
		fmt.Fprint(conn, step.sent)
		response, err := http.ReadResponse(replies, nil)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if got := <-counted; got != step.want && got != step.want-1 { // net/http may read one byte while the last request ends
			t.Errorf("after %q, %d bytes were counted, not %d", step.sent, got, step.want)
		}
	}
}

func TestLongHeadersOfRunningRequestsAreLimitedOnlyForStrangers(t *testing.T) {
	l := serveLimited(t)
	padded := func(h http.Header) http.Header {
		h = h.Clone()
		h["A"] = make([]string, 20_000) // 100 KB as they are sent, and 1.6 MB as they are charged
		return h
	}
	l.begin(10, padded(l.bot), "/mcp", 100)
	l.begin(10, padded(l.ana), "/t/WEB-1/comment", 100)
	l.begin(5, padded(l.stranger), "/login", 100)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, l.url+"/login", nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header = padded(l.stranger)
	if response, err := new(http.Transport).RoundTrip(request); err == nil {
		_ = response.Body.Close()
		t.Errorf("one too many got %d", response.StatusCode)
	}
	l.post(l.stranger, "/login", "email=ana@example.com&password="+boardtest.Password, 303, "")
}

// A reply that is kept for a repeat, or wrapped with regions, is held in memory whole.
func TestAnExportIsNeverKeptOrWrapped(t *testing.T) {
	l := serveLimited(t)
	const path, form = "/p/WEB/export.json", "form_key=ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	l.post(l.ana, path, form, 200, `"One"`)
	l.post(l.bot, apiComments, `{"body":"Later"}`, 201, "")
	l.post(l.ana, path, form, 200, "Later")
	script := l.ana.Clone()
	script.Set("Docket-Script", "1")
	script.Set("Docket-Regions", "/p/WEB")
	l.post(script, path, "", 200, `{"format":"docket"`)
}

func TestTheConnectionThatHasBeenIdleLongestIsClosed(t *testing.T) {
	t.Parallel()
	idle := newIdleConnections(2)
	var clients []net.Conn
	for i := range 4 {
		client, conn := net.Pipe()
		clients = append(clients, client)
		idle.track(conn, http.StateNew)
		if i == 0 {
			idle.track(conn, http.StateActive)
		}
	}
	if _, err := clients[1].Read(make([]byte, 1)); !errors.Is(err, io.EOF) || len(idle.places) != 2 {
		t.Errorf("the oldest gave %v, and %d are kept", err, len(idle.places))
	}
}
