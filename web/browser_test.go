package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"docket/board/boardtest"
	"docket/web/internal/browsertest"
)

// missing skips a test. CI must have everything, so there it fails instead.
func missing(t *testing.T, reason string) {
	t.Helper()
	browsertest.Missing(t, reason)
}

// window is one tab of a real browser. Anything in its console that is an error fails the test, content policy violations included.
type window struct {
	site *site
	tab  browsertest.Tab
	// ctx is for chromedp. A test that uses it is skipped in Firefox.
	ctx context.Context
}

func (s *site) window(tab browsertest.Tab) window { return window{s, tab, tab.Chromedp()} }

// browse starts a browser of a person's own, signed in, at a path.
func (s *site) browse(p boardtest.Person, path string, flags ...chromedp.ExecAllocatorOption) window {
	s.t.Helper()
	// A page that is meant to be a refusal has that status.
	refusal := func(text, url string) bool {
		return strings.Contains(url, "refused") || s.asksForPasskeys && strings.Contains(text, "status of 403")
	}
	tab := browsertest.Start(s.t, browsertest.Options{Expected: refusal, ChromiumFlags: flags})
	if p.Session != "" {
		tab.SetCookie(s.url, http.Cookie{Name: "docket_session", Value: p.Session})
		// Only for the first page, so that a test can replace or lose the proof.
		stop := tab.Preload(`if (location.host) localStorage.setItem("proof", ` + jsString(p.Proof) + `)`)
		defer stop()
	}
	return s.window(tab).open(path)
}

func (w window) newTab() window { return w.site.window(w.tab.NewTab()) }

// do is for what only Chromium offers. It skips the test in Firefox.
func (w window) do(steps ...chromedp.Action[chromedp.Void]) {
	w.site.t.Helper()
	if err := chromedp.Do(w.ctx, steps...); err != nil {
		w.site.t.Fatal(err)
	}
}

func (w window) open(path string) window {
	w.site.t.Helper()
	w.tab.Open(w.site.url + path)
	return w
}

// withoutScripts sends the proof in a header, if the browser has one, so that no form asks for the password.
func (w window) withoutScripts() window {
	w.tab.SetHeader("Docket-Proof", must(evaluate[string](w, `localStorage.getItem("proof") ?? ""`)))
	w.tab.DisableScripts()
	return w
}

// nothingMoves is true in a page once its animations have ended, but for those that only follow a scroll.
const nothingMoves = `!document.getAnimations().some((a) => a.timeline === document.timeline)`

func jsString(text string) string { return string(must(json.Marshal(text))) }

// finder gives scripts $(selector, text), the first element on show that matches and holds the text.
const finder = `const $ = (selector, text = "") => [...document.querySelectorAll(selector)].find(e => e.checkVisibility() && (e.innerText ?? "").includes(text));`

func evaluate[T any](w window, expression string) (value T, err error) {
	text, err := w.tab.Evaluate(`(async () => {` + finder + `return ` + expression + `})().then(value => JSON.stringify(value) ?? "null")`)
	if err != nil {
		return value, err
	}
	if text == "null" && slices.Contains([]reflect.Kind{reflect.Bool, reflect.String, reflect.Int, reflect.Float64}, reflect.TypeFor[T]().Kind()) {
		return value, fmt.Errorf("%s has no value", expression)
	}
	err = json.Unmarshal([]byte(text), &value)
	return value, err
}

// until waits for an expression to be true. Its limit only turns a hang into a failure.
func (w window) until(format string, texts ...string) {
	w.site.t.Helper()
	var quoted []any
	for _, text := range texts {
		quoted = append(quoted, jsString(text))
	}
	expression := fmt.Sprintf(format, quoted...)
	for tick, limit := time.Tick(20*time.Millisecond), time.After(3*time.Minute); ; {
		done, err := evaluate[bool](w, `Boolean(`+expression+`)`)
		if done {
			return
		}
		select {
		case <-tick:
		case <-limit:
			text, _ := evaluate[string](w, `document.body.innerText`)
			w.site.t.Fatalf("gave up waiting for %s (%v) in:\n%.2500s", expression, err, text)
		}
	}
}

func (w window) sees(selector, text string) {
	w.site.t.Helper()
	w.until(`$(%s, %s)`, selector, text)
}

func (w window) holds(selector, value string) {
	w.site.t.Helper()
	w.until(`$(%s)?.value === %s`, selector, value)
}

func (w window) focuses(selector string) {
	w.site.t.Helper()
	w.until(`document.activeElement.matches(%s)`, selector)
}

type point struct{ X, Y float64 }

// find scrolls to an element, and gives a point near its top once nothing covers or moves it.
func (w window) find(selector, text string) point {
	w.site.t.Helper()
	w.until(`(e => {
		e?.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e?.getBoundingClientRect();
		window.found = box && {X: box.x + box.width / 2, Y: box.y + Math.min(10, box.height / 2)};
		return box && `+nothingMoves+` && e.contains(document.elementFromPoint(found.X, found.Y));
	})($(%s, %s))`, selector, text)
	return must(evaluate[point](w, `window.found`))
}

// aim keeps a click from the page if it would land on anything but its target.
const aim = `(target => {
	const aimed = window.aimed = Object.assign(new AbortController(), {missed: false});
	for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) addEventListener(type, event => {
		if (type === "pointerdown" || type === "click" && target()) aimed.missed ||= !target()?.contains(event.target);
		if (aimed.missed) event.preventDefault(), event.stopImmediatePropagation();
		if (type === "click") aimed.abort();
	}, {capture: true, signal: aimed.signal});
	return true;
})(() => $(%s, %s))`

// click tries again if a live update moved the element after it was found.
func (w window) click(selector, text string) {
	w.site.t.Helper()
	for range 5 {
		at := w.find(selector, text)
		w.until(aim, selector, text)
		w.tab.Click(at)
		// An error means that the click left the page.
		if missed, _ := evaluate[bool](w, `(window.aimed?.abort(), window.aimed?.missed === true)`); !missed {
			return
		}
	}
	w.site.t.Fatalf("%s %q keeps moving", selector, text)
}

func (w window) keys(keys string, held ...chromedp.Modifier) {
	w.site.t.Helper()
	w.tab.Keys(keys, held...)
}

// tabTo presses Tab until an element has the focus.
func (w window) tabTo(selector, text string) {
	w.site.t.Helper()
	w.sees(selector, text)
	for range 100 {
		if must(evaluate[bool](w, fmt.Sprintf(`document.activeElement === $(%s, %s)`, jsString(selector), jsString(text)))) {
			return
		}
		w.keys("\t")
	}
	w.site.t.Fatalf("Tab never reaches %s %q", selector, text)
}

func column(name string) string { return `[data-column="` + name + `"]` }

// order waits until a column holds just these cards.
func (w window) order(name string, keys ...string) {
	w.site.t.Helper()
	w.until(`[...document.querySelectorAll(%s)].map(card => card.dataset.key).join() === %s`, column(name)+" [data-key]", strings.Join(keys, ","))
}
