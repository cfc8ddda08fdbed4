// Package demo plays a newcomer's first minute: scripted assistants make a magazine. The visitor answers three questions,
// retries a task that is stuck, and redirects an assistant with a message.
//
// Only [New] touches the board. From then on the assistants are clients like any other, with tokens, over HTTP.
package demo

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"sync"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/cmd/docket/internal/client"
	"docket/web"
)

const project = "DEMO"

// Options says where to play.
type Options struct {
	// Board must be empty, and served at URL.
	Board *board.Board
	URL   string
	// Pace is how long each show of work takes, so that a person can follow it.
	Pace time.Duration
	// Narration gets a line for each thing that happens.
	Narration io.Writer
}

// Demo is a board that is set up, with assistants that have not started.
type Demo struct {
	// Link signs the visitor in.
	Link string
	// Password is the visitor's, which forms ask for in a browser without scripts.
	Password string
	// assistants starts with the editor.
	assistants []*assistant
}

// New makes the visitor, the project and the assistants' tokens.
func New(ctx context.Context, o Options) (*Demo, error) {
	const email = "visitor@example.com"
	secret, err := o.Board.Accounts.NewSetupSecret(ctx)
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	session, err := o.Board.SetUp(ctx, board.Setup{
		Secret:  secret,
		Admin:   account.NewPerson{Email: email, Name: "Visitor", Password: password},
		Project: board.NewProject{Key: project, Name: "Demo magazine"},
	})
	if err != nil {
		return nil, err
	}
	visitor, err := o.Board.Accounts.ActorForSession(ctx, session.Secret)
	if err != nil {
		return nil, err
	}
	d, narration := &Demo{Password: password}, log.New(o.Narration, "", 0)
	for _, r := range append([]role{editor, designer, printer}, steps...) {
		token, err := o.Board.Accounts.AddToken(ctx, visitor, account.NewToken{Assistant: r.name, Scope: board.Scope{Project: project}})
		if err != nil {
			return nil, err
		}
		server, err := client.New(o.URL, token)
		if err != nil {
			return nil, err
		}
		d.assistants = append(d.assistants, &assistant{role: r, server: server, pace: o.Pace, narration: narration})
	}
	secret, err = o.Board.Accounts.NewReusableSignInSecret(ctx, email)
	d.Link = o.URL + web.SignInPath(secret, "/")
	return d, err
}

// Play runs the script, and calls ended once the articles and the cover have ended and the closing card is on the board. The assistants keep running
// until ctx ends, for tasks that the visitor reopens. It returns an error if one of them cannot go on, as when its token is revoked.
func (d *Demo) Play(ctx context.Context, ended func()) error {
	play, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	chief := d.assistants[0]
	issue, err := chief.openIssue(play)
	chief.do = issue.host
	var running sync.WaitGroup
	for _, a := range d.assistants {
		running.Go(func() { stop(fmt.Errorf("%s: %w", a.name, a.work(play, &running))) })
	}
	if err == nil {
		err = chief.closeIssue(play, issue)
	}
	if err != nil {
		stop(fmt.Errorf("%s: %w", chief.name, err))
	} else {
		ended()
	}
	running.Wait()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(play)
}
