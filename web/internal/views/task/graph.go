package taskview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"docket/board"
	"docket/web/internal/views"
)

// A graph's measures, in pixels. Its widths are the least: a graph stretches sideways to fill its page.
const (
	nodeWidth     = 124
	wideNodeWidth = 176 // for a long title
	nodeHeight    = 52  // for a title and a state, of one line each
	lineHeight    = 18
	layerGap      = 24
	peerGap       = 8
	laneSize      = 6
	// phoneWidth is the room that a phone has for a graph.
	phoneWidth = 358
	// lineLength is about how many Latin letters fit across a node.
	lineLength = 14
)

// direction is the way that a graph's arrows point. Its value is the graph's class.
type direction string

const (
	rightward direction = "rightward"
	downward  direction = "downward"
)

// point turns a distance along the arrows and one across them into x and y.
func (d direction) point(along, across int) (x, y int) {
	if d == downward {
		return across, along
	}
	return along, across
}

// graph is a plan laid out in layers, with each task in a later layer than its blockers.
type graph struct {
	direction     direction
	width, height int
	nodes         []graphNode // layer by layer, which is also the order to read them in
	arrows        []arrow
}

type graphNode struct {
	board.PlanNode
	x, y, width, height int
	blockers            string // their titles, for screen readers
}

type arrow struct {
	path       string
	tipX, tipY int
	met        bool // its blocker is completed
}

// span is where a layer lies along the arrows.
type span struct{ start, length int }

func (s span) end() int { return s.start + s.length }

// slot is the place in a layer of a node or, if that is in an earlier layer, of the lane in which its arrows pass this one.
type slot struct{ node, layer int }

// graphsOf lays a plan out from left to right, and then also downward if that suits a phone better. It returns nothing
// if no task blocks another, since a graph would then say no more than a list.
func graphsOf(nodes []board.PlanNode) []graph {
	if !slices.ContainsFunc(nodes, func(n board.PlanNode) bool { return len(n.After) > 0 }) {
		return nil
	}
	nodes = withoutImpliedArrows(nodes)
	wide, tall := layOut(nodes, rightward), layOut(nodes, downward)
	if wide.width <= max(tall.width, phoneWidth) {
		return []graph{wide}
	}
	return []graph{wide, tall}
}

// withoutImpliedArrows drops a blocker that another of the node's blockers waits for too. If each of 40 steps named all the
// earlier ones, there would be 780 arrows that say no more than 39.
func withoutImpliedArrows(nodes []board.PlanNode) []board.PlanNode {
	var reaches func(from, to int, seen map[int]bool) bool
	reaches = func(from, to int, seen map[int]bool) bool {
		if seen[from] {
			return false
		}
		seen[from] = true
		return slices.ContainsFunc(nodes[from].After, func(next int) bool { return next == to || reaches(next, to, seen) })
	}
	reduced := slices.Clone(nodes)
	for i, n := range nodes {
		reduced[i].After = slices.DeleteFunc(slices.Clone(n.After), func(blocker int) bool {
			seen := map[int]bool{}
			return slices.ContainsFunc(n.After, func(other int) bool { return reaches(other, blocker, seen) })
		})
	}
	return reduced
}

