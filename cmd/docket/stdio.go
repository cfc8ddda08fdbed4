package main

import (
	"context"
	"log/slog"
	"os"
	"time"

	"docket/cmd/docket/internal/relay"
)

type stdioCommand struct {
	remote
}

func (c stdioCommand) Run(ctx context.Context) error {
	server, err := c.client()
	if err != nil {
		return err
	}
	return relay.Run(ctx, relay.Options{
		Server: server, In: os.Stdin, Out: os.Stdout, Log: slog.New(slog.NewTextHandler(os.Stderr, nil)),
		RetryWindow: 10 * time.Second,
		Grace:       1500 * time.Millisecond, // clients commonly kill a command two seconds after they close its input
	})
}
