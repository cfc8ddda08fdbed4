package taskview

import (
	"testing"

	"docket/board"
)

func TestAGraphPutsEachStepAfterItsBlockersAndNoneOverAnother(t *testing.T) {
	// A diamond with a short cut, given out of order, and a step on its own.
	after := [][]int{{1, 2, 3}, {3}, {3}, nil, nil}
	nodes := make([]board.PlanNode, len(after))
	for i := range nodes {
		nodes[i] = board.PlanNode{Step: board.Step{Key: string(rune('A' + i))}, After: after[i]}
	}
	g, ok := layOut(nodes)
	if !ok || len(g.nodes) != 5 || len(g.arrows) != 5 {
		t.Fatalf("got %+v", g)
	}
	lefts := map[string]int{}
	for i, n := range g.nodes {
		lefts[n.Key] = n.x
		for _, blocker := range n.After {
			if left, drawn := lefts[nodes[blocker].Key]; !drawn || left+nodeWidth >= n.x {
				t.Errorf("%s is not after %s", n.Key, nodes[blocker].Key)
			}
		}
		for _, earlier := range g.nodes[:i] {
			if earlier.x == n.x && earlier.y+nodeHeight > n.y {
				t.Errorf("%s covers %s", n.Key, earlier.Key)
			}
		}
		if n.x+nodeWidth > g.width || n.y+nodeHeight > g.height {
			t.Errorf("%s is outside the picture", n.Key)
		}
	}
	if _, ok := layOut(nodes[3:]); ok {
		t.Error("steps without blockers were drawn")
	}
}
