package mcpbridge

import (
	"context"
	"encoding/json"

	"docket/board"
	"docket/board/wire/record"
	"docket/mcpbridge/tasksext"
)

// handles is the board's handles as the extension's store.
type handles struct{ *bridge }

func (s handles) Get(ctx context.Context, id string) (tasksext.Task, error) {
	h, err := s.board.Handle(ctx, actorOf(ctx), id)
	if err != nil {
		return tasksext.Task{}, s.protocolError(err)
	}
	return s.asTask(ctx, h), nil
}

func (s handles) Update(ctx context.Context, id string, responses map[string]json.RawMessage) error {
	offered, err := s.board.Relayable(ctx, actorOf(ctx), id)
	if err != nil {
		return s.protocolError(err)
	}
	answers, err := readResponses(offered, responses)
	if err != nil || len(answers) == 0 {
		return s.protocolError(err)
	}
	return s.protocolError(s.board.RelayAnswers(ctx, actorOf(ctx), id, answers))
}

func (s handles) Cancel(ctx context.Context, id string) error {
	return s.protocolError(s.board.CancelHandle(ctx, actorOf(ctx), id))
}

func (s handles) Known(ctx context.Context, ids []string) ([]string, error) {
	known, err := s.board.KnownHandles(ctx, actorOf(ctx), ids)
	return known, s.protocolError(err)
}

func (s handles) Follow(ctx context.Context, ids []string, tell func([]tasksext.Task) error) error {
	return s.protocolError(s.board.FollowHandles(ctx, actorOf(ctx), ids, func(all []board.Handle) error {
		return tell(record.Each(all, func(h board.Handle) tasksext.Task { return s.asTask(ctx, h) }))
	}))
}
