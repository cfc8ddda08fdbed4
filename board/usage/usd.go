package usage

import (
	"encoding/json"
	"math"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// USD is an amount in millionths of a US dollar, so that sums are exact. In JSON it is a number of dollars.
type USD int64

// The usual units.
const (
	Cent   USD = 10_000
	Dollar USD = 100 * Cent
)

// FromDollars converts a number of dollars. More than a trillion becomes a trillion, so that a limit refuses it and it cannot overflow.
func FromDollars(n float64) USD { return USD(math.Round(max(-1e12, min(n, 1e12)) * float64(Dollar))) }

// Dollars is the number of dollars.
func (d USD) Dollars() float64 { return float64(d) / float64(Dollar) }

// Decimal is the exact number of dollars, as in 1250.5.
func (d USD) Decimal() string { return strconv.FormatFloat(d.Dollars(), 'f', -1, 64) }

// String rounds to cents, as in $1,250.50. An amount under a cent is <$0.01.
func (d USD) String() string {
	if d > 0 && d < Cent {
		return "<$0.01"
	}
	return message.NewPrinter(language.English).Sprintf("$%.2f", d.Dollars())
}

// MarshalJSON implements [json.Marshaler].
func (d USD) MarshalJSON() ([]byte, error) { return []byte(d.Decimal()), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (d *USD) UnmarshalJSON(raw []byte) error {
	var n float64
	err := json.Unmarshal(raw, &n)
	*d = FromDollars(n)
	return err
}
