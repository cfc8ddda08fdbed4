package main

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"docket/board"
	"docket/board/boardtest"
)

// cutPoints are where in a write the network is cut.
var cutPoints = []cutPoint{
	{"while a write holds its project's lock", false},
	{"after a commit, before its reply", true},
}

type cutPoint struct {
	name      string
	committed bool
}

func TestWhileTheNetworkIsCutOneNodeIsUnavailableTheOtherGoesOnAndServiceResumes(t *testing.T) {
	for _, point := range cutPoints {
		t.Run(point.name, func(t *testing.T) {
			t.Parallel()
			address := boardtest.Postgres(t)
			f, link := newFleet(newHome(t).on(address), 1), newLink(t, address)
			f.nodes = append(f.nodes, &node{server: f.serve("--rate-limit", "0", "--db", link.address)})
			token, l, r := f.token("claude"), startLoad(f), dice(0)
			for range effort(1, 5) {
				l.await(writers + r.IntN(40))
				sitThroughCut(t, link, point, f.nodes[0].server, f.nodes[1].server, token)
			}
			l.await(writers)
			l.stop()
			if l.unanswered.Load() > 0 {
				t.Errorf("%d of the load's calls got no reply", l.unanswered.Load())
			}
			l.audit()
		})
	}
}

func sitThroughCut(t *testing.T, link *link, point cutPoint, well, cut *process, token string) {
	onWell, onCut := script{well.url, token}, script{cut.url, token}
	key := onCut.do(t, apiCall{path: "/tasks", body: object{"project": "WEB", "title": "Outlast it"}}).Task.Key
	text := "Cut the network at " + key
	comment := apiCall{"/tasks/" + key + "/comments", object{"body": text}, "cut " + key}
	ready := func(node *process) bool { return status(t, "GET", node.url+"/readyz", "") == http.StatusOK }

	// The cut node and the other both write to the project.
	isCut, outcome, began := link.cutAt(text, point.committed), make(chan board.Code, 1), time.Now()
	go func() {
		r, _ := onCut.try(t.Context(), comment)
		outcome <- r.Code
	}()
	receive(t, isCut, "the cut")
	eventually(t, "the other node writes", func() bool {
		return onWell.send(t, apiCall{comment.path, object{"body": "Meanwhile"}, "meanwhile " + key}).Code == ""
	})
	t.Logf("the other node wrote after %v", time.Since(began))
	if ready(cut) {
		t.Error("the cut node says that it is ready")
	}
	eventually(t, "the other node is ready", func() bool { return ready(well) })
	if read := onCut.send(t, apiCall{path: "/tasks/" + key}); read.Code != board.Unavailable {
		t.Errorf("a read on the cut node gave %+v", read)
	}
	if code := receive(t, outcome, "the outcome of the write"); code != board.Unavailable {
		t.Errorf("the write that was cut gave %q", code)
	}
	t.Logf("the cut node's calls had ended after %v", time.Since(began))
	comments := func() int { return len(onWell.do(t, apiCall{path: "/tasks/" + key}).Task.Comments) }
	if stored := comments() == 2; stored != point.committed {
		t.Errorf("the write that was cut is stored: %t", stored)
	}

	link.heal()
	eventually(t, "the cut node writes again", func() bool { return onCut.send(t, comment).Code == "" && ready(cut) })
	t.Logf("service had resumed after %v", time.Since(began))
	if n := comments(); n != 2 {
		t.Errorf("after the retry there are %d comments", n)
	}
	wantWakeUps(t, well, cut, token)
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); time.Sleep(retryPause) {
		if time.Since(began) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// link is the network between a node and PostgreSQL. While it is cut nothing passes, and neither end is told. A connection
// that has lost anything stays silent for good, as when a firewall has forgotten it.
type link struct {
	address string

	mu    sync.Mutex
	isCut bool
	// The next cut comes in the transaction that sends trigger.
	trigger     []byte
	afterCommit bool
	cutNow      chan struct{}
}

// stream is one connection over a link, whose mutex guards it.
type stream struct{ triggered, dead bool }

func newLink(t *testing.T, database string) *link {
	target, listener := must(pgconn.ParseConfig(database)), must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	through := url.URL{Scheme: "postgres", User: url.UserPassword(target.User, target.Password), Host: listener.Addr().String(), Path: target.Database, RawQuery: "sslmode=disable"}
	l := &link{address: through.String()}
	go func() {
		for {
			node, err := listener.Accept()
			if err != nil {
				return
			}
			network, address := pgconn.NetworkAddress(target.Host, target.Port)
			server, err := net.Dial(network, address)
			if err != nil {
				_ = node.Close()
				continue
			}
			s := new(stream)
			go l.carry(t, s, node, server, true)
			go l.carry(t, s, server, node, false)
		}
	}()
	return l
}

func (l *link) carry(t *testing.T, s *stream, from io.Reader, to io.WriteCloser, toServer bool) {
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if l.passes(s, buffer[:n], toServer) {
			_, _ = to.Write(buffer[:n])
		} else if err != nil {
			<-t.Context().Done() // the closing is lost too
		}
		if err != nil {
			return
		}
	}
}

func (l *link) passes(s *stream, data []byte, toServer bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.trigger != nil {
		s.triggered = s.triggered || toServer && bytes.Contains(data, l.trigger)
		reached := toServer
		if l.afterCommit {
			reached = !toServer && bytes.Contains(data, []byte("COMMIT\x00"))
		}
		if s.triggered && reached {
			l.isCut, l.trigger = true, nil
			close(l.cutNow)
		}
	}
	s.dead = s.dead || l.isCut
	return !s.dead
}

// cutAt cuts the link when a write sends text, or else when PostgreSQL answers that write's COMMIT.
func (l *link) cutAt(text string, afterCommit bool) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trigger, l.afterCommit, l.cutNow = []byte(text), afterCommit, make(chan struct{})
	return l.cutNow
}

func (l *link) heal() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isCut = false
}
