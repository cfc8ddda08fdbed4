package web_test

import (
	"cmp"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/html"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/web"
)

const publicURL = "http://127.0.0.1:7070"

// site is a board behind a real HTTP server.
type site struct {
	*boardtest.Board
	t           *testing.T
	url, public string
	// adjust changes what is served, if it is set.
	adjust func(*web.Options)
	server *httptest.Server
	// sent counts the bytes that the server has written, headers and all.
	sent   *atomic.Int64
	audits int
	// asksForPasskeys lets a browser's console report a refusal, as it does for a plain form that needs a passkey.
	asksForPasskeys bool
}

func newSiteAt(t *testing.T, public string) *site { return newSiteWith(t, public, board.Options{}) }

func newSiteWith(t *testing.T, public string, o board.Options) *site {
	t.Helper()
	t.Parallel()
	s := &site{Board: boardtest.New(t, o), t: t, public: public, sent: new(atomic.Int64)}
	s.serve("127.0.0.1:0")
	t.Cleanup(s.stop)
	return s
}

// serve takes its own address for the public one, if the site has none.
func (s *site) serve(address string) {
	listener := must(net.Listen("tcp", address))
	s.url = "http://" + listener.Addr().String()
	s.public = cmp.Or(s.public, s.url)
	o := web.Options{Board: s.Board.Board, PublicURL: s.public, Mail: true, Logger: slog.New(slog.NewTextHandler(s.t.Output(), nil))}
	if s.adjust != nil {
		s.adjust(&o)
	}
	s.server = &httptest.Server{Listener: meter{listener, s.sent}, Config: &http.Server{Handler: web.New(o)}}
	s.server.Start()
}

// serveWith replaces the server by one with other options.
func (s *site) serveWith(adjust func(*web.Options)) {
	s.server.Close()
	s.adjust = adjust
	s.serve("127.0.0.1:0")
}

func (s *site) stop() {
	s.Drain()
	s.server.CloseClientConnections()
	s.server.Close()
}

type meter struct {
	net.Listener
	sent *atomic.Int64
}

func (m meter) Accept() (net.Conn, error) {
	c, err := m.Listener.Accept()
	return meteredConn{c, m.sent}, err
}

type meteredConn struct {
	net.Conn
	sent *atomic.Int64
}

func (c meteredConn) Write(p []byte) (int, error) {
	c.sent.Add(int64(len(p)))
	return c.Conn.Write(p)
}

// team is a site with the project WEB, its admin Ana, her browser and her assistant.
type team struct {
	*site
	ana    boardtest.Person
	tab    tab
	claude boardtest.Assistant
}

func newTeam(t *testing.T) *team {
	t.Helper()
	s := newSiteAt(t, publicURL)
	s.Project(board.NewProject{Key: "WEB", Name: "Website"})
	ana := s.Person("Ana", board.Admin)
	return &team{site: s, ana: ana, tab: s.as(ana), claude: s.Assistant(ana, account.NewToken{Assistant: "claude"})}
}

// must is for steps that only set the scene.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (m *team) add(n board.NewTask) string {
	return must(m.CreateTask(m.t.Context(), m.claude.Actor, n)).Key
}

func (m *team) task(key string) board.Task {
	return must(m.Task(m.t.Context(), m.ana.Actor, key))
}

func (m *team) claim(key string) string {
	return must(m.ClaimTask(m.t.Context(), m.claude.Actor, board.NewClaim{Task: key})).ClaimID
}

func (m *team) ask(n board.NewQuestion) string {
	return must(m.Ask(m.t.Context(), m.claude.Actor, n)).Question.ID
}

func (m *team) question(id string) board.Question {
	return must(m.Question(m.t.Context(), m.ana.Actor, id))
}

func (s *site) staysUnchanged(act func()) {
	s.t.Helper()
	if s.Changes(act) {
		s.t.Error("the board changed")
	}
}

// tab is a browser without JavaScript. It follows no redirect until it is told to.
// Unlike a real one it keeps and sends its sign-in's proof, so that no form asks for the password.
type tab struct {
	site   *site
	header http.Header
}

func (s *site) stranger() tab { return tab{site: s, header: http.Header{}} }

func (s *site) as(p boardtest.Person) tab {
	return s.stranger().with("Cookie", "docket_session="+p.Session).with("Docket-Proof", p.Proof)
}

func (b tab) with(name, value string) tab {
	b.header = b.header.Clone()
	b.header.Set(name, value)
	return b
}

func (b tab) get(path string) page { return b.send(http.MethodGet, path, "") }

func (b tab) post(path string, form url.Values) page { return b.postRaw(path, form.Encode()) }

func (b tab) postRaw(path, body string) page {
	return b.with("Content-Type", "application/x-www-form-urlencoded").send(http.MethodPost, path, body)
}

func (b tab) send(method, path, body string) page {
	request := must(http.NewRequestWithContext(b.site.t.Context(), method, b.site.url+path, strings.NewReader(body)))
	request.Header = b.header
	response, err := http.DefaultTransport.RoundTrip(request)
	check(err)
	defer response.Body.Close()
	p := page{tab: b, path: path, status: response.StatusCode, header: response.Header, body: string(must(io.ReadAll(response.Body)))}
	p.element = element{must(html.Parse(strings.NewReader(p.body)))}
	if cookies := response.Cookies(); len(cookies) > 0 {
		p.cookie = cookies[0]
		p.tab = b.with("Cookie", p.cookie.Name+"="+p.cookie.Value)
	}
	if proof := p.header.Get("Docket-Proof"); proof != "" {
		p.tab = p.tab.with("Docket-Proof", proof)
	}
	return p
}
