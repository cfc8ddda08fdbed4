package main

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// browser is one tab of a real Chromium, which finds things by the words that a person would see.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it does not start as root otherwise
		chromedp.Flag("host-resolver-rules", "MAP "+publicHost+" 127.0.0.1"), chromedp.Flag("ignore-certificate-errors", true),
		chromedp.WindowSize(1440, 900), chromedp.WSURLReadTimeout(time.Minute))
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(t.Context()), time.Duration(effort(3, 20))*time.Minute)
	t.Cleanup(giveUp)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return browser{t, ctx}
}

func (b browser) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

func (b browser) open(url string) {
	b.t.Helper()
	// A page that replied to a post rewrites its own address as it is left, and Navigate takes that for the new page's arrival.
	b.do("opening "+url, chromedp.Evaluate[chromedp.Void](`document.documentElement.dataset.left = ""`), chromedp.Navigate(url))
	for b.ctx.Err() == nil {
		arrived, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`!("left" in document.documentElement.dataset) && document.readyState === "complete"`))
		if err == nil && arrived {
			return
		}
	}
	b.t.Fatalf("%s did not load", url)
}

func (b browser) fill(label, text string) {
	b.t.Helper()
	field := fmt.Sprintf(`//*[@id=//label[normalize-space()=%q]/@for]`, label)
	b.do("filling "+label, chromedp.Focus(field), chromedp.Evaluate[chromedp.Void](`document.activeElement.select()`), chromedp.SendKeys(field, text))
}

// press presses the first button with a name, and waits for the page that follows.
func (b browser) press(name string) {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, chromedp.Click(fmt.Sprintf(`(//button[normalize-space()=%q])[1]`, name)))
	if err != nil || response.Status != 200 {
		b.t.Fatalf("pressing %s: %v, %s", name, err, b.text("main"))
	}
	// Signing in passes through a page that goes on by itself. Evaluating fails while it does.
	for b.ctx.Err() == nil {
		if there, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !document.querySelector("#signed-in")`)); there {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// pressInPlace is press for a button that leaves the page where it is, and waits for a text to show.
func (b browser) pressInPlace(name, shows string) {
	b.t.Helper()
	b.do("pressing "+name, chromedp.Click(fmt.Sprintf(`(//button[normalize-space()=%q])[1]`, name)),
		chromedp.WaitVisible(fmt.Sprintf(`(//*[normalize-space()=%q])[1]`, shows)))
}

// sees waits for something to show, with no reload.
func (b browser) sees(selector string) {
	b.t.Helper()
	b.do("looking for "+selector, chromedp.WaitVisible(selector))
}

func (b browser) text(selector string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector)))
	if err != nil {
		b.t.Fatalf("reading %s: %v", selector, err)
	}
	return text
}

func (b browser) signIn() {
	b.t.Helper()
	b.fill("Email", "ana@example.com")
	b.fill("Password", password)
	b.press("Sign in")
}
