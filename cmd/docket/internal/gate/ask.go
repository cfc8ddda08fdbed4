package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"docket/board"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
)

// request is the body of POST /questions. The server knows a repeat only if it is the same in every field.
type request struct {
	Kind        board.QuestionKind `json:"kind"`
	Project     string             `json:"project,omitempty"`
	Task        string             `json:"task,omitempty"`
	Prompt      string             `json:"prompt"`
	Details     string             `json:"details"`
	ExactAction string             `json:"exact_action"`
	// ExpiresIn lets the server end the question of a gate that was killed.
	ExpiresIn int `json:"expires_in_seconds"`
	// key is new for each run, so that a repeat finds this run's question, and no run finds another's approval.
	key string
}

// newRequest checks that the token can ask, and works out where.
func (g *gate) newRequest(ctx context.Context, c *command, deadline time.Time) (*request, error) {
	o, err := g.overview(ctx)
	if err != nil {
		return nil, err
	}
	keys := record.Each(o.Projects, func(p record.Project) string { return p.Key })
	switch {
	case o.You.ReadOnly:
		return nil, errors.New("this token is read-only: give the gate one that can write")
	case o.You.SubmitOnly:
		return nil, errors.New("this token is submit-only, so it cannot ask: give the gate one made without --submit-only")
	case len(keys) == 0:
		return nil, errors.New("this token reaches no project")
	case len(keys) > 1:
		return nil, fmt.Errorf("this token reaches several projects: give --project with one of %s", strings.Join(keys, ", "))
	}
	r := &request{
		Kind: board.Approval, Project: keys[0], Prompt: g.Prompt, Details: c.details, ExactAction: c.action,
		ExpiresIn: max(1, int(math.Ceil(time.Until(deadline).Seconds()))), key: "gate-" + rand.Text(),
	}
	if isTask := !slices.Contains([]string{"workspace", r.Project}, o.You.Scope); isTask {
		r.Task = o.You.Scope
	}
	return r, nil
}

// overview calls get_board at --url itself, since an address such as /mcp/projects/WEB narrows the token's scope.
func (g *gate) overview(ctx context.Context) (record.Overview, error) {
	arguments := struct {
		Project string `json:"project,omitempty"`
	}{g.Project}
	return retry(ctx, g.isTransient, func(ctx context.Context) (record.Overview, error) {
		return client.Held[record.Overview](ctx, g.Server, "get_board", arguments)
	})
}

// ask sends the request. However often it is called, there is one question.
func (g *gate) ask(ctx context.Context) error {
	_, err := g.callForQuestion(ctx, g.Server.WithIdempotencyKey(g.request.key), http.MethodPost, "/questions", client.JSON(g.request))
	return err
}
