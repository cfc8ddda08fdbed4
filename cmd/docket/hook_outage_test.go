package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// abstains wants what an agent takes for no decision: success, and nothing printed.
func (r hookRun) abstains() {
	r.t.Helper()
	if err := r.Wait(); err != nil || r.out.String() != "" {
		r.t.Errorf("want no decision, got %v and %s", err, r.out)
	}
}

func TestWhileDocketIsDownTheHookDeniesOnlyUnderAWorker(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	serve := func(handler http.HandlerFunc) *httptest.Server {
		s := httptest.NewServer(handler)
		t.Cleanup(s.Close)
		return s
	}
	proxy := serve(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	stopping := serve(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"{\"behavior\":\"deny\",\"message\":\"unavailable: Docket is stopping.\"}"}]}}`)
	})
	frozen := serve(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the hook has gone
		<-r.Context().Done()
	})
	stopped := serve(nil)
	stopped.Close()

	start := func(address, timeout string, env ...string) hookRun {
		return startHook(t, h.command("hook", "--url", address, "--timeout", timeout), strings.NewReader(removeBuild), append(env, "DOCKET_TOKEN=dkt_any")...)
	}
	var atTerminal, underWorker []hookRun
	for _, s := range []*httptest.Server{stopped, proxy, stopping, frozen} {
		atTerminal = append(atTerminal, start(s.URL, "1s"))
		underWorker = append(underWorker, start(s.URL, "1s", "DOCKET_CLAIM_ID=1"))
	}
	// The terminal must not have to wait out the whole timeout.
	atTerminal = append(atTerminal, start(frozen.URL, "24h"))
	for _, run := range underWorker {
		run.denies("")
	}
	for _, run := range atTerminal {
		if run.abstains(); t.Failed() {
			return
		}
	}
}

func TestTheHookStandsAsideForAnAgentThatAsksThroughTheTool(t *testing.T) {
	p := newPrompting(t)
	p.env = append(p.env, "DOCKET_HOOK=off", "DOCKET_CLAIM_ID=1", "DOCKET_TIMEOUT=1s")
	p.hook().abstains()
}
