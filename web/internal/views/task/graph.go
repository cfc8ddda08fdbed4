package taskview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/board"
	"docket/web/internal/views"
)

// A graph's measures, in pixels.
const (
	nodeWidth  = 132
	nodeHeight = 52
	layerGap   = 24
	rowGap     = 8
	laneHeight = 6
)

// graph is a plan laid out from left to right, with each task in a later layer than its blockers.
type graph struct {
	width, height int
	nodes         []graphNode // layer by layer, which is also the order to read them in
	arrows        []arrow
}

type graphNode struct {
	board.PlanNode
	x, y     int
	blockers string // their titles, for screen readers
}

type arrow struct {
	path string
	met  bool // its blocker is completed
}

// slot is the place in a layer of a node or, if that is in an earlier layer, of the lane in which its arrows pass this one.
type slot struct{ node, layer int }

// layOut arranges a plan. It reports false if no task blocks another, since a graph would then say no more than a list.
func layOut(nodes []board.PlanNode) (g graph, ok bool) {
	if !slices.ContainsFunc(nodes, func(n board.PlanNode) bool { return len(n.After) > 0 }) {
		return g, false
	}
	layers := layersOf(nodes)
	reach := slices.Clone(layers) // the last layer in which each node needs a slot
	for i, n := range nodes {
		for _, blocker := range n.After {
			reach[blocker] = max(reach[blocker], layers[i]-1)
		}
	}
	middles := map[slot]int{}
	for layer := range slices.Max(layers) + 1 {
		// Each goes as near as it can to the height of what leads to it, so that few arrows cross.
		var members []int
		wanted := map[int]int{}
		for i, n := range nodes {
			switch {
			case layers[i] == layer:
				for _, blocker := range n.After {
					wanted[i] += middles[slot{blocker, layer - 1}] / len(n.After)
				}
			case layers[i] < layer && layer <= reach[i]:
				wanted[i] = middles[slot{i, layer - 1}] + 1 // a lane gives way to a node
			default:
				continue
			}
			members = append(members, i)
		}
		slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(wanted[a], wanted[b]) })
		y := 0
		for _, i := range members {
			height := laneHeight
			if layers[i] == layer {
				height = nodeHeight
				g.nodes = append(g.nodes, graphNode{nodes[i], leftOf(layer), y, blockerTitles(nodes, i)})
			} else {
				y = max(y, middles[slot{i, layer - 1}]-height/2) // a lane stays level if it can
			}
			middles[slot{i, layer}] = y + height/2
			g.width, g.height = leftOf(layer)+nodeWidth, max(g.height, y+height)
			y += height + rowGap
		}
	}
	for i, n := range nodes {
		for _, blocker := range n.After {
			g.arrows = append(g.arrows, arrow{pathBetween(blocker, i, layers, middles), nodes[blocker].State == board.StepCompleted})
		}
	}
	return g, true
}

func leftOf(layer int) int { return layer * (nodeWidth + layerGap) }

// layersOf gives each node the length of the longest chain of blockers before it. No chain is longer than the number of nodes.
func layersOf(nodes []board.PlanNode) []int {
	layers := make([]int, len(nodes))
	for range nodes {
		for i, n := range nodes {
			for _, blocker := range n.After {
				layers[i] = max(layers[i], layers[blocker]+1)
			}
		}
	}
	return layers
}

// pathBetween is the SVG path of an arrow, which curves in the gaps between layers and runs straight along its lanes.
func pathBetween(from, to int, layers []int, middles map[slot]int) string {
	var path strings.Builder
	y := middles[slot{from, layers[from]}]
	fmt.Fprintf(&path, "M%d %d", leftOf(layers[from])+nodeWidth, y)
	for layer := layers[from] + 1; layer <= layers[to]; layer++ {
		x, next := leftOf(layer), middles[slot{from, layer}]
		if layer == layers[to] {
			x, next = x-1, middles[slot{to, layer}]
		}
		fmt.Fprintf(&path, "H%dC%d %d %d %d %d %d", leftOf(layer)-layerGap, x-layerGap/2, y, x-layerGap*3/4, next, x, next)
		y = next
	}
	return path.String() + "m-4 -3.5l4 3.5l-4 3.5"
}

func blockerTitles(nodes []board.PlanNode, i int) string {
	var titles []string
	for _, blocker := range nodes[i].After {
		titles = append(titles, views.Quoted(nodes[blocker].Title))
	}
	return strings.Join(titles, ", ")
}
