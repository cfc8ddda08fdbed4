package board_test

import (
	"encoding/json"
	"maps"
	"slices"

	"docket/board"
)

// watch is a handle on one attempt at a task, with its retries.
type watch struct {
	handle  string
	attempt int
	ended   string
}

// checkHandles keeps a handle on some of the tasks. It reads every other one only once its task has been reopened.
func (g *game) checkHandles() {
	for i, r := range g.now.tasks {
		if g.watches[r.key] == nil && r.isOpen() && i%3 == 0 {
			g.watches[r.key] = &watch{handle: g.handleFor(g.watcher, board.Wait{Tasks: []string{r.key}}), attempt: r.attempt}
		}
	}
	for i, key := range slices.Sorted(maps.Keys(g.watches)) {
		w, r := g.watches[key], g.now.byKey[key]
		for r != nil && w.attempt < r.attempt && r.outcomes[w.attempt-1].retried {
			w.attempt++
		}
		if r != nil && !r.isOpen() && r.attempt == w.attempt && i%2 == 0 {
			continue
		}
		h, err := g.Handle(ctx, g.watcher, w.handle)
		if r == nil {
			g.require(board.ErrorOf(err).Code == board.NotFound, "a handle goes with its task", key)
			delete(g.watches, key)
			continue
		}
		noError(g.t, err)
		if r.isOpen() && r.attempt == w.attempt {
			g.require(h.Status == board.Working, "a handle works while its task is open", r)
			continue
		}
		g.require(h.Status == board.Completed && h.Reply.Waited.Tasks[0].Outcome.Attempt == w.attempt, "a handle ends with its attempt", r)
		text, err := json.Marshal(h)
		noError(g.t, err)
		g.require(w.ended == "" || w.ended == string(text), "an ended handle never changes", r)
		if w.ended = string(text); r.attempt > w.attempt {
			g.reach("handle read after a reopen")
		}
	}
}
