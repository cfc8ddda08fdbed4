package browsertest_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"docket/web/internal/browsertest"
)

func serve(t *testing.T, page string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "script-src 'unsafe-inline'; style-src 'none'")
		_, _ = io.WriteString(w, `<!DOCTYPE html><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">`+page)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func gives(t *testing.T, tab browsertest.Tab, expression, want string) {
	t.Helper()
	if got, err := tab.Evaluate(`Promise.resolve(` + expression + `).then(String)`); got != want {
		t.Errorf("%s is %q (%v); want %q", expression, got, err, want)
	}
}

func TestEachKindOfConsoleErrorIsReported(t *testing.T) {
	url := serve(t, `<style>p { color: red }</style><script>
		console.error("logged");
		console.warn("warned");
		window.settled = new Promise(resolve => addEventListener("unhandledrejection", event => event.reason.message === "handled" && resolve(event.preventDefault())));
		Promise.reject(new Error("rejected"));
		Promise.reject(new Error("handled"));
		throw new Error("thrown");
	</script>`)
	var heard []string
	opened := false
	t.Run("tab", func(t *testing.T) { // a tab's errors are all in when its test has ended
		tab := browsertest.Start(t, browsertest.Options{Expected: func(text, _ string) bool {
			heard = append(heard, text)
			return true
		}})
		tab.Open(url)
		gives(t, tab, `settled`, "undefined")
		opened = true
	})
	if !opened {
		t.Skip("there is no browser")
	}
	for word, want := range map[string]bool{"logged": true, "thrown": true, "rejected": true, "handled": false, "style-src": true, "warned": false} {
		if got := slices.ContainsFunc(heard, func(text string) bool { return strings.Contains(text, word) }); got != want {
			t.Errorf("%s is reported: %t, among %q", word, got, heard)
		}
	}
}

func TestTabsShareCookiesAndBrowsersDoNot(t *testing.T) {
	url := serve(t, "")
	first, stranger := browsertest.Start(t, browsertest.Options{}), browsertest.Start(t, browsertest.Options{})
	first.SetCookie(url, http.Cookie{Name: "a", Value: "1"})
	for tab, want := range map[browsertest.Tab]string{first.NewTab(): "a=1", stranger: ""} {
		tab.Open(url)
		gives(t, tab, `document.cookie`, want)
	}
}

func TestAPageFindsWhatItsTabPretendsToBe(t *testing.T) {
	url := serve(t, `<script>document.title = "scripts ran"</script><p onclick="document.title = event.pointerType">Press</p>`)
	const traits = `[innerWidth, ...["pointer: coarse", "hover: hover", "prefers-color-scheme: dark"].map(query => matchMedia("(" + query + ")").matches), document.title]`
	tab := browsertest.Start(t, browsertest.Options{})
	tab.Open(url)
	gives(t, tab, traits, "1440,false,true,false,scripts ran")

	tab.BecomePhone(390, 844)
	tab.SetDark(true)
	tab.Open(url)
	tab.Tap(browsertest.Point{X: 30, Y: 24})
	gives(t, tab, traits, "390,true,false,true,touch")

	tab.DisableScripts()
	tab.Open(url)
	gives(t, tab, `document.title`, "")
}
