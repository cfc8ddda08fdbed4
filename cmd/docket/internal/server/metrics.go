package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"docket/board"
)

// metrics holds the Prometheus metrics of requests and tool calls. Every label's value comes
// from a fixed set, so no request can add a series or put a name in one.
type metrics struct {
	requests, calls *prometheus.CounterVec
	durations       *prometheus.HistogramVec
}

func newMetrics() *metrics {
	return &metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "docket_http_requests_total", Help: "Requests that have ended.",
		}, []string{"method", "route", "status"}),
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "docket_tool_calls_total", Help: "MCP tool calls, by ok or the code of their refusal.",
		}, []string{"tool", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "docket_http_request_duration_seconds", Help: "How long requests took, with the time that they were held.",
			Buckets: []float64{.001, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60, 300},
		}, []string{"method", "route"}),
	}
}

func (m *metrics) handler(o Options) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, m.calls, m.durations, boardCollector{o.Board},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(o.Logger.Handler(), slog.LevelWarn),
	}))
	return mux
}

func (m *metrics) countCall(tool string, refusal board.Code) {
	m.calls.WithLabelValues(tool, cmp.Or(string(refusal), "ok")).Inc()
}

// measure counts and times requests by route. It must pass on the same *http.Request,
// not a copy, since routers leave the matched pattern there.
func (m *metrics) measure(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, response := time.Now(), &statusWriter{w, http.StatusOK}
		next.ServeHTTP(response, r)
		method, route := methodOf(r), routeOf(r)
		m.requests.WithLabelValues(method, route, strconv.Itoa(response.status)).Inc()
		m.durations.WithLabelValues(method, route).Observe(time.Since(began).Seconds())
	})
}

const other = "other"

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}

func methodOf(r *http.Request) string {
	if slices.Contains(methods, r.Method) {
		return r.Method
	}
	return other
}

func routeOf(r *http.Request) string {
	_, path, found := strings.Cut(r.Pattern, "/") // a method may come first
	if !found || path == "" && r.URL.Path != "/" {
		return other
	}
	return "/" + path
}

// boardCollector reads the board at each scrape.
type boardCollector struct{ board *board.Board }

// Describe sends no descriptions, since the metrics that Collect gives depend on whether the database answers.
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
	census, err := c.board.Stats(context.Background())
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
