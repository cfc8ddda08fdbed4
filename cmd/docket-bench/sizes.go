package main

import (
	"context"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// listTarget is for the reads that do more work on a large board, up to a limit.
const listTarget = 200 * time.Millisecond

// sizes compares the latency of one client on a small board and on a large one.
func (b *bench) sizes(ctx context.Context) (table, error) {
	small, err := b.newFixture(ctx, b.Small)
	if err != nil {
		return table{}, err
	}
	defer small.stop()
	large, err := b.newFixture(ctx, b.Large)
	if err != nil {
		return table{}, err
	}
	defer large.stop()

	for _, s := range []*fixture{small, large} {
		if err := s.makeNews(ctx); err != nil {
			return table{}, err
		}
	}

	t := table{title: "p50 of one client", columns: []string{count(b.Small) + " tasks", count(b.Large) + " tasks", "ratio"}}
	// Reads come first, while the small board is still small.
	for _, step := range []struct {
		name  string
		probe probe
		// under, if set, is a time limit that replaces the target for the ratio.
		under time.Duration
	}{
		{name: "get", probe: probeGet},
		{name: "list of 50", probe: probeList},
		{name: "search, rare word", probe: probeRare},
		{name: "search, common word", probe: probeCommon, under: 100 * time.Millisecond},
		{name: "board page", probe: probeBoard},
		{name: "inbox page", probe: probeInbox},
		{name: "overview page", probe: probeOverview},
		{name: "get_board with since", probe: probeNews},
		{name: "board page, by a common label", probe: cardsProbe("?label=" + seed.Labels[0]), under: listTarget},
		{name: "board page, by assignee", probe: cardsProbe("?assignee=" + seed.People[2].Name), under: listTarget},
		{name: "board page, by a common word", probe: cardsProbe("?q=" + seed.CommonWord), under: listTarget},
		{name: "board page, in rows", probe: cardsProbe("?group=label"), under: listTarget},
		{name: "list, common label", probe: probeLabel, under: listTarget},
		{name: "list page, sorted, common label", probe: probeSorted, under: listTarget},
		{name: "get_board with an old since", probe: probeOldNews, under: listTarget},
		{name: "update", probe: probeUpdate},
		{name: "create", probe: probeCreate},
		{name: "claim the next task", probe: probeClaim},
	} {
		b.logf("sizes: %s", step.name)
		p50, err := step.probe.p50s(ctx, b.Samples, small, large)
		if err != nil {
			return table{}, err
		}
		growth := float64(p50[1]) / float64(p50[0])
		against := judge("ratio at most 1.5", growth <= 1.5)
		if step.under > 0 {
			against = judge("under "+count(int(step.under.Milliseconds()))+" ms", p50[1] < step.under)
		}
		t.add(step.name, against, millis(p50[0]), millis(p50[1]), ratio(growth))
	}
	t.note("The boards showed %d and %d cards, and the inboxes %d and %d questions.",
		small.shown[boardPath], large.shown[boardPath], small.shown[inboxPath], large.shown[inboxPath])
	if used := large.memory(); used.known {
		t.note("The large server then had %s resident.", megabytes(used.now))
	}
	return t, nil
}