func layOut(nodes []board.PlanNode, d direction) graph {
	g, layers := graph{direction: d}, layersOf(nodes)
	spans, breadth := d.spansOf(nodes, layers)
	reach := slices.Clone(layers) // the last layer in which each node needs a slot
	for i, n := range nodes {
		for _, blocker := range n.After {
			reach[blocker] = max(reach[blocker], layers[i]-1)
		}
	}
	middles, widest := map[slot]int{}, 0
	for layer, s := range spans {
		// Each goes as near as it can to what leads to it, so that few arrows cross.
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
		across := 0
		for _, i := range members {
			size := laneSize
			if layers[i] == layer {
				size = breadth
				n := graphNode{PlanNode: nodes[i], blockers: blockerTitles(nodes, i)}
				n.x, n.y = d.point(s.start, across)
				n.width, n.height = d.point(s.length, breadth)
				g.nodes = append(g.nodes, n)
			} else {
				across = max(across, middles[slot{i, layer - 1}]-size/2) // a lane stays straight if it can
			}
			middles[slot{i, layer}] = across + size/2
			widest = max(widest, across+size)
			across += size + peerGap
		}
		g.width, g.height = d.point(s.end(), widest)
	}
	for i, n := range nodes {
		for _, blocker := range n.After {
			var stops []int
			for layer := layers[blocker]; layer < layers[i]; layer++ {
				stops = append(stops, middles[slot{blocker, layer}])
			}
			a := d.arrow(spans[layers[blocker]:], append(stops, middles[slot{i, layers[i]}]))
			a.met = nodes[blocker].State == board.StepCompleted
			g.arrows = append(g.arrows, a)
		}
	}
	return g
}

// measure gives how long a node needs to be along the arrows, and how broad across them. A title takes up to two lines, and so
// does a name.
func (d direction) measure(n board.PlanNode) (length, breadth int) {
	linesOf := func(text string) int { return views.If(letterCount(text) > lineLength, 2, 1) }
	height := nodeHeight + (linesOf(n.Title)-1)*lineHeight
	if n.Who != nil {
		height += linesOf(n.Who.Name) * lineHeight
	}
	if d == downward {
		return height, nodeWidth
	}
	return views.If(letterCount(n.Title) > 2*lineLength, wideNodeWidth, nodeWidth), height
}

// spansOf gives each layer the length of its longest node. It also returns the breadth of the broadest, which all nodes get.
func (d direction) spansOf(nodes []board.PlanNode, layers []int) (spans []span, breadth int) {
	spans = make([]span, slices.Max(layers)+1)
	for i, n := range nodes {
		length, broad := d.measure(n)
		spans[layers[i]].length, breadth = max(spans[layers[i]].length, length), max(breadth, broad)
	}
	for i := 1; i < len(spans); i++ {
		spans[i].start = spans[i-1].end() + layerGap
	}
	return spans, breadth
}

// letterCount counts a wide letter, such as a Korean one, as two.
func letterCount(text string) (n int) {
	for _, r := range text {
		n += views.If(width.LookupRune(r).Kind() == width.EastAsianWide, 2, 1)
	}
	return n
}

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

// arrow draws a line that curves in the gaps between layers and runs straight along its lanes. stops holds how far across it is
// in each layer, from the first of spans on.
func (d direction) arrow(spans []span, stops []int) (a arrow) {
	at := func(along, across int) string {
		x, y := d.point(along, across)
		return fmt.Sprintf("%d %d ", x, y)
	}
	for i, next := range stops[1:] {
		from := spans[i].end()
		to := from + layerGap - 1
		a.path += views.If(i == 0, "M", "L") + at(from, stops[i]) + "C" + at(from+layerGap*3/4, stops[i]) + at(from, next) + at(to-3, next) + "L" + at(to, next)
		a.tipX, a.tipY = d.point(to, next)
	}
	return a
}

// arrowhead is the SVG path of an arrow's head, whose tip is at the origin.
func (d direction) arrowhead() string {
	return views.If(d == downward, "M-3.5 -4L0 0l3.5 -4", "M-4 -3.5L0 0l-4 3.5")
}

// share gives a width or an x as a percentage, so that it stretches with the graph.
func (g graph) share(pixels int) string {
	return strconv.FormatFloat(100*float64(pixels)/float64(g.width), 'f', 3, 64) + "%"
}

func (g graph) viewBox() string { return fmt.Sprintf("0 0 %d %d", g.width, g.height) }

func blockerTitles(nodes []board.PlanNode, i int) string {
	var titles []string
	for _, blocker := range nodes[i].After {
		titles = append(titles, views.Quoted(nodes[blocker].Title))
	}
	return strings.Join(titles, ", ")
}
