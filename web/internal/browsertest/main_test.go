package browsertest_test

import (
	"testing"

	"docket/web/internal/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

func TestAgainInFirefox(t *testing.T) { browsertest.AgainInFirefox(t, "tab_test.go") }
