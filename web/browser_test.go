package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"docket/board/boardtest"
)

// missing skips a test. CI must have everything, so there it fails instead.
func missing(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// window is one tab of a real Chromium. Anything in its console that is an error fails the test, content policy violations included.
type window struct {
	site *site
	ctx  context.Context
}

// browse starts a browser of a person's own, signed in, at a path.
func (s *site) browse(p boardtest.Person, path string, flags ...chromedp.ExecAllocatorOption) window {
	s.t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		missing(s.t, "this test needs chromium on the PATH")
	}
	// The deadline only ends a hang.
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(s.t.Context()), 8*time.Minute)
	s.t.Cleanup(giveUp)
	ctx, stop := chromedp.NewExecAllocator(ctx, append(slices.Concat(chromedp.DefaultExecAllocatorOptions[:], flags),
		chromedp.ExecPath(program), chromedp.WSURLReadTimeout(time.Minute), chromedp.WindowSize(1440, 900), chromedp.Env("TZ=UTC"),
		chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"), // a mouse
		chromedp.Flag("host-resolver-rules", "MAP localhost 127.0.0.1"),                                                          // where the test's server listens
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true))...)
	s.t.Cleanup(stop)
	w := window{s, ctx}.newTab()
	if p.Session != "" {
		must(chromedp.Call(w.ctx, network.SetCookie, network.SetCookieParams{Name: "docket_session", Value: p.Session, URL: s.url}))
		// Only for the first page, so that a test can replace or lose the proof.
		script := must(chromedp.Call(w.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{
			Source: `localStorage.setItem("proof", ` + jsString(p.Proof) + `)`,
		}))
		defer func() {
			must(chromedp.Call(w.ctx, cdppage.RemoveScriptToEvaluateOnNewDocument, cdppage.RemoveScriptToEvaluateOnNewDocumentParams(script)))
		}()
	}
	return w.open(path)
}

func (w window) newTab() window {
	ctx, closeTab := chromedp.NewContext(w.ctx)
	check(chromedp.Do(ctx))
	dialogs := chromedp.Events(ctx, cdppage.JavascriptDialogOpening)
	go func() {
		for _, err := range dialogs { // a warning before leaving would hold up the test
			if err != nil {
				return
			}
			_, _ = chromedp.Call(ctx, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true})
		}
	}()
	console, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range console {
			if err != nil || m.Text == "end of test" {
				return
			}
			// A page that is meant to be a refusal has that status.
			refusal := strings.Contains(m.URL, "refused") || w.site.asksForPasskeys && strings.Contains(m.Text, "status of 403")
			if (m.Type == chromedp.ConsoleError || m.IsException()) && !refusal {
				w.site.t.Errorf("the console says: %s (%s)", m.Text, m.URL)
			}
		}
	}()
	w.site.t.Cleanup(func() {
		if chromedp.Do(ctx, chromedp.Evaluate[chromedp.Void](`console.log("end of test")`)) == nil {
			select {
			case <-read:
			case <-time.After(5 * time.Second): // a page without scripts logs nothing
			}
		}
		closeTab()
		<-read
	})
	return window{w.site, ctx}
}

func (w window) do(steps ...chromedp.Action[chromedp.Void]) {
	w.site.t.Helper()
	if err := chromedp.Do(w.ctx, steps...); err != nil {
		w.site.t.Fatal(err)
	}
}

func (w window) open(path string) window {
	w.site.t.Helper()
	w.do(chromedp.Navigate(w.site.url + path))
	return w
}

// withoutScripts sends the proof in a header, if the browser has one, so that no form asks for the password.
func (w window) withoutScripts() window {
	proof := must(evaluate[string](w, `localStorage.getItem("proof") ?? ""`))
	must(chromedp.Call(w.ctx, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{"Docket-Proof": proof}}))
	must(chromedp.Call(w.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	return w
}

// nothingMoves is true in a page once its animations have ended, but for those that only follow a scroll.
const nothingMoves = `!document.getAnimations().some((a) => a.timeline === document.timeline)`

func jsString(text string) string { return string(must(json.Marshal(text))) }

// finder gives scripts $(selector, text), the first element on show that matches and holds the text.
const finder = `const $ = (selector, text = "") => [...document.querySelectorAll(selector)].find(e => e.checkVisibility() && (e.innerText ?? "").includes(text));`

func evaluate[T any](w window, expression string) (T, error) {
	return chromedp.Run(w.ctx, chromedp.Evaluate[T](`(async () => {`+finder+`return `+expression+`})()`, chromedp.EvalAwaitPromise))
}

// until waits for an expression to be true. Its limit only turns a hang into a failure.
func (w window) until(format string, texts ...string) {
	w.site.t.Helper()
	var quoted []any
	for _, text := range texts {
		quoted = append(quoted, jsString(text))
	}
	expression := fmt.Sprintf(format, quoted...)
	for tick, limit := time.Tick(20*time.Millisecond), time.After(time.Minute); ; {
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
		w.do(chromedp.MouseClickXY(at.X, at.Y))
		// An error means that the click left the page.
		if missed, _ := evaluate[bool](w, `(window.aimed?.abort(), window.aimed?.missed === true)`); !missed {
			return
		}
	}
	w.site.t.Fatalf("%s %q keeps moving", selector, text)
}

func (w window) keys(keys string, held ...chromedp.Modifier) {
	w.site.t.Helper()
	w.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(held...)))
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
