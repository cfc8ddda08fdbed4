package tasksext

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	methodGet    = "tasks/get"
	methodUpdate = "tasks/update"
	methodCancel = "tasks/cancel"
)

type methods struct{ store Store }

type params struct {
	mcp.ParamsBase
	ID string `json:"taskId"`
	// Responses stay raw, since the SDK's type would refuse the whole request over one response that should be ignored.
	Responses map[string]json.RawMessage `json:"inputResponses"`
}

type taskResult struct {
	mcp.ResultBase
	ResultType string `json:"resultType"`
	wireTask
}

type emptyResult struct {
	mcp.ResultBase
	ResultType string `json:"resultType"`
}

func (p *params) check(ctx context.Context) error {
	switch {
	case !Declared(ctx):
		return notDeclared()
	case p == nil || p.ID == "":
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Give params.taskId."}
	}
	return nil
}

func (m methods) get(ctx context.Context, _ *mcp.ServerSession, p *params) (*taskResult, error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	t, err := m.store.Get(ctx, p.ID)
	return &taskResult{ResultType: complete, wireTask: t.wire()}, forClient(err)
}

func (m methods) update(ctx context.Context, _ *mcp.ServerSession, p *params) (*emptyResult, error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	return &emptyResult{ResultType: complete}, forClient(m.store.Update(ctx, p.ID, p.Responses))
}

func (m methods) cancel(ctx context.Context, _ *mcp.ServerSession, p *params) (*emptyResult, error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	return &emptyResult{ResultType: complete}, forClient(m.store.Cancel(ctx, p.ID))
}

func forClient(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return e // the SDK drops the data of one that is wrapped
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "The server could not reach its tasks. Try again shortly."}
}
