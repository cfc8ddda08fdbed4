package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"docket/board"
	"docket/cmd/docket/internal/demo"
	"docket/cmd/docket/internal/server"
)

type demoCommand struct {
	Listen string `placeholder:"ADDRESS" help:"Where to listen. The default is 127.0.0.1:7070, or a free port if that is taken."`
}

func (c demoCommand) Run(ctx context.Context) error {
	// A closed terminal or pipe must not end the process before it has removed its folder.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	s, err := c.listen(ctx, "127.0.0.1:7070")
	if err != nil {
		return err
	}
	defer s.Close()
	folder, err := os.MkdirTemp("", "docket-demo-")
	if err != nil {
		return fmt.Errorf("cannot make a folder for the demo (%w): set TMPDIR to one that this user can write", err)
	}
	defer os.RemoveAll(folder)
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	b, err := board.Open(ctx, board.Options{Path: filepath.Join(folder, "demo.db"), Serving: true, Logger: log})
	if err != nil {
		return err
	}
	defer b.Close()
	d, err := demo.New(ctx, demo.Options{Board: b, URL: s.URL, Pace: time.Second, Narration: os.Stderr})
	if err != nil {
		return err
	}
	fmt.Printf("Open this link to join the demo. It signs you in:\n\n    %s\n\n", d.Link)
	fmt.Fprintf(os.Stderr, "If a page asks for your password, it is %s.\n", d.Password)
	fmt.Fprint(os.Stderr, "Scripted assistants are making a magazine. Answer their three questions, retry what is stuck,\n"+
		"and tell the designer to draw something else on the cover.\n"+
		"No AI model is running, and nothing is kept. Ctrl-C ends it.\n\n")

	var playing sync.WaitGroup
	defer playing.Wait()
	defer stop()
	playing.Go(func() {
		err := d.Play(ctx, func() {
			fmt.Print("\nThat was the demo. Look around for as long as you like.\nFor a board of your own, press Ctrl-C and run: docket serve\n")
		})
		if err != nil {
			fmt.Fprintf(os.Stderr, "\nThe script has stopped: %v\nThe board stays up until Ctrl-C.\n", err)
		}
	})
	return s.Serve(ctx, server.Options{Board: b, Version: version(), Logger: log})
}

func (c demoCommand) listen(ctx context.Context, usual string) (*server.Server, error) {
	if c.Listen != "" {
		return server.Listen(ctx, server.Site{Address: c.Listen})
	}
	if s, err := server.Listen(ctx, server.Site{Address: usual}); err == nil {
		return s, nil
	}
	return server.Listen(ctx, server.Site{Address: "127.0.0.1:0"})
}
