package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

type firefoxTab struct {
	*firefox
	t       testing.TB
	options Options
	// user names the user context, which has cookies and storage of its own. id names the browsing context.
	user, id  string
	noScripts bool

	console        sync.Mutex
	errors         []consoleError
	handled        []string
	allowsFailures bool
}

type consoleError struct{ text, url string }

func startFirefox(t testing.TB, o Options) Tab {
	t.Helper()
	first := &firefoxTab{firefox: borrowFirefox(t), t: t, options: o}
	first.user = command[struct{ UserContext string }](first, "browser.createUserContext", object{}).UserContext
	t.Cleanup(func() { first.do("browser.removeUserContext", object{"userContext": first.user}) })
	return first.NewTab()
}

func (f *firefoxTab) NewTab() Tab {
	// A tab opens faster than a window, but would hide the test's other tabs.
	kind := "tab"
	for range f.tabs.Range {
		kind = "window"
	}
	tab := &firefoxTab{firefox: f.firefox, t: f.t, options: f.options, user: f.user}
	tab.id = command[struct{ Context string }](f, "browsingContext.create", object{"type": kind, "userContext": f.user}).Context
	f.focused = tab
	f.tabs.Store(tab.id, tab)
	f.t.Cleanup(tab.reportErrors)
	tab.Resize(desktopWidth, desktopHeight)
	return tab
}

// Firefox logs a rejected promise even if the page handles it by cancelling unhandledrejection. So each page says which it handled.
const (
	handledPrefix           = "handled: "
	tellOfHandledRejections = `() => addEventListener("unhandledrejection", event => {
		event.preventDefault = () => (console.debug("` + handledPrefix + `" + event.reason), Event.prototype.preventDefault.call(event));
	})`
)

func (f *firefoxTab) logged(level, text, url string) {
	f.console.Lock()
	defer f.console.Unlock()
	if reason, ok := strings.CutPrefix(text, handledPrefix); ok {
		f.handled = append(f.handled, reason)
	}
	// Firefox logs no failed request but a stream's, and also complains of a stream whenever a page is left.
	failure := strings.Contains(text, "establish a connection to the server")
	if level != "error" || failure && f.allowsFailures || strings.Contains(text, "was interrupted while the page was loading") {
		return
	}
	f.errors = append(f.errors, consoleError{text, url})
}

func (f *firefoxTab) reportErrors() {
	_, _ = f.Evaluate(`""`) // its result comes after what the page has logged
	f.tabs.Delete(f.id)
	f.console.Lock()
	defer f.console.Unlock()
	for _, e := range f.errors {
		if !slices.Contains(f.handled, e.text) {
			f.options.report(f.t, e.text, e.url)
		}
	}
}

func (f *firefoxTab) AllowFailedRequests() {
	f.console.Lock()
	defer f.console.Unlock()
	f.allowsFailures = true
}

func command[R any](f *firefoxTab, method string, params object) R {
	f.t.Helper()
	result, err := send[R](f.bidi, method, params)
	check(f.t, err)
	return result
}

func (f *firefoxTab) do(method string, params object) {
	f.t.Helper()
	command[struct{}](f, method, params)
}

// skipper is a context that skips a test as soon as chromedp looks in it for a tab.
type skipper struct {
	context.Context
	t testing.TB
}

func (s skipper) Value(any) any {
	OnlyInChromium(s.t, "it uses Chromium's DevTools protocol")
	return nil
}

func (f *firefoxTab) Chromedp() context.Context { return skipper{f.t.Context(), f.t} }

func (f *firefoxTab) Open(url string) {
	f.load("browsingContext.navigate", object{"context": f.id, "url": url, "wait": "complete"})
}

func (f *firefoxTab) Reload() {
	f.load("browsingContext.reload", object{"context": f.id, "wait": "complete"})
}

// load does its own waiting too. If a page changes its address as it is left, Firefox takes that for the end of the navigation.
func (f *firefoxTab) load(method string, params object) {
	f.t.Helper()
	// An error means that the page is going already.
	_, _ = f.Evaluate(`(window.leaving = false, addEventListener("beforeunload", () => window.leaving = true, {once: true}), "")`)
	f.do(method, params)
	for tick, limit := time.Tick(20*time.Millisecond), time.After(commandLimit); ; {
		state, err := f.Evaluate(`window.leaving ? "leaving" : document.readyState`)
		if state == "complete" {
			return
		}
		select {
		case <-tick:
		case <-limit:
			f.t.Fatalf("%s: the page is still %q (%v)", method, state, err)
		}
	}
}

