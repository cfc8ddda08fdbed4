package main

import (
	"context"
	"fmt"
	"time"
)

const (
	tripSamples = 30
	// tripPause lets what follows a reply, such as waking other nodes, count for its call and not for the next.
	tripPause = 25 * time.Millisecond
)

// tripCounts has the round trips of each of [cycleTools].
type tripCounts [len(cycleTools)]int

func (t tripCounts) total() (sum int) {
	for _, n := range t {
		sum += n
	}
	return sum
}

// countTrips makes one call at a time. The medians leave out a sweep, or the first use of a statement.
func (p *proxy) countTrips(ctx context.Context, c *cycle, samples int) (medians tripCounts, _ error) {
	var seen [len(cycleTools)][]int
	r := newRand(0)
	for range samples {
		for i := range cycleTools {
			before := p.trips.Load()
			if err := c.do(ctx, c.next(r)); err != nil {
				return medians, err
			}
			if err := sleep(ctx, tripPause); err != nil {
				return medians, err
			}
			seen[i] = append(seen[i], int(p.trips.Load()-before))
		}
	}
	for i := range seen {
		medians[i] = median(seen[i])
	}
	return medians, nil
}

// addTrips compares the first binary's round trips with each of the others'.
func (c *comparison) addTrips(boards []workBoard, trips []tripCounts) {
	for n, w := range boards {
		add := func(what string, first, own int) {
			goal, share := target{}, blank
			if n > 0 {
				goal, share = judge("ratio at most 0.5", 2*first <= own), ratio(float64(first)/float64(own))
			}
			c.result.add(fmt.Sprintf("%s, %s", w.docket.name(), what), goal, blank, blank, blank, count(own), share)
		}
		for i, tool := range cycleTools {
			add(tool, trips[0][i], trips[n][i])
		}
		add("all four", trips[0].total(), trips[n].total())
	}
	c.result.note("Round trips are one client's, with those that follow a reply. Their ratio is the first binary's divided by this row's.")
}
