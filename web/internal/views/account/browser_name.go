package accountview

import (
	"cmp"
	"strings"

	"docket/web/internal/views"
)

// userAgentToken is a word in a User-Agent header, and what it means. A browser also names those that it is based on,
// as Edge names Chrome and Safari, so the first match in a list wins.
type userAgentToken struct{ word, name string }

var (
	browserTokens = []userAgentToken{
		{"Edg", "Edge"}, {"OPR/", "Opera"}, {"SamsungBrowser/", "Samsung Internet"}, {"Whale/", "Whale"}, {"Firefox/", "Firefox"},
		{"FxiOS/", "Firefox"}, {"Chrome/", "Chrome"}, {"CriOS/", "Chrome"}, {"Safari/", "Safari"},
	}
	systemTokens = []userAgentToken{
		{"iPhone", "iPhone"}, {"iPad", "iPad"}, {"Android", "Android"}, {"CrOS", "ChromeOS"},
		{"Windows", "Windows"}, {"Macintosh", "macOS"}, {"Linux", "Linux"},
	}
)

// BrowserName says what a User-Agent header is of, as in "Safari on iPhone".
func BrowserName(userAgent string) string {
	find := func(tokens []userAgentToken) string {
		for _, token := range tokens {
			if strings.Contains(userAgent, token.word) {
				return token.name
			}
		}
		return ""
	}
	browser, system := find(browserTokens), find(systemTokens)
	if system == "" {
		// A program such as curl says plainly what it is.
		return cmp.Or(browser, views.Truncate(userAgent, 40), "Unknown browser")
	}
	return cmp.Or(browser, "A browser") + " on " + system
}
