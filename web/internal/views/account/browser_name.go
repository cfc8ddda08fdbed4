package accountview

import (
	"cmp"
	"strings"

	"docket/web/internal/views"
)

// userAgentToken is a word in a User-Agent, and what it means. Browsers name their ancestors too, so the first mark found wins.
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

func browserName(userAgent string) string {
	find := func(marks []userAgentToken) string {
		for _, mark := range marks {
			if strings.Contains(userAgent, mark.word) {
				return mark.name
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
