package boardview

import (
	"fmt"
	"math"
	"strings"
	"time"

	"docket/web/internal/views"
)

// A chart's heights are pixels and its widths are percentages, so it fits any screen without stretching its text.
const (
	plotHeight  = 168
	chartHeight = plotHeight + 28
	// maxWeekLabels fit side by side on a phone.
	maxWeekLabels = 6
)

// series is the class that colours a bar and its key.
type series string

const (
	medianSeries series = "median"
	p90Series    series = "p90"
	waitedSeries series = "waited"
	costSeries   series = "cost"
)

// chart is a bar chart with a stack of bars for each week.
type chart struct {
	title, note string
	// blank is the text that is shown if there are no bars.
	blank string
	keys  []chartKey
	weeks []chartWeek
	// The values are counts unless one of these is set.
	ofHours, ofDollars bool
}

type chartKey struct {
	series series
	label  string
}

type chartWeek struct {
	label, tip string
	// values follow the chart's keys, from the bottom up.
	values []float64
}

func (c chart) highest() (highest float64) {
	for _, w := range c.weeks {
		var sum float64
		for _, v := range w.values {
			sum += v
		}
		highest = max(highest, sum)
	}
	return highest
}

// axis runs from zero in a few round steps.
type axis struct {
	// unit is the value that the label 1 stands for, and suffix names it: 24 and " d" on an axis of days.
	unit           float64
	prefix, suffix string
	step, steps    int
}

func (c chart) axis() axis {
	a, highest := axis{unit: 1}, c.highest()
	switch {
	case c.ofDollars && highest <= 1:
		a.unit, a.suffix = 0.01, "¢"
	case c.ofDollars:
		a.prefix = "$"
	case !c.ofHours:
	case highest <= 2:
		a.unit, a.suffix = 1.0/60, " min"
	case highest <= 72:
		a.suffix = " h"
	default:
		a.unit, a.suffix = 24, " d"
	}
	for scale := 1; ; scale *= 10 {
		for _, a.step = range []int{scale, 2 * scale, 5 * scale} {
			a.steps = max(1, int(math.Ceil(highest/a.unit/float64(a.step))))
			if a.steps <= 4 {
				return a
			}
		}
	}
}

func (a axis) label(i int) string {
	switch n := i * a.step; {
	case n == 0:
		return "0"
	case a.step >= 1000:
		return a.prefix + views.Number(n/1000) + "k" + a.suffix
	default:
		return a.prefix + views.Number(n) + a.suffix
	}
}

func (a axis) y(i int) int { return plotHeight - i*plotHeight/a.steps }

type chartBar struct {
	series    series
	y, height int
}

// stack lays out a week's bars from the bottom up. Each is at least 2 pixels tall, so that a small value stays visible.
func (c chart) stack(w chartWeek, a axis) (bars []chartBar) {
	bottom, sum := plotHeight, 0.0
	for i, v := range w.values {
		if v > 0 {
			sum += v
			top := min(bottom-2, plotHeight-int(math.Round(plotHeight*sum/a.unit/float64(a.step*a.steps))))
			bars, bottom = append(bars, chartBar{c.keys[i].series, top, bottom - top}), top
		}
	}
	return bars
}

// percentX turns a horizontal distance in weeks into a percentage of the chart's width.
func (c chart) percentX(weeks float64) string {
	return fmt.Sprintf("%.2f%%", 100*weeks/float64(len(c.weeks)))
}

// barWidth is a fraction of a week's width. It is smaller in a chart of few weeks, whose bars would be very wide.
func (c chart) barWidth() float64 { return min(0.64, 0.08*float64(len(c.weeks))) }

// labelled reports whether a week gets a label on the axis. Labels are evenly spaced back from the present week.
func (c chart) labelled(week int) bool {
	every := (len(c.weeks) + maxWeekLabels - 1) / maxWeekLabels
	return (len(c.weeks)-1-week)%every == 0
}

// timeSpent words a length of time, given in hours, in the largest unit that keeps it precise.
func timeSpent(hours float64) string {
	amount := func(n float64, unit string) string {
		if n >= 10 {
			return views.Number(int(math.Round(n))) + " " + unit
		}
		return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0") + " " + unit
	}
	switch minutes := math.Round(hours * 60); {
	case hours < time.Minute.Hours():
		return "< 1 min"
	case minutes < 60:
		return amount(minutes, "min")
	case hours < 48:
		return amount(hours, "h")
	default:
		return amount(hours/24, "days")
	}
}
