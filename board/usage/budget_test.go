package usage_test

import (
	"testing"

	"docket/board/usage"
)

func TestABudgetIsReadExactlyOrRefused(t *testing.T) {
	for text, want := range map[string]usage.USD{
		"": 0, "0": 0, "50": 50 * usage.Dollar, "$12.5": 1250 * usage.Cent, ".07": 7 * usage.Cent, "999999999.99": 99_999_999_999 * usage.Cent,
	} {
		if got, err := usage.ParseBudget(" " + text + " "); err != nil || got != want {
			t.Errorf("%q gives %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"-5", "1,500", "1.500", "NaN", "Inf", "1e3", "0x10", "$", "€5", "five", "1000000001", "99999999999999999999999"} {
		if got, err := usage.ParseBudget(text); err == nil {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestDollarsAreShownInCents(t *testing.T) {
	for amount, want := range map[usage.USD]string{0: "$0.00", 1: "<$0.01", usage.Cent: "$0.01", 1_250_499_999: "$1,250.50"} {
		if got := amount.String(); got != want {
			t.Errorf("%d is shown as %s, want %s", amount, got, want)
		}
	}
}
