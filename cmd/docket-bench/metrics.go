package main

import (
	"context"
	"strconv"
	"strings"
)

// metrics holds a server's Prometheus samples, by their name and labels.
type metrics map[string]float64

func (s *server) metrics(ctx context.Context) (metrics, error) {
	text, err := get(ctx, s.metricsURL)
	return parseMetrics(text), err
}

func parseMetrics(text string) metrics {
	m := metrics{}
	for line := range strings.Lines(text) {
		if i := strings.LastIndexByte(line, ' '); i > 0 && line[0] != '#' {
			if value, err := strconv.ParseFloat(strings.TrimSpace(line[i:]), 64); err == nil {
				m[line[:i]] = value
			}
		}
	}
	return m
}
