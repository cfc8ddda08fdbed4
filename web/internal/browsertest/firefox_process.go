package browsertest

import (
	"bufio"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

//go:embed firefox_prefs.js
var firefoxPrefs []byte

// firefox is a running Firefox. It serves one test at a time, because only one of its windows can have the focus.
type firefox struct {
	*bidi
	cmd     *exec.Cmd
	profile string
	// ownWindow is the browsing context of Firefox's own interface, where scripts can change a tab as the developer tools do.
	ownWindow string
	// tabs holds each open *firefoxTab by its browsing context.
	tabs sync.Map

	// input is held while a tab takes the focus and gets a click or keys.
	input   sync.Mutex
	focused *firefoxTab
}

// pool keeps Firefox running between tests, since it takes seconds to start.
var pool = struct {
	sync.Mutex
	idle []*firefox
	lent map[testing.TB]*firefox
}{lent: map[testing.TB]*firefox{}}

// Main is the TestMain of a package that calls [Start]. It stops Firefox after the last test.
func Main(m *testing.M) {
	m.Run()
	for _, f := range pool.idle {
		f.stop()
	}
}

func firefoxProgram(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"firefox-esr", "firefox"} {
		if program, err := exec.LookPath(name); err == nil {
			return program
		}
	}
	Missing(t, "this test needs firefox-esr or firefox on the PATH")
	return ""
}

// borrowFirefox gives a test the same Firefox each time, until it ends.
func borrowFirefox(t testing.TB) *firefox {
	t.Helper()
	pool.Lock()
	f, has := pool.lent[t]
	if last := len(pool.idle) - 1; !has && last >= 0 {
		f, pool.idle = pool.idle[last], pool.idle[:last]
	}
	pool.Unlock()
	if has {
		return f
	}
	if f == nil {
		var err error
		if f, err = launchFirefox(firefoxProgram(t)); err != nil {
			t.Logf("starting Firefox again after: %v", err) // on a very busy machine it may never finish starting
			f, err = launchFirefox(firefoxProgram(t))
		}
		check(t, err)
	}
	pool.Lock()
	defer pool.Unlock()
	pool.lent[t] = f
	t.Cleanup(func() {
		pool.Lock()
		defer pool.Unlock()
		delete(pool.lent, t)
		if f.broken.Load() { // or it would fail the next test too
			f.stop()
			return
		}
		f.focused = nil
		pool.idle = append(pool.idle, f)
	})
	return f
}

func launchFirefox(program string) (_ *firefox, err error) {
	profile, err := os.MkdirTemp("", "docket-firefox-")
	if err != nil {
		return nil, err
	}
	f := &firefox{profile: profile}
	defer func() {
		if err != nil {
			f.stop()
		}
	}()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), firefoxPrefs, 0o600); err != nil {
		return nil, err
	}
	// The WebSocket library always sends an origin, so Firefox must allow one. No page can have this one.
	origin := "http://" + strings.ToLower(rand.Text()) + ".invalid"
	f.cmd = exec.Command(program, "--headless", "--no-remote", "--profile", profile,
		"--remote-debugging-port", "0", "--remote-allow-origins", origin, "--remote-allow-system-access", "about:blank")
	// With MOZ_DISABLE_NONLOCAL_CONNECTIONS Firefox crashes sooner than connect beyond this machine, and lets remote settings be turned off.
	f.cmd.Env = append(os.Environ(), "HOME="+profile, "TZ=UTC", "MOZ_DISABLE_NONLOCAL_CONNECTIONS=1", "MOZ_CRASHREPORTER_DISABLE=1")
	endWithParent(f.cmd)
	output, err := f.cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := f.cmd.Start(); err != nil {
		return nil, err
	}
	hang := time.AfterFunc(commandLimit, func() { _ = f.cmd.Process.Kill() })
	address, err := announcedAddress(output)
	hang.Stop()
	if err != nil {
		return nil, err
	}
	if f.bidi, err = dial(address+"/session", origin, f.onEvent); err != nil {
		return nil, err
	}
	return f, f.startSession()
}

// announcedAddress reads Firefox's output until it says where it listens, and discards the rest.
func announcedAddress(output io.Reader) (string, error) {
	var said strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); ok {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return address, nil
		}
		fmt.Fprintln(&said, lines.Text())
	}
	return "", fmt.Errorf("no Firefox started:\n%s", &said)
}

func (f *firefox) startSession() error {
	// A warning before leaving would hold up the test.
	capabilities := object{"alwaysMatch": object{"unhandledPromptBehavior": object{"default": "accept"}}}
	if _, err := send[struct{}](f.bidi, "session.new", object{"capabilities": capabilities}); err != nil {
		return err
	}
	if _, err := send[struct{}](f.bidi, "session.subscribe", object{"events": []string{"log.entryAdded"}}); err != nil {
		return err
	}
	if _, err := send[struct{}](f.bidi, "script.addPreloadScript", object{"functionDeclaration": tellOfHandledRejections}); err != nil {
		return err
	}
	tree, err := send[struct{ Contexts []struct{ Context string } }](f.bidi, "browsingContext.getTree", object{"moz:scope": "chrome", "maxDepth": 0})
	if err != nil {
		return err
	}
	f.ownWindow = tree.Contexts[0].Context
	return nil
}

func (f *firefox) onEvent(method string, params json.RawMessage) {
	var entry struct {
		Level, Text string
		Source      struct{ Context string }
		StackTrace  struct{ CallFrames []struct{ URL string } }
	}
	if method != "log.entryAdded" || json.Unmarshal(params, &entry) != nil {
		return
	}
	if tab, ok := f.tabs.Load(entry.Source.Context); ok {
		url := ""
		if frames := entry.StackTrace.CallFrames; len(frames) > 0 {
			url = frames[0].URL
		}
		tab.(*firefoxTab).logged(entry.Level, entry.Text, url)
	}
}

func (f *firefox) stop() {
	if f.bidi != nil {
		_ = f.socket.Close()
	}
	if f.cmd != nil && f.cmd.Process != nil {
		_ = f.cmd.Process.Kill()
		_ = f.cmd.Wait()
	}
	_ = os.RemoveAll(f.profile)
}
