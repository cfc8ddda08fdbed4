package boardview

import (
	"fmt"

	"docket/board"
	"docket/board/usage"
	"docket/web/internal/views"
)

// DefaultWeeks is how many weeks Insights shows at first.
const DefaultWeeks = 12

var (
	insightSpans    = []int{4, DefaultWeeks, 26, 52}
	insightOutcomes = []board.Status{board.Completed, board.Failed, board.Cancelled}
)

// Insights is a project's page of charts.
type Insights struct {
	board.Insights
}

func (p Insights) isEmpty() bool {
	return p.Whole.Ended.Total() == 0 && p.Whole.Waited == 0 && p.Whole.ToAnswer.Count == 0 && p.OpenQuestions == 0 && p.Whole.Usage.IsZero()
}

// noFigure is shown where there was nothing to measure.
const noFigure = "–"

func medianOf(s board.Spread) string {
	return views.If(s.Count == 0, noFigure, timeSpent(s.Median.Hours()))
}
func p90Of(s board.Spread) string  { return views.If(s.Count == 0, noFigure, timeSpent(s.P90.Hours())) }
func totalOf(t board.Total) string { return views.If(t == 0, noFigure, timeSpent(t.Hours())) }

// p90Note is the line beneath a median, or blank if nothing was measured.
func p90Note(s board.Spread, blank string) string {
	return views.If(s.Count == 0, blank, "90th percentile "+p90Of(s))
}

func weekLabel(w board.Period) string { return w.Start.Format("Jan 2") }

// plotted fills a chart with each week's values and their wording.
func (p Insights) plotted(c chart, of func(board.Period) (values []float64, words string)) chart {
	for _, w := range p.Weeks {
		values, words := of(w)
		c.weeks = append(c.weeks, chartWeek{label: weekLabel(w), tip: "Week of " + weekLabel(w) + ": " + words, values: values})
	}
	return c
}

func (p Insights) endedChart() chart {
	c := chart{title: "Tasks ended", note: "By outcome. A group counts as its subtasks.", blank: "No task ended in these weeks."}
	for _, s := range insightOutcomes {
		c.keys = append(c.keys, chartKey{series(s), views.StatusWords[s]})
	}
	return p.plotted(c, func(w board.Period) (values []float64, words string) {
		for _, s := range insightOutcomes {
			values = append(values, float64(w.Ended[s]))
		}
		return values, views.Number(w.Ended[board.Completed]) + " done, " + notDone(w)
	})
}

func notDone(w board.Period) string {
	return fmt.Sprintf("%s failed, %s cancelled", views.Number(w.Ended[board.Failed]), views.Number(w.Ended[board.Cancelled]))
}

func (p Insights) toDoneChart() chart {
	return p.plotted(chart{
		title: "Time from ready to done", note: "From when work on a task could start.",
		blank: "No task went from ready to done in these weeks.",
		keys:  []chartKey{{medianSeries, "Median"}, {p90Series, "90th percentile"}}, ofHours: true,
	}, func(w board.Period) ([]float64, string) {
		s := w.ToDone
		return []float64{s.Median.Hours(), (s.P90 - s.Median).Hours()}, views.If(s.Count == 0, "nothing done", "median "+medianOf(s)+", "+p90Note(s, ""))
	})
}

func (p Insights) waitedChart() chart {
	return p.plotted(chart{
		title: "Time waiting for people", note: "With a question open, added up over all tasks.",
		blank: "No task waited for a person in these weeks.",
		keys:  []chartKey{{waitedSeries, views.StatusWords[board.InputRequired]}}, ofHours: true,
	}, func(w board.Period) ([]float64, string) {
		return []float64{w.Waited.Hours()}, views.If(w.Waited == 0, "no waiting", totalOf(w.Waited))
	})
}

func (p Insights) hasUsage() bool { return len(p.Assistants) > 0 }

func usageOf(u usage.Usage) string { return views.If(u.IsZero(), noFigure, views.CostOrTokens(u)) }

func (p Insights) costChart() chart {
	return p.plotted(chart{
		title: "Cost", note: views.AsReported + ": " + p.Whole.Usage.Cost.String() + " in these weeks.",
		blank: "No assistant reported a cost in these weeks.",
		keys:  []chartKey{{costSeries, "US dollars"}}, ofDollars: true,
	}, func(w board.Period) ([]float64, string) {
		return []float64{w.Usage.Cost.Dollars()}, w.Usage.Cost.String()
	})
}
