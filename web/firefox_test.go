package web_test

import (
	"testing"

	"docket/web/internal/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// The files hold the tests of what people do all day. The other browser tests are left out only to save time.
func TestAgainInFirefox(t *testing.T) {
	browsertest.AgainInFirefox(t,
		"answer_browser_test.go",
		"at_once_browser_test.go",
		"attachment_browser_test.go",
		"back_browser_test.go",
		"comment_test.go",
		"decide_browser_test.go",
		"double_click_browser_test.go",
		"edit_browser_test.go",
		"find_browser_test.go",
		"inbox_browser_test.go",
		"live_browser_test.go",
		"proof_browser_test.go",
		"undo_test.go",
		"unsaved_browser_test.go",
	)
}
