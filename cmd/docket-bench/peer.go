package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// pair is the same work for Docket and for Backlog.md.
type pair struct {
	name   string
	docket probe
	peer   func() backlogCall
}

func pairs(size seed.Size) []pair {
	r := newRand(0)
	return []pair{
		{"get", probeGet, func() backlogCall {
			id := backlogID(size.AnyTask(r))
			return backlogCall{"task_view", map[string]any{"id": id}, "Task " + id + " - ", 1}
		}},
		{"list of 50", probeList, func() backlogCall {
			return backlogCall{"task_list", map[string]any{"limit": listLength}, "TASK-", min(listLength, int(size))}
		}},
		{"search, rare word", probeRare, func() backlogCall {
			return backlogCall{"task_search", map[string]any{"query": seed.RareWord, "limit": searchLength}, "TASK-", min(searchLength, size.RareHits())}
		}},
		{"update", probeUpdate, func() backlogCall {
			id, title := backlogID(size.OpenTask(r)), seed.Title(r)
			return backlogCall{"task_edit", map[string]any{"id": id, "title": title}, id + " - " + title, 1}
		}},
		{"create", probeCreate, func() backlogCall {
			t := randomTask(r)
			return backlogCall{"task_create", map[string]any{"title": t.title, "description": t.description, "labels": []string{t.label}}, t.title, 1}
		}},
	}
}

// peer compares the latency of one client with that of Backlog.md, on the same tasks.
func (b *bench) peer(ctx context.Context) (table, error) {
	t := table{title: fmt.Sprintf("p50 of one client, at %s tasks", count(b.Medium)), columns: []string{"Docket", "Backlog.md", "ratio"}}
	command, missing := exec.LookPath(cmp.Or(b.Backlog, "backlog"))
	if missing != nil && b.Backlog != "" {
		return t, missing
	}
	steps := pairs(b.Medium)
	// Docket goes first and alone, so that the peer's work in the background is not counted against it.
	ours, err := b.timeDocket(ctx, steps)
	if err != nil {
		return t, err
	}
	const goal = "ratio at least 500"
	if missing != nil {
		for i, step := range steps {
			t.add(step.name, target{goal, "skipped"}, millis(ours[i]), blank, blank)
		}
		t.note("Backlog.md was skipped, since there is no backlog on the PATH. Install the npm package backlog.md, or give --backlog.")
		return t, nil
	}

	root := filepath.Join(b.partDir, "peer")
	if err := writeBacklog(ctx, root, b.Medium); err != nil {
		return t, err
	}
	peer, err := startBacklog(ctx, command, root)
	if err != nil {
		return t, err
	}
	defer peer.Close()
	for i, step := range steps {
		b.logf("peer: %s in Backlog.md", step.name)
		theirs, err := peer.p50(ctx, b.PeerSamples, step.peer)
		if err != nil {
			return t, err
		}
		faster := float64(theirs) / float64(ours[i])
		t.add(step.name, judge(goal, faster >= 500), millis(ours[i]), millis(theirs), ratio(faster))
	}
	t.note("Backlog.md %s ran over stdio, without git.", peer.version())
	return t, nil
}

func (b *bench) timeDocket(ctx context.Context, steps []pair) (p50s []time.Duration, err error) {
	s, err := b.newFixture(ctx, b.Medium)
	if err != nil {
		return nil, err
	}
	defer s.stop()
	for _, step := range steps {
		p50, err := step.docket.p50s(ctx, b.Samples, s)
		if err != nil {
			return nil, err
		}
		p50s = append(p50s, p50...)
	}
	return p50s, nil
}