func (f *firefoxTab) Back() {
	f.do("browsingContext.traverseHistory", object{"context": f.id, "delta": -1})
}

// target is where the test's scripts run. A page without scripts would never settle their promises, but a sandbox beside it does.
func (f *firefoxTab) target() object {
	if f.noScripts {
		return object{"context": f.id, "sandbox": "test"}
	}
	return object{"context": f.id}
}

func (f *firefoxTab) Evaluate(expression string) (text string, err error) {
	result, err := f.evaluate(f.target(), expression)
	if err == nil {
		err = json.Unmarshal(result.Value, &text)
	}
	return text, err
}

// run awaits a script, which may have no value.
func (f *firefoxTab) run(script string) remoteValue {
	f.t.Helper()
	result, err := f.evaluate(f.target(), script)
	check(f.t, err)
	return result
}

func (f *firefoxTab) Preload(script string) func() {
	added := command[struct{ Script string }](f, "script.addPreloadScript", object{"functionDeclaration": "() => {" + script + "\n}", "contexts": []string{f.id}})
	return func() { f.do("script.removePreloadScript", object{"script": added.Script}) }
}

func (f *firefoxTab) ChooseFile(selector, path string) {
	input := f.run(fmt.Sprintf(`document.querySelector(%q)`, selector))
	f.do("input.setFiles", object{"context": f.id, "element": object{"sharedId": input.SharedID}, "files": []string{path}})
}

func (f *firefoxTab) Resize(width, height int) {
	f.do("browsingContext.setViewport", object{"context": f.id, "viewport": object{"width": width, "height": height}})
}

// override sets a property of the tab's BrowsingContext, as Firefox's developer tools do. It stands in for emulation commands that Firefox's BiDi lacks.
func (f *firefoxTab) override(property, value string) {
	f.t.Helper()
	f.runInOwnWindow(f.browsingContext() + "." + property + " = " + value)
}

// browsingContext is an expression for the tab's BrowsingContext, in Firefox's own window.
func (f *firefoxTab) browsingContext() string {
	return fmt.Sprintf(`ChromeUtils.importESModule("chrome://remote/content/shared/NavigableManager.sys.mjs").NavigableManager.getBrowsingContextById(%q)`, f.id)
}

func (f *firefoxTab) runInOwnWindow(script string) {
	f.t.Helper()
	_, err := f.evaluate(object{"context": f.ownWindow}, script)
	check(f.t, err)
}

func (f *firefoxTab) BecomePhone(width, height int) {
	f.Resize(width, height)
	f.SetTouch(true)
}

func (f *firefoxTab) SetTouch(on bool) {
	f.override("inRDMPane", fmt.Sprint(on)) // responsive design mode, without which media queries still find a mouse
	f.override("touchEventsOverride", map[bool]string{true: `"enabled"`, false: `"none"`}[on])
}

func (f *firefoxTab) SetDark(on bool) {
	f.override("prefersColorSchemeOverride", `"`+colorScheme(on)+`"`)
}

func (f *firefoxTab) DisableScripts() {
	f.override("allowJavascript", "false")
	f.noScripts = true
}

func bytesValue(text string) object { return object{"type": "string", "value": text} }

func (f *firefoxTab) SetCookie(address string, cookie http.Cookie) {
	site, err := url.Parse(address)
	check(f.t, err)
	f.do("storage.setCookie", object{
		"cookie":    object{"name": cookie.Name, "value": bytesValue(cookie.Value), "domain": site.Hostname(), "httpOnly": cookie.HttpOnly},
		"partition": object{"type": "storageKey", "userContext": f.user},
	})
}

func (f *firefoxTab) SetHeader(name, value string) {
	f.do("network.setExtraHeaders", object{"headers": []object{{"name": name, "value": bytesValue(value)}}, "contexts": []string{f.id}})
}

func (f *firefoxTab) DownloadTo(folder string) {
	f.do("browser.setDownloadBehavior", object{"downloadBehavior": object{"type": "allowed", "destinationFolder": folder}, "userContexts": []string{f.user}})
}

func (f *firefoxTab) Screenshot() []byte {
	return command[struct{ Data []byte }](f, "browsingContext.captureScreenshot", object{"context": f.id}).Data
}
