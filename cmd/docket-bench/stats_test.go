package main

import "testing"

func TestPercentilesAreByNearestRank(t *testing.T) {
	var falling []int
	for n := 300; n > 0; n-- {
		falling = append(falling, n)
	}
	for _, c := range []struct {
		values        []int
		percent, want int
	}{{falling, 50, 150}, {falling, 99, 297}, {[]int{9, 1, 5}, 50, 5}, {[]int{9, 1, 5}, 99, 9}, {[]int{7}, 50, 7}} {
		if got := percentile(c.values, c.percent); got != c.want {
			t.Errorf("p%d of %d values is %d, not %d", c.percent, len(c.values), got, c.want)
		}
	}
}
