package acpclient

import "testing"

func TestARunCostsWhatItAddsToItsSession(t *testing.T) {
	for name, c := range map[string]struct {
		earlier float64
		totals  []float64
		want    float64
	}{
		"new":                   {0, []float64{1, 1, 3}, 3},
		"resumed":               {2, []float64{2, 2.5}, 0.5},
		"counted again":         {2, []float64{0.5, 3}, 3},
		"earlier cost rounded":  {0.123457, []float64{0.1234567}, 0},
		"counted again mid-run": {0, []float64{2, 0.5}, 2.5},
	} {
		m, got := meter{last: c.earlier}, 0.0
		for _, total := range c.totals {
			got += m.advance(total)
		}
		if got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
