package usage

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

const maxBudget = 1_000_000_000 * Dollar

var dollarsAndCents = regexp.MustCompile(`^(\d+|\d*\.\d\d?)$`)

// Budget is a project's monthly budget as it stands. The zero Budget is none.
type Budget struct {
	// Project is the project's key.
	Project string
	Limit   USD
	// Spent is this month's reported cost.
	Spent USD
	// ResetsAt is the start of the next month, in the project's time zone.
	ResetsAt time.Time
}

// IsSpent reports whether the budget stops new claims.
func (b Budget) IsSpent() bool { return b.Limit > 0 && b.Spent >= b.Limit }

// Reason says why a spent budget stops claims, and what ends that. It leaves out Spent, which not every claimer may see.
func (b Budget) Reason() string {
	return fmt.Sprintf("%s has spent its monthly budget of %s, so its tasks cannot be claimed until %s or until an admin raises the budget.",
		b.Project, b.Limit, b.ResetsAt.Format("January 2"))
}

// ParseBudget reads a budget that somebody typed, such as 50 or $12.50. Empty text is zero, which is no budget.
// It refuses a comma, since 1,500 is one and a half in much of the world.
func ParseBudget(text string) (USD, error) {
	number := strings.TrimPrefix(cmp.Or(strings.TrimSpace(text), "0"), "$")
	dollars, err := strconv.ParseFloat(number, 64)
	if err != nil || !dollarsAndCents.MatchString(number) {
		return 0, refusal.Invalid.Errorf("%s is not a budget. Give US dollars, such as 1500 or 12.50, or 0 for none.", textutil.Quote(text))
	}
	return FromDollars(dollars), CheckBudget(FromDollars(dollars))
}

// CheckBudget refuses an amount that cannot be a budget.
func CheckBudget(limit USD) error {
	if limit < 0 || limit > maxBudget || limit%Cent != 0 {
		return refusal.Invalid.Errorf("A budget is in whole cents, up to %s. Give 0 for none.", maxBudget)
	}
	return nil
}
