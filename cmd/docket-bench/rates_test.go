package main

import (
	"slices"
	"testing"
	"time"
)

func TestEachRoundIsSetAgainstItsOwnCeiling(t *testing.T) {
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
	got := new(bench).ratesTable([]*load{
		{rounds: rounds(0, 1000, 4000, 2000)},
		{rounds: rounds(250, 400, 1600, 500), least: 0.3, writes: true},
		{rounds: rounds(0, 100, 400, 200), least: 0.3, writes: true},
	})
	for i, want := range [][]string{
		{"2,000", "1.00", "200 µs", blank, ""},
		{"500", "0.40", "200 µs", "0.30", "met"},
		{"200", "0.10", "200 µs", notReported, "MISSED"},
	} {
		if row := slices.Concat(got.rows[i].figures, []string{got.rows[i].target.verdict}); !slices.Equal(row, want) {
			t.Errorf("row %d is %q, not %q", i, row, want)
		}
	}
}

func TestMetricsAreReadAsPrometheusWritesThem(t *testing.T) {
	m := parseMetrics("# HELP docket_writes_total Up to 9\ndocket_writes_total 1.25e+06\ndocket_calls_total{tool=\"a b\"} 3\n")
	if len(m) != 2 || m["docket_writes_total"] != 1_250_000 {
		t.Errorf("got %v", m)
	}
}
