package mcpbridge

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/mcpbridge/internal/document"
)

const (
	projectURI = "docket://projects/"
	taskURI    = "docket://tasks/"
	markdown   = "text/markdown"
)

func (b *bridge) addResources(s *mcp.Server) {
	s.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: projectURI + "{key}", Name: "project", Title: "Project", MIMEType: markdown,
		Description: "A project's board: its instructions, and the first tasks of each column. The key is like WEB.",
	}, b.readResource)
	s.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: taskURI + "{key}", Name: "task", Title: "Task", MIMEType: markdown,
		Description: "A task with its questions, answers, subtasks and latest comments. The key is like WEB-12.",
	}, b.readResource)
}

// subjectOf returns the project or task that a resource's URI names, or the zero Scope.
func subjectOf(uri string) board.Scope {
	if key, ok := strings.CutPrefix(uri, projectURI); ok {
		return board.Scope{Project: key}
	} else if key, ok := strings.CutPrefix(uri, taskURI); ok {
		return board.Scope{Task: key}
	}
	return board.Scope{}
}

func (b *bridge) readResource(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	text, err := b.document(ctx, subjectOf(req.Params.URI))
	if err != nil && board.ErrorOf(err).Code == board.NotFound {
		return nil, mcp.ResourceNotFoundError(req.Params.URI)
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: text}}}, b.protocolError(err)
}

func (b *bridge) document(ctx context.Context, s board.Scope) (string, error) {
	const cardsPerColumn = 20
	switch {
	case s.Project != "":
		lanes, err := b.board.Lanes(ctx, actorOf(ctx), s.Project, cardsPerColumn)
		return document.Project(b.site, lanes), err
	case s.Task != "":
		// A host can read a resource without showing it to the model, so this marks no answer as collected.
		t, err := b.board.ViewTask(ctx, actorOf(ctx), s.Task)
		return document.Task(b.site, t), err
	default:
		return "", &board.Error{Code: board.NotFound}
	}
}

// listResources fills the SDK's list, which is the same for everybody, with the projects that this caller sees. Tasks are too many to
// list, except the one that the caller is scoped to.
func (b *bridge) listResources(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if list, ok := result.(*mcp.ListResourcesResult); ok && err == nil {
			err = b.fillResources(ctx, list)
		}
		return result, err
	}
}

// fillResources adds the caller's resources to the list. It is a separate function to keep
// the middleware's stack frame small, since every held wait has one.
func (b *bridge) fillResources(ctx context.Context, list *mcp.ListResourcesResult) error {
	o, err := b.board.Overview(ctx, actorOf(ctx), "")
	if o.SubmitOnly { // it cannot read a project's board
		return nil
	}
	if key := o.Scope.Task; key != "" {
		list.Resources = append(list.Resources, &mcp.Resource{URI: taskURI + key, Name: key, MIMEType: markdown, Description: "The task that you work on."})
	}
	for _, p := range o.Projects {
		list.Resources = append(list.Resources, &mcp.Resource{
			URI: projectURI + p.Key, Name: p.Key, Title: p.Name, MIMEType: markdown, Description: "The board of " + p.Name + ".",
		})
	}
	return b.protocolError(err)
}
