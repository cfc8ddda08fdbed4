package taskview

import (
	"image"
	"slices"
	"testing"

	"docket/board"
)

func planOf(after ...[]int) []board.PlanNode {
	nodes := make([]board.PlanNode, len(after))
	for i := range nodes {
		nodes[i] = board.PlanNode{Step: board.Step{Key: string(rune('A' + i))}, After: after[i]}
	}
	return nodes
}

func TestAGraphPutsEachStepAfterItsBlockersAndNoneOverAnother(t *testing.T) {
	// A diamond with a short cut, given out of order, and a step on its own.
	nodes := planOf([]int{1, 2, 3}, []int{3}, []int{3}, nil, nil)
	nodes[1].Title, nodes[2].Who = "결제 페이지의 오류 메시지를 한국어로 번역", &board.Who{Name: "writer"}
	for _, d := range []direction{rightward, downward} {
		g := layOut(nodes, d)
		if len(g.nodes) != 5 || len(g.arrows) != 5 {
			t.Fatalf("got %+v", g)
		}
		boxes := map[string]image.Rectangle{}
		for _, n := range g.nodes {
			box := image.Rect(n.x, n.y, n.x+n.width, n.y+n.height)
			start, _ := d.point(n.x, n.y)
			for _, blocker := range n.After {
				before, drawn := boxes[nodes[blocker].Key]
				if end, _ := d.point(before.Max.X, before.Max.Y); !drawn || end >= start {
					t.Errorf("%s: %s is not after %s", d, n.Key, nodes[blocker].Key)
				}
			}
			for key, earlier := range boxes {
				if box.Overlaps(earlier) {
					t.Errorf("%s: %s covers %s", d, n.Key, key)
				}
			}
			if !box.In(image.Rect(0, 0, g.width, g.height)) {
				t.Errorf("%s: %s is outside the picture", d, n.Key)
			}
			reaches := func(a arrow) bool { return image.Pt(a.tipX, a.tipY).In(box.Inset(-1)) }
			if slices.ContainsFunc(g.arrows, reaches) != (len(n.After) > 0) {
				t.Errorf("%s: the arrows to %s are wrong", d, n.Key)
			}
			boxes[n.Key] = box
		}
	}
}

func TestAGraphAlsoRunsDownwardWhereThatSuitsAPhone(t *testing.T) {
	for name, c := range map[string]struct {
		nodes []board.PlanNode
		want  []direction
	}{
		"no blockers":   {planOf(nil, nil), nil},
		"a short chain": {planOf(nil, []int{0}), []direction{rightward}},
		"a long chain":  {planOf(nil, []int{0}, []int{1}), []direction{rightward, downward}},
		"a wide fan":    {planOf(nil, []int{0}, []int{0}, []int{0}, []int{0}, []int{1}), []direction{rightward}},
	} {
		var got []direction
		for _, g := range graphsOf(c.nodes) {
			got = append(got, g.direction)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v; want %v", name, got, c.want)
		}
	}
}

func TestAGraphLeavesOutArrowsThatOthersImply(t *testing.T) {
	if got := graphsOf(planOf(nil, []int{0}, []int{0}, []int{0, 1, 2}, []int{0, 3}))[0].arrows; len(got) != 5 {
		t.Errorf("there are %d arrows", len(got))
	}
}
