package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"docket/board"
	"docket/cmd/docket/internal/server"
	"docket/web"
)

type serveCommand struct {
	listenFlags
	RateLimit  int           `default:"200" placeholder:"N" help:"Requests a second for each token; 0 is off. The default is ${default}."`
	MaxWaits   int           `default:"10000" placeholder:"N" help:"Held waits and streams at once; 0 is no limit. The default is ${default}."`
	DrainDelay time.Duration `placeholder:"DURATION" help:"How long to serve on after SIGTERM, while /readyz says 503. The default is 0."`
	MCPTasks   bool          `name:"mcp-tasks" default:"true" help:"Offer the MCP Tasks extension. With --mcp-tasks=false, every wait is held."`
	HandleTTL  time.Duration `name:"handle-ttl" default:"720h" placeholder:"DURATION" help:"How long a handle lasts unless it is polled. The default is ${default}."`
	LogTTL     time.Duration `name:"run-log-ttl" default:"720h" placeholder:"DURATION" help:"How long a run's log is kept after the run has ended. The default is ${default}."`
	OAuth      bool          `name:"oauth" default:"true" help:"Let assistants connect with OAuth. With --oauth=false, only tokens made by hand work."`
	Documents  bool          `name:"oauth-documents" default:"true" help:"Fetch OAuth clients' metadata documents. With --oauth-documents=false, clients must register."`
	LogLevel   slog.Level    `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error. debug logs every request."`
	signOnFlags
	notifyFlags
	storage
}

func (c serveCommand) Run(ctx context.Context) error {
	if c.RateLimit < 0 {
		return errors.New("--rate-limit must be 0 or more")
	}
	if c.MaxWaits < 0 {
		return errors.New("--max-waits must be 0 or more")
	}
	if c.DrainDelay < 0 {
		return errors.New("--drain-delay must be 0 or more")
	}
	if c.HandleTTL < time.Second {
		return errors.New("--handle-ttl must be 1s or more")
	}
	if c.LogTTL < time.Hour {
		return errors.New("--run-log-ttl must be 1h or more")
	}
	mail, err := c.mail()
	if err != nil {
		return err
	}
	allowed, err := parseNetworks("--allow-network", c.AllowNetwork)
	if err != nil {
		return err
	}
	signOn, err := c.rules()
	if err != nil {
		return err
	}
	path, err := c.path()
	if err != nil {
		return err
	}
	// Listen before opening the board, so that a second server started by mistake fails
	// before it touches the first one's claims or setup link.
	s, err := c.listen(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	server.PaceCollector()
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: c.LogLevel}))
	b, err := board.Open(ctx, board.Options{
		Path: path, Serving: true, RateLimit: c.RateLimit, MaxWaits: c.MaxWaits, HandleTTL: c.HandleTTL, LogTTL: c.LogTTL, SignOn: signOn, Logger: log,
	})
	if err != nil {
		return err
	}
	defer b.Close()
	secret, err := b.Accounts.NewSetupSecret(ctx)
	if err != nil {
		return err
	}
	log.Info("serving", "listen", s.Addr().String(), "db", board.Describe(path), "version", version())
	if secret == "" {
		fmt.Printf("Docket is at %s\n", s.URL)
	} else {
		fmt.Printf("Open this one-time link to set up Docket:\n\n    %s%s\n\n", s.URL, web.SetupPath(secret))
	}
	return s.Serve(ctx, server.Options{
		Board: b, Version: version(), NoTasks: !c.MCPTasks, NoOAuth: !c.OAuth, NoDocuments: !c.Documents, Mail: mail, Allowed: allowed, Logger: log,
		SignOn: c.provider(), DrainDelay: c.DrainDelay, MaxWaits: c.MaxWaits,
	})
}
