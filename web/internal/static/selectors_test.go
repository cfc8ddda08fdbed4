package static

import (
	"regexp"
	"testing"
)

// Chromium pools what follows every :has(). With a * among that, each change restyles all of a task's panel.
func TestNoSelectorEndsInAnyDescendantAfterHas(t *testing.T) {
	t.Parallel()
	for _, selector := range regexp.MustCompile(`(?m)^.*:has\([^{\n]*[^~+] \*( \{|,)`).FindAll(files[Stylesheet], -1) {
		t.Errorf("set a variable instead of %s", selector)
	}
}
