package worker

import (
	"context"
	"net/http"
	"net/url"

	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
)

// runReport is what a worker says of a run. Whatever is empty stays as it was.
type runReport struct {
	// Usage is the run's totals so far.
	Usage      record.Usage `json:"usage,omitzero"`
	Commit     string       `json:"commit,omitempty"`
	Session    string       `json:"session,omitempty"`
	Checkpoint string       `json:"checkpoint,omitempty"`
	Saved      bool         `json:"saved,omitempty"`
}

// callAPI is [call] for a route of the JSON API.
func callAPI[R any](ctx context.Context, w *worker, method, path string, body []byte) (reply R, err error) {
	err = w.retry(ctx, func() (err error) {
		reply, err = client.API[R](ctx, w.Server, method, path, body)
		return err
	})
	return reply, err
}

// describe adds to the board's record of the run. It waits while the server is away.
func (r *run) describe(report runReport) error {
	_, err := callAPI[struct{}](r.hardStop, r.worker, http.MethodPatch, "/claims/"+r.ClaimID+"/run", client.JSON(report))
	return err
}

// runsOf lists a task's latest 100 runs, newest first. It waits while the server is away.
func (r *run) runsOf(key string) ([]record.Run, error) { return r.runsUntil(r.hardStop, key) }

// runsUntil is runsOf, and gives up when ctx ends.
func (w *worker) runsUntil(ctx context.Context, key string) ([]record.Run, error) {
	list, err := callAPI[struct{ Runs []record.Run }](ctx, w, http.MethodGet, "/tasks/"+url.PathEscape(key)+"/runs?limit=100", nil)
	return list.Runs, err
}
