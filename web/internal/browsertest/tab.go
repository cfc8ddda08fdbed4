// Package browsertest drives a real browser for tests: Chromium through its DevTools protocol, or Firefox through WebDriver BiDi.
// A test is written once, against [Tab], and DOCKET_TEST_BROWSER=firefox runs it in Firefox.
package browsertest

import (
	"context"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const browserVariable = "DOCKET_TEST_BROWSER"

// A new tab is this large, in CSS pixels, and has a mouse.
const desktopWidth, desktopHeight = 1440, 900

// Point is a place in the viewport, in CSS pixels.
type Point = struct{ X, Y float64 }

// Tab is one tab of a browser, which closes when its test ends. A step that cannot be made fails the test.
// So does any error in the console, content policy violations included.
type Tab interface {
	// NewTab opens another tab with the same cookies and storage.
	NewTab() Tab
	// Open and Reload wait until the page has loaded. Back does not.
	Open(url string)
	Reload()
	Back()
	// Evaluate awaits an expression whose value is a string. It fails if the page is left meanwhile.
	Evaluate(expression string) (string, error)
	// Preload runs a script before those of each later page, until stop is called.
	Preload(script string) (stop func())

	Hover(at Point)
	// Click clicks once, with some keys held down.
	Click(at Point, held ...chromedp.Modifier)
	Tap(at Point)
	// Press is the nth click or tap of a quick series. The page is told that it came at a given time, however slow the machine is.
	Press(at Point, touch bool, nth int, when time.Time)
	// Drag holds what is at one point over another while meanwhile runs, and then drops it.
	Drag(from, to Point, meanwhile func())
	// Keys types text, in which the constants of chromedp's package kb stand for the other keys.
	Keys(keys string, held ...chromedp.Modifier)
	// Type is Keys as a keyboard does it, where a key whose keydown is prevented has no other effect. In Chromium, Keys sends its character anyway.
	Type(keys string)
	// Compose leaves unfinished text in the focused field, as an input method does. BiDi has none, so Firefox only types the text.
	Compose(text string)
	// ChooseFile gives a file input a file.
	ChooseFile(selector, path string)

	Resize(width, height int)
	// BecomePhone makes the tab a touch screen of some size.
	BecomePhone(width, height int)
	SetTouch(on bool)
	SetDark(on bool)
	// DisableScripts stops the pages' own scripts. Evaluate goes on working.
	DisableScripts()
	// SetCookie takes the cookie's name, value and HttpOnly.
	SetCookie(url string, cookie http.Cookie)
	// SetHeader adds one header to every later request.
	SetHeader(name, value string)
	DownloadTo(folder string)
	// Screenshot gives a PNG of the viewport.
	Screenshot() []byte
	// AllowFailedRequests stops failed requests from failing the test. Scripts' errors still do.
	AllowFailedRequests()

	// Chromedp is the tab's context, for what only Chromium offers. In Firefox, giving it to chromedp skips the test.
	Chromedp() context.Context
}

// Options adjust a browser.
type Options struct {
	// Expected reports whether an error in the console is meant. It may be nil.
	Expected func(text, url string) bool
	// ChromiumFlags make the test skip in Firefox.
	ChromiumFlags []chromedp.ExecAllocatorOption
}

func (o Options) report(t testing.TB, text, url string) {
	if o.Expected == nil || !o.Expected(text, url) {
		t.Errorf("the console says: %s (%s)", text, url)
	}
}

// Start gives a test a blank tab, which shares no cookies or storage with any other that Start gave.
func Start(t testing.TB, o Options) Tab {
	t.Helper()
	skipUnlessChosen(t)
	switch name := os.Getenv(browserVariable); name {
	case "", "chromium":
		return startChromium(t, o)
	case "firefox":
		if len(o.ChromiumFlags) > 0 {
			OnlyInChromium(t, "it starts Chromium with flags of its own")
		}
		return startFirefox(t, o)
	default:
		t.Fatalf("%s is %q, and must be chromium or firefox", browserVariable, name)
		return nil
	}
}

// InFirefox reports whether [Start] uses Firefox.
func InFirefox() bool { return os.Getenv(browserVariable) == "firefox" }

// OnlyInChromium skips a test in Firefox.
func OnlyInChromium(t testing.TB, because string) {
	t.Helper()
	if InFirefox() {
		t.Skip("not run in Firefox, because " + because)
	}
}

// Missing skips a test that lacks a program. CI must have everything, so there it fails instead.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func colorScheme(dark bool) string {
	if dark {
		return "dark"
	}
	return "light"
}
