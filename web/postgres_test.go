package web_test

import (
	"testing"

	"docket/board/boardtest"
	"docket/web/internal/browsertest"
)

// A browser sees the same pages on either database, so only the tests of live updates and of answering start one here.
func TestAgainOnPostgres(t *testing.T) {
	boardtest.AgainOnPostgres(t, browsertest.OnlyFor(t, "live_browser_test.go", "answer_browser_test.go"))
}
