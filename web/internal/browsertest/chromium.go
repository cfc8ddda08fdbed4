package browsertest

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

type chromiumTab struct {
	t       testing.TB
	ctx     context.Context
	options Options
}

// startChromium starts a process for each browser.
func startChromium(t testing.TB, o Options) Tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		Missing(t, "this test needs chromium on the PATH")
	}
	// The deadline only ends a hang.
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(t.Context()), 8*time.Minute)
	t.Cleanup(giveUp)
	ctx, stop := chromedp.NewExecAllocator(ctx, append(slices.Concat(chromedp.DefaultExecAllocatorOptions[:], o.ChromiumFlags),
		chromedp.ExecPath(program), chromedp.WSURLReadTimeout(time.Minute), chromedp.WindowSize(desktopWidth, desktopHeight), chromedp.Env("TZ=UTC"),
		chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"), // a mouse
		chromedp.Flag("host-resolver-rules", "MAP localhost 127.0.0.1"),                                                          // where the test's server listens
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stop)
	return (&chromiumTab{t, ctx, o}).NewTab()
}

// Attached makes a tab of a chromedp context, such as a service worker's. It does not read the console.
func Attached(ctx context.Context, t testing.TB) Tab { return &chromiumTab{t: t, ctx: ctx} }

func (c *chromiumTab) NewTab() Tab {
	ctx, closeTab := chromedp.NewContext(c.ctx)
	check(c.t, chromedp.Do(ctx))
	dialogs := chromedp.Events(ctx, page.JavascriptDialogOpening)
	go func() {
		for _, err := range dialogs { // a warning before leaving would hold up the test
			if err != nil {
				return
			}
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}
	}()
	console, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range console {
			if err != nil || m.Text == "end of test" {
				return
			}
			if m.Type == chromedp.ConsoleError || m.IsException() {
				c.options.report(c.t, m.Text, m.URL)
			}
		}
	}()
	c.t.Cleanup(func() {
		if chromedp.Do(ctx, chromedp.Evaluate[chromedp.Void](`console.log("end of test")`)) == nil {
			select {
			case <-read:
			case <-time.After(5 * time.Second): // a page without scripts logs nothing
			}
		}
		closeTab()
		<-read
	})
	return &chromiumTab{c.t, ctx, c.options}
}

func (c *chromiumTab) do(step chromedp.Action[chromedp.Void]) {
	c.t.Helper()
	check(c.t, chromedp.Do(c.ctx, step))
}

func devTools[P, R any](c *chromiumTab, command cdp.Command[P, R], params P) R {
	c.t.Helper()
	result, err := chromedp.Call(c.ctx, command, params)
	check(c.t, err)
	return result
}

func (c *chromiumTab) Chromedp() context.Context { return c.ctx }

func (c *chromiumTab) Open(url string) { c.do(chromedp.Navigate(url)) }

func (c *chromiumTab) Reload() { c.do(chromedp.Reload()) }

func (c *chromiumTab) Back() {
	history := devTools(c, page.GetNavigationHistory, cdp.Empty{})
	devTools(c, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID})
}

func (c *chromiumTab) Evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

func (c *chromiumTab) Preload(script string) func() {
	added := devTools(c, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	return func() {
		devTools(c, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(added))
	}
}

func (c *chromiumTab) Hover(at Point) { c.do(chromedp.MouseEvent(chromedp.MouseMoved, at.X, at.Y)) }

func (c *chromiumTab) Click(at Point, held ...chromedp.Modifier) {
	c.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ButtonModifiers(held...)))
}

func (c *chromiumTab) Tap(at Point) { c.tap(at, 0) }

// tap takes 0 for the present time.
func (c *chromiumTab) tap(at Point, when input.TimeSinceEpoch) {
	devTools(c, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: at.X, Y: at.Y}}, Timestamp: when})
	devTools(c, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}, Timestamp: when})
}

func (c *chromiumTab) Press(at Point, touch bool, nth int, when time.Time) {
	seconds := input.TimeSinceEpoch(float64(when.UnixMilli()) / 1000)
	if touch {
		c.tap(at, seconds)
		return
	}
	for _, kind := range []input.DispatchMouseEventType{chromedp.MousePressed, chromedp.MouseReleased} {
		devTools(c, input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, ClickCount: int64(nth), Timestamp: seconds,
		})
	}
}

func (c *chromiumTab) Drag(from, to Point, meanwhile func()) {
	devTools(c, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	mouse := func(kind input.DispatchMouseEventType, at Point, buttons int64) {
		devTools(c, input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, Buttons: buttons, ClickCount: 1,
		})
	}
	began := chromedp.Events(c.ctx, input.DragIntercepted)
	mouse(chromedp.MousePressed, from, 1)
	mouse(chromedp.MouseMoved, Point{X: from.X + 20, Y: from.Y + 20}, 1)
	mouse(chromedp.MouseMoved, to, 1)
	for drag, err := range began {
		check(c.t, err)
		for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
			if kind == "drop" {
				meanwhile()
			}
			devTools(c, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: to.X, Y: to.Y, Data: drag.Data})
		}
		break
	}
	mouse(chromedp.MouseReleased, to, 0)
}

func (c *chromiumTab) Keys(keys string, held ...chromedp.Modifier) {
	c.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(held...)))
}

func (c *chromiumTab) Type(keys string) {
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		devTools(c, input.DispatchKeyEvent, down)
		devTools(c, input.DispatchKeyEvent, up)
	}
}

func (c *chromiumTab) Compose(text string) {
	end := int64(len(utf16.Encode([]rune(text))))
	devTools(c, input.ImeSetComposition, input.ImeSetCompositionParams{Text: text, SelectionStart: end, SelectionEnd: end})
}

func (c *chromiumTab) ChooseFile(selector, path string) {
	c.do(chromedp.SetUploadFiles(selector, []string{path}))
}

func (c *chromiumTab) Resize(width, height int) {
	c.do(chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c *chromiumTab) BecomePhone(width, height int) {
	devTools(c, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: int64(width), Height: int64(height), DeviceScaleFactor: 1, Mobile: true})
	c.SetTouch(true)
}

func (c *chromiumTab) SetTouch(on bool) {
	devTools(c, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: on})
}

func (c *chromiumTab) SetDark(on bool) {
	devTools(c, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: colorScheme(on)}},
	})
}

func (c *chromiumTab) DisableScripts() {
	devTools(c, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
}

func (c *chromiumTab) SetCookie(url string, cookie http.Cookie) {
	devTools(c, network.SetCookie, network.SetCookieParams{Name: cookie.Name, Value: cookie.Value, URL: url, HTTPOnly: &cookie.HttpOnly})
}

func (c *chromiumTab) SetHeader(name, value string) {
	devTools(c, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{name: value}})
}

func (c *chromiumTab) DownloadTo(folder string) {
	devTools(c, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
}

func (c *chromiumTab) Screenshot() []byte {
	image, err := chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
	check(c.t, err)
	return image
}

func (c *chromiumTab) AllowFailedRequests() { devTools(c, log.Disable, cdp.Empty{}) }
