package views

import (
	"context"
	"fmt"
	"hash/fnv"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"docket/board"
)

// LiveState is what a browser's live stream carries.
type LiveState struct {
	// Stamps changes, under a project's key or for them all under "", whenever pages about that are out of date.
	Stamps  map[string]string `json:"stamps"`
	Waiting int               `json:"waiting"`
}

// NewLiveState words a pulse for scripts.
func NewLiveState(p board.Pulse) LiveState {
	all := fnv.New64a()
	_, _ = fmt.Fprint(all, p) // maps print in order, and a hash takes every write
	stamps := map[string]string{"": strconv.FormatUint(all.Sum64(), 36)}
	for key, event := range p.Projects {
		stamps[key] = strconv.FormatInt(event, 36)
	}
	return LiveState{stamps, p.Waiting}
}

// ReadStamps undoes [PulseMessage] for the stamps of projects, given as a query. One that cannot be read is left out.
func ReadStamps(query url.Values) map[string]int64 {
	events := map[string]int64{}
	for key := range query {
		if event, err := strconv.ParseInt(query.Get(key), 36, 64); err == nil {
			events[key] = event
		}
	}
	return events
}

type liveStateKey struct{}

// WithLiveState makes a page live.
func WithLiveState(ctx context.Context, p board.Pulse) context.Context {
	return context.WithValue(ctx, liveStateKey{}, NewLiveState(p))
}

// LiveAttributes marks the element that scripts keep up to date from an address. A page that shows a refused form has no pulse, and stays as it is.
func LiveAttributes(ctx context.Context, project, address string) templ.OrderedAttributes {
	p, ok := ctx.Value(liveStateKey{}).(LiveState)
	if !ok {
		return nil
	}
	return templ.OrderedAttributes{{Key: "data-live", Value: address}, {Key: "data-project", Value: project}, {Key: "data-stamp", Value: p.Stamps[project]}}
}
