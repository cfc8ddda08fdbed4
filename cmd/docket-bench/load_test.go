package main

import (
	"math"
	"slices"
	"testing"
	"time"
)

func TestBinariesAreComparedRoundByRound(t *testing.T) {
	rounds := func(commits float64, calls ...int64) (all []round) {
		for _, n := range calls {
			r := round{calls: n, took: time.Second, cpu: time.Duration(n) * 200 * time.Microsecond, cpuKnown: true, commits: commits}
			if commits > 0 {
				r.writes = float64(n)
			}
			all = append(all, r)
		}
		return all
	}
	got := new(bench).mixedTable([]*load{
		{rounds: rounds(0, 1000, 4000, 2000)},
		{rounds: rounds(250, 400, 1600, 500), writes: true},
		{rounds: rounds(0, 100, 400, 200), writes: true},
	})
	for i, want := range [][]string{
		{"2,000", "200 µs", blank, blank, blank},
		{"500", "200 µs", "0.30", "2.50 (2.50 to 4.00)", "1.00 (1.00 to 1.00)"},
		{"200", "200 µs", notReported, "10.00 (10.00 to 10.00)", "1.00 (1.00 to 1.00)"},
	} {
		if row := got.rows[i].figures; !slices.Equal(row, want) {
			t.Errorf("row %d is %q, not %q", i, row, want)
		}
	}
}

func TestTheMixedLoadHasItsShares(t *testing.T) {
	const calls = 10_000
	made, r := map[string]float64{}, newRand(0)
	for range calls {
		made[mixedCall(100, r).name]++
	}
	for tool, want := range map[string]float64{"get_task": 0.5, "list_tasks": 0.2, "update_task": 0.2, "create_task": 0.1} {
		if got := made[tool] / calls; math.Abs(got-want) > 0.02 {
			t.Errorf("%s is %.2f of the calls; want %.2f", tool, got, want)
		}
	}
}

func TestMetricsAreReadAsPrometheusWritesThem(t *testing.T) {
	m := parseMetrics("# HELP docket_writes_total Up to 9\ndocket_writes_total 1.25e+06\ndocket_calls_total{tool=\"a b\"} 3\n")
	if len(m) != 2 || m["docket_writes_total"] != 1_250_000 {
		t.Errorf("got %v", m)
	}
}
