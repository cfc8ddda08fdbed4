package views

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"docket/board"
)

// LiveState is the message that the /live stream sends to a browser whenever something has changed.
type LiveState struct {
	// Stamps holds a version for each project by its key, and one for all projects under "".
	// A script reloads a part of a page when its data-stamp differs from the version here.
	Stamps map[string]string `json:"stamps"`
	// Waiting is the number of open questions for the person.
	Waiting int `json:"waiting"`
	// Partial is set if Stamps holds only those that have changed since the stream's last message.
	Partial bool `json:"partial,omitzero"`
}

// Since leaves out the stamps that a browser has from an earlier state. If a project is gone, it leaves out none.
func (s LiveState) Since(earlier LiveState) LiveState {
	changed := maps.Clone(s.Stamps)
	for key, stamp := range earlier.Stamps {
		if now, ok := changed[key]; !ok {
			return s
		} else if now == stamp {
			delete(changed, key)
		}
	}
	return LiveState{Stamps: changed, Waiting: s.Waiting, Partial: earlier.Stamps != nil}
}

// NewLiveState turns each project's latest event into its stamp.
func NewLiveState(p board.Pulse) LiveState {
	all := fnv.New64a()
	_, _ = fmt.Fprint(all, p) // maps print in order, and a hash takes every write
	stamps := map[string]string{"": strconv.FormatUint(all.Sum64(), 36)}
	for key, event := range p.Projects {
		stamps[key] = strconv.FormatInt(event, 36)
	}
	return LiveState{Stamps: stamps, Waiting: p.Waiting}
}

// ReadStamps turns projects' stamps, which a script sends back as a query, into event numbers. One that cannot be read is left out.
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

// WithLiveState makes a page live: [LiveAttributes] then marks it with the stamps that it was rendered at.
func WithLiveState(ctx context.Context, p board.Pulse) context.Context {
	return context.WithValue(ctx, liveStateKey{}, NewLiveState(p))
}

// LiveAttributes marks an element that scripts reload from address when the project changes, or for "" when any does.
// It gives nothing without [WithLiveState], so that the reply to a refused form keeps what was typed.
func LiveAttributes(ctx context.Context, project, address string) templ.OrderedAttributes {
	p, ok := ctx.Value(liveStateKey{}).(LiveState)
	if !ok {
		return nil
	}
	return templ.OrderedAttributes{{Key: "data-live", Value: address}, {Key: "data-project", Value: project}, {Key: "data-stamp", Value: p.Stamps[project]}}
}
