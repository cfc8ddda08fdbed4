package server

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"docket/board"
)

// boardCollector reads the board at each scrape.
type boardCollector struct{ board *board.Board }

// Describe names nothing, since what Collect gives depends on whether the database answers.
func (boardCollector) Describe(chan<- *prometheus.Desc) {}

func (c boardCollector) Collect(out chan<- prometheus.Metric) {
	give := func(kind prometheus.ValueType, name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("docket_"+name, help, nil, nil), kind, value)
	}
	gauge := func(name, help string, value float64) { give(prometheus.GaugeValue, name, help, value) }

	load := c.board.Load()
	gauge("held_waits", "Calls that this node holds.", float64(load.Waits))
	gauge("streams", "Live pages and listens on this node.", float64(load.Streams))
	gauge("max_waits", "This node's limit on held waits and streams together, or 0 for none.", float64(load.Limit))
	give(prometheus.CounterValue, "waits_refused_total", "Waits and streams that this node had no room for.", float64(load.Refused))
	writes, commits := c.board.Written()
	give(prometheus.CounterValue, "writes_total", "Operations that this node has written.", float64(writes))
	give(prometheus.CounterValue, "commits_total", "Commits that those writes took. Each is one sync.", float64(commits))

	const upHelp = "Whether the database answered this scrape."
	census, err := c.board.Census(context.Background())
	if err != nil {
		// Zeros in place of the rest would look like an empty inbox.
		gauge("database_up", upHelp, 0)
		return
	}
	gauge("database_up", upHelp, 1)
	gauge("open_questions", "Questions that wait for a person.", float64(census.OpenQuestions))
	gauge("oldest_open_question_age_seconds", "The age of the oldest open question, or 0.", census.OldestQuestion.Seconds())
	gauge("held_claims", "Tasks that assistants hold.", float64(census.Claims))
	gauge("waiting_deliveries", "Notices that are still to be sent.", float64(census.Deliveries))
	gauge("oldest_delivery_age_seconds", "The age of the oldest notice that is still to be sent, or 0.", census.OldestDelivery.Seconds())
	gauge("failing_channels", "Channels whose last try failed.", float64(census.FailingChannels))
}
